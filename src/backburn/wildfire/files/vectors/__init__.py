"""Points, lines and areas: read from any format, and laid on a map's cells."""
