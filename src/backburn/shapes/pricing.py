"""What to charge for a limited stock, through a selling period.

Each visitor has a hidden willingness to pay, and buys if the price is below it. That moves with
the hour, with a competitor's price, and with how popular the product turns out to be. Every
number here is our assumption. Money is in any one currency.
"""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from backburn.kit.core.arguments import amount, listed, one_of, positive, whole
from backburn.kit.errors import InputError, quote
from backburn.kit.reward import Component, RewardSpec
from backburn.shapes.demand import MOST_PRODUCTS, Product, fit_products
from backburn.shapes.files.columns import file_path
from backburn.shapes.shape import Shape, ppo, unit_box

if TYPE_CHECKING:
    from backburn.shapes.canvas import Canvas

PRICES = 20
PRODUCTS = (
    Product("mug", 15, conversion=0.14, elasticity=1.8, competitor_pull=0.4, daily_swing=2),
    Product("lamp", 30, conversion=0.10, elasticity=2.5, competitor_pull=0.6, daily_swing=3),
    Product("kettle", 50, conversion=0.08, elasticity=4.0, competitor_pull=0.8, daily_swing=3),
)
STOCK_COVER = (0.6, 1.4)  # times what the period would sell at the usual price
COMPETITOR_RISES = np.linspace(-0.15, 0.15, 7)  # shares of its usual price
COMPETITOR_MOVES = 0.15  # chance of each of a step up and a step down, a review
BUSIEST_HOUR, TRAFFIC_SWING = 16.0, 0.6  # the second is a share of the mean traffic
VELOCITY_WEIGHT = 0.15  # of the latest review, in the running means of sales and price


