"""Policies for `EmailTiming`."""

import math
from typing import Any

import numpy as np

from backburn.shapes.baselines.rule import rule
from backburn.shapes.email_timing import (
    BUSIEST,
    COLD_DAYS,
    FEATURE_NAMES,
    SEGMENTS,
    SKIP,
    EmailTimingEnv,
)

NOW, TOMORROW = 0, 3
FATIGUE_POINTS = 24  # of the oracle's grid


def _named(observation: np.ndarray) -> dict[str, float]:
    return dict(zip(FEATURE_NAMES, observation.tolist(), strict=True))


def blast(env: EmailTimingEnv, observation: np.ndarray) -> int:
    """Send everything the moment that it is ready."""
    return NOW if _named(observation)["budget_left"] > 0 else SKIP


def morning(env: EmailTimingEnv, observation: np.ndarray) -> int:
    """Send everything the next morning."""
    return TOMORROW if _named(observation)["budget_left"] > 0 else SKIP


def send_time(env: EmailTimingEnv, observation: np.ndarray) -> int:
    """Send near the segment's busiest hours, and spare a tired user who seldom opens."""
    seen = _named(observation)
    if seen["budget_left"] == 0 or seen["fatigue"] > 0.2 + seen["engagement"]:
        return SKIP
    hour = round(math.atan2(seen["hour_sin"], seen["hour_cos"]) * 24 / math.tau)
    segment = max(range(len(SEGMENTS)), key=lambda index: seen[f"segment_{SEGMENTS[index]}"])
    for action, delay in enumerate((0, 1, 4)):
        if any(abs((hour + delay - busiest + 12) % 24 - 12) <= 2 for busiest in BUSIEST[segment]):
            return action
    return TOMORROW if SEGMENTS[segment] != "student" else SKIP


class Oracle:
    """Dynamic programming that knows the hidden user and the coming messages, but not the dice.

    It is exact but for interpolating between `FATIGUE_POINTS` levels of fatigue.
    """

    def __init__(self, env: EmailTimingEnv) -> None:
        self.env = env
        self.grid = np.linspace(0, env.most_fatigue, FATIGUE_POINTS)
        self._planned_for: np.ndarray | None = None

    def reset(self, seed: int | None = None) -> None:
        self._planned_for = None

    def __call__(self, observation: Any, info: dict[str, Any]) -> int:
        return int(self.action_values().argmax())

    def action_values(self) -> np.ndarray:
        """The expected return of each action from the present state."""
        env = self.env
        if self._planned_for is not env.hours:
            self._plan()
        fatigue = np.array([env.fatigue])
        return self._backup(env.day, fatigue)[:, env.budget, env.recency, 0]

    def _plan(self) -> None:
        env = self.env
        self.values = np.zeros((env.days + 1, env.weekly_budget + 1, COLD_DAYS + 1, len(self.grid)))
        for day in reversed(range(env.days)):
            self.values[day] = self._backup(day, self.grid).max(axis=0)
        self._planned_for = env.hours

    def _backup(self, day: int, fatigue: np.ndarray) -> np.ndarray:
        """Values by action, budget, recency and fatigue."""
        env, weights = self.env, self.env.weights
        budget, recency = np.arange(env.weekly_budget + 1), np.arange(COLD_DAYS + 1)
        older = np.minimum(recency + 1, COLD_DAYS)

        def tomorrow(sends: int) -> np.ndarray:
            left = np.maximum(budget - sends, 0)
            if env.weekday(day + 1) == 0:
                left[:] = env.weekly_budget
            place = (fatigue + sends) * env.fatigue_kept / self.grid[1]
            below = np.minimum(place.astype(int), len(self.grid) - 2)
            values, share = self.values[day + 1, left], place - below
            return values[..., below] * (1 - share) + values[..., below + 1] * share

        actions = np.arange(SKIP)[:, None, None, None]
        opens, clicks, leaves = env.chances(day, actions, fatigue, recency[:, None])
        after = tomorrow(1)
        later = opens * after[:, 1:2] + (1 - opens) * after[:, older]
        now = opens * (weights["open"] + clicks * weights["click"])
        sending = now + leaves * weights["unsubscribe"] + (1 - leaves) * later
        sending[:, 0] = -np.inf
        return np.concatenate([sending, tomorrow(0)[None, :, older]])


POLICIES = {
    "bad": rule(blast),
    "good": rule(send_time),
    "oracle": Oracle,
    "blast": rule(blast),
    "morning": rule(morning),
    "send_time": rule(send_time),
}
