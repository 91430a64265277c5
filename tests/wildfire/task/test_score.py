import pytest

from backburn.wildfire.task.score import Score, overall_score
from tests.wildfire.incidents import field, incident, order, play, preset, wait


@pytest.mark.parametrize("arguments", [{}, {"wait_minutes": 13}, {"spread": "alexandridis"}])
def test_doing_nothing_scores_exactly_zero_at_any_time(arguments):
    env = preset("Hard", observation="features", **arguments)
    for seed in range(6):
        for number, step in enumerate(play(env, "idle", seed)):
            if number % 100 == 0 or any(step[2:4]):
                assert env.score().score == 0
    assert env.score().twin_loss > 0


def test_the_twin_does_not_depend_on_the_orders():
    env, scores = preset("Hard", observation="features"), []
    for policy in ("idle", "random", "doctrine"):
        list(play(env, policy, 3))
        scores.append(env.score())
    assert len({score.twin_loss for score in scores}) == 1
    assert len({score.loss for score in scores}) == 3


def test_a_useless_order_loses_exactly_its_cost():
    env = incident(field(8, (60, 60)), (50, 50), fleet={"tanker": 1}, minutes=120)
    order(env, "line", (8, 8))
    cost = wait(env)[-1][4]["cost"]
    assert env.score().loss - env.score().twin_loss == pytest.approx(cost)
    assert env.score().score < 0 < cost


def test_the_fire_is_judged_past_the_limit():
    env = incident(field(shape=(60, 60)), (30, 30), minutes=60)
    hectares = wait(env)[-1][4]["area_burned"]
    assert env.score().loss > 2 * 4000 * hectares


def test_many_incidents_are_judged_by_their_summed_losses_with_a_floor():
    assert overall_score([Score(0, 1e6), Score(3e6, 3e6)]) == pytest.approx(0.25)
    assert -1 < Score(100, 0).score < 0
