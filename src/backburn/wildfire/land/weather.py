"""Weather as a table over time."""

import copy
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from backburn.kit.core.arguments import number
from backburn.kit.errors import InputError, quote
from backburn.wildfire.land.quantities import LIMITS, SUMMER_AFTERNOON, interpolate_direction

# Dead 1 h, 10 h and 100 h, live herbaceous and live woody, as fractions of dry weight.
Moisture = tuple[float, float, float, float, float]

_WETTEST = {"1 h": 1.0, "10 h": 1.0, "100 h": 1.0, "herbaceous": 5.0, "woody": 5.0}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Weather:
    """Readings over time. Every column is a float64 array of one length, with no gaps."""

    minutes: np.ndarray  # since `start`, rising; readings before the start are negative
    temperature: np.ndarray  # °C
    humidity: np.ndarray  # fraction
    wind: np.ndarray  # m/s in the open at 10 m, or at midflame height if `midflame`
    wind_from: np.ndarray  # degrees clockwise from north
    rain: np.ndarray  # mm/h
    cloud: np.ndarray  # fraction
    start: datetime  # local time at which the fire starts; in UTC until a Scenario places it
    elevation: float | None = None  # m, of the station
    moisture: Moisture | None = None  # at the start; None: from the readings
    constant: bool = False  # moisture stays as given, everywhere
    midflame: bool = False
    files: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        minutes = _column("minutes", self.minutes)
        if (np.diff(minutes) <= 0).any():
            raise InputError("minutes must rise from each reading to the next")
        object.__setattr__(self, "minutes", minutes)
        for name, (low, high, unit) in LIMITS.items():
            values = _column(name, getattr(self, name))
            if len(values) not in (1, len(minutes)):
                raise InputError(f"{name} has {len(values)} values, and minutes {len(minutes)}")
            if name == "wind_from":
                values = values % 360 % 360  # twice, as a hair below 0 comes out as 360
            if len(outside := values[(values < low) | (values > high)]):
                raise InputError(f"{name} must be {low:g} to {high:g} {unit}, not {outside[0]:g}")
            object.__setattr__(self, name, np.broadcast_to(values, minutes.shape).copy())
        if not isinstance(self.start, datetime):
            raise InputError(f"start must be a datetime, not {quote(self.start)}")
        if self.elevation is not None:
            object.__setattr__(
                self, "elevation", number("elevation", self.elevation, -500, 9000, "m")
            )
        if self.moisture is not None or self.constant:
            object.__setattr__(self, "moisture", check_moisture(self.moisture))

    def __repr__(self) -> str:
        return (
            f"<Weather from {self.start:%Y-%m-%d %H:%M}: {len(self.minutes)} readings, "
            f"wind {self.wind.min():.3g} to {self.wind.max():.3g} m/s>"
        )

    @classmethod
    def steady(
        cls,
        *,
        wind: float | None = None,
        midflame_wind: float | None = None,
        wind_from: float = 270,
        moisture: Iterable[float] = (0.06, 0.07, 0.08, 0.6, 0.9),
    ) -> "Weather":
        """Weather in which nothing drifts.

        Give `wind`, in m/s in the open at 10 m, or `midflame_wind`; with neither it is calm.
        `wind_from` is in degrees clockwise from north. `moisture` is five fractions of dry
        weight: dead 1 h, 10 h and 100 h, live herbaceous and live woody.
        """
        if wind is not None and midflame_wind is not None:
            raise InputError("give wind (in the open at 10 m) or midflame_wind, not both")
        name, speed = ("wind", wind) if midflame_wind is None else ("midflame_wind", midflame_wind)
        speed = 0.0 if speed is None else number(name, speed, *LIMITS["wind"])
        return cls(
            minutes=np.zeros(1),
            # A dry summer afternoon. With moisture fixed, the air does not change the spread.
            temperature=np.array([25.0]),
            humidity=np.array([0.25]),
            wind=np.array([speed]),
            wind_from=np.array([number("wind_from", wind_from)]),
            rain=np.zeros(1),
            cloud=np.zeros(1),
            start=SUMMER_AFTERNOON,
            moisture=check_moisture(moisture),
            constant=True,
            midflame=midflame_wind is not None,
        )

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        start: datetime | date | time | str | None = None,
        moisture: Iterable[float] | None = None,
        units: Mapping[str, str] | None = None,
    ) -> "Weather":
        """Read a FARSITE or FlamMap `.wxs` file, or a station's CSV.

        The fire starts at `start`, such as "2025-01-07 10:30", or else at the first reading.
        `moisture` is the five fuel moistures at that time, as in `steady`. `units` states what
        the file does not, by column or quantity: `{"Temp": "F", "wind": "mph at 20 ft"}`.
        """
        from backburn.wildfire.files.weather import read_readings

        if not isinstance(path, str | os.PathLike):
            raise InputError(f"a weather file is given by its path, not {quote(path)}")
        file = Path(os.path.expanduser(path))
        return cls(
            **read_readings(file, start, {} if units is None else units),
            moisture=None if moisture is None else check_moisture(moisture),
            files=(file,),
        )

    def at(self, minutes: ArrayLike) -> "Weather":
        """The readings interpolated to other times; the first and last hold beyond the ends.

        The wind turns the short way round, and keeps its direction into and out of a calm.
        """
        times = _column("minutes", minutes)
        columns = {name: np.interp(times, self.minutes, getattr(self, name)) for name in LIMITS}
        columns["wind_from"] = interpolate_direction(times, self.minutes, self.wind_from, self.wind)
        sampled = copy.copy(self)  # not `replace`: the times may come in any order
        vars(sampled).update(columns, minutes=times)
        return sampled


def check_moisture(moisture: object) -> Moisture:
    """Five fuel moistures as floats, or an error that says which one is wrong."""
    try:
        values = [] if isinstance(moisture, str | Mapping) else list(moisture)  # type: ignore
    except TypeError:
        values = []
    if len(values) != len(_WETTEST):
        raise InputError(
            f"moisture must be five fractions ({', '.join(_WETTEST)}), not {quote(moisture)}"
        )
    hour, ten_hour, hundred_hour, herbaceous, woody = (
        number(f"{name} moisture", value, 0, wettest, "a fraction: 6% is 0.06")
        for (name, wettest), value in zip(_WETTEST.items(), values, strict=True)
    )
    return hour, ten_hour, hundred_hour, herbaceous, woody


def _column(name: str, values: ArrayLike) -> np.ndarray:
    try:
        column = np.array(values, np.float64, ndmin=1)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be numbers, not {quote(values)}") from None
    if column.ndim != 1 or not column.size or not np.isfinite(column).all():
        raise InputError(f"{name} must be a list of finite numbers, not {quote(values)}")
    return column
