"""Moving over the ground: never through a lake or a fire, and faster by road."""

import math

from backburn.wildfire.fleet.state import RETURN, ROUTE_STEPS
from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import (
    INSIDE,
    LAKE,
    ROAD,
    STEP_X,
    STEP_Y,
    locate,
    neighbour,
)
from backburn.wildfire.physics import queue
from backburn.wildfire.physics.changes import fetch_block
from backburn.wildfire.physics.state import BARE, BRUSH, BURNED, THREATENED

SLOPE_DRAG = 2.0  # extra time off the road for each unit of slope; our assumption
LONGEST_TRIP = 480.0  # min; our assumption
FLAMING_MINUTES = 10.0  # min after which a unit that is told to can cross a burn; our assumption

_ROOT_2 = math.sqrt(2.0)
_HASTE = 3.0  # the search expects ground this much slower than level brush, and so looks at less


@compiled
def slope_of(ground: Record) -> float:
    return 0.01 * ground.slope_percent


@inlined
def can_stand(world: World, resource: Record, index: int) -> bool:
    """Whether the ground itself allows this class in a cell."""
    ground = world.ground[index]
    dry = ground.flags & (INSIDE | LAKE) == INSIDE
    return (ground.flags & ROAD != 0) | (dry & (ground.slope_percent <= resource.steepest))


@inlined
def is_aflame(world: World, cell: Record) -> bool:
    # No branches here or below: a search meets these cases in no order that a processor can guess.
    cools_at = min(cell.burns_until, cell.time + world.conduct.hot_minutes)
    return (cell.state == BURNED) & (cools_at > world.fire.now)


@inlined
def can_enter(world: World, resource: Record, index: int) -> bool:
    cell = world.cells[index]
    too_hot = (cell.state == THREATENED) & (cell.intensity > resource.hottest)
    return can_stand(world, resource, index) > (is_aflame(world, cell) | too_hot)


@compiled
def can_pass_corner(world: World, resource: Record, index: int, direction: int) -> bool:
    return (
        direction & 1 == 0
        or can_enter(world, resource, neighbour(world, index, direction - 1))
        or can_enter(world, resource, neighbour(world, index, direction + 1))
    )


@inlined
def speed_in(world: World, resource: Record, index: int) -> float:
    """m/min."""
    ground = world.ground[index]
    cover = max(world.beds[ground.bed].cover, BARE * (world.cells[index].state >= BURNED))
    off_road = resource.speed[cover] / (1.0 + SLOPE_DRAG * slope_of(ground))
    return max(off_road, resource.road_speed * (ground.flags & ROAD != 0))


@inlined
def step_minutes(world: World, resource: Record, index: int, direction: int) -> float:
    """To leave a cell for its neighbour."""
    metres = world.site.cell_size * (_ROOT_2 if direction & 1 else 1.0)
    return metres / speed_in(world, resource, index)


@compiled
def direction_to(world: World, start: int, end: int) -> int:
    """The direction of a neighbour, or -1 if the cells are not neighbours."""
    for direction in range(8):
        if neighbour(world, start, direction) == end:
            return direction
    return -1


@compiled
def plan_route(world: World, unit: Record, goal: int) -> float:
    """Give a unit a quick way to a cell, by weighted A*. Returns its minutes, or infinity.

    The search runs backward from the goal, so that it meets the nearest road early, and a goal
    that is cut off is soon found to be. It gives up on a detour out of all proportion to the
    distance. The goal itself may be on fire.
    """
    resource, visits = world.resources[unit.kind], world.visits
    world.searches.count += 1
    search, start = world.searches.count, unit.cell
    start_x, start_y = locate(world, start)
    off_road = _HASTE * world.site.cell_size / resource.speed[BRUSH]
    by_road = _HASTE * world.site.cell_size / resource.road_speed
    start_to_road = world.ground[start].cells_to_road
    goal_x, goal_y = locate(world, goal)
    _look_at(world, resource, search, start, goal).minutes = 0.0
    size = queue.push(world.frontier, 0, 0.0, goal)
    patience = 60.0 + 2.0 * ((goal_x - start_x) ** 2 + (goal_y - start_y) ** 2)
    if unit.phase == RETURN and unit.stranded:
        patience = math.inf  # other work can be found, but no other home
    while size > 0 and patience > 0.0:
        index = queue.pop(world.frontier, size)
        size -= 1
        if visits[index].settled:
            continue
        visits[index].settled = True
        patience -= 1.0
        fetch_block(world, index, 2)
        column, row = locate(world, index)
        open_sides = 0
        for turn in range(8):
            direction = 2 * turn if turn < 4 else 2 * turn - 7  # the sides, and then the corners
            if turn >= 4 and not open_sides >> (turn - 4) & 3:
                continue
            other = neighbour(world, index, direction)
            visit = _look_at(world, resource, search, start, other)
            if turn < 4:
                open_sides |= (visit.crossing < math.inf) * 0b10001 << turn
            minutes = visits[index].minutes + visit.crossing * (_ROOT_2 if direction & 1 else 1.0)
            if minutes >= visit.minutes or visit.settled:
                continue
            visit.minutes, visit.direction = minutes, (direction + 4) & 7
            if other == start:
                _keep_route(world, unit, goal)
                return minutes
            x, y = abs(column + STEP_X[direction] - start_x), abs(row + STEP_Y[direction] - start_y)
            away = max(x, y) + (_ROOT_2 - 1.0) * min(x, y)
            walked = min(world.ground[other].cells_to_road + start_to_road, away)
            hope = walked * off_road + (away - walked) * by_road
            size = queue.push(world.frontier, size, minutes + hope, other)
    return math.inf


@inlined
def _look_at(world: World, resource: Record, search: int, start: int, index: int) -> Record:
    """A cell's record in this search, which is made when the search first comes to it."""
    visit = world.visits[index]
    if visit.search != search:
        visit.search, visit.minutes, visit.settled = search, LONGEST_TRIP, False
        is_open = (index == start) | can_enter(world, resource, index)
        visit.crossing = world.site.cell_size / (speed_in(world, resource, index) * is_open)
    return visit


@compiled
def _keep_route(world: World, unit: Record, goal: int) -> None:
    """A unit holds the first steps only, and plans again when they run out."""
    index, steps = unit.cell, 0
    while index != goal and steps < ROUTE_STEPS:
        unit.route[steps] = world.visits[index].direction
        index = neighbour(world, index, unit.route[steps])
        steps += 1
    unit.goal, unit.route_length, unit.route_done = goal, steps, 0


@compiled
def follow_route(world: World, unit: Record) -> bool:
    """Take the next step, if there is one and it is still open."""
    if unit.route_done >= unit.route_length:
        return False
    resource, direction = world.resources[unit.kind], unit.route[unit.route_done]
    onward = neighbour(world, unit.cell, direction)
    if not can_enter(world, resource, onward):
        return False
    if not can_pass_corner(world, resource, unit.cell, direction):
        return False
    unit.due += step_minutes(world, resource, unit.cell, direction)
    unit.cell = onward
    unit.route_done += 1
    return True
