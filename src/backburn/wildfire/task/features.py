"""The observation's vector. Each feature is scaled to lie within [-3, 3]."""

import math
from collections.abc import Iterable
from enum import IntEnum
from typing import Any

from backburn.wildfire.fleet.state import (
    ATTACK,
    OPERATE,
    OVERRUN,
    PHASE_NAMES,
    PREPARE,
    PROTECT,
    READY,
    RETURN,
)
from backburn.wildfire.kernel import chance
from backburn.wildfire.kernel.bulk import erase
from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import locate
from backburn.wildfire.physics import ellipse
from backburn.wildfire.physics.moisture import sky_position
from backburn.wildfire.task import state
from backburn.wildfire.task.reward import hectares
from backburn.wildfire.task.state import AHEAD, MAP_SIZE, STRUCTURE_1, TARGET_NAMES
from backburn.wildfire.task.survey import urgency

FORECAST_MINUTES = (30, 60, 120)  # min ahead; our assumption
FORECAST_ERROR = (0.2, 0.15, 0.1)  # rad, and ratios of wind and humidity, at 1 h; our assumption
FORECAST_ISSUED = 30.0  # min between forecasts; our assumption

# One unit of each kind of feature.
INTENSITY_UNIT = 1000.0  # its root is observed, which goes nearly as the flame's length
SPEED_UNIT, WIND_UNIT, TIME_UNIT, COUNT_UNIT = 10.0, 8.0, 120.0, 4.0
TIMER_UNIT, ZOOM_UNIT = 30.0, 3.0
LIMIT = 3.0


def slots(name: str, *fields: str) -> Any:
    """Each feature's place, in the vector or in its group."""
    return IntEnum(name, fields, start=0)  # type: ignore[misc]


def named(prefix: object, group: Iterable[IntEnum]) -> list[str]:
    return [f"{prefix}_{slot.name}" for slot in group]


OfWeather = slots("OfWeather", "wind_sin", "wind_cos", "wind_speed", "humidity")
_OF_TARGET = ("present", "x", "y", "units")
OfTarget = slots("OfTarget", *_OF_TARGET)
OfFront = slots("OfFront", *_OF_TARGET, "intensity", "speed")
OfAhead = slots("OfAhead", *_OF_TARGET, "minutes")
OfStructure = slots("OfStructure", *_OF_TARGET, "minutes", "value")
# These two begin with the phases, so a phase's number is its slot.
OfClass = slots("OfClass", *PHASE_NAMES[:OVERRUN], "next_arrival", "next_ready")
OfUnit = slots("OfUnit", *PHASE_NAMES[:OVERRUN], "timer", "x", "y")

# All that comes before the classes.
Seen = slots(
    "Seen",
    *("time_left", "clock_sin", "clock_cos", "temperature", "moisture_1h", "moisture_10h"),
    *OfWeather.__members__,
    *(name for lead in FORECAST_MINUTES for name in named(f"forecast_{lead}", OfWeather)),
    *("area_burned", "front_length", "front_stalled", "front_cool", "greatest_intensity"),
    *("minutes_to_edge", "escaped", "structures_alight", "structures_lost"),
    *("view_top", "view_left", "view_zoom", "base_x", "base_y"),
    *(name for target in TARGET_NAMES[:AHEAD] for name in named(target, OfFront)),
    *named("ahead", OfAhead),
    *(name for target in TARGET_NAMES[STRUCTURE_1:] for name in named(target, OfStructure)),
)

# Where each group starts.
TARGET_AT = tuple(Seen[f"{target}_present"].value for target in TARGET_NAMES)
_FORECAST_AT = tuple(Seen[f"forecast_{lead}_wind_sin"].value for lead in FORECAST_MINUTES)
_CLASSES_AT, _PER_CLASS, _PER_UNIT = len(Seen), len(OfClass), len(OfUnit)
_TARGETS = len(TARGET_NAMES)


def feature_names(classes: Iterable[str], units_named: int) -> tuple[str, ...]:
    """The grid view names units, so it also observes each one."""
    return (
        *Seen.__members__,
        *(name for kind in classes for name in named(kind, OfClass)),
        *(name for n in range(units_named) for name in named(f"unit_{n + 1}", OfUnit)),
    )


