"""Which variant of a page to show each user, while learning which is best.

Each arm has a hidden conversion rate. Each user has a hidden reluctance, and converts on any arm
whose rate exceeds it. Every number here is our assumption.
"""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from backburn.kit.core.arguments import amount, listed, one_of, share, whole
from backburn.kit.errors import InputError
from backburn.kit.reward import Component, RewardSpec
from backburn.shapes.shape import Shape, ppo, unit_box

if TYPE_CHECKING:
    from backburn.shapes.canvas import Canvas

MOST_ARMS = 100
HALF_COUNT = 50  # users at which the scaled count is 0.5
ORDER_SPREAD = 0.6  # of the logarithm of an order's value between users; a standard deviation
BASKET_SPREAD = 0.25  # of the logarithm of the mean order between arms; a standard deviation


class ABTestEnv(Shape):
    """A stream of users, each shown one arm.

    Observation: each arm's count, and the mean and variance of its outcomes. Each is scaled as
        x / (x + its entry in `halves`). The true rates are hidden.
    Action: the next user's arm.
    Reward: that user's outcome: 1 for a conversion or, with `outcome="revenue"`, the value of
        the order, of which a typical one is 1.
    Ending: none. It is truncated after `users`.
    """

    baselines = "backburn.shapes.baselines.ab_test"
    training_defaults = ppo(steps=400_000, envs=256, rollout=16, gamma=0.0, entropy=0.03)

    def __init__(
        self,
        *,
        arms: int | None = None,  # 4, or as many as `rates`
        rates: Sequence[float] | None = None,  # conversions a user; else drawn for each episode
        base_rate: float = 0.1,  # conversions a user on the median arm
        spread: float = 0.6,  # of the log odds between arms; a standard deviation
        outcome: str = "conversion",
        users: int = 1_000,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(render_mode)
        self.base_rate = amount("base_rate", base_rate, 1e-6, 0.999)
        self.given_rates = None
        if rates is not None:
            rates = [share("rates", rate) for rate in listed("rates", rates, 2, MOST_ARMS)]
            if arms not in (None, len(rates)):
                raise InputError(f"arms: is {arms!r}, but rates has {len(rates)} values")
            self.given_rates, arms = tuple(rates), len(rates)
            self.base_rate = min(max(sum(rates) / arms, 1e-6), 0.999)
        self.arms = whole("arms", 4 if arms is None else arms, 2, MOST_ARMS)
        self.spread = amount("spread", spread, 0, 10)
        self.outcome = one_of("outcome", outcome, ("conversion", "revenue"))
        self.users = whole("users", users, 1, 10**9)
        self.halves = np.array([HALF_COUNT, self.base_rate, self.base_rate])

        self.action_names = tuple(f"arm {arm}" for arm in range(self.arms))
        self.feature_names = tuple(
            f"{name}_{arm}" for arm in range(self.arms) for name in ("count", "mean", "variance")
        )
        self.reward_spec = RewardSpec("1", [Component(self.outcome)], discount=0.99)
        self.action_space = gym.spaces.Discrete(self.arms)
        self.observation_space = unit_box(self.feature_names)

    def _start(self) -> None:
        rng = self.np_random
        odds = self.base_rate / (1 - self.base_rate) * rng.lognormal(0, self.spread, self.arms)
        self.rates = odds / (1 + odds) if self.given_rates is None else np.array(self.given_rates)
        self.baskets = np.ones(self.arms)
        if self.outcome == "revenue":
            self.baskets = rng.lognormal(-(BASKET_SPREAD**2) / 2, BASKET_SPREAD, self.arms)
        self.worth = self.rates * self.baskets  # each arm's expected outcome
        self.statistics = np.zeros((self.arms, 3))  # count, mean, variance
        self.served = 0

    def _advance(self, arm: int) -> dict[str, float]:
        # Drawn whatever the arm, so that every policy meets the same users.
        reluctance, appetite = self.np_random.random(), self.np_random.standard_normal()
        outcome = float(reluctance < self.rates[arm])
        if self.outcome == "revenue":
            order = math.exp(ORDER_SPREAD * appetite - ORDER_SPREAD**2 / 2)
            outcome *= float(self.baskets[arm]) * order
        count, mean, variance = self.statistics[arm].tolist()
        new_mean = mean + (outcome - mean) / (count + 1)
        squares = count * variance + (outcome - mean) * (outcome - new_mean)  # Welford's update
        self.statistics[arm] = count + 1, new_mean, squares / (count + 1)
        self.served += 1
        return {self.outcome: outcome}

    def _observe(self) -> np.ndarray:
        return (self.statistics / (self.statistics + self.halves)).astype(np.float32).ravel()

    def _ending(self) -> tuple[bool, bool]:
        return False, self.served == self.users

    def _info(self) -> dict[str, Any]:
        if self.served < self.users:  # regret would give the best arm away
            return {}
        counts, best = self.statistics[:, 0], self.worth.max()
        return {
            "regret": float(counts @ (best - self.worth)),
            "is_success": bool(self.worth[counts.argmax()] == best),
        }

    def _draw(self, canvas: "Canvas") -> None:
        canvas.title(f"ABTest: {self.served:,} users")
        counts, means, variances = self.statistics.T
        errors = 2 * np.sqrt(variances / np.maximum(counts, 1))
        across, top = (0, self.arms), 2 * max(self.worth.max(), self.base_rate)
        key = {"blue": "mean, within two standard errors", "red": "hidden truth"}
        outcomes = canvas.chart(0, f"{self.outcome}, by arm", across, (0, top), **key)
        users = canvas.chart(1, "users, by arm", across, (0, max(counts.max(), 1)))
        for arm in range(self.arms):
            outcomes.line([arm + 0.25, arm + 0.75], [self.worth[arm]] * 2, "red")
            outcomes.line([arm + 0.5] * 2, means[arm] + errors[arm] * np.array([-1, 1]), "blue")
            outcomes.dots([arm + 0.5], [means[arm]], "blue", 4)
            users.bar(arm + 0.25, arm + 0.75, counts[arm], "grey")
