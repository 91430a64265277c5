"""Specimens that break the contract."""

import ctypes
import math
import os
import sys
import time
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from tests.kit.audit.zoo.bases import Base, Grid, Reach, Walk, box, specimen


@specimen("api")
class FourValues(Walk):
    @classmethod
    def make(cls, faulty):
        return gym.wrappers.TimeLimit(cls(faulty), 30)

    def step(self, action):
        result = super().step(action)
        return (*result[:3], result[4]) if self.faulty else result


@specimen("api")
class BareReset(Walk):
    def reset(self, *, seed=None, options=None):
        result = super().reset(seed=seed)
        return result[0] if self.faulty else result


@specimen("api")
class NoRewardAtTheWall(Walk):
    def pay(self, progress):
        return None if self.faulty and self.x == 0 and self.t > 10 else super().pay(progress)


@specimen("api")
class ArrayReward(Reach):
    def act(self, action):
        reward = super().act(action)
        return np.array([reward]) if self.faulty else np.float32(reward)


@specimen("api")
class CountAsFlag(Grid):
    def step(self, action):
        observation, reward, terminated, truncated, info = super().step(action)
        flag = 1 if terminated and self.faulty else np.bool_(terminated)
        return observation, reward, flag, truncated, info


@specimen("api")
class NoInfoAtTheEnd(Walk):
    def info(self):
        return None if self.faulty and self.t == self.limit else super().info()


@specimen("crash", steps=90_000)
class WearsOut(Walk):
    def setup(self):
        self.age = 0

    def act(self, action):
        self.age += 1
        if self.faulty and self.age >= 47_000:
            raise OverflowError("the log is full")
        return super().act(action)


@specimen("crash", steps=200_000)
class SeriesRunsOut(Walk):
    limit = 60_000

    def won(self):
        return False

    def setup(self):
        self.prices = np.zeros(47_000 if self.faulty else self.limit + 1)

    def pay(self, progress):
        return super().pay(progress) + self.prices[self.t]


@specimen("crash")
class RareSeed(Walk):
    def start(self):
        super().start()
        self.rate = 1 / int(self.np_random.integers(0 if self.faulty else 1, 120))


@specimen("crash")
class FullThrottle(Reach):
    def push(self, action):
        table = np.ones(10 if self.faulty else 11)
        return super().push(action) * table[int((action[0] + 1) * 5)]


@specimen("crash")
class ResetInMidEpisode(Walk):
    def setup(self):
        self.t = 0

    def reset(self, *, seed=None, options=None):
        if self.faulty and 0 < self.t < self.limit and not self.won():
            raise RuntimeError("the last order is still open")
        return super().reset(seed=seed)


@specimen("crash")
class ClosedTwice(Walk):
    def setup(self):
        self.files = ["log"]

    def close(self):
        if self.faulty or self.files:
            self.files.pop()


@specimen("crash", steps=60_000)
class CombinationLock(Base):
    """Eight right choices of four in a row, which random play would need 90,000 steps for."""

    def observations(self):
        return spaces.Discrete(9)

    def actions(self):
        return spaces.Discrete(4)

    def start(self):
        self.depth = int(self.np_random.integers(2))

    def act(self, action):
        self.depth = self.depth + 1 if action == (2, 0, 3, 1, 1, 2, 0, 3)[self.depth] else 0
        return {8: 1.0}[self.depth + self.faulty] if self.won() else 0.0

    def won(self):
        return self.depth == 8

    def observe(self):
        return self.depth


@specimen("crash")
class EmptyCommand(Walk):
    def actions(self):
        return spaces.Text(6, min_length=0, charset="lr")

    def move(self, action):
        return 0 if not action and not self.faulty else (-1 if action[0] == "l" else 1)


