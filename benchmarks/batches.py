"""The same incidents, played again and again as one batch: for searches over policies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.utils import seeding

from backburn.wildfire.task import state
from backburn.wildfire.task.incidents import Incidents


class Batch:
    def __init__(self, preset: str, seeds: Sequence[int], **arguments: Any) -> None:
        given = {"preset": preset, "observation": "features", **arguments}
        self.incidents = incidents = Incidents(len(seeds), 2, given)
        for world, seed in enumerate(seeds):
            incidents.order_reset(world, seeding.np_random(seed)[0], 1.0)
        incidents.advance()
        self._start = incidents.memory.save(np.arange(len(seeds)))
        self._twin_losses = self._losses()
        if incidents.task.decisions:  # trips are guessed, as in a planner's head: thrice as quick
            incidents.memory.shared["conduct"]["hasty"] = True
            incidents.memory.shared["rules"]["overrun_dollars"] *= 0.5  # they lose twice the units

    def score(self, policy: Any) -> float:
        incidents, own = self.incidents, self.incidents.memory.own
        incidents.memory.load(slice(None), self._start)
        while not (own["outcome"]["terminated"] | own["outcome"]["truncated"]).all():
            own["action"][:, 0] = policy(own["features"], {"action_mask": own["mask"]})
            incidents.advance()
        at_stake = np.maximum(self._twin_losses, incidents.task.loss_floor)
        return float((self._twin_losses - self._losses()).sum() / at_stake.sum())

    def _losses(self) -> np.ndarray:
        own = self.incidents.memory.own
        own["command"]["kind"] = state.COAST
        self.incidents.advance()
        return own["outcome"]["loss"].copy()
