import copy
import pickle

import numpy as np
import pytest

from backburn.wildfire import Weather
from backburn.wildfire.policies.rollouts import Rollouts
from backburn.wildfire.task.score import overall_score
from tests.wildfire.incidents import assert_same, field, hidden, incident, play, preset, total


def scores(policy, seeds, name="Hard", **arguments):
    env = preset(name, observation="features", **arguments)
    return [(list(play(env, policy, seed)), env.score())[1] for seed in seeds]


def with_another_future(env):
    other = copy.deepcopy(env)
    world = hidden(other)
    world["fire"]["seed"] += np.uint64(1)
    world["sky"]["wind_from"] += 2.0
    world["sky"]["wind"] *= 1.5
    return other


@pytest.mark.parametrize("arguments", [{}, {"observation": "features", "wait_minutes": 5}])
def test_a_rollout_in_the_true_future_is_doctrine_s_own_game(arguments):
    env = preset("Hard", **arguments)
    rollouts = Rollouts(env._incidents)
    for seed in range(8):
        observation, _ = env.reset(seed=seed)
        first = env.make_policy("doctrine")(observation)
        ((foreseen,),) = rollouts.losses(env.clone_state(), [first], [None])
        list(play(env, "doctrine", seed))
        assert foreseen == pytest.approx(env.score().loss)


@pytest.mark.slow
def test_the_oracle_never_loses_more_than_doctrine_and_the_planner_lies_between():
    doctrine, planner, oracle = (scores(p, range(25)) for p in ("doctrine", "planner", "oracle"))
    assert all(seer.loss <= usual.loss + 1e-6 for seer, usual in zip(oracle, doctrine, strict=True))
    assert overall_score(doctrine) + 0.03 < overall_score(planner) < overall_score(oracle)


@pytest.mark.slow
def test_the_learned_commander_beats_doctrine():
    doctrine, learned = (overall_score(scores(p, range(150))) for p in ("doctrine", "learned"))
    assert learned > doctrine + 0.05


@pytest.mark.slow
@pytest.mark.parametrize(("policy", "peeks"), [("planner", 0), ("learned", 0), ("oracle", 1)])
def test_only_the_oracle_sees_the_future(policy, peeks):
    env, differences = preset("Hard"), 0
    for seed in range(12):
        env.reset(seed=seed)
        for _ in range(4):
            commanders = [each.make_policy(policy) for each in (env, with_another_future(env))]
            for commander in commanders:
                commander.reset(0)
            ours, theirs = (commander(None, None) for commander in commanders)
            differences += ours != theirs
            env.step(ours)
    assert bool(differences) == peeks


@pytest.mark.parametrize("policy", ["planner", "oracle", "learned"])
def test_thinking_changes_nothing_and_repeats(policy):
    env = preset("Medium")
    env.reset(seed=3)
    before = copy.deepcopy(env._incidents.memory.own)
    env.make_policy(policy)(None, None)
    for name, array in env._incidents.memory.own.items():
        assert (array == before[name]).all()
    assert_same(list(play(env, policy, 3)), list(play(env, policy, 3)))


@pytest.mark.parametrize("policy", ["planner", "oracle", "learned"])
def test_the_grid_view_gets_the_same_orders(policy):
    assert scores(policy, range(3), "Medium", actions="grid") == scores(policy, range(3), "Medium")


@pytest.mark.parametrize("policy", ["planner", "learned"])
def test_a_commander_pickled_with_its_incident_goes_on_alike(policy):
    env = preset("Medium")
    commander = env.make_policy(policy)
    env.reset(seed=4)
    env.step(commander(None, None))
    games = [(env, commander), pickle.loads(pickle.dumps((env, commander)))]
    assert_same(*([each.step(who(None, None)) for _ in range(40)] for each, who in games))


@pytest.mark.parametrize("policy", ["planner", "oracle", "learned"])
@pytest.mark.parametrize("fleet", [{}, {"dozer": 2, "helicopter": 1}])
def test_it_commands_on_given_land_and_weather(policy, fleet):
    sky = Weather.steady(wind=2)
    env = incident(field(shape=(60, 60)), (30, 20), fleet=fleet, weather=sky, minutes=120)
    assert total(list(play(env, policy, 0)), "events", "order_refused") == 0
    assert env.score().score > 0.1 if fleet else env.score().score == 0


def test_imagined_weather_follows_the_forecast():
    env = preset("Hard")
    observation, _ = env.reset(seed=5)
    seen = dict(zip(env.feature_names, observation["features"], strict=True))
    futures = env._incidents.imagine(0, np.random.default_rng(0), 400)
    row = 12 + round((hidden(env)["fire"]["now"] + 60) / 10)
    winds = np.array([future.sky["wind"][row] for future in futures])
    assert np.median(winds) == pytest.approx(8 * seen["forecast_60_wind_speed"], rel=0.05)
    assert 0.1 < winds.std() / winds.mean() < 0.2
    assert len({future.seed for future in futures}) == 400


def test_doctrine_waits_when_no_unit_is_ready():
    env = preset("Easy")
    assert env.make_policy("doctrine")(np.zeros(len(env.feature_names), np.float32)) == 0
