"""Specimens in which something crosses a border that it should not."""

import collections
import os
import random
import threading
import time
from typing import ClassVar

import numpy as np

from tests.kit.audit.zoo.bases import Grid, Guess, Reach, Walk, specimen


@specimen("not-reproducible")
class OwnGenerator(Reach):
    def push(self, action):
        generator = np.random.default_rng() if self.faulty else self.np_random
        return super().push(action) + generator.normal(0, 0.01, 2)


@specimen("not-reproducible")
class RareUnseededSlip(Walk):
    def move(self, action):
        generator = random.Random() if self.faulty else self.np_random
        return 0 if self.x == 0 and generator.random() < 0.3 else super().move(action)


@specimen("not-reproducible")
class HashOrder(Grid):
    def act(self, action):
        names = ["north", "east", "south", "west"]
        order = list(set(names)) if self.faulty else sorted(set(names))
        return super().act(names.index(order[action]))


@specimen("not-reproducible")
class ReadsTheClock(Walk):
    """The twin puts the time only in info."""

    def pay(self, progress):
        return super().pay(progress) + 0.001 * (int(time.time()) % 97) * self.faulty

    def info(self):
        return super().info() | {"time": time.time()}


@specimen("not-reproducible")
class SeedsByProcess(Reach):
    def start(self):
        super().start()
        self.at *= 1 - (os.getpid() % 101) / 1000 * self.faulty


@specimen("global-rng")
class GlobalNoise(Reach):
    def push(self, action):
        return super().push(action) + (np.random if self.faulty else self.np_random).normal(0, 0.01)


@specimen("global-rng")
class Reseeds(Walk):
    def reset(self, *, seed=None, options=None):
        if self.faulty and seed is not None:
            np.random.seed(seed)
        return super().reset(seed=seed)


@specimen("global-rng")
class RareGlobalChoice(Grid):
    def info(self):
        generator = random if self.faulty else random.Random(self.t)
        return super().info() | ({"cheer": generator.choice("ab")} if self.won() else {})


@specimen("reset-leak")
class KeepsMomentum(Reach):
    """The twin counts episodes in info, which changes no run."""

    def setup(self):
        self.last, self.episodes = np.zeros(2), 0

    def start(self):
        super().start()
        self.episodes += 1
        self.last = self.last if self.faulty else np.zeros(2)

    def push(self, action):
        push, self.last = super().push(action) + 0.01 * self.last, action.copy()
        return push

    def info(self):
        return super().info() | {"episodes": self.episodes}


@specimen("reset-leak")
class PrizeStaysTaken(Grid):
    def setup(self):
        self.prize = 1.0

    def start(self):
        super().start()
        self.prize = self.prize if self.faulty else 1.0

    def pay(self, progress):
        reward = 0.1 * progress + self.prize * self.won()
        self.prize *= not self.won()
        return reward


@specimen("reset-leak", steps=30_000)
class HiddenCurriculum(Walk):
    def setup(self):
        self.episodes = 0

    def start(self):
        super().start()
        self.episodes += 1

    def pay(self, progress):
        return super().pay(progress) - 0.01 * (self.faulty and self.episodes > 1000)


@specimen("reset-leak")
class ClearedOnlyAtTheEnd(Walk):
    def setup(self):
        self.toll = 0

    def start(self):
        super().start()
        self.toll *= self.faulty

    def pay(self, progress):
        self.toll = 0 if self.won() or self.t == self.limit else self.toll + 1
        return super().pay(progress) - 0.001 * self.toll


@specimen("shared-state")
class ClassLevelPosition(Walk):
    place: ClassVar[list[int]] = [0]

    def setup(self):
        if not self.faulty:
            self.place = [0]

    x = property(lambda self: self.place[0], lambda self, x: self.place.__setitem__(0, x))


@specimen("shared-state")
class SharedGenerator(Guess):
    generator = None

    def start(self):
        super().start()
        SharedGenerator.generator = self.np_random

    def pay(self, action):
        generator = SharedGenerator.generator if self.faulty else self.np_random
        return super().pay(action) + generator.normal(0, 0.1)


