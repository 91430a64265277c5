"""Structures catch from the fire around them, and can be saved for a while."""

from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import BURNABLE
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
    world.fire.alight_count -= 1
    log_change(world, index)
    return True


@compiled
def burn_structures(world: World) -> None:
    fire = world.fire
    for number in range(fire.structure_count if fire.alight_count else 0):
        structure = world.structures[number]
        if structure.state == ALIGHT and structure.lost_at <= fire.now:
            structure.state = LOST
            fire.alight_count -= 1
            fire.structures_lost += 1
            fire.value_lost += structure.value
            log_change(world, structure.cell)
