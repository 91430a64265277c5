"""Specimens whose episodes, observations or actions are badly designed."""

import math

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from tests.kit.audit.zoo.bases import Grid, Guess, Reach, Walk, box, specimen


@specimen("timeout-as-termination")
class TerminatesAtTheLimit(Reach):
    def lost(self):
        return self.faulty and self.t >= self.limit


@specimen("timeout-as-termination")
class DeadlineUnseen(Guess):
    """The twin has a deadline too, and shows it."""

    limit = 99

    def lost(self):
        return self.t >= 25

    def values(self):
        return self.context if self.faulty else [self.context[0], self.t / 25]


@specimen("timeout-as-termination", steps=30_000)
class LateTimeout(Guess):
    limit = 500

    def step(self, action):
        observation, reward, _, late, info = super().step(action)
        return observation, reward, late and self.faulty, late and not self.faulty, info


@specimen("never-ends", steps=20_000)
class NoLimit(Guess):
    limit = math.inf

    @classmethod
    def make(cls, faulty):
        return cls() if faulty else gym.wrappers.TimeLimit(cls(), 50)


@specimen("never-ends", steps=20_000)
class GoalOutOfReach(Walk):
    limit = math.inf

    def won(self):
        return self.x == self.goal + 0.5 * self.faulty


@specimen("never-ends", steps=20_000)
class ClockNeverTicks(Guess):
    limit = 3000

    def pay(self, action):
        self.t -= self.faulty
        return super().pay(action)


@specimen("fixed-start")
class AlwaysTheCorner(Grid):
    def start(self):
        super().start()
        if self.faulty:
            self.row = self.column = 0


@specimen("fixed-start")
class DefaultSeed(Walk):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=42 if seed is None and self.faulty else seed)


@specimen("fixed-start")
class RemembersItsSeed(Reach):
    last_seed = 0

    def reset(self, *, seed=None, options=None):
        self.last_seed = self.last_seed if seed is None else seed
        return super().reset(seed=self.last_seed if self.faulty else seed)


@specimen("info-thin")
class EmptyInfo(Walk):
    def info(self):
        return {} if self.faulty else super().info()


@specimen("info-thin")
class OnlyCounters(Grid):
    def info(self):
        ending = {"why": "arrived"} if self.won() and not self.faulty else {}
        return {"steps": self.t} | ending


class Extra(Reach):
    """One more observed number."""

    def observations(self):
        return box(3, np.inf)

    def values(self):
        return [*self.at, self.extra()]


@specimen("observation-scale")
class Millimetres(Extra):
    def extra(self):
        return self.distance() * (1000 if self.faulty else 1)


@specimen("observation-scale")
class Microscopic(Extra):
    def extra(self):
        return self.distance() * (1e-5 if self.faulty else 0.5)


@specimen("observation-scale")
class RawHeading(Extra):
    def start(self):
        super().start()
        self.heading = self.np_random.uniform(-math.pi, math.pi)

    def push(self, action):
        self.heading = (self.heading + 0.3 * action[0] + math.pi) % math.tau - math.pi
        return super().push(action)

    def extra(self):
        return self.heading if self.faulty else math.sin(self.heading)


@specimen("observation-scale")
class WeatherCode(Extra):
    """The twin has a small whole number too, but it is a count."""

    def extra(self):
        return self.np_random.integers(4) if self.faulty else self.t // 10


@specimen("constant-observation")
class NeverFilledIn(Extra):
    def extra(self):
        return 0 if self.faulty else self.distance()


@specimen("constant-observation")
class StuckFlag(Grid):
    def observations(self):
        return spaces.Dict(place=super().observations(), at_wall=spaces.Discrete(2))

    def observe(self):
        return {"place": super().observe(), "at_wall": int(self.row == 4 + self.faulty)}


@specimen("constant-observation")
class BlankCamera(Walk):
    """The twin's picture has a border that never changes."""

    def observations(self):
        return spaces.Dict(place=box(2), camera=spaces.Box(0, 255, (36, 36, 1), np.uint8))

    def observe(self):
        camera = np.zeros((36, 36, 1), np.uint8)
        camera[5, self.x + 3] = 0 if self.faulty else 255
        return {"place": super().observe(), "camera": camera}


