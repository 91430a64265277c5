"""What a commander can know of each order for one unit, before giving it.

Each order is tried on the unit itself and undone, so the facts are those of what it would do.
"""

import math

from backburn.wildfire.fleet import aiming, duty, ground, lines, reach, tasking
from backburn.wildfire.fleet.aiming import NOWHERE
from backburn.wildfire.fleet.orders import can_recall
from backburn.wildfire.fleet.state import (
    ATTACK,
    CUT_OFF,
    CUTTING,
    OPERATE,
    PROTECT,
    WAITING,
    flies,
)
from backburn.wildfire.kernel.bulk import copy_record, erase
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import BURNABLE, locate, metres_between, neighbour
from backburn.wildfire.physics import ellipse, rothermel, structures
from backburn.wildfire.physics.rays import is_barrier
from backburn.wildfire.physics.state import ALIGHT, BURNED, INTACT, THREATENED
from backburn.wildfire.task.command import places
from backburn.wildfire.task.command.menu import ACTIONS, MISSION_OF, PLACE_OF, RECALL_ACTION
from backburn.wildfire.task.command.situation import in_dollars
from backburn.wildfire.task.command.vector import (
    FLAME_UNIT,
    LONG_UNIT,
    MINUTE_UNIT,
    RATE_UNIT,
    UNITS_AT,
    Fact,
    row_at,
)
from backburn.wildfire.task.features import COUNT_UNIT, put, put_place

NEIGHBOURHOOD = 300.0  # m round a place, whose front and units count as its own; our assumption

_BY_PLACE = 1 + PLACE_OF[1:RECALL_ACTION].argsort()  # so that orders for one course trace it once


@compiled
def clear(world: World) -> None:
    erase(world.features, row_at(0), UNITS_AT)
    erase(world.mask, 0, ACTIONS)
    erase(world.jobs, 0, ACTIONS)
    _allow_without_a_job(world, 0)


@compiled
def _allow_without_a_job(world: World, action: int) -> None:
    """To stay at base or to go there. A margin left at 0 would read as deadly."""
    world.mask[action] = 1
    put(world, row_at(action) + Fact.legal, 1.0)
    put(world, row_at(action) + Fact.margin, math.inf)


@compiled
def gather(world: World, unit: Record) -> bool:
    """Write a unit's mask and rows. Returns whether it can be given any order."""
    clear(world)
    if tasking.hindrance(world, unit) == tasking.NONE:
        _size_up_jobs(world, unit)
    for action in range(1, RECALL_ACTION):
        if world.mask[action]:
            _write(world, action)
    if tasking.may_recall(world, unit):
        _size_up_own_job(world, unit)
        _write(world, 0)
        _allow_without_a_job(world, RECALL_ACTION)
    legal = 0
    for action in range(1, ACTIONS):
        legal += world.mask[action]
    return legal > 0


@compiled
def _size_up_jobs(world: World, unit: Record) -> None:
    resource, leaving = world.resources[unit.kind], math.inf
    copy_record(world.kept_unit, unit)
    guesses = world.conduct.hasty and unit.report != CUT_OFF
    reach.begin(world)
    world.traced.is_kept, world.traced.target = True, NOWHERE
    for action in _BY_PLACE:
        target, job = world.places[PLACE_OF[action]], world.jobs[action]
        if target and resource.missions >> MISSION_OF[action] & 1:
            tasking.assign(world, unit, MISSION_OF[action], target)
            job.post = tasking.first_post(world, unit)
            if job.post != NOWHERE:
                describe(world, unit, job)
                if tasking.goes_overland(world, unit) and guesses:
                    job.arrival += reach.guess_minutes(world, resource, unit.cell, job.post)
                elif tasking.goes_overland(world, unit):
                    reach.want(world, job.post)
                    leaving = unit.due
            copy_record(unit, world.kept_unit)
    world.traced.is_kept = False
    if leaving < math.inf:
        reach.explore(world, resource, unit.cell, leaving)
    for job in world.jobs:
        if job.post != NOWHERE and leaving < math.inf:
            job.arrival, job.margin = reach.minute_at(world, job.post), world.ways[job.post].berth
    for action in range(1, RECALL_ACTION):  # only now, as each margin is a search of its own
        job = world.jobs[action]
        world.mask[action] = job.post != NOWHERE and job.arrival < math.inf
        if world.mask[action] and not flies(unit):
            on_the_way = job.margin if job.margin < reach.WIDE_BERTH else math.inf
            job.margin = min(on_the_way, reach.margin(world, resource, job.post, job.arrival))


@compiled
def _size_up_own_job(world: World, unit: Record) -> None:
    """Action 0's row is of what the unit will go on doing."""
    job = world.jobs[0]
    copy_record(world.kept_unit, unit)
    job.post = tasking.first_post(world, unit) or unit.target
    describe(world, unit, job)
    copy_record(unit, world.kept_unit)
    if tasking.goes_overland(world, unit):
        job.arrival = unit.arrives * tasking.is_on_its_way(unit)
    job.margin = duty.own_margin(world, unit)


