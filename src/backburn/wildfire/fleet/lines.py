"""The course of an indirect line: along the road, line or crest that it is ordered on.

A course is a row of cells, each with a side on which the fire is. A unit works outward from the
cell that it was given, first one way and then the other.
"""

import math

from backburn.wildfire.fleet import aiming, travel
from backburn.wildfire.fleet.aiming import NOWHERE
from backburn.wildfire.fleet.state import (
    BURN_OUT,
    COURSE_REACH,
    CUTTING,
    LIGHTING,
    TANKER,
    WAITING,
)
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import (
    BURNABLE,
    INSIDE,
    ROAD,
    STEP_X,
    STEP_Y,
    cell_near,
    locate,
    metres_between,
    neighbour,
)
from backburn.wildfire.physics import wetting
from backburn.wildfire.physics.rays import is_barrier
from backburn.wildfire.physics.spread import takes_a_torch
from backburn.wildfire.physics.state import BURNED, LINE, UNBURNED

OPEN_COURSE = 1200.0  # m of new line in one order; our assumption
READY_COURSE = 5000.0  # m of the edge of a road or a line that one order takes in; our assumption
CREST_BEND = 0.05  # rise over run for which a line leaves its way for higher ground; our assumption

ACROSS, ALONG_CREST, ALONG_BREAK = range(3)  # what a course follows


@compiled
def _is_break(world: World, index: int) -> bool:
    return (
        world.ground[index].flags & (BURNABLE | ROAD) != BURNABLE
        or world.cells[index].state == LINE
    )


@compiled
def lay_out(world: World, unit: Record) -> None:
    """Choose what a new order's course follows, and which side of it the fire is on."""
    middle, most = unit.target, -math.inf
    aiming.face_fire(world, unit, middle)
    unit.tried, unit.line_done, on_break = 0, 0, _is_break(world, middle)
    for side in range(0, 8, 2):
        toward_fire = -STEP_X[side] * unit.away_x - STEP_Y[side] * unit.away_y
        toward_fire -= 0.9 * (on_break and _is_break(world, neighbour(world, middle, side)))
        if toward_fire > most:
            unit.fire_side, most = side, toward_fire
    before = world.ground[neighbour(world, middle, unit.fire_side)].elevation
    behind = world.ground[neighbour(world, middle, unit.fire_side + 4)].elevation
    on_crest = world.ground[middle].elevation >= max(before, behind)
    unit.follows = ALONG_BREAK if on_break else ALONG_CREST if on_crest else ACROSS


@compiled
def inside_of(world: World, stretch: Record) -> int:
    return neighbour(world, stretch.cell, stretch.side)


@compiled
def _along_break(world: World, last: Record, turn: int) -> tuple[int, int]:
    """It keeps to the edge of the fuel, round bends and junctions, and so never lights beyond."""
    way = last.side + turn
    beside_fuel = neighbour(world, inside_of(world, last), way)
    if _is_break(world, inside_of(world, last)):  # it was begun in the midst of a break
        return NOWHERE, 0
    if _is_break(world, beside_fuel):
        return beside_fuel, (way + 4) & 7
    if _is_break(world, neighbour(world, last.cell, way)):
        return neighbour(world, last.cell, way), last.side + 0
    return last.cell + 0, way & 7


@compiled
def _over_country(world: World, unit: Record, last: Record, turn: int, steps: int) -> int:
    """Square across the fire's way, but for a crest's bends. It ends at an anchor."""
    way, (x, y) = (unit.fire_side + turn) & 7, locate(world, unit.target)
    slant = steps / (STEP_X[way] * unit.away_y - STEP_Y[way] * unit.away_x)
    straight = cell_near(world, x + slant * unit.away_y, y - slant * unit.away_x)
    best, most = NOWHERE, -math.inf
    for bend in (0, -1, 1):
        other = neighbour(world, last.cell, way + bend)
        ground = world.ground[other]
        liking = ground.elevation * (unit.follows == ALONG_CREST)
        liking -= CREST_BEND * metres_between(world, other, straight)
        if liking > most and ground.flags & INSIDE:
            best, most = other, liking
    return best if world.ground[best].flags & (BURNABLE | ROAD) == BURNABLE else NOWHERE


