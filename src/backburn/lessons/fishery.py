"""A fishery whose time limit is reported as termination.

Observation: the stock, as a share of what the water can carry.
Action: close the fishery for the year, or fish it.
Reward: the catch, in thousands of tonnes.
Ending: truncated after `years`. Training looks at 8 years at a time, but the fishery goes on.
Score: the mean catch a year.
"""

import math
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.errors import InputError
from backburn.kit.reward import Component, RewardSpec
from backburn.lessons.stepping import choice, pay

CAPACITY = 10.0  # kt; our assumption
GROWTH = 0.2  # a year, of a small stock, falling to 0 at capacity (logistic); our assumption
GROWTH_SPREAD = 0.2  # the standard deviation of the logarithm of a year's growth; our assumption
CATCH = 0.3  # share of the stock that the fleet takes in a year; our assumption
CLOSE, FISH = range(2)


class Fixed(gym.Env):
    reward_spec = RewardSpec("1", [Component("catch")], discount=0.97)
    action_names = ("close", "fish")
    feature_names = ("stock",)

    def __init__(self, years: int = 8) -> None:
        if not isinstance(years, int | np.integer) or years < 1:
            raise InputError(f"years: must be a whole number from 1 up, not {years!r}")
        self.years = years
        self.action_space = gym.spaces.Discrete(2)
        self.observation_space = gym.spaces.Box(0, 1, (1,))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.year, self.caught = 0, 0.0
        self.stock = CAPACITY * (1 - self.np_random.random())
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        catch = CATCH * self.stock if choice(action, self.action_space) == FISH else 0.0
        left = self.stock - catch
        growth = GROWTH * math.exp(self.np_random.normal(0, GROWTH_SPREAD))
        self.stock = min(left + growth * left * (1 - left / CAPACITY), CAPACITY)
        self.caught += catch
        self.year += 1
        reward, info = pay(self.reward_spec, catch=catch)
        if out_of_time := self.year >= self.years:
            info["ending"] = "time"
        return self._observe(), reward, False, out_of_time, info

    def score(self) -> float:
        return self.caught / self.years

    def _observe(self) -> np.ndarray:
        return np.array([self.stock / CAPACITY], dtype=np.float32)


class Flawed(Fixed):
    """Running out of time is reported as the end of the world."""

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = super().step(action)
        return observation, reward, terminated or truncated, False, info
