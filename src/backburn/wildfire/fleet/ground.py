"""Crews, engines, dozers and smokejumpers at the fire."""

import math

from backburn.wildfire.fleet import aiming, danger, lines, reach, suppression, travel
from backburn.wildfire.fleet.aiming import NOWHERE, is_taken
from backburn.wildfire.fleet.orders import start_return, start_shift
from backburn.wildfire.fleet.reports import report
from backburn.wildfire.fleet.state import (
    ATTACK,
    BURN_OUT,
    COURSE_REACH,
    CUT_OFF,
    CUTTING,
    DOUSING,
    LIGHTING,
    MOVING,
    NO_NEWS,
    NO_WORK,
    OPERATE,
    OUT_OF_WATER,
    PROTECT,
    READY,
    RELEASED,
    RETURN,
    SMOKEJUMPERS,
    TOO_HOT,
    WAITING,
    WETTING,
)
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import (
    BURNABLE,
    STEP_X,
    STEP_Y,
    cell_near,
    locate,
    metres_between,
    neighbour,
)
from backburn.wildfire.physics import spread, structures, wetting
from backburn.wildfire.physics.breaching import BREAK_PER_FLAME
from backburn.wildfire.physics.rays import is_barrier
from backburn.wildfire.physics.state import (
    ALIGHT,
    BACKFIRE,
    BURNED,
    INTACT,
    LINE,
    THREATENED,
)

INDIRECT_LINE = 600.0  # m that one order builds; our assumption
HOSE_DEPTH = 2.0  # kg/m² of water and foam; our assumption
HOSE_WIDTH = 2.0  # m; our assumption
DOUSING_MINUTES = 5.0  # min to put out a structure; our assumption
DOUSING_LITRES = 400.0  # L; our assumption
GUARD_REACH = 250.0  # m around its target that a unit protects; our assumption
IDLE_MINUTES = (20.0, 60.0)  # min without work before an attack or a guard ends; our assumption
LOOK_AGAIN = 3.0  # min that a unit waits for work; our assumption
TRY_AGAIN = 10.0  # min that a unit waits for a way through; our assumption
TORCH_SPEED = 20.0  # m/min of burning out, by a unit that does as it is told; our assumption

_CLEARING = BREAK_PER_FLAME * structures.FLAME_ACROSS_DEFENCES


@compiled
def act(world: World, unit: Record) -> None:
    """Finish what is due, and begin the next thing. `unit.due` always moves on."""
    if unit.activity == MOVING:
        # It looks up one step short of its work, as the fire has moved meanwhile.
        last = unit.route_length if unit.phase == RETURN else unit.route_length - 1
        if unit.route_done < last and travel.follow_route(world, unit):
            return
    elif unit.activity != WAITING:
        _finish_work(world, unit)
    unit.activity, unit.holding, world.fleet.changed = WAITING, False, True
    if unit.phase != RETURN:
        goal, activity = next_work(world, unit)
        spent = unit.litres <= 0.0 < world.resources[unit.kind].litres
        patience = IDLE_MINUTES[1] if unit.mission == PROTECT else IDLE_MINUTES[0]
        willing = not spent and unit.due - unit.idle_since <= patience
        if willing and goal != NOWHERE:
            _go_and_work(world, unit, goal, activity)
            return
        if willing and world.conduct.as_told:
            report(world, unit, NO_WORK)
            unit.goal, unit.due = NOWHERE, unit.due + LOOK_AGAIN
            return
        report(world, unit, OUT_OF_WATER if spent else RELEASED)
        start_return(world, unit, unit.due)
    _go_home(world, unit)


@compiled
def _go_home(world: World, unit: Record) -> None:
    # A base may lie on ground that this class could not otherwise enter.
    fit = travel.can_stand(world, world.resources[unit.kind], unit.home)
    at_gate = not fit and travel.direction_to(world, unit.cell, unit.home) >= 0
    if unit.cell == unit.home or at_gate or unit.role == SMOKEJUMPERS:
        if unit.due >= unit.phase_ends:
            unit.phase, unit.cell, unit.due = READY, unit.home, math.inf
        elif not world.conduct.as_told:
            unit.due = unit.phase_ends
        elif not _takes_shelter(world, unit):
            unit.due = min(unit.phase_ends, unit.due + LOOK_AGAIN)
        return
    unit.stranded = not _set_out(world, unit, unit.home)
    if unit.stranded:
        report(world, unit, CUT_OFF)
        if not world.conduct.as_told:
            unit.due += TRY_AGAIN
        elif not _takes_shelter(world, unit):
            unit.due += LOOK_AGAIN


