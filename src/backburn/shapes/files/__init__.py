"""Reading the files that users bring: request traces and sales."""
