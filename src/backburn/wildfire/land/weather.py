"""Weather as a table over time."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import numpy as np

# Dead 1 h, 10 h and 100 h, live herbaceous and live woody, as fractions of dry weight.
Moisture = tuple[float, float, float, float, float]


@dataclass(frozen=True, eq=False, kw_only=True)
class Weather:
    """Readings over time. Every column is a float64 array of one length, with no gaps."""

    minutes: np.ndarray  # since `start`, rising; readings before the start are negative
    temperature: np.ndarray  # °C
    humidity: np.ndarray  # fraction
    wind: np.ndarray  # m/s in the open at 10 m, or at midflame height if `midflame`
    wind_from: np.ndarray  # degrees clockwise from north
    rain: np.ndarray  # mm/h
    cloud: np.ndarray  # fraction
    start: datetime  # local time at which the fire starts
    elevation: float | None = None  # m, of the station
    moisture: Moisture | None = None  # at the start; None: from the readings
    constant: bool = False  # moisture stays as given, everywhere
    midflame: bool = False
    files: tuple[Path, ...] = ()

    def at(self, minutes: np.ndarray) -> "Weather":
        """The readings interpolated to other times; the first and last hold beyond the ends."""
        raise NotImplementedError
