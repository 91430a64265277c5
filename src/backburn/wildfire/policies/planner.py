"""Commanders that try each order on copies of the incident, and let doctrine play on from it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from backburn.wildfire.fleet.orders import Order
from backburn.wildfire.policies.commander import Commander, require_own_play
from backburn.wildfire.policies.doctrine import Doctrine
from backburn.wildfire.policies.rollouts import Rollouts
from backburn.wildfire.task.incidents import Incidents

_REVIEW_MINUTES = 30.0  # between looks at all options while doctrine has no order to give
# The rollouts' work that is allowed at the report, and more with each minute. It is counted, not
# timed, so that results repeat. It binds only on large fires.
_WORK_AT_FIRST, _WORK_PER_MINUTE = 100_000.0, 100.0
_ROUNDS = ((1, 4), (2, 2), (3, 1))  # new futures in each round, and the rivals that survive it


@dataclass
class _Thinking:
    """About one world."""

    generator: np.random.Generator
    minute: int = 0
    reviewed: float = -math.inf
    work: float = 0.0


class Planner(Commander):
    """It sees the whole present, but must imagine the weather and the embers to come."""

    def __init__(self, incidents: Incidents, batched: bool = False) -> None:
        super().__init__(incidents, batched)
        self._doctrine = Doctrine(incidents)
        self._rollouts: Rollouts | None = None
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self._thinking = [_Thinking(np.random.default_rng(each)) for each in self._seeds(seed)]

    def _actions(self, observation: Any, info: Any) -> np.ndarray:
        require_own_play(self._incidents, observation, info)
        usual = self._doctrine.tactical(self._incidents.memory.own["features"]).tolist()
        return self._in_view(np.array([self._choose(*each) for each in enumerate(usual)]))

    def _choose(self, world: int, usual: int) -> int:
        thinking, incidents = self._thinking[world], self._incidents
        minute = int(incidents.memory.own["outcome"]["minute"][world])
        if minute < thinking.minute:  # a new incident, with no call to `reset`
            thinking.reviewed, thinking.work = -math.inf, 0.0
        thinking.minute = minute
        if incidents.is_over(world) or (not usual and minute - thinking.reviewed < _REVIEW_MINUTES):
            return 0
        if not usual:
            thinking.reviewed = minute
        options = _options(incidents, world, usual)
        if len(options) == 1 or thinking.work >= _WORK_AT_FIRST + _WORK_PER_MINUTE * minute:
            return usual
        rollouts = self._rollouts = self._rollouts or Rollouts(incidents)
        rollouts.work = 0.0
        action = self._best(rollouts, world, options)
        thinking.work += rollouts.work
        return action

    def _best(self, rollouts: Rollouts, world: int, options: list[int]) -> int:
        """Race the rivals against doctrine's order, which is the first, on the same futures."""
        saved = self._incidents.save(world)
        rivals, gains = np.array(options[1:]), np.zeros(len(options) - 1)
        for count, survivors in _ROUNDS:
            futures = self._incidents.imagine(world, self._thinking[world].generator, count)
            losses = rollouts.losses(saved, [options[0], *rivals], futures).sum(axis=1)
            gains += losses[0] - losses[1:]
            kept = np.argsort(-gains, kind="stable")[:survivors]
            kept = kept[gains[kept] > 0.0]
            rivals, gains = rivals[kept], gains[kept]
            if not len(rivals):
                return options[0]
        return int(rivals[0])


class Oracle(Planner):
    """The same, knowing the true weather and embers. It is a yardstick, and no bound."""

    def _best(self, rollouts: Rollouts, world: int, options: list[int]) -> int:
        return options[int(rollouts.losses(self._incidents.save(world), options, [None]).argmin())]


def _options(incidents: Incidents, world: int, usual: int) -> list[int]:
    """Doctrine's action, and the other things that its class could do; or all, if it waits."""
    legal = np.flatnonzero(incidents.memory.own["mask"][world, 1:])
    if usual:
        kinds = incidents.memory.shared["tactics"]["kind"]
        legal = legal[kinds[legal] == kinds[usual - 1]]
    distinct: dict[Order, int] = {}
    for action in (usual, *(legal + 1).tolist()):
        distinct.setdefault(incidents.order_for(world, action, by_cell=False), action)
    return list(distinct.values())
