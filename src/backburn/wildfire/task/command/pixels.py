"""The grid view, whose cells are the pixels of the observation's map."""

import math

from backburn.wildfire.fleet import tasking
from backburn.wildfire.fleet.aiming import NOWHERE
from backburn.wildfire.fleet.state import ATTACK, MISSION_NAMES, PROTECT, RECALL
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import ROAD, length
from backburn.wildfire.physics.state import LINE, THREATENED
from backburn.wildfire.task.state import MAP_SIZE

_MISSIONS = len(MISSION_NAMES)


@compiled
def cell_in(world: World, mission: int, y: int, x: int) -> int:
    """The cell of a pixel that a mission is about, or else its middle; NOWHERE off the map."""
    view, site, best, least = world.window, world.site, NOWHERE, math.inf
    top, left, middle = view.top + y * view.zoom, view.left + x * view.zoom, 0.5 * (view.zoom - 1)
    for row in range(top, min(top + view.zoom, site.rows)):
        for column in range(left, min(left + view.zoom, site.columns)):
            index = (row + 1) * site.stride + column + 1
            cell = world.cells[index]
            suits = cell.state == LINE or world.ground[index].flags & ROAD != 0
            if mission == ATTACK or mission == PROTECT:
                suits = cell.state == THREATENED if mission == ATTACK else cell.structure != 0
            away = length(row - top - middle, column - left - middle) + 1e3 * (not suits)
            if away < least:
                best, least = index, away
    return best


@compiled
def write_mask(world: World) -> None:
    """The axes of units, missions, rows and columns."""
    mask, units, view, missions = world.grid_mask, len(world.units), world.window, 0
    mask[0] = 1
    for number in range(units):
        unit = world.units[number]
        send, recall = (
            tasking.hindrance(world, unit) == tasking.NONE,
            tasking.may_recall(world, unit),
        )
        mask[1 + number] = send or recall
        missions |= send * (world.resources[unit.kind].missions & ~(1 << RECALL)) | recall << RECALL
    for mission in range(_MISSIONS):
        # No axis may be empty, so "attack" stands in when only "wait" is left.
        mask[1 + units + mission] = (missions or 1 << ATTACK) >> mission & 1
    for pixel in range(MAP_SIZE):
        at = 1 + units + _MISSIONS + pixel
        mask[at] = view.top + pixel * view.zoom < world.site.rows
        mask[at + MAP_SIZE] = view.left + pixel * view.zoom < world.site.columns
