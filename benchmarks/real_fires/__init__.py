"""Backburn beside measured winds, spread rates and real fires: docs/real-fires.md."""
