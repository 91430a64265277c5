"""How soon a unit can be at each of many places, by ways that keep out of the fire's path.

A search is `begin`, then `want` for each place, and then `explore`.
"""

import math

from backburn.wildfire.fleet import danger, travel
from backburn.wildfire.fleet.aiming import NOWHERE
from backburn.wildfire.fleet.state import MOVING, ROUTE_STEPS
from backburn.wildfire.kernel.bulk import prefetch_item
from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import STEP_X, STEP_Y, metres_between, neighbour
from backburn.wildfire.physics import queue
from backburn.wildfire.physics.changes import fetch_block
from backburn.wildfire.physics.state import BRUSH, GRASS

FARTHEST_TRIP = 240.0  # min, beyond which a place is out of reach; our assumption
WIDE_BERTH = 15.0  # min that a route keeps ahead of deadly fire, if it can; our assumption
DETOUR = 2.0  # min of detour that is worth a min on the way with a min less berth; our assumption

_ROOT_2 = math.sqrt(2.0)
_USUAL_DRAG = 1.3  # of slopes, in a guess


@compiled
def begin(world: World) -> None:
    world.searches.count += 1
    world.searches.wanted, world.searches.toward = 0, NOWHERE


@compiled
def want(world: World, index: int) -> None:
    way, searches = world.ways[index], world.searches
    searches.wanted += way.wanted_in != searches.count
    way.wanted_in = searches.count


@compiled
def minute_at(world: World, index: int) -> float:
    """When the last search got to a cell, or infinity."""
    way = world.ways[index]
    return way.minute if way.search == world.searches.count else math.inf


@compiled
def explore(world: World, resource: Record, start: int, leaving: float) -> int:
    """Search until all that is wanted is found; or if nothing is, until safe ground is.

    Returns the cell at which it ended, or NOWHERE. A wanted cell may itself be on fire. Cells are
    taken in the order in which they can be left, and the first way found to a cell is kept. That
    is Dijkstra's search, but for a little lost on diagonals.
    """
    searches, ways, stride = world.searches, world.ways, world.site.stride
    search, seeks_safety, way = searches.count, searches.wanted == 0, ways[start]
    way.search, way.cost, way.minute, way.berth, way.is_open = search, 0.0, leaving, math.inf, True
    if _is_the_end(world, start, seeks_safety):
        return start
    size = _queue(world, resource, start, 0)
    while size > 0:
        index = queue.pop(world.frontier, size)
        size -= 1
        way, open_sides = ways[index], 0
        for turn in range(8):
            direction = 2 * turn if turn < 4 else 2 * turn - 7  # the sides, and then the corners
            other = index + STEP_Y[direction] * stride + STEP_X[direction]
            onward = ways[other]
            if onward.search != search and (turn < 4 or open_sides >> (turn - 4) & 3):
                far = 1.0 if turn < 4 else _ROOT_2
                onward.search, onward.direction, onward.berth = search, direction, way.berth
                onward.minute = way.minute + far * way.crossing
                onward.cost = way.cost + far * way.crossing * way.wariness
                onward.is_open = travel.can_enter(world, resource, other)
                if (onward.is_open or not seeks_safety) and _is_the_end(world, other, seeks_safety):
                    return other
                if onward.is_open and onward.minute < leaving + FARTHEST_TRIP:
                    size = _queue(world, resource, other, size)
            if turn < 4:
                open_sides |= onward.is_open * 0b10001 << turn
    return NOWHERE


@inlined
def _is_the_end(world: World, index: int, seeks_safety: bool) -> bool:
    if seeks_safety:
        expected, searches = danger.expected_at(world, index), world.searches
        if expected > danger.expected_at(world, searches.last_resort):
            searches.last_resort = index
        return expected == math.inf
    world.searches.wanted -= world.ways[index].wanted_in == world.searches.count
    return world.searches.wanted == 0


@inlined
def _queue(world: World, resource: Record, index: int, size: int) -> int:
    _fetch_neighbours(world, index)
    way = world.ways[index]
    berth = danger.expected_at(world, index) - way.minute
    way.berth = min(way.berth, berth) if way.cost > 0.0 else math.inf  # it has to leave its own
    way.crossing = travel.step_minutes(world, resource, index, 0)
    way.wariness = 1.0 + DETOUR * min(max(WIDE_BERTH - berth, 0.0), 2.0 * WIDE_BERTH)
    key = way.cost + way.crossing * way.wariness
    if world.searches.toward != NOWHERE:
        key += guess_minutes(world, resource, index, world.searches.toward)
    return queue.push(world.frontier, size, key, index)


@inlined
def _fetch_neighbours(world: World, index: int) -> None:
    """So that they are in the processor's cache by the time that a cell leaves the queue."""
    fetch_block(world, index, 1)
    for row in range(-1, 2):
        prefetch_item(world.outlook, index + row * world.site.stride - 1)
        prefetch_item(world.outlook, index + row * world.site.stride + 2)


@inlined
def guess_minutes(world: World, resource: Record, start: int, end: int) -> float:
    """A trip as the map suggests it: straight across the land, or to a road and along it."""
    metres = metres_between(world, start, end)
    to_roads = world.ground[start].cells_to_road + world.ground[end].cells_to_road
    walk = 0.5 * (resource.speed[GRASS] + resource.speed[BRUSH]) / _USUAL_DRAG
    by_road = to_roads * world.site.cell_size / walk + _ROOT_2 * metres / resource.road_speed
    return min(metres / walk, by_road)


@compiled
def safe_ground(world: World, resource: Record, index: int, leaving: float) -> int:
    """The nearest cell to which no deadly fire is expected, or NOWHERE.

    The search's `last_resort` is then the cell within reach to which it comes last.
    """
    begin(world)
    world.searches.last_resort = index
    return explore(world, resource, index, leaving)


@compiled
def margin(world: World, resource: Record, index: int, minute: float) -> float:
    """How long a unit that is at a cell at some minute may stay, and still reach safe ground."""
    expected = danger.expected_at(world, index)
    if expected == math.inf:
        return math.inf
    refuge = safe_ground(world, resource, index, world.fire.now)
    escape = FARTHEST_TRIP if refuge == NOWHERE else world.ways[refuge].minute - world.fire.now
    return expected - minute - danger.DISENGAGE_MINUTES - escape


@compiled
def plan_route(world: World, unit: Record, goal: int) -> float:
    """Give a unit the first steps of its way to a cell. Returns its minutes, or infinity."""
    resource = world.resources[unit.kind]
    begin(world)
    want(world, goal)
    world.searches.toward = goal * world.conduct.hasty
    if explore(world, resource, unit.cell, unit.due) == NOWHERE:
        return math.inf
    steps, index = 0, goal
    while index != unit.cell:
        steps, index = steps + 1, neighbour(world, index, world.ways[index].direction + 4)
    unit.goal, unit.route_length, unit.route_done = goal, min(steps, ROUTE_STEPS), 0
    index = goal
    for step in range(steps - 1, -1, -1):
        if step < ROUTE_STEPS:
            unit.route[step] = world.ways[index].direction
        index = neighbour(world, index, world.ways[index].direction + 4)
    return world.ways[goal].minute - unit.due


@compiled
def reconsider(world: World, unit: Record) -> None:
    """After a new outlook, a unit whose way now leads before the fire stops and plans again."""
    index = unit.cell
    for step in range(unit.route_done, unit.route_length if unit.activity == MOVING else 0):
        index = neighbour(world, index, unit.route[step])
        if danger.expected_at(world, index) < unit.arrives + WIDE_BERTH:
            unit.route_length = unit.route_done
