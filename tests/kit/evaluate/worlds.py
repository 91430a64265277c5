"""Small environments whose scores are known in closed form."""

import json
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
from gymnasium import spaces


class Orchard(gym.Env):
    """Each of `days` steps offers a crop. Picking (1) gains it and costs `wage`."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012
    action_names = ("rest", "pick")
    view_arguments = ("scaled",)

    def __init__(self, days=4, wage=0.25, scaled=False, render_mode=None):
        self.days, self.wage, self.scale = days, wage, 10 if scaled else 1
        self.render_mode = render_mode
        self.action_space = spaces.Discrete(2)
        self.observation_space = spaces.Box(0, self.scale, (1,), np.float64)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.crops, self.day, self.picked = self.np_random.random(self.days + 1), 0, 0.0
        return self.crops[:1] * self.scale, {}

    def step(self, action):
        parts = {"crop": action * self.crops[self.day], "wage": -action * self.wage}
        self.picked += parts["crop"]
        self.day += 1
        seen = self.crops[self.day : self.day + 1] * self.scale
        return seen, sum(parts.values()), self.day == self.days, False, {"reward_components": parts}

    def render(self):
        return np.full((30, 40, 3), int(50 * self.picked), np.uint8)


class ScoredOrchard(Orchard):
    def score(self):
        whole = self.crops[:-1].sum()
        return SimpleNamespace(score=self.picked / whole, numerator=self.picked, denominator=whole)


def crops(episodes, first=2**40, days=4):
    """What the orchard draws, worked out without it."""
    return np.array([np.random.default_rng(first + i).random(days) for i in range(episodes)])


def choosy(observation):
    return int(observation[0] > 0.5)


def greedy(observation):
    return 1


class Doors(gym.Env):
    """A text game of three turns. Each call of `open` on the door that is named pays 1."""

    instructions = "Open the door that is named."
    tools = ({"name": "open", "description": "Open it.", "parameters": {"type": "object"}},)

    def __init__(self, turns=3):
        self.turns = turns
        self.action_space = self.observation_space = _Words(200)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.turn = 0
        return self._sign(), {}

    def step(self, action):
        try:
            doors = [call["arguments"]["door"] for call in json.loads(action)]
        except (ValueError, TypeError, LookupError):
            doors = [None]
        replies = ["Refused." if door is None else f"Opened {door}." for door in doors]
        paid, self.turn = float(self.door in doors), self.turn + 1
        info = {"replies": replies, "refused": replies.count("Refused.")}
        return self._sign(), paid, self.turn == self.turns, False, info

    def _sign(self):
        self.door = int(self.np_random.integers(10**6))
        return f"door {self.door}"


class _Words(spaces.Text):
    def contains(self, x):
        return isinstance(x, str)
