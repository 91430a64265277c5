"""What the learned commander knows of one option: the situation, the order, and its place.

All of it is the present map and the forecast. Places are described by the way that the fire faces
there, and in metres, so that it reads alike on any map and in any wind.
"""

import math

from backburn.wildfire.fleet import aiming
from backburn.wildfire.fleet.ground import GUARD_REACH
from backburn.wildfire.fleet.orders import Order, can_recall
from backburn.wildfire.fleet.state import (
    DOZER,
    ENGINE,
    HELICOPTER,
    MISSION_NAMES,
    OPERATE,
    PREPARE,
    PROTECT,
    RECALL,
    ROLES,
    TANKER,
    WAITING,
)
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import RISE_STEPS, cell_near, length, locate, metres_between
from backburn.wildfire.physics.ellipse import front_speed
from backburn.wildfire.physics.rays import is_barrier
from backburn.wildfire.physics.state import ALIGHT, BURNED, LOST, THREATENED
from backburn.wildfire.policies.state import INPUTS
from backburn.wildfire.task.features import OfWeather, Seen
from backburn.wildfire.task.state import STRUCTURE_1, TARGET_NAMES
from backburn.wildfire.task.survey import urgency

_AS_OBSERVED = tuple(
    Seen[name].value
    for name in (
        *("moisture_1h", "wind_speed", "forecast_60_wind_speed", "forecast_120_wind_speed"),
        *("area_burned", "front_length", "front_stalled", "front_cool", "greatest_intensity"),
        *("minutes_to_edge", "escaped", "structures_alight", "head_speed"),
        *("structure_1_present", "structure_1_minutes", "structure_1_units", "structure_1_value"),
    )
)
_WINDS = tuple(Seen[f"{at}wind_sin"].value for at in ("", "forecast_60_", "forecast_120_"))
_MISSIONS, _TARGETS = len(MISSION_NAMES), len(TARGET_NAMES)
_STRIDE = 150.0  # m between the samples of the fuel beyond a place


@compiled
def describe(world: World, row: int, role: int, order: Order) -> None:
    """Write a row of inputs. An order with no unit stands for holding the class back."""
    world.agenda.cursor = row * INPUTS
    _situation(world)
    for each in range(ROLES):
        _put(world, each == role)
    for each in range(_MISSIONS):
        _put(world, order.unit >= 0 and each == order.mission)
    if order.unit >= 0:
        unit = world.units[order.unit]
        index = unit.target if order.mission == RECALL else order.target
        for each in range(_TARGETS):
            _put(world, world.targets[each].cell == index)
        _place(world, unit, index)
        _front_near(world, unit, index, 260.0)
        _front_near(world, unit, index, 620.0)
        _units_near(world, order.unit, index)
        if order.mission == RECALL:
            _work(world, unit)
    while world.agenda.cursor < (row + 1) * INPUTS:
        _put(world, 0.0)


@compiled
def _put(world: World, value: float) -> None:
    world.inputs[world.agenda.cursor] = min(max(1.0 * value, -3.0), 3.0)  # it may be a bool
    world.agenda.cursor += 1


@compiled
def _situation(world: World) -> None:
    seen = world.features
    for at in _AS_OBSERVED:
        _put(world, seen[at])
    _put(world, min(world.episode.limit - world.fire.now, 180.0) / 90.0 - 1.0)
    _put(world, math.log1p(world.survey.growth / 5000.0))
    for at in _WINDS[1:]:
        _put(
            world,
            seen[at] * seen[Seen.wind_sin.value]
            + seen[at + OfWeather.wind_cos] * seen[Seen.wind_cos.value],
        )
    holding = out = 0
    for unit in world.units:
        holding += unit.holding
        out |= can_recall(unit) << unit.role
    _put(world, min(holding, 5) / 2.0)
    for role in range(ROLES):
        _put(world, out >> role & 1)


@compiled
def _place(world: World, unit: Record, index: int) -> None:
    cell, ground, extent = world.cells[index], world.ground[index], world.fire.extent
    resource, size, seen = world.resources[unit.kind], world.site.cell_size, world.features
    on_front = cell.state == THREATENED
    _put(world, math.sqrt(cell.intensity / 1000.0) if on_front else 0.0)
    _put(world, math.log1p(front_speed(cell)) if on_front else 0.0)
    _put(world, on_front and cell.dies_at > 0.0)
    _put(world, on_front and aiming.can_hold(world, resource, index))
    _put(world, min(cell.time - world.fire.now, 90.0) / 45.0 if on_front else 0.0)
    _put(world, min(aiming.line_rate(world, world.resources[DOZER], index) / 12.0, 2.0))
    _put(world, metres_between(world, unit.home, index) / 1000.0)
    _put(world, min(ground.cells_to_road * size / 500.0, 2.5))
    _put(world, ground.slope_percent / 25.0)
    x, y = locate(world, index)
    out_x, out_y = x - 0.5 * (extent.left + extent.right), y - 0.5 * (extent.top + extent.bottom)
    radius = max(length(out_x, out_y), 0.1)
    out_x, out_y = out_x / radius, out_y / radius
    _put(world, radius * size / 500.0)
    _put(world, out_x * world.survey.heading_x + out_y * world.survey.heading_y)
    _put(world, 4.0 * (out_x * ground.rise_x + out_y * ground.rise_y) / RISE_STEPS)
    for at in _WINDS:
        _put(world, out_y * seen[at + OfWeather.wind_cos] - out_x * seen[at])
    edge = min(x, y, world.site.columns - 1 - x, world.site.rows - 1 - y)
    _put(world, min(edge * size / 600.0, 2.0))
    _fuel_beyond(world, x, y, out_x, out_y)
    _structures_near(world, index, out_x, out_y)