@compiled
def _takes_shelter(world: World, unit: Record) -> bool:
    """A unit that must wait to get home does so on safe ground. Returns whether it sets out."""
    if unit.cell == unit.home or danger.expected_at(world, unit.cell) == math.inf:
        return False
    refuge = reach.safe_ground(world, world.resources[unit.kind], unit.cell, unit.due)
    refuge = refuge or world.searches.last_resort
    return refuge != unit.cell and _set_out(world, unit, refuge)


@compiled
def _set_out(world: World, unit: Record, goal: int) -> bool:
    if world.conduct.as_told:
        minutes = reach.plan_route(world, unit, goal)
    else:
        minutes = travel.plan_route(world, unit, goal)
    if minutes == math.inf:
        return False
    unit.arrives = unit.due + minutes
    if unit.phase != OPERATE:
        unit.phase_ends = max(unit.phase_ends if unit.phase == RETURN else 0.0, unit.due + minutes)
    unit.idle_since += minutes
    unit.activity = MOVING
    return travel.follow_route(world, unit)


@compiled
def _go_and_work(world: World, unit: Record, goal: int, activity: int) -> None:
    resource = world.resources[unit.kind]
    direction = travel.direction_to(world, unit.cell, goal)
    beside = direction >= 0 and travel.can_pass_corner(world, resource, unit.cell, direction)
    if goal != unit.cell and not beside:
        if not _set_out(world, unit, goal):
            world.fleet.blocked += 1
            report(world, unit, CUT_OFF)
            if unit.mission == ATTACK and not world.conduct.as_told:
                aiming.pull_back(world, unit, goal)
            unit.activity, unit.goal = WAITING, NOWHERE
            unit.due += TRY_AGAIN
        return
    start_shift(world, unit)
    unit.goal = goal
    if activity == DOUSING:
        unit.activity, unit.due = DOUSING, unit.due + DOUSING_MINUTES
    elif not travel.can_enter(world, resource, goal):
        unit.due += LOOK_AGAIN
    else:
        walk = 0.0 if goal == unit.cell else travel.step_minutes(world, resource, goal, direction)
        work = work_minutes(world, unit, goal, activity)
        if activity == WAITING:
            report(world, unit, TOO_HOT if unit.mission == ATTACK else NO_WORK)
        unit.cell, unit.activity, unit.due = goal, activity, unit.due + max(walk, work)
        judge_flames(world, unit)


@compiled
def work_minutes(world: World, unit: Record, index: int, activity: int) -> float:
    resource = world.resources[unit.kind]
    if CUTTING <= activity <= WETTING:
        fatigue = 1.0 + resource.tiring * unit.worked / 60.0
        return max(aiming.line_minutes(world, resource, index) * fatigue, 0.1)
    if activity == WAITING:
        return LOOK_AGAIN
    return world.site.cell_size / TORCH_SPEED if world.conduct.as_told else 1.0


@compiled
def _finish_work(world: World, unit: Record) -> None:
    unit.idle_since, unit.report = unit.due, NO_NEWS
    if unit.activity == CUTTING:
        width = _CLEARING if unit.mission == PROTECT else world.resources[unit.kind].line_width
        suppression.cut_line(world, unit.goal, width)
    elif unit.activity == WETTING:
        needed = HOSE_DEPTH * HOSE_WIDTH * aiming.LINE_PER_CELL * world.site.cell_size
        depth = HOSE_DEPTH * min(unit.litres / needed, 1.0)
        suppression.treat(world, unit.goal, depth, True, False)
        unit.litres -= needed
    elif unit.activity == DOUSING:
        structures.douse(world, unit.goal)
        unit.litres -= DOUSING_LITRES
    elif world.conduct.as_told:
        _light_beside_course(world, unit)
    else:
        _light_beside_line(world, unit)
    if unit.mission == ATTACK:
        unit.target, unit.aimed_at = unit.goal, unit.due


@compiled
def _light_beside_course(world: World, unit: Record) -> None:
    side = unit.torch_side
    inside, x, y = neighbour(world, unit.cell, side), STEP_X[side], STEP_Y[side]
    unit.tried |= 1 << (COURSE_REACH + unit.line_done)
    spread.light_away(world, inside, float(x), float(y))
    cell = world.cells[inside]
    world.fleet.backfires += cell.state == THREATENED and cell.origin == BACKFIRE


@compiled
def _light_beside_line(world: World, unit: Record) -> None:
    column, row = locate(world, unit.cell)
    if abs(unit.away_x) > abs(unit.away_y):
        inside = cell_near(world, column - math.copysign(1.0, unit.away_x), row)
    else:
        inside = cell_near(world, column, row - math.copysign(1.0, unit.away_y))
    spread.light(world, inside, BACKFIRE)
    cell = world.cells[inside]
    world.fleet.backfires += cell.state == THREATENED and cell.origin == BACKFIRE
    unit.line_done += 1


