"""A commander that never looks at the fire. `python -m benchmarks.blind` searches for its tables.

A table has lists of orders, of which the first that the mask allows is given. When a step is a
decision, the missions in the mask tell what kind of unit is asked about and whether it is out.
Each such case has lists of its own, which are used in turn.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from backburn.wildfire.fleet.state import BURN_OUT, CUT_LINE, RECALL
from backburn.wildfire.policies.commander import Commander, require_own_play
from backburn.wildfire.task.command.menu import MISSION_OF
from backburn.wildfire.task.incidents import Incidents

TABLES = Path(__file__).with_name("blind.json")
CASES = tuple(
    f"{kind} {where}"
    for where in ("at base", "out")
    for kind in ("no line or torch", "line", "torch", "line and torch")
)
ANY_CASE = "any"
TURNS = 2

Table = Mapping[str, Sequence[Sequence[str]]]

_TELLING = np.equal.outer(MISSION_OF, (CUT_LINE, BURN_OUT, RECALL))


class Blind(Commander):
    def __init__(
        self, incidents: Incidents, batched: bool = False, table: Table | None = None
    ) -> None:
        super().__init__(incidents, batched)
        decisions = incidents.task.decisions
        table = table or _tables()[incidents.preset.removesuffix("-v1") + "-v1" * decisions]
        # The lower the rank, the sooner in its list. What is in no list comes after "wait".
        self._ranks = np.array(
            [
                [_ranks(incidents, lists[turn % len(lists)]) for turn in range(TURNS)]
                for lists in map(table.__getitem__, CASES if decisions else [ANY_CASE])
            ]
        )
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self._turns = np.zeros((self._incidents.memory.worlds, len(self._ranks)), int)

    def _actions(self, observation: Any, info: Any) -> np.ndarray:
        incidents = self._incidents
        is_given = info is not None and not incidents.grid
        if incidents.grid:  # it reads the default view's mask, which is not given
            require_own_play(incidents, observation, info)
        masks = np.atleast_2d(info["action_mask"] if is_given else incidents.memory.own["mask"]) > 0
        worlds, cases = np.arange(len(masks)), np.zeros(len(masks), int)
        if incidents.task.decisions:
            cases = (masks @ _TELLING) @ (1, 2, 4)
        ranks = self._ranks[cases, self._turns[worlds, cases] % TURNS]
        self._turns[worlds, cases] += masks[:, 1:].any(axis=1)
        return self._in_view(np.where(masks, ranks, np.inf).argmin(axis=1))


def _ranks(incidents: Incidents, orders: Sequence[str]) -> list[float]:
    """A class that a user added takes the orders of the one that it is like."""
    ranks = {name: rank for rank, name in reversed(list(enumerate([*orders, "wait"])))}
    likes = {name: row.like for name, row in incidents.task.classes.items()}
    words = (name.split() for name in incidents.action_names)
    return [ranks.get(" ".join([likes.get(first, first), *rest]), np.inf) for first, *rest in words]


@cache
def _tables() -> Mapping[str, Table]:
    return json.loads(TABLES.read_text(encoding="utf-8"))
