"""Doctrine for a step that is a decision. It reads the observation alone, and keeps no memory.

1. Safety first: send no unit where its margin is short, and move one when it gets short.
2. Spend no more on a fire than it is worth.
3. Let a unit that is safely at work carry on, unless it is more needed elsewhere.
4. Give a free unit the job that saves the most, if that is well above its price.
"""

from typing import Any

import numpy as np

from backburn.wildfire.kernel.compiler import Entry, compiled
from backburn.wildfire.kernel.memory import Memory, world_at
from backburn.wildfire.policies.commander import Commander, features_of, require_own_features
from backburn.wildfire.policies.savings import dollars, flies, saving
from backburn.wildfire.task.command.menu import RECALL_ACTION
from backburn.wildfire.task.command.vector import MINUTE_UNIT, Fact, Known, row_at
from backburn.wildfire.task.incidents import Incidents

ANY_ORDER = -1  # as a bit for each action

_SENDING_MARGIN, _LEAVING_MARGIN = 24.0, 10.0  # min
_THRIFT = 2.0  # times its price that an order must save
_LOYALTY = 1.2  # times what its job saves that another must, to take a unit off it
_FUTILE = 0.1  # of its price, below which an aircraft's work is given up
_BUDGET = 0.14  # of what the outlook has at stake, grown for the time left


class Officer(Commander):
    def __init__(self, incidents: Incidents, batched: bool = False) -> None:
        super().__init__(incidents, batched)
        self._memory = Memory(incidents.memory.worlds)
        self._memory.add(features=len(incidents.feature_names), action=1)

    def _actions(self, observation: Any, info: Any) -> np.ndarray:
        own = self._memory.own
        own["features"][:] = require_own_features(features_of(observation), own["features"])
        _DECIDE.run(self._memory.addresses, 0, self._memory.worlds)
        return self._in_view(own["action"][:, 0].copy())


@compiled
def is_out(seen: Any) -> bool:
    return seen[row_at(RECALL_ACTION) + Fact.legal] > 0.0


@compiled
def decide(seen: Any) -> int:
    price = dollars(seen[Known.unit_price.value])
    if not is_out(seen):
        return best_order(seen, ANY_ORDER, _THRIFT * price) if _can_afford(seen, price) else 0
    if seen[row_at(0) + Fact.margin] * MINUTE_UNIT < _LEAVING_MARGIN:
        return best_order(seen, ANY_ORDER, _THRIFT * price) or RECALL_ACTION
    is_busy = seen[Known.unit_busy.value] > 0.0
    own = saving(seen, 0) if is_busy or seen[Known.unit_protect.value] else 0.0
    better = best_order(seen, ANY_ORDER, max(_THRIFT * price, _LOYALTY * own))
    is_futile = is_busy and flies(seen) and own < _FUTILE * price
    return RECALL_ACTION if better == 0 and is_futile else better


@compiled
def _can_afford(seen: Any, price: float) -> bool:
    """In a storm, what went on earlier fires does not count against this one."""
    spent = 0.0 if seen[Known.lightning_left.value] else dollars(seen[Known.spent.value])
    growth = (1.0 + seen[Known.time_left.value]) ** 1.15
    return spent + price <= _BUDGET * growth * dollars(seen[Known.at_stake.value])


@compiled
def best_order(seen: Any, allowed: int, least: float) -> int:
    """The safe order that saves the most, or 0 if none saves more than the least."""
    best = 0
    for action in range(1, RECALL_ACTION):
        at = row_at(action)
        is_safe = seen[at + Fact.margin] * MINUTE_UNIT >= _SENDING_MARGIN
        if allowed >> action & 1 and seen[at + Fact.legal] and is_safe:
            saved = saving(seen, action)
            if saved > least:
                best, least = action, saved
    return best


def _decide_all(addresses: np.ndarray, start: int, stop: int) -> None:
    for number in range(start, stop):
        world = world_at(addresses, number)
        world.action[0] = decide(world.features)


_DECIDE = Entry(_decide_all)
