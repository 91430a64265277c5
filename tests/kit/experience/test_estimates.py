import dataclasses

import gymnasium as gym
import numpy as np
import pytest

from backburn.kit.experience import Log, estimate, record
from backburn.kit.experience.analysis import estimates
from backburn.kit.experience.log import Episode
from tests.kit.experience.worlds import CAREFUL, KEEN, Table, Works, careful, keen, rest, true_value


def changed(log, change):
    episodes = [dataclasses.replace(episode, **change(episode)) for episode in log.episodes]
    return dataclasses.replace(log, episodes=episodes)


def test_importance_sampling_by_hand(monkeypatch):
    monkeypatch.setattr(estimates, "LEAST_EFFECTIVE_EPISODES", 1)
    episodes = [
        Episode(np.zeros(3, int), np.array([0, 1]), np.array([1.0, 2.0]), True, np.full(2, 0.5)),
        Episode(np.zeros(2, int), np.array([1]), np.array([4.0]), True, np.full(1, 0.5)),
    ]
    log = Log(Works().observation_space, Works().action_space, episodes)
    result = estimate(log, Table([0.75, 0.25, 0]))
    # The weights run 1.5, 0.75 in the first, and stay at 0.5 in the second.
    assert result.figures["importance"].value == pytest.approx((0.75 * 3 + 0.5 * 4) / 1.25)
    per_decision = (1.5 * 1 + 0.5 * 4) / 2 + 0.75 * 2 / 1.25
    assert result.figures["per_decision"].value == pytest.approx(per_decision)
    assert result.effective_episodes == pytest.approx(1.25**2 / (0.75**2 + 0.5**2))


@pytest.mark.slow
@pytest.mark.parametrize(("rate", "discount"), [(1, 1), (0.5, 0.8)])
def test_the_intervals_hold_the_closed_form(careful_log, rate, discount):
    result = estimate(careful_log, keen, rate=rate, discount=discount)
    truth = true_value(rate * KEEN + (1 - rate) * CAREFUL, discount)
    gain = truth - true_value(CAREFUL, discount)
    for figure in result.figures.values():
        assert figure.interval[0] < truth < figure.interval[1]
        assert 0 < figure.gain_interval[0] < gain < figure.gain_interval[1]
    widths = {method: np.ptp(figure.interval) for method, figure in result.figures.items()}
    assert widths["doubly_robust"] < widths["per_decision"] < widths["importance"] < 0.7


def test_doubly_robust_survives_a_useless_model(careful_log, monkeypatch):
    def wrong(steps, *_):
        return np.tile([2.0, -1.0, 1.0], (len(steps), 1))

    monkeypatch.setattr(estimates, "action_values", wrong)
    only_taken = changed(careful_log, lambda episode: {"probabilities": None})
    low, high = estimate(only_taken, keen, rate=0.8).figures["doubly_robust"].interval
    assert true_value(CAREFUL) < low < true_value(0.8 * KEEN + 0.2 * CAREFUL) < high


def test_no_episode_is_judged_by_a_model_that_saw_it(careful_log):
    def values(log):
        steps = estimates.Decisions(log, "")
        return estimates._cross_fitted(steps, steps.chances_of(keen), 1.0), steps.episode == 0

    log = careful_log[:100]
    jackpot = changed(log[:1], lambda episode: {"rewards": episode.rewards + 100}) + log[1:]
    (before, first), (after, _) = values(log), values(jackpot)
    assert (before[first] == after[first]).all() and (before[~first] != after[~first]).any()


def test_the_logging_policy_gets_its_own_mean(careful_log):
    result = estimate(careful_log[:200], careful)
    assert result.effective_episodes == pytest.approx(200)
    assert result.figures["per_decision"].value == pytest.approx(careful_log[:200].returns.mean())
    assert result.figures["per_decision"].gain_interval == pytest.approx((0, 0), abs=1e-9)


def test_it_declines_with_the_reason(careful_log):
    def reason(log, policy=keen):
        result = estimate(log, policy)
        assert not result.figures and result.declined in str(result)
        return result.declined

    certain = record(Works(), rest, episodes=200)
    halved = changed(careful_log, lambda episode: {"probability": episode.probability / 2})
    assert "could never have taken" in reason(certain)
    assert "ratios average" in reason(changed(certain, lambda episode: {"probabilities": None}))
    assert "ratios average" in reason(halved[:200])
    assert "50 are needed" in reason(careful_log[:300], rest)
    assert "no logged probability" in reason(
        careful_log[:9]
        + dataclasses.replace(certain, episodes=[certain.episodes[0].without_probabilities()])
    )
    assert "Discrete" in reason(record(gym.make("Pendulum-v1"), "idle", episodes=1))
