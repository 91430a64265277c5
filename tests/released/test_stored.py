"""What the release at commit 9e88230 wrote still opens, whole. Its files are never updated."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

from backburn.kit.contract import verify
from backburn.kit.evaluate import compare, evaluate
from backburn.kit.experience import read_log, record
from backburn.kit.policy import load_policy
from backburn.kit.scaling import ScaleObservation
from backburn.kit.train import train
from backburn.wildfire import Scenario
from backburn.wildfire.report.inputs import Inputs
from backburn.wildfire.report.run import run_incident
from backburn.wildfire.text.transcripts import export

STORED = Path(__file__).parent / "9e88230"
EASY = "backburn/Wildfire-Easy-v0"


def stored(name):
    return json.loads((STORED / name).read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "lock",
    [
        pytest.param(
            lock, id=lock.stem, marks=() if "hard" in lock.stem.lower() else pytest.mark.slow
        )
        for lock in sorted(STORED.rglob("*.lock"))
    ],
)
def test_a_lock_verifies(lock):
    report = verify(lock)
    assert report.ok, str(report)


@pytest.mark.parametrize("name", ["doctrine.json", "walk.json"])
def test_a_result_can_be_compared_with_a_new_one_and_equals_it(name, monkeypatch):
    monkeypatch.chdir(STORED)
    then = stored(name)
    now = evaluate(then["env"], then["policy"], episodes=then["episodes"], workers=1)
    assert compare({"then": name, "now": now})
    for field in ("score", "return", "steps"):
        was, has_become = ([each[field] for each in r["per_episode"]] for r in (then, now))
        assert has_become == pytest.approx(was, rel=1e-4, abs=1e-6)


def test_a_scenario_opens_with_all_its_parts():
    scenario = Scenario.read(STORED / "incident/incident.toml")
    assert (scenario.name, scenario.minutes, scenario.bases) == ("Valley ranch", 180, ((31, 44),))
    assert (scenario.landscape.shape, scenario.weather.start.hour) == ((48, 48), 13)
    assert (len(scenario.ignitions), scenario.structures[-1].name) == (1, "Pump station")
    assert len(scenario.structures) == 1 + len(stored("incident/structures.geojson")["features"])
    env = gym.make("backburn/Wildfire-v0", scenario=scenario).unwrapped
    assert env.unit_names == ("crew", "crew", "engine", "engine", "helicopter", "dozer")


def test_a_network_and_its_stock_model_choose_alike():
    pytest.importorskip("sb3_contrib")
    env = gym.make(EASY, observation="features")
    ours, stock = (load_policy(str(STORED / "run" / n), env) for n in ("policy.npz", "model.zip"))
    (observation, info), actions = env.reset(seed=0), []
    for _ in range(20):
        actions.append(ours(observation, info))
        assert stock(observation, info) == actions[-1]
        observation, _, _, _, info = env.step(actions[-1])
    assert any(actions)


@pytest.mark.slow
def test_a_checkpoint_resumes(tmp_path):
    pytest.importorskip("sb3_contrib")
    run = shutil.copytree(STORED / "run", tmp_path / "run")
    result = train(EASY, steps=3 * 8192, out=run, settings={"widths": (16, 16)})
    assert (result.resumed_from, result.steps) == (2 * 8192, 3 * 8192)
    assert [row["episodes"] for row in result.curve[:2]] == [272, 339]


def test_a_dataset_holds_what_its_recipe_makes():
    pytest.importorskip("minari")
    env = gym.make("backburn/EmailTiming-v0")
    log = read_log(STORED / "mail-v0", env)
    again = record(env, "morning", episodes=8, seed=0, explore=0.3)
    assert sum(map(len, log.episodes)) == 224
    for then, now in zip(log.episodes, again.episodes, strict=True):
        for part in ("observations", "actions", "rewards", "probability"):
            np.testing.assert_allclose(getattr(then, part), getattr(now, part), rtol=1e-6)


def test_a_transcript_meets_the_same_prompt_tools_and_briefings():
    saved = stored("transcript.json")
    env = gym.make(saved["env"], **saved["arguments"]).unwrapped
    briefings = [env.reset(seed=saved["seed"])[0], *(env.step(a)[0] for a in saved["actions"])]
    said = [(message["role"], message["content"]) for message in saved["messages"]]
    assert said[0] == ("system", env.instructions)
    assert [words for role, words in said if role == "user"][:2] == briefings[:2]
    assert [tool.get("function", tool) for tool in saved["tools"]] == env.tools


@pytest.mark.slow
def test_a_transcript_replays_to_its_end(tmp_path):
    transcript = STORED / "transcript.json"
    summary = run_incident(
        None, Inputs(), policy=None, seed=None, transcript=transcript, out=tmp_path
    )
    assert (summary["steps"], summary["ending"], summary["notes"]) == (2, "terminated", [])


def test_a_chat_is_written_again_word_for_word(tmp_path):
    out = tmp_path / "games.jsonl"
    export(EASY, out, policy="doctrine", episodes=1, seed=0, arguments={}, workers=1)
    then, now = stored("games.jsonl"), json.loads(out.read_text(encoding="utf-8"))
    assert now["metadata"].pop("score") == pytest.approx(then["metadata"].pop("score"))
    assert now == then


def test_bounds_scale_their_ends_to_one():
    ends = stored("bounds.json")["parts"]["observation"]
    env = ScaleObservation(gym.make("CartPole-v1"), STORED / "bounds.json")
    assert env.observation(np.float32(ends["low"])) == pytest.approx(-1, abs=1e-5)
    assert env.observation(np.float32(ends["high"])) == pytest.approx(1, abs=1e-5)
