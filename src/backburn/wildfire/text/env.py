"""The wildfire as a Gymnasium environment of strings."""

import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium as gym

from backburn.kit.errors import InputError, quote
from backburn.wildfire.env import Declared, WildfireEnv
from backburn.wildfire.task.incidents import SavedState
from backburn.wildfire.task.score import Score
from backburn.wildfire.task.truth import TrueState
from backburn.wildfire.text import briefing, tools
from backburn.wildfire.text.calls import RULE, read_calls
from backburn.wildfire.text.commander import Adjutant, Commander
from backburn.wildfire.text.news import Lookout
from backburn.wildfire.text.space import AnyMessage, AnyText
from backburn.wildfire.text.turn import Post, Turn

if TYPE_CHECKING:
    from backburn.kit.core.episodes import Policy


class _Memory(NamedTuple):
    """What the text view holds of an episode, beyond the incident."""

    lookout: Lookout
    turns: int
    still_turns: int
    said: tuple[str, dict[str, Any]]  # the last observation and info


class TextEnv(Declared, gym.Env):
    """Command the response to one wildfire in words, a turn at a time.

    Observation: an incident briefing.
    Action: any string. The calls of `tools` in it are carried out in order.
    Reward: the sum over the turn's minutes, as in the other views. `score()` judges the episode.
    Ending: as in the other views. At `turn_limit` the incident runs on to its end.
    """

    metadata = WildfireEnv.metadata
    reply_rule = RULE  # an older transcript sets the one that it was read by
    _step_limit: int | None = None  # of a batch, which must judge the episodes that it cuts

    def __init__(self, *, render_mode: str | None = None, **arguments: Any) -> None:
        self.metadata = dict(self.metadata)  # SyncVectorEnv writes in it
        self._world = world = WildfireEnv(render_mode=render_mode, **arguments)
        self._incidents, self.render_mode, self._post = world._incidents, render_mode, Post(world)
        if arguments.get("wait_minutes") not in (None, 1):
            raise InputError(
                "wait_minutes: in the text view the wait tool says how long; leave it out"
            )
        self.action_space, self.observation_space = AnyMessage(self.task), AnyText()
        empty = self._post.situation()
        self.instructions, self.tools = tools.instructions(empty), tools.tools(self.task)
        self.turn_limit = empty.limit * (2 if self.task.decisions else 1) + tools.SPARE_TURNS
        self._turns = self._still_turns = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        self._world.np_random = self.np_random
        start = self._world.reset(seed=seed, options=options)
        self._np_random = self._world.np_random
        return self._begin(*start)

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        post = self._post
        self._world._require_reset()
        if not isinstance(action, str):
            raise InputError(f"action: give a string of tool calls, not {quote(action)}")
        turn = Turn(post)
        self._turns += not turn.over
        for call in read_calls(action, self.task.classes, self.reply_rule):
            turn.carry_out(call)
        notices = self._keep_time(turn)
        if self._step_limit is not None and self._turns >= self._step_limit:
            turn.cut_short()
        observation, info = self._report(turn, notices)
        outcome = post.situation().outcome
        return observation, turn.reward, bool(outcome.terminated), bool(outcome.truncated), info

    def score(self) -> Score:
        """Judge the episode against its twin, as if no more orders came. It changes nothing."""
        return self._world.score()

    def true_state(self) -> TrueState:
        return self._world.true_state()

    def clone_state(self) -> SavedState:
        state = self._world.clone_state()
        memory = _Memory(self._post.lookout, self._turns, self._still_turns, self._said)
        return replace(state, of_view=copy.deepcopy(memory))

    def restore_state(
        self, state: SavedState, *, future_seed: int | None = None
    ) -> tuple[str, dict[str, Any]]:
        """Go back to a cloned state, and return its briefing and info."""
        start = self._world.restore_state(state, future_seed=future_seed)
        if state.of_view is None:  # it was cloned in the tactical view
            return self._begin(*start)
        self._post.begin(*start)
        self._post.lookout, self._turns, self._still_turns, self._said = copy.deepcopy(
            state.of_view
        )
        return copy.deepcopy(self._said)

    def make_policy(self, name: str) -> "Policy":
        """One of `policy_names`. It returns tool calls, and scores as in the tactical view."""
        return (Adjutant if self.task.decisions else Commander)(self._post, name)

    def render(self) -> Any:
        return self._world.render()

    def close(self) -> None:
        self._world.close()

    def _begin(self, observation: Any, info: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        self._post.begin(observation, info)
        self._turns = self._still_turns = 0
        return self._report(Turn(self._post), [])

    def _keep_time(self, turn: Turn) -> list[str]:
        """The fire does not wait for an agent that loops. Returns what to tell it."""
        self._still_turns = 0 if turn.minutes or turn.orders else self._still_turns + 1
        if self._turns >= self.turn_limit and turn.wait(self.turn_limit):
            return ["That was your last turn, so the incident ran on."]
        if self._still_turns > tools.FREE_TURNS and turn.wait(tools.DAWDLING_MINUTES):
            return ["You neither gave an order nor waited, and the fire went on."]
        return []

    def _report(self, turn: Turn, notices: list[str]) -> tuple[str, dict[str, Any]]:
        post = self._post
        situation = post.situation()
        news = notices + post.lookout.report(situation)
        count = f"{self._turns} of {self.turn_limit} turns used"
        info = {name: value for name, value in post.info.items() if name != "action_mask"}
        info |= {
            "reward_components": turn.components,
            "events": turn.events,
            "replies": [reply.text for reply in turn.replies],
            "refused": sum(reply.kind == "refused" for reply in turn.replies),
        }
        if self.task.decisions:
            info["replies_suffice"] = bool(turn.replies) and not (turn.minutes or turn.over or news)
        score = self.score() if situation.over and self.task.decisions else None
        self._said = briefing.write(situation, news, turn.replies, count, score), info
        return self._said[0], dict(info)