@inlined
def class_at(kind: int) -> int:
    return _CLASSES_AT + kind * _PER_CLASS


@compiled
def put(world: World, at: int, value: float) -> None:
    world.features[at] = min(max(value, -LIMIT), LIMIT)


@compiled
def put_place(world: World, at: int, x: float, y: float) -> None:
    """From -1 to 1 across the map's view."""
    view = world.window
    half = 2.0 / (MAP_SIZE * view.zoom)
    put(world, at, (x - view.left) * half - 1.0)
    put(world, at + 1, (y - view.top) * half - 1.0)


@compiled
def write_weather(world: World) -> None:
    """The weather now, and a forecast whose error grows with the root of its lead."""
    air, fire = world.air, world.fire
    clock = (world.day.clock + fire.now) * (math.pi / 720.0)
    put(world, Seen.clock_sin, math.sin(clock))
    put(world, Seen.clock_cos, math.cos(clock))
    put(world, Seen.temperature, (air.temperature - 25.0) / 10.0)
    put(world, Seen.moisture_1h, (air.fine.shade - 0.06) / 0.04)
    put(world, Seen.moisture_10h, (air.medium.shade - 0.06) / 0.04)
    put(world, Seen.wind_sin, -air.wind_x / max(air.wind, 1e-9))
    put(world, Seen.wind_cos, air.wind_y / max(air.wind, 1e-9))
    put(world, Seen.wind_speed, air.wind / WIND_UNIT)
    put(world, Seen.humidity, (air.humidity - 0.3) / 0.25)
    issue = int(fire.now / FORECAST_ISSUED)
    for number in range(len(FORECAST_MINUTES)):
        lead = FORECAST_MINUTES[number]
        row, onward = sky_position(world, fire.now + lead)
        sky, at = world.sky[row + (onward > 0.5)], _FORECAST_AT[number]
        doubt = math.sqrt(lead / 60.0)
        turn = chance.normal(fire.seed, chance.FORECAST, issue, 3 * number)
        faster = chance.normal(fire.seed, chance.FORECAST, issue, 3 * number + 1)
        damper = chance.normal(fire.seed, chance.FORECAST, issue, 3 * number + 2)
        wind_from = sky.wind_from + doubt * FORECAST_ERROR[0] * turn
        humidity = sky.humidity * (1.0 + doubt * FORECAST_ERROR[2] * damper)
        put(world, at + OfWeather.wind_sin, math.sin(wind_from))
        put(world, at + OfWeather.wind_cos, math.cos(wind_from))
        wind = sky.wind * (1.0 + doubt * FORECAST_ERROR[1] * faster)
        put(world, at + OfWeather.wind_speed, wind / WIND_UNIT)
        put(world, at + OfWeather.humidity, (min(humidity, 1.0) - 0.3) / 0.25)


@compiled
def write_fire(world: World) -> None:
    fire, survey, view, site = world.fire, world.survey, world.window, world.site
    front_cells = max(survey.live_cells + survey.stalled_cells, 1)
    put(world, Seen.front_stalled, survey.stalled_cells / front_cells)
    put(world, Seen.front_cool, survey.cool_cells / front_cells)
    put(world, Seen.greatest_intensity, math.sqrt(survey.hottest / INTENSITY_UNIT))
    put(world, Seen.minutes_to_edge, survey.minutes_to_edge / TIME_UNIT)
    put(world, Seen.structures_alight, fire.alight_count / COUNT_UNIT)
    put(world, Seen.structures_lost, fire.structures_lost / max(fire.structure_count, 1))
    put(world, Seen.view_top, view.top / site.rows)
    put(world, Seen.view_left, view.left / site.columns)
    put(world, Seen.view_zoom, math.log2(view.zoom) / ZOOM_UNIT if view.zoom > 1 else 0.0)
    base_x, base_y = locate(world, world.bases[0])
    put_place(world, Seen.base_x, base_x, base_y)
    erase(world.features, TARGET_AT[0], _CLASSES_AT)
    for which in range(_TARGETS):
        target, at = world.targets[which], TARGET_AT[which]
        if target.cell == 0:
            continue
        cell = world.cells[target.cell]
        put(world, at + OfTarget.present, 1.0)
        put_place(world, at + OfTarget.x, target.x, target.y)
        if which < AHEAD:
            put(world, at + OfFront.intensity, math.sqrt(cell.intensity / INTENSITY_UNIT))
            put(world, at + OfFront.speed, ellipse.front_speed(cell) / SPEED_UNIT)
        elif which == AHEAD:
            put(world, at + OfAhead.minutes, target.minutes / TIME_UNIT)
        else:
            minutes = urgency(target.minutes, True) if target.alight else target.minutes / TIME_UNIT
            put(world, at + OfStructure.minutes, minutes)
            put(world, at + OfStructure.value, world.structures[cell.structure - 1].value / 2.0)


