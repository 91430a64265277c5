"""Where a unit works, given the target of its order and the fire as it now is."""

import math

from backburn.wildfire.fleet.state import ATTACK, OPERATE, TRAVEL
from backburn.wildfire.fleet.travel import can_stand, slope_of
from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import ROAD, cell_near, length, locate, rows_round
from backburn.wildfire.physics import ellipse
from backburn.wildfire.physics.state import BACKFIRE, BURNED, NO_SOURCE, THREATENED

LINE_PER_CELL = 1.11  # cells of line to close one cell, over all directions; geometry
ROADSIDE_SPEEDUP = 2.0  # times the line rate along a road; our assumption
LINE_SLOPE_DRAG = 1.0  # extra time to build line for each unit of slope; our assumption

NOWHERE = 0  # the corner of the border, which is no cell of the map
_FARTHEST_CHASE = 64  # cells


@compiled
def line_rate(world: World, resource: Record, index: int) -> float:
    """m/min."""
    ground = world.ground[index]
    rate = resource.line_rate[world.beds[ground.bed].cover]
    if ground.flags & ROAD:
        return rate * ROADSIDE_SPEEDUP
    return rate / (1.0 + LINE_SLOPE_DRAG * slope_of(ground))


@compiled
def line_minutes(world: World, resource: Record, index: int) -> float:
    return LINE_PER_CELL * world.site.cell_size / line_rate(world, resource, index)


@compiled
def can_hold(world: World, resource: Record, index: int) -> bool:
    """Whether a unit can work at the flames' edge, and build line faster than they come on."""
    cell = world.cells[index]
    if cell.intensity > resource.hottest:
        return False
    return ellipse.front_speed(cell) <= line_rate(world, resource, index)


@inlined
def is_tame(cell: Record) -> bool:
    """Whether this is a backfire that has not turned to run with the wind or the slope."""
    if cell.origin != BACKFIRE:
        return False
    onward = cell.ray_x * cell.push_x + cell.ray_y * cell.push_y
    most = length(cell.ray_x, cell.ray_y) * length(cell.push_x, cell.push_y)
    return onward <= 0.5 * most


@compiled
def is_taken(world: World, unit: Record, index: int) -> bool:
    """Whether another unit works at a cell. One that attacks makes way only for its like."""
    others = 0
    for other in world.units:
        if other.goal == index and TRAVEL <= other.phase <= OPERATE:
            others += other.mission == ATTACK or unit.mission != ATTACK
    return others > (unit.goal == index)


@compiled
def front_to_attack(world: World, unit: Record) -> int:
    """The best stretch of front near a ground unit's target: it can be held, and is coming on."""
    resource, now = world.resources[unit.kind], world.fire.now
    target_x, target_y = locate(world, unit.target)
    reach = world.conduct.attack_reach / world.site.cell_size
    best, least, band = NOWHERE, math.inf, rows_round(world, reach)
    for position in range(world.fire.front_count):
        index = world.front[position]
        if abs(index - unit.target) > band:
            continue
        x, y = locate(world, index)
        squared = (x - target_x) ** 2 + (y - target_y) ** 2
        if squared > min(reach, least) ** 2 or world.cells[index].state != THREATENED:
            continue
        cell, away = world.cells[index], math.sqrt(squared)
        stalled = cell.dies_at > 0.0
        if (stalled and resource.litres > 0.0) or not can_stand(world, resource, index):
            continue
        # Closing the cells beside a corner closes the corner too, so it comes last.
        cost = away + 1.2 * (cell.source & 1) + min(cell.time - now, 120.0) / 60.0
        cost += 0.3 * reach * (stalled or is_tame(cell))
        if world.conduct.as_told:  # of two ways along the edge, it takes that toward the head
            back = (target_x - x) * cell.push_x + (target_y - y) * cell.push_y
            cost += 0.3 * (back > 0.0)
        if cost < least and not can_hold(world, resource, index):
            in_time = cell.time - now > line_minutes(world, resource, index)
            cost += 1.0 if in_time and cell.intensity <= resource.hottest else 2.0 * reach
        if cost < least and not is_taken(world, unit, index):
            best, least = index, cost
    return best


