"""Fires on flat, uniform ground, whose shape is known exactly."""

from dataclasses import dataclass

import numpy as np

from backburn.wildfire import simulate, surface_fire
from benchmarks.truth import fires

DIRECTIONS = np.arange(48) * 7.5
RATIOS = (1.0, 1.5, 2.0, 3.0, 4.0)
GRASS, LITTER = 102, 183  # one of the faster fuels, and one some twenty times slower


@dataclass(frozen=True)
class Outline:
    burned: np.ndarray
    exact: np.ndarray
    head_error: float  # of the furthest run downwind, as a fraction

    @property
    def iou(self) -> float:
        return fires.iou(self.burned, self.exact)

    @property
    def area_error(self) -> float:
        return float(self.burned.sum() / self.exact.sum() - 1.0)


def steady_wind(
    ratio: float,
    wind_from: float,
    *,
    fuel: int = GRASS,
    run: int = 150,
    as_readings: bool = False,
    airflow: bool = False,
) -> Outline:
    """A fire whose head should have run `run` cells, beside the ellipse about its rear focus."""
    wind = fires.wind_for(ratio, fuel)
    minutes = run * fires.CELL_SIZE / surface_fire(fuel, fires.MOISTURE, wind).spread_rate
    sky = fires.steady(wind, wind_from)
    if as_readings:
        sky = fires.readings(np.zeros(1), np.array([wind]), np.array([wind_from]))
    middle = round(1.15 * run)
    south, east = np.mgrid[-middle : middle + 1, -middle : middle + 1]
    land = fires.flat(np.full(east.shape, fuel))
    arrival = simulate(land, sky, [(middle, middle)], minutes, airflow=airflow, spotting=False)
    burned, (x, y) = np.isfinite(arrival), fires.downwind(wind_from)
    ahead, eccentricity = east * x + south * y, np.sqrt(1.0 - ratio**-2)
    exact = np.hypot(east, south) - eccentricity * ahead <= run * (1.0 - eccentricity)
    return Outline(burned, exact, float(ahead[burned].max() / run - 1.0))


def turning_wind(
    ratio: float, wind_from: float, turn: float, *, fuel: int = GRASS, run: int = 150
) -> Outline:
    """The wind turns evenly by `turn` degrees. The exact fire is the sum of each minute's ellipse.

    That sum is convex, and its reach in any direction is the sum of the ellipses' reaches.
    """
    wind = fires.wind_for(ratio, fuel)
    minutes = run * fires.CELL_SIZE / surface_fire(fuel, fires.MOISTURE, wind).spread_rate
    shares = np.linspace(0.0, 1.0, 9)
    sky = fires.readings(shares * minutes, np.array([wind]), wind_from + shares * turn)
    middle = round(1.15 * run)
    south, east = np.mgrid[-middle : middle + 1, -middle : middle + 1]
    land = fires.flat(np.full(east.shape, fuel))
    arrival = simulate(land, sky, [(middle, middle)], minutes, airflow=False, spotting=False)
    burned, exact = np.isfinite(arrival), np.ones(east.shape, bool)

    eccentricity = np.sqrt(1.0 - ratio**-2)
    long_axis = run / (1.0 + eccentricity)
    winds = wind_from + turn * (np.arange(200) + 0.5) / 200
    for facing in np.arange(0.0, 360.0, 2.0):
        off = np.radians(facing - winds)
        reach = eccentricity * np.cos(off) + np.hypot(np.cos(off), np.sin(off) / ratio)
        x, y = fires.downwind(facing)
        exact &= east * x + south * y <= long_axis * reach.mean()
    x, y = fires.downwind(wind_from + turn / 2)
    ahead = east * x + south * y
    return Outline(burned, exact, float(ahead[burned].max() / ahead[exact].max() - 1.0))
