"""Wind and moisture that differ from place to place: steered by terrain, or from a user's grids."""

from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import locate


@compiled
def band_at(world: World, minute: float) -> float:
    """The first and last bands hold beyond the ends."""
    times, minute = world.band_minutes, minute + world.day.begin
    for band in range(len(times) - 1):
        if minute < times[band + 1]:
            return band + max(minute - times[band], 0.0) / (times[band + 1] - times[band])
    return max(len(times) - 1.0, 0.0)


@compiled
def _patches_of(world: World, index: int) -> tuple[int, int, float]:
    """A cell's patch in the bands before and after now, and the way from one to the other."""
    patches, band = world.patches, int(world.air.band)
    column, row = locate(world, index)
    early = band * patches.count + row // patches.cells * patches.columns + column // patches.cells
    onward = world.air.band - band
    return early, early + patches.count * (onward > 0.0), onward


@compiled
def steered_wind(world: World, index: int) -> tuple[float, float]:
    early, late, onward = _patches_of(world, index)
    a, b, x, y = world.steering[early], world.steering[late], world.air.wind_x, world.air.wind_y
    return (
        (1.0 - onward) * (a.xx * x + a.xy * y) + onward * (b.xx * x + b.xy * y),
        (1.0 - onward) * (a.yx * x + a.yy * y) + onward * (b.yx * x + b.yy * y),
    )


@compiled
def mapped_moisture(world: World, index: int) -> tuple[float, float, float]:
    early, late, onward = _patches_of(world, index)
    a, b = world.mapped_moisture[early], world.mapped_moisture[late]
    return (
        a.m_1h + onward * (b.m_1h - a.m_1h),
        a.m_10h + onward * (b.m_10h - a.m_10h),
        a.m_100h + onward * (b.m_100h - a.m_100h),
    )
