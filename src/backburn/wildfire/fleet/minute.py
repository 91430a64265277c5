"""The fleet's minute: its work before the fire moves, and its danger after."""

import math

from backburn.wildfire.fleet import aiming, aircraft, danger, ground, travel
from backburn.wildfire.fleet.orders import start_return
from backburn.wildfire.fleet.reports import report
from backburn.wildfire.fleet.state import (
    ATTACK,
    CUT_OFF,
    MOVING,
    OVERRUN,
    PREPARE,
    READY,
    RETURN,
    SMOKEJUMPERS,
    TRAVEL,
    WAITING,
    flies,
)
from backburn.wildfire.kernel import chance
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import cell_near, length, locate, neighbour
from backburn.wildfire.physics import ellipse
from backburn.wildfire.physics.state import THREATENED

JUMP_SPOT_REACH = 600.0  # m from the target in which smokejumpers can land; our assumption


@compiled
def is_on_the_ground(unit: Record) -> bool:
    """Out in the country, where fire can reach it."""
    if flies(unit) or not TRAVEL <= unit.phase <= RETURN:
        return False
    return unit.cell != unit.home


@compiled
def work(world: World) -> None:
    fleet, end = world.fleet, world.fire.now + 1.0
    new_weather, fleet.checked = fleet.checked != world.fire.refreshes, world.fire.refreshes
    for unit in world.units:
        if unit.phase == READY or unit.phase == OVERRUN:
            continue
        fleet.dollars += world.resources[unit.kind].dollars_per_minute
        if new_weather:
            ground.judge_flames(world, unit)
        while unit.due <= end:
            fleet.changed |= unit.activity != MOVING
            if unit.phase == PREPARE:
                _leave_base(world, unit)
            elif flies(unit):
                aircraft.act(world, unit)
            elif unit.airborne and unit.phase == TRAVEL:
                _jump(world, unit)
            else:
                ground.act(world, unit)
        if unit.holding:
            ground.hold_front(world, unit)


@compiled
def _leave_base(world: World, unit: Record) -> None:
    resource = world.resources[unit.kind]
    unit.phase = TRAVEL
    if resource.air_speed > 0.0:
        flight = aircraft.flight_minutes(world, unit, unit.home, unit.target)
        unit.due += resource.approach_minutes + flight
        unit.phase_ends = unit.idle_since = unit.due
    unit.airborne = unit.role == SMOKEJUMPERS


@compiled
def _jump(world: World, unit: Record) -> None:
    """Land on the nearest ground to the work that fire is not already crossing."""
    resource = world.resources[unit.kind]
    goal = aiming.front_to_attack(world, unit) if unit.mission == ATTACK else aiming.NOWHERE
    if world.conduct.as_told:
        goal = ground.next_work(world, unit)[0]
    column, row = locate(world, unit.target if goal == aiming.NOWHERE else goal)
    reach, least = int(JUMP_SPOT_REACH / world.site.cell_size) + 1, math.inf
    for y in range(-reach, reach + 1):
        for x in range(-reach, reach + 1):
            if length(x, y) < least:
                index = cell_near(world, column + x, row + y)
                clear = world.cells[index].state != THREATENED
                if clear and travel.can_enter(world, resource, index):
                    unit.cell, least = index, length(x, y)
    unit.airborne = False
    if least == math.inf:
        world.fleet.blocked += 1
        report(world, unit, CUT_OFF)
        start_return(world, unit, unit.due)


@compiled
def face_the_fire(world: World) -> None:
    """A unit whose cell has just caught steps clear, unless the fire is too quick or all round."""
    now = world.fire.now
    for unit in world.units:
        if not is_on_the_ground(unit):
            continue
        cell = world.cells[unit.cell]
        if not travel.is_aflame(world, cell) or unit.fled_from == unit.cell:
            continue
        unit.fled_from, world.fleet.changed = unit.cell, True
        refuge = _refuge(world, unit)
        unit.activity, unit.goal, unit.due = WAITING, aiming.NOWHERE, now + 1.0
        if _is_caught(world, unit, refuge):
            unit.phase, unit.due = OVERRUN, math.inf
            world.fleet.overruns += 1
        elif refuge != aiming.NOWHERE:
            unit.cell = refuge


@compiled
def _is_caught(world: World, unit: Record, refuge: int) -> bool:
    cell, resource = world.cells[unit.cell], world.resources[unit.kind]
    if world.conduct.as_told:
        # A cell takes a new rate at once, from a gust or an ember. A real front does not.
        return danger.deadliness(cell) > 1.0 and world.fire.now > unit.spared_until
    odds = 1.0
    if refuge != aiming.NOWHERE:
        odds = (ellipse.front_speed(cell) / travel.speed_in(world, resource, refuge)) ** 2
    luck = chance.uniform(world.fire.seed, chance.OVERRUN, 0, unit.cell)
    return cell.intensity > resource.hottest and luck < odds


@compiled
def _refuge(world: World, unit: Record) -> int:
    """The neighbouring cell that fire will reach last."""
    resource = world.resources[unit.kind]
    best, latest = aiming.NOWHERE, -math.inf
    for direction in range(8):
        index = neighbour(world, unit.cell, direction)
        cell = world.cells[index]
        if travel.is_aflame(world, cell) or not travel.can_stand(world, resource, index):
            continue
        time = cell.time if cell.state == THREATENED else math.inf
        if time > latest and travel.can_pass_corner(world, resource, unit.cell, direction):
            best, latest = index, time
    return best
