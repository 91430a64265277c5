"""A user's files and choices, as the arguments of the wildfire."""

import warnings
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from backburn.kit.errors import InputError
from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.land.scenario import Scenario, ShortWeather
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.task.settings import changed_land

_OF_LAND = ("crop", "coarsen", "fuel_models", "fuel_map", "roads", "barriers", "water")
_OF_WEATHER = (
    "start",
    "moisture",
    "live_moisture",
    "foliar_moisture",
    "units",
    "wind_grids",
    "first_band",
)
_DRAWN = ("roads", "barriers", "water")  # these also go with a scenario
_BELONGS_TO = dict.fromkeys(_OF_LAND, "landscape") | dict.fromkeys(_OF_WEATHER, "weather")


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """Each is None unless it was given."""

    landscape: Path | None = None
    crop: tuple[int, int, int, int] | None = None
    coarsen: int | None = None
    fuel_models: Path | None = None
    fuel_map: Path | dict[str, str] | None = None
    roads: Path | None = None
    barriers: Path | None = None
    water: Path | None = None
    structures: Path | None = None
    weather: Path | None = None
    start: str | None = None
    moisture: Path | tuple[float, ...] | None = None
    live_moisture: tuple[float, ...] | None = None
    foliar_moisture: float | None = None
    units: dict[str, str] | None = None
    wind_grids: Path | None = None
    first_band: str | None = None
    scenario: Path | None = None
    ignitions: list[Cell | Path] | None = None
    minutes: int | None = None
    arguments: dict[str, Any] = field(default_factory=dict)  # from --arg, for any environment

    def __post_init__(self) -> None:
        for name, owner in _BELONGS_TO.items():
            is_owned = getattr(self, owner) is not None or (self.scenario and name in _DRAWN)
            if getattr(self, name) is not None and not is_owned:
                raise InputError(f"{_option(name)}: it applies to {_option(owner)}; give that too")
        for name in self._given():
            if name in self.arguments:
                raise InputError(f"--arg {name}: {_option(name)} gives it too; keep one of them")

    def options_given(self) -> list[str]:
        return [_option(name) for name in self._given()]

    def _given(self) -> list[str]:
        names = (each.name for each in fields(self) if each.name != "arguments")
        return [name for name in names if getattr(self, name) is not None]

    def read(self) -> dict[str, Any]:
        arguments = self._values(("ignitions", "structures", "minutes"))
        if self.landscape is not None:
            arguments["landscape"] = Landscape.read(self.landscape, **self._values(_OF_LAND))
        else:
            arguments |= self._values(_DRAWN)
        if self.weather is not None:
            arguments["weather"] = Weather.read(self.weather, **self._values(_OF_WEATHER))
        if self.scenario is not None:
            with warnings.catch_warnings():
                # The report checks this itself, as options may replace the weather or the limit.
                warnings.simplefilter("ignore", ShortWeather)
                arguments["scenario"] = Scenario.read(self.scenario)
        return self.arguments | arguments

    def as_scenario(self) -> Scenario:
        """For a burn, which has no task."""
        if (source := self.landscape or self.scenario) is None:
            raise InputError("--landscape: a burn needs it, or a --scenario")
        given = self.read()
        drawn = {name: given.pop(name) for name in _DRAWN if name in given}
        if (scenario := given.pop("scenario", None)) is None:
            return Scenario(**given, name=_name_of(source))
        if drawn:
            given["landscape"] = changed_land(scenario.landscape, drawn)
        return replace(scenario, **given)

    def _values(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}


def _name_of(landscape: Path) -> str:
    path = landscape.absolute()
    return path.parent.name if path.stem.lower() == "landscape" else path.stem


def _option(name: str) -> str:
    return "--ignition" if name == "ignitions" else f"--{name.replace('_', '-')}"