@compiled
def next_work(world: World, unit: Record) -> tuple[int, int]:
    """The next cell to go to, and the activity there."""
    if unit.phase == OPERATE and unit.due >= unit.phase_ends:
        return NOWHERE, WAITING
    hoses = world.resources[unit.kind].litres > 0.0
    if unit.mission == ATTACK:
        return _next_on_edge(world, unit, WETTING if hoses else CUTTING)
    if unit.mission == PROTECT:
        return _next_to_guard(world, unit, hoses)
    return lines.next_work(world, unit) if world.conduct.as_told else _next_of_line(world, unit)


@compiled
def _next_on_edge(world: World, unit: Record, activity: int) -> tuple[int, int]:
    """A unit that is told to attack flames too tall for it stands before them, for a lull."""
    if not world.conduct.as_told:
        return aiming.front_to_attack(world, unit), activity
    aiming.keep_up(world, unit)
    resource, edge = world.resources[unit.kind], aiming.front_to_attack(world, unit)
    if edge == NOWHERE or travel.can_enter(world, resource, edge):
        return edge, activity
    if unit.phase == OPERATE:
        return unit.cell, WAITING
    for steps in range(1, 4):
        post = aiming.beyond(world, edge, float(steps))
        if travel.can_enter(world, resource, post):
            return post, WAITING
    return NOWHERE, WAITING


@compiled
def is_cleared(world: World, index: int) -> bool:
    """Whether a structure has no fuel round it."""
    return world.cells[index].state == LINE or not world.ground[index].flags & BURNABLE


@compiled
def _next_to_guard(world: World, unit: Record, hoses: bool) -> tuple[int, int]:
    """A structure that is alight, or else one that is not yet prepared, or else the target."""
    resource = world.resources[unit.kind]
    best, activity, least = unit.target, WAITING, (math.inf, 0)
    for position in range(structures.gather_round(world, unit.target, GUARD_REACH)):
        number = int(world.nearby[position])
        state, index = world.structures[number].state, world.structures[number].cell
        away = metres_between(world, index, unit.target)
        rank = (away - 2.0 * GUARD_REACH * (state == ALIGHT), number)
        if rank > least:
            continue
        if world.conduct.as_told and unit.goal != index and is_taken(world, unit, index):
            continue
        cell = world.cells[index]
        if state == ALIGHT:
            best, activity, least = index, DOUSING, rank
        elif state == INTACT and cell.state <= THREATENED:
            if is_cleared(world, index) or not travel.can_enter(world, resource, index):
                continue
            # Water dries, so an engine waits until the fire is in the cell.
            soaked = wetting.water_on(cell, world.fire.now) > 0.5 * HOSE_DEPTH
            if not hoses or (cell.state == THREATENED and not soaked):
                best, activity, least = index, WETTING if hoses else CUTTING, rank
    if activity == WAITING and metres_between(world, unit.cell, unit.target) <= GUARD_REACH:
        return unit.cell, WAITING
    return best, activity


@compiled
def _next_of_line(world: World, unit: Record) -> tuple[int, int]:
    """Build the line from end to end. To burn out, walk back and light all but its ends."""
    resource = world.resources[unit.kind]
    count = aiming.cells_in_line(world, unit, INDIRECT_LINE)
    while unit.line_done < count:
        index = aiming.cell_of_line(world, unit, unit.target, count, unit.line_done)
        open_fuel = world.cells[index].state != BURNED and not is_barrier(world, index)
        if open_fuel and travel.can_enter(world, resource, index):
            return index, CUTTING
        unit.line_done += 1
    while unit.mission == BURN_OUT and unit.line_done < 2 * count - 2:
        index = aiming.cell_of_line(world, unit, unit.target, count, 2 * count - 2 - unit.line_done)
        if is_barrier(world, index) and travel.can_enter(world, resource, index):
            return index, LIGHTING
        unit.line_done += 1
    return NOWHERE, WAITING


@compiled
def judge_flames(world: World, unit: Record) -> None:
    """A unit holds the front where it works if it can, and stops if the flames are too tall."""
    cell, resource = world.cells[unit.goal], world.resources[unit.kind]
    unit.holding = False
    if CUTTING <= unit.activity <= WETTING and cell.state == THREATENED:
        unit.holding = aiming.can_hold(world, resource, unit.goal)
        if cell.intensity > resource.hottest:
            unit.activity, unit.due = WAITING, world.fire.now + LOOK_AGAIN


@compiled
def hold_front(world: World, unit: Record) -> None:
    """While a unit works on a stretch of front that it can hold, the front stands still."""
    cell = world.cells[unit.goal]
    if CUTTING <= unit.activity <= WETTING and cell.state == THREATENED:
        cell.time = max(cell.time, world.fire.now) + 1.001
