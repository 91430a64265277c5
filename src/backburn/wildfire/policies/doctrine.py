"""The rules of thumb of initial attack: anchor, flank, and protect structures."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from backburn.wildfire.fleet.records import MISSION_NAMES
from backburn.wildfire.fleet.resources import HAND_TOOL_FLAME, MACHINE_FLAME, STRONGEST_WIND
from backburn.wildfire.land.scenario import RESOURCE_NAMES
from backburn.wildfire.physics.rothermel import flame_length
from backburn.wildfire.task import features as scales
from backburn.wildfire.task.actions import ACTION_NAMES
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.records import MAP_SIZE

_ACTIONS = {name: number for number, name in enumerate(ACTION_NAMES)}
_FRONT = ("head", "left", "right", "heel", "spot")

# Each class in the order in which it is sent, with the tallest flame (m) and the fastest front
# (m/min) that it is sent against.
_LIMITS = {
    "helicopter": (3.2, np.inf),
    "tanker": (np.inf, np.inf),
    "dozer": (MACHINE_FLAME, 15.0),
    "engine": (MACHINE_FLAME, 8.0),
    "smokejumpers": (HAND_TOOL_FLAME, 3.0),
    "crew": (HAND_TOOL_FLAME, 5.0),
}
_GUARDS = ("engine", "crew", "smokejumpers")
_GUARD_MINUTES = 60.0
_WORTH_RETARDANT = 0.5  # m/min; a creeping fire is left to cheaper units

Choice = tuple[str, str, str]  # class, mission, target


class Doctrine:
    """Sends each ready unit to the liveliest part of the fire that it can work, and spreads them.

    It reads the observation alone, and keeps no memory.
    """

    def __init__(self, incidents: Incidents) -> None:
        self._names, self._units = incidents.feature_names, incidents.unit_names
        self._grid, self._shape = incidents.grid, incidents.shape
        self._ready = [self._names.index(f"{kind}_ready") for kind in _LIMITS]

    def reset(self, seed: int | None = None) -> None:
        pass

    def __call__(self, observation: Any, info: dict[str, Any] | None = None) -> Any:
        vector = observation["features"] if isinstance(observation, dict) else observation
        if vector[self._ready].any():
            seen = dict(zip(self._names, vector.tolist(), strict=True))
            for choice in _choices(seen):
                return self._on_grid(seen, *choice) if self._grid else _ACTIONS[" ".join(choice)]
        return np.zeros(4, np.int64) if self._grid else 0

    def _on_grid(self, seen: dict[str, float], kind: str, mission: str, target: str) -> np.ndarray:
        unit = next(
            number
            for number, name in enumerate(self._units, start=1)
            if name == kind and seen[f"unit_{number}_ready"]
        )
        half_view = 0.5 * MAP_SIZE * round(2.0 ** (seen["view_zoom"] * scales.ZOOM_UNIT))
        row = seen["view_top"] * self._shape[0] + (seen[f"{target}_y"] + 1.0) * half_view
        column = seen["view_left"] * self._shape[1] + (seen[f"{target}_x"] + 1.0) * half_view
        cell = np.clip([round(row), round(column)], 0, np.subtract(self._shape, 1))
        return np.array([unit, MISSION_NAMES.index(mission), *cell], np.int64)


def _choices(seen: dict[str, float]) -> Iterator[Choice]:
    """Orders worth giving, the most pressing first."""
    wind = seen["wind_speed"] * scales.WIND_UNIT
    ready = [
        kind
        for kind in _LIMITS
        if seen[f"{kind}_ready"] and wind < STRONGEST_WIND[RESOURCE_NAMES.index(kind)] - 1e-4
    ]
    for target in ("structure_1", "structure_2"):
        pressing = seen[f"{target}_minutes"] * scales.TIME_UNIT < _GUARD_MINUTES
        guarded = seen["structure_1_units"] + seen["structure_2_units"]
        if seen[f"{target}_present"] and pressing and not guarded:
            yield from ((kind, "protect", target) for kind in _GUARDS if kind in ready)
    for kind in ready:
        tallest, fastest = _LIMITS[kind]
        slowest = _WORTH_RETARDANT if kind == "tanker" else 0.01
        worth = {
            part: _worth(seen, part, kind)
            for part in _FRONT
            if seen[f"{part}_present"]
            and flame_length(seen[f"{part}_intensity"] ** 2 * scales.INTENSITY_UNIT) <= tallest
            and slowest < seen[f"{part}_speed"] * scales.SPEED_UNIT <= fastest
        }
        if worth:
            yield kind, "attack", max(worth, key=worth.__getitem__)


def _worth(seen: dict[str, float], part: str, kind: str) -> float:
    """A fast part matters most, and each unit that is already there makes it matter less."""
    speed = seen[f"{part}_speed"] * scales.SPEED_UNIT
    if kind in ("helicopter", "tanker"):
        return speed + 100.0 * (part == "head")
    return (1.0 + speed) / (0.5 + seen[f"{part}_units"] * scales.COUNT_UNIT)
