import numpy as np
import pytest

from backburn.kit.errors import InputError
from backburn.kit.experience import record, weights_from_demonstrations, weights_from_preferences
from tests.kit.experience.worlds import WEIGHTS, Works, demonstrator


def judged(measures, noise, count=4000):
    rng = np.random.default_rng(0)
    worth = np.array([sum(w * each[name] for name, w in WEIGHTS.items()) for each in measures])
    pairs = rng.integers(len(measures), size=(count, 2))
    ahead = worth[pairs[:, 0]] - worth[pairs[:, 1]] + noise * rng.logistic(size=count) > 0
    return [(measures[a], measures[b]) for a, b in np.where(ahead[:, None], pairs, pairs[:, ::-1])]


def test_noisy_preferences_give_the_weights(careful_log):
    fitted = weights_from_preferences(judged(careful_log.measures, noise=1))
    assert fitted.weights == pytest.approx(WEIGHTS, rel=0.1, abs=0.08) and not fitted.unidentified


def test_flawless_preferences_give_them_up_to_scale(careful_log):
    fitted = weights_from_preferences(judged(careful_log.measures, noise=0))
    scaled = {name: 2 * weight / fitted.weights["gain"] for name, weight in fitted.weights.items()}
    assert scaled == pytest.approx(WEIGHTS, abs=0.03) and fitted.agreement > 0.98


def test_components_that_cannot_be_told_apart_get_no_weight(careful_log):
    measures = [{**m, "fuel": 3 * m["effort"], "tax": 1.0} for m in careful_log.measures]
    fitted = weights_from_preferences(judged(measures, noise=1))
    assert set(fitted.unidentified) == {"effort", "fuel", "tax"}
    assert "effort, fuel" in fitted.unidentified["fuel"]
    assert fitted.weights["spill"] == pytest.approx(-3, rel=0.1)


@pytest.mark.slow
def test_demonstrations_give_the_demonstrators_weights_not_the_environments():
    wanted = {"gain": 1.0, "effort": -1.0, "spill": -5.0, "rent": 0.0}
    fitted = weights_from_demonstrations(record(Works(), demonstrator(wanted), episodes=3000))
    for name in ("gain", "effort", "spill"):
        assert fitted.weights[name] == pytest.approx(wanted[name], rel=0.25)


def test_demonstrations_say_nothing_of_what_no_action_changes():
    log, rng = record(Works(), demonstrator(), episodes=600), np.random.default_rng(0)
    for episode in log.episodes:
        episode.components["weather"] = rng.normal(size=len(episode))
        episode.components["fee"] = (np.arange(len(episode)) == 0) * 1.0
        episode.components["fuel"] = 2 * episode.components["effort"]
    fitted = weights_from_demonstrations(log)
    assert set(fitted.unidentified) == {"weather", "fee", "fuel", "effort"}


@pytest.mark.parametrize("pairs", [[], [(1, 2)], [({"a": 1},)], [({"a": np.nan}, {"a": 1})]])
def test_bad_pairs(pairs):
    with pytest.raises(InputError, match="pairs: give"):
        weights_from_preferences(pairs)