@compiled
def beyond(world: World, index: int, steps: float) -> int:
    """The cell that lies so far out from a cell of the front, at right angles to it."""
    x, y = ellipse.time_gradient(world.cells[index], world.ground[index])
    column, row = locate(world, index)
    scale = steps / max(abs(x), abs(y), 1e-9)
    return cell_near(world, column + scale * x, row + scale * y)


@compiled
def keep_up(world: World, unit: Record) -> None:
    """Carry an attack's target out with the edge, over what has burned since it was aimed."""
    start, since = unit.target, unit.aimed_at
    for steps in range(1, _FARTHEST_CHASE):
        cell = world.cells[unit.target]
        if cell.state != BURNED or cell.time < since:
            break
        unit.target = beyond(world, start, float(steps))


@compiled
def pull_back(world: World, unit: Record, goal: int) -> None:
    """Bring a unit's target nearer, or it would choose again the stretch that is cut off."""
    x, y = locate(world, goal)
    own_x, own_y = locate(world, unit.cell)
    metres = length(own_x - x, own_y - y) * world.site.cell_size
    share = 0.5 * min(world.conduct.attack_reach / metres, 1.0)
    unit.target = cell_near(world, x + share * (own_x - x), y + share * (own_y - y))


@compiled
def front_to_drop_on(world: World, unit: Record) -> int:
    """The liveliest stretch of front near an aircraft's target that a drop can still reach."""
    hottest = world.resources[unit.kind].hottest
    target_x, target_y = locate(world, unit.target)
    best, least = NOWHERE, math.inf
    band = rows_round(world, world.conduct.attack_reach / world.site.cell_size)
    for position in range(world.fire.front_count):
        index = world.front[position]
        if abs(index - unit.target) > band:
            continue
        cell = world.cells[index]
        x, y = locate(world, index)
        away = (
            length(x - target_x, y - target_y) * world.site.cell_size / world.conduct.attack_reach
        )
        if away > 1.0 or cell.state != THREATENED or is_tame(cell):
            continue
        cost = away + 0.1 * (cell.source & 1) - 0.5 * min(cell.intensity / hottest, 1.0)
        cost += 1.0 * (cell.dies_at > 0.0) + 0.6 * (cell.intensity > 1.5 * hottest)
        if cost < least:
            best, least = index, cost
    return best


@compiled
def face_fire(world: World, unit: Record, index: int) -> None:
    """Note which way the fire comes at a cell, so that a line there can lie across it."""
    column, row = locate(world, index)
    x, y, nearest = world.air.wind_x, world.air.wind_y, math.inf
    for position in range(world.fire.front_count):
        other = world.front[position]
        cell = world.cells[other]
        other_x, other_y = locate(world, other)
        away = length(column - other_x, row - other_y)
        if away < nearest and cell.state == THREATENED and cell.origin != BACKFIRE:
            nearest, x, y = away, float(column - other_x), float(row - other_y)
            if away < 1.5 and cell.source != NO_SOURCE:
                x, y = ellipse.time_gradient(cell, world.ground[other])
    size = length(x, y)
    unit.away_x, unit.away_y = (x / size, y / size) if size > 0.0 else (1.0, 0.0)


@compiled
def cells_in_line(world: World, unit: Record, metres: float) -> int:
    steepness = max(abs(unit.away_x), abs(unit.away_y))
    return max(int(metres * steepness / world.site.cell_size + 0.5), 1)


@compiled
def cell_of_line(world: World, unit: Record, middle: int, count: int, position: int) -> int:
    """One cell of a line across the fire's way. Each touches the next, if only at a corner."""
    column, row = locate(world, middle)
    along = (position - count // 2) / max(abs(unit.away_x), abs(unit.away_y))
    return cell_near(world, column - along * unit.away_y, row + along * unit.away_x)
