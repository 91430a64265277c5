"""Backburn beside measured winds, spread rates and real fires: docs/results/real-fires.md."""
