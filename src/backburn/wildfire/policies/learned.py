"""The trained commander. `python -m benchmarks.commander` makes its weights."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.network import Network
from backburn.wildfire.kernel.memory import Memory
from backburn.wildfire.policies import agenda
from backburn.wildfire.policies.tactical import in_view, tactical_mask
from backburn.wildfire.task.actions import ACTION_NAMES
from backburn.wildfire.task.incidents import Incidents

WEIGHTS = Path(__file__).with_name("commander.npz")

Layers = Sequence[tuple[np.ndarray, np.ndarray]]


class Learned:
    """A small network rates each option from its size-up, and the best is ordered."""

    def __init__(self, incidents: Incidents, layers: Layers | None = None) -> None:
        self._incidents, self._layers = incidents, layers or _shipped()
        # The incident's own arrays, which it only reads, and its agenda beside them.
        self._memory = memory = Memory(1)
        memory.own, memory.shared = dict(incidents.memory.own), dict(incidents.memory.shared)
        memory.add(mask=len(ACTION_NAMES))
        agenda.make_room(memory)
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        agenda.clear(self._memory)

    def __call__(self, observation: Any = None, info: Any = None) -> Any:
        memory, action = self._memory, 0
        if memory.own["outcome"]["minute"][0] == 0:
            self.reset()
        memory.own["mask"][0] = tactical_mask(self._incidents)
        worlds, _, inputs = agenda.options(memory)
        if len(worlds):
            best = rate(self._layers, inputs).argmax(0, keepdims=True)
            action = int(agenda.choose(memory, worlds, best)[0])
        return in_view(self._incidents, action)


def rate(layers: Layers, inputs: np.ndarray) -> np.ndarray:
    """A number for each row: the higher, the better the option."""
    for weights, biases in layers[:-1]:
        inputs = np.maximum(inputs @ weights.T + biases, 0.0)
    weights, biases = layers[-1]
    return inputs @ weights[0] + biases[0]


@cache
def _shipped() -> Layers:
    return Network.load(WEIGHTS).layers
