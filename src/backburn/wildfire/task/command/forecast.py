"""The forecast, for as long as a fire may last. The outlook and the planner work from it alone."""

import math

import numpy as np

from backburn.wildfire.kernel import chance
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import HISTORY_ROWS, SKY_ROW_MINUTES
from backburn.wildfire.physics.moisture import sky_position
from backburn.wildfire.task.features import FORECAST_ERROR

LEAD_MINUTES = (20, 40, 60, 120, 240, 480, 720, 1080, 1440)  # min ahead; our assumption
DOUBT_MINUTES = 240.0  # min of lead, past which the error grows no more; our assumption

LEADS = np.array([0, *LEAD_MINUTES], float)


@compiled
def issue(world: World) -> None:
    """Row 0 is the weather now. The others are the truth, with an error that grows with lead."""
    fire, forecast = world.fire, world.forecast
    edition = fire.refreshes  # an error that outlived the truth under it could be solved for
    for number in range(len(LEADS)):
        row, onward = sky_position(world, fire.now + LEADS[number])
        forecast[number] = world.sky[row + (onward > 0.5)]
        told, doubt = forecast[number], math.sqrt(min(LEADS[number], DOUBT_MINUTES) / 60.0)
        turn = chance.normal(fire.seed, chance.FORECAST, edition, 3 * number)
        faster = chance.normal(fire.seed, chance.FORECAST, edition, 3 * number + 1)
        damper = chance.normal(fire.seed, chance.FORECAST, edition, 3 * number + 2)
        doubt *= not world.day.constant
        told.wind_from += doubt * FORECAST_ERROR[0] * turn
        told.wind *= max(1.0 + doubt * FORECAST_ERROR[1] * faster, 0.0)
        told.humidity = min(told.humidity * (1.0 + doubt * FORECAST_ERROR[2] * damper), 1.0)
        if not world.rules.wind_forecast:
            told.wind, told.wind_from = forecast[0].wind, forecast[0].wind_from


@compiled
def take_as_true(world: World, minutes: float) -> None:
    """Put the forecast in place of the coming weather. The caller must keep what it replaces.

    The wind is taken at the high side of its error, since a margin must err toward safety.
    """
    gusting = 1.0 if world.day.constant else 1.0 + FORECAST_ERROR[1]
    forecast, now, number = world.forecast, world.fire.now, 0
    for row in range(sky_position(world, now)[0], sky_position(world, now + minutes + 20.0)[0] + 2):
        lead = max((row - HISTORY_ROWS) * SKY_ROW_MINUTES - now, 0.0)
        while number < len(LEADS) - 2 and lead > LEADS[number + 1]:
            number += 1
        early, late, sky = forecast[number], forecast[number + 1], world.sky[row]
        onward = min((lead - LEADS[number]) / (LEADS[number + 1] - LEADS[number]), 1.0)
        sky.temperature = early.temperature + onward * (late.temperature - early.temperature)
        sky.humidity = early.humidity + onward * (late.humidity - early.humidity)
        sky.wind = gusting * (early.wind + onward * (late.wind - early.wind))
        sky.wind_from = early.wind_from + onward * (late.wind_from - early.wind_from)
        sky.rain = early.rain + onward * (late.rain - early.rain)
        sky.cloud = early.cloud + onward * (late.cloud - early.cloud)
