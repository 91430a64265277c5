"""The commander's size-up: the parts of the fire, and the structures that it threatens most."""

import math

from backburn.wildfire.fleet.aiming import is_tame
from backburn.wildfire.fleet.resources import HAND_TOOL_FLAME
from backburn.wildfire.kernel.bulk import erase_record
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import INSIDE, cell_near, length, locate
from backburn.wildfire.physics import ellipse
from backburn.wildfire.physics.rays import is_barrier
from backburn.wildfire.physics.rothermel import intensity_at
from backburn.wildfire.physics.state import ALIGHT, BURNED, LOST, SPOT, THREATENED
from backburn.wildfire.task.start import HORIZON_MINUTES
from backburn.wildfire.task.state import (
    AHEAD,
    HEAD,
    HEEL,
    LEFT,
    RIGHT,
    SPOT_FIRE,
    STRUCTURE_1,
    STRUCTURE_2,
)

AHEAD_MINUTES = 75.0  # min of the head's run to an indirect line; our assumption
AHEAD_METRES = (250.0, 1200.0)  # m, the least and the most of that run; our assumption
THREAT_MINUTES = 360.0  # min, beyond which a structure is no target; our assumption
THREAT_METRES = 5000.0  # m, the same; our assumption

_COOL = intensity_at(HAND_TOOL_FLAME)
_SAMPLES = 8  # of the front, from which a structure's time to impact is judged


@compiled
def _aim(world: World, which: int, index: int, minutes: float) -> None:
    target = world.targets[which]
    target.cell, target.minutes = index, minutes
    target.x, target.y = locate(world, index)
    target.stalled = world.cells[index].until > 0.0


@compiled
def is_contained(world: World) -> bool:
    """No fuel is left within the fire's reach, and no structure is alight."""
    return world.fire.threatened == 0 and world.fire.alight_count == 0


@compiled
def is_out_of_date(world: World) -> bool:
    """Whether a part of the fire has moved or stalled since the last survey, or a new one begun."""
    for which in range(AHEAD):
        target = world.targets[which]
        cell = world.cells[target.cell]
        if target.cell and (cell.state != THREATENED or (cell.until > 0.0) != target.stalled):
            return True
    return world.survey.new_fires != world.fire.spot_fires + world.fleet.backfires


@compiled
def measure_front(world: World) -> None:
    survey, cells, front = world.survey, world.cells, world.front
    erase_record(survey)
    heading_x, heading_y, speeds = 1e-6, 0.0, 0.0
    for position in range(world.fire.front_count):
        cell = cells[front[position]]
        if cell.state != THREATENED:
            continue
        if cell.until > 0.0:
            survey.stalled_cells += 1
            continue
        survey.live_cells += 1
        survey.cool_cells += cell.intensity <= _COOL
        survey.hottest = max(survey.hottest, cell.intensity)
        speeds += ellipse.front_speed(cell)
        heading_x += cell.push_x / cell.pace
        heading_y += cell.push_y / cell.pace
    survey.growth = speeds * world.site.cell_size
    size = length(heading_x, heading_y)
    survey.heading_x, survey.heading_y = heading_x / size, heading_y / size


@compiled
def _ranked(rank: float, index: int) -> int:
    return int(64.0 * rank) << 32 | index


@compiled
def find_targets(world: World) -> None:
    """The head, flanks and heel are the ends of the live front, along and across its heading."""
    survey, cells, front = world.survey, world.cells, world.front
    survey.new_fires = world.fire.spot_fires + world.fleet.backfires
    heading_x, heading_y = survey.heading_x, survey.heading_y
    # Each is a rank and a cell packed in one integer, so that finding the greatest needs no branch.
    head = left = right = heel = spot = 0
    for position in range(world.fire.front_count):
        index = front[position]
        cell = cells[index]
        x, y = locate(world, index)
        along, across = x * heading_x + y * heading_y, y * heading_x - x * heading_y
        lively = (cell.until <= 0.0) & (not is_tame(cell))
        rank, counts = 1e5 * (1 + lively) - 0.7 * (cell.source & 1), cell.state == THREATENED
        head = max(head, counts * _ranked(rank + along, index))
        heel = max(heel, counts * _ranked(rank - along, index))
        right = max(right, counts * _ranked(rank + across, index))
        left = max(left, counts * _ranked(rank - across, index))
        spot = max(spot, (counts & lively & (cell.origin == SPOT)) * _ranked(cell.intensity, index))
    for which, ranked in (
        (HEAD, head),
        (LEFT, left),
        (RIGHT, right),
        (HEEL, heel),
        (SPOT_FIRE, spot),
    ):
        _aim(world, which, ranked & 0xFFFFFFFF, 0.0)
    _look_ahead(world, heading_x, heading_y)


