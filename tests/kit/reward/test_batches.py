"""A wrapper on a batch must equal Gymnasium's own batch of wrapped environments."""

import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import DictInfoToList

from backburn.kit.errors import InputError, InputWarning
from backburn.kit.reward import (
    Component,
    ComposedReward,
    ConstraintCost,
    PotentialShaping,
    RewardSpec,
    VectorReward,
)


class Walk(gym.Env):
    observation_space = gym.spaces.Box(-99, 99, (1,))
    action_space = gym.spaces.Discrete(3)

    def __init__(self, **extra):
        self.metadata, self.extra = {}, extra

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at, self.left = float(self.np_random.integers(-1, 2)), 6
        return np.float32([self.at]), {}

    def step(self, action):
        self.at, self.left = self.at + action - 1, self.left - 1
        info = {"weather": {"gust": self.np_random.random()}, **self.extra}
        return np.float32([self.at]), 1.0, abs(self.at) > 2, not self.left, info


def moved(step):
    return abs(step.next_observation[0] - step.observation[0])


def gust(step):
    return step.info["weather"]["gust"] * (step.action + step.reward)


def far(step):
    return abs(step.next_observation[0]) > 1


SPEC = RewardSpec(
    "1",
    [
        Component("moved", -1, measure=moved, budget=2.5),
        Component("gust", measure=gust),
        Component("far", 3, measure=far, once=True),
    ],
    0.9,
)


def composed(env):
    return ComposedReward(env, SPEC)


def shaped(env):
    return PotentialShaping(composed(env), lambda observation: observation[0] ** 2)


STACKS = {
    "composed": composed,
    "shaped": shaped,
    "only shaped": lambda env: PotentialShaping(env, lambda seen: seen[0], discount=0.5),
    "constrained": lambda env: ConstraintCost(shaped(env), "moved"),
    "twice": lambda env: ConstraintCost(ConstraintCost(composed(env), "moved"), ["far"]),
    "shaped last": lambda env: PotentialShaping(ConstraintCost(composed(env), "far"), np.sum),
}


def play(envs, mode):
    envs.reset(seed=3)
    for actions in np.random.default_rng(0).integers(3, size=(60, envs.num_envs)):
        step = envs.step(actions)
        yield step
        over = step[2] | step[3]
        if mode is AutoresetMode.DISABLED and over.any():
            envs.reset(options={"reset_mask": over})


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("stack", STACKS)
def test_a_wrapped_batch_equals_a_batch_of_wrapped_environments(stack, mode, count):
    wrap = STACKS[stack]
    ours = wrap(SyncVectorEnv([Walk] * count, autoreset_mode=mode))
    theirs = SyncVectorEnv([lambda: wrap(Walk())] * count, autoreset_mode=mode)
    assert isinstance(ours, gym.vector.VectorWrapper)
    games = [list(play(DictInfoToList(envs), mode)) for envs in (ours, theirs)]
    np.testing.assert_equal(*games)
    assert any(step[2].any() for step in games[0]) and any(step[3].any() for step in games[0])


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("count", [1, 3])
def test_a_batch_s_vector_reward_has_a_row_for_each_environment(mode, count):
    def walks():
        return SyncVectorEnv([lambda: composed(Walk())] * count, autoreset_mode=mode)

    several = VectorReward(walks())
    assert several.names == SPEC.names and several.reward_dim == 3
    for ours, plain in zip(play(several, mode), play(walks(), mode), strict=True):
        assert ours[1].shape == (count, 3)
        assert all(row in several.reward_space for row in ours[1])
        assert ours[1].sum(axis=1) == pytest.approx(plain[1], abs=1e-5)


def test_a_batch_without_components_is_told_so():
    envs = ConstraintCost(SyncVectorEnv([Walk]), "moved")
    envs.reset()
    with pytest.raises(InputError, match="put ComposedReward under it"):
        envs.step([0])


def test_a_wrapped_environment_can_still_be_pickled():
    env = ConstraintCost(composed(Walk()), "moved")
    env.reset(seed=0)
    np.testing.assert_equal(pickle.loads(pickle.dumps(env)).step(2), env.step(2))


@pytest.mark.parametrize("batched", [False, True])
def test_an_environment_s_own_cost_is_never_lost(batched):
    def step(**arguments):
        env = SyncVectorEnv([lambda: Walk(cost=7.0)]) if batched else Walk(cost=7.0)
        env = ConstraintCost(composed(env), "moved", **arguments)
        env.reset(seed=0)
        return env.step([2] if batched else 2)[4]

    with pytest.warns(InputWarning, match="env_cost"):
        info = step()
    assert (info["cost"], info["env_cost"]) == (1, 7)
    info = step(key="effort")
    assert (info["cost"], info["effort"], info["effort_components"]["moved"]) == (7, 1, 1)
    assert "env_cost" not in info
