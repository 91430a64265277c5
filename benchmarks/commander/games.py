"""Playing groups of incidents that share a seed, so that each is a baseline for the others."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from backburn.wildfire.policies import agenda
from backburn.wildfire.policies.learned import Layers, rate
from backburn.wildfire.policies.state import SITUATION
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.state import COAST, RESET, REST

GROUP = 8
WORLDS = 96
HINTS = 5  # that the critic has besides the situation; the last is the spread of the group
_MILLION = 1e6

# What to minimise, in dollars, from the loss and the return so far. The return is in dollars too.
Objective = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Decisions(NamedTuple):
    inputs: np.ndarray  # of every option, end to end
    counts: np.ndarray  # of options
    ratings: np.ndarray
    chosen: np.ndarray
    context: np.ndarray  # for the critic
    cost_to_go: np.ndarray  # in millions
    losses: np.ndarray  # of each incident, in dollars


class Games:
    def __init__(self, preset: str, objective: Objective, seed: int) -> None:
        self._incidents = Incidents(WORLDS, 1, {"preset": preset, "observation": "features"})
        self._memory, self._objective = self._incidents.memory, objective
        self._generator = np.random.default_rng(seed)
        agenda.make_room(self._memory, self._incidents.task.classes)
        rules = self._memory.shared["rules"][0]
        self._dollars_per_reward = rules.map_dollars / -rules.weights[0]

    def play(self, layers: Layers) -> Decisions:
        own = self._memory.own
        commands, outcome = own["command"]["kind"], own["outcome"]
        self._start()
        ended, earned = np.zeros(WORLDS, bool), np.zeros(WORLDS)
        decided, costs, growths = [], [], []
        while True:
            costs.append(self._objective(outcome["loss"], earned) / _MILLION)
            growths.append(np.log1p(own["survey"]["growth"] * ~ended / 5000.0))
            if ended.all():
                break
            decided.append(self._decide(layers, len(decided)))
            commands[outcome["truncated"]] = COAST
            commands[ended | outcome["terminated"]] = REST
            ended |= outcome["terminated"] | outcome["truncated"]
            self._incidents.advance()
            earned = earned + outcome["reward"] * ~ended * self._dollars_per_reward
        inputs, counts, ratings, chosen, *when = map(np.concatenate, zip(*decided, strict=True))
        hints, to_go = _hints(np.array(costs), np.array(growths), tuple(when))
        context = np.column_stack([inputs[np.cumsum(counts) - counts, :SITUATION], hints])
        floats = (each.astype(np.float32) for each in (context, to_go))
        return Decisions(inputs, counts, ratings, chosen, *floats, outcome["loss"].copy())

    def _start(self) -> None:
        command = self._memory.own["command"]
        seeds = self._generator.bit_generator.random_raw(WORLDS // GROUP)
        command["kind"], command["seed"], command["difficulty"] = RESET, seeds.repeat(GROUP), 1.0
        self._incidents.advance()
        agenda.clear(self._memory)

    def _decide(self, layers: Layers, step: int) -> tuple[np.ndarray, ...]:
        worlds, offered, inputs = agenda.options(self._memory)
        ratings = np.full(offered.shape, -1e9, np.float32)
        ratings[offered] = rate(layers, inputs)
        chosen = (ratings + self._generator.gumbel(size=ratings.shape)).argmax(1)
        actions = self._memory.own["action"][:, 0]
        actions[:] = 0
        actions[worlds] = agenda.choose(self._memory, worlds, chosen)
        return inputs, offered.sum(1), ratings, chosen, np.full(len(worlds), step), worlds


def _hints(
    costs: np.ndarray, growths: np.ndarray, when: tuple[np.ndarray, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """How the rest of its group fared from the same minute, which no order of its own affects."""

    def others(values: np.ndarray) -> np.ndarray:
        groups = values.reshape(len(values), -1, GROUP)
        return ((groups.sum(2, keepdims=True) - groups) / (GROUP - 1)).reshape(values.shape)[when]

    to_go = costs[-1] - costs
    expected = others(to_go)
    hints = (
        expected / 2.0,
        np.sqrt(np.maximum(expected, 0.0)),
        growths[when] - others(growths),
        (costs[when] - others(costs)) / 0.3,
        np.sqrt(np.maximum(others(to_go**2) - expected**2, 0.0)),
    )
    return np.column_stack(hints), to_go[when]
