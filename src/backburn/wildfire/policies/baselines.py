"""The two policies that any commander must beat."""

from typing import Any

import numpy as np

from backburn.wildfire.policies.commander import Commander
from backburn.wildfire.task.incidents import Incidents


class Idle(Commander):
    """Always waits. It scores exactly 0."""

    def _actions(self, observation: Any, info: Any) -> np.ndarray:
        return self._in_view(np.zeros(self._incidents.memory.worlds, np.int64))


class Random(Commander):
    """Any action that the mask allows, with equal chance."""

    def __init__(self, incidents: Incidents, batched: bool = False) -> None:
        super().__init__(incidents, batched)
        self._spaces = [incidents.action_space() for _ in range(incidents.memory.worlds)]

    def reset(self, seed: int | None = None) -> None:
        for space, own_seed in zip(self._spaces, self._seeds(seed), strict=True):
            space.seed(own_seed)

    def _actions(self, observation: Any, info: Any) -> np.ndarray:
        masks = info["action_mask"]
        if not self._batched:
            masks = [masks]
        elif self._incidents.grid:
            masks = zip(*masks, strict=True)
        return np.array([each.sample(mask) for each, mask in zip(self._spaces, masks, strict=True)])
