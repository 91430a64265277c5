"""What visitors will pay for a product, and fitting that to sales."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.core.arguments import amount, positive
from backburn.kit.errors import InputError, label, quote, warn
from backburn.shapes.files.sales import Sales, read_sales

MOST_PRODUCTS = 50
MOST_ELASTIC = 50.0
ASSUMED_CONVERSION = 0.05  # where the file has no impressions; our assumption
SAME_PRICE = 0.98  # the correlation beyond which two prices' effects cannot be told apart


@dataclass(frozen=True)
class Product:
    """Willingness to pay has a logistic distribution, which these numbers place and stretch."""

    name: str
    price: float  # money; the usual one
    conversion: float  # sales an impression at that price
    elasticity: float  # % fewer sales for 1% more on that price
    competitor_pull: float = 0.0  # rise in willingness for each unit on the competitor's price
    competitor_price: float | None = None  # money; the usual one, or else the same as ours
    daily_swing: float = 0.0  # money by which willingness rises at its peak hour
    peak_hour: float = 20.0

    def __post_init__(self) -> None:
        where = f"product {quote(self.name)}"
        object.__setattr__(self, "name", label(self.name))
        amount(f"{where}: price", self.price, 1e-6)
        amount(f"{where}: conversion", self.conversion, 1e-9, 0.999)
        amount(f"{where}: elasticity", self.elasticity, 1e-6, MOST_ELASTIC)
        amount(f"{where}: competitor_pull", self.competitor_pull, -1e12)
        if self.competitor_price is not None:
            positive(f"{where}: competitor_price", self.competitor_price)
        amount(f"{where}: daily_swing", self.daily_swing)
        amount(f"{where}: peak_hour", self.peak_hour, 0, 24)

    @property
    def spread(self) -> float:
        """Money; the scale of the distribution."""
        return self.price * (1 - self.conversion) / self.elasticity

    def willingness(self, competitor_rise: Any, hour: Any, popularity: float = 0.0) -> Any:
        """What the median visitor will pay. Popularity is in log odds. Arrays broadcast."""
        odds = math.log(self.conversion / (1 - self.conversion)) + popularity
        swing = self.daily_swing * np.cos(math.tau * (hour - self.peak_hour) / 24)
        return self.price + self.spread * odds + self.competitor_pull * competitor_rise + swing


def logistic(log_odds: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def fit_products(path: Path, columns: Any = None) -> tuple[Product, ...]:
    """Each product of a sales file whose demand can be told from it."""
    products = read_sales(path, columns)
    if len(products) > MOST_PRODUCTS:
        warn(f"{path}: kept the {MOST_PRODUCTS} best sellers of {len(products):,} products")
        best = sorted(products, key=lambda name: -products[name].units.sum())[:MOST_PRODUCTS]
        products = {name: products[name] for name in sorted(best)}
    fitted, failures = [], []
    for name, sales in products.items():
        try:
            fitted.append(_fit(name, sales, f"{path}: {quote(name)}"))
        except InputError as error:
            failures.append(error)
    if not fitted:
        raise failures[0]
    for failure in failures:
        warn(f"{failure}; it is left out")
    if any(sales.impressions is None for sales in products.values()):
        warn(
            f"{path}: no column gives the impressions, so each period is taken to have as many, "
            f"of which {ASSUMED_CONVERSION:.0%} buy"
        )
    return tuple(fitted)


def _fit(name: str, sales: Sales, where: str) -> Product:
    price = float(sales.prices.mean())
    if np.ptp(sales.prices) < 1e-9 * price:
        raise InputError(f"{where}: its price is always {price:g}, so demand at others is unknown")
    if not sales.units.any():
        raise InputError(f"{where}: it never sold, so there is no demand to fit")
    impressions = sales.impressions
    if impressions is None:
        each = max(sales.units.mean() / ASSUMED_CONVERSION, 2 * sales.units.max())
        impressions = np.full(len(sales.units), each)

    terms = {"level": np.ones(len(sales.prices)), "price": sales.prices / price - 1}
    competitor_price = None
    if sales.competitor is not None and (known := sales.competitor > 0).any():
        competitor_price = float(sales.competitor[known].mean())
        rise = np.where(known, sales.competitor - competitor_price, 0) / price
        if np.ptp(rise) > 1e-9 and abs(np.corrcoef(rise, terms["price"])[0, 1]) > SAME_PRICE:
            warn(f"{where}: the competitor's price moves with yours, so its effect is left out")
        elif np.ptp(rise) > 1e-9:
            terms["competitor"] = rise
    if sales.hours is not None and len(np.unique(sales.hours.round())) >= 4:
        angle = math.tau * sales.hours / 24
        terms |= {"cos": np.cos(angle), "sin": np.sin(angle)}
    effects, errors = _regress(np.column_stack(list(terms.values())), sales.units, impressions)
    effect = dict(zip(terms, effects.tolist(), strict=True))

    conversion = min(max(float(logistic(effect["level"])), 1e-9), 0.999)
    elasticity, error = -effect["price"] * (1 - conversion), errors[1] * (1 - conversion)
    if elasticity < 1e-6:
        raise InputError(
            f"{where}: its sales do not fall as its price rises, so no best price exists. Were "
            "prices raised in busy times, or are the rows single orders without dates?"
        )
    if elasticity > MOST_ELASTIC:
        raise InputError(f"{where}: its prices are too few or too alike to tell their effect")
    if not error < elasticity / 2:
        warn(f"{where}: its elasticity, {elasticity:.2g} ± {2 * error:.2g}, is little but noise")
    spread = -price / effect["price"]
    cos, sin = effect.get("cos", 0.0), effect.get("sin", 0.0)
    return Product(
        name,
        price,
        conversion,
        elasticity,
        competitor_pull=effect.get("competitor", 0.0) * spread / price,
        competitor_price=competitor_price,
        daily_swing=math.hypot(cos, sin) * spread,
        peak_hour=math.atan2(sin, cos) * 24 / math.tau % 24,
    )


def _regress(terms: np.ndarray, units: np.ndarray, tries: np.ndarray) -> tuple[Any, Any]:
    """Logistic regression by Newton's method: the effects, and their standard errors."""
    effects = np.zeros(terms.shape[1])
    effects[0] = math.log((units.sum() + 0.5) / (tries.sum() - units.sum() + 0.5))
    for _ in range(200):
        chance = np.clip(logistic(terms @ effects), 1e-12, 1 - 1e-12)
        variance, surprise = tries * chance * (1 - chance), units - tries * chance
        information = terms.T @ (terms * variance[:, None])
        covariance = np.linalg.inv(information + 1e-9 * np.diag(information.diagonal()))
        change = covariance @ (terms.T @ surprise)
        largest = np.abs(terms @ change).max()
        effects += change / max(largest, 1)  # a long step can overshoot
        if largest < 1e-9:
            break
    # Real sales scatter more than coin tosses do.
    scatter = (surprise**2 / variance).sum() / max(len(units) - len(effects), 1)
    return effects, np.sqrt(np.abs(covariance.diagonal()) * max(scatter, 1))
