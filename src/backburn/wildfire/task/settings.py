"""The arguments of the environment, checked."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral
from typing import Any

import numpy as np

from backburn.kit.errors import InputError, did_you_mean
from backburn.wildfire.land.landscape import Landscape
from backburn.wildfire.land.scenario import MAX_MINUTES, RESOURCE_NAMES, Scenario
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.task.presets import PRESETS, Preset

SPREAD_MODELS = ("rothermel", "alexandridis")
_CHOICES = {
    "preset": tuple(PRESETS),
    "actions": ("tactical", "grid"),
    "observation": ("map", "features"),
    "spread": SPREAD_MODELS,
}
_Path = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Settings:
    preset: str = "Custom"
    actions: str = "tactical"
    observation: str = "map"
    spread: str = "rothermel"
    wait_minutes: int = 1
    shaping: bool = True
    airflow: bool = True
    spotting: bool = True
    scenario: Scenario | _Path | None = None
    # Each of these overrides the scenario's.
    landscape: Landscape | _Path | None = None
    weather: Weather | _Path | None = None
    ignitions: Iterable[Any] | None = None
    structures: Iterable[Any] | _Path | None = None
    bases: Iterable[Any] | None = None
    fleet: Mapping[str, int] | None = None
    minutes: int | None = None

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Settings":
        known = [field.name for field in fields(cls)]
        for name in arguments:
            if name not in known:
                raise InputError(
                    f"the wildfire has no argument {name!r}; {did_you_mean(name, known)}"
                )
        return cls(**arguments)

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            value = getattr(self, name)
            if not isinstance(value, str) or value not in choices:
                raise InputError(f"{name}: {value!r} is unknown; {did_you_mean(value, choices)}")
        for name in ("shaping", "airflow", "spotting"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise InputError(f"{name}: give True or False, not {getattr(self, name)!r}")
        whole_number("wait_minutes", self.wait_minutes, MAX_MINUTES)

    @property
    def makes_land(self) -> bool:
        return self.scenario is None and self.landscape is None

    def resolve(self) -> tuple[Preset, Scenario]:
        """The preset, and a scenario with a fleet and a limit. Generated land has a stand-in."""
        preset = PRESETS[self.preset]
        names = ("landscape", "weather", "ignitions", "structures", "bases", "fleet", "minutes")
        given = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        if self.makes_land:
            shape = (preset.size, preset.size)
            given["landscape"] = Landscape(
                fuel=np.ones(shape, int), elevation=np.zeros(shape), cell_size=preset.cell_size
            )
        if self.scenario is None:
            scenario = Scenario(**given)
        else:
            read = isinstance(self.scenario, Scenario)
            scenario = self.scenario if read else Scenario.read(self.scenario)  # type: ignore
            scenario = replace(scenario, **given) if given else scenario
        fleet = dict(zip(RESOURCE_NAMES, preset.fleet, strict=True))
        return preset, replace(
            scenario,
            fleet=fleet if scenario.fleet is None else scenario.fleet,
            minutes=scenario.minutes or preset.minutes,
        )


def whole_number(name: str, value: object, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise InputError(f"{name}: give a whole number from 1 to {most:,}, not {value!r}")
    return int(value)
