"""A two-link arm with unscaled observations and raw angles.

Observation: each link's bearing as its cosine and sine; the way to the target, and its length.
Action: each link's speed of turning, from -1 to 1.
Reward: minus the hand's distance from the target, in metres.
Ending: truncated after 30 steps.
Score: the share of the steps that end with the hand within 10 cm of the target.
"""

import math
from numbers import Real
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.errors import InputError
from backburn.kit.reward import Component, RewardSpec
from backburn.lessons.stepping import pay

LINK = 0.5  # m; our assumption
TOP_SPEED = 0.3  # radians a step; our assumption
NEAR = 0.1  # m, within which the hand is on target; our assumption
STEPS = 30  # steps; our assumption


def hand(bearings: list[float]) -> tuple[float, float]:
    """Both motors sit at the base, as in a parallelogram arm, so each sets one link's bearing."""
    return LINK * sum(map(math.cos, bearings)), LINK * sum(map(math.sin, bearings))


class Fixed(gym.Env):
    reward_spec = RewardSpec("1", [Component("distance", -1)], discount=0.8)
    feature_names: tuple[str, ...] = ("cos_1", "cos_2", "sin_1", "sin_2", "x", "y", "distance")
    largest: tuple[float, ...] = (1, 1, 1, 1, *[4 * LINK] * 3)

    def __init__(self) -> None:
        high = np.array(self.largest, dtype=np.float32)
        self.action_space = gym.spaces.Box(-1, 1, (2,))
        self.observation_space = gym.spaces.Box(-high, high)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.clock, self.steps_on_target = 0, 0
        self.bearings, goal = self.np_random.uniform(-math.pi, math.pi, (2, 2)).tolist()
        self.target = hand(goal)
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if np.shape(action) != (2,) or not all(
            isinstance(a, Real) and math.isfinite(a) for a in action
        ):
            raise InputError(f"action {action!r}: give two finite numbers")
        for link, speed in enumerate(action):
            turn = TOP_SPEED * max(-1.0, min(float(speed), 1.0))
            self.bearings[link] = math.remainder(self.bearings[link] + turn, math.tau)
        self.clock += 1
        *_, distance = self._to_target()
        self.steps_on_target += distance < NEAR
        reward, info = pay(self.reward_spec, distance=distance)
        if out_of_time := self.clock >= STEPS:
            info["is_success"] = distance < NEAR
        return self._observe(), reward, False, out_of_time, info

    def score(self) -> float:
        return self.steps_on_target / STEPS

    def _to_target(self) -> tuple[float, float, float]:
        x, y = at = hand(self.bearings)
        return self.target[0] - x, self.target[1] - y, math.dist(at, self.target)

    def _observe(self) -> np.ndarray:
        directions = [*map(math.cos, self.bearings), *map(math.sin, self.bearings)]
        return np.array([*directions, *self._to_target()], dtype=np.float32)


class Flawed(Fixed):
    """The same facts, as the sensors give them: degrees that wrap at ±180, and millimetres."""

    feature_names = ("degrees_1", "degrees_2", "x_mm", "y_mm", "distance_mm")
    largest = (180, 180, *[4000 * LINK] * 3)

    def _observe(self) -> np.ndarray:
        millimetres = [1000 * metres for metres in self._to_target()]
        return np.array([*map(math.degrees, self.bearings), *millimetres], dtype=np.float32)
