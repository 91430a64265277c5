"""Orders that take no time, and that a unit may be given wherever it is."""

import math

from backburn.wildfire.fleet import aircraft, ground, lines, reach
from backburn.wildfire.fleet.aiming import NOWHERE
from backburn.wildfire.fleet.danger import DISENGAGE_MINUTES
from backburn.wildfire.fleet.orders import Order, can_recall, start_return
from backburn.wildfire.fleet.state import (
    BURN_OUT,
    CUT_LINE,
    CUT_OFF,
    MOVING,
    NO_NEWS,
    OPERATE,
    OVERRUN,
    PREPARE,
    READY,
    RECALL,
    RETURN,
    TOO_HOT,
    TRAVEL,
    WAITING,
    flies,
)
from backburn.wildfire.kernel.bulk import copy_record
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import INSIDE

REFUSALS = (
    "",
    "it is lost",
    "it has had an order this minute",
    "it has worked its hours, and must rest",
    "it does not fly at night",
    "the wind is too strong for it",
    "it must first refill",
    "it is standing down at its base, and will report when it is ready",
    "it is not out, or is already on its way home",
    "its class has no such mission",
    "that is off the map",
    "there is no such work there that it can do",
    "it has no way there",
)
(
    NONE,
    IS_LOST,
    JUST_ORDERED,
    RESTING,
    DARK,
    WINDY,
    DRY,
    STANDING_DOWN,
    NOT_OUT,
    NOT_ITS_MISSION,
    OFF_THE_MAP,
    NO_SUCH_WORK,
    NO_WAY,
) = range(len(REFUSALS))


@compiled
def hindrance(world: World, unit: Record) -> int:
    """Why a unit can be sent nowhere now, or NONE."""
    resource = world.resources[unit.kind]
    if unit.phase == OVERRUN:
        return IS_LOST
    if unit.next_order > world.fire.now:  # so no loop of orders can stop the clock
        return JUST_ORDERED
    if unit.must_rest:
        return RESTING
    if unit.phase == READY:
        if resource.by_day and world.fleet.is_dark:
            return DARK
        return WINDY if world.air.wind > resource.strongest_wind else NONE
    if unit.litres <= 0.0 < resource.litres:
        return DRY
    at_base = flies(unit) or unit.cell == unit.home
    return STANDING_DOWN if unit.phase == RETURN and at_base else NONE


@compiled
def is_busy(unit: Record) -> bool:
    """It has an order, and has not said that it cannot get on with it."""
    stuck = TOO_HOT <= unit.report <= CUT_OFF and unit.activity == WAITING
    return can_recall(unit) and not stuck


@compiled
def may_recall(world: World, unit: Record) -> bool:
    return can_recall(unit) and unit.next_order <= world.fire.now


@compiled
def objection(world: World, unit: Record, mission: int) -> int:
    """Why a unit cannot take a mission now, wherever that is; or NONE."""
    cause = hindrance(world, unit)
    if mission == RECALL:
        return NONE if may_recall(world, unit) else cause if NONE < cause < RESTING else NOT_OUT
    return cause if world.resources[unit.kind].missions >> mission & 1 else NOT_ITS_MISSION


@compiled
def refusal(world: World, order: Order) -> int:
    """Why an order cannot be carried out, or NONE. It changes nothing."""
    unit = world.units[order.unit]
    cause = objection(world, unit, order.mission)
    if cause != NONE or order.mission == RECALL:
        return cause
    if not world.ground[order.target].flags & INSIDE:
        return OFF_THE_MAP
    copy_record(world.kept_unit, unit)
    assign(world, unit, order.mission, order.target)
    post = first_post(world, unit)
    if post == NOWHERE:
        cause = NO_SUCH_WORK
    elif goes_overland(world, unit) and post != unit.cell:
        cause = NO_WAY if reach.plan_route(world, unit, post) == math.inf else NONE
    copy_record(unit, world.kept_unit)
    return cause


@compiled
def goes_overland(world: World, unit: Record) -> bool:
    in_the_air = flies(unit) or unit.airborne or unit.phase == PREPARE
    return world.resources[unit.kind].air_speed == 0.0 or not in_the_air


