"""The rules of thumb of initial attack: anchor, flank, and protect structures.

They read the features alone, and are compiled so that the planner can play them in its rollouts.
"""

import math
from typing import Any

import numpy as np

from backburn.wildfire.fleet.resources import HAND_TOOL_FLAME, MACHINE_FLAME, STRONGEST_WIND
from backburn.wildfire.fleet.state import (
    ATTACK,
    CREW,
    DOZER,
    ENGINE,
    HELICOPTER,
    KINDS,
    MISSION_NAMES,
    PROTECT,
    SMOKEJUMPERS,
    TANKER,
)
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.land.scenario import RESOURCE_NAMES
from backburn.wildfire.physics.rothermel import flame_length
from backburn.wildfire.task.actions import TACTICS
from backburn.wildfire.task.features import (
    COUNT_UNIT,
    FEATURE_NAMES,
    INTENSITY_UNIT,
    SPEED_UNIT,
    TIME_UNIT,
    WIND_UNIT,
    ZOOM_UNIT,
)
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.state import (
    AHEAD,
    HEAD,
    MAP_SIZE,
    STRUCTURE_1,
    STRUCTURE_2,
    TARGET_NAMES,
)

_SENT_IN_TURN = (HELICOPTER, TANKER, DOZER, ENGINE, SMOKEJUMPERS, CREW)
_GUARDS = (ENGINE, CREW, SMOKEJUMPERS, HELICOPTER)
# By class: the tallest flame (m) and the slowest and fastest front (m/min) that it is sent against,
# and how many minutes before the fire it goes to guard a structure.
_TALLEST = (HAND_TOOL_FLAME, 1.6, 3.2, math.inf, MACHINE_FLAME, HAND_TOOL_FLAME)
_SLOWEST = (0.01, 0.01, 0.01, 0.5, 0.01, 0.01)
_FASTEST = (5.0, 8.0, math.inf, math.inf, 15.0, 3.0)
_GUARD_MINUTES = (120.0, 60.0, 15.0, 0.0, 0.0, 60.0)

_WIND = FEATURE_NAMES.index("wind_speed")
_READY = tuple(FEATURE_NAMES.index(f"{kind}_ready") for kind in RESOURCE_NAMES)
_PRESENT = tuple(FEATURE_NAMES.index(f"{target}_present") for target in TARGET_NAMES)
_UNITS, _INTENSITY, _SPEED, _MINUTES = 3, 4, 5, 4  # after a target's "present"
_ACTION = np.zeros((KINDS, len(MISSION_NAMES), len(TARGET_NAMES) + 1), np.int64)
_ACTION[tuple(TACTICS.T)] = 1 + np.arange(len(TACTICS))


class Doctrine:
    """Sends each ready unit to the liveliest part of the fire that it can work, and spreads them.

    It reads the observation alone, and keeps no memory.
    """

    def __init__(self, incidents: Incidents) -> None:
        self._incidents = incidents

    def reset(self, seed: int | None = None) -> None:
        pass

    def __call__(self, observation: Any, info: dict[str, Any] | None = None) -> Any:
        seen = (observation["features"] if isinstance(observation, dict) else observation).tolist()
        action = int(decide(seen))
        return _on_grid(self._incidents, seen, action) if self._incidents.grid else action


def _on_grid(incidents: Incidents, features: list[float], action: int) -> np.ndarray:
    """A tactical dispatch as a grid action, by the first ready unit of its class."""
    if action == 0:
        return np.zeros(4, np.int64)
    seen = dict(zip(incidents.feature_names, features, strict=True))
    kind, mission, target = TACTICS[action - 1]
    unit = next(
        number
        for number, name in enumerate(incidents.unit_names, start=1)
        if name == RESOURCE_NAMES[kind] and seen[f"unit_{number}_ready"]
    )
    half_view = 0.5 * MAP_SIZE * round(2.0 ** (seen["view_zoom"] * ZOOM_UNIT))
    rows, columns = incidents.shape
    row = seen["view_top"] * rows + (seen[f"{TARGET_NAMES[target]}_y"] + 1.0) * half_view
    column = seen["view_left"] * columns + (seen[f"{TARGET_NAMES[target]}_x"] + 1.0) * half_view
    cell = np.clip([round(row), round(column)], 0, [rows - 1, columns - 1])
    return np.array([unit, mission, *cell], np.int64)


@compiled
def decide(seen: Any) -> int:
    """The tactical action for these features."""
    if seen[_PRESENT[STRUCTURE_1] + _UNITS] + seen[_PRESENT[STRUCTURE_2] + _UNITS] == 0.0:
        minutes = seen[_PRESENT[STRUCTURE_1] + _MINUTES] * TIME_UNIT
        for kind in _GUARDS:
            pressing = seen[_PRESENT[STRUCTURE_1]] > 0.0 and minutes < _GUARD_MINUTES[kind]
            if pressing and _can_send(seen, kind):
                return _ACTION[kind, PROTECT, STRUCTURE_1]
    for kind in _SENT_IN_TURN:
        part = _part_to_attack(seen, kind) if _can_send(seen, kind) else -1
        if part >= 0:
            return _ACTION[kind, ATTACK, part]
    return 0


@compiled
def _can_send(seen: Any, kind: int) -> bool:
    return seen[_READY[kind]] > 0.0 and seen[_WIND] * WIND_UNIT < STRONGEST_WIND[kind] - 1e-4


@compiled
def _part_to_attack(seen: Any, kind: int) -> int:
    """A fast part matters most, and each unit that is already there makes it matter less."""
    best, most = -1, 0.0
    for part in range(AHEAD):
        at = _PRESENT[part]
        flame = flame_length(seen[at + _INTENSITY] ** 2 * INTENSITY_UNIT)
        speed = seen[at + _SPEED] * SPEED_UNIT
        if flame > _TALLEST[kind] or not _SLOWEST[kind] < speed <= _FASTEST[kind]:
            continue
        if kind in (HELICOPTER, TANKER):
            worth = speed + 100.0 * (part == HEAD)
        else:
            worth = (1.0 + speed) / (0.5 + seen[at + _UNITS] * COUNT_UNIT)
        if worth > most:
            best, most = part, worth
    return best
