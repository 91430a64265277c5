"""Playing copies of an incident to its end under plans, when a step is a decision.

A plan is a standing order for each unit: some actions, HOLD, or DISCRETION. When it is new, and
whenever the unit is free, the unit takes the best of those that is safe. Doctrine decides all else.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from backburn.wildfire.kernel.compiler import Entry, compiled
from backburn.wildfire.kernel.memory import Memory, World, world_at
from backburn.wildfire.policies import officer
from backburn.wildfire.policies.state import HANDICAP
from backburn.wildfire.task.command.menu import ACTIONS, MISSION_OF, RECALL_ACTION
from backburn.wildfire.task.command.vector import Fact, Known, row_at
from backburn.wildfire.task.futures import Future
from backburn.wildfire.task.incidents import Incidents, SavedState
from backburn.wildfire.task.state import REST, STEP
from backburn.wildfire.task.step import BY_DECISIONS

# A standing order has a bit for each action that it allows.
DISCRETION, HOLD = 0, 1  # use your judgement; stay at base, or go back to it

_MOST_WORLDS, _BATCH_BYTES = 4, 1 << 20  # so that a batch stays in the processor's cache
_STEPS_BETWEEN_LOOKS = 8
_OVERRUN_SHARE = 0.25  # of its price: rough routes lose units that real ones would not


@dataclass(frozen=True)
class Handicap:
    """What a planner does without, to measure its worth."""

    missions: tuple[int, ...] = ()
    redirection: bool = False  # no order for a unit that is out, nor a recall
    reserve: bool = False  # no ready unit stays at base if it can be sent safely


def make_room(memory: Memory, units: int, handicap: Handicap) -> None:
    """For the plan of each world."""
    memory.add(plan=units)
    barred = sum(1 << mission for mission in handicap.missions)
    packed = np.array([(barred, handicap.redirection, handicap.reserve)], HANDICAP)
    memory.share(handicap=packed)


@compiled
def _follow_plan(world: World, asked: int) -> int:
    seen, handicap = world.features, world.handicap
    is_out = officer.is_out(seen)
    if asked < 0 or (handicap.redirection and is_out):
        return 0
    for action in range(1, ACTIONS if handicap.missions else 0):
        if handicap.missions >> MISSION_OF[action] & 1:
            seen[row_at(action) + Fact.legal] = 0.0
    order = world.plan[asked]
    applies, order.is_new = order.is_new or seen[Known.unit_busy.value] == 0.0, False
    if applies and order.actions == HOLD:
        return RECALL_ACTION if is_out else 0
    action = officer.best_order(seen, order.actions * applies, -1.0) or officer.decide(seen)
    if action == 0 and handicap.reserve and not is_out:
        return officer.best_order(seen, officer.ANY_ORDER, -1.0)
    return action


def _command_worlds(addresses: np.ndarray, start: int, stop: int) -> None:
    for number in range(start, stop):
        world = world_at(addresses, number)
        if world.outcome.terminated or world.outcome.truncated:
            world.command.kind = REST
        else:
            world.action[0] = _follow_plan(world, world.desk.asked)


COMMAND = Entry(_command_worlds)


class Rehearsals:
    def __init__(self, incidents: Incidents, handicap: Handicap) -> None:
        self._spare = incidents.spare(_MOST_WORLDS, _BATCH_BYTES)
        self._batch = batch = self._spare.memory
        conduct = batch.shared["conduct"].copy()
        conduct["hasty"] = True
        rules = batch.shared["rules"].copy()
        rules["overrun_dollars"] *= _OVERRUN_SHARE
        batch.share(conduct=conduct, rules=rules)
        make_room(batch, len(incidents.unit_names), handicap)

    def losses(
        self, saved: SavedState, plans: Sequence[np.ndarray], future: Future | None
    ) -> np.ndarray:
        """Dollars lost by the horizon under each plan. With no future, it meets its own."""
        size = self._batch.worlds
        groups = (plans[at : at + size] for at in range(0, len(plans), size))
        return np.concatenate([self._play(saved, group, future) for group in groups])

    def action(self, saved: SavedState, plan: np.ndarray) -> int:
        """What a plan comes to for the unit that is asked about. Its order is then new no more."""
        self._load(saved, [plan], None)
        COMMAND.run(self._batch.addresses, 0, 1)
        plan[:] = self._batch.own["plan"][0]
        return int(self._batch.own["action"][0, 0])

    def _load(self, saved: SavedState, plans: Sequence[np.ndarray], future: Future | None) -> None:
        arrays = {**saved.arrays, "plan": np.stack(plans).view(np.uint8)}
        self._batch.load(slice(len(plans)), arrays)
        if future is not None:
            self._batch.own["fire"]["seed"], self._batch.own["sky"][:] = future

    def _play(
        self, saved: SavedState, plans: Sequence[np.ndarray], future: Future | None
    ) -> np.ndarray:
        self._load(saved, plans, future)
        count, addresses = len(plans), self._batch.addresses
        commands = self._batch.own["command"]["kind"][:count]
        commands[:] = STEP
        COMMAND.run(addresses, 0, count)
        while commands.min() != REST:
            for _ in range(_STEPS_BETWEEN_LOOKS):
                BY_DECISIONS.run(addresses, 0, count)
                COMMAND.run(addresses, 0, count)
        return self._batch.own["outcome"]["loss"][:count].copy()
