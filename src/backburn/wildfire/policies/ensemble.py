"""The planner's weather: futures drawn from all the forecasts that it has heard.

Each forecast errs afresh, so together they say more than the latest does. This is a time-lagged
ensemble, made by Gaussian process regression over the rows of the sky.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from backburn.wildfire.land.climate import DRIFT_DIRECTION, DRIFT_MINUTES, DRIFT_SPEED
from backburn.wildfire.land.state import HISTORY_ROWS, SKY_ROW_MINUTES
from backburn.wildfire.task.command.forecast import DOUBT_MINUTES, LEADS
from backburn.wildfire.task.features import FORECAST_ERROR


class _Belief(NamedTuple):
    """Deviations, in radians or as logarithms."""

    error: float  # of a forecast for an hour ahead
    drift: float
    slow: float  # of changes that last for hours
    by_warmth: float  # for each 10 °C
    is_ratio: bool


_BELIEFS = {
    "wind_from": _Belief(FORECAST_ERROR[0], DRIFT_DIRECTION, 0.6, 0.0, False),
    "wind": _Belief(FORECAST_ERROR[1], DRIFT_SPEED, 0.15, 0.7, True),
    "humidity": _Belief(FORECAST_ERROR[2], 0.01, 0.05, 0.7, True),
}
_SLOW_MINUTES = 600.0
_SLOW_SCALES = (0.5, 1.0, 2.5)  # whichever fits best, as a day may have a front in it or none
_LEAST = 0.05  # m/s, or of humidity: a logarithm needs more than 0
_DOUBTS = np.minimum(LEADS, DOUBT_MINUTES) / 60.0 + 1e-3


class Forecasts:
    def __init__(self) -> None:
        self._heard: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def hear(self, own: Mapping[str, Any], world: int, *, remember: bool = True) -> None:
        """Without a forecast of the wind, the older ones would only mislead."""
        if not remember:
            self._heard.clear()
        now, edition = float(own["fire"]["now"][world]), int(own["fire"]["refreshes"][world])
        self._heard.setdefault(edition, (now + LEADS, own["forecast"][world].copy()))

    def skies(
        self, own: Mapping[str, Any], world: int
    ) -> Callable[[np.random.Generator], np.ndarray]:
        """What draws a sky, which is the true one as far as the present."""
        known = own["sky"][world].copy()
        if own["day"]["constant"][world]:
            return lambda _: known
        minutes = (np.arange(len(known)) - HISTORY_ROWS) * SKY_ROW_MINUTES
        coming = minutes > own["fire"]["now"][world]
        times, told = map(np.concatenate, zip(*self._heard.values(), strict=True))
        heard, row_of = np.unique(np.round(times / SKY_ROW_MINUTES), return_inverse=True)
        heard, weights = heard * SKY_ROW_MINUTES, np.tile(1 / _DOUBTS, len(self._heard))
        total = np.bincount(row_of, weights)

        def pooled(values: np.ndarray) -> np.ndarray:
            return np.bincount(row_of, weights * values) / total

        for name in known.dtype.names:
            known[name][coming] = np.interp(minutes[coming], heard, pooled(told[name]))
        every = np.concatenate([heard, minutes[coming]])
        warmth = np.concatenate([pooled(told["temperature"]), known["temperature"][coming]])
        warmth = (warmth - warmth[: len(heard)].mean()) / 10.0
        fits = {}
        for name, belief in _BELIEFS.items():
            values = pooled(told[name])
            values = np.log(np.maximum(values, _LEAST)) if belief.is_ratio else values
            noise = belief.error**2 / total
            priors = (_covariance(belief, scale, every, warmth) for scale in _SLOW_SCALES)
            prior = min(priors, key=partial(_surprise, values=values, noise=noise))
            fits[name] = _posterior(prior, values, noise)

        def draw(generator: np.random.Generator) -> np.ndarray:
            sky = known.copy()
            for name, (mean, root) in fits.items():
                values = mean + root @ generator.standard_normal(len(mean))
                sky[name][coming] = np.exp(values) if _BELIEFS[name].is_ratio else values
            sky["humidity"] = np.minimum(sky["humidity"], 1.0)
            return sky

        return draw


def _covariance(
    belief: _Belief, scale: float, minutes: np.ndarray, warmth: np.ndarray
) -> np.ndarray:
    apart = np.abs(minutes[:, None] - minutes)
    return (
        1.0  # the level is unknown
        + belief.drift**2 * np.exp(-apart / DRIFT_MINUTES)
        + (scale * belief.slow) ** 2 * np.exp(-apart / _SLOW_MINUTES)
        + belief.by_warmth**2 * np.outer(warmth, warmth)
    )


def _surprise(prior: np.ndarray, values: np.ndarray, noise: np.ndarray) -> float:
    """Minus twice the log likelihood, but for a constant."""
    spread, off = prior[: len(values), : len(values)] + np.diag(noise), values - values.mean()
    return off @ np.linalg.solve(spread, off) + np.linalg.slogdet(spread)[1]


def _posterior(
    prior: np.ndarray, values: np.ndarray, noise: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the rows that follow those measured, and a square root of their covariance."""
    count, level = len(values), values.mean()
    gain = np.linalg.solve(prior[:count, :count] + np.diag(noise), prior[:count, count:]).T
    left = prior[count:, count:] - gain @ prior[:count, count:]
    return level + gain @ (values - level), np.linalg.cholesky(left + 1e-8 * np.eye(len(left)))
