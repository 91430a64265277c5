import json
from xml.etree import ElementTree

import gymnasium as gym
import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

from backburn.cli.main import app
from backburn.kit.core.statistics import seed_reach
from backburn.kit.errors import InputError
from backburn.kit.evaluate import compare, evaluate


class Dial(gym.Env):
    """It pays what it is told to, so that runs differ and episodes do not."""

    observation_space, action_space = gym.spaces.Discrete(1), gym.spaces.Discrete(100)

    def __init__(self, bonus=0):
        self.bonus = bonus

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 0, float(action + self.bonus), True, False, {}


def runs(*levels, **arguments):
    options = {"episodes": 8, "workers": 1, "arguments": arguments}
    return [evaluate(Dial, lambda _, level=level: level, **options) for level in levels]


@pytest.mark.parametrize("count", [2, 3, 5, 30])
def test_the_reach_of_training_seeds_is_students(count):
    values = np.random.default_rng(count).normal(size=count)
    low, high = stats.ttest_1samp(values, 0).confidence_interval()
    assert seed_reach(values) == pytest.approx((high - low) / 2, rel=1e-4)


def test_a_lucky_seed_is_no_clear_lead_for_its_method():
    lucky, steady = runs(60, 10, 20), runs(20, 21, 22)
    assert compare([lucky[0], steady[0]])["differences"][0]["clear"]
    report = compare({"lucky": lucky, "steady": steady})
    (pair,), best = report["differences"], report["policies"][0]
    assert (best["score"], pair["score"], pair["clear"]) == (30, 9, False)
    truth = stats.ttest_1samp([60, 10, 20], 0).confidence_interval()
    assert best["score_interval"] == pytest.approx(list(truth), rel=1e-3)
    assert compare([runs(50, 51, 52), steady])["differences"][0]["clear"]


def test_tasks_are_compared_only_when_asked():
    results = {"plain": runs(5), "easier": runs(5, bonus=2)}
    with pytest.raises(InputError, match="different worlds"):
        compare(results)
    report = compare(results, across_tasks=True)
    assert report["differences"][0]["score"] == 2 and "different tasks" in str(report["notes"])
    with pytest.raises(InputError, match=r"mixed, run 1 and mixed, run 2 are from different"):
        compare({"mixed": [*results["plain"], *results["easier"]], "b": runs(1)}, across_tasks=True)


@pytest.mark.parametrize("bad", [[], 3, [[]]])
def test_what_is_no_result_is_refused(bad):
    with pytest.raises(InputError, match="give a result"):
        compare([*runs(1), bad])


def test_the_command_takes_methods_and_draws_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, result in zip("abcd", runs(1, 3, 10, 20), strict=True):
        (tmp_path / f"{name}.json").write_text(json.dumps(result))
    words = ["compare", "<low>=a.json,b.json", "high=c.json,d.json", "--out", "f.svg", "--json"]
    report = json.loads(CliRunner().invoke(app, words, catch_exceptions=False).stdout)
    assert [(row["policy"], row["score"]) for row in report["policies"]] == [
        ("high", 15),
        ("<low>", 2),
    ]
    assert {"high", "<low>"} <= set(ElementTree.parse("f.svg").getroot().itertext())
