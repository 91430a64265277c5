"""Everything that a user can fix about an incident. What is left as None is chosen for them."""

import os
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta, timezone
from functools import partial
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.core.arguments import whole
from backburn.kit.errors import InputError, InputWarning, did_you_mean, label, quote, within
from backburn.wildfire.land.fuels import UNBURNABLE
from backburn.wildfire.land.landscape import Cell, Landscape, is_path, names_a_file
from backburn.wildfire.land.places import (
    Ignitions,
    base_cell,
    burned_behind,
    centre_in_degrees,
    each,
    find_cell,
    ignition_cell,
)
from backburn.wildfire.land.weather import Weather

STANDARD_CLASSES = ("crew", "engine", "helicopter", "tanker", "dozer", "smokejumpers")
MAX_UNITS = 64
MAX_BASES = 8
MAX_STRUCTURES = 30_000
MAX_STRUCTURE_VALUE = 10_000
MAX_MINUTES = 7 * 24 * 60


class ShortWeather(InputWarning):
    """A scenario's weather ends before its time limit."""


@dataclass(frozen=True)
class Structure:
    cell: Cell
    value: float = 1.0  # in typical houses
    name: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Scenario:
    """An incident's land, and whatever else about it is not to be left to chance.

    A place is a (row, column), or a mapping with `longitude` and `latitude`. A structure is a
    `Structure`, a place, or a place's mapping with a `value` and a `name`. `landscape`, `weather`,
    `ignitions` and `structures` may be the paths of files.
    """

    landscape: Landscape
    weather: Weather | None = None
    ignitions: tuple[Cell, ...] | None = None
    structures: tuple[Structure, ...] | None = None
    bases: tuple[Cell, ...] | None = None
    fleet: Mapping[str, int] | None = None  # units of each class; one left out is 0
    minutes: int | None = None  # the time limit
    name: str = ""
    files: tuple[Path, ...] = ()  # every file that it was read from
    # As for `gym.make`, which checks it.
    task: Mapping[str, Any] | Path | None = field(default=None, metadata={"describe_if": bool})

    def __post_init__(self) -> None:
        land = _given_or_read("landscape", self.landscape, Landscape)._as_edited()
        files = [*self.files, *land.files]
        checked: dict[str, Any] = {"landscape": land, "name": label(self.name)}
        if self.weather is not None:
            weather = _given_or_read("weather", self.weather, Weather)
            with within("weather"):
                replace(weather)  # its arrays may have been edited since they were checked
            checked["weather"] = in_local_time(weather, land)
            files += weather.files
        if self.ignitions is not None:
            checked["ignitions"] = _ignitions(land, self.ignitions, files)
        if self.bases is not None:
            cells = each("bases", self.bases, partial(base_cell, land), MAX_BASES)
            checked["bases"] = _at_least_one("bases", cells)
        if self.structures is not None:
            listed: object = self.structures
            if isinstance(listed, Structure):
                listed = [listed]
            elif isinstance(listed, str | os.PathLike):
                from backburn.wildfire.files.structures import read_structures

                listed = read_structures(Path(os.path.expanduser(listed)), land, files)
            check = partial(_structure, land)
            checked["structures"] = each("structures", listed, check, MAX_STRUCTURES)
        if self.task is not None:
            checked["task"] = task = task_or_path(self.task)
            files += [task] if isinstance(task, Path) else []
        if self.fleet is not None:
            # A task may add classes, so with one the names wait for the environment.
            known = STANDARD_CLASSES if self.task is None else None
            checked["fleet"] = checked_fleet(self.fleet, known)
        if self.minutes is not None:
            checked["minutes"] = checked_minutes(self.minutes)
        vars(self).update(checked, files=tuple(dict.fromkeys(map(Path, files))))

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Scenario":
        """Read a scenario's TOML file, and the files that it names."""
        from backburn.wildfire.files.scenario import read_fields

        if not isinstance(path, str | os.PathLike):
            raise InputError(f"a scenario is given by its path, not {quote(path)}")
        file = Path(os.path.expanduser(path))
        fields = read_fields(file)
        try:
            scenario = cls(**fields)
        except InputError as error:
            raise InputError(f"{file}: {error}") from None
        weather, minutes = scenario.weather, scenario.minutes
        if weather and minutes and not weather._is_steady and weather.minutes[-1] < minutes:
            warnings.warn(
                f"{file}: the weather ends at minute {weather.minutes[-1]:.0f} of {minutes}; "
                "its last reading holds from there",
                ShortWeather,
                stacklevel=2,
            )
        return scenario


