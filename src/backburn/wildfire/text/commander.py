"""A built-in policy's decisions, as turns of tool calls.

The policy decides each minute, so it plays ahead on a copy. To keep that foresight out of a turn,
the turn holds only orders that could have been given from its briefing, and ends at any event.
"""

import copy
import json
from typing import Any

import numpy as np

from backburn.wildfire.fleet.orders import NO_ORDER, Order
from backburn.wildfire.policies.commander import require_own_play
from backburn.wildfire.task.state import TARGET_NAMES
from backburn.wildfire.text.situation import Situation
from backburn.wildfire.text.tools import MOST_CALLS, call, call_for, call_for_unit
from backburn.wildfire.text.turn import Post

_SIGNS_OF_LIFE = ("fire", "fleet", "units")  # these differ if the incident or its orders did
_CHECK_INS = ((45, 3), (90, 6), (240, 15), (np.inf, 30))  # until this minute, wait this long


def check_in_minutes(minute: int) -> int:
    """The longest wait: short in the initial attack, and longer as the incident wears on."""
    return next(span for until, span in _CHECK_INS if minute < until)


class Commander:
    def __init__(self, real: Post, name: str) -> None:
        self._real = real
        self._world = real.world._unseen_copy()
        self._policy = self._world.make_policy(name)
        self._post: Post | None = None
        self._decided: int | None = None  # for the copy's present minute

    def reset(self, seed: int | None = None) -> None:
        self._policy.reset(seed)
        self._post = None

    def __call__(self, observation: Any, info: dict[str, Any] | None = None) -> str:
        require_own_play(self._real.world._incidents, observation, info)
        post = self._caught_up()
        calls, ended = self._orders(post)
        if not ended:
            calls.append(self._wait(post))
        return json.dumps(calls)

    def _caught_up(self) -> Post:
        """The copy, which is already where the incident is if the last turn was played as given."""
        real = self._real
        theirs, ours = real.world._incidents.memory.own, self._world._incidents.memory.own
        if self._post is None or not all(
            np.array_equal(theirs[n], ours[n]) for n in _SIGNS_OF_LIFE
        ):
            self._world.restore_state(real.world.clone_state())
            self._post, self._decided = copy.copy(real), None
            self._post.world, self._post.lookout = self._world, real.lookout.copy()
        return self._post

    def _decision(self, post: Post) -> tuple[int, Order]:
        """The policy is asked once a minute, however the turns fall."""
        if self._decided is None:
            self._decided = int(self._policy(post.observation, post.info))
        order = self._world._incidents.order_for(0, self._decided)
        return self._decided, order if order.unit >= 0 else NO_ORDER

    def _pass_minute(self, post: Post, order: Order) -> tuple[bool, bool]:
        self._decided = None
        return post.pass_minute(order)[1:]

    def _orders(self, post: Post) -> tuple[list[dict[str, Any]], bool]:
        """The orders of successive minutes, and whether the turn must end with them."""
        briefed = post.situation()
        if briefed.over:
            return [call("wait")], True
        legal, listed = post.info["action_mask"], _listed(briefed)
        calls: list[dict[str, Any]] = []
        while len(calls) < MOST_CALLS:
            action, order = self._decision(post)
            if order == NO_ORDER:
                return calls, False
            said = call_for(
                self._world.task.classes,
                action,
                f"S{post.situation().cells[order.target].structure}",
            )
            named = said["arguments"].get("target", "head")
            if calls and not (legal[action] and (named in TARGET_NAMES or named in listed)):
                break
            calls.append(said)
            if any(self._pass_minute(post, order)):
                break
        return calls, True

    def _wait(self, post: Post) -> dict[str, Any]:
        """Its length is the usual one, unless the policy is going to act with no event first."""
        minutes = check_in_minutes(self._real.info["minute"])
        for passed in range(1, minutes + 1):
            if any(self._pass_minute(post, NO_ORDER)):
                break
            if passed < minutes and self._decision(post)[1] != NO_ORDER:
                return call("wait", minutes=passed, until_event=True)
        return call("wait", minutes=minutes, until_event=True)


class Adjutant:
    """The same when a step is a decision: the policy answers for each unit that is asked about."""

    def __init__(self, real: Post, name: str) -> None:
        self._real, self._world = real, real.world._unseen_copy()
        self._policy = self._world.make_policy(name)
        self._left: tuple[Any, dict[str, Any]] | None = None  # where the last turn ended

    def reset(self, seed: int | None = None) -> None:
        self._policy.reset(seed)
        self._left = None

    def _catch_up(self) -> None:
        """One wait in words may be several steps, and the policy may remember what they showed."""
        now, desk = (
            Situation(self._real.world._incidents).minute,
            self._world._incidents.memory.own["desk"],
        )
        while self._left and self._left[1]["minute"] < now and desk["asked"][0] < 0:
            seen, _, *ended, told = self._world.step(int(self._policy(*self._left)))
            self._left = None if any(ended) else (seen, told)
        self._left = None

    def __call__(self, observation: Any, info: dict[str, Any] | None = None) -> str:
        require_own_play(self._real.world._incidents, observation, info)
        self._catch_up()
        seen, told = self._world.restore_state(self._real.world.clone_state())
        situation = Situation(self._world._incidents)
        ended: list[bool] = []
        calls: list[dict[str, Any]] = []
        while told["minute"] == situation.minute and (unit := situation.state["desk"].asked) >= 0:
            if len(calls) == MOST_CALLS - 1:
                return json.dumps(calls)
            if action := int(self._policy(seen, told)):
                calls.append(call_for_unit(situation.unit_name(unit), action))
            seen, _, *ended, told = self._world.step(action)
        self._left = None if any(ended) else (seen, told)
        return json.dumps([*calls, call("wait", until_event=True)])


def _listed(situation: Situation) -> list[str]:
    """The structures that every briefing has room for."""
    return [f"S{structure + 1}" for structure in situation.threatened(2)]
