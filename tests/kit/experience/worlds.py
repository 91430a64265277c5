"""A world small enough to solve exactly, and policies for it."""

import os
import random
import time
from pathlib import Path

import gymnasium as gym
import numpy as np

from backburn.kit.reward import Component, RewardSpec

STATES, ACTIONS, HORIZON = 4, 3, 4
WEIGHTS = {"gain": 2.0, "effort": -0.5, "spill": -3.0, "rent": -0.1}
MASKS = np.array([[1, 1, 1], [1, 1, 1], [1, 0, 1], [1, 1, 1]], np.int8)
MOVES = np.array(  # by state and action, the chance of each next state
    [
        [[0.9, 0.1, 0.0, 0.0], [0.2, 0.7, 0.1, 0.0], [0.1, 0.2, 0.5, 0.2]],
        [[0.4, 0.6, 0.0, 0.0], [0.0, 0.3, 0.7, 0.0], [0.1, 0.1, 0.2, 0.6]],
        [[0.0, 0.5, 0.5, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.1, 0.1, 0.8]],
        [[0.0, 0.0, 0.3, 0.7], [0.8, 0.2, 0.0, 0.0], [0.5, 0.0, 0.0, 0.5]],
    ]
)
GAINS = np.array([[0.0, 0.1, 0.0], [0.3, 0.0, 0.2], [0.6, 0.0, 0.1], [0.5, 1.6, 1.0]])
EFFORTS = np.array([[0, 1, 2], [0, 3, 1], [1, 0, 2], [0, 2, 0]], float)
SPILLS = np.array(
    [[0, 0, 0.2], [0.1, 0, 0.3], [0.3, 0, 0], [0, 0.1, 0.4]]
)  # a chance; it ends play

CAREFUL = np.array([[0.5, 0.3, 0.2], [0.4, 0.3, 0.3], [0.5, 0.0, 0.5], [0.4, 0.3, 0.3]])
KEEN = np.array([[0.2, 0.7, 0.1], [0.6, 0.3, 0.1], [0.2, 0.0, 0.8], [0.2, 0.7, 0.1]])


class Works(gym.Env):
    action_names = ("rest", "push on", "leap")
    reward_spec = RewardSpec("1", [Component(*item) for item in WEIGHTS.items()], discount=1.0)

    def __init__(self, stall_from=None):
        self.observation_space = gym.spaces.Discrete(STATES)
        self.action_space = gym.spaces.Discrete(ACTIONS)
        self.stall_from = stall_from

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        if self.stall_from is not None and seed >= self.stall_from and "STALL" in os.environ:
            Path(os.environ["STALL"]).touch()
            time.sleep(600)
        self.state, self.time = int(self.np_random.integers(STATES)), 0
        return self.state, {"action_mask": self.action_masks()}

    def action_masks(self):
        return MASKS[self.state].copy()

    def step(self, action):
        here, (move, luck) = (self.state, action), self.np_random.random(2)
        spills = bool(luck < SPILLS[here])
        amounts = GAINS[here], EFFORTS[here], spills, 1
        paid = {name: float(w * x) for (name, w), x in zip(WEIGHTS.items(), amounts, strict=True)}
        self.state, self.time = int(MOVES[here].cumsum().searchsorted(move)), self.time + 1
        info = {"action_mask": self.action_masks(), "reward_components": paid}
        return self.state, sum(paid.values()), spills, self.time == HORIZON and not spills, info


def backup(later, discount=1.0, weights=WEIGHTS):
    """Each state's and action's value, given each next state's."""
    now = weights["gain"] * GAINS + weights["effort"] * EFFORTS + weights["spill"] * SPILLS
    return now + weights["rent"] + discount * (1 - SPILLS) * (MOVES @ later)


def true_value(table, discount=1.0):
    values = np.zeros(STATES)
    for _ in range(HORIZON):
        values = (table * backup(values, discount)).sum(axis=1)
    return values.mean()


class Table:
    """States the chances in a table of states by actions, or in one such table for each step."""

    def __init__(self, table):
        self.tables = np.broadcast_to(table, (HORIZON, STATES, ACTIONS))
        self.reset()

    def reset(self, seed=None):
        self.dice, self.time = random.Random(seed), 0

    def probabilities(self, observation, info):
        self.time += 1
        return self.tables[self.time - 1, observation]

    def __call__(self, observation, info):
        return self.dice.choices(range(ACTIONS), self.probabilities(observation, info))[0]


def demonstrator(weights=WEIGHTS):
    """The policy of maximum causal entropy, by soft value iteration."""
    values, tables = np.zeros(STATES), []
    for _ in range(HORIZON):
        odds = np.exp(backup(values, weights=weights)) * MASKS
        tables.insert(0, odds / odds.sum(axis=1, keepdims=True))
        values = np.log(odds.sum(axis=1))
    return Table(np.array(tables))


careful = Table(CAREFUL)
keen = Table(KEEN)


def rest(observation):
    return 0


class SeldomLeaps:
    """Random, and does not say so."""

    def reset(self, seed=None):
        self.dice = random.Random(seed)

    def __call__(self, observation, info):
        return 2 if self.dice.random() < 0.02 else 0


class Peeks:
    def __init__(self, env):
        self.env = env

    def __call__(self, observation, info):
        return 2 * (self.env.unwrapped.state % 2)
