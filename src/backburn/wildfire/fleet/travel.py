"""Moving over the ground: never through a lake or a fire, and faster by road."""

import math

from backburn.wildfire.fleet.records import ROUTE_STEPS
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.records import (
    INSIDE,
    LAKE,
    RISE_STEPS,
    ROAD,
    STEP_X,
    STEP_Y,
    length,
    locate,
    neighbour,
)
from backburn.wildfire.physics import queue
from backburn.wildfire.physics.records import BARE, BURNED, GRASS, THREATENED

SLOPE_DRAG = 2.0  # extra time off the road for each unit of slope; our assumption
LONGEST_TRIP = 480.0  # min; our assumption

_ROOT_2 = math.sqrt(2.0)
_HASTE = 2.5  # the search expects ground this much slower than level grass, and so looks at less


@compiled
def slope_of(ground: Record) -> float:
    return length(ground.rise_x, ground.rise_y) / RISE_STEPS


@compiled
def can_stand(world: World, resource: Record, index: int) -> bool:
    """Whether the ground itself allows this class in a cell."""
    ground = world.ground[index]
    if ground.flags & ROAD:
        return True
    steepest = resource.steepest * RISE_STEPS
    gentle = float(ground.rise_x) ** 2 + float(ground.rise_y) ** 2 <= steepest * steepest
    return gentle and ground.flags & (INSIDE | LAKE) == INSIDE


@compiled
def can_enter(world: World, resource: Record, index: int) -> bool:
    cell = world.cells[index]
    if cell.state == BURNED and cell.until > world.fire.now:
        return False
    if cell.state == THREATENED and cell.intensity > resource.hottest:
        return False
    return can_stand(world, resource, index)


@compiled
def can_pass_corner(world: World, resource: Record, index: int, direction: int) -> bool:
    return (
        direction & 1 == 0
        or can_enter(world, resource, neighbour(world, index, direction - 1))
        or can_enter(world, resource, neighbour(world, index, direction + 1))
    )


@compiled
def speed_in(world: World, resource: Record, index: int) -> float:
    """m/min."""
    ground = world.ground[index]
    if ground.flags & ROAD:
        return resource.road_speed
    cover = BARE if world.cells[index].state >= BURNED else world.beds[ground.bed].cover
    return resource.speed[cover] / (1.0 + SLOPE_DRAG * slope_of(ground))


@compiled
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
    that is cut off is soon found to be. The goal itself may be on fire.
    """
    resource, visits = world.resources[unit.kind], world.visits
    visits[0].search += 1  # no route comes to the border's corner, so it counts the searches
    start_x, start_y = locate(world, unit.cell)
    off_road = _HASTE * world.site.cell_size / resource.speed[GRASS]
    by_road = _HASTE * world.site.cell_size / resource.road_speed
    start_to_road = world.ground[unit.cell].cells_to_road
    _look_at(world, unit, goal).minutes = 0.0
    size = queue.push(world.frontier, 0, 0.0, goal)
    while size > 0:
        index = queue.pop(world.frontier, size)
        size -= 1
        if visits[index].settled:
            continue
        visits[index].settled = True
        column, row = locate(world, index)
        for direction in range(8):
            other = neighbour(world, index, direction)
            visit = _look_at(world, unit, other)
            minutes = visits[index].minutes + visit.crossing * (_ROOT_2 if direction & 1 else 1.0)
            if minutes >= visit.minutes or visit.settled:
                continue
            if not can_pass_corner(world, resource, index, direction):
                continue
            visit.minutes, visit.direction = minutes, (direction + 4) & 7
            if other == unit.cell:
                _keep_route(world, unit, goal)
                return minutes
            away = length(column + STEP_X[direction] - start_x, row + STEP_Y[direction] - start_y)
            walked = min(world.ground[other].cells_to_road + start_to_road, away)
            hope = walked * off_road + (away - walked) * by_road
            size = queue.push(world.frontier, size, minutes + hope, other)
    return math.inf


@compiled
def _look_at(world: World, unit: Record, index: int) -> Record:
    """A cell's record in this search, which is made when the search first comes to it."""
    visit, resource = world.visits[index], world.resources[unit.kind]
    if visit.search != world.visits[0].search or index == 0:
        visit.search, visit.minutes, visit.settled = world.visits[0].search, LONGEST_TRIP, False
        visit.crossing = math.inf
        if index == unit.cell or can_enter(world, resource, index):
            visit.crossing = step_minutes(world, resource, index, 0)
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
