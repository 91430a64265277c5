"""A user's files and choices, as the arguments of the wildfire."""

import warnings
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from backburn.kit.errors import InputError
from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.land.scenario import Scenario, ShortWeather
from backburn.wildfire.land.weather import Weather

_BELONGS_TO = {
    "start": "weather",
    "crop": "landscape",
    "coarsen": "landscape",
    "fuel_models": "landscape",
}


@dataclass(frozen=True, kw_only=True)
class Inputs:
    """Each is None unless it was given."""

    landscape: Path | None = None
    crop: tuple[int, int, int, int] | None = None
    coarsen: int | None = None
    fuel_models: Path | None = None
    weather: Path | None = None
    start: str | None = None
    scenario: Path | None = None
    ignitions: list[Cell] | None = None
    minutes: int | None = None
    arguments: dict[str, Any] = field(default_factory=dict)  # from --arg, for any environment

    def __post_init__(self) -> None:
        for name, owner in _BELONGS_TO.items():
            if getattr(self, name) is not None and getattr(self, owner) is None:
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
        arguments: dict[str, Any] = {"ignitions": self.ignitions, "minutes": self.minutes}
        if self.landscape is not None:
            arguments["landscape"] = Landscape.read(
                self.landscape,
                fuel_models=self.fuel_models,
                crop=self.crop,
                coarsen=1 if self.coarsen is None else self.coarsen,
            )
        if self.weather is not None:
            arguments["weather"] = Weather.read(self.weather, start=self.start)
        if self.scenario is not None:
            with warnings.catch_warnings():
                # The report checks this itself, as options may replace the weather or the limit.
                warnings.simplefilter("ignore", ShortWeather)
                arguments["scenario"] = Scenario.read(self.scenario)
        return self.arguments | {name: v for name, v in arguments.items() if v is not None}


def _option(name: str) -> str:
    return "--ignition" if name == "ignitions" else f"--{name.replace('_', '-')}"