@compiled
def _extend(world: World, unit: Record, end: int, way: int) -> bool:
    """Add to one end of `world.course`. Returns whether there was more."""
    if not 0 < end < 2 * COURSE_REACH:
        return False
    last, onward = world.course[end], world.course[end + way]
    if unit.follows == ALONG_BREAK:
        onward.cell, onward.side = _along_break(world, last, 2 * way)
    else:
        steps = abs(end + way - COURSE_REACH)
        onward.cell, onward.side = _over_country(world, unit, last, 2 * way, steps), last.side
    return world.ground[onward.cell].flags & INSIDE != 0


@compiled
def trace(world: World, unit: Record) -> tuple[int, int]:
    """Fill `world.course`, with the order's cell at COURSE_REACH. Returns its first and last."""
    traced = world.traced
    if traced.is_kept and traced.target == unit.target:
        return traced.first, traced.last
    first = last = COURSE_REACH
    world.course[first].cell, world.course[first].side = unit.target, unit.fire_side
    metres = READY_COURSE if unit.follows == ALONG_BREAK else OPEN_COURSE
    goes_back = goes_on = True
    while (last - first + 1) * world.site.cell_size < metres and (goes_back or goes_on):
        goes_back = goes_back and _extend(world, unit, first, -1)
        goes_on = goes_on and _extend(world, unit, last, 1)
        first, last = first - goes_back, last + goes_on
    traced.target, traced.first, traced.last = unit.target, first, last
    return first, last


@compiled
def work_at(world: World, unit: Record, position: int) -> int:
    """What is left for a unit to do at a cell of its traced course; WAITING if nothing."""
    stretch, resource = world.course[position], world.resources[unit.kind]
    index, inside = stretch.cell, inside_of(world, stretch)
    cell, is_exposed = world.cells[index], world.cells[inside].state != BURNED
    has_fuel = world.ground[index].flags & BURNABLE != 0 and cell.state < BURNED
    if unit.follows == ALONG_BREAK and cell.state == UNBURNED:  # a road that fire has yet to try
        has_fuel = has_fuel and is_exposed
    if unit.role == TANKER:
        fresh = wetting.retardant_on(cell, world.fire.now) >= 1.0
        return CUTTING if has_fuel and not fresh else WAITING
    if not travel.can_enter(world, resource, index):
        return WAITING
    if unit.mission != BURN_OUT or not is_barrier(world, index):
        return CUTTING if has_fuel and resource.litres == 0.0 else WAITING
    unlit = takes_a_torch(world.cells[inside]) and not is_barrier(world, inside)
    return LIGHTING if unlit and not unit.tried >> position & 1 else WAITING


@compiled
def next_work(world: World, unit: Record) -> tuple[int, int]:
    """The next cell and the activity there. No torch is lit until the whole course is cut."""
    first, last = trace(world, unit)
    best, activity, least = COURSE_REACH, WAITING, math.inf
    for position in range(first, last + 1):
        work = work_at(world, unit, position)
        # A fire at the very end of a new line would go straight round it.
        at_an_end = unit.follows != ALONG_BREAK and (position == first or position == last)
        if work == WAITING or (work == LIGHTING and at_an_end):
            continue
        offset = position - COURSE_REACH
        cost = abs(offset - unit.line_done) + 0.5 * abs(offset) + 1000.0 * (work == LIGHTING)
        if cost < least and not aiming.is_taken(world, unit, world.course[position].cell):
            best, activity, least = position, work, cost
    if activity == WAITING:
        return NOWHERE, WAITING
    unit.line_done, unit.torch_side = best - COURSE_REACH, world.course[best].side
    return world.course[best].cell, activity
