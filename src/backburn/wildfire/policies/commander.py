"""What the built-in commanders share: each chooses for a whole batch, in any view."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from backburn.kit.errors import InputError
from backburn.wildfire.task.incidents import Incidents

OTHER_SPACES = "policy: doctrine was made for other spaces; make it from the environment it plays"


class Commander:
    """A policy. If it is not `batched`, it takes and gives what a single environment does."""

    def __init__(self, incidents: Incidents, batched: bool = False) -> None:
        self._incidents, self._batched = incidents, batched

    def reset(self, seed: int | None = None) -> None:
        """In a batch, environment i takes `seed + i`."""

    def __call__(self, observation: Any = None, info: Any = None) -> Any:
        actions = self._actions(observation, info)
        if self._batched:
            return actions
        return actions[0] if self._incidents.grid else int(actions[0])

    def _actions(self, observation: Any, info: Any) -> np.ndarray:
        """One for each world."""
        raise NotImplementedError

    def _seeds(self, seed: int | None) -> list[int | None]:
        worlds = range(self._incidents.memory.worlds)
        return [None if seed is None else seed + world for world in worlds]

    def _in_view(
        self, tactical: np.ndarray, on_grid: Callable[[int, int], tuple[int, ...]] | None = None
    ) -> np.ndarray:
        """Legal tactical actions, as actions of the incidents' own view."""
        incidents = self._incidents
        if not incidents.grid:
            return tactical
        actions = np.zeros((len(tactical), 4), np.int64)
        for world in tactical.nonzero()[0].tolist():
            actions[world] = (on_grid or self._order_on_grid)(world, int(tactical[world]))
        return actions

    def _order_on_grid(self, world: int, action: int) -> tuple[int, ...]:
        return self._incidents.grid_action(world, self._incidents.order_for(world, action, False))


def features_of(observation: Any) -> np.ndarray:
    return np.asarray(observation["features"] if isinstance(observation, Mapping) else observation)


def require_own_features(features: np.ndarray, own: np.ndarray) -> np.ndarray:
    if features.size != own.size or features.shape[-1] != own.shape[-1]:
        raise InputError(OTHER_SPACES)
    return features


def require_own_play(incidents: Incidents, observation: Any, info: Any) -> None:
    """For a policy that reads the incident itself, and would else play one fire from another.

    `info` is the better witness, since wrappers change the observation and leave that alone.
    """
    own = incidents.memory.own
    is_own = bool(own["fire"]["horizon"].all())  # which is 0 until the first reset
    if isinstance(info, Mapping) and {"minute", "area_burned"} <= info.keys():
        is_own &= all(
            np.ravel(info[name]).tolist() == own["outcome"][name].tolist()
            for name in ("minute", "area_burned")
        )
    elif isinstance(observation, Mapping | np.ndarray) and not info:
        is_own &= np.array_equal(features_of(observation).ravel(), own["features"].ravel())
    if not is_own:
        raise InputError(
            "policy: it reads the environment that made it, and this is not that one's latest "
            "observation and info; call make_policy on the environment that it is to play"
        )
