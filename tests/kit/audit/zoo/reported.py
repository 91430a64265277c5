"""Faults of the kinds that people have reported in public environments."""

import numpy as np
from gymnasium import spaces

from tests.kit.audit.zoo.bases import Grid, Reach, Walk, box, specimen


@specimen("reset-leak")
class LeftOverLock(Walk):
    """What one seed in 5 sets changes the start of one seed in 30."""

    def setup(self):
        self.locked = False

    def start(self):
        super().start()
        self.locked &= self.faulty
        if self.np_random.random() < 1 / 30 and self.locked:
            self.x, self.goal = self.goal, self.x
        self.locked |= self.np_random.random() < 0.2


@specimen("crash", steps=60_000)
class OneSeedIn300(Walk):
    def start(self):
        super().start()
        if self.faulty and self.np_random.integers(300) == 0:
            raise RecursionError("no room for the key")


@specimen("crash")
class MovesInADict(Walk):
    def move(self, action):
        return {0: 0, 1: -1, 2: 1}[action if self.faulty else int(action)]


class Goal(Reach):
    def observations(self):
        return spaces.Dict(achieved_goal=box(2), desired_goal=box(2))

    def start(self):
        super().start()
        self.goal = -self.at / 3

    def distance(self):
        return float(np.hypot(*self.at - self.goal))

    def observe(self):
        return {"achieved_goal": np.float32(self.at), "desired_goal": np.float32(self.goal)}


@specimen("api")
class NormOfTheBatch(Goal):
    def compute_reward(self, achieved, desired, info):
        return -np.linalg.norm(achieved - desired, axis=None if self.faulty else -1)


@specimen("api")
class EndsTheWholeBatch(Goal):
    def compute_terminated(self, achieved, desired, info):
        near = np.linalg.norm(achieved - desired, axis=-1) < 0.2
        return bool(near.all()) if self.faulty else near


@specimen("hidden-state", steps=40_000)
class UnseenGoal(Walk):
    def pay(self, progress):
        return 1.0 if self.won() else -0.1

    def values(self):
        return [self.x / 5 - 1, 0 if self.faulty else self.goal / 5 - 1]


@specimen("starts-won")
class GoalOnTheStart(Goal):
    def start(self):
        super().start()
        if self.faulty and self.np_random.random() < 0.25:
            self.goal = self.at.copy()

    def push(self, action):
        return 0.1 * action


@specimen("starts-won")
class NothingToCollect(Grid):
    def start(self):
        super().start()
        self.coins = self.np_random.integers(0 if self.faulty else 1, 8)

    def won(self):
        return self.coins == 0 or super().won()

    def info(self):
        return {}


@specimen("success-unpaid")
class GoalMovesFirst(Walk):
    def step(self, action):
        _, reward, won, truncated, info = super().step(action)
        if won:
            self.goal = (self.goal + 5) % 11
            reward = self.pay(0) if self.faulty else reward
        return self.observe(), reward, False, truncated, info

    def pay(self, progress):
        return float(self.won())


@specimen("success-unpaid")
class PrizeForgotten(Walk):
    def pay(self, progress):
        return 0.01 + (self.won() and not self.faulty)


@specimen("constant-observation", steps=120_000)
class GaugeOfTheSurvivor(Grid):
    """Each step has one safe action in two, and the gauge starts to move after 35 of them."""

    def observations(self):
        return box(2)

    def actions(self):
        return spaces.Discrete(2)

    def start(self):
        self.safe, self.fell = self.np_random.integers(2), False

    def act(self, action):
        self.fell, self.safe = action != self.safe, self.np_random.integers(2)
        return 0.0

    def won(self):
        return False

    def lost(self):
        return self.fell

    def observe(self):
        return np.float32([self.safe, self.t > 35 and not self.faulty])
