"""The return, length and reward components of the episodes that end."""

from collections import defaultdict
from typing import Any

import numpy as np


class Tally:
    def __init__(self, count: int) -> None:
        self._running: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(count))
        self._totals: defaultdict[str, float] = defaultdict(float)
        self._episodes = 0

    def add(self, rewards: np.ndarray, ended: np.ndarray, info: dict[str, Any]) -> None:
        self._running["return"] += rewards
        self._running["length"] += 1
        parts = info.get("reward_components", {})
        for name, values in parts.items():
            if not (name.startswith("_") and name[1:] in parts):  # Gymnasium's masks
                self._running[f"reward/{name}"] += values
        (finished,) = ended.nonzero()
        if not len(finished):
            return
        self._episodes += len(finished)
        for name, running in self._running.items():
            self._totals[name] += float(running[finished].sum())
            running[finished] = 0
        if "is_success" in info:
            self._totals["success"] += float(info["is_success"][finished].sum())

    def take(self) -> dict[str, float]:
        """How many episodes ended since the last call, and their means."""
        means = {name: total / self._episodes for name, total in self._totals.items()}
        episodes, self._episodes = self._episodes, 0
        self._totals.clear()
        return {"episodes": episodes, **means}
