"""A trader with no hold.

Observation: the forecast of today's price move, and the position.
Action: sell a lot, buy a lot, or hold. The broker closes any lot beyond the position's limit.
Reward: the position's gain, less a fee for each lot traded.
Ending: truncated after 50 days.
Score: profit after fees, in dollars.
"""

from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.reward import Component, RewardSpec
from backburn.lessons.stepping import choice, pay

FORECASTS = (-0.4, -0.2, 0.0, 0.2, 0.4)  # $ a lot, the mean of a day's move; our assumption
NEWS = 0.1  # chance a day that the forecast is drawn anew; our assumption
VOLATILITY = 0.4  # $ a lot, the standard deviation of a day's move; our assumption
FEE = 0.25  # $ a lot traded; our assumption
LIMIT = 2  # lots, long or short; our assumption
DAYS = 50  # days; our assumption
LOTS = {"hold": 0, "sell": -1, "buy": 1}


class Fixed(gym.Env):
    reward_spec = RewardSpec("1", [Component("gain"), Component("fees", -FEE)], discount=0.9)
    action_names: tuple[str, ...] = ("hold", "sell", "buy")
    feature_names = ("forecast", "position")

    def __init__(self) -> None:
        self.action_space = gym.spaces.Discrete(len(self.action_names))
        self.observation_space = gym.spaces.Box(-1, 1, (2,))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.day, self.position, self.profit = 0, 0, 0.0
        self.forecast = self._news()
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        order = LOTS[self.action_names[choice(action, self.action_space)]]
        wanted = self.position + order
        self.position = max(-LIMIT, min(wanted, LIMIT))
        traded = abs(order) + abs(wanted - self.position)
        move = self.np_random.normal(self.forecast, VOLATILITY)
        reward, info = pay(self.reward_spec, gain=self.position * move, fees=traded)
        self.profit += reward
        if self.np_random.random() < NEWS:
            self.forecast = self._news()
        self.day += 1
        if out_of_time := self.day >= DAYS:
            info["ending"] = "time"
        return self._observe(), reward, False, out_of_time, info

    def score(self) -> float:
        return self.profit

    def _news(self) -> float:
        return FORECASTS[self.np_random.integers(len(FORECASTS))]

    def _observe(self) -> np.ndarray:
        return np.array([self.forecast / max(FORECASTS), self.position / LIMIT], dtype=np.float32)


class Flawed(Fixed):
    """Every day it must buy or sell."""

    action_names = ("sell", "buy")