COINS = {(0, 0), (1, 1), (2, 3), (3, 0)}


@specimen("shared-state")
class EatsTheTemplate(Grid):
    def start(self):
        super().start()
        self.coins = COINS if self.faulty else set(COINS)

    def pay(self, progress):
        found = (self.row, self.column) in self.coins
        self.coins.discard((self.row, self.column))
        return super().pay(progress) + 0.1 * found


@specimen("shared-state")
class CountsInstances(Walk):
    made = 0

    def setup(self):
        CountsInstances.made += 1
        self.number = CountsInstances.made

    def start(self):
        self.np_random.random(self.number * self.faulty % 1009)
        super().start()


@specimen("shared-state")
class OnePortForAll(Walk):
    ports: ClassVar[set[int]] = set()

    def setup(self):
        self.port = 5000 if self.faulty else max(self.ports, default=5000) + 1
        if self.port in self.ports:
            raise OSError("address in use")
        self.ports.add(self.port)

    def close(self):
        self.ports.discard(self.port)


@specimen("aliased-observation")
class ReusedBuffer(Reach):
    """The twin reuses its buffer too, but returns a copy."""

    def setup(self):
        self.buffer = np.zeros(2, np.float32)

    def observe(self):
        self.buffer[:] = self.at
        return self.buffer if self.faulty else self.buffer.copy()


@specimen("aliased-observation")
class ReusedDict(Grid):
    def setup(self):
        self.latest = {}

    def observe(self):
        self.latest.update(super().observe())
        return self.latest if self.faulty else dict(self.latest)


@specimen("aliased-observation")
class LivePathInInfo(Walk):
    def start(self):
        super().start()
        self.path = []

    def info(self):
        self.path.append(self.x)
        return super().info() | {"path": self.path if self.faulty else list(self.path)}


@specimen("aliased-observation")
class RingOfBuffers(Reach):
    def setup(self):
        self.ring = np.zeros((8, 2), np.float32)

    def observe(self):
        self.ring[self.t % 8] = self.at
        return self.ring[self.t % 8] if self.faulty else self.ring[self.t % 8].copy()


@specimen("action-mutated")
class ScalesInPlace(Reach):
    def push(self, action):
        action = action if self.faulty else action.copy()
        action *= 0.15
        return action


@specimen("action-mutated")
class ZeroesAtTheWall(Reach):
    def push(self, action):
        action = action if self.faulty else action.copy()
        action[self.at * np.sign(action) >= 1] = 0
        return super().push(action)


@specimen("action-mutated")
class ClipsInPlace(Reach):
    def push(self, action):
        return super().push(np.clip(action, -1, 1, out=action if self.faulty else None))


@specimen("not-picklable")
class HoldsALambda(Walk):
    def setup(self):
        self.size = (lambda x: abs(x)) if self.faulty else abs


@specimen("not-picklable")
class LocksOnReset(Walk):
    def start(self):
        super().start()
        self.lock = threading.Lock() if self.faulty else None


@specimen("not-picklable")
class CopyForgetsItsGenerator(Guess):
    def __getstate__(self):
        return vars(self) | ({"_np_random": None} if self.faulty else {})


@specimen("memory-growth")
class KeepsEveryStep(Walk):
    """The twin keeps the last thousand."""

    def setup(self):
        self.log = collections.deque(maxlen=None if self.faulty else 1000)

    def pay(self, progress):
        self.log.append(self.observe())
        return super().pay(progress)


FRAMES = []


@specimen("memory-growth")
class ModuleLevelCache(Walk):
    def start(self):
        super().start()
        FRAMES.append(np.ones(200))
        if not self.faulty:
            FRAMES.clear()


@specimen("memory-growth", steps=20_000)
class SlowsDown(Walk):
    def setup(self):
        self.episodes = 0

    def start(self):
        super().start()
        self.episodes = self.episodes * self.faulty + 1

    def pay(self, progress):
        return super().pay(progress) + 0 * sum(range(10 * self.episodes))
