import dataclasses

import numpy as np
import pytest
from gymnasium import spaces

from backburn.kit.errors import InputError
from backburn.kit.experience import Log, train_offline
from backburn.kit.experience.log import Episode
from backburn.kit.policy import load_policy
from tests.kit.experience.worlds import MASKS, STATES, Works, backup

pytestmark = pytest.mark.slow

pytest.importorskip("torchrl")


def one_step_log(rewards, *, terminated, masks=None):
    """One state, and an episode for each of the first actions."""
    episodes = [
        Episode(np.zeros(2, int), np.array([a]), np.array([r]), terminated, np.ones(1), masks=masks)
        for a, r in enumerate(rewards)
    ]
    return Log(spaces.Discrete(1), spaces.Discrete(3), episodes)


@pytest.mark.parametrize("algorithm", ["cql", "iql"])
def test_it_finds_the_best_policy_and_saves_it(careful_log, algorithm, tmp_path):
    values = np.zeros(STATES)
    for _ in range(200):
        best = np.where(MASKS, backup(values, 0.8), -np.inf)
        values = best.max(axis=1)
    network = train_offline(careful_log, algorithm, steps=200, discount=0.8, caution=0.5)
    network.save(tmp_path / "policy.npz")
    policy = load_policy(str(tmp_path / "policy.npz"), Works())
    chosen = [policy(state, {"action_mask": MASKS[state]}) for state in range(STATES)]
    assert best[range(STATES), chosen] == pytest.approx(values, abs=0.02)  # one state has a tie


def test_a_truncated_episode_goes_on_and_a_masked_action_is_never_counted_on():
    masks = np.array([[1, 0, 0]] * 2, bool)
    for terminated, truth in ((True, -1), (False, -2)):
        log = one_step_log([-1.0], terminated=terminated, masks=masks)
        network = train_offline(log, "q", steps=150, discount=0.5)
        assert network.about["predicted_return"] == pytest.approx(truth, abs=0.15)
    unseen_end = [dataclasses.replace(log.episodes[0], closed=False)]
    with pytest.raises(InputError, match="no decision has a next observation"):
        train_offline(dataclasses.replace(log, episodes=unseen_end))


def test_only_plain_q_learning_bets_on_an_action_that_was_never_tried():
    log = one_step_log([-1.0, -2.0], terminated=True)
    plain, cautious = (train_offline(log, name, steps=100, caution=10) for name in ("q", "cql"))
    assert plain(0, {}) == 2 and plain.about["predicted_return"] > -0.7
    assert cautious(0, {}) == 0


def test_a_seed_repeats_and_training_goes_on_from_a_network(careful_log):
    log = careful_log[:50]
    first, again, other = (train_offline(log, steps=3, seed=seed) for seed in (1, 1, 2))
    assert (first.layers[0][0] == again.layers[0][0]).all()
    later = train_offline(careful_log[50:90], steps=1, start=first)
    assert np.abs(later.layers[0][0] - first.layers[0][0]).max() < 0.02
    assert np.abs(other.layers[0][0] - first.layers[0][0]).max() > 0.2


def test_an_unknown_algorithm_is_named(careful_log):
    with pytest.raises(InputError, match="did you mean 'cql'"):
        train_offline(careful_log, "CQLL")