@compiled
def first_post(world: World, unit: Record) -> int:
    """Where a unit would begin on its order, or NOWHERE."""
    return aircraft.aim_of(world, unit) if flies(unit) else ground.next_work(world, unit)[0]


@compiled
def give(world: World, order: Order) -> None:
    """Carry out an order that has no refusal."""
    unit, fleet = world.units[order.unit], world.fleet
    if order.mission == RECALL:
        send_home(world, unit)
    else:
        if not unit.called_out:
            unit.called_out, fleet.call_outs = True, fleet.call_outs + 1
            fleet.dollars += world.resources[unit.kind].dollars_per_call
        if not _is_at_it(world, unit, order):
            assign(world, unit, order.mission, order.target)
            if not flies(unit):
                _set_course(world, unit)
    unit.report, unit.asks, fleet.changed = NO_NEWS, False, True
    unit.next_order = unit.looks_at = world.fire.now + 1.0
    unit.leave_by = 0.0


@compiled
def _set_course(world: World, unit: Record) -> None:
    """Where a unit will begin and when, so that its margin is the order's before it sets out."""
    resource, post = world.resources[unit.kind], first_post(world, unit)
    unit.goal, unit.arrives = post, unit.due + minutes_aloft(world, unit)
    if goes_overland(world, unit) and post != NOWHERE and post != unit.cell:
        if world.conduct.hasty:
            unit.arrives += reach.guess_minutes(world, resource, unit.cell, post)
        else:
            unit.arrives += reach.plan_route(world, unit, post)


@compiled
def minutes_aloft(world: World, unit: Record) -> float:
    """From leaving its base to its target, for a unit that has yet to take off."""
    resource = world.resources[unit.kind]
    if unit.phase != PREPARE or resource.air_speed == 0.0:
        return 0.0
    return resource.approach_minutes + aircraft.flight_minutes(world, unit, unit.home, unit.target)


@compiled
def is_on_its_way(unit: Record) -> bool:
    """Whether a ground unit is bound for `goal`, which it reaches at `arrives`."""
    return unit.goal != NOWHERE and (unit.activity == MOVING or unit.phase < OPERATE)


@compiled
def _is_at_it(world: World, unit: Record, order: Order) -> bool:
    """Whether an order is for the very work that a ground unit has in hand, and need not drop."""
    if unit.phase != OPERATE or unit.activity <= MOVING or unit.mission != order.mission:
        return False
    goal = unit.goal
    copy_record(world.kept_unit, unit)
    assign(world, unit, order.mission, order.target)
    post = first_post(world, unit)
    copy_record(unit, world.kept_unit)
    return post == goal


@compiled
def _break_off(world: World, unit: Record) -> float:
    """Stop a ground unit's work. Returns when it can leave."""
    activity, unit.activity, unit.holding = unit.activity, WAITING, False
    if activity == MOVING:
        return max(unit.due, world.fire.now)
    return world.fire.now + DISENGAGE_MINUTES * (unit.phase == OPERATE)


@compiled
def send_home(world: World, unit: Record) -> None:
    start_return(world, unit, world.fire.now if flies(unit) else _break_off(world, unit))


@compiled
def assign(world: World, unit: Record, mission: int, target: int) -> None:
    """Set a unit to a new job. It alters nothing but the unit, so it can be tried and undone."""
    resource, now = world.resources[unit.kind], world.fire.now
    if unit.phase == READY:
        unit.phase, unit.activity, unit.litres, unit.drops = PREPARE, WAITING, resource.litres, 0
        unit.due = unit.phase_ends = now + resource.prepare_minutes
    elif unit.phase != PREPARE and (flies(unit) or unit.airborne):
        unit.due += aircraft.flight_minutes(world, unit, unit.target, target)
        unit.phase_ends = unit.due if unit.phase == TRAVEL else unit.phase_ends
    elif unit.phase != PREPARE:
        unit.due = unit.phase_ends = _break_off(world, unit)
        unit.phase = TRAVEL
    unit.mission, unit.target, unit.goal = mission, target, NOWHERE
    unit.idle_since, unit.aimed_at = unit.due, now
    if mission == CUT_LINE or mission == BURN_OUT:
        lines.lay_out(world, unit)