@compiled
def _look_ahead(world: World, heading_x: float, heading_y: float) -> None:
    head, site, survey = world.targets[HEAD], world.site, world.survey
    survey.minutes_to_edge = math.inf
    _aim(world, AHEAD, 0, 0.0)
    if head.cell == 0:
        return
    cell = world.cells[head.cell]
    per_cell = ellipse.crossing_minutes(cell, world.ground[head.cell], heading_x, heading_y)
    room_x = (site.columns - 1 - head.x if heading_x > 0 else head.x) / max(abs(heading_x), 1e-6)
    room_y = (site.rows - 1 - head.y if heading_y > 0 else head.y) / max(abs(heading_y), 1e-6)
    survey.minutes_to_edge = min(room_x, room_y) * per_cell
    lead = min(AHEAD_MINUTES / per_cell, AHEAD_METRES[1] / site.cell_size)
    lead = min(max(lead, AHEAD_METRES[0] / site.cell_size), room_x, room_y)
    index = cell_near(world, head.x + lead * heading_x, head.y + lead * heading_y)
    if world.cells[index].state != BURNED and world.ground[index].flags & INSIDE:
        _aim(world, AHEAD, index, lead * per_cell)


@compiled
def _minutes_to_reach(world: World, index: int, x: int, y: int) -> float:
    """From a cell of the front to a place, if all the way were like that cell."""
    cell = world.cells[index]
    if cell.state != THREATENED:
        return math.inf
    column, row = locate(world, index)
    onward = ellipse.crossing_minutes(cell, world.ground[index], float(x - column), float(y - row))
    return max(cell.time - world.fire.now, 0.0) + onward


@compiled
def survey_structures(world: World) -> None:
    """The two that fire will reach first. Those alight come before all, by the time they have."""
    fire, extent = world.fire, world.fire.extent
    first = second = 0
    soonest = next_soonest = THREAT_MINUTES
    reach = THREAT_METRES / world.site.cell_size
    head, world.survey.value_at_risk = world.targets[HEAD].cell, 0.0
    for number in range(fire.structure_count):
        structure = world.structures[number]
        if structure.state == LOST or not world.ground[structure.cell].flags & INSIDE:
            continue
        x, y = locate(world, structure.cell)
        near = max(extent.left - x, x - extent.right, extent.top - y, y - extent.bottom) < reach
        minutes = math.inf
        if structure.state == ALIGHT:
            minutes = -1.0 / (1.0 + max(structure.lost_at - fire.now, 0.0))
        elif head and near and world.cells[structure.cell].state != BURNED:
            minutes = _minutes_to_reach(world, head, x, y)
            minutes = min(minutes, _minutes_to_reach(world, structure.cell, x, y))
            for position in range(0, fire.front_count, 1 + fire.front_count // _SAMPLES):
                minutes = min(minutes, _minutes_to_reach(world, world.front[position], x, y))
        if structure.state == ALIGHT or not is_barrier(world, structure.cell):
            odds = min(max(1.0 - minutes / HORIZON_MINUTES, 0.0), 1.0)
            world.survey.value_at_risk += odds * structure.value
        if minutes < soonest:
            second, next_soonest, first, soonest = first, soonest, structure.cell, minutes
        elif minutes < next_soonest:
            second, next_soonest = structure.cell, minutes
    _aim(world, STRUCTURE_1, first, soonest)
    _aim(world, STRUCTURE_2, second, next_soonest)
