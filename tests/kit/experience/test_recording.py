import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

from backburn.kit.errors import InputError
from backburn.kit.experience import record
from backburn.kit.network import Network
from tests.kit.experience.worlds import CAREFUL, MASKS, Peeks, SeldomLeaps, Table, Works, rest


def decisions(log):
    parts = [(e.observations[:-1], e.actions, e.probability, e.probabilities) for e in log.episodes]
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


def test_stated_probabilities_are_the_frequencies(careful_log):
    states, actions, taken, every = decisions(careful_log)
    np.testing.assert_allclose(every, CAREFUL[states])
    np.testing.assert_allclose(taken, CAREFUL[states, actions])
    for state, chances in enumerate(CAREFUL):
        shares = np.bincount(actions[states == state], minlength=3) / np.sum(states == state)
        np.testing.assert_allclose(shares, chances, atol=0.045)


def test_exploration_is_spread_over_the_legal_actions():
    log = record(Works(), rest, episodes=300, explore=0.6)
    states, actions, _, every = decisions(log)
    assert MASKS[states, actions].all()
    np.testing.assert_allclose(every[states == 2][0], [0.7, 0, 0.3])
    np.testing.assert_allclose(every[states == 0][0], [0.6, 0.2, 0.2])
    assert np.mean(actions[states != 2] == 0) == pytest.approx(0.6, abs=0.06)
    assert all((e.masks == MASKS[e.observations]).all() for e in log.episodes)


def test_only_a_policy_that_repeats_itself_is_logged_as_certain():
    assert (decisions(record(Works(), rest, episodes=20))[2] == 1).all()
    assert (decisions(record(Works(), Peeks, episodes=20))[2] == 1).all()
    log = record(Works(), SeldomLeaps, episodes=60)
    assert all(np.isnan(e.probability).all() and e.probabilities is None for e in log.episodes)


def test_random_is_uniform_over_the_mask():
    states, _, taken, _ = decisions(record(Works(), "random", episodes=20))
    np.testing.assert_allclose(taken, 1 / MASKS[states].sum(axis=1))


def test_a_network_is_logged_as_it_acts_in_evaluation():
    env = Works()
    network = Network(
        [(np.zeros((3, 4)), [0.0, 0.2, 0.1])], env.observation_space, env.action_space
    )
    states, actions, taken, _ = decisions(record(env, network, episodes=20))
    assert (actions == np.where(states == 2, 2, 1)).all() and (taken == 1).all()


def test_continuous_actions_get_a_density_only_when_explored():
    env = gym.make("Pendulum-v1", max_episode_steps=100)
    (plain,) = record(env, lambda observation: [1.8], episodes=1).episodes
    assert np.isnan(plain.probability).all()
    (explored,) = record(env, lambda observation: [1.8], episodes=1, explore=0.1).episodes
    np.testing.assert_allclose(explored.probability, 1 / 0.6)  # 1.4 to the bound at 2
    assert 1.4 <= explored.actions.min() < 1.45 and 1.95 < explored.actions.max() <= 2
    assert not explored.terminated


def test_measures_undo_the_weights(careful_log):
    for episode, measures in zip(careful_log.episodes, careful_log[:50].measures, strict=False):
        assert measures["rent"] == pytest.approx(len(episode))
        assert measures["spill"] == episode.terminated


@pytest.mark.parametrize(
    ("policy", "options", "message"),
    [
        (Table([0.5, 0.2, 0.2]), {}, "sum to 1"),
        (lambda observation: 3, {}, "outside the action space"),
        (rest, {"explore": 1.5}, "explore: give a number from 0 to 1"),
        (rest, {"episodes": 0}, "episodes: give a whole number"),
        (rest, {"seed": 2**40}, "kept for evaluation"),
    ],
)
def test_bad_input(policy, options, message):
    with pytest.raises(InputError, match=message):
        record(Works(), policy, **options)


def test_logs_of_different_spaces_do_not_add(careful_log):
    env = Works()
    env.observation_space = spaces.Discrete(5)
    with pytest.raises(InputError, match="observation_space"):
        careful_log + record(env, rest, episodes=1)
