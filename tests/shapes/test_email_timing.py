import math
from itertools import groupby, pairwise

import numpy as np
import pytest

from backburn.shapes import email_timing
from backburn.shapes.email_timing import COLD_DAYS, SKIP, EmailTimingEnv


def test_the_weekly_budget_masks_and_binds(play):
    env = EmailTimingEnv(weekly_budget=2, unsubscribe_rate=0)
    steps = play(env, lambda *_: 0, seed=5)
    assert len(steps) == 28 and steps[-1][4]["is_success"]
    for _, days in groupby(range(28), lambda day: (env.first_weekday + day) // 7):
        sends = [steps[day][4]["events"]["send"] for day in days]
        assert sends == [1, 1, 0, 0, 0, 0, 0][: len(sends)]
    for before, after in pairwise(steps):
        sent = after[4]["events"]["send"]
        assert before[4]["action_mask"].tolist() == [sent] * 4 + [1]


def test_an_open_a_click_and_an_unsubscribe_pay_1_5_and_minus_50(play):
    env, counts = EmailTimingEnv(unsubscribe_rate=0.01), np.zeros(3)
    for seed in range(20):
        for _, reward, terminated, _, info in play(env, "bad", seed):
            events = [info["events"][name] for name in ("open", "click", "unsubscribe")]
            assert reward == np.dot(events, [1, 5, -50]) and events[1] <= events[0]
            assert terminated or not events[2]
            counts += events
    assert counts.all()


def test_skipping_earns_nothing_and_weights_can_be_set(earned):
    assert earned(EmailTimingEnv(), lambda *_: SKIP) == 0
    once, twice = (EmailTimingEnv(weights={"click": 0, "open": n}) for n in (1, 2))
    assert earned(twice, "good") == 2 * earned(once, "good") > 0


def test_a_steady_reader_sees_a_message_as_the_closed_form_says(monkeypatch):
    monkeypatch.setattr(email_timing, "BUSY_LOOKS", 0)
    monkeypatch.setattr(email_timing, "AWAKE_HOURS", 24)
    env = EmailTimingEnv(burial_hours=6)
    env.reset(seed=0)
    looks = email_timing.IDLE_LOOKS
    ratio = math.exp(-looks - 1 / 6)
    assert env.seen == pytest.approx((1 - math.exp(-looks)) * (1 - ratio**24) / (1 - ratio))


def test_every_policy_meets_the_same_user_and_messages(play):
    env = EmailTimingEnv(unsubscribe_rate=0)
    given = [i for i, name in enumerate(env.feature_names) if name.startswith(("hour", "type"))]
    first, second = ([step[0][given] for step in play(env, name)] for name in ("bad", "morning"))
    assert np.array_equal(first, second)


@pytest.mark.parametrize("seed", range(3))
def test_the_oracle_agrees_with_a_search_of_every_plan(seed):
    env = EmailTimingEnv(days=4, weekly_budget=2, unsubscribe_rate=0.004)
    env.reset(seed=seed)

    def best(day, budget, fatigue, recency):
        if day == env.days:
            return 0.0

        def after(sends, recency):
            left = 2 if env.weekday(day + 1) == 0 else budget - sends
            return best(day + 1, left, (fatigue + sends) * env.fatigue_kept, recency)

        older = min(recency + 1, COLD_DAYS)
        values = [after(0, older)]
        for action in range(SKIP if budget else 0):
            opens, clicks, leaves = env.chances(day, action, fatigue, recency)
            later = opens * after(1, 1) + (1 - opens) * after(1, older)
            values.append(opens * (1 + 5 * clicks) - 50 * leaves + (1 - leaves) * later)
        return max(values)

    planned = env.make_policy("oracle").action_values().max()
    assert planned == pytest.approx(best(0, 2, 0.0, env.recency), abs=0.005)


@pytest.mark.slow
def test_the_oracle_earns_what_it_expects(earned):
    env, surprises = EmailTimingEnv(days=7, unsubscribe_rate=0), []
    for seed in range(300):
        env.reset(seed=seed)
        oracle = env.make_policy("oracle")
        surprises.append(oracle.action_values().max() - earned(env, oracle, seed))
    assert abs(np.mean(surprises)) < 3 * np.std(surprises) / math.sqrt(300)
