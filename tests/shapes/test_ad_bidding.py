from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.shapes.ad_bidding import AdBiddingEnv


@given(st.integers(0, 999), st.floats(0.2, 10))
def test_a_winner_pays_the_second_price_and_never_more_than_is_left(seed, budget):
    env, rng = AdBiddingEnv(auctions=40, budget=budget), np.random.default_rng(seed)
    env.reset(seed=seed)
    spent, terminated = 0.0, False
    while not terminated:
        action, price = rng.uniform(-1.5, 1.5, 1), env.prices[env.auction]
        bid = min(env.bid_for(action[0]), budget - spent)
        observation, reward, terminated, _, info = env.step(action)
        spent += price * (bid >= price)
        assert info["events"]["win"] == (bid >= price) and reward in (0, 10 * (bid >= price))
        assert info["spent"] == pytest.approx(spent) and spent <= budget
        shown = observation[env.feature_names.index("winning_bid_1")]
        assert shown == pytest.approx(min(max(bid, price) / env.highest_bid, 1))


def test_conversions_come_as_often_as_their_chances_say(earned):
    env = AdBiddingEnv(actions="creative", auctions=5_000, budget=1e6, fixed_bid=1e3, revenue=1)
    conversions = earned(env, lambda *_: 2)
    expected = env.chances[:-1, 2].sum()
    assert conversions == pytest.approx(expected, abs=3 * expected**0.5)


def test_the_hierarchy_places_only_the_chosen_creatives_bid(play):
    flat, both = AdBiddingEnv(actions="creative", fixed_bid=0.6), AdBiddingEnv(actions="both")
    action = {"creative": 1, "bid": np.array([1, both.action_for(0.6), -1], np.float32)}
    first, second = play(flat, lambda *_: 1), play(both, lambda *_: action)
    assert [step[4]["events"] for step in first] == [step[4]["events"] for step in second]


@pytest.mark.parametrize("seed", range(5))
def test_the_oracle_is_within_one_impression_of_the_best_purchase(play, seed):
    env = AdBiddingEnv(auctions=12, budget=2.5)
    wins = [step[4]["events"]["win"] for step in play(env, "oracle", seed)]
    chances, prices = env.chances[:12].max(axis=1), env.prices[:12]
    plans = np.array(list(product([0, 1], repeat=12)))
    best = (plans @ chances)[plans @ prices <= 2.5].max()
    assert 0 < best - chances.max() < np.dot(wins, chances[: len(wins)]) <= best + 1e-12


@pytest.mark.parametrize("policy", ["pacing", "even"])
def test_pacing_spends_the_budget_through_the_day(play, policy):
    spent = [step[4]["spent"] for step in play(AdBiddingEnv(), policy)]
    assert 0.35 < spent[200] / 30 < 0.65 and spent[-1] / 30 > 0.95
