"""Carrying out one turn's calls, as a run of the kernel's ordinary steps."""

from typing import Any

from backburn.wildfire.env import WildfireEnv
from backburn.wildfire.fleet.orders import NO_ORDER, Order
from backburn.wildfire.text import fleet, inspection, tasking, wording
from backburn.wildfire.text.arguments import Refusal, is_yes, minutes_named
from backburn.wildfire.text.briefing import Reply
from backburn.wildfire.text.calls import LONGEST_MESSAGE
from backburn.wildfire.text.news import Lookout
from backburn.wildfire.text.notations import Call
from backburn.wildfire.text.situation import Situation
from backburn.wildfire.text.tools import MOST_CALLS, USUAL_WAIT

_EXAMPLE = '{"name": "wait", "arguments": {"minutes": 10}}'
_TOOLS = "The tools are dispatch, recall, inspect, forecast and wait."
_FAULTS = {
    "missing": f"found no tool call. {_TOOLS} Write one like {_EXAMPLE}",
    "too long": f"the message is over {LONGEST_MESSAGE:,} characters. Send just the calls.",
    "unfinished": f"the call is cut off or its brackets do not match. Write it like {_EXAMPLE}",
}
_TAKES = {
    "dispatch": "unit, mission and target",
    "recall": "unit",
    "inspect": "target",
    "forecast": "none",
    "wait": "minutes and until_event",
}
_ORDERS = {"dispatch": fleet.dispatch, "recall": fleet.recall}
_ORDERS_AT_ANY_TIME = {"dispatch": tasking.dispatch, "recall": tasking.recall}
_LOOKS = {"inspect": inspection.inspect, "forecast": inspection.forecast}


class Post:
    """A tactical environment, with a lookout on its incident."""

    def __init__(self, world: WildfireEnv) -> None:
        self.world = world

    def begin(self, observation: Any, info: dict[str, Any]) -> None:
        self.observation, self.info = observation, info
        self.lookout = Lookout(self.situation())

    def situation(self) -> Situation:
        return Situation(self.world._incidents)

    def pass_minute(self, order: Order) -> tuple[float, bool, bool]:
        """A minute, or an order that takes none. Returns the reward, whether anything urgent
        happened, and whether that was the end."""
        self.world._incidents.give(0, order)
        self.observation, reward, terminated, truncated, self.info = self.world._advance()
        urgent = self.lookout.watch(self.situation(), self.info["events"])
        return reward, urgent, terminated or truncated

    def cut_short(self) -> float:
        """End the episode here. Returns the reward."""
        self.observation, reward, _, _, self.info = self.world._cut_short()
        return reward


class Turn:
    """Sums the rewards and events of its minutes."""

    def __init__(self, post: Post) -> None:
        self._post = post
        self.reward, self.minutes, self.orders = 0.0, 0, 0
        self.components = dict.fromkeys(post.info["reward_components"], 0.0)
        self.events = dict.fromkeys(post.info["events"], 0)
        self.replies: list[Reply] = []
        self.over = post.situation().over

    def carry_out(self, call: Call) -> None:
        try:
            self.replies.append(self._reply_to(call))
        except Refusal as refusal:
            self.events["order_refused"] += 1
            what = f"Refused {call.name}" if call.fault in ("", "unfinished") else "Refused"
            self.replies.append(Reply(f"{what}: {refusal}", "refused"))

    def wait(self, minutes: int, until_event: bool = False) -> int:
        """Returns how many passed."""
        start = self.minutes
        while self.minutes - start < minutes and not self.over:
            if self._minute(NO_ORDER) and until_event:
                break
        return self.minutes - start

    def cut_short(self) -> None:
        self._add(self._post.cut_short())
        self.over = True

    def _reply_to(self, call: Call) -> Reply:
        if self.over:
            return Reply("Not needed: the incident is over.", "done")
        if len(self.replies) >= MOST_CALLS:
            raise Refusal(f"a turn takes {MOST_CALLS} calls at most. Send it next turn.")
        if call.fault == "not run":
            raise Refusal(
                f"{wording.quoted(call.name, 40)} looks like a call, and was not run. To run it, "
                f"put it alone on a line, like {_EXAMPLE}"
            )
        if call.surplus and not call.fault:
            raise Refusal(
                f"it has no such argument as {wording.quoted(call.surplus[0], 20)}. "
                f"It takes {_TAKES[call.name]}."
            )
        if call.fault:
            unknown = f"there is no tool {wording.quoted(call.name, 20)}. {_TOOLS}"
            raise Refusal(_FAULTS.get(call.fault, unknown))
        if call.name in _LOOKS:
            return Reply(_LOOKS[call.name](self._post.situation(), call.arguments), "look")
        if call.name in _ORDERS:
            orders = _ORDERS_AT_ANY_TIME if self._post.world.task.decisions else _ORDERS
            order, said = orders[call.name](self._post.situation(), call.arguments)
            self._minute(order)
            self.orders += 1
            return Reply(said, "done")
        minutes = minutes_named(call.arguments)
        until_event = is_yes(call.arguments.get("until_event", minutes is None))
        waited = self.wait(minutes or USUAL_WAIT, until_event)
        early = waited < (minutes or USUAL_WAIT) and not self.over
        return Reply(f"Waited {waited} min{', until something happened' * early}.", "done")

    def _minute(self, order: Order) -> bool:
        before = self._post.info["minute"]
        reward, urgent, self.over = self._post.pass_minute(order)
        self.minutes += self._post.info["minute"] - before
        self._add(reward)
        return urgent

    def _add(self, reward: float) -> None:
        self.reward += reward
        for name, amount in self._post.info["reward_components"].items():
            self.components[name] += amount
        for name, count in self._post.info["events"].items():
            self.events[name] += count
