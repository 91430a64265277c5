"""Generated weather: a summer day, a wind that drifts, and sometimes a shift."""

import math

from numpy import uint64

from backburn.wildfire.kernel import chance
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import HISTORY_MINUTES, HISTORY_ROWS, SKY_ROW_MINUTES

PEAK_CLOCK = 15 * 60  # min after midnight, of the warmest and windiest time; our assumption
PEAK_SHARE = 0.7  # of an episode that has passed at the peak; our assumption
DAILY_SWING = 15.0  # °C from the night to the peak; our assumption
NIGHT_WIND = 0.4  # of the peak wind; our assumption
DAILY_VEER = 0.3  # rad by which the wind turns with the sun; our assumption
DRIFT_MINUTES = 45.0  # min in which the drift forgets itself; our assumption
DRIFT_SPEED = 0.15  # of the wind speed, one deviation; our assumption
DRIFT_DIRECTION = 0.2  # rad, one deviation; our assumption
SHIFT_TURN = (1.0, 2.1)  # rad, the range; our assumption
SHIFT_GAIN = 0.4  # of the wind speed, added by a shift; our assumption
SHIFT_MINUTES = 20.0  # min that a shift takes; our assumption
MILD_WIND = 0.4  # of the wind at difficulty 0; our assumption
MILD_HUMIDITY = 0.2  # added at difficulty 0; our assumption


@compiled
def _draw(seed: uint64, what: int, low: float, high: float) -> float:
    return low + (high - low) * chance.uniform(seed, chance.CLIMATE, 0, what)


@compiled
def saturation_pressure(temperature: float) -> float:
    """Tetens's formula: hPa, from °C."""
    return 6.1078 * math.exp(17.27 * temperature / (temperature + 237.3))


@compiled
def generate_weather(world: World, seed: uint64, difficulty: float, report: float) -> None:
    """Fill the weather table of an incident that is reported this many minutes after it starts."""
    climate = world.climate
    before_peak = min(PEAK_SHARE * climate.minutes, 360.0)
    if not math.isnan(climate.report_hour):
        before_peak = PEAK_CLOCK - 60.0 * climate.report_hour
    before_peak += _draw(seed, 0, -15.0, 15.0)
    world.day.clock = PEAK_CLOCK - before_peak - report
    warmest = _draw(seed, 1, climate.temperature_low, climate.temperature_high)
    driest = _draw(seed, 2, climate.humidity_low, climate.humidity_high)
    vapour = (driest + MILD_HUMIDITY * (1.0 - difficulty)) * saturation_pressure(warmest)
    wind = _draw(seed, 3, climate.wind_low, climate.wind_high)
    wind *= MILD_WIND + (1.0 - MILD_WIND) * difficulty
    wind_from = _draw(seed, 4, 0.0, 2.0 * math.pi)
    cloud = 0.5 * _draw(seed, 5, 0.0, 1.0) ** 2
    shift_at = math.inf
    if _draw(seed, 6, 0.0, 1.0) < climate.shift_chance * difficulty:
        shift_at = report + _draw(seed, 7, 0.15, 0.6) * climate.minutes
    turn = math.copysign(_draw(seed, 8, SHIFT_TURN[0], SHIFT_TURN[1]), _draw(seed, 9, -1.0, 1.0))

    memory = math.exp(-SKY_ROW_MINUTES / DRIFT_MINUTES)
    speed_drift = direction_drift = 0.0
    for row in range(len(world.sky)):
        if row < HISTORY_ROWS:
            minute = HISTORY_MINUTES[row]
        else:
            minute = (row - HISTORY_ROWS) * SKY_ROW_MINUTES
            fresh = 1.0 if row == HISTORY_ROWS else math.sqrt(1.0 - memory * memory)
            speed_drift *= memory
            speed_drift += fresh * chance.normal(seed, chance.WIND_DRIFT, row, 0)
            direction_drift *= memory
            direction_drift += fresh * chance.normal(seed, chance.WIND_DRIFT, row, 1)
        phase = (world.day.clock + minute - PEAK_CLOCK) * (math.pi / 720.0)
        night = 0.5 - 0.5 * math.cos(phase)
        shifted = min(max((minute - shift_at) / SHIFT_MINUTES, 0.0), 1.0)
        sky = world.sky[row]
        sky.temperature = warmest - DAILY_SWING * night
        sky.humidity = min(vapour / saturation_pressure(sky.temperature), 1.0)
        sky.wind = wind * (1.0 - (1.0 - NIGHT_WIND) * night) * (1.0 + SHIFT_GAIN * shifted)
        sky.wind *= 1.0 + DRIFT_SPEED * speed_drift
        sky.wind_from = wind_from + DAILY_VEER * math.sin(phase) + turn * shifted
        sky.wind_from += DRIFT_DIRECTION * direction_drift
        sky.rain, sky.cloud = 0.0, cloud