@compiled
def _fuel_beyond(world: World, x: int, y: int, out_x: float, out_y: float) -> None:
    """How quick the fuel is along a fan of three rays, each of which ends at a barrier."""
    near = far = blocked = off_map = 0.0
    for turn in (-0.7, 0.0, 0.7):
        stride = _STRIDE / world.site.cell_size / length(1.0, turn)
        for step in range(1, 7):
            at_x = x + step * stride * (out_x - turn * out_y)
            at_y = y + step * stride * (out_y + turn * out_x)
            index = cell_near(world, at_x, at_y)
            if is_barrier(world, index) or world.cells[index].state == BURNED:
                blocked += 1.0 / step
                break
            quick = world.bed_shades[2 * world.ground[index].bed] / 120.0
            near += quick * (step <= 2)
            far += quick * (step > 2)
            off_map += not (0 <= at_x < world.site.columns and 0 <= at_y < world.site.rows)
    _put(world, near / 4.0)
    _put(world, far / 8.0)
    _put(world, blocked)
    _put(world, off_map / 6.0)


@compiled
def _structures_near(world: World, index: int, out_x: float, out_y: float) -> None:
    x, y = locate(world, index)
    guarded = alight = near = beyond = 0.0
    for number in range(world.fire.structure_count):
        structure = world.structures[number]
        safe = is_barrier(world, structure.cell) or world.cells[structure.cell].state == BURNED
        if structure.state == LOST or (safe and structure.state != ALIGHT):
            continue
        other_x, other_y = locate(world, structure.cell)
        cells = length(other_x - x, other_y - y)
        metres = cells * world.site.cell_size
        facing = ((other_x - x) * out_x + (other_y - y) * out_y + 1.0) / (cells + 1.0)
        guarded += structure.value * (metres <= GUARD_REACH)
        alight += metres <= GUARD_REACH and structure.state == ALIGHT
        near += structure.value * math.exp(-metres / 400.0)
        beyond += structure.value * math.exp(-metres / 1000.0) * max(facing, 0.0) ** 2
    for value in (guarded, alight, near, beyond):
        _put(world, math.log1p(value))
    minutes = 0.0
    for which in range(STRUCTURE_1 - 1, _TARGETS):
        if world.targets[which].cell == index:
            minutes = urgency(world.targets[which].minutes, world.targets[which].alight)
    _put(world, minutes / 120.0)


@compiled
def _front_near(world: World, unit: Record, index: int, reach: float) -> None:
    """The live front within some metres: its length and growth, and what this unit could hold."""
    resource, size = world.resources[unit.kind], world.site.cell_size
    cells = speed = workable = held = speed_held = 0.0
    for position in range(world.fire.front_count):
        other = world.front[position]
        cell = world.cells[other]
        if cell.state != THREATENED or cell.dies_at > 0.0:
            continue
        if metres_between(world, index, other) <= reach:
            holds = aiming.can_hold(world, resource, other)
            cells, speed = cells + 1.0, speed + front_speed(cell)
            workable += cell.intensity <= resource.hottest
            held, speed_held = held + holds, speed_held + holds * front_speed(cell)
    for count in (cells, workable, held):
        _put(world, count * size / (3.0 * reach))
    _put(world, math.log1p(speed * size / reach / 3.0))
    _put(world, math.log1p(speed_held * size / reach / 3.0))


@compiled
def _units_near(world: World, own: int, index: int) -> None:
    hand = dozers = engines = helicopters = tankers = guards = 0.0
    for number in range(len(world.units)):
        unit = world.units[number]
        if number == own or not can_recall(unit):
            continue
        closeness = 2.0 * math.exp(-metres_between(world, unit.target, index) / 300.0)
        if unit.mission == PROTECT:
            guards += closeness
        elif unit.role == DOZER:
            dozers += closeness
        elif unit.role == ENGINE:
            engines += closeness
        elif unit.role == HELICOPTER:
            helicopters += closeness
        elif unit.role == TANKER:
            tankers += closeness
        else:
            hand += closeness
    for value in (hand, dozers, engines, helicopters, tankers, guards):
        _put(world, value)


@compiled
def _work(world: World, unit: Record) -> None:
    """What a unit that might be recalled is at."""
    _put(world, unit.holding)
    _put(world, unit.activity == WAITING)
    _put(world, unit.phase == PREPARE)
    _put(world, unit.phase == OPERATE)
    _put(world, unit.mission == PROTECT)
    _put(world, max(world.fire.now - unit.idle_since, 0.0) / 20.0)
    _put(world, min(unit.due - world.fire.now, 60.0) / 30.0)