@compiled
def write_fleet(world: World) -> None:
    features, episode = world.features, world.episode
    for kind in range(len(world.resources)):
        episode.next_arrival[kind] = episode.next_ready[kind] = math.inf
    erase(features, _CLASSES_AT, len(features))
    for which in range(_TARGETS):
        features[TARGET_AT[which] + OfTarget.units] = 0.0
    for number in range(len(world.units)):
        unit = world.units[number]
        if unit.phase == OVERRUN:
            continue
        at = class_at(unit.kind)
        put(world, at + unit.phase, features[at + unit.phase] + 1.0 / COUNT_UNIT)
        if unit.phase != READY and unit.phase != OPERATE:
            timers = episode.next_ready if unit.phase == RETURN else episode.next_arrival
            timers[unit.kind] = min(timers[unit.kind], unit.phase_ends)
        if PREPARE <= unit.phase <= OPERATE:
            _count_at_target(world, unit.mission, unit.target)
        if world.rules.grid_actions:
            write_unit(world, class_at(len(world.resources)) + number * _PER_UNIT, unit)


@compiled
def write_unit(world: World, at: int, unit: Record) -> None:
    x, y = locate(world, unit.cell)
    world.features[at + unit.phase] = 1.0
    if unit.phase != READY:
        put(world, at + OfUnit.timer, max(unit.phase_ends - world.fire.now, 0.5) / TIMER_UNIT)
    put_place(world, at + OfUnit.x, x, y)


@compiled
def write_progress(world: World) -> None:
    """What changes every minute."""
    fire, episode = world.fire, world.episode
    put(
        world,
        Seen.time_left,
        (episode.limit - fire.now) / max(TIME_UNIT, world.rules.minutes / LIMIT),
    )
    put(world, Seen.area_burned, math.sqrt(math.sqrt(hectares(world, fire.burned_cells))) / 4.0)
    put(world, Seen.front_length, math.sqrt(fire.threatened * world.site.cell_size / 5000.0))
    put(world, Seen.escaped, 1.0 if fire.edge_cells else 0.0)
    features, now = world.features, fire.now
    for kind in range(len(world.resources)):
        at = class_at(kind)
        features[at + OfClass.next_arrival] = _timer(episode.next_arrival[kind], now)
        features[at + OfClass.next_ready] = _timer(episode.next_ready[kind], now)


@inlined
def _timer(time: float, now: float) -> float:
    """0 if it is not running. It has no branch, as a processor cannot guess which are."""
    return min(max(time - now, 0.5) / TIMER_UNIT, LIMIT) * (time < math.inf)


@inlined
def _count_at_target(world: World, mission: int, cell: int) -> None:
    """Count a unit with the nearest of the targets that its mission can have."""
    first, last = AHEAD, AHEAD
    if mission == ATTACK:
        first, last = state.HEAD, state.SPOT_FIRE
    elif mission == PROTECT:
        first, last = STRUCTURE_1, state.STRUCTURE_2
    x, y = locate(world, cell)
    nearest, least = -1, math.inf
    for which in range(first, last + 1):
        target = world.targets[which]
        away = (target.x - x) ** 2 + (target.y - y) ** 2
        if target.cell and away <= least:
            nearest, least = which, away
    if nearest >= 0:
        at = TARGET_AT[nearest] + OfTarget.units
        put(world, at, world.features[at] + 1.0 / COUNT_UNIT)