def in_local_time(weather: Weather, land: Landscape) -> Weather:
    """The weather with its start on the landscape's clock, by which the sun rises and sets."""
    if weather._lacks_zone:
        _warn(
            f"{weather.files[0]}: its times have no zone, and are taken as local; "
            "give units={'time': 'UTC'} or units={'time': 'local'} to say which they are"
        )
        return replace(weather, _lacks_zone=False)
    if weather.start.tzinfo is None:
        return weather
    start = weather.start
    if not start.utcoffset():
        if (zone := zone_of(land)) is None:
            _warn(
                f"{weather.files[0] if weather.files else 'weather'}: its times are UTC and the "
                "landscape has no projection, so they are taken as local; give a start with "
                "the local offset, such as '2025-01-31 13:00-08:00'"
            )
        else:
            start = start.astimezone(zone)
    return replace(weather, start=start.replace(tzinfo=None))


def zone_of(land: Landscape) -> timezone | None:
    """By its longitude alone, and with no summer time."""
    longitude = centre_in_degrees(land)[0]
    if np.isnan(longitude):
        return None
    return timezone(timedelta(hours=round(((longitude + 180) % 360 - 180) / 15)))


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)


def _given_or_read(field: str, given: object, kind: type[Landscape] | type[Weather]) -> Any:
    if isinstance(given, str | os.PathLike):
        return kind.read(given)
    if not isinstance(given, kind):
        raise InputError(f"{field}: needs a {kind.__name__} or a file's path, not {quote(given)}")
    return given


def _ignitions(land: Landscape, given: Any, files: list[Path]) -> tuple[Cell, ...]:
    """Places, vector files, or a list of both."""
    items = [given] if is_path(given) else given
    burned = [burned_behind(given)]
    if isinstance(items, list | tuple) and any(map(names_a_file, items)):
        from backburn.wildfire.files.vectors.fires import read_ignitions

        paths, given = filter(names_a_file, items), [i for i in items if not names_a_file(i)]
        for path in paths:
            read = read_ignitions(Path(os.path.expanduser(path)), land, files)
            given += read
            burned.append(read.burned)
    cells = each("ignitions", given, partial(ignition_cell, land), land.fuel.size)
    cells, behind = _at_least_one("ignitions", cells), np.unique(np.vstack(burned), axis=0)
    if not len(behind):
        return cells
    if (behind >= land.shape).any():
        raise InputError("ignitions: its perimeter was drawn on another landscape")
    return Ignitions.behind(cells, behind[~np.isin(land.fuel[*behind.T], UNBURNABLE)])


def _at_least_one(field: str, cells: tuple[Cell, ...]) -> tuple[Cell, ...]:
    if not cells:
        raise InputError(f"{field}: the list is empty; leave it out to have one chosen")
    return tuple(dict.fromkeys(cells))


def _structure(land: Landscape, given: object) -> Structure:
    fields = vars(given) if isinstance(given, Structure) else given
    if not isinstance(fields, Mapping):
        return Structure(find_cell(land, fields))
    value: Any = fields.get("value", 1.0)
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not is_number or not 0 <= value <= MAX_STRUCTURE_VALUE:
        raise InputError(
            f"value: {quote(value)} is not a number from 0 to {MAX_STRUCTURE_VALUE:,}; "
            "a typical house is 1"
        )
    cell = find_cell(land, fields, ("value", "name"))
    return Structure(cell, float(value), label(fields.get("name") or ""))


def task_or_path(given: object) -> Mapping[str, Any] | Path:
    if isinstance(given, Mapping):
        return given
    # What `--arg` could not read as a mapping arrives as text.
    if isinstance(given, str | os.PathLike) and os.fspath(given).strip()[:1] not in ("", "{"):
        return Path(os.path.expanduser(given))
    raise InputError(
        f'task: give a Task, a mapping such as {{"size": 40}} or a TOML file, not {quote(given)}'
    )


def checked_minutes(given: object) -> int:
    return _count("minutes", given, 1, MAX_MINUTES)


def checked_fleet(given: object, known: Collection[str] | None) -> dict[str, int]:
    if not isinstance(given, Mapping):
        raise InputError(f"fleet: needs counts such as {{'crew': 2}}, not {quote(given)}")
    for name in given:
        if known is not None and name not in known:
            raise InputError(f"fleet: unknown resource {quote(name)}; {did_you_mean(name, known)}")
    fleet = {name: _count(f"fleet.{name}", given[name], 0, MAX_UNITS) for name in given}
    if (units := sum(fleet.values())) > MAX_UNITS:
        raise InputError(f"fleet: {units} units is past the limit of {MAX_UNITS}")
    return fleet


def _count(field: str, given: object, low: int, high: int) -> int:
    count = whole(field, given) if isinstance(given, Real) else None
    if count is None or not low <= count <= high:
        raise InputError(f"{field}: {quote(given)} is not a whole number from {low} to {high:,}")
    return count
