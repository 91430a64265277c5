"""Fires that start after the first. A strike is addressed chance, so no state foretells it."""

from backburn.wildfire.kernel import chance
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import cell_near
from backburn.wildfire.physics import spread
from backburn.wildfire.physics.state import BACKFIRE, MAIN, SPOT, THREATENED, UNBURNED
from backburn.wildfire.task.command.menu import SPOTS

STRUCK_SHARE = 0.7  # of the map's width, about its middle, in which lightning falls; our assumption


@compiled
def fire_of(origin: int) -> int:
    """Spot fires and backfires count as one."""
    if origin == SPOT or origin == BACKFIRE:
        return SPOTS
    return 0 if origin == MAIN else origin - BACKFIRE


@compiled
def minutes_left(world: World) -> float:
    """Of the storm."""
    rules = world.rules
    end = world.episode.reported_at + min(rules.lightning_minutes, rules.minutes)
    return max(end - world.fire.now, 0.0) if rules.lightning > 0.0 else 0.0


@compiled
def strike(world: World) -> None:
    """Once in each refresh. A new fire is reported at once."""
    fire, site = world.fire, world.site
    odds = world.rules.lightning * world.options.refresh_minutes / 60.0
    if minutes_left(world) == 0.0 or _draw(world, 0) >= odds:
        return
    x = site.columns * (0.5 + STRUCK_SHARE * (_draw(world, 1) - 0.5))
    y = site.rows * (0.5 + STRUCK_SHARE * (_draw(world, 2) - 0.5))
    index = cell_near(world, x, y)
    if world.cells[index].state == UNBURNED:
        number = _free_number(world)
        spread.light(world, index, BACKFIRE + number if number else MAIN)
        fire.new_fires += world.cells[index].state == THREATENED


@compiled
def _draw(world: World, what: int) -> float:
    return chance.uniform(world.fire.seed, chance.LIGHTNING, world.fire.refreshes, what)


@compiled
def _free_number(world: World) -> int:
    """The next in turn that no live fire has. If all are taken, two fires share one."""
    live = 0
    for position in range(world.fire.front_count):
        cell = world.cells[world.front[position]]
        live |= (cell.state == THREATENED) << fire_of(cell.origin)
    for turn in range(1, SPOTS + 1):
        number = (world.fire.new_fires + turn) % SPOTS
        if not live >> number & 1:
            return number
    return (world.fire.new_fires + 1) % SPOTS
