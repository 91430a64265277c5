"""What a unit tells its commander."""

from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World


@compiled
def report(world: World, unit: Record, news: int) -> None:
    """It says a thing once, and then wants orders."""
    if world.conduct.as_told and unit.report != news:
        unit.report, unit.asks = news, True
        world.fleet.reports[news] += 1
