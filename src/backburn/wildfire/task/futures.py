"""Futures that a commander could imagine: fresh chance, and weather drawn round the forecast."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from backburn.wildfire.land.climate import DRIFT_DIRECTION, DRIFT_MINUTES, DRIFT_SPEED
from backburn.wildfire.land.state import HISTORY_ROWS, SKY, SKY_ROW_MINUTES
from backburn.wildfire.task.features import FORECAST_MINUTES, WIND_UNIT, OfWeather, Seen

_LEADS = (0, *FORECAST_MINUTES)
_OUTLOOK = slice(Seen.wind_sin, Seen.wind_sin + len(OfWeather) * len(_LEADS))


class Future(NamedTuple):
    """All that the state holds of what is yet to come."""

    seed: int
    sky: np.ndarray


def imagine(world: Mapping[str, Any], generator: np.random.Generator, count: int) -> list[Future]:
    """Futures made from the present air and the observed forecast, and never from the true one."""
    air, rows = world["air"], len(world["sky"])
    sin, cos, wind, humidity = world["features"][_OUTLOOK].reshape(len(_LEADS), -1).T
    ahead = (np.arange(rows) - HISTORY_ROWS) * SKY_ROW_MINUTES - world["fire"]["now"]
    faster, turn = _drift(ahead, generator, count) * (not world["day"]["constant"])
    skies = np.zeros((count, rows), SKY)
    for name in ("temperature", "rain", "cloud"):
        skies[name] = air[name]
    skies["humidity"] = np.interp(ahead, _LEADS, 0.3 + 0.25 * humidity)
    skies["wind"] = np.interp(ahead, _LEADS, wind * WIND_UNIT) * np.exp(DRIFT_SPEED * faster)
    skies["wind_from"] = np.interp(ahead, _LEADS, _unwrapped(np.arctan2(sin, cos)))
    skies["wind_from"] += DRIFT_DIRECTION * turn
    return [Future(int(generator.bit_generator.random_raw()), sky) for sky in skies]


def _unwrapped(angles: np.ndarray) -> np.ndarray:
    """`np.unwrap` takes as long as two steps, and is seldom needed."""
    listed = angles.tolist()
    return angles if max(listed) - min(listed) < 3.0 else np.unwrap(angles)


def _drift(ahead: np.ndarray, generator: np.random.Generator, count: int) -> np.ndarray:
    """Two drifts a future, as in generated weather, that start from nothing now."""
    memory = math.exp(-SKY_ROW_MINUTES / DRIFT_MINUTES)
    drift = generator.standard_normal((len(ahead), 2, count)) * math.sqrt(1.0 - memory**2)
    drift[ahead <= 0] = 0.0
    # Each row is its own shock plus `memory` times the row before, summed here without a loop.
    faded = memory ** np.arange(len(ahead))
    return (drift.transpose(1, 2, 0) / faded).cumsum(axis=-1) * faded
