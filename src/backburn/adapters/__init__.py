"""One small module for each outside framework."""
