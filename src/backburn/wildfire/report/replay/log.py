"""What was ordered and said in an episode, in any view."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from backburn.wildfire.fleet.orders import Order
from backburn.wildfire.task import state
from backburn.wildfire.task.incidents import Incidents

MOST_CHARACTERS = 8000  # of one turn's words, and of its replies


class Logged(NamedTuple):
    step: int
    minute: int
    order: Order


@dataclass
class OrderLog:
    """Call it before each advance. The seed and these orders are the whole episode."""

    incidents: Incidents
    orders: list[Logged] = field(default_factory=list)

    def __call__(self, incidents: Incidents) -> None:
        if incidents is not self.incidents:  # a policy is playing ahead on a copy
            return
        own = incidents.memory.own
        kind, action = own["command"]["kind"][0], own["action"][0]
        # What is logged from this step on was a search's, or the last episode's.
        step = 0 if kind == state.RESET else int(own["episode"]["steps"][0])
        while self.orders and self.orders[-1].step >= step:
            self.orders.pop()
        if kind != state.RESET and action[0] != 0 and not incidents.is_over(0):
            order = incidents.order_for(0, action, True if kind == state.ORDER else None)
            self.orders.append(Logged(step, int(own["outcome"]["minute"][0]), order))


class Turns:
    """Each step of the environment: when it was, what was said, and what it paid."""

    def __init__(self, words: list[str] | None) -> None:
        self._words = words
        self.turns: list[dict[str, Any]] = []
        self.paid: dict[str, list[float]] = {}  # each component's sum, at the end of each turn
        self._sums: dict[str, float] = {}

    def add(self, action: Any, info: dict[str, Any]) -> None:
        number, minute = len(self.turns), int(info["minute"])
        turn: dict[str, Any] = {"from": self.turns[-1]["to"] if number else 0, "to": minute}
        if isinstance(action, str):
            words = _prose(action) if self._words is None else self._words[number]
            turn["words"] = _clipped(words)
            turn["replies"] = _clipped("\n".join(info.get("replies", ())))
        self.turns.append(turn)
        for name, amount in info["reward_components"].items():
            self._sums[name] = self._sums.get(name, 0.0) + amount
            self.paid.setdefault(name, []).append(round(self._sums[name], 4))


def _prose(action: str) -> str:
    """Bare tool calls say nothing that the orders do not."""
    try:
        return "" if isinstance(json.loads(action), list | dict) else action
    except (ValueError, RecursionError):
        return action


def _clipped(text: str) -> str:
    extra = len(text) - MOST_CHARACTERS
    return text.strip() if extra <= 0 else f"{text[:MOST_CHARACTERS]}… [{extra:,} more characters]"
