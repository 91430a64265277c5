"""Text, numbers, times and columns, for every reader of tables."""
