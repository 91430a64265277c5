"""One wildfire for a framework that calls tools one at a time."""

import json
from typing import Any

import gymnasium as gym

from backburn.kit.core.environment import env_factory
from backburn.kit.errors import InputError
from backburn.wildfire.task.score import Score
from backburn.wildfire.text.env import TextEnv
from backburn.wildfire.text.tools import call

OVER = "The incident is over. Make no more calls."


class Game:
    def __init__(self, env: str, arguments: dict[str, Any]) -> None:
        self._env: gym.Env = env_factory(env, {**arguments, "actions": "text"})()
        if not isinstance(view := self._env.unwrapped, TextEnv):
            raise InputError(f"{env}: name a wildfire, such as backburn/Wildfire-Hard-v1")
        self.view, self.is_over, self.turns, self.units_lost = view, True, 0, 0

    def start(self, seed: int) -> str:
        """Returns the first briefing."""
        self.is_over, self.turns, self.units_lost = False, 0, 0
        return self._env.reset(seed=seed)[0]

    def call(self, name: str, **arguments: Any) -> str:
        return self.say(json.dumps(call(name, **arguments)))

    def say(self, reply: str) -> str:
        """An order or a look gets its own answer, and time that passes a new briefing."""
        if self.is_over:
            return OVER
        briefing, _, terminated, truncated, info = self._env.step(reply)
        self.is_over = terminated or truncated
        self.turns += 1
        self.units_lost += info["events"]["overrun"]
        if info.get("replies_suffice"):
            return "\n".join(info["replies"])
        unsaid = [said for said in info["replies"] if said not in briefing]
        return "\n".join([*unsaid, briefing, *[OVER] * self.is_over])

    def score(self) -> Score:
        """If the game is not over, the fire burns on with no more orders."""
        return self.view.score()
