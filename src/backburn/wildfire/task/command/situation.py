"""The part of the observation that is the same whatever is ordered."""

import math

from backburn.wildfire.fleet import tasking
from backburn.wildfire.fleet.orders import can_recall
from backburn.wildfire.fleet.state import OVERRUN, READY
from backburn.wildfire.kernel.bulk import erase
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.physics.rothermel import flame_length
from backburn.wildfire.task import features, reward
from backburn.wildfire.task.command import lightning
from backburn.wildfire.task.command.forecast import LEADS
from backburn.wildfire.task.command.menu import FIRES
from backburn.wildfire.task.command.vector import (
    DOLLAR_UNIT,
    FLAME_UNIT,
    TALLEST_UNIT,
    UNITS_AT,
    Known,
    OfFire,
    OfForecast,
)
from backburn.wildfire.task.features import (
    COUNT_UNIT,
    TIME_UNIT,
    WIND_UNIT,
    ZOOM_UNIT,
    OfUnit,
    put,
)

_FORECAST_AT, _PER_FORECAST = Known.forecast_20_turn_sin.value, len(OfForecast)
_FIRES_AT, _PER_FIRE, _PER_UNIT = Known.fire_1_edge.value, len(OfFire), len(OfUnit)
_CLASSES_AT, _UNIT_AT, _END = Known.crew_ready.value, Known.unit_like_crew.value, len(Known)
_PHASE_AT, _MISSION_AT = Known.unit_ready.value, Known.unit_attack.value
_REPORT_AT = Known.unit_available.value - 1


@compiled
def in_dollars(dollars: float) -> float:
    return math.log10(1.0 + dollars / DOLLAR_UNIT)


@compiled
def write_weather(world: World) -> None:
    air, present = world.air, world.forecast[0]
    clock = (world.day.clock + world.fire.now) * (math.pi / 720.0)
    put(world, Known.clock_sin, math.sin(clock))
    put(world, Known.clock_cos, math.cos(clock))
    put(world, Known.dark, 1.0 if world.fleet.is_dark else 0.0)
    put(world, Known.temperature, (air.temperature - 25.0) / 10.0)
    put(world, Known.moisture_1h, (air.fine.shade - 0.06) / 0.04)
    put(world, Known.moisture_10h, (air.medium.shade - 0.06) / 0.04)
    put(world, Known.wind_sin, -air.wind_x / max(air.wind, 1e-9))
    put(world, Known.wind_cos, air.wind_y / max(air.wind, 1e-9))
    put(world, Known.wind_speed, air.wind / WIND_UNIT)
    put(world, Known.humidity, (air.humidity - 0.3) / 0.25)
    for number in range(1, len(LEADS)):
        told, at = world.forecast[number], _FORECAST_AT + (number - 1) * _PER_FORECAST
        put(world, at + OfForecast.turn_sin, math.sin(told.wind_from - present.wind_from))
        put(world, at + OfForecast.turn_cos, math.cos(told.wind_from - present.wind_from))
        put(world, at + OfForecast.wind_speed, told.wind / WIND_UNIT)
        put(world, at + OfForecast.humidity, (told.humidity - 0.3) / 0.25)
        put(world, at + OfForecast.rain, math.sqrt(told.rain))


@compiled
def write_fire(world: World) -> None:
    fire, survey, view, site = world.fire, world.survey, world.window, world.site
    left = world.episode.limit - fire.now
    put(world, Known.time_left, left / max(TIME_UNIT, world.rules.minutes / 3.0))
    put(world, Known.lightning_left, lightning.minutes_left(world) / (2.0 * TIME_UNIT))
    hectares = reward.hectares(world, fire.burned_cells)
    put(world, Known.area_burned, math.sqrt(math.sqrt(hectares)) / 4.0)
    put(world, Known.front_length, math.sqrt(fire.threatened * site.cell_size / 5000.0))
    front_cells = max(survey.live_cells + survey.stalled_cells, 1)
    put(world, Known.front_stalled, survey.stalled_cells / front_cells)
    put(world, Known.front_cool, survey.cool_cells / front_cells)
    put(world, Known.tallest_flame, flame_length(survey.hottest) / TALLEST_UNIT)
    put(world, Known.at_stake, in_dollars(reward.at_stake(world)))
    put(world, Known.escaped, 1.0 if fire.edge_cells else 0.0)
    put(world, Known.structures_alight, fire.alight_count / COUNT_UNIT)
    put(world, Known.structures_lost, fire.structures_lost / max(fire.structure_count, 1))
    put(world, Known.view_top, view.top / site.rows)
    put(world, Known.view_left, view.left / site.columns)
    put(world, Known.view_zoom, math.log2(view.zoom) / ZOOM_UNIT)
    for number in range(FIRES):
        blaze, at = world.blazes[number], _FIRES_AT + number * _PER_FIRE
        put(world, at + OfFire.edge, math.sqrt(blaze.cells * site.cell_size / 5000.0))
        put(world, at + OfFire.growth, math.log10(1.0 + blaze.growth / 100.0))
        put(world, at + OfFire.worth, in_dollars(blaze.worth))


@compiled
def write_fleet(world: World) -> None:
    erase(world.features, _CLASSES_AT, _END)
    erase(world.features, UNITS_AT, len(world.features))
    put(world, Known.spent, in_dollars(world.fleet.dollars))
    for number in range(len(world.units)):
        unit = world.units[number]
        is_ready = unit.phase == READY and tasking.hindrance(world, unit) == tasking.NONE
        if is_ready or can_recall(unit):
            at = _CLASSES_AT + 2 * unit.role + (not is_ready)
            put(world, at, world.features[at] + 1.0 / COUNT_UNIT)
        if world.rules.grid_actions and unit.phase != OVERRUN:
            features.write_unit(world, UNITS_AT + number * _PER_UNIT, unit)
    if world.desk.asked >= 0:
        _write_unit(world, world.units[world.desk.asked])


@compiled
def _write_unit(world: World, unit: Record) -> None:
    resource, seen = world.resources[unit.kind], world.features
    seen[_UNIT_AT + unit.role] = seen[_PHASE_AT + unit.phase] = 1.0
    if can_recall(unit):
        seen[_MISSION_AT + unit.mission] = 1.0
        put(world, Known.unit_busy, 1.0 if tasking.is_busy(unit) else 0.0)
    if unit.report:
        seen[_REPORT_AT + unit.report] = 1.0
    put(world, Known.unit_tallest_flame, flame_length(resource.hottest) / FLAME_UNIT)
    price = 60.0 * resource.dollars_per_minute + resource.dollars_per_load
    put(
        world,
        Known.unit_price,
        in_dollars(price + resource.dollars_per_call * (not unit.called_out)),
    )
    left = resource.duty_minutes - unit.worked if resource.duty_minutes else math.inf
    put(world, Known.unit_hours_left, left / 480.0)
