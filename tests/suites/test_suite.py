import json
from collections import Counter

import pytest
from typer.testing import CliRunner

from backburn.cli.main import app
from backburn.kit.errors import InputError
from backburn.suites.playing import play_suite
from backburn.suites.suite import TIERS, Outcome, Suite
from tests.kit.evaluate.endpoint import calling, endpoint

SHORT = Suite.named("command-v1", "short")


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def test_the_short_tier_is_a_part_of_the_full_one_with_each_id_alike():
    short, full = ({each[:2] for each in Suite.named(SHORT.name, t).incidents} for t in TIERS)
    assert short < full and len(short) == 50
    assert len(set(Counter(env for env, _ in full).values())) == 1


def test_each_id_counts_alike_and_no_incident_for_less_than_minus_one():
    outcomes = [Outcome(-50.0 if "Hard" in each.env else 1.0, 1) for each in SHORT.incidents]
    row = SHORT.standing("mine", outcomes, [Outcome(1.0, 0)] * 50)
    assert (row["score"], row["lead"], row["units_lost"]) == pytest.approx((3 / 5, 2 / 5, 50))


@pytest.mark.slow
def test_the_shipped_results_are_what_the_policies_get(tmp_path):
    for policy in ("blind", "doctrine"):
        words = "--policy", policy, "--workers", 1, "--out", tmp_path / policy, "--json"
        result = json.loads(run("eval", "--suite", "command-v1", *words))
        for (score, lost), shipped in zip(
            result["outcomes"], SHORT.built_in()[policy], strict=True
        ):
            assert (score, lost) == pytest.approx(shipped, abs=1e-5)
    printed = run("compare", tmp_path / "doctrine", tmp_path / "blind")
    assert "built-in planner" in printed and f"{result['score']:.3f}" in printed


@pytest.mark.slow
def test_a_model_is_not_asked_twice(tmp_path, monkeypatch):
    pytest.importorskip("openai")
    from backburn.kit.evaluate import LanguageModel

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    suite = SHORT._replace(incidents=SHORT.incidents[9:11])
    with endpoint(lambda _: calling("wait", {"minutes": 600})) as server:
        for _ in range(2):
            model = LanguageModel(server.url, "m")
            result = play_suite(suite, model, arguments={"actions": "text"}, out=tmp_path)
            assert (result["score"], result["llm"]["turns"]) == (0, len(server.requests))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--suite", "command-v9"], "--suite"),
        (["--suite", "command-v1", "--tier", "long"], "--tier"),
        (["--suite", "command-v1", "--episodes", 5], "--episodes: a suite's incidents are fixed"),
        (["--suite", "command-v1", "--arg", "minutes=5"], "--arg minutes: a suite is fixed"),
        (["CartPole-v1", "--suite", "command-v1"], "an environment, or else --suite"),
        (["CartPole-v1", "--tier", "full"], "--tier: it applies to --suite"),
        ([], "an environment, or else --suite"),
    ],
)
def test_nothing_may_change_a_suite(words, cause):
    with pytest.raises(InputError, match=cause):
        run("eval", "--policy", "idle", *words)
