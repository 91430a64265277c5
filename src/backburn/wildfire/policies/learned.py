"""The trained commander. `python -m benchmarks.commander` makes its weights."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.network import Network
from backburn.wildfire.kernel.memory import Memory
from backburn.wildfire.policies import agenda
from backburn.wildfire.policies.commander import Commander, require_own_play
from backburn.wildfire.task.incidents import Incidents

WEIGHTS = Path(__file__).with_name("commander.npz")

Layers = Sequence[tuple[np.ndarray, np.ndarray]]


class Learned(Commander):
    """A small network rates each option from its size-up, and the best is ordered."""

    def __init__(
        self, incidents: Incidents, batched: bool = False, layers: Layers | None = None
    ) -> None:
        super().__init__(incidents, batched)
        self._layers = layers or _shipped()
        # The incidents' own arrays, which it only reads, and its agendas beside them.
        self._memory = memory = Memory(incidents.memory.worlds)
        memory.own, memory.shared = dict(incidents.memory.own), dict(incidents.memory.shared)
        agenda.make_room(memory, incidents.task.classes)
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        agenda.clear(self._memory)

    def _actions(self, observation: Any, info: Any) -> np.ndarray:
        require_own_play(self._incidents, observation, info)
        memory, actions = self._memory, np.zeros(self._memory.worlds, np.int64)
        if (new := memory.own["outcome"]["minute"] == 0).any():
            agenda.clear(memory, new)
        worlds, offered, inputs = agenda.options(memory)
        if len(worlds):
            # World by world, as the last digits of a product depend on its size.
            each = np.split(inputs, offered.sum(1).cumsum()[:-1])
            best = np.array([rate(self._layers, rows).argmax() for rows in each])
            actions[worlds] = agenda.choose(memory, worlds, best)
        return self._in_view(actions)


def rate(layers: Layers, inputs: np.ndarray) -> np.ndarray:
    """A number for each row: the higher, the better the option."""
    for weights, biases in layers[:-1]:
        inputs = np.maximum(inputs @ weights.T + biases, 0.0)
    weights, biases = layers[-1]
    return inputs @ weights[0] + biases[0]


@cache
def _shipped() -> Layers:
    return Network.load(WEIGHTS).layers
