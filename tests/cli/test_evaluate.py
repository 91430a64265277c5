import json
import shlex
import sys

import gymnasium as gym
import pytest

from backburn.cli.main import main
from backburn.wildfire.task.score import overall_score
from tests.kit.evaluate.endpoint import calling, endpoint

pytestmark = pytest.mark.slow

EASY = "backburn/Wildfire-Easy-v0"
POLICIES = """
import os

def lean(observation):
    os.write(1, b"[red]noise")
    return int(observation[2] > 0)

def broken(observation):
    return 1 / 0
"""


@pytest.fixture
def backburn(tmp_path, monkeypatch, capfd):
    """Runs a command line in an empty folder, and gives its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my poles.py").write_text(POLICIES)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["backburn", *shlex.split(line)])
        with pytest.raises(SystemExit) as exited:
            main()
        return exited.value.code, *capfd.readouterr()

    return run


def test_json_is_all_that_stdout_holds_and_any_episode_can_be_replayed(backburn):
    line = "eval CartPole-v1 --policy 'my poles.py:lean' --episodes 6 --seed 3 --workers 2 --json"
    code, out, err = backburn(line)
    result = json.loads(out)
    assert (code, result["score"]) == (0, result["return"])
    assert result["score_interval"][0] < result["score"] < result["score_interval"][1]
    assert "noise" in err

    again = result["command"].removeprefix("backburn") + " --seed 7 --episodes 1 --json"
    assert json.loads(backburn(again)[1])["per_episode"] == result["per_episode"][4:5]


def test_compare_plays_policies_or_reads_results_alike(backburn):
    common = "CartPole-v1 --episodes 30 --workers 1"
    backburn(f"eval {common} --policy idle --out a.json")
    backburn(f"eval {common} --policy random --out b.json")
    played = backburn(f"compare {common} --policy idle --policy random")
    assert played == backburn("compare a.json b.json")
    assert "random is better" in played[1]


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("eval CartPole-v1 --policy 'my poles.py:broken' --workers 1", 1, "my poles.py, line 9"),
        ("eval CartPole-v1 --policy randm", 2, "did you mean 'random'"),
        ("eval CartPole-v1 --policy llm --model m", 2, "needs --base-url"),
        ("eval CartPole-v1 --policy idle --model m", 2, "need --policy llm"),
        ("compare CartPole-v1 --policy idle", 2, "two or more"),
        ("compare a.json b.json", 2, "a.json: no such file"),
        ("compare a.json b.json --episodes 100", 2, "--episodes: saved results"),
    ],
)
def test_a_failure_is_one_line(backburn, line, code, message):
    exited, out, err = backburn(line + " --json")
    assert (exited, out, err.count("\n")) == (code, "", 1)
    assert message in err


def test_a_model_commands_the_wildfire_and_compares_with_other_views(backburn, monkeypatch):
    pytest.importorskip("openai")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    common = f"eval {EASY} --episodes 2 --workers 1 --json"
    with endpoint(lambda _: calling("wait", {"minutes": 90})) as server:
        waited = json.loads(
            backburn(f"{common} --policy llm --base-url {server.url} --model a/b --out llm.json")[1]
        )
    assert (waited["score"], waited["llm"]["refused"]) == (0, 0)
    assert waited["llm"]["turns"] == len(server.requests)

    fought = json.loads(backburn(f"{common} --policy doctrine --arg shaping=false --out d.json")[1])
    assert fought["score"] == pytest.approx(doctrines_score(fought["per_episode"]))
    (pair,) = json.loads(backburn("compare llm.json d.json --json")[1])["differences"]
    assert (abs(pair["score"]), pair["return"]) == (abs(fought["score"]), None)

    backburn(f"{common} --policy idle --arg spread=alexandridis --out other.json")
    code, _, err = backburn("compare d.json other.json")
    assert code == 2 and "different worlds: the argument spread" in err


def doctrines_score(episodes):
    env, scores = gym.make(EASY), []
    policy = env.unwrapped.make_policy("doctrine")
    for episode in episodes:
        observation, info = env.reset(seed=episode["seed"])
        policy.reset()
        for _ in range(episode["steps"]):
            observation, *_, info = env.step(policy(observation, info))
        scores.append(env.unwrapped.score())
    return overall_score(scores)
