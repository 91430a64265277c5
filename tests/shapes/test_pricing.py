import numpy as np
import pytest
from scipy.stats import binom, logistic

from backburn.kit.errors import InputError
from backburn.shapes.baselines.pricing import solve
from backburn.shapes.pricing import COMPETITOR_MOVES, COMPETITOR_RISES, PricingEnv

PLAIN = {"name": "tea", "price": 20, "conversion": 0.2, "elasticity": 2}


def test_there_are_twenty_prices_one_unit_apart():
    env = PricingEnv()
    for product in env.products:
        assert np.diff(env.ladder(product)).tolist() == [1] * 19
    cheap = PricingEnv(products=[{**PLAIN, "price": 2.5}])
    assert cheap.ladder(cheap.products[0]) == pytest.approx(np.arange(15, 35) / 10)


def test_conversion_and_elasticity_are_what_the_product_says(earned):
    env = PricingEnv(products=[PLAIN], impressions=10_000, days=2, stock=10**7, popularity_spread=0)
    rate = {p: earned(env, lambda *_, p=p: p - 10) / p / env.reviews for p in (19, 20, 21)}
    assert rate[20] == pytest.approx(0.2, rel=0.01)
    assert (rate[19] - rate[21]) / 2 * 20 / rate[20] == pytest.approx(2, rel=0.03)


def test_the_reward_is_revenue_per_impression_and_no_more_than_the_stock_sells(play):
    env = PricingEnv(products=[PLAIN], stock=30)
    steps = play(env, lambda *_: 0)
    assert sum(step[1] for step in steps) == pytest.approx(30 * 10 / 20)
    assert steps[-1][4]["ending"] == "sold out" and len(steps) < env.reviews


def test_every_policy_meets_the_same_visitors_and_competitor(play):
    env = PricingEnv(stock=10_000)
    cheap, dear = (play(env, lambda *_, action=action: action) for action in (5, 6))
    column = env.feature_names.index("competitor_price")
    for one, other in zip(cheap, dear, strict=True):
        assert one[0][column] == other[0][column]
        assert one[4]["events"]["sale"] >= other[4]["events"]["sale"]


def test_dynamic_programming_agrees_with_plain_recursion():
    product = {**PLAIN, "competitor_pull": 0.7, "daily_swing": 3}
    env = PricingEnv(products=[product], days=1, reviews_per_day=3, impressions=4, stock=3)
    tea, prices, memo = env.products[0], np.arange(10, 30), {}

    def best(review, level, stock):
        if review < 3 and (review, level, stock) not in memo:
            median = tea.willingness(20 * COMPETITOR_RISES[level], env.hours[review], 0.3)
            chance, worth = logistic.sf(prices, median, tea.spread), 0
            for buyers in range(5):
                sold = min(buyers, stock)
                later = sum(
                    odds * best(review + 1, min(max(level + step, 0), 6), stock - sold)
                    for step, odds in enumerate(
                        (COMPETITOR_MOVES, 1 - 2 * COMPETITOR_MOVES, COMPETITOR_MOVES), -1
                    )
                )
                worth += binom.pmf(buyers, 4, chance) * (prices * sold / 4 + later)
            memo[review, level, stock] = worth.max()
        return memo.get((review, level, stock), 0)

    expected = [[best(0, level, stock) for stock in range(4)] for level in range(7)]
    assert solve(env, tea, 0.3)[1] == pytest.approx(np.array(expected))


def test_the_plan_earns_what_it_expects(earned):
    product = {**PLAIN, "competitor_pull": 0.7, "daily_swing": 3}
    env = PricingEnv(products=[product], days=1, reviews_per_day=6, stock=20, popularity_spread=0)
    policy = env.make_policy("dp")
    returns = [earned(env, policy, seed) for seed in range(500)]
    expected = solve(env, env.products[0], 0)[1][:, 20].mean()
    assert np.mean(returns) == pytest.approx(expected, abs=3 * np.std(returns) / 500**0.5)


def test_a_plan_too_large_is_refused(earned):
    with pytest.raises(InputError, match="too many for dynamic programming"):
        earned(PricingEnv(impressions=5_000), "dp")


@pytest.mark.parametrize(
    ("products", "cause"),
    [
        ([{**PLAIN, "elasticity": -2}], "'tea': elasticity"),
        ([{**PLAIN, "prize": 2}], "did you mean 'price'"),
        ([{"name": "tea"}], "each needs"),
        ([PLAIN, PLAIN], "two are named"),
    ],
)
def test_a_bad_product_is_refused(products, cause):
    with pytest.raises(InputError, match=cause):
        PricingEnv(products=products)
