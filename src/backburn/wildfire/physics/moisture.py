"""The weather of the moment, and the moisture of dead fuel in every cell.

Each class of each cell drifts toward its equilibrium with its lag. The equilibrium is taken as
linear in the sun that falls on the cell and in its height, and the drift is linear too. So five
numbers a class carry the whole map, and a cell's moisture costs nothing until it is asked for.
"""

import math

from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import (
    HISTORY_MINUTES,
    HISTORY_ROWS,
    RISE_STEPS,
    SKY_ROW_MINUTES,
)
from backburn.wildfire.physics.patches import band_at, mapped_moisture

FULL_SUN = 900.0  # W/m² on a face turned to a clear sun; our assumption
LOW_SUN = 0.25  # sine of the sun's height, below which it fades; our assumption
WIND_AT_FUEL = 0.2  # of the open wind; our assumption
LAPSE_RATE = 0.0065  # °C/m; the standard atmosphere
HUMIDITY_PER_DEGREE = 0.059  # 1/°C; Byram and Jemison (1943)
SOAKING_RAIN = 1.0  # mm/h; our assumption
SOAKED_MOISTURE = 0.6  # fraction; our assumption
DRIEST_MOISTURE = 0.01  # fraction; our assumption
LAG_MINUTES = (60.0, 600.0, 6000.0)  # min; the definition of the 1 h, 10 h and 100 h classes

REMEMBERED_MINUTES = 14 * 1440  # min, after which 100 h fuel has forgotten all but 3%; numerical

_PROBE_HEIGHT = 200.0
_ROWS_IN_A_DAY = 1440 // SKY_ROW_MINUTES


@compiled
def equilibrium_moisture(temperature: float, humidity: float) -> float:
    """Simard (1968): a fraction, from °C and a fraction."""
    fahrenheit, percent = temperature * 1.8 + 32.0, 100.0 * min(humidity, 1.0)
    if percent <= 10.0:
        return 0.01 * (0.03229 + percent * (0.281073 - 0.000578 * fahrenheit))
    if percent <= 50.0:
        return 0.01 * (2.22749 + 0.160107 * percent - 0.014784 * fahrenheit)
    return 0.01 * (21.0606 + percent * (0.005565 * percent - 0.00035 * fahrenheit - 0.483199))


@compiled
def solar_heating(irradiance: float, wind_at_fuel: float) -> float:
    """Byram and Jemison (1943): °C of fuel above the air, from W/m² and m/s."""
    return irradiance / (42.5 * wind_at_fuel + 32.7)


@compiled
def _equilibrium_if_warmer(air: Record, degrees: float) -> float:
    humidity = air.humidity * math.exp(-HUMIDITY_PER_DEGREE * degrees)
    return equilibrium_moisture(air.temperature + degrees, humidity)


@compiled
def sun_direction(day: Record, minute: float) -> tuple[float, float, float]:
    """The unit vector to the sun: east and south on the grid, and up."""
    hour_angle = (day.clock + minute - 720.0) * (math.pi / 720.0)
    across = math.cos(day.declination) * math.cos(hour_angle)
    along = math.sin(day.declination)
    sine, cosine = math.sin(day.latitude), math.cos(day.latitude)
    east = -math.cos(day.declination) * math.sin(hour_angle)
    south, up = sine * across - cosine * along, cosine * across + sine * along
    if day.north:
        sine, cosine = math.sin(day.north), math.cos(day.north)
        return cosine * east - sine * south, sine * east + cosine * south, up
    return east, south, up


@compiled
def sky_position(world: World, minute: float) -> tuple[int, float]:
    """The row of the weather table before a minute, and the way from it to the next."""
    position = min(HISTORY_ROWS + minute / SKY_ROW_MINUTES, len(world.sky) - 1.001)
    return int(position), position - int(position)


@compiled
def _read_sky(air: Record, early: Record, late: Record, onward: float) -> None:
    air.temperature = early.temperature + onward * (late.temperature - early.temperature)
    air.humidity = early.humidity + onward * (late.humidity - early.humidity)
    air.rain = early.rain + onward * (late.rain - early.rain)
    air.cloud = early.cloud + onward * (late.cloud - early.cloud)
    air.wind = early.wind + onward * (late.wind - early.wind)
    wind_from = early.wind_from + onward * (late.wind_from - early.wind_from)
    air.wind_x, air.wind_y = -air.wind * math.sin(wind_from), air.wind * math.cos(wind_from)


@compiled
def _drift(world: World, minute: float, elapsed: float) -> None:
    air = world.air
    shade = _equilibrium_if_warmer(air, 0.0)
    per_metre = (_equilibrium_if_warmer(air, -LAPSE_RATE * _PROBE_HEIGHT) - shade) / _PROBE_HEIGHT
    east, south, up = sun_direction(world.day, minute)
    irradiance = FULL_SUN * (1.0 - air.cloud) * min(max(up / LOW_SUN, 0.0), 1.0)
    drying = shade - _equilibrium_if_warmer(air, solar_heating(irradiance, WIND_AT_FUEL * air.wind))
    soak = min(air.rain / SOAKING_RAIN, 1.0)
    shade += soak * (SOAKED_MOISTURE - shade)
    for fuel, lag in (
        (air.fine, LAG_MINUTES[0]),
        (air.medium, LAG_MINUTES[1]),
        (air.coarse, LAG_MINUTES[2]),
    ):
        share = 1.0 - math.exp(-elapsed / lag)
        fuel.shade += share * (shade - fuel.shade)
        fuel.kept -= share * fuel.kept
        fuel.per_metre += share * (per_metre - fuel.per_metre)
        fuel.sun_x += share * (drying * east - fuel.sun_x)
        fuel.sun_y += share * (drying * south - fuel.sun_y)
        fuel.sun_up += share * (drying * up - fuel.sun_up)