class PricingEnv(Shape):
    """One product's selling period. The price is reviewed after every `impressions` visitors.

    Observation: the product, sales velocity and the recent price that brought it, the stock and
        the velocity that would just clear it, the competitor's price, the time of day, and the
        time left. The period's popularity is hidden.
    Action: one of 20 prices, one unit apart, around the product's usual price; see `prices`.
    Reward: revenue per impression, over the visitors until the next review.
    Ending: terminated when the period is over or the stock is sold. What is left is worthless.
    """

    action_names = tuple(f"price {index}" for index in range(PRICES))
    baselines = "backburn.shapes.baselines.pricing"
    training_defaults = ppo(steps=300_000, gae_lambda=0.7)

    def __init__(
        self,
        *,
        products: Sequence[Product | Mapping[str, Any]] | None = None,
        sales: str | os.PathLike[str] | None = None,  # a CSV file to fit the products to
        columns: Mapping[str, str | None] | None = None,
        days: int = 3,
        reviews_per_day: int = 24,
        impressions: int = 20,  # between reviews
        stock: int | None = None,  # units; else drawn for each episode
        price_step: float | None = None,  # money; else the power of ten that suits the price
        popularity_spread: float = 0.4,  # of the log odds between periods; a standard deviation
        render_mode: str | None = None,
    ) -> None:
        super().__init__(render_mode)
        self.reviews_per_day = whole("reviews_per_day", reviews_per_day, 1, 1_440)
        self.reviews = whole("days", days, 1, 366) * self.reviews_per_day
        self.impressions = whole("impressions", impressions, 1, 100_000)
        self.given_stock = None if stock is None else whole("stock", stock, 1, 10**7)
        self.price_step = None if price_step is None else positive("price_step", price_step)
        self.popularity_spread = amount("popularity_spread", popularity_spread, 0, 10)
        if sales is None and columns is not None:
            raise InputError("columns: these belong to a file, and sales names none")
        if sales is None:
            self.products = PRODUCTS if products is None else _products(products)
        elif products is None:
            path = file_path("sales", sales)
            self.products, self.assets = fit_products(path, columns), (str(path.resolve()),)
        else:
            raise InputError("products: give these or sales, not both")

        # Equal numbers of visitors take longer to come at night.
        clock = np.linspace(0, 24, 24 * 12 + 1)
        wave = np.sin(math.tau * (clock - BUSIEST_HOUR) / 24) * TRAFFIC_SWING * 24 / math.tau
        shares = np.arange(self.reviews + 1) % self.reviews_per_day / self.reviews_per_day
        self.hours = np.interp(24 * shares, clock + wave - wave[0], clock)

        self.feature_names = (
            *(f"product_{product.name}" for product in self.products), "velocity", "recent_price",
            "stock", "clearing_velocity", "competitor_price", "hour_sin", "hour_cos", "time_left",
        )  # fmt: skip
        self.reward_spec = RewardSpec("1", [Component("revenue")], discount=1.0)
        self.action_space = gym.spaces.Discrete(PRICES)
        self.observation_space = unit_box(self.feature_names)

    def ladder(self, product: Product) -> np.ndarray:
        """The price of each action."""
        step = self.price_step or 10.0 ** round(math.log10(product.price / PRICES))
        return step * (max(round(product.price / step) - PRICES // 2, 1) + np.arange(PRICES))

    def stock_range(self, product: Product) -> tuple[int, int]:
        usual = product.conversion * self.reviews * self.impressions
        fewest, most = (self.given_stock or math.ceil(usual * cover) for cover in STOCK_COVER)
        return fewest, most

    def _start(self) -> None:
        rng = self.np_random
        self.product = self.products[rng.integers(len(self.products))]
        self.prices = self.ladder(self.product)
        fewest, self.most_stock = self.stock_range(self.product)
        self.stock = int(rng.integers(fewest, self.most_stock + 1))
        self.popularity = float(rng.normal(0, self.popularity_spread))
        self.competitor = int(rng.integers(len(COMPETITOR_RISES)))
        self.review, self.sold = 0, 0
        self.velocity, self.recent_action = self.product.conversion, PRICES / 2
        self._history: list[tuple[float, float, int]] = []

    def _advance(self, action: int) -> dict[str, float]:
        # Drawn whatever the price, so that every policy meets the same visitors and competitor.
        tastes, move = self.np_random.logistic(size=self.impressions), self.np_random.random()
        product, price = self.product, float(self.prices[action])
        usual = product.competitor_price or product.price
        rise = usual * COMPETITOR_RISES[self.competitor]
        median = product.willingness(rise, self.hours[self.review], self.popularity)
        self.sold = min(int(np.count_nonzero(median + product.spread * tastes > price)), self.stock)
        self.stock -= self.sold
        self.velocity += VELOCITY_WEIGHT * (self.sold / self.impressions - self.velocity)
        self.recent_action += VELOCITY_WEIGHT * (action - self.recent_action)
        self._history.append((price, usual + rise, self.stock))
        self.competitor += (move < COMPETITOR_MOVES) - (move > 1 - COMPETITOR_MOVES)
        self.competitor = min(max(self.competitor, 0), len(COMPETITOR_RISES) - 1)
        self.review += 1
        return {"revenue": price * self.sold / self.impressions}

    def _observe(self) -> np.ndarray:
        usual, angle = self.product.conversion, math.tau * self.hours[self.review] / 24
        clearing = self.stock / (max(self.reviews - self.review, 1) * self.impressions)
        features = [
            *(product is self.product for product in self.products),
            (self.velocity - usual) / (self.velocity + usual),
            2 * self.recent_action / (PRICES - 1) - 1,
            self.stock / self.most_stock,
            (clearing - usual) / (clearing + usual),
            2 * self.competitor / (len(COMPETITOR_RISES) - 1) - 1,
            math.sin(angle),
            math.cos(angle),
            1 - self.review / self.reviews,
        ]
        return np.array(features, np.float32)

    def _ending(self) -> tuple[bool, bool]:
        return self.review == self.reviews or self.stock == 0, False

    def _info(self) -> dict[str, Any]:
        info: dict[str, Any] = {"events": {"sale": self.sold}, "stock": self.stock}
        if self._ending()[0]:
            info["ending"] = "period over" if self.stock else "sold out"
        return info

    def _draw(self, canvas: "Canvas") -> None:
        canvas.title(f"Pricing: {self.product.name[:40]}, {self.stock:,} left")
        ours, theirs, stock = np.array(self._history, float).reshape(-1, 3).T
        days = np.arange(self.review) // self.reviews_per_day + self.hours[: self.review] / 24
        period, span = (0, self.reviews / self.reviews_per_day), (self.prices[0], self.prices[-1])
        chart = canvas.chart(0, "price, by day", period, span, blue="ours", orange="competitor's")
        chart.line(days, theirs, "orange")
        chart.line(days, ours, "blue")
        canvas.chart(1, "stock", period, (0, self.most_stock)).line(days, stock, "blue")


def _products(given: Any) -> tuple[Product, ...]:
    products: list[Product] = []
    for entry in listed("products", given, 1, MOST_PRODUCTS):
        if isinstance(entry, Mapping):
            for key in entry:
                one_of("products", key, [field.name for field in fields(Product)])
            if {"name", "price", "conversion", "elasticity"} <= entry.keys():
                entry = Product(**entry)
        if not isinstance(entry, Product):
            raise InputError(
                f"products: each needs a name, price, conversion and elasticity, not {quote(entry)}"
            )
        if entry.name in (product.name for product in products):
            raise InputError(f"products: two are named {quote(entry.name)}")
        products.append(entry)
    return tuple(products)
