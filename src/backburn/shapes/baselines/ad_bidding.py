"""Policies for `AdBidding`, in each of its three forms of action."""

import math
from typing import Any

import numpy as np

from backburn.shapes.ad_bidding import (
    CREATIVES,
    FEATURE_NAMES,
    FIT,
    INTENT_SPREAD,
    SEGMENTS,
    SIGN_NOISE,
    AdBiddingEnv,
)
from backburn.shapes.baselines.rule import rule

SIGN, MOBILE, DAY_LEFT, PACE = (
    FEATURE_NAMES.index(name) for name in ("intent_sign", "mobile", "day_left", "pace")
)
PACING_GAIN = 6.0  # rise in the logarithm of the bid for each unit of pace


def _action(env: AdBiddingEnv, creative: int, bid: float) -> Any:
    if env.actions == "creative":
        return creative
    level = env.action_for(bid)
    if env.actions == "bid":
        return np.array([level], np.float32)
    return {"creative": creative, "bid": np.full(len(CREATIVES), level, np.float32)}


def _segment(observation: np.ndarray) -> int:
    return int(observation[: len(SEGMENTS)].argmax())


def spendthrift(env: AdBiddingEnv, observation: np.ndarray) -> Any:
    """The highest bid until the money is gone, and the segment's worst creative."""
    return _action(env, int(FIT[_segment(observation)].argmin()), env.highest_bid)


def even(env: AdBiddingEnv, observation: np.ndarray) -> Any:
    """Pacing alone: one bid for all users, raised when underspent and lowered when overspent."""
    bid = 1.5 * env.rival_bid * math.exp(PACING_GAIN * observation[PACE])
    return _action(env, int(FIT[_segment(observation)].argmax()), bid)


def pacing(env: AdBiddingEnv, observation: np.ndarray) -> Any:
    """Paced bids in proportion to the chance of a conversion, as a good predictor would give it."""
    segment = _segment(observation)
    creative = int(FIT[segment].argmax())
    intent = 3 * float(observation[SIGN]) * INTENT_SPREAD**2 / (INTENT_SPREAD**2 + SIGN_NOISE**2)
    hour = 24 * (1 - float(observation[DAY_LEFT]))
    chance = env.chance(segment, creative, intent, float(observation[MOBILE]), hour)
    bid = env.rival_bid * chance / env.conversion_rate * math.exp(PACING_GAIN * observation[PACE])
    return _action(env, creative, bid)


class Oracle:
    """Knows every price and chance of the day, but not who will convert.

    It buys the most chance for the money first. That falls short of the best plan's expected
    revenue by less than one impression's.
    """

    def __init__(self, env: AdBiddingEnv) -> None:
        self.env = env
        self._planned_for: np.ndarray | None = None

    def reset(self, seed: int | None = None) -> None:
        self._planned_for = None

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        env = self.env
        if self._planned_for is not env.prices:
            self._plan()
        creative = int(env.chances[env.auction].argmax())
        return _action(env, creative, env.highest_bid * (env.auction in self.wanted))

    def _plan(self) -> None:
        env = self.env
        ahead = np.arange(env.auction, env.auctions)
        value_for_money = env.chances[ahead].max(axis=1) / env.prices[ahead]
        self.wanted, left = set(), env.left
        for auction in ahead[np.argsort(-value_for_money)].tolist():
            if env.prices[auction] <= min(left, env.highest_bid):
                self.wanted.add(auction)
                left -= env.prices[auction]
        self._planned_for = env.prices


POLICIES = {
    "bad": rule(spendthrift),
    "good": rule(pacing),
    "oracle": Oracle,
    "even": rule(even),
    "pacing": rule(pacing),
}
