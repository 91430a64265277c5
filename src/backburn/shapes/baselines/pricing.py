"""Policies for `Pricing`."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from backburn.kit.errors import InputError
from backburn.shapes.baselines.rule import rule
from backburn.shapes.demand import Product, logistic
from backburn.shapes.pricing import COMPETITOR_MOVES, COMPETITOR_RISES, PRICES, PricingEnv

RUN_RATE_GAIN = 4.0  # steps of price for a velocity e times the one that clears the stock
MOST_STATES = 20_000_000  # of review, stock and sales; a plan then takes seconds


def _named(env: PricingEnv, observation: np.ndarray) -> dict[str, float]:
    return dict(zip(env.feature_names, observation.tolist(), strict=True))


def cheapest(env: PricingEnv, observation: np.ndarray) -> int:
    return 0


def fixed(env: PricingEnv, observation: np.ndarray) -> int:
    """The usual price throughout."""
    product = env.products[observation[: len(env.products)].argmax()]
    return int(np.abs(env.ladder(product) - product.price).argmin())


def run_rate(env: PricingEnv, observation: np.ndarray) -> int:
    """Charge more if the stock would run out early, and less if some would be left."""
    seen = _named(env, observation)
    velocity, clearing = (
        2 * math.atanh(min(max(seen[name], -0.99), 0.99))
        for name in ("velocity", "clearing_velocity")
    )
    recent = (seen["recent_price"] + 1) / 2 * (PRICES - 1)
    return min(max(round(recent + RUN_RATE_GAIN * (velocity - clearing)), 0), PRICES - 1)


def solve(env: PricingEnv, product: Product, popularity: float) -> tuple[np.ndarray, np.ndarray]:
    """Backward induction, which is exact.

    It gives the best action by review, competitor's price and stock, and the expected return from
    the start by the last two.
    """
    prices, stock, tries = env.ladder(product), env.stock_range(product)[1], env.impressions
    if env.reviews * stock * tries > MOST_STATES or stock * tries > MOST_STATES / 10:
        raise InputError(
            f"policy: {env.reviews:,} reviews of {tries:,} impressions and {stock:,} in stock "
            "are too many for dynamic programming; use fewer, or the policy 'run_rate'"
        )
    levels = np.arange(len(COMPETITOR_RISES))
    moves = (1 - 2 * COMPETITOR_MOVES) * np.eye(len(levels))
    for step in (-1, 1):
        moves[levels, np.clip(levels + step, 0, levels[-1])] += COMPETITOR_MOVES
    rises = (product.competitor_price or product.price) * COMPETITOR_RISES[:, None]
    buyers = np.arange(tries + 1)
    ways = np.concatenate([[0], np.log((tries - buyers[:-1]) / buyers[1:]).cumsum()])
    sold = np.minimum(buyers[:, None], np.arange(stock + 1)).astype(float)

    actions = np.zeros((env.reviews, len(levels), stock + 1), np.int8)
    values = np.zeros((len(levels), stock + 1))
    for review in reversed(range(env.reviews)):
        median = product.willingness(rises, env.hours[review], popularity)
        chance = np.clip(logistic((median - prices) / product.spread), 1e-15, 1 - 1e-15)[..., None]
        binomial = np.exp(ways + buyers * np.log(chance) + (tries - buyers) * np.log1p(-chance))
        padded = np.concatenate([np.zeros((len(levels), tries)), moves @ values], axis=1)
        later = sliding_window_view(padded, stock + 1, axis=1)[:, ::-1].copy()  # by buyers, stock
        worth = binomial @ sold * prices[:, None] / tries + binomial @ later
        actions[review], values = worth.argmax(axis=1), worth.max(axis=1)
    return actions, values


class DynamicProgram:
    """Knows the demand curves. The oracle knows the period's hidden popularity too."""

    def __init__(self, env: PricingEnv, knows_popularity: bool = False) -> None:
        self.env, self.knows_popularity = env, knows_popularity
        self._plans: dict[tuple[Product, float], np.ndarray] = {}

    def reset(self, seed: int | None = None) -> None:
        if self.knows_popularity:
            self._plans.clear()

    def __call__(self, observation: np.ndarray, info: dict[str, Any]) -> int:
        env, seen = self.env, _named(self.env, observation)
        product = env.products[observation[: len(env.products)].argmax()]
        world = product, env.popularity if self.knows_popularity else 0.0
        if world not in self._plans:
            self._plans[world] = solve(env, *world)[0]
        review = round((1 - seen["time_left"]) * env.reviews)
        competitor = round((seen["competitor_price"] + 1) / 2 * (len(COMPETITOR_RISES) - 1))
        stock = round(seen["stock"] * env.stock_range(product)[1])
        return int(self._plans[world][min(review, env.reviews - 1), competitor, stock])


POLICIES = {
    "bad": rule(cheapest),
    "good": rule(run_rate),
    "oracle": partial(DynamicProgram, knows_popularity=True),
    "fixed": rule(fixed),
    "run_rate": rule(run_rate),
    "dp": DynamicProgram,
}
