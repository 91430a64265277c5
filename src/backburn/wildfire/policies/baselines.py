"""The two policies that any commander must beat."""

from typing import Any

import numpy as np

from backburn.wildfire.task.incidents import Incidents


class Idle:
    """Always waits. It scores exactly 0."""

    def __init__(self, incidents: Incidents) -> None:
        self._grid = incidents.grid

    def reset(self, seed: int | None = None) -> None:
        pass

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        return np.zeros(4, np.int64) if self._grid else 0


class Random:
    """Any action that the mask allows, with equal chance."""

    def __init__(self, incidents: Incidents) -> None:
        self._space = incidents.action_space()

    def reset(self, seed: int | None = None) -> None:
        self._space.seed(seed)

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        return self._space.sample(info["action_mask"])
