from itertools import cycle

import numpy as np
import pytest

from backburn.shapes.ab_test import ABTestEnv
from backburn.shapes.baselines.ab_test import statistics


@pytest.mark.parametrize("outcome", ["conversion", "revenue"])
def test_the_observation_is_each_arms_count_mean_and_variance(play, outcome):
    env, arms = ABTestEnv(rates=[0.2, 0.6], users=3_000, outcome=outcome), cycle([0, 1, 1])
    steps = play(env, lambda *_: next(arms))
    rewards = np.array([step[1] for step in steps]).reshape(-1, 3)
    expected = [(r.size, r.mean(), r.var()) for r in (rewards[:, 0], rewards[:, 1:])]
    seen = statistics(env, steps[-1][0])
    assert pytest.approx(np.array(expected), rel=1e-5) == seen.T
    assert (abs(seen[1] - env.worth) < 3 * np.sqrt(seen[2] / seen[0])).all()


def test_an_even_split_has_the_regret_of_the_closed_form_and_learners_far_less(play):
    env = ABTestEnv(rates=[0.1, 0.2, 0.5], users=900)
    regret = {name: play(env, name)[-1][4]["regret"] for name in env.policy_names}
    assert regret["even"] == pytest.approx(300 * (0.4 + 0.3)) and regret["oracle"] == 0
    assert 0 < regret["thompson"] < 40 and 0 < regret["ucb"] < 40


def test_a_user_who_converts_on_a_worse_arm_converts_on_a_better(play):
    env = ABTestEnv(rates=[0.2, 0.3], users=300)
    worse, better = (np.array([s[1] for s in play(env, lambda *_, a=a: a)]) for a in (0, 1))
    assert (worse <= better).all() and worse.sum() < better.sum()


def test_thompson_picks_each_arm_as_often_as_it_may_be_best():
    env = ABTestEnv(rates=[1, 0])
    env.reset(seed=0)
    observation, *_, info = env.step(0)
    policy = env.make_policy("thompson")
    policy.reset(0)
    # A draw from Beta(2, 1) beats a uniform one two times in three.
    share = np.mean([policy(observation, info) == 0 for _ in range(2_000)])
    assert share == pytest.approx(2 / 3, abs=0.035)


def test_nothing_tells_the_best_arm_before_the_end(play):
    steps = play(ABTestEnv(users=20), "even")
    assert all(step[4].keys() == {"reward_components"} for step in steps[:-1])
