"""The observation's vector. Each feature is scaled to lie within [-3, 3]."""

import math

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
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.scenario import RESOURCE_NAMES
from backburn.wildfire.land.state import locate
from backburn.wildfire.physics import ellipse
from backburn.wildfire.physics.moisture import sky_position
from backburn.wildfire.task import state
from backburn.wildfire.task.reward import hectares
from backburn.wildfire.task.state import AHEAD, MAP_SIZE, STRUCTURE_1, TARGET_NAMES

FORECAST_MINUTES = (30, 60, 120)  # min ahead; our assumption
FORECAST_ERROR = (0.2, 0.15, 0.1)  # rad, and ratios of wind and humidity, at 1 h; our assumption
FORECAST_ISSUED = 30.0  # min between forecasts; our assumption

# One unit of each kind of feature.
INTENSITY_UNIT = 1000.0  # its root is observed, which goes nearly as the flame's length
SPEED_UNIT, WIND_UNIT, TIME_UNIT, COUNT_UNIT = 10.0, 8.0, 120.0, 4.0
TIMER_UNIT, ZOOM_UNIT = 30.0, 3.0
LIMIT = 3.0

_WEATHER = ("wind_sin", "wind_cos", "wind_speed", "humidity")
_OF_FRONT = ("present", "x", "y", "units", "intensity", "speed")
_OF_AHEAD = ("present", "x", "y", "units", "minutes")
_OF_STRUCTURE = ("present", "x", "y", "units", "minutes", "value")
_OF_CLASS = (*PHASE_NAMES[:OVERRUN], "next_arrival", "next_ready")
_OF_UNIT = (*PHASE_NAMES[:OVERRUN], "timer", "x", "y")


def _named(prefix: object, fields: tuple[str, ...]) -> list[str]:
    return [f"{prefix}_{field}" for field in fields]


FEATURE_NAMES = (
    *("time_left", "clock_sin", "clock_cos", "temperature", "moisture_1h", "moisture_10h"),
    *_WEATHER,
    *(name for lead in FORECAST_MINUTES for name in _named(f"forecast_{lead}", _WEATHER)),
    *("area_burned", "front_length", "front_stalled", "front_cool", "greatest_intensity"),
    *("minutes_to_edge", "escaped", "structures_alight", "structures_lost"),
    *("view_top", "view_left", "view_zoom", "base_x", "base_y"),
    *(name for target in TARGET_NAMES[:AHEAD] for name in _named(target, _OF_FRONT)),
    *_named("ahead", _OF_AHEAD),
    *(name for target in TARGET_NAMES[STRUCTURE_1:] for name in _named(target, _OF_STRUCTURE)),
    *(name for kind in RESOURCE_NAMES for name in _named(kind, _OF_CLASS)),
)

_CLOCK, _WIND, _FIRE, _VIEW, _FLEET = (
    FEATURE_NAMES.index(name)
    for name in ("clock_sin", "wind_sin", "area_burned", "view_top", "crew_ready")
)
_TARGET_AT = tuple(FEATURE_NAMES.index(f"{target}_present") for target in TARGET_NAMES)
_UNITS, _PER_CLASS, _PER_UNIT = len(FEATURE_NAMES), len(_OF_CLASS), len(_OF_UNIT)
_TARGETS = len(TARGET_NAMES)


def feature_names(units_named: int) -> tuple[str, ...]:
    """The grid view names units, so it also observes each one."""
    of_units = (name for n in range(units_named) for name in _named(f"unit_{n + 1}", _OF_UNIT))
    return (*FEATURE_NAMES, *of_units)


@compiled
def _put(world: World, at: int, value: float) -> None:
    world.features[at] = min(max(value, -LIMIT), LIMIT)


@compiled
def _put_place(world: World, at: int, x: float, y: float) -> None:
    """From -1 to 1 across the map's view."""
    view = world.window
    half = 2.0 / (MAP_SIZE * view.zoom)
    _put(world, at, (x - view.left) * half - 1.0)
    _put(world, at + 1, (y - view.top) * half - 1.0)


@compiled
def write_weather(world: World) -> None:
    """The weather now, and a forecast whose error grows with the root of its lead."""
    air, fire = world.air, world.fire
    clock = (world.day.clock + fire.now) * (math.pi / 720.0)
    _put(world, _CLOCK, math.sin(clock))
    _put(world, _CLOCK + 1, math.cos(clock))
    _put(world, _CLOCK + 2, (air.temperature - 25.0) / 10.0)
    _put(world, _CLOCK + 3, (air.fine.shade - 0.06) / 0.04)
    _put(world, _CLOCK + 4, (air.medium.shade - 0.06) / 0.04)
    _put(world, _WIND, -air.wind_x / max(air.wind, 1e-9))
    _put(world, _WIND + 1, air.wind_y / max(air.wind, 1e-9))
    _put(world, _WIND + 2, air.wind / WIND_UNIT)
    _put(world, _WIND + 3, (air.humidity - 0.3) / 0.25)
    issue = int(fire.now / FORECAST_ISSUED)
    for number in range(len(FORECAST_MINUTES)):
        lead = FORECAST_MINUTES[number]
        row, onward = sky_position(world, fire.now + lead)
        sky, at = world.sky[row + (onward > 0.5)], _WIND + 4 * (number + 1)
        doubt = math.sqrt(lead / 60.0)
        turn = chance.normal(fire.seed, chance.FORECAST, issue, 3 * number)
        faster = chance.normal(fire.seed, chance.FORECAST, issue, 3 * number + 1)
        damper = chance.normal(fire.seed, chance.FORECAST, issue, 3 * number + 2)
        wind_from = sky.wind_from + doubt * FORECAST_ERROR[0] * turn
        humidity = sky.humidity * (1.0 + doubt * FORECAST_ERROR[2] * damper)
        _put(world, at, math.sin(wind_from))
        _put(world, at + 1, math.cos(wind_from))
        _put(world, at + 2, sky.wind * (1.0 + doubt * FORECAST_ERROR[1] * faster) / WIND_UNIT)
        _put(world, at + 3, (min(humidity, 1.0) - 0.3) / 0.25)


