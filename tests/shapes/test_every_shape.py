import inspect
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import backburn as _registers_the_ids  # noqa: F401
from backburn.kit.core.actions import allows, read_mask
from backburn.kit.errors import InputError
from backburn.kit.policy import load_policy

NAMES = ("EmailTiming", "Pricing", "CacheEviction", "ABTest", "AdBidding")
FORMS = [
    ("EmailTiming", {}),
    ("Pricing", {"days": 1}),
    ("CacheEviction", {"requests": 120}),
    ("CacheEviction", {"requests": 120, "reward": "latency", "pin_share": 0.5}),
    ("ABTest", {"users": 200}),
    ("ABTest", {"users": 200, "outcome": "revenue"}),
    *(
        ("AdBidding", {"auctions": 120, "budget": 9, "actions": actions})
        for actions in ("bid", "creative", "both")
    ),
]
every_form = pytest.mark.parametrize(("name", "arguments"), FORMS, ids=str)


def make(name, **arguments):
    return gym.make(f"backburn/{name}-v0", **arguments).unwrapped


@every_form
def test_it_passes_gymnasiums_checker_without_a_warning(name, arguments):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(make(name, **arguments))


@pytest.mark.parametrize("name", NAMES)
def test_it_passes_stable_baselines_checker_without_a_warning(name):
    checker = pytest.importorskip("stable_baselines3.common.env_checker")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        checker.check_env(make(name))


@every_form
def test_every_policy_acts_legally_and_the_components_are_the_reward(name, arguments):
    env = make(name, **arguments)
    assert len(env.feature_names) == env.observation_space.shape[0]
    for policy_name in (*env.policy_names, "random"):
        policy = load_policy(policy_name, env)
        policy.reset(3)
        (observation, info), ended = env.reset(seed=3), False
        while not ended:
            action = policy(observation, info)
            assert env.action_space.contains(action)
            assert allows(env.action_space, read_mask(env, observation, info), action)
            observation, reward, terminated, truncated, info = env.step(action)
            assert observation in env.observation_space
            assert tuple(info["reward_components"]) == env.reward_spec.names
            assert sum(info["reward_components"].values()) == reward
            ended = terminated or truncated
        is_continuing = name in ("CacheEviction", "ABTest")
        assert (terminated, truncated) == (not is_continuing, is_continuing)
        with pytest.raises(gym.error.ResetNeeded):
            env.step(action)


@pytest.mark.slow
@every_form
def test_good_beats_bad_and_the_oracle_does_too(name, arguments, earned):
    env, seeds = make(name, **arguments), range(80 if name == "EmailTiming" else 12)
    bad, good, oracle = (
        sum(earned(env, policy, seed) for seed in seeds) for policy in ("bad", "good", "oracle")
    )
    assert bad < good <= oracle


@pytest.mark.parametrize("name", NAMES)
def test_a_pickled_copy_goes_on_alike_and_frames_follow_the_state(name):
    env = make(name, render_mode="rgb_array")
    policy = env.make_policy("good")
    policy.reset(0)
    observation, info = env.reset(seed=0)
    first = env.render()
    for _ in range(5):
        observation, *_, info = env.step(policy(observation, info))
    copy, _ = pickle.loads(pickle.dumps((env, policy)))
    for _ in range(5):
        action = policy(observation, info)
        observation, *_, info = env.step(action)
        assert np.array_equal(copy.step(action)[0], observation)
    assert first.shape == (320, 480, 3) and first.dtype == np.uint8
    assert np.array_equal(env.render(), copy.render()) and (env.render() != first).any()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("value", [-1, float("nan"), "many", True, [1]])
def test_every_argument_refuses_nonsense_by_name(name, value):
    shape = type(make(name))
    for argument in inspect.signature(shape).parameters:
        named = "many" if value == "many" and argument in ("trace", "sales") else argument
        with pytest.raises(InputError, match=named):
            shape(**{argument: value})


@every_form
@pytest.mark.parametrize("action", [None, "left", float("nan"), [0, 1], {"creative": 9}])
def test_an_action_outside_the_space_is_refused(name, arguments, action):
    env = make(name, **arguments)
    env.reset(seed=0)
    with pytest.raises(InputError, match="outside the action space"):
        env.step(action)


def test_an_unknown_policy_gets_a_hint():
    with pytest.raises(InputError, match="did you mean 'thompson'"):
        load_policy("thomson", make("ABTest"))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("maker_was_reset", [False, True])
def test_an_oracle_refuses_to_play_another_environment(name, maker_was_reset):
    maker, env = make(name), make(name)
    oracle = maker.make_policy("oracle")
    if maker_was_reset:
        maker.reset(seed=1)
    observation, info = env.reset(seed=0)
    with pytest.raises(InputError, match="call make_policy on the environment"):
        for _ in range(2):
            oracle(observation, info)
            action = env.make_policy("good")(observation, info)
            observation, _, _, _, info = env.step(action)


def test_an_oracle_plays_through_a_wrapper_that_changes_the_observation():
    env = gym.wrappers.NormalizeObservation(make("ABTest"))
    oracle, (observation, info) = env.unwrapped.make_policy("oracle"), env.reset(seed=0)
    for _ in range(5):
        action = oracle(observation, info)
        assert action == oracle(observation, info) == env.unwrapped.worth.argmax()
        observation, _, _, _, info = env.step(action)
