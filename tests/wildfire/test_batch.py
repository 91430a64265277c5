"""The batch does all that one environment does. Gymnasium's own batch of them is the truth."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector as wrappers

from backburn.kit.errors import InputError
from backburn.kit.reward import (
    Component,
    ComposedReward,
    ConstraintCost,
    PotentialShaping,
    RewardSpec,
    VectorReward,
)
from backburn.wildfire.policies import POLICY_NAMES
from tests.wildfire.incidents import assert_same, play, preset

ID, COUNT = "backburn/Wildfire-Medium-v0", 3
VIEWS = {
    "features": {"observation": "features", "wait_minutes": 4},
    "map": {"wait_minutes": 4},
    "grid": {"actions": "grid", "wait_minutes": 4},
    "text": {"actions": "text"},
}


def native(view, mode=AutoresetMode.NEXT_STEP, **arguments):
    return gym.make_vec(ID, COUNT, autoreset_mode=mode, minutes=30, **VIEWS[view] | arguments)


def single(view, **arguments):
    return gym.make(ID, minutes=30, disable_env_checker=True, **VIEWS[view] | arguments)


def game(envs, view, steps=40):
    """Each step, with its info as a list. Environments that need it are reset by hand."""
    listed = wrappers.DictInfoToList(envs)
    yield listed.reset(seed=5)
    random = np.random.default_rng(0)
    for _ in range(steps):
        if view == "text":
            lines = ["wait(9)", "wait(2)", 'dispatch("helicopter", "attack", "head")']
            actions = tuple(random.choice(lines, COUNT).tolist())
        else:
            sizes = getattr(envs.action_space, "nvec", None)
            sizes = envs.action_space.high + 1 if sizes is None else sizes
            actions = (random.integers(sizes).T * random.integers(2, size=COUNT)).T
        step = listed.step(actions)
        yield step
        over = step[2] | step[3]
        if envs.metadata["autoreset_mode"] is AutoresetMode.DISABLED and over.any():
            listed.reset(options={"reset_mask": over})


@pytest.mark.slow
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("arguments", [{}, {"judge": True}, {"reward": "score"}], ids=str)
def test_in_every_view_and_mode_it_equals_single_environments(view, mode, arguments):
    theirs = SyncVectorEnv([lambda: single(view, **arguments)] * COUNT, autoreset_mode=mode)
    played = list(game(native(view, mode, **arguments), view))
    assert_same(played, list(game(theirs, view)))
    assert sum((step[2] | step[3]).sum() for step in played[1:]) > COUNT


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("view", ["features", "text"])
def test_a_step_limit_is_gymnasium_s(view, mode):
    limit = {"max_episode_steps": 3}
    theirs = SyncVectorEnv([lambda: single(view, **limit)] * COUNT, autoreset_mode=mode)
    games = (list(game(envs, view, 12))[1:] for envs in (native(view, mode, **limit), theirs))
    ours, expected = ([step[1:4] for step in steps] for steps in games)
    assert_same(ours, expected)
    assert ours[2][2].all()


@pytest.mark.parametrize("view", ["features", "text"])
def test_an_episode_cut_by_the_step_limit_is_judged_and_paid(view):
    envs, env = native(view, max_episode_steps=2, reward="score"), single(view).unwrapped
    policy, start = envs.make_policy("doctrine"), envs.reset(seed=5)
    env.reset(seed=5)
    for _ in range(2):
        actions = policy(*start)
        step = envs.step(actions)
        start = step[0], step[4]
        env.step(actions[0])
    assert step[3].all()
    assert step[1][0] == step[4]["score"][0] == env.score().score != 0


def test_the_score_as_reward_is_paid_once_and_within_one():
    env = preset("Easy", reward="score", task={"classes": {"crew": {"dollars_per_hour": 1e8}}})
    steps = list(play(env, "doctrine", 0))
    assert not any(step[1] for step in steps[:-1])
    assert steps[-1][4]["score"] == env.score().score < -1
    assert steps[-1][1] == -1
    assert env.step(0)[1] == 0


@pytest.mark.parametrize("view", ["features", "text"])
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_late_score_is_refused(view, mode):
    envs = native(view, mode, max_episode_steps=1)
    idle = ("wait(1)",) * COUNT if view == "text" else np.zeros(COUNT, int)
    envs.reset(seed=0)
    envs.step(idle)
    if mode is AutoresetMode.NEXT_STEP:
        assert envs.score(1).twin_loss > 0
        envs.step(idle)
    with pytest.raises(InputError, match=r"score\(1\): that episode is gone.*judge=True"):
        envs.score(1)
    envs.reset(seed=0)
    assert envs.score(1).score == 0


@pytest.mark.slow
@pytest.mark.parametrize("view", ["features", "grid", "text"])
@pytest.mark.parametrize("name", POLICY_NAMES)
def test_a_built_in_policy_plays_the_whole_batch_as_it_plays_each(name, view):
    envs, env = native(view, judge=True), single(view).unwrapped
    policy, scores = envs.make_policy(name), {}
    policy.reset(5)
    observation, info = envs.reset(seed=5)
    while len(scores) < COUNT:
        observation, _, _, _, info = envs.step(policy(observation, info))
        for index in np.flatnonzero(info.get("_score", [])).tolist():
            scores.setdefault(index, info["score"][index])
    for index, score in scores.items():
        list(play(env, name, 5 + index))
        assert score == env.score().score


@pytest.mark.slow
@pytest.mark.parametrize("actions", ["tactical", "grid", "text"])
@pytest.mark.parametrize("name", POLICY_NAMES)
@pytest.mark.parametrize("maker_was_reset", [False, True])
def test_a_policy_in_another_environment_plays_that_one_or_refuses(name, actions, maker_was_reset):
    maker, env = (preset("Medium", actions=actions, minutes=20) for _ in range(2))
    list(play(env, name, 3))
    expected, foreign = env.score(), maker.make_policy(name)
    if maker_was_reset:
        maker.reset(seed=8)
    env.make_policy = lambda name: foreign
    try:
        list(play(env, name, 3))
    except InputError as error:
        assert "call make_policy on the environment" in str(error)
        assert actions != "tactical" or name not in ("idle", "random", "doctrine")
    else:
        assert env.score() == expected


def burned(step):
    return step.info["area_burned"] * step.info["events"]["order_refused"] + step.reward


REWARD_WRAPPERS = {
    "composed": lambda env: ComposedReward(
        env, RewardSpec("1", [Component("burned", measure=burned, budget=3)], 1)
    ),
    "shaped": lambda env: PotentialShaping(env, lambda seen: len(str(seen)) % 7),
    "constrained": lambda env: ConstraintCost(env, ["overrun", "cost"], key="risk"),
}


@pytest.mark.slow
@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
@pytest.mark.parametrize("view", ["grid", "text"])
@pytest.mark.parametrize("name", REWARD_WRAPPERS)
def test_the_kit_s_reward_wrappers_take_the_batch(name, view, mode):
    wrap = REWARD_WRAPPERS[name]
    theirs = SyncVectorEnv([lambda: wrap(single(view))] * COUNT, autoreset_mode=mode)
    games = (list(game(envs, view, 20))[1:] for envs in (wrap(native(view, mode)), theirs))
    for ours, expected in zip(*games, strict=True):
        assert ours[1] == pytest.approx(expected[1])
        assert_same(*([info.get("action_mask") for info in each[4]] for each in (ours, expected)))


def test_the_batch_pays_a_vector():
    envs, plain = VectorReward(native("features")), native("features")
    envs.reset(seed=0), plain.reset(seed=0)
    paid, components = envs.step([1, 1, 0])[1], plain.step([1, 1, 0])[4]["reward_components"]
    assert pytest.approx(np.array([components[name] for name in envs.names])) == paid.T


@pytest.mark.parametrize("view", VIEWS)
def test_gymnasium_s_vector_wrappers_work_in_every_view(view):
    pytest.importorskip("gymnasium", "1.2.2")  # before it, two of these clash on any environment
    envs = native(view, render_mode="ansi")
    if view != "text":
        envs = wrappers.NormalizeObservation(wrappers.FlattenObservation(envs))
    envs = wrappers.RecordEpisodeStatistics(envs)
    envs = wrappers.ClipReward(wrappers.NormalizeReward(envs), -1, 1)
    plain = list(game(native(view), view))[1:]
    returns, episodes = np.zeros(COUNT), 0
    for step, expected in zip(list(game(envs, view))[1:], plain, strict=True):
        returns += expected[1]
        for index in np.flatnonzero(step[2] | step[3]):
            assert step[4][index]["episode"]["r"] == pytest.approx(returns[index])
            returns[index], episodes = 0, episodes + 1
    assert episodes and len(envs.render()) == COUNT


def test_a_grid_mask_is_by_axis_for_the_batch_and_by_environment_in_a_list():
    envs = native("grid")
    assert envs.reset(seed=0)[1]["action_mask"][0].shape == (COUNT, 1 + len(envs.unit_names))
    mask = wrappers.DictInfoToList(envs).reset(seed=0)[1][1]["action_mask"]
    assert envs.single_action_space.sample(mask) in envs.single_action_space
