"""Patchy ground beside the brute-force search."""

from dataclasses import dataclass

import numpy as np

from backburn.wildfire import simulate
from benchmarks.truth import fires
from benchmarks.truth.search import Ellipses, least_time

MIXES = {
    "grass and shrub": (102, 122, 121),
    "grass, shrub and litter": (102, 122, 142, 183),
    "grass and 20% rock": (102, 102, 102, 102, 99),
}


@dataclass(frozen=True)
class Pair:
    ours: np.ndarray  # arrival times, inf past the end
    other: np.ndarray

    @property
    def sorensen(self) -> float:
        return fires.sorensen(np.isfinite(self.ours), np.isfinite(self.other))

    @property
    def area_ratio(self) -> float:
        return float(np.isfinite(self.ours).sum() / np.isfinite(self.other).sum())

    @property
    def lateness(self) -> float:
        """The median of our arrival time over the other's, less one."""
        both = np.isfinite(self.ours) & np.isfinite(self.other) & (self.other > 0)
        return float(np.median(self.ours[both] / self.other[both]) - 1.0)


def compare(
    mix: tuple[int, ...], patch: int, seed: int, *, side: int = 120, as_readings: bool = False
) -> Pair:
    """Random squares of `patch` cells in a 2.5 m/s wind, until a quarter of the map burns."""
    random = np.random.default_rng(seed)
    fuel = random.choice(mix, (side // patch, side // patch)).repeat(patch, 0).repeat(patch, 1)
    wind, wind_from = 2.5, random.uniform(0.0, 360.0)
    x, y = fires.downwind(wind_from)
    row, column = round(side * (0.5 - 0.35 * y)), round(side * (0.5 - 0.35 * x))
    fuel[row - 1 : row + 2, column - 1 : column + 2] = mix[0]
    land = fires.flat(fuel)
    best = least_time(Ellipses.on_flat(land, wind, wind_from), (row, column), np.inf)
    minutes = float(np.sort(best, axis=None)[best.size // 4])
    sky = fires.steady(wind, wind_from)
    if as_readings:
        sky = fires.readings(np.zeros(1), np.array([wind]), np.array([wind_from]))
    ours = simulate(land, sky, [(row, column)], minutes, airflow=False, spotting=False)
    return Pair(ours, np.where(best <= minutes, best, np.inf))
