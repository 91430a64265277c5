"""Commanders that try each order on copies of the incident, and let doctrine play on from it."""

import math
from typing import Any

import numpy as np

from backburn.wildfire.fleet.orders import Order
from backburn.wildfire.policies.doctrine import decide
from backburn.wildfire.policies.rollouts import Rollouts
from backburn.wildfire.policies.tactical import in_view, order_of, tactical_mask
from backburn.wildfire.task.actions import TACTICS
from backburn.wildfire.task.futures import imagine, true_future
from backburn.wildfire.task.incidents import Incidents

_REVIEW_MINUTES = 30.0  # between looks at all options while doctrine has no order to give
# The rollouts' work that is allowed at the report, and more with each minute. It is counted, not
# timed, so that results repeat. It binds only on large fires.
_WORK_AT_FIRST, _WORK_PER_MINUTE = 100_000.0, 100.0
_ROUNDS = ((1, 4), (2, 2), (3, 1))  # new futures in each round, and the rivals that survive it


class Planner:
    """It sees the whole present, but must imagine the weather and the embers to come."""

    def __init__(self, incidents: Incidents) -> None:
        self._incidents = incidents
        self._rollouts: Rollouts | None = None
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self._generator = np.random.default_rng(seed)
        self._minute, self._reviewed, self._work = 0, -math.inf, 0.0

    def __call__(self, observation: Any = None, info: Any = None) -> Any:
        world = self._incidents.memory.of(0)
        usual, minute = int(decide(world["features"].tolist())), int(world["outcome"]["minute"])
        if minute < self._minute:  # a new incident, with no call to `reset`
            self._reviewed, self._work = -math.inf, 0.0
        self._minute = minute
        if not usual and minute - self._reviewed < _REVIEW_MINUTES:
            return in_view(self._incidents, 0)
        if not usual:
            self._reviewed = minute
        rollouts = self._rollouts = self._rollouts or Rollouts(self._incidents)
        options, action = _options(self._incidents, usual), usual
        if len(options) > 1 and self._work < _WORK_AT_FIRST + _WORK_PER_MINUTE * minute:
            rollouts.work = 0.0
            action = self._best(rollouts, options)
            self._work += rollouts.work
        return in_view(self._incidents, action)

    def _best(self, rollouts: Rollouts, options: list[int]) -> int:
        """Race the rivals against doctrine's order, which is the first, on the same futures."""
        world = self._incidents.memory.of(0)
        rivals, gains = np.array(options[1:]), np.zeros(len(options) - 1)
        for count, survivors in _ROUNDS:
            futures = imagine(world, self._generator, count)
            losses = rollouts.losses([options[0], *rivals], futures).sum(axis=1)
            gains += losses[0] - losses[1:]
            kept = np.argsort(-gains, kind="stable")[:survivors]
            kept = kept[gains[kept] > 0.0]
            rivals, gains = rivals[kept], gains[kept]
            if not len(rivals):
                return options[0]
        return int(rivals[0])


class Oracle(Planner):
    """The same, knowing the true weather and embers. It is a yardstick, and no bound."""

    def _best(self, rollouts: Rollouts, options: list[int]) -> int:
        future = true_future(self._incidents.memory.of(0))
        return options[int(rollouts.losses(options, [future]).argmin())]


def _options(incidents: Incidents, usual: int) -> list[int]:
    """Doctrine's action, and the other things that its class could do; or all, if it waits."""
    legal = np.flatnonzero(tactical_mask(incidents)[1:])
    if usual:
        legal = legal[TACTICS[legal, 0] == TACTICS[usual - 1, 0]]
    distinct: dict[Order, int] = {}
    for action in (usual, *(legal + 1).tolist()):
        distinct.setdefault(order_of(incidents, action), action)
    return list(distinct.values())