@compiled
def _set_everywhere(fuel: Record, moisture: float) -> None:
    fuel.shade, fuel.kept = moisture, 1.0
    fuel.sun_x = fuel.sun_y = fuel.sun_up = fuel.per_metre = 0.0


@compiled
def _start_fuel(world: World, otherwise: float) -> None:
    air, day = world.air, world.day
    _set_everywhere(air.fine, day.moisture_1h if day.moisture_given else otherwise)
    _set_everywhere(air.medium, day.moisture_10h if day.moisture_given else otherwise)
    _set_everywhere(air.coarse, day.moisture_100h if day.moisture_given else otherwise)


@compiled
def condition_fuel(world: World) -> None:
    """Start from the moisture that was given, or else from the weather before the ignition."""
    if len(world.past):
        _follow_past(world)
        return
    sky, mean = world.sky, 0.0
    for row in range(HISTORY_ROWS):
        span = (HISTORY_MINUTES[row + 1] if row + 1 < HISTORY_ROWS else 0) - HISTORY_MINUTES[row]
        share = span / -HISTORY_MINUTES[0]
        mean += share * equilibrium_moisture(sky[row].temperature, sky[row].humidity)
    _start_fuel(world, mean)
    if not world.day.moisture_given:
        for row in range(HISTORY_ROWS):
            end = HISTORY_MINUTES[row + 1] if row + 1 < HISTORY_ROWS else 0
            _read_sky(world.air, sky[row], sky[row + 1], 0.5)
            _drift(world, 0.5 * (HISTORY_MINUTES[row] + end), float(end - HISTORY_MINUTES[row]))


@compiled
def _follow_past(world: World) -> None:
    """Through every reading of the days before, where otherwise one day is sampled."""
    day, past, mean = world.day, world.past, 0.0
    last = min(int((day.begin - day.past_from) / SKY_ROW_MINUTES), len(past) - 1)
    first = max(last - REMEMBERED_MINUTES // SKY_ROW_MINUTES, 0)
    for row in range(first, min(first + _ROWS_IN_A_DAY, last)):
        mean += equilibrium_moisture(past[row].temperature, past[row].humidity) / _ROWS_IN_A_DAY
    _start_fuel(world, mean)
    for row in range(first, last):
        _read_sky(world.air, past[row], past[row + 1], 0.5)
        _drift(world, (row + 0.5 - last) * SKY_ROW_MINUTES, float(SKY_ROW_MINUTES))


@compiled
def advance_weather(world: World, minutes: float) -> None:
    """Take the weather of the coming minutes from their middle, and let the fuel follow it."""
    middle = world.fire.now + 0.5 * minutes
    row, onward = sky_position(world, middle)
    _read_sky(world.air, world.sky[row], world.sky[row + 1], onward)
    world.air.band = band_at(world, middle)
    if not world.day.moisture_held:
        _drift(world, middle, minutes)


@compiled
def _of_class(world: World, ground: Record, fuel: Record) -> float:
    rise_x, rise_y = ground.rise_x / RISE_STEPS, ground.rise_y / RISE_STEPS
    sun = max(fuel.sun_up - rise_x * fuel.sun_x - rise_y * fuel.sun_y, 0.0)
    sun *= (1.0 - 0.01 * ground.canopy_percent) / math.sqrt(1.0 + rise_x**2 + rise_y**2)
    height = ground.elevation - world.day.station_elevation
    return max(fuel.shade - sun + fuel.per_metre * height, min(DRIEST_MOISTURE, fuel.shade))


@inlined
def dead_moisture(world: World, index: int) -> tuple[float, float, float]:
    """That of a cell's 1 h, 10 h and 100 h fuel."""
    ground, air = world.ground[index], world.air
    m_1h, m_10h = _of_class(world, ground, air.fine), _of_class(world, ground, air.medium)
    m_100h = _of_class(world, ground, air.coarse)
    if world.options.local_moisture:
        return _as_given(world, index, m_1h, m_10h, m_100h)
    return m_1h, m_10h, m_100h


@compiled
def _as_given(
    world: World, index: int, m_1h: float, m_10h: float, m_100h: float
) -> tuple[float, float, float]:
    """By the user's grids, or with what is left of the moisture that they gave the cell's fuel."""
    if len(world.mapped_moisture):
        return mapped_moisture(world, index)
    bed, air = world.beds[world.ground[index].bed], world.air
    return (
        max(m_1h + bed.extra_1h * air.fine.kept, 0.0),
        max(m_10h + bed.extra_10h * air.medium.kept, 0.0),
        max(m_100h + bed.extra_100h * air.coarse.kept, 0.0),
    )
