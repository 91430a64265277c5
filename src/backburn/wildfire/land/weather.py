"""Weather as a table over time."""

import copy
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from backburn.kit.core.arguments import number, whole
from backburn.kit.errors import InputError, quote, within
from backburn.wildfire.land.landscape import IF_GIVEN, is_path, names_a_file
from backburn.wildfire.land.quantities import (
    DRY_AFTERNOON,
    LIMITS,
    SUMMER_AFTERNOON,
    interpolate_direction,
)
from backburn.wildfire.land.weather_grids import WeatherGrids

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
    # For the fuel models that do not start with `moisture`.
    moisture_by_fuel: Mapping[int, Moisture] | None = field(default=None, metadata=IF_GIVEN)
    # Herbaceous and woody, where dead fuel is to follow the readings. It comes before `moisture`.
    live_moisture: tuple[float, float] | None = field(default=None, metadata=IF_GIVEN)
    foliar_moisture: float | None = field(default=None, metadata=IF_GIVEN)  # fraction; None: 1
    _grids: WeatherGrids | None = field(default=None, metadata=IF_GIVEN)
    _lacks_zone: bool = field(default=False, metadata={"describe_if": lambda _: False})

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
        if self.moisture_by_fuel is not None:
            if self.moisture is None or not isinstance(self.moisture_by_fuel, Mapping):
                raise InputError("moisture_by_fuel: needs a mapping, and `moisture` for the others")
            with within("moisture_by_fuel"):
                own = {whole("", k): check_moisture(v) for k, v in self.moisture_by_fuel.items()}
            object.__setattr__(self, "moisture_by_fuel", own)
        if self.live_moisture is not None:
            if not isinstance(self.live_moisture, list | tuple) or len(self.live_moisture) != 2:
                raise InputError("live_moisture: needs two fractions, herbaceous and woody")
            live = check_moisture((0, 0, 0, *self.live_moisture))[3:]
            object.__setattr__(self, "live_moisture", live)
        if self.foliar_moisture is not None:
            foliar = number("foliar_moisture", self.foliar_moisture, 0, 5, "a fraction: 90% is 0.9")
            object.__setattr__(self, "foliar_moisture", foliar)

    @property
    def _live(self) -> tuple[float, float] | None:
        return self.live_moisture or (self.moisture and self.moisture[3:])

    @property
    def _is_steady(self) -> bool:
        return self.constant and not (np.ptp(self.wind) or np.ptp(self.wind_from) or self._moves)

    @property
    def _moves(self) -> bool:
        return self._grids is not None and len(self._grids.minutes) > 1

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
        moisture: Iterable[float] | os.PathLike[str] | str = (0.06, 0.07, 0.08, 0.6, 0.9),
    ) -> "Weather":
        """Weather in which nothing drifts.

        Give `wind`, in m/s in the open at 10 m, or `midflame_wind`; with neither it is calm.
        `wind_from` is in degrees clockwise from north. `moisture` is five fractions of dry
        weight: dead 1 h, 10 h and 100 h, live herbaceous and live woody. Or it is a `.fms` file.
        """
        if wind is not None and midflame_wind is not None:
            raise InputError("give wind (in the open at 10 m) or midflame_wind, not both")
        name, speed = ("wind", wind) if midflame_wind is None else ("midflame_wind", midflame_wind)
        speed = 0.0 if speed is None else number(name, speed, *LIMITS["wind"])
        return cls(
            minutes=np.zeros(1),
            **DRY_AFTERNOON,  # type: ignore[arg-type]
            wind=np.array([speed]),
            wind_from=np.array([number("wind_from", wind_from)]),
            start=SUMMER_AFTERNOON,
            **_moisture_fields(moisture),
            constant=True,
            midflame=midflame_wind is not None,
        )

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        start: datetime | date | time | str | None = None,
        moisture: Iterable[float] | os.PathLike[str] | str | None = None,
        units: Mapping[str, str] | None = None,
        live_moisture: tuple[float, float] | None = None,
        foliar_moisture: float | None = None,
        wind_grids: str | os.PathLike[str] | None = None,
        first_band: datetime | str | None = None,
    ) -> "Weather":
        """Read a station's CSV, FARSITE's weather files, or a folder of grids.

        The fire starts at `start`, such as "2025-01-07 10:30", or else at the first reading.
        `moisture` is that at the start, as in `steady`; with `live_moisture` alone, dead fuel
        follows the readings. `units` states what the file does not, by column or quantity:
        `{"Temp": "F", "wind": "mph at 20 ft"}`. `wind_grids` are WindNinja's, to steer a station's
        wind. `first_band` is the time of the first of hourly grids.
        """
        from backburn.wildfire.files.weather import Request, read_weather

        for given in (path, wind_grids or ""):
            if not is_path(given):
                raise InputError(f"a weather file is given by its path, not {quote(given)}")
        file = Path(os.path.expanduser(path))
        own: dict[str, Any] = {"files": ()} if moisture is None else _moisture_fields(moisture)
        grids = None if wind_grids is None else Path(os.path.expanduser(wind_grids))
        request = Request(start, {} if units is None else units, moisture is not None, first_band)
        fields = read_weather(file, request, grids)
        own["files"] = (*fields["files"], *own["files"])
        own["live_moisture"] = live_moisture
        if foliar_moisture is not None:
            own["foliar_moisture"] = foliar_moisture
        with within(file):
            return cls(**fields | own)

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


def _moisture_fields(given: object) -> dict[str, Any]:
    if names_a_file(given):
        from backburn.wildfire.files.weather.fms import read_moistures

        file = Path(os.path.expanduser(given))
        return read_moistures(file) | {"files": (file,)}
    return {"moisture": check_moisture(given), "moisture_by_fuel": None, "files": ()}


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
