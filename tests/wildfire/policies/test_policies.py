import numpy as np
import pytest

from backburn.kit.errors import InputError
from backburn.wildfire.land.scenario import STANDARD_CLASSES
from backburn.wildfire.task.score import overall_score
from tests.wildfire.incidents import assert_same, play, preset, total


def judged(name, policy, seeds=40, **arguments):
    """The overall score, and the share of successes."""
    env = preset(name, observation="features", **arguments)
    ends = [(list(play(env, policy, seed))[-1][4], env.score()) for seed in range(seeds)]
    successes = sum(info["is_success"] for info, _ in ends)
    return overall_score(score for _, score in ends), successes / seeds


@pytest.mark.slow
def test_doctrine_clearly_beats_random_and_the_presets_grow_harder():
    shares = []
    for name in ("Easy", "Medium", "Hard"):
        score, share = judged(name, "doctrine")
        assert score > max(judged(name, "random")[0], 0) + 0.1
        shares.append(share)
    assert shares[0] > shares[1] > shares[2] > 0.1


def test_doctrine_does_as_well_on_the_grid():
    on_grid = judged("Medium", "doctrine", 20, actions="grid")[0]
    assert on_grid == pytest.approx(judged("Medium", "doctrine", 20)[0], abs=0.1)


@pytest.mark.parametrize("actions", ["tactical", "grid"])
@pytest.mark.parametrize("name", ["Hard", "Large"])
def test_doctrine_uses_every_class_and_is_never_refused(name, actions):
    env, used = preset(name, actions=actions, wait_minutes=15), set()
    for seed in range(3):
        steps = list(play(env, "doctrine", seed))
        assert total(steps, "events", "order_refused") == 0
        seen = np.max([step[0]["features"] for step in steps], axis=0)
        used |= {
            kind for kind in STANDARD_CLASSES if seen[env.feature_names.index(f"{kind}_prepare")]
        }
    assert used == set(STANDARD_CLASSES)


def test_doctrine_needs_only_the_observation():
    env, stranger = preset("Hard"), preset("Hard").make_policy("doctrine")
    expected = list(play(env, "doctrine", 1))
    env.reset(seed=1)
    assert_same([env.step(stranger(step[0])) for step in expected[:-1]], expected[1:])


@pytest.mark.parametrize("actions", ["tactical", "grid"])
def test_idle_spends_nothing_and_random_repeats_with_its_seed(actions):
    env = preset("Easy", actions=actions)
    assert list(play(env, "idle", 0))[-1][4]["cost"] == 0
    steps = list(play(env, "random", 0))
    assert steps[-1][4]["cost"] > 0
    assert_same(list(play(env, "random", 0)), steps)


def test_an_unknown_policy_gets_the_nearest_name():
    with pytest.raises(InputError, match="doctrine"):
        preset("Easy").make_policy("doctrin")


@pytest.mark.slow
@pytest.mark.parametrize(("name", "score"), [("Easy", 0.901), ("Medium", 0.806), ("Hard", 0.588)])
def test_doctrine_is_the_one_that_the_docs_measured(name, score):
    assert judged(name, "doctrine", 100)[0] == pytest.approx(score, abs=0.004)
