"""Each minute of a unit that does as it is told: its hours, the light, and its lookout."""

import math

from backburn.wildfire.fleet import danger, reach, tasking
from backburn.wildfire.fleet.orders import can_recall
from backburn.wildfire.fleet.reports import report
from backburn.wildfire.fleet.state import (
    AT_DUSK,
    AVAILABLE,
    IN_DANGER,
    MOVING,
    NO_NEWS,
    OPERATE,
    OVERRUN,
    PREPARE,
    READY,
    TIMED_OUT,
    TRAVEL,
    flies,
)
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.physics.moisture import sun_direction

WORK_PER_REST = 2.0  # h of work that an hour's rest makes up for; NWCG (2004)
ALARM_MARGIN = 20.0  # min of margin at which a unit raises the alarm; our assumption
ALARM_AGAIN = 10.0  # min between its alarms; our assumption


@compiled
def note_the_light(world: World) -> None:
    world.fleet.is_dark = sun_direction(world.day, world.fire.now)[2] <= 0.0


@compiled
def keep_watch(world: World) -> None:
    for unit in world.units:
        if unit.phase == READY:
            _rest(world, unit)
        elif unit.phase != OVERRUN:
            _count_hours(world, unit)
            if unit.activity > MOVING:  # or work that it must drop would count as waiting
                unit.idle_since = world.fire.now
            if not flies(unit) and can_recall(unit):
                _look_out(world, unit)
                world.fleet.overstays += 0.0 < unit.leave_by <= world.fire.now


@compiled
def _rest(world: World, unit: Record) -> None:
    """A pilot's hours are the day's, so only a night makes up for them."""
    if not flies(unit) or world.fleet.is_dark:
        unit.worked = max(unit.worked - WORK_PER_REST, 0.0)
        unit.must_rest &= unit.worked > 0.0
    if tasking.hindrance(world, unit) == tasking.NONE:
        report(world, unit, AVAILABLE)
    elif unit.report == AVAILABLE:
        unit.report = NO_NEWS


@compiled
def _count_hours(world: World, unit: Record) -> None:
    resource = world.resources[unit.kind]
    unit.worked += TRAVEL <= unit.phase <= OPERATE or unit.cell != unit.home
    unit.must_rest |= 0.0 < resource.duty_minutes <= unit.worked
    aloft = flies(unit) or unit.airborne or unit.phase == PREPARE
    benighted = resource.by_day and world.fleet.is_dark and aloft
    if can_recall(unit) and (unit.must_rest or benighted):
        tasking.send_home(world, unit)
        report(world, unit, AT_DUSK if benighted else TIMED_OUT)


@compiled
def own_margin(world: World, unit: Record) -> float:
    """Where it is, or if it is on its way, where it is going."""
    resource, now = world.resources[unit.kind], world.fire.now
    if flies(unit) or not can_recall(unit):
        return math.inf
    if tasking.is_on_its_way(unit):
        return reach.margin(world, resource, unit.goal, max(unit.arrives, now))
    return reach.margin(world, resource, unit.cell, now)


@compiled
def _look_out(world: World, unit: Record) -> None:
    now, expected = world.fire.now, danger.expected_at(world, unit.cell)
    danger.heed(world, unit.cell)
    if unit.activity != MOVING and danger.expected_at(world, unit.cell) == math.inf:
        unit.spared_until = now + danger.BUILD_UP_MINUTES
    if now < unit.looks_at and danger.expected_at(world, unit.cell) >= expected - 1.0:
        return
    soonest = min(danger.expected_at(world, unit.cell), danger.expected_at(world, unit.goal))
    unit.leave_by = 0.0
    if soonest == math.inf:
        return
    margin = own_margin(world, unit)
    spare, unit.leave_by = (
        margin - ALARM_MARGIN,
        max(now + margin, 1.0) if margin < math.inf else 0.0,
    )
    pause = 3.0 if spare < 2.0 * ALARM_MARGIN else ALARM_AGAIN  # each look is a search
    unit.looks_at = now + (ALARM_AGAIN if spare < 0.0 else min(spare, pause))
    if spare < 0.0:
        unit.report = NO_NEWS
        report(world, unit, IN_DANGER)
