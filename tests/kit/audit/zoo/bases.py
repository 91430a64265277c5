"""Sound environments, with hooks through which a specimen puts in its fault."""

import functools
from dataclasses import dataclass
from typing import Any, ClassVar

import gymnasium as gym
import numpy as np
from gymnasium import spaces


@dataclass(frozen=True)
class Specimen:
    check: str
    cls: type
    steps: int = 8000  # a budget that is enough to find it

    @property
    def name(self):
        return self.cls.__name__

    def maker(self, faulty):
        return functools.partial(getattr(self.cls, "make", self.cls), faulty=faulty)

    def policies(self, faulty):
        return self.cls.policies(faulty) if hasattr(self.cls, "policies") else {}


SPECIMENS: list[Specimen] = []


def specimen(check, **options):
    def register(cls):
        SPECIMENS.append(Specimen(check, cls, **options))
        return cls

    return register


def box(size, bound=1.0):
    return spaces.Box(-bound, bound, (size,), np.float32)


class Base(gym.Env):
    metadata: ClassVar[dict[str, Any]] = {"render_modes": [], "render_fps": 10}
    limit = 40

    def __init__(self, faulty=False, render_mode=None):
        self.faulty, self.render_mode = faulty, render_mode
        self.observation_space, self.action_space = self.observations(), self.actions()
        self.setup()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.t = 0
        self.start()
        return self.observe(), self.info()

    def step(self, action):
        self.t += 1
        reward = self.act(action)
        terminated = bool(self.won() or self.lost())
        return self.observe(), reward, terminated, self.t >= self.limit, self.info()

    def setup(self):
        pass

    def observe(self):
        return np.array(self.values(), dtype=np.float32)

    def lost(self):
        return False

    def info(self):
        return {"is_success": bool(self.won())}


class Walk(Base):
    """Wait, or step left or right, to a goal on a line of 11 cells."""

    def observations(self):
        return box(2)

    def actions(self):
        return spaces.Discrete(3)

    def start(self):
        self.x, self.goal = self.np_random.choice(11, 2, replace=False).tolist()

    def move(self, action):
        return (0, -1, 1)[action]

    def act(self, action):
        before = abs(self.x - self.goal)
        self.x = min(10, max(0, self.x + self.move(action)))
        return self.pay(before - abs(self.x - self.goal))

    def pay(self, progress):
        return 0.1 * progress - 0.01 + self.won()

    def won(self):
        return self.x == self.goal

    def values(self):
        return [self.x / 5 - 1, self.goal / 5 - 1]


class Reach(Base):
    """Push a point in a square towards the origin."""

    def observations(self):
        return box(2)

    def actions(self):
        return box(2)

    def start(self):
        self.at = self.np_random.uniform(0.3, 0.9, 2) * self.np_random.choice([-1, 1], 2)

    def push(self, action):
        return 0.15 * action

    def act(self, action):
        before = self.distance()
        self.at = np.clip(self.at + self.push(action), -1, 1)
        return before - self.distance() - 0.01 + self.won()

    def distance(self):
        return float(np.hypot(*self.at))

    def won(self):
        return self.distance() < 0.2

    def values(self):
        return self.at


class Grid(Base):
    """Walk to the far corner of a 5 by 5 grid, from a random cell."""

    def observations(self):
        return spaces.Dict(row=spaces.Discrete(5), column=spaces.Discrete(5))

    def actions(self):
        return spaces.Discrete(4)

    def start(self):
        self.row, self.column = self.np_random.integers(3, size=2).tolist()

    def act(self, action):
        before = self.row + self.column
        down, right = [(-1, 0), (0, 1), (1, 0), (0, -1)][action]
        self.row = min(4, max(0, self.row + down))
        self.column = min(4, max(0, self.column + right))
        return self.pay(self.row + self.column - before)

    def pay(self, progress):
        return 0.1 * progress - 0.01 + self.won()

    def won(self):
        return self.row == self.column == 4

    def observe(self):
        return {"row": self.row, "column": self.column}


class Guess(Base):
    """A noisy bandit: pick the arm that the sign of the first feature names."""

    limit = 20

    def observations(self):
        return box(2)

    def actions(self):
        return spaces.Discrete(2)

    def start(self):
        self.context = self.np_random.uniform(-1, 1, 2)

    def act(self, action):
        reward = self.pay(action) + self.np_random.normal(0, 0.2)
        self.context = self.np_random.uniform(-1, 1, 2)
        return reward

    def pay(self, action):
        return 1.0 if action == (self.context[0] > 0) else -1.0

    def won(self):
        return False

    def values(self):
        return self.context
