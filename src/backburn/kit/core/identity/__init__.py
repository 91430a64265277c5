"""What tells one environment from another: its setup, source, files and observations."""
