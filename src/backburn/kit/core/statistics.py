"""95% bootstrap intervals (BCa; Efron 1987) for means, ratios of sums and paired differences.

Whole episodes are resampled, from a fixed seed, so the same data give the same interval.
"""

import math
from collections.abc import Callable
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
RESAMPLES = 5000
_DRAWS_AT_ONCE = 2**18
_NORMAL = NormalDist()

Interval = tuple[float, float]


def estimate(values: ArrayLike, denominators: ArrayLike | None = None) -> float:
    """The mean of `values`, or their sum over that of `denominators`."""
    return float(_ratio(_rows(values, denominators).sum(axis=1)))


def interval(values: ArrayLike, denominators: ArrayLike | None = None) -> Interval:
    """The interval of `estimate`. With one value it is that value."""
    return _bootstrap(_rows(values, denominators), _ratio)


def paired_interval(
    first: ArrayLike,
    second: ArrayLike,
    first_denominators: ArrayLike | None = None,
    second_denominators: ArrayLike | None = None,
) -> Interval:
    """The interval of the first estimate less the second, where entry i of each is one seed."""
    rows = np.concatenate([_rows(first, first_denominators), _rows(second, second_denominators)])
    return _bootstrap(rows, lambda sums: _ratio(sums[:2]) - _ratio(sums[2:]))


def _rows(values: ArrayLike, denominators: ArrayLike | None) -> np.ndarray:
    top = np.asarray(values, float)
    return np.stack([top, np.ones_like(top) if denominators is None else np.asarray(denominators)])


def _ratio(sums: np.ndarray) -> np.ndarray:
    return sums[0] / sums[1]


def _bootstrap(rows: np.ndarray, of_sums: Callable[[np.ndarray], np.ndarray]) -> Interval:
    totals = rows.sum(axis=1)
    value = float(of_sums(totals))
    if rows.shape[1] < 2:
        return value, value
    resampled = of_sums(_resampled_sums(rows))
    rounding = 1e-12 * float(np.abs(resampled).max())
    if np.ptp(resampled) <= rounding:
        return value, value

    below = (np.mean(resampled < value - rounding) + np.mean(resampled <= value + rounding)) / 2
    bias = _NORMAL.inv_cdf(min(max(float(below), 1 / RESAMPLES), 1 - 1 / RESAMPLES))
    left_out = of_sums(totals[:, None] - rows)
    influence = left_out.mean() - left_out
    influence /= np.abs(influence).max() or 1
    acceleration = np.sum(influence**3) / (6 * np.sum(influence**2) ** 1.5 or 1)

    reach = _NORMAL.inv_cdf((1 + CONFIDENCE) / 2)
    shifted = (bias - reach, bias + reach)
    levels = [_NORMAL.cdf(bias + z / (1 - acceleration * z)) for z in shifted]
    low, high = np.quantile(resampled, levels)
    return min(float(low), value), max(float(high), value)


def _resampled_sums(rows: np.ndarray) -> np.ndarray:
    count = rows.shape[1]
    generator = np.random.default_rng(0)
    sums = np.empty((len(rows), RESAMPLES))
    at_once = max(1, _DRAWS_AT_ONCE // count)
    for start in range(0, RESAMPLES, at_once):
        picks = generator.integers(count, size=(min(at_once, RESAMPLES - start), count))
        sums[:, start : start + at_once] = [row[picks].sum(axis=1) for row in rows]
    return sums


def seed_reach(estimates: ArrayLike) -> float:
    """Half the width of Student's interval for the mean of a method's training seeds."""
    values = np.asarray(estimates, float)
    if len(values) < 2:
        return 0.0
    # With t = √df tan(angle), the density of the angle goes as its cosine to the power df - 1.
    angles = np.linspace(0, math.pi / 2, 20_001)
    density = np.cos((angles[1:] + angles[:-1]) / 2) ** (len(values) - 2)
    angle = np.interp(CONFIDENCE, density.cumsum() / density.sum(), angles[1:])
    return float(
        math.sqrt(len(values) - 1) * math.tan(angle) * values.std(ddof=1) / math.sqrt(len(values))
    )


def widened(value: float, bounds: Interval, *reaches: float) -> Interval:
    """An interval with further, independent doubts, added as squares (Zou and Donner 2008)."""
    if not any(reaches):
        return bounds
    return value - math.hypot(value - bounds[0], *reaches), value + math.hypot(
        bounds[1] - value, *reaches
    )


def round_step(least: float) -> float:
    """The least of 1, 2, 5, 10, 20 and so on that is this large."""
    decade = 10.0 ** math.floor(math.log10(least))
    return next(step * decade for step in (1, 2, 5, 10) if step * decade >= least)
