"""What to bid for each impression, and what to show, on one day's budget.

Each user has a hidden intent to buy. We and our rivals each see a noisy sign of it, and meet in a
second-price auction. Every number here is our assumption. Money is in any one currency.
"""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from backburn.kit.core.arguments import amount, one_of, positive, whole
from backburn.kit.errors import InputError, quote
from backburn.kit.reward import Component, RewardSpec
from backburn.shapes.shape import Shape, choice, ppo, unit_box

if TYPE_CHECKING:
    from backburn.shapes.canvas import Canvas

SEGMENTS = ("new", "browsing", "loyal")
CREATIVES = ("brand", "discount", "product")
# Terms in the log odds of a conversion.
FIT = np.array([[0.0, -0.5, -1.0], [-0.8, 0.3, -0.2], [-0.4, -0.7, 0.5]])  # segment by creative
INTENT_SPREAD = 1.0  # between users; a standard deviation
MOBILE_EFFECT, EVENING_EFFECT = -0.5, 0.5  # the second at its peak
EVENING = 20.0  # hour
SIGN_NOISE = 0.5  # in our sign of the intent; a standard deviation

MOBILE_SHARE = 0.6
RIVAL_INSIGHT = 0.25  # rise in the logarithm of a rival's bid for each unit of intent
RIVAL_NOISE = 0.5  # in that logarithm, between rivals; a standard deviation
MARKET_SPREAD, MARKET_HOURS = 0.25, 4.0  # the same for all rivals at once, and how long it lasts
FLOOR, HIGHEST_BID = 0.5, 8.0  # times `rival_bid`
RECENT = 5  # winning bids shown

FEATURE_NAMES = (
    *(f"segment_{name}" for name in SEGMENTS), "intent_sign", "mobile", "hour_sin", "hour_cos",
    "day_left", "budget_left", "pace", *(f"winning_bid_{age}" for age in range(1, RECENT + 1)),
)  # fmt: skip


