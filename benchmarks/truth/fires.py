"""Inputs and measures that the studies share."""

from dataclasses import replace

import numpy as np

from backburn.wildfire import Landscape, Weather, surface_fire
from backburn.wildfire.physics.moisture import equilibrium_moisture

CELL_SIZE = 30.0
_TEMPERATURE, _HUMIDITY = 25.0, 0.3
# Dead fuel at rest in that air, so that it stays put even where it is free to drift.
MOISTURE = (*[equilibrium_moisture(_TEMPERATURE, _HUMIDITY)] * 3, 0.6, 0.9)
LAYERS = (
    *("fuel", "elevation", "slope", "aspect"),
    *("canopy_cover", "canopy_height", "canopy_base_height", "canopy_bulk_density"),
)


def flat(fuel: np.ndarray, cell_size: float = CELL_SIZE) -> Landscape:
    return Landscape(fuel=fuel, elevation=np.zeros(fuel.shape), cell_size=cell_size)


def steady(midflame_wind: float, wind_from: float) -> Weather:
    return Weather.steady(midflame_wind=midflame_wind, wind_from=wind_from, moisture=MOISTURE)


def readings(minutes: np.ndarray, midflame_wind: np.ndarray, wind_from: np.ndarray) -> Weather:
    """Weather that the kernel must treat as changing. Under full cloud only its wind does."""
    return replace(
        steady(0.0, 0.0),
        minutes=minutes,
        wind=midflame_wind,
        wind_from=wind_from,
        temperature=np.array([_TEMPERATURE]),
        humidity=np.array([_HUMIDITY]),
        cloud=np.ones(1),
        constant=False,
    )


def wind_for(ratio: float, fuel: int) -> float:
    """The midflame wind (m/s) that gives a length-to-breadth ratio."""
    low, high = 0.0, 20.0
    for _ in range(30):
        middle = (low + high) / 2
        if surface_fire(fuel, MOISTURE, middle).length_to_breadth < ratio:
            low = middle
        else:
            high = middle
    return low


def downwind(wind_from: float) -> tuple[float, float]:
    """A unit vector, east and south."""
    return -np.sin(np.radians(wind_from)), np.cos(np.radians(wind_from))


def subdivide(land: Landscape, factor: int) -> Landscape:
    """The same ground, each cell cut into `factor` × `factor` equal ones."""
    layers = {
        name: values.repeat(factor, 0).repeat(factor, 1)
        for name in LAYERS
        if (values := getattr(land, name)) is not None
    }
    return Landscape(**layers, cell_size=land.cell_size / factor, latitude=land.latitude)


def ignition_near(land: Landscape, down: float, across: float) -> tuple[int, int]:
    """The cell nearest to a share of the map's height and width that has only fuel around it."""
    clear = np.lib.stride_tricks.sliding_window_view(land.fuel > 100, (5, 5)).all(axis=(2, 3))
    cells = np.argwhere(clear) + 2
    away = np.hypot(*(cells - np.multiply(land.shape, (down, across))).T)
    row, column = cells[away.argmin()].tolist()
    return row, column


def iou(first: np.ndarray, second: np.ndarray) -> float:
    return float((first & second).sum() / (first | second).sum())


def sorensen(first: np.ndarray, second: np.ndarray) -> float:
    return float(2 * (first & second).sum() / (first.sum() + second.sum()))
