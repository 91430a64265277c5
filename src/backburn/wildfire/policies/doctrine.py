"""The rules of thumb of initial attack: anchor, flank, and protect structures.

They read the features alone, and are compiled so that a batch and the planner can play them.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from backburn.kit.errors import InputError
from backburn.wildfire.fleet.resources import (
    HAND_TOOL_FLAME,
    MACHINE_FLAME,
    STANDARD,
    Classes,
    ResourceClass,
)
from backburn.wildfire.fleet.state import ATTACK, PROTECT
from backburn.wildfire.kernel.compiler import Entry, compiled
from backburn.wildfire.kernel.memory import Memory, Record, World, world_at
from backburn.wildfire.physics.rothermel import flame_length
from backburn.wildfire.policies.commander import (
    OTHER_SPACES,
    Commander,
    features_of,
    require_own_features,
)
from backburn.wildfire.policies.state import MAXIM
from backburn.wildfire.task.actions import tactics
from backburn.wildfire.task.features import (
    COUNT_UNIT,
    INTENSITY_UNIT,
    SPEED_UNIT,
    TARGET_AT,
    TIME_UNIT,
    WIND_UNIT,
    ZOOM_UNIT,
    OfClass,
    OfFront,
    Seen,
    class_at,
)
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.state import AHEAD, HEAD, MAP_SIZE, TARGET_NAMES


class _Limits(NamedTuple):
    tallest: float  # m of flame
    slowest: float  # m/min of the front
    fastest: float
    guard_turn: int
    guard_minutes: float


# For each standard class, in the turn in which they are sent. The tanker and dozer never guard.
_LIMITS = {
    "helicopter": _Limits(3.2, 0.01, math.inf, 3, 15.0),
    "tanker": _Limits(math.inf, 0.5, math.inf, 4, -math.inf),
    "dozer": _Limits(MACHINE_FLAME, 0.01, 15.0, 4, -math.inf),
    "engine": _Limits(1.6, 0.01, 8.0, 0, 60.0),
    "smokejumpers": _Limits(HAND_TOOL_FLAME, 0.01, 3.0, 2, 60.0),
    "crew": _Limits(HAND_TOOL_FLAME, 0.01, 5.0, 1, 120.0),
}


def maxims(classes: Classes) -> np.ndarray:
    """A class has the limits of the one that it is like, scaled by its own flame and line rate."""
    rows, orders = list(classes.values()), [tactic[:2] for tactic in tactics(classes)]
    table = np.zeros(len(rows), MAXIM)
    turn = sorted(range(len(rows)), key=lambda kind: list(_LIMITS).index(rows[kind].like))
    for maxim, kind in zip(table, turn, strict=True):
        row = rows[kind]
        for name, limit in _LIMITS[row.like]._asdict().items():
            maxim[name] = limit
        maxim.kind, maxim.strongest_wind, maxim.flies = kind, row.strongest_wind, _flies(row)
        maxim.tallest *= row.tallest_flame / STANDARD[row.like].tallest_flame
        if not maxim.flies:
            maxim.fastest *= sum(row.line_rate) / sum(STANDARD[row.like].line_rate)
        for mission in (ATTACK, PROTECT):
            maxim.first_action[mission] = 1 + orders.index((kind, mission))
    return table


def _flies(row: ResourceClass) -> bool:
    return row.like in ("helicopter", "tanker")


class Doctrine(Commander):
    """Sends each ready unit to the liveliest part of the fire that it can work, and spreads them.

    It reads the observation alone and keeps no memory, so it can play any wildfire of its spaces.
    """

    def __init__(self, incidents: Incidents, batched: bool = False) -> None:
        super().__init__(incidents, batched)
        self._memory = Memory(incidents.memory.worlds)
        self._memory.add(features=len(incidents.feature_names), action=1)
        self._memory.share(maxims=maxims(incidents.task.classes))
        self._tactics = tactics(incidents.task.classes)

    def tactical(self, features: np.ndarray) -> np.ndarray:
        """The tactical action of each world."""
        memory = self._memory
        memory.own["features"][:] = features
        _DECIDE.run(memory.addresses, 0, memory.worlds)
        return memory.own["action"][:, 0].copy()

    def _actions(self, observation: Any, info: Any) -> np.ndarray:
        features = features_of(observation)
        self._require_own_spaces(features, info)
        actions = self.tactical(features)
        return self._in_view(actions, self._on_grid)

    def _require_own_spaces(self, features: np.ndarray, info: Any) -> None:
        require_own_features(features, self._memory.own["features"])
        if self._incidents.grid and isinstance(info, dict) and "action_mask" in info:
            cells = tuple(np.shape(axis)[-1] for axis in info["action_mask"][2:])
            if cells not in ((), self._incidents.shape):
                raise InputError(OTHER_SPACES)

    def _on_grid(self, world: int, action: int) -> tuple[int, ...]:
        """A tactical dispatch as a grid action, by the first ready unit of its class."""
        incidents, features = self._incidents, self._memory.own["features"][world].tolist()
        seen = dict(zip(incidents.feature_names, features, strict=True))
        kind, mission, target = self._tactics[action - 1]
        unit = next(
            number
            for number, name in enumerate(incidents.unit_names, start=1)
            if name == list(incidents.task.classes)[kind] and seen[f"unit_{number}_ready"]
        )
        half_view = 0.5 * MAP_SIZE * round(2.0 ** (seen["view_zoom"] * ZOOM_UNIT))
        rows, columns = incidents.shape
        row = seen["view_top"] * rows + (seen[f"{TARGET_NAMES[target]}_y"] + 1.0) * half_view
        column = seen["view_left"] * columns + (seen[f"{TARGET_NAMES[target]}_x"] + 1.0) * half_view
        return unit, mission, *np.clip([round(row), round(column)], 0, [rows - 1, columns - 1])


@compiled
def decide(world: World) -> int:
    """The tactical action for a world's features."""
    seen, action = world.features, 0
    unguarded = seen[Seen.structure_1_units.value] + seen[Seen.structure_2_units.value] == 0.0
    if unguarded and seen[Seen.structure_1_present.value] > 0.0:
        minutes, soonest = seen[Seen.structure_1_minutes.value] * TIME_UNIT, math.inf
        for maxim in world.maxims:
            pressing = minutes < maxim.guard_minutes and maxim.guard_turn < soonest
            if pressing and _can_send(seen, maxim):
                action, soonest = maxim.first_action[PROTECT], float(maxim.guard_turn)
    for maxim in world.maxims:
        part = _part_to_attack(seen, maxim) if action == 0 and _can_send(seen, maxim) else -1
        if part >= 0:
            action = maxim.first_action[ATTACK] + part
    return action


