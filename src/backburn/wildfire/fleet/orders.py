"""An order is (unit, mission, target). Every action view becomes one."""

from typing import NamedTuple

from backburn.wildfire.fleet import aiming
from backburn.wildfire.fleet.state import (
    BURN_OUT,
    CUT_LINE,
    OPERATE,
    PREPARE,
    READY,
    RECALL,
    RETURN,
    WAITING,
)
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import INSIDE


class Order(NamedTuple):
    unit: int  # its number, or one of the two below
    mission: int
    target: int  # a cell


NO_UNIT, NO_SUCH_UNIT = -1, -2  # the commander waits; the action stands for no order now
NO_ORDER = Order(NO_UNIT, 0, 0)


@compiled
def can_send(world: World, unit: Record) -> bool:
    return unit.phase == READY and world.air.wind <= world.resources[unit.kind].strongest_wind


@compiled
def can_recall(unit: Record) -> bool:
    return PREPARE <= unit.phase <= OPERATE


@compiled
def give(world: World, order: Order) -> bool:
    """Carry out an order. Returns False, and changes nothing, if it cannot be given."""
    unit = world.units[order.unit]
    resource, now = world.resources[unit.kind], world.fire.now
    if order.mission == RECALL:
        if not can_recall(unit):
            return False
        start_return(world, unit, now)
        return True
    known = resource.missions >> order.mission & 1 and world.ground[order.target].flags & INSIDE
    if not known or not can_send(world, unit):
        return False
    unit.phase, unit.activity, unit.mission = PREPARE, WAITING, order.mission
    unit.target, unit.goal, unit.drops, unit.line_done = order.target, aiming.NOWHERE, 0, 0
    unit.litres, world.fleet.changed = resource.litres, True
    unit.due = unit.phase_ends = unit.idle_since = now + resource.prepare_minutes
    if order.mission == CUT_LINE or order.mission == BURN_OUT:
        aiming.face_fire(world, unit, order.target)
    return True


@compiled
def start_shift(world: World, unit: Record) -> None:
    if unit.phase != OPERATE:
        unit.phase, unit.idle_since = OPERATE, unit.due
        unit.phase_ends = unit.due + world.resources[unit.kind].shift_minutes


@compiled
def start_return(world: World, unit: Record, time: float) -> None:
    """A unit that has not yet left takes only as long to stand down as it took to prepare."""
    resource = world.resources[unit.kind]
    minutes = resource.prepare_minutes if unit.phase == PREPARE else resource.return_minutes
    unit.phase, unit.activity, unit.goal = RETURN, WAITING, aiming.NOWHERE
    unit.due, unit.phase_ends, world.fleet.changed = time, time + minutes, True
