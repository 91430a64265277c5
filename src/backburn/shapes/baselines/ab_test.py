"""Policies for `ABTest`."""

from typing import Any

import numpy as np

from backburn.shapes.ab_test import ABTestEnv
from backburn.shapes.baselines.rule import rule

PRIOR_USERS = 2  # imagined on each arm, so that one with no conversion yet keeps some variance


def statistics(env: ABTestEnv, observation: np.ndarray) -> np.ndarray:
    """The counts, means and variances, unscaled."""
    scaled = observation.reshape(-1, 3).astype(float)
    unscaled = env.halves * scaled / np.maximum(1 - scaled, 1e-9)
    unscaled[:, 0] = unscaled[:, 0].round()
    return unscaled.T


def _squared_errors(env: ABTestEnv, counts: np.ndarray, variances: np.ndarray) -> np.ndarray:
    pooled = (counts * variances + PRIOR_USERS * env.base_rate) / (counts + PRIOR_USERS)
    return pooled / np.maximum(counts, 1)


def even(env: ABTestEnv, observation: np.ndarray) -> int:
    """The classic test: an equal share for each arm."""
    return int(statistics(env, observation)[0].argmin())


def worst(env: ABTestEnv, observation: np.ndarray) -> int:
    return int(statistics(env, observation)[1].argmin())


def ucb(env: ABTestEnv, observation: np.ndarray) -> int:
    """The highest upper confidence bound, mean + sqrt(2 variance ln(users) / count)."""
    counts, means, variances = statistics(env, observation)
    if not counts.all():
        return int(counts.argmin())
    margins = np.sqrt(2 * np.log(counts.sum()) * _squared_errors(env, counts, variances))
    return int((means + margins).argmax())


def best(env: ABTestEnv, observation: np.ndarray) -> int:
    """The arm that truly is best. No policy can expect more, and none that must learn as much."""
    return int(env.worth.argmax())


class Thompson:
    """The best arm in one draw from the posteriors: beta for conversions, normal for revenue."""

    def __init__(self, env: ABTestEnv) -> None:
        self.env = env
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        # Its own stream: the environment's, from the same seed, drew the hidden rates.
        self.rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(1,)))

    def __call__(self, observation: np.ndarray, info: dict[str, Any]) -> int:
        counts, means, variances = statistics(self.env, observation)
        if self.env.outcome == "conversion":
            wins = np.minimum((counts * means).round(), counts)
            return int(self.rng.beta(1 + wins, 1 + counts - wins).argmax())
        errors = np.sqrt(_squared_errors(self.env, counts, variances))
        return int(self.rng.normal(means, errors).argmax())


POLICIES = {
    "bad": rule(worst),
    "good": Thompson,
    "oracle": rule(best),
    "even": rule(even),
    "thompson": Thompson,
    "ucb": rule(ucb),
}
