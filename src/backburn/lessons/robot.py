"""A delivery robot that cannot see its battery.

Observation: the next round trip's length, whether the robot has just charged, and its charge.
Action: deliver that parcel, or spend the hour charging.
Reward: 1 for a parcel delivered.
Ending: terminated when it is stranded with a flat battery; truncated after 40 hours.
Score: parcels delivered.
"""

from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.reward import Component, RewardSpec
from backburn.lessons.stepping import choice, pay

RANGE = 12  # km on a full battery; our assumption
LONGEST_TRIP = 3  # km; our assumption, with each whole length up to it equally likely
HOURS = 40  # h; our assumption
DELIVER, CHARGE = range(2)


class Fixed(gym.Env):
    reward_spec = RewardSpec("1", [Component("parcel")], discount=0.9)
    action_names = ("deliver", "charge")
    feature_names: tuple[str, ...] = ("trip", "just_charged", "charge")

    def __init__(self) -> None:
        self.action_space = gym.spaces.Discrete(2)
        self.observation_space = gym.spaces.Box(0, 1, (len(self.feature_names),))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.hour, self.delivered, self.charge = 0, 0, RANGE
        self.trip = self._next_trip()
        return self._observe(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        delivering = choice(action, self.action_space) == DELIVER
        stranded = delivering and self.trip > self.charge
        delivered = delivering and not stranded
        self.charge = max(self.charge - self.trip, 0) if delivering else RANGE
        if delivered:
            self.delivered += 1
            self.trip = self._next_trip()
        self.hour += 1
        reward, info = pay(self.reward_spec, parcel=delivered)
        out_of_time = self.hour >= HOURS
        if stranded or out_of_time:
            info["ending"] = "stranded" if stranded else "time"
        return self._observe(), reward, stranded, out_of_time, info

    def score(self) -> float:
        return float(self.delivered)

    def _next_trip(self) -> int:
        return int(self.np_random.integers(LONGEST_TRIP)) + 1

    def _observe(self) -> np.ndarray:
        features = [self.trip / LONGEST_TRIP, self.charge == RANGE, self.charge / RANGE]
        return np.array(features, dtype=np.float32)


class Flawed(Fixed):
    """The charge is left out of the observation."""

    feature_names = ("trip", "just_charged")

    def _observe(self) -> np.ndarray:
        return super()._observe()[:2]
