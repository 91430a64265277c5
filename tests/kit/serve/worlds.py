"""Small environments to serve."""

import json
import os
import sys
import threading
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
from gymnasium import spaces

WALK, RAISE, EXIT, CHATTER, BLOCK = range(5)


class Walk(gym.Env):
    """Three random steps. Some actions misbehave, and its `info` tells too much."""

    action_space = spaces.Discrete(5)
    observation_space = spaces.Box(-np.inf, np.inf, (1,))
    action_names = ("walk", "raise", "exit", "chatter", "block")

    def __init__(self):
        self.closed, self.blocked, self.unblock = (threading.Event() for _ in range(3))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.given_seed, self.clock, self.place = seed, 0, self.np_random.normal()
        return self._observe()

    def step(self, action):
        if action == RAISE:
            raise OSError(f"/secret/place, seed {self.given_seed}")
        if action == EXIT:
            sys.exit(3)
        if action == CHATTER:
            print("chatter", sys.stdin.read(), end="", flush=True)
            os.write(1, b"{raw")
        if action == BLOCK:
            self.blocked.set()
            self.unblock.wait(120)
        self.clock += 1
        self.place += self.np_random.normal()
        observation, info = self._observe()
        return observation, self.place, self.clock == 3, False, info

    def action_masks(self):
        return np.array([1, 0, 0, 1, 1], np.int8)

    def score(self):
        return SimpleNamespace(
            score=self.place / (1 + self.clock), numerator=self.place, denominator=1 + self.clock
        )

    def close(self):
        self.closed.set()

    def _observe(self):
        return np.array([self.place], np.float32), {"seed": self.given_seed, "world": self}


class Narrow(Walk):
    def reset(self, *, seed=None, options=None):
        np.random.RandomState(seed)  # it refuses more than 32 bits
        return super().reset(seed=seed)


class Echo(gym.Env):
    """Shows its action, beside numbers that JSON lacks."""

    def __init__(self, space):
        self.action_space = space
        self.observation_space = spaces.Tuple([space, spaces.Box(-np.inf, np.inf, (3,))])

    def reset(self, *, seed=None, options=None):
        return (self.action_space.sample(), np.zeros(3, np.float32)), {}

    def step(self, action):
        odd = np.array([np.nan, np.inf, -np.inf], np.float32)
        return (action, odd), -np.inf, False, True, {"legal": action in self.action_space}


class Desk(gym.Env):
    """A text environment with one tool."""

    action_space = observation_space = spaces.Text(100, min_length=0)
    instructions = "Mind the desk."
    tools = (
        {
            "name": "say",
            "description": "Say a word.",
            "parameters": {"type": "object", "properties": {"word": {"type": "string"}}},
        },
    )

    def reset(self, *, seed=None, options=None):
        return "quiet", {}

    def step(self, action):
        replies = [f"said {call['arguments']['word']}" for call in json.loads(action)]
        return "noted", 0.0, False, False, {"replies": replies, "refused": 0}


def graph():
    return Echo(spaces.Dict(net=spaces.Graph(spaces.Discrete(2), None)))


def broken():
    return 1 / 0
