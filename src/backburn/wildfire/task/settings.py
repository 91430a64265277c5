"""The arguments of the environment, checked, and the task and scenario that they come to."""

import os
import warnings
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, fields, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.core.arguments import one_of
from backburn.kit.errors import InputError, InputWarning, did_you_mean, within
from backburn.wildfire.files.task import read_changes
from backburn.wildfire.land.fuels import URBAN, WATER
from backburn.wildfire.land.landscape import Landscape, is_path
from backburn.wildfire.land.scenario import (
    MAX_MINUTES,
    STANDARD_CLASSES,
    Scenario,
    checked_fleet,
    checked_minutes,
    task_or_path,
)
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.task.presets import PRESETS
from backburn.wildfire.task.task import Task

LONGEST_WAIT = 10  # min, when a step is a decision; our assumption

_CHOICES = {
    "preset": tuple(PRESETS),
    "actions": ("tactical", "grid"),
    "observation": ("map", "features"),
    "reward": ("dense", "score"),
}
_OF_SCENARIO = ("landscape", "weather", "ignitions", "structures", "bases")
_OF_LAND = ("fuel_map", "roads", "barriers", "water")
# The keys of a task that only steer the making of what a user may give instead.
_MAKE = {
    "landscape": (
        *("size", "cell_size", "relief", "valley_spacing", "road_spacing"),
        *("lake_chance", "fuels"),
    ),
    "weather": ("wind", "humidity", "temperature", "shift_chance"),
    "ignitions": ("head_start",),
    "structures": ("structures", "settlements", "settlement_distance"),
    "bases": ("base_distance",),
}
_Path = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Settings:
    preset: str = "Custom"
    actions: str = "tactical"
    observation: str = "map"
    reward: str = "dense"
    judge: bool = False
    wait_minutes: int | None = None
    shaping: bool = True
    scenario: Scenario | _Path | None = None
    # Each of these overrides the scenario's.
    landscape: Landscape | _Path | None = None
    weather: Weather | _Path | None = None
    ignitions: Iterable[Any] | _Path | None = None
    structures: Iterable[Any] | _Path | None = None
    bases: Iterable[Any] | None = None
    task: Mapping[str, Any] | _Path | None = None
    # These change the landscape, as in `Landscape.read`.
    fuel_map: Mapping[int, Any] | _Path | None = None
    roads: _Path | None = None
    barriers: _Path | None = None
    water: _Path | None = None
    # And each of these the task's.
    fleet: Mapping[str, int] | None = None
    minutes: int | None = None
    spread: str | None = None
    airflow: bool | None = None
    spotting: bool | None = None

    @classmethod
    def of(cls, arguments: Mapping[str, Any]) -> "Settings":
        known = [field.name for field in fields(cls)]
        for name in arguments:
            if name not in known:
                advice = did_you_mean(name, known)
                if name in PRESETS["Custom"]:
                    advice = f"it is a key of the task, so give task={{{name!r}: ...}}"
                raise InputError(f"the wildfire has no argument {name!r}; {advice}")
        return cls(**arguments)

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            with within(name):
                one_of("", getattr(self, name), choices)
        for name in ("shaping", "judge"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise InputError(f"{name}: give True or False, not {getattr(self, name)!r}")
        if self.wait_minutes is not None:
            whole_number("wait_minutes", self.wait_minutes, MAX_MINUTES)

    def longest_wait(self, task: Task) -> int:
        return self.wait_minutes or (LONGEST_WAIT if task.decisions else 1)

    @property
    def makes_land(self) -> bool:
        return self.scenario is None and self.landscape is None

    def resolve(self) -> tuple[Task, Scenario]:
        """The scenario's files are all that were read. Generated land has a stand-in there."""
        scenario: Any = self.scenario
        if not isinstance(scenario, Scenario | None):
            scenario = Scenario.read(scenario)
        changes = None if self.task is None else task_or_path(self.task)
        task, given = self._task(scenario, changes), self._given(_OF_SCENARIO)
        if changes_to_land := self._given(_OF_LAND):
            land = given.get("landscape", getattr(scenario, "landscape", None))
            given["landscape"] = changed_land(land, changes_to_land)
        if self.makes_land:
            shape = (task.size, task.size)
            given["landscape"] = Landscape(
                fuel=np.ones(shape, int), elevation=np.zeros(shape), cell_size=task.cell_size
            )
        if isinstance(changes, Path):
            given["files"] = (*getattr(scenario, "files", ()), changes)
        scenario = Scenario(**given) if scenario is None else replace(scenario, **given)
        self._warn_of_idle_changes(task, scenario)
        if task.decisions and not self.makes_land:
            _warn_of_bare_land(scenario.landscape)
        return task, scenario

    def _given(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def _task(self, scenario: Scenario | None, changes: Mapping[str, Any] | Path | None) -> Task:
        task = PRESETS[self.preset]
        if scenario is not None:
            is_file = scenario.files and scenario.files[0].suffix.lower() == ".toml"
            with within(scenario.files[0]) if is_file else nullcontext():
                task = _changed(task, scenario.task, scenario.fleet, scenario.minutes)
        task = _changed(task, changes, self.fleet, self.minutes)
        physics = self._given(("spread", "airflow", "spotting"))
        unshaped = {} if self.shaping else {"weights": {"pressure": 0}}
        return task._changed(physics | unshaped) if physics or unshaped else task

    def _warn_of_idle_changes(self, task: Task, scenario: Scenario) -> None:
        preset, weather = PRESETS[self.preset], scenario.weather
        given = {name: keys for name, keys in _MAKE.items() if getattr(scenario, name) is not None}
        if self.makes_land:
            del given["landscape"]
        if weather is not None and weather._live is not None:
            given["weather"] = (*given["weather"], "live_moisture")
        for name, keys in given.items():
            if idle := [key for key in keys if task[key] != preset[key]]:
                _warn(f"task: {', '.join(idle)}: of no effect, as you gave the {name}")


def changed_land(land: object, changes: dict[str, Any]) -> Landscape:
    if is_path(land):
        return Landscape.read(land, **changes)
    if "fuel_map" in changes or not isinstance(land, Landscape):
        raise InputError(f"{min(changes)}: it applies to a landscape's file; give that too")
    notes: list[str] = []
    land = land._drawn(changes, notes)
    for note in notes:
        _warn(note)
    return land


def _warn_of_bare_land(land: Landscape) -> None:
    where = land.files[0] if land.files else "landscape"
    if not (land.fuel == URBAN if land.roads is None else land.roads).any():
        _warn(f"{where}: it has no roads, so units go across country, and engines not far")
    if not (land.fuel == WATER).any():
        _warn(f"{where}: it has no water, so helicopters fill at their base")


def _changed(
    task: Task, changes: Mapping[str, Any] | Path | None, fleet: object, minutes: object
) -> Task:
    if isinstance(changes, Path):
        read = read_changes(changes)
        with within(changes):
            task = task._changed(read)
    elif changes is not None:
        with within("task"):
            task = task._changed(changes)
    if fleet is not None:
        counts = checked_fleet(fleet, task.classes)
        for name, row in task.classes.items():
            if row.count and name not in counts and name not in STANDARD_CLASSES:
                _warn(f"fleet: it leaves out {name}, which so has no units; give it a count")
        classes = {name: {"count": counts.get(name, 0)} for name in task.classes}
        task = task._changed({"classes": classes})
    return task if minutes is None else replace(task, minutes=checked_minutes(minutes))


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=2)


def whole_number(name: str, value: object, most: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise InputError(f"{name}: give a whole number from 1 to {most:,}, not {value!r}")
    return int(value)
