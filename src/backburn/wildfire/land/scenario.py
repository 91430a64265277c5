"""Everything that a user can fix about an incident. What is left as None is chosen for them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.land.weather import Weather

RESOURCE_NAMES = ("crew", "engine", "helicopter", "tanker", "dozer", "smokejumpers")
MAX_UNITS = 64
MAX_BASES = 8
MAX_STRUCTURES = 30_000
MAX_MINUTES = 7 * 24 * 60


@dataclass(frozen=True)
class Structure:
    cell: Cell
    value: float = 1.0  # in typical houses
    name: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Scenario:
    landscape: Landscape
    weather: Weather | None = None
    ignitions: tuple[Cell, ...] | None = None
    structures: tuple[Structure, ...] | None = None
    bases: tuple[Cell, ...] | None = None
    fleet: Mapping[str, int] | None = None  # units of each of RESOURCE_NAMES; one left out is 0
    minutes: int | None = None  # the time limit
    name: str = ""
    files: tuple[Path, ...] = ()  # every file that it was read from
