"""Structures catch from the fire around them, and can be saved for a while."""

import numpy as np

from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import BURNABLE, locate, metres_between, rows_round
from backburn.wildfire.physics.changes import log_change
from backburn.wildfire.physics.rothermel import intensity_at
from backburn.wildfire.physics.state import ALIGHT, INTACT, LOST
from backburn.wildfire.physics.wetting import is_treated

MINUTES_TO_LOSE = 20.0  # min from catching; our assumption
FLAME_ACROSS_BARE_GROUND = 1.2  # m next door that lights a structure in town; our assumption
FLAME_ACROSS_DEFENCES = 3.4  # m next door that lights any other structure; our assumption

_ACROSS_BARE_GROUND = intensity_at(FLAME_ACROSS_BARE_GROUND)
_ACROSS_DEFENCES = intensity_at(FLAME_ACROSS_DEFENCES)


@compiled
def catch(world: World, index: int, time: float) -> None:
    """Set alight the structure in a cell."""
    structure = world.structures[world.cells[index].structure - 1]
    if structure.state == INTACT:
        structure.state, structure.lost_at = ALIGHT, time + MINUTES_TO_LOSE
        world.alight[world.fire.alight_count] = world.cells[index].structure - 1
        world.fire.alight_count += 1
        world.fire.structures_caught += 1
        log_change(world, index)


@compiled
def expose(world: World, index: int, intensity: float, time: float) -> None:
    """Fire has reached the cell next to a structure's."""
    in_town = not world.ground[index].flags & BURNABLE
    undefended = in_town and not is_treated(world.cells[index], time)
    if intensity > (_ACROSS_BARE_GROUND if undefended else _ACROSS_DEFENCES):
        catch(world, index, time)


@compiled
def douse(world: World, index: int) -> bool:
    """Put out the structure in a cell, if there is one alight."""
    number = world.cells[index].structure
    if number == 0 or world.structures[number - 1].state != ALIGHT:
        return False
    world.structures[number - 1].state = INTACT
    fire, position = world.fire, 0
    while world.alight[position] != number - 1:
        position += 1
    fire.alight_count -= 1
    world.alight[position] = world.alight[fire.alight_count]
    log_change(world, index)
    return True


@compiled
def burn_structures(world: World) -> None:
    fire, kept = world.fire, 0
    for position in range(fire.alight_count):
        structure = world.structures[world.alight[position]]
        if structure.lost_at > fire.now:
            world.alight[kept] = world.alight[position]
            kept += 1
        else:
            structure.state = LOST
            fire.structures_lost += 1
            fire.value_lost += structure.value
            log_change(world, structure.cell)
    fire.alight_count = kept


@compiled
def is_indexed(world: World) -> bool:
    """Whether the structures are so many that their cells are also kept in a sorted list."""
    return len(world.structure_cells) > 0


@compiled
def gather(world: World, top: int, bottom: int, left: int, right: int) -> int:
    """List in `world.nearby` the structures of a box, or all if they are few. Returns how many."""
    if not is_indexed(world):
        for number in range(world.fire.structure_count):
            world.nearby[number] = number
        return world.fire.structure_count
    cells, site, count = world.structure_cells, world.site, 0
    left, right = max(left, 0), min(right, site.columns - 1)
    for row in range(max(top, 0), min(bottom, site.rows - 1) + 1):
        start = (row + 1) * site.stride + 1
        position = _first_from(cells, start + left)
        while position < len(cells) and cells[position] <= start + right:
            world.nearby[count] = world.cells[cells[position]].structure - 1
            position, count = position + 1, count + 1
    return count


@compiled
def gather_round(world: World, index: int, metres: float) -> int:
    """The same, for just those within some distance of a cell."""
    (x, y), span = locate(world, index), int(metres / world.site.cell_size) + 1
    count, band = 0, rows_round(world, metres / world.site.cell_size)
    for position in range(gather(world, y - span, y + span, x - span, x + span)):
        number = world.nearby[position]
        cell = world.structures[number].cell
        if abs(cell - index) < band and metres_between(world, cell, index) <= metres:
            world.nearby[count] = number
            count += 1
    return count


@compiled
def _first_from(cells: np.ndarray, index: int) -> int:
    low, high = 0, len(cells)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if cells[middle] < index else (low, middle)
    return low