class AdBiddingEnv(Shape):
    """One day of auctions.

    Observation: the user (segment, sign of intent), the context (device, hour), the last five
        winning bids, the budget and the day that are left, and the pace of spending.
    Action: with `actions="bid"`, a number from -1 to 1 that `bid_for` turns into money, cut to
        the budget left; the creative is the segment's best. With "creative", which one to show,
        at `fixed_bid`. With "both", a hierarchy: {"creative": which, "bid": one for each
        creative}, of which the chosen creative's bid is placed.
    Reward: the revenue of a conversion. Spending costs nothing but budget.
    Ending: terminated when the day is over, or the budget is below the auction's floor.
    """

    feature_names = FEATURE_NAMES
    baselines = "backburn.shapes.baselines.ad_bidding"
    training_defaults = ppo(steps=350_000, gamma=0.998, gae_lambda=0.8)

    def __init__(
        self,
        *,
        actions: str = "bid",
        auctions: int = 400,  # in the day
        budget: float = 30.0,  # money
        revenue: float = 10.0,  # money a conversion
        conversion_rate: float = 0.08,  # an impression, where every term in the log odds is 0
        rivals: int = 4,
        rival_bid: float = 0.3,  # money; the median of one rival's bids
        fixed_bid: float = 0.4,  # money; used only with actions="creative"
        render_mode: str | None = None,
    ) -> None:
        super().__init__(render_mode)
        self.actions = one_of("actions", actions, ("bid", "creative", "both"))
        self.auctions = whole("auctions", auctions, 1, 1_000_000)
        self.rivals = whole("rivals", rivals, 1, 50)
        self.rival_bid = positive("rival_bid", rival_bid)
        self.floor, self.highest_bid = FLOOR * self.rival_bid, HIGHEST_BID * self.rival_bid
        self.budget = amount("budget", budget, self.floor)
        self.fixed_bid = positive("fixed_bid", fixed_bid)
        self.revenue = positive("revenue", revenue)
        self.conversion_rate = amount("conversion_rate", conversion_rate, 1e-9, 0.999)

        self.reward_spec = RewardSpec("1", [Component("revenue")], discount=0.99)
        self.observation_space = unit_box(FEATURE_NAMES)
        creative = gym.spaces.Discrete(len(CREATIVES))
        bid = gym.spaces.Box(-1.0, 1.0, (len(CREATIVES) if actions == "both" else 1,), np.float32)
        both = gym.spaces.Dict({"creative": creative, "bid": bid})
        self.action_space = {"bid": bid, "creative": creative, "both": both}[actions]
        self.action_names = ("bid",) if actions == "bid" else CREATIVES

    def bid_for(self, action: float) -> float:
        """Money. The square gives the low bids, which matter most, more of the range."""
        return self.highest_bid * ((min(max(action, -1.0), 1.0) + 1) / 2) ** 2

    def action_for(self, bid: float) -> float:
        return 2 * math.sqrt(min(max(bid / self.highest_bid, 0.0), 1.0)) - 1

    def chance(self, segment: Any, creative: Any, intent: Any, mobile: Any, hour: Any) -> Any:
        """Of a conversion, if the ad is shown. Arrays broadcast."""
        evening = EVENING_EFFECT * np.cos(math.tau * (hour - EVENING) / 24)
        effects = FIT[segment, creative] + intent + MOBILE_EFFECT * mobile + evening
        odds = self.conversion_rate / (1 - self.conversion_rate) * np.exp(effects)
        return odds / (1 + odds)

    def _start(self) -> None:
        # The whole day is drawn now, so that every policy meets the same users and rivals.
        rng, count = self.np_random, self.auctions + 1  # the last observation shows one more
        self.hours = 24 * np.arange(count) / self.auctions
        self.segments = rng.integers(len(SEGMENTS), size=count)
        intent = rng.normal(0, INTENT_SPREAD, count)
        self._signs = intent + rng.normal(0, SIGN_NOISE, count)
        self._mobile = rng.random(count) < MOBILE_SHARE
        creatives = np.arange(len(CREATIVES))[:, None]
        self.chances = self.chance(self.segments, creatives, intent, self._mobile, self.hours).T
        self._reluctance = rng.random(count)

        turns = np.arange(0, 24 + MARKET_HOURS, MARKET_HOURS)
        market = np.interp(self.hours, turns, rng.normal(0, MARKET_SPREAD, len(turns)))
        keenest = rng.normal(0, RIVAL_NOISE, (count + RECENT, self.rivals)).max(axis=1)
        rival_bids = self.rival_bid * np.exp(market + RIVAL_INSIGHT * intent + keenest[RECENT:])
        self.prices = np.maximum(rival_bids, self.floor)  # what winning would cost
        self._winning_bids = (self.rival_bid * np.exp(market[0] + keenest[:RECENT])).tolist()
        self.auction, self.left = 0, self.budget
        self._events = {"win": 0, "conversion": 0}
        self._history: list[tuple[float, bool, bool, float]] = []

    def _checked(self, action: Any) -> tuple[int, float]:
        """The creative and the bid, from any of the three forms."""
        if self.actions == "creative":
            return choice(action, self.action_space), self.fixed_bid
        space: Any = self.action_space
        with suppress(TypeError, ValueError, KeyError):
            if self.actions == "bid":
                creative = int(FIT[self.segments[self.auction]].argmax())
                level = np.asarray(action, float).item()
            elif isinstance(action, Mapping):
                creative = choice(action["creative"], space["creative"])
                level = np.asarray(action["bid"], float).reshape(len(CREATIVES)).item(creative)
            else:
                level = math.nan
            if not math.isnan(level):
                return creative, self.bid_for(level)
        raise InputError(f"action: {quote(action)} is outside the action space, {space}")

    def _advance(self, action: tuple[int, float]) -> dict[str, float]:
        creative, bid = action[0], min(action[1], self.left)
        now = self.auction
        price = float(self.prices[now])
        wins = bid >= price
        converts = wins and bool(self._reluctance[now] < self.chances[now, creative])
        self.left -= price * wins
        self._winning_bids = [max(bid, price), *self._winning_bids[:-1]]
        self._events = {"win": int(wins), "conversion": int(converts)}
        self._history.append((bid, wins, converts, self.left))
        self.auction += 1
        return {"revenue": self.revenue * converts}

    def _observe(self) -> np.ndarray:
        now = self.auction
        segment, angle = int(self.segments[now]), math.tau * now / self.auctions
        day_left, budget_left = 1 - now / self.auctions, self.left / self.budget
        features = [
            *(segment == index for index in range(len(SEGMENTS))),
            min(max(self._signs[now] / 3, -1), 1),
            self._mobile[now],
            math.sin(angle),
            math.cos(angle),
            day_left,
            budget_left,
            (budget_left - day_left) / (budget_left + day_left or 1),  # above 0: underspent
            *(min(bid / self.highest_bid, 1) for bid in self._winning_bids),
        ]
        return np.array(features, np.float32)

    def _ending(self) -> tuple[bool, bool]:
        return self.auction == self.auctions or self.left < self.floor, False

    def _info(self) -> dict[str, Any]:
        info: dict[str, Any] = {"events": dict(self._events), "spent": self.budget - self.left}
        if self._ending()[0]:
            info["ending"] = "day over" if self.auction == self.auctions else "budget spent"
        return info

    def _draw(self, canvas: "Canvas") -> None:
        bids, wins, converts, left = np.array(self._history, float).reshape(-1, 4).T
        canvas.title(f"AdBidding: {wins.sum():.0f} won, {converts.sum():.0f} converted")
        hours, won, converted = self.hours[: self.auction], wins > 0, converts > 0
        key = {"grey": "lost", "blue": "won", "green": "converted"}
        chart = canvas.chart(0, "our bids, by hour", (0, 24), (0, self.highest_bid), **key)
        chart.dots(hours[~won], bids[~won], "grey", 1)
        chart.dots(hours[won], bids[won], "blue", 1.5)
        chart.dots(hours[converted], bids[converted], "green", 3.5)
        chart = canvas.chart(1, "budget left", (0, 24), (0, self.budget), grey="even spending")
        chart.line([0, 24], [self.budget, 0], "grey")
        chart.line(hours, left, "blue")
