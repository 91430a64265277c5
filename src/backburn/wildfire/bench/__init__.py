"""How fast the wildfire runs on this machine. docs/results/speed.md gives the method."""

from backburn.wildfire.bench.figures import Figure, Report
from backburn.wildfire.bench.suite import measure

__all__ = ["Figure", "Report", "measure"]
