"""Futures that a commander could imagine: fresh chance, and weather drawn round the forecast."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from backburn.wildfire.land.climate import DRIFT_DIRECTION, DRIFT_MINUTES, DRIFT_SPEED
from backburn.wildfire.land.state import HISTORY_ROWS, SKY, SKY_ROW_MINUTES
from backburn.wildfire.task.command.forecast import LEADS
from backburn.wildfire.task.features import FORECAST_MINUTES, WIND_UNIT, OfWeather, Seen

_LEADS = np.array([0, *FORECAST_MINUTES], float)
_MEMORY = math.exp(-SKY_ROW_MINUTES / DRIFT_MINUTES)
_SHOCK = math.sqrt(1.0 - _MEMORY**2)
_OUTLOOK = slice(Seen.wind_sin, Seen.wind_sin + len(OfWeather) * len(_LEADS))


class Future(NamedTuple):
    """All that the state holds of what is yet to come."""

    seed: int
    sky: np.ndarray


def imagine(
    own: Mapping[str, Any], world: int, generator: np.random.Generator, count: int
) -> list[Future]:
    """Futures made from the present air and the observed forecast, and nothing else."""
    minutes, faded = _timeline(own["sky"].shape[1])
    ahead = minutes - own["fire"]["now"][world]
    # Two drifts a future, as in generated weather, that start from nothing now. Each row is its
    # own shock plus `_MEMORY` times the row before, summed here without a loop.
    shocks = generator.standard_normal((len(ahead), 2, count))
    shocks[: None if own["day"]["constant"][world] else ahead.searchsorted(0.0, "right")] = 0.0
    drift = (shocks * (_SHOCK / faded)).cumsum(axis=0) * faded
    skies = np.empty((count, len(ahead)), SKY)
    expected = _expected(own, world, ahead)
    for name, values in expected.items():
        skies[name] = values
    skies["wind"] = expected["wind"] * np.exp(DRIFT_SPEED * drift[:, 0].T)
    skies["wind_from"] += DRIFT_DIRECTION * drift[:, 1].T
    return [Future(generator.bit_generator.random_raw(), skies[n]) for n in range(count)]


def _expected(own: Mapping[str, Any], world: int, ahead: np.ndarray) -> dict[str, Any]:
    """The weather so many minutes ahead, by the forecast."""
    if "forecast" in own:
        told = own["forecast"][world]
        return {name: np.interp(ahead, LEADS, told[name]) for name in told.dtype.names}
    sin, cos, wind, humidity = own["features"][world, _OUTLOOK].reshape(len(_LEADS), -1).T
    return {name: own["air"][name][world] for name in ("temperature", "rain", "cloud")} | {
        "humidity": np.interp(ahead, _LEADS, 0.3 + 0.25 * humidity),
        "wind": np.interp(ahead, _LEADS, wind * WIND_UNIT),
        "wind_from": np.interp(ahead, _LEADS, _unwrapped(np.arctan2(sin, cos))),
    }


def _unwrapped(angles: np.ndarray) -> np.ndarray:
    """`np.unwrap` takes as long as two steps, and is seldom needed."""
    listed = angles.tolist()
    return angles if max(listed) - min(listed) < 3.0 else np.unwrap(angles)


@cache
def _timeline(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The minute of each row of the sky, and what is left there of a shock in the first."""
    steps = np.arange(rows, dtype=float)
    return (steps - HISTORY_ROWS) * SKY_ROW_MINUTES, _MEMORY ** steps[:, None, None]
