"""Value iteration over the rewards that the wrapper really pays, in random small worlds."""

import itertools

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.errors import InputError, InputWarning
from backburn.kit.reward import Component, ComposedReward, PotentialShaping, RewardSpec

STATES, ACTIONS, TERMINAL = 6, 3, [4, 5]
SHAPE = (STATES, ACTIONS, STATES)


class Table(gym.Env):
    """Makes the transition that `options` asks for, so that each one can be measured."""

    observation_space = gym.spaces.Discrete(STATES)
    action_space = gym.spaces.Discrete(ACTIONS)

    def __init__(self, rewards):
        self.rewards = rewards

    def reset(self, *, seed=None, options=None):
        self.state, self.following = options["from"], options["to"]
        return self.state, {}

    def step(self, action):
        reward = self.rewards[self.state, action, self.following]
        return self.following, reward, self.following in TERMINAL, False, {}


def measured_rewards(env):
    rewards = np.zeros(SHAPE)
    for state, action, following in itertools.product(*map(range, SHAPE)):
        env.reset(options={"from": state, "to": following})
        rewards[state, action, following] = env.step(action)[1]
    return rewards


def best_action_values(chances, rewards, discount):
    values = np.zeros(STATES)
    for _ in range(600):
        action_values = (chances * (rewards + discount * values)).sum(axis=2)
        values = action_values.max(axis=1)
        values[TERMINAL] = 0
    return np.delete(action_values, TERMINAL, axis=0)


def world(seed):
    rng = np.random.default_rng(seed)
    chances = rng.dirichlet(np.ones(STATES), SHAPE[:2])
    return chances, rng.normal(size=SHAPE), rng.normal(0, 20, STATES)


@given(seed=st.integers(0, 10**6), discount=st.floats(0, 0.95), cut_short=st.booleans())
def test_shaping_keeps_the_best_policy(seed, discount, cut_short):
    chances, rewards, potential = world(seed)
    # With a limit of one, every step is truncated, and the learner bootstraps through it.
    env = gym.wrappers.TimeLimit(Table(rewards), 1) if cut_short else Table(rewards)
    shaped = measured_rewards(PotentialShaping(env, potential.__getitem__, discount))
    before = best_action_values(chances, rewards, discount)
    after = best_action_values(chances, shaped, discount)
    assert after.argmax(axis=1).tolist() == before.argmax(axis=1).tolist()
    assert after == pytest.approx(before - np.delete(potential, TERMINAL)[:, None], abs=1e-6)


@pytest.mark.parametrize("kept", [np.ones(STATES), np.zeros(STATES)], ids=["terminal", "truncated"])
def test_the_proof_fails_if_either_ending_is_handled_the_other_way(kept):
    chances, rewards, potential = world(0)
    wrong = rewards + 0.9 * kept * potential - potential[:, None, None]
    if not kept.any():  # only some steps are truncated, or the error would be the same for all
        wrong[:, 0] += 0.9 * potential * (np.arange(STATES) < 4)
    best = [best_action_values(chances, r, 0.9).argmax(axis=1).tolist() for r in (rewards, wrong)]
    assert best[0] != best[1]


def test_over_an_episode_shaping_sums_to_minus_the_first_potential():
    env = PotentialShaping(gym.make("CartPole-v1"), lambda state: 5 - abs(state[2]), 0.9)
    first, _ = env.reset(seed=3)
    total = 0.0
    for number in itertools.count():
        _, reward, terminated, _, info = env.step(1)
        assert reward == pytest.approx(1 + info["reward_components"]["shaping"])
        total += 0.9**number * info["reward_components"]["shaping"]
        if terminated:
            break
    assert total == pytest.approx(abs(first[2]) - 5)


def test_the_discount_comes_from_the_reward_spec():
    spec = RewardSpec("1", [Component("alive", measure=lambda step: 1)], discount=0.5)
    inner = ComposedReward(gym.make("CartPole-v1"), spec)
    env = PotentialShaping(inner, lambda state: 2)
    env.reset(seed=0)
    assert env.step(0)[4]["reward_components"] == {"alive": 1, "shaping": -1}
    assert env.reward_spec.names == ("alive", "shaping")
    with pytest.warns(InputWarning, match="discount is 0.9"):
        PotentialShaping(inner, lambda state: 2, 0.9)
    with pytest.raises(InputError, match="discount"):
        PotentialShaping(gym.make("CartPole-v1"), lambda state: 2)