@compiled
def _can_send(seen: Any, maxim: Record) -> bool:
    is_ready = seen[class_at(maxim.kind) + OfClass.ready] > 0.0
    return is_ready and seen[Seen.wind_speed.value] * WIND_UNIT < maxim.strongest_wind - 1e-4


@compiled
def _part_to_attack(seen: Any, maxim: Record) -> int:
    """A fast part matters most, and each unit that is already there makes it matter less."""
    best, most = -1, 0.0
    for part in range(AHEAD):
        at = TARGET_AT[part]
        flame = flame_length(np.float64(seen[at + OfFront.intensity]) ** 2 * INTENSITY_UNIT)
        speed = seen[at + OfFront.speed] * SPEED_UNIT
        if flame > maxim.tallest or not maxim.slowest < speed <= maxim.fastest:
            continue
        if maxim.flies:
            worth = speed + 100.0 * (part == HEAD)
        else:
            worth = (1.0 + speed) / (0.5 + seen[at + OfFront.units] * COUNT_UNIT)
        if worth > most:
            best, most = part, worth
    return best


def _decide_all(addresses: np.ndarray, start: int, stop: int) -> None:
    for number in range(start, stop):
        world = world_at(addresses, number)
        world.action[0] = decide(world)


_DECIDE = Entry(_decide_all)
