"""The built-in commanders, when a step is a decision."""

import numpy as np
import pytest

from backburn.kit.evaluate import evaluate
from backburn.kit.network import Network
from backburn.wildfire.land.state import HISTORY_ROWS, SKY_ROW_MINUTES
from backburn.wildfire.policies import graduate
from backburn.wildfire.policies.ensemble import Forecasts
from backburn.wildfire.task.command.forecast import LEADS
from tests.wildfire.command.scenes import v1

pytestmark = pytest.mark.slow


def ahead(own):
    """For each row of the sky, the minutes until it comes."""
    return (np.arange(own["sky"].shape[1]) - HISTORY_ROWS) * SKY_ROW_MINUTES - own["fire"]["now"][0]


def test_many_forecasts_say_more_than_the_latest_and_the_futures_spread_as_far_as_they_err():
    env, generator = v1("Large", observation="features"), np.random.default_rng(0)
    own, squares = env._incidents.memory.own, []
    for seed in range(12):
        (_, info), forecasts = env.reset(seed=seed), Forecasts()
        while info["minute"] < 200:
            info = env.step(0)[-1]
            forecasts.hear(own, 0)
        coming, draw = (ahead(own) > 0) & (ahead(own) < 900), forecasts.skies(own, 0)
        true = own["sky"]["wind"][0, coming]
        winds = np.array([draw(generator)["wind"][coming] for _ in range(20)])
        latest = np.interp(ahead(own)[coming], LEADS, own["forecast"]["wind"][0])
        squares.append(
            np.mean([(winds.mean(0) - true) ** 2, (latest - true) ** 2, winds.var(0)], 1)
        )
    error, error_of_the_latest, spread = np.sqrt(np.mean(squares, axis=0))
    assert error < 0.7 * error_of_the_latest
    assert spread == pytest.approx(error, rel=0.3)


@pytest.mark.parametrize(("name", "peeks"), [("planner", False), ("oracle", True)])
def test_only_the_oracle_plans_by_the_true_future(name, peeks):
    env, plans = v1("Hard", observation="features"), []
    policy, own = env.make_policy(name), env._incidents.memory.own
    for is_altered in (False, True):
        observation, info = env.reset(seed=3)
        if is_altered:
            own["sky"]["wind_from"][0, ahead(own) > 0] += 2.0
            own["fire"]["seed"] += 1
        policy.reset(0)
        policy(observation, info)
        plans.append(policy._thinking[0].plan["actions"].tolist())
    assert any(plans[0]) and (plans[0] != plans[1]) == peeks


def darkness_at_each_burn_out(wind):
    env = v1("Large", observation="features", task={"wind": wind})
    policy, dark, lit = env.make_policy("doctrine"), env.feature_names.index("dark"), []
    for seed in range(12):
        (observation, info), ended = env.reset(seed=seed), False
        while not ended:
            action = policy(observation, info)
            lit += [observation[dark]] * env.action_names[action].startswith("burn out")
            observation, _, terminated, truncated, info = env.step(action)
            ended = terminated or truncated
    return lit


def test_doctrine_burns_out_in_the_night_before_a_windy_day():
    windy, calm = darkness_at_each_burn_out((7, 8)), darkness_at_each_burn_out((2, 3))
    assert all(windy + calm)
    assert len(windy) > 5 * (len(calm) + 1)  # a forecast of a calm day can err on the high side


@pytest.mark.parametrize("name", ["Hard", "Outbreak"])
def test_the_learned_commander_beats_doctrine(name):
    doctrine, learned = (
        evaluate(f"backburn/Wildfire-{name}-v1", policy, episodes=100, workers=1)["score"]
        for policy in ("doctrine", "learned")
    )
    assert learned > doctrine + 0.03


def test_the_learned_commander_is_its_file_and_reads_the_observation_alone():
    played, other = v1("Hard"), v1("Hard")
    other.reset(seed=1)
    policy, stored = other.make_policy("learned"), Network.load(graduate.WEIGHTS, played)
    actions = []
    for seed in range(4):
        (observation, info), endings = played.reset(seed=seed), ()
        while not any(endings):
            actions.append(policy(observation, {}))
            assert actions[-1] == stored(observation, info)
            observation, _, *endings, info = played.step(actions[-1])
    assert len(set(actions)) > 3
