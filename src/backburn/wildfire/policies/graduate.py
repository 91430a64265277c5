"""The trained commander for a step that is a decision. It reads the observation alone."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.network import Network
from backburn.wildfire.policies.commander import Commander, features_of, require_own_features
from backburn.wildfire.task.command.vector import FACTS, UNITS_AT, Fact, row_at

WEIGHTS = Path(__file__).with_name("graduate.npz")  # docs/results/command.md has its command


class Graduate(Commander):
    def _actions(self, observation: Any, info: Any) -> np.ndarray:
        own = self._incidents.memory.own["features"]
        seen = require_own_features(features_of(observation), own).reshape(own.shape)[:, :UNITS_AT]
        masks = seen[:, row_at(0) + Fact.legal :: FACTS] > 0
        actions = np.zeros(len(seen), np.int64)
        # World by world, as the last digits of a product depend on its size.
        for world in np.flatnonzero(masks[:, 1:].any(1)):
            actions[world] = _shipped()(seen[world], {"action_mask": masks[world]})
        return self._in_view(actions)


@cache
def _shipped() -> Network:
    return Network.load(WEIGHTS)
