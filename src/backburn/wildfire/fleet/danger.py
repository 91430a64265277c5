"""Which fire kills, and when the outlook brings it to a place."""

import math

from backburn.wildfire.fleet.resources import MACHINE_FLAME
from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import BURNABLE, locate, neighbour
from backburn.wildfire.physics.changes import widen
from backburn.wildfire.physics.ellipse import front_speed
from backburn.wildfire.physics.rothermel import intensity_at
from backburn.wildfire.physics.state import BURNED, THREATENED

DEADLY_SPEED = 5.0  # m/min, at which tall flames leave no time to back off; our assumption
BUILD_UP_MINUTES = 5.0  # min that a front takes to gather its full speed; our assumption
DISENGAGE_MINUTES = 3.0  # min to gather people and tools, and leave; our assumption

_DEADLY_INTENSITY = intensity_at(MACHINE_FLAME)


@compiled
def deadliness(cell: Record) -> float:
    """Above 1, a front is both too tall to step through and too quick to back away from."""
    return min(cell.intensity / _DEADLY_INTENSITY, front_speed(cell) / DEADLY_SPEED)


@inlined
def expected_at(world: World, index: int) -> float:
    """The minute at which such fire is expected at a cell or next to it, or infinity."""
    minute = world.outlook[index].danger
    return minute if minute > 0.0 and world.cells[index].state != BURNED else math.inf


@compiled
def heed(world: World, index: int) -> None:
    """Add to the outlook what anyone at a cell can see coming."""
    for direction in range(-1, 8 if world.ground[index].flags & BURNABLE else -1):
        cell = world.cells[index if direction < 0 else neighbour(world, index, direction)]
        is_coming = cell.state == THREATENED and deadliness(cell) > 1.0
        if is_coming and cell.time < expected_at(world, index):
            world.outlook[index].danger = cell.time
            column, row = locate(world, index)
            widen(world.fleet.marked, column, row)
