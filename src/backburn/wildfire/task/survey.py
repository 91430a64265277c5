"""The commander's size-up: the parts of the fire, and the structures that it threatens most."""

import math

from backburn.wildfire.fleet.aiming import is_tame
from backburn.wildfire.fleet.resources import HAND_TOOL_FLAME
from backburn.wildfire.kernel.bulk import erase_record
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import INSIDE, cell_near, length, locate
from backburn.wildfire.physics import ellipse, structures
from backburn.wildfire.physics.rays import is_barrier
from backburn.wildfire.physics.rothermel import intensity_at
from backburn.wildfire.physics.state import ALIGHT, BURNED, LOST, SPOT, THREATENED
from backburn.wildfire.task.command import lightning
from backburn.wildfire.task.state import (
    AHEAD,
    HEAD,
    HEEL,
    LEFT,
    PROBES,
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


@compiled
def _aim(world: World, which: int, index: int, minutes: float) -> None:
    target = world.targets[which]
    target.cell, target.minutes = index, minutes
    target.x, target.y = locate(world, index)
    target.stalled = world.cells[index].dies_at > 0.0


@compiled
def is_contained(world: World) -> bool:
    """No fuel is left within the fire's reach, no structure is alight, and no storm goes on."""
    fire = world.fire
    return fire.threatened == 0 and fire.alight_count == 0 and lightning.minutes_left(world) == 0.0


@compiled
def is_out_of_date(world: World) -> bool:
    """Whether a part of the fire has moved or stalled since the last survey, or a new one begun."""
    for which in range(AHEAD):
        target = world.targets[which]
        cell = world.cells[target.cell]
        if target.cell and (cell.state != THREATENED or (cell.dies_at > 0.0) != target.stalled):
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
        if cell.dies_at > 0.0:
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
        lively = (cell.dies_at <= 0.0) & (not is_tame(cell))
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
def urgency(minutes: float, alight: bool) -> float:
    """The minutes to impact. One that is alight comes first: the nearer -1, the sooner lost."""
    return -1.0 / (1.0 + minutes) if alight else minutes


@compiled
def _sample_front(world: World) -> int:
    """Fill `world.probes` with the head and cells spread along the front. Returns how many."""
    front_count, count = world.fire.front_count, 0
    stride = 1 + front_count // (PROBES - 1)
    for position in range(-stride, front_count, stride):
        index = world.front[position] if position >= 0 else world.targets[HEAD].cell
        cell, ground, probe = world.cells[index], world.ground[index], world.probes[count]
        if cell.state == THREATENED:
            probe.x, probe.y = locate(world, index)
            probe.minutes = max(cell.time - world.fire.now, 0.0)
            probe.pace, probe.push_x, probe.push_y = cell.pace, cell.push_x, cell.push_y
            probe.rise_x, probe.rise_y = ground.rise_x, ground.rise_y
            count += 1
    return count


@compiled
def _gather_within(world: World, probes: int, minutes: float) -> int:
    """The structures that fire is at or may reach in this time, and some others."""
    box = world.fire.touched
    top, bottom, left, right = box.top - 1.0, box.bottom + 1.0, box.left - 1.0, box.right + 1.0
    for number in range(probes * structures.is_indexed(world)):
        probe = world.probes[number]
        run = minutes - probe.minutes
        if run > 0.0:
            x, y, across, down = ellipse.bounds_of_run(probe, probe)
            top = min(top, probe.y + run * (y - down))
            bottom = max(bottom, probe.y + run * (y + down))
            left = min(left, probe.x + run * (x - across))
            right = max(right, probe.x + run * (x + across))
    rows, columns = world.site.rows, world.site.columns
    return structures.gather(
        world,
        int(max(top, 0.0)) - 1,
        int(min(bottom, rows)) + 1,
        int(max(left, 0.0)) - 1,
        int(min(right, columns)) + 1,
    )


@compiled
def _minutes_left(world: World, probes: int, number: int) -> float:
    """Until fire reaches a structure, or until one that is alight is lost."""
    structure, extent = world.structures[number], world.fire.extent
    if structure.state == ALIGHT:
        return max(structure.lost_at - world.fire.now, 0.0)
    x, y = locate(world, structure.cell)
    cells_away = max(extent.left - x, x - extent.right, extent.top - y, y - extent.bottom)
    near = cells_away < THREAT_METRES / world.site.cell_size
    cell = world.cells[structure.cell]
    if not (near and world.targets[HEAD].cell) or cell.state == BURNED:
        return math.inf
    minutes = max(cell.time - world.fire.now, 0.0) if cell.state == THREATENED else math.inf
    for which in range(probes):  # as if all the way were like the probe's cell
        probe = world.probes[which]
        onward = ellipse.crossing_minutes(probe, probe, x - probe.x, y - probe.y)
        minutes = min(minutes, probe.minutes + onward)
    return minutes


@compiled
def _rank_structures(world: World, probes: int, count: int) -> float:
    """Aim at the two most urgent of those gathered. Returns the urgency of the second."""
    first = second = (THREAT_MINUTES, -1)  # a tie goes to the lower number
    world.survey.value_at_risk = 0.0
    for position in range(count):
        number = int(world.nearby[position])
        structure = world.structures[number]
        if structure.state == LOST or not world.ground[structure.cell].flags & INSIDE:
            continue
        rank = (urgency(_minutes_left(world, probes, number), structure.state == ALIGHT), number)
        if structure.state == ALIGHT or not is_barrier(world, structure.cell):
            odds = min(max(1.0 - rank[0] / world.rules.horizon_minutes, 0.0), 1.0)
            world.survey.value_at_risk += odds * structure.value
        if rank < first:
            first, second = rank, first
        elif rank < second:
            second = rank
    for which, (minutes, number) in ((STRUCTURE_1, first), (STRUCTURE_2, second)):
        _aim(world, which, world.structures[number].cell if number >= 0 else 0, minutes)
        world.targets[which].alight = alight = (
            number >= 0 and world.structures[number].state == ALIGHT
        )
        if alight:
            world.targets[which].minutes = _minutes_left(world, probes, number)
    return second[0]


@compiled
def survey_structures(world: World) -> None:
    """The value at risk, and the two that fire will reach first. In a town it looks near first."""
    minutes, probes = world.rules.horizon_minutes, _sample_front(world)
    while True:
        count = _gather_within(world, probes, minutes)
        has_two = _rank_structures(world, probes, count) < minutes
        if has_two or minutes >= THREAT_MINUTES or count == world.fire.structure_count:
            break
        minutes = min(2.0 * minutes, THREAT_MINUTES)