@specimen("crash")
class EmptyBasket(Walk):
    def actions(self):
        return spaces.Dict(items=spaces.Sequence(spaces.Discrete(3)), urgent=spaces.Discrete(2))

    def move(self, action):
        items = action["items"] if self.faulty else action["items"] or (0,)
        return super().move(max(items)) * (1 + int(action["urgent"]))


@specimen("crash")
class Segfault(Grid):
    def pay(self, progress):
        if self.faulty and (self.row, self.column) == (4, 0):
            ctypes.string_at(0)
        return super().pay(progress)


@specimen("crash")
class QuietExit(Walk):
    def pay(self, progress):
        if self.faulty and self.t == 7:
            os._exit(0)
        return super().pay(progress)


@specimen("crash")
class SystemExits(Walk):
    def pay(self, progress):
        if self.faulty and self.x == 10:
            sys.exit()
        return super().pay(progress)


@specimen("crash")
class Hangs(Grid):
    def pay(self, progress):
        while self.faulty and (self.row, self.column) == (0, 4):
            time.sleep(0.05)
        return super().pay(progress)


@specimen("out-of-space")
class OffTheEdge(Reach):
    def values(self):
        return self.at * (1.05 if self.faulty else 1)


@specimen("out-of-space")
class DoublePrecision(Reach):
    def observe(self):
        return self.at.astype(np.float64 if self.faulty else np.float32)


@specimen("out-of-space")
class OneTooMany(Grid):
    def observations(self):
        clock = spaces.Tuple([spaces.Discrete(self.limit + (not self.faulty))])
        return spaces.Dict(place=super().observations(), clock=clock)

    def observe(self):
        return {"place": super().observe(), "clock": (self.t,)}


@specimen("out-of-space")
class LongReport(Walk):
    def observations(self):
        return spaces.Text(4 if self.faulty else 5, charset="0123456789>")

    def observe(self):
        return f"{self.x}>{self.goal}"


@specimen("out-of-space")
class GrowingMap(Walk):
    """The twin rebuilds its space in reset, as real environments do."""

    def start(self):
        super().start()
        self.size = int(self.np_random.integers(2, 5))
        if not self.faulty:
            self.observation_space = box(self.size)

    def values(self):
        return [*super().values(), self.x % 2, self.goal % 2][: self.size]


@specimen("non-finite")
class ZeroOverZero(Reach):
    def push(self, action):
        return 0.1 * action / (np.linalg.norm(action) + (0 if self.faulty else 0.1))


@specimen("non-finite")
class LogOfZero(Walk):
    def pay(self, progress):
        return super().pay(progress) + 0.01 * float(np.log(self.x + (not self.faulty)))


@specimen("non-finite")
class Overflows(Walk):
    def observations(self):
        return box(3, np.inf)

    def values(self):
        growth = math.exp(3 * self.t)
        return [*super().values(), growth if self.faulty else math.log(growth) / 120]


class Masked(Walk):
    def mask(self):
        return np.array([1, self.x > 0, self.x < 10], dtype=np.int8)

    def info(self):
        return super().info() | {"action_mask": self.mask()}

    def move(self, action):
        assert action == 0 or 0 <= self.x + super().move(action) <= 10, "a masked action"
        return super().move(action)


@specimen("mask-wrong")
class ShortMask(Masked):
    def mask(self):
        return super().mask()[1:] if self.faulty else super().mask()


@specimen("mask-wrong")
class Cornered(Masked):
    """The twin allows nothing only once the episode is over."""

    def mask(self):
        return super().mask() * (not (self.x == 10 if self.faulty else self.won()))


@specimen("mask-wrong")
class FlatMask(Grid):
    def actions(self):
        return spaces.MultiDiscrete([4, 2])

    def act(self, action):
        assert self.row or not action[1], "a masked action"
        return super().act(action[0]) - 0.01 * action[1]

    def action_masks(self):
        return np.array([1] * 8 if self.faulty else [1, 1, 1, 1, 1, self.row > 0], dtype=bool)