@compiled
def write_fire(world: World) -> None:
    fire, survey, view, site = world.fire, world.survey, world.window, world.site
    front_cells = max(survey.live_cells + survey.stalled_cells, 1)
    _put(world, _FIRE + 2, survey.stalled_cells / front_cells)
    _put(world, _FIRE + 3, survey.cool_cells / front_cells)
    _put(world, _FIRE + 4, math.sqrt(survey.hottest / INTENSITY_UNIT))
    _put(world, _FIRE + 5, survey.minutes_to_edge / TIME_UNIT)
    _put(world, _FIRE + 7, fire.alight_count / COUNT_UNIT)
    _put(world, _FIRE + 8, fire.structures_lost / max(fire.structure_count, 1))
    _put(world, _VIEW, view.top / site.rows)
    _put(world, _VIEW + 1, view.left / site.columns)
    _put(world, _VIEW + 2, math.log2(view.zoom) / ZOOM_UNIT if view.zoom > 1 else 0.0)
    base_x, base_y = locate(world, world.bases[0])
    _put_place(world, _VIEW + 3, base_x, base_y)
    erase(world.features, _TARGET_AT[0], _FLEET)
    for which in range(_TARGETS):
        target, at = world.targets[which], _TARGET_AT[which]
        if target.cell == 0:
            continue
        cell = world.cells[target.cell]
        _put(world, at, 1.0)
        _put_place(world, at + 1, target.x, target.y)
        if which < AHEAD:
            _put(world, at + 4, math.sqrt(cell.intensity / INTENSITY_UNIT))
            _put(world, at + 5, ellipse.front_speed(cell) / SPEED_UNIT)
        else:
            # A structure that is alight has a negative time: the nearer to -1, the sooner lost.
            _put(
                world, at + 4, target.minutes / TIME_UNIT if target.minutes > 0 else target.minutes
            )
        if which >= STRUCTURE_1:
            _put(world, at + 5, world.structures[cell.structure - 1].value / 2.0)


@compiled
def write_fleet(world: World) -> None:
    features, now = world.features, world.fire.now
    timers = world.episode.timers
    for slot in range(len(timers)):
        timers[slot] = math.inf
    erase(features, _FLEET, len(features))
    for which in range(_TARGETS):
        features[_TARGET_AT[which] + 3] = 0.0
    for number in range(len(world.units)):
        unit = world.units[number]
        if unit.phase == OVERRUN:
            continue
        at = _FLEET + unit.kind * _PER_CLASS
        _put(world, at + unit.phase, features[at + unit.phase] + 1.0 / COUNT_UNIT)
        if unit.phase != READY and unit.phase != OPERATE:
            slot = 2 * unit.kind + (unit.phase == RETURN)
            timers[slot] = min(timers[slot], unit.until)
        if PREPARE <= unit.phase <= OPERATE:
            _count_at_target(world, unit.mission, unit.target)
        if world.rules.grid_actions:
            at = _UNITS + number * _PER_UNIT
            x, y = locate(world, unit.cell)
            features[at + unit.phase] = 1.0
            if unit.phase != READY:
                _put(world, at + OVERRUN, max(unit.until - now, 0.5) / TIMER_UNIT)
            _put_place(world, at + OVERRUN + 1, x, y)


@compiled
def write_progress(world: World) -> None:
    """What changes every minute."""
    fire, timers = world.fire, world.episode.timers
    _put(world, 0, (world.episode.limit - fire.now) / max(TIME_UNIT, world.rules.minutes / LIMIT))
    _put(world, _FIRE, math.sqrt(math.sqrt(hectares(world, fire.burned_cells))) / 4.0)
    _put(world, _FIRE + 1, math.sqrt(fire.threatened * world.site.cell_size / 5000.0))
    _put(world, _FIRE + 6, 1.0 if fire.edge_cells else 0.0)
    for slot in range(len(timers)):
        minutes = 0.0 if timers[slot] == math.inf else max(timers[slot] - fire.now, 0.5)
        _put(world, _FLEET + (slot >> 1) * _PER_CLASS + OVERRUN + (slot & 1), minutes / TIMER_UNIT)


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
        at = _TARGET_AT[nearest] + 3
        _put(world, at, world.features[at] + 1.0 / COUNT_UNIT)