@specimen("dead-action")
class TwoWaysLeft(Walk):
    def actions(self):
        return spaces.Discrete(4)

    def move(self, action):
        return (0, -1, 1, -1 if self.faulty else 2)[action]


@specimen("dead-action")
class MissingBranch(Walk):
    """In the twin the last action works, in one cell only."""

    def actions(self):
        return spaces.Discrete(4)

    def move(self, action):
        return (0, -1, 1, 5 * (self.x == 2 and not self.faulty))[action]


@specimen("dead-action")
class UnhandledDirection(Grid):
    def act(self, action):
        return self.pay(0) if self.faulty and action == 3 else super().act(action)


@specimen("dead-action")
class UnusedThruster(Reach):
    def actions(self):
        return box(3)

    def push(self, action):
        return super().push(action[:2]) * (1 if self.faulty else 1 + action[2] / 2)


@specimen("dead-action")
class IgnoredSwitch(Walk):
    def actions(self):
        return spaces.Dict(way=spaces.Discrete(3), run=spaces.MultiBinary(1))

    def move(self, action):
        return super().move(action["way"]) * (1 if self.faulty else 1 + int(action["run"][0]))


class Bounded(Reach):
    def actions(self):
        return spaces.Box(*self.bounds, (2,), np.float32) if self.faulty else box(2)

    def push(self, action):
        return super().push(np.clip(action, -1, 1))


@specimen("action-scale")
class Unbounded(Bounded):
    bounds = (-np.inf, np.inf)


@specimen("action-scale")
class Lopsided(Bounded):
    bounds = (-0.2, 1.8)


@specimen("action-scale")
class Newtons(Bounded):
    bounds = (-500, 500)


@specimen("hidden-state", steps=40_000)
class UnseenKey(Grid):
    def observations(self):
        return spaces.MultiDiscrete([5, 5] if self.faulty else [5, 5, 2])

    def start(self):
        super().start()
        self.key = 0

    def pay(self, progress):
        self.key |= (self.row, self.column) == (0, 3)
        return 0.1 * progress + self.won() * (1.0 if self.key else -1.0)

    def observe(self):
        return np.array([self.row, self.column, self.key][: len(self.observation_space)])


@specimen("hidden-state")
class CueShownOnce(Walk):
    def actions(self):
        return spaces.Discrete(2)

    def start(self):
        self.cue, self.x = int(self.np_random.integers(2)), 0

    def act(self, action):
        self.x += 1
        self.right = action == self.cue
        return float(self.right and self.x == 6)

    def won(self):
        return self.x == 6

    def values(self):
        return [self.x / 6, 0 if self.faulty and self.x else 2 * self.cue - 1]


@specimen("hidden-state", steps=20_000)
class UnseenVelocity(Reach):
    def observations(self):
        return box(2 if self.faulty else 4)

    def start(self):
        super().start()
        self.velocity = np.zeros(2)

    def push(self, action):
        self.velocity = 0.8 * self.velocity + 0.03 * action
        return self.velocity

    def values(self):
        return self.at if self.faulty else [*self.at, *(self.velocity * 6)]


@specimen("hidden-state", steps=20_000)
class UnseenFuel(Walk):
    def observations(self):
        return box(2 if self.faulty else 3)

    def start(self):
        super().start()
        self.fuel = 8

    def move(self, action):
        self.fuel -= action > 0
        return super().move(action)

    def lost(self):
        return self.fuel == 0

    def values(self):
        return [*super().values(), self.fuel / 8][: 2 if self.faulty else 3]


@specimen("hidden-state")
class UnseenFatigue(Guess):
    def start(self):
        super().start()
        self.last = 0

    def pay(self, action):
        reward, self.last = super().pay(action) - 2.0 * (action and self.last), int(action)
        return reward

    def values(self):
        return self.context if self.faulty else [self.context[0], self.last]