class Itemised(Walk):
    def pay(self, progress):
        self.parts = {"progress": 0.1 * progress, "time": -0.01, "goal": float(self.won())}
        return sum(self.parts.values())

    def info(self):
        return super().info() | ({"reward_components": dict(self.parts)} if self.t else {})


@specimen("components-mismatch")
class UnloggedPenalty(Itemised):
    def pay(self, progress):
        return super().pay(progress) - 0.2 * (self.faulty and self.t == self.limit)


@specimen("components-mismatch")
class ClippedAfterLogging(Itemised):
    def pay(self, progress):
        reward = super().pay(progress)
        return min(reward, 1.0) if self.faulty else np.float32(reward)


@specimen("components-mismatch")
class LoggedUnweighted(Itemised):
    def pay(self, progress):
        reward = super().pay(progress)
        self.parts["progress"] *= 10 if self.faulty else 1
        return reward


class Drawn(Walk):
    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array", "ansi"], "render_fps": 10}

    def render(self):
        return self.frame() if self.render_mode == "rgb_array" else self.text()

    def frame(self):
        frame = np.zeros((4, 11, 3), np.uint8)
        frame[:, self.x] = 255
        return frame

    def text(self):
        return "." * self.x + "@"


@specimen("render")
class ModeNeverWritten(Drawn):
    def text(self):
        return None if self.faulty else super().text()


@specimen("render")
class FrameGrows(Drawn):
    def frame(self):
        return super().frame()[:, : self.x + 1 if self.faulty else None]


@specimen("render")
class FloatFrame(Drawn):
    def frame(self):
        return super().frame() / 255 if self.faulty else super().frame()


@specimen("render")
class DrawsOffTheFrame(Drawn):
    def frame(self):
        frame = super().frame()
        frame[0, self.x + self.faulty] = 128
        return frame


@specimen("render-changes-state")
class Sparkles(Drawn):
    def frame(self):
        generator = self.np_random if self.faulty else np.random.default_rng(self.t)
        return super().frame() | generator.integers(8, size=(4, 11, 3), dtype=np.uint8)


@specimen("render-changes-state")
class DrawingTakesTime(Drawn):
    limit = 12

    def text(self):
        self.t += self.faulty
        return super().text()


@specimen("render-changes-state")
class ClampsToDraw(Drawn):
    def frame(self):
        self.x = min(self.x, 8) if self.faulty else self.x
        return super().frame()


@specimen("print-flood")
class Chatters(Walk):
    def pay(self, progress):
        if self.faulty or self.np_random.random() < 0.001:
            print("position", self.x)
        return super().pay(progress)


@specimen("print-flood")
class ChattersFromC(Walk):
    def pay(self, progress):
        os.write(2, b"solver: converged\n" * self.faulty)
        return super().pay(progress)


class Batched(Walk):
    """Only the copies in its vector environment are faulty."""

    @classmethod
    def make(cls, faulty):
        def vector(num_envs, faulty, **_):
            return gym.vector.SyncVectorEnv([lambda: cls(faulty)] * num_envs)

        spec = gym.envs.registration.EnvSpec(
            "Batched-v0", lambda faulty: cls(), kwargs={"faulty": faulty}, vector_entry_point=vector
        )
        return gym.make(spec)


@specimen("vector-mismatch")
class VectorPaysLess(Batched):
    def pay(self, progress):
        return super().pay(progress) - 0.5 * (self.faulty and self.won())


@specimen("vector-mismatch")
class VectorEndsLate(Batched):
    def setup(self):
        self.limit += self.faulty


@specimen("vector-mismatch")
class VectorSharesOneSeed(Batched):
    def reset(self, *, seed=None, options=None):
        return super().reset(seed=seed - seed % 10 if seed and self.faulty else seed)


@specimen("vector-mismatch")
class VectorWraps(Batched):
    def move(self, action):
        return 10 if self.faulty and self.x == 0 and action == 1 else super().move(action)