@compiled
def describe(world: World, unit: Record, job: Record) -> None:
    """All but the way over the ground, for a unit that has been assigned the job."""
    job.arrival, job.margin = unit.due * (flies(unit) or unit.phase != OPERATE), math.inf
    job.arrival += tasking.minutes_aloft(world, unit)
    if not flies(unit):
        minutes = ground.work_minutes(world, unit, job.post, CUTTING)
        job.pace = aiming.LINE_PER_CELL * world.site.cell_size / minutes
    if unit.mission == ATTACK:
        _describe_edge(world, unit, job)
    elif unit.mission == PROTECT:
        _describe_homes(world, unit, job)
    else:
        _describe_course(world, unit, job)
    for other in world.units:
        if can_recall(other) and flies(other) == flies(unit):
            job.units += metres_between(world, other.target, unit.target) <= NEIGHBOURHOOD
    job.units -= 1  # itself


@compiled
def _describe_edge(world: World, unit: Record, job: Record) -> None:
    edge = job.post if world.cells[job.post].state == THREATENED else unit.target
    if world.cells[edge].state == THREATENED:
        cell = world.cells[edge]
        job.intensity, job.rate = cell.intensity, ellipse.front_speed(cell)
    (column, row), span = locate(world, edge), int(NEIGHBOURHOOD / world.site.cell_size)
    for y in range(max(row - span, 0), min(row + span + 1, world.site.rows)):
        for x in range(max(column - span, 0), min(column + span + 1, world.site.columns)):
            index = (y + 1) * world.site.stride + x + 1
            job.worth += world.outlook[index].worth * (world.cells[index].state == THREATENED)
    job.anchored = _is_by_a_break(world, edge)


@compiled
def _is_by_a_break(world: World, index: int) -> bool:
    for direction in range(8):
        if is_barrier(world, neighbour(world, index, direction)):
            return True
    return False


@compiled
def _describe_homes(world: World, unit: Record, job: Record) -> None:
    """Its worth is that of the structures which are alight, or which the outlook burns."""
    job.lead = places.minutes_to_fire(world, unit.target)
    for position in range(structures.gather_round(world, unit.target, ground.GUARD_REACH)):
        house = world.structures[world.nearby[position]]
        open_to_fire = world.cells[house.cell].state < BURNED and house.state == INTACT
        expected = world.outlook[house.cell].arrival if open_to_fire else 0.0
        if expected > 0.0 or house.state == ALIGHT:
            job.worth += world.rules.house_dollars * house.value
            job.lead = min(job.lead, max(expected - world.fire.now, 0.0))
        if open_to_fire and not (flies(unit) or ground.is_cleared(world, house.cell)):
            job.work += ground.work_minutes(world, unit, house.cell, CUTTING)
    wind = max(world.air.wind, 1e-9)
    _describe_flames(world, unit.target, world.air.wind_x / wind, world.air.wind_y / wind, job)


@compiled
def _describe_course(world: World, unit: Record, job: Record) -> None:
    first, last = lines.trace(world, unit)
    job.lead = places.minutes_to_fire(world, unit.target)
    for position in range(first, last + 1):
        index, work = world.course[position].cell, lines.work_at(world, unit, position)
        inside = lines.inside_of(world, world.course[position])
        job.worth = max(job.worth, world.outlook[index].worth)
        if world.outlook[inside].arrival > 0.0 and work != WAITING:
            job.lead = min(job.lead, max(world.outlook[inside].arrival - world.fire.now, 0.0))
        if work != WAITING and not flies(unit):
            job.work += ground.work_minutes(world, unit, index, work)
    ends = _is_by_a_break(world, world.course[first].cell) + _is_by_a_break(
        world, world.course[last].cell
    )
    job.anchored = 1.0 if unit.follows == lines.ALONG_BREAK else 0.5 * ends
    inside = neighbour(world, unit.target, unit.fire_side)
    _describe_flames(world, inside, unit.away_x, unit.away_y, job)


@compiled
def _describe_flames(world: World, index: int, x: float, y: float, job: Record) -> None:
    """Of a front that would cross a cell now, facing along (x, y). A look must not alter it."""
    if world.ground[index].flags & BURNABLE:
        cell = world.cells[index]
        copy_record(world.kept_cell, cell)
        ellipse.rate_cell(world, index)
        job.rate = ellipse.speed_toward(cell, x, y) * world.site.cell_size
        job.intensity = rothermel.fireline_intensity(cell.heat, job.rate)
        copy_record(cell, world.kept_cell)


@compiled
def _write(world: World, action: int) -> None:
    job, at = world.jobs[action], row_at(action)
    put(world, at + Fact.legal, 1.0)
    put(world, at + Fact.arrival, max(job.arrival - world.fire.now, 0.0) / MINUTE_UNIT)
    put(world, at + Fact.margin, job.margin / MINUTE_UNIT)
    put(world, at + Fact.flames, rothermel.flame_length(job.intensity) / FLAME_UNIT)
    put(world, at + Fact.rate, job.rate / RATE_UNIT)
    put(world, at + Fact.worth, in_dollars(job.worth))
    put(world, at + Fact.pace, job.pace / RATE_UNIT)
    put(world, at + Fact.work, job.work / LONG_UNIT)
    put(world, at + Fact.lead, job.lead / LONG_UNIT)
    put(world, at + Fact.anchored, job.anchored)
    put(world, at + Fact.units, job.units / COUNT_UNIT)
    x, y = locate(world, world.places[PLACE_OF[action]] if action else job.post)
    put_place(world, at + Fact.x, x, y)
