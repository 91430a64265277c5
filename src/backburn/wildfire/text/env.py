"""The wildfire as a Gymnasium environment of strings."""

from collections.abc import Iterator
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import gymnasium as gym

from backburn.kit.errors import InputError
from backburn.kit.tables import quote
from backburn.wildfire.env import WildfireEnv
from backburn.wildfire.land.landscape import Cell
from backburn.wildfire.land.scenario import Scenario
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.score import Score
from backburn.wildfire.task.settings import Settings
from backburn.wildfire.text import briefing, tools
from backburn.wildfire.text.calls import read_calls
from backburn.wildfire.text.commander import Commander
from backburn.wildfire.text.situation import Situation
from backburn.wildfire.text.space import AnyMessage, AnyText
from backburn.wildfire.text.turn import Post, Turn

if TYPE_CHECKING:
    from backburn.kit.policy import Policy


class TextEnv(gym.Env):
    """Command the response to one wildfire in words, a turn at a time.

    Observation: an incident briefing.
    Action: any string. The calls of `tools` in it are carried out in order.
    Reward: the sum over the turn's minutes, as in the other views. `score()` judges the episode.
    Ending: as in the other views. At `turn_limit` the incident runs on to its end.
    """

    metadata = WildfireEnv.metadata
    revision = WildfireEnv.revision
    policy_names = WildfireEnv.policy_names
    view_arguments = WildfireEnv.view_arguments

    def __init__(self, *, render_mode: str | None = None, **arguments: Any) -> None:
        self.metadata = dict(self.metadata)  # SyncVectorEnv writes in it
        arguments, self._names = _with_names(arguments)
        self._world = world = WildfireEnv(render_mode=render_mode, **arguments)
        self.render_mode, self.unit_names = render_mode, world.unit_names
        self.reward_spec, self.assets = world.reward_spec, world.assets
        self.action_space, self.observation_space = AnyMessage(), AnyText()
        empty = Situation(self._incidents, self._names)
        self.instructions, self.tools = tools.instructions(empty), tools.tools()
        self.turn_limit = empty.limit + tools.SPARE_TURNS
        self._post = Post(world, self._names)
        self._turns = self._still_turns = 0

    @property
    def _incidents(self) -> Incidents:
        return self._world._incidents

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, dict[str, Any]]:
        super().reset(seed=seed)
        self._world.np_random = self.np_random
        start = self._world.reset(seed=seed, options=options)
        self._np_random = self._world.np_random
        self._post.begin(*start)
        self._turns = self._still_turns = 0
        return self._report(Turn(self._post), [])

    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        post = self._post
        self._world._require_reset()
        if not isinstance(action, str):
            raise InputError(f"action: give a string of tool calls, not {quote(action)}")
        turn = Turn(post)
        self._turns += not turn.over
        for call in read_calls(action):
            turn.carry_out(call)
        observation, info = self._report(turn, self._keep_time(turn))
        outcome = post.situation().outcome
        return observation, turn.reward, bool(outcome.terminated), bool(outcome.truncated), info

    def score(self) -> Score:
        """Judge the episode against its twin, as if no more orders came. It changes nothing."""
        return self._world.score()

    def make_policy(self, name: str) -> "Policy":
        """One of `policy_names`. It returns tool calls, and scores as in the tactical view."""
        return Commander(self._post, name)

    def render(self) -> Any:
        return self._world.render()

    def close(self) -> None:
        self._world.close()

    def _keep_time(self, turn: Turn) -> list[str]:
        """The fire does not wait for an agent that loops. Returns what to tell it."""
        self._still_turns = 0 if turn.minutes else self._still_turns + 1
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
        return briefing.write(situation, news, turn.replies, count), info


def _with_names(arguments: dict[str, Any]) -> tuple[dict[str, Any], dict[Cell, str]]:
    """The kernel keeps no names, so take them from the scenario, which is then read only once."""
    arguments = {n: list(v) if isinstance(v, Iterator) else v for n, v in arguments.items()}
    settings = Settings.of(arguments)
    if settings.wait_minutes != 1:
        raise InputError("wait_minutes: in the text view the wait tool says how long; leave it out")
    if settings.makes_land and settings.structures is None:
        return arguments, {}
    _, scenario = settings.resolve()
    if not settings.makes_land:
        held = {field.name for field in fields(Scenario)}
        arguments = {name: value for name, value in arguments.items() if name not in held}
        arguments["scenario"] = scenario
    named = (structure for structure in reversed(scenario.structures or ()) if structure.name)
    return arguments, {structure.cell: structure.name for structure in named}
