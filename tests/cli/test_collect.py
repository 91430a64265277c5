import json
import os
import pickle
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytest.importorskip("minari")

import minari
import numpy as np
from typer.testing import CliRunner

from backburn.cli.main import app
from backburn.kit.errors import InputError
from backburn.kit.evaluate import RunError
from backburn.kit.experience import collecting, read_log, record, write_log
from tests.kit.core.local_cluster import two_nodes
from tests.kit.experience import worlds
from tests.kit.experience.test_files import TABLE, assert_same

pytestmark = pytest.mark.slow

WORKS, CAREFUL = f"{worlds.__file__}:Works", f"{worlds.__file__}:careful"


def backburn(*words):
    result = CliRunner().invoke(app, [*map(str, words), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def collect(out, *words, env=WORKS, policy=CAREFUL, episodes=12, workers=1):
    options = "--policy", policy, "--episodes", episodes, "--workers", workers, "--out", out
    return backburn("collect", env, *options, *words)


def test_stock_minari_opens_the_wildfire_and_replays_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    fires = {"env": "backburn/Wildfire-Easy-v0", "policy": "doctrine", "episodes": 2}
    report = collect("fires-v0", "--explore", 0.1, "--seed", 5, **fires)
    dataset = minari.load_dataset("fires-v0")
    assert list(minari.list_local_datasets()) == ["fires-v0"]
    assert (dataset.spec.total_episodes, dataset.total_steps) == (2, report["steps"])

    env, episode = dataset.recover_environment(), dataset[1]
    observation, info = env.reset(seed=6)
    doctrine = env.unwrapped.make_policy("doctrine")
    for step, action in enumerate(episode.actions):
        assert (observation["map"] == episode.observations["map"][step]).all()
        assert (info["action_mask"] == episode.infos["action_mask"][step]).all()
        chance = 0.9 * (action == doctrine(observation, info)) + 0.1 / info["action_mask"].sum()
        assert episode.infos["action_probability"][step] == pytest.approx(chance)
        observation, reward, *_, info = env.step(action)
        assert reward == episode.rewards[step]


def test_any_workers_and_any_number_of_runs_give_one_dataset(tmp_path):
    collect(tmp_path / "two", "--explore", 0.2, workers=2)
    collect(tmp_path / "grown", "--explore", 0.2, episodes=5)
    assert collect(tmp_path / "grown", "--explore", 0.2)["kept"] == 5
    wanted = record(worlds.Works(), worlds.careful, episodes=12, explore=0.2)
    assert_same(read_log(tmp_path / "two"), wanted)
    assert_same(read_log(tmp_path / "grown"), wanted)
    with pytest.raises(InputError, match=r"whose explore was 0\.2, not 0\.3"):
        collect(tmp_path / "grown", "--explore", 0.3)


def test_a_ray_cluster_gives_the_same_dataset(tmp_path):
    with two_nodes() as (cluster, _):
        collect(tmp_path, "--ray", cluster.address, workers=2)
    assert_same(read_log(tmp_path), record(worlds.Works(), worlds.careful, episodes=12))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_keeps_its_episodes_and_goes_on(stop, tmp_path):
    out, stalled = tmp_path / "log", tmp_path / "stalled"
    words = "--policy", CAREFUL, "--episodes", "12", "--workers", "1", "--out", str(out)
    process = subprocess.Popen(
        [sys.executable, "-m", "backburn", "collect", WORKS, *words, "--arg", "stall_from=7"],
        env={**os.environ, "STALL": str(stalled)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        wait_until(stalled.exists, process)
        if stop == signal.SIGKILL:
            wait_until(lambda: len(minari.MinariDataset(out / "data")) == 7, process)
        with pytest.raises(InputError, match="another process is writing"):
            collect(out, "--arg", "stall_from=7")
        process.send_signal(stop)
        assert process.wait(300) == (130 if stop == signal.SIGINT else -stop)
    finally:
        process.kill()
        process.wait()
    assert len(list(minari.MinariDataset(out / "data"))) == 7
    assert collect(out, "--arg", "stall_from=7")["kept"] == 7
    assert_same(read_log(out), record(worlds.Works(), worlds.careful, episodes=12))


def wait_until(condition, process):
    deadline = time.monotonic() + 300
    while True:
        try:
            if condition():
                return
        except ValueError:  # there is no dataset yet
            pass
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.1)


def test_chance_that_shows_late_takes_back_the_certainty_of_saved_episodes(tmp_path):
    policy = f"{worlds.__file__}:SeldomLeaps"
    assert collect(tmp_path, policy=policy, episodes=1)["probabilities"] == "repeated"
    assert collect(tmp_path, policy=policy, episodes=40)["probabilities"] == "unknown"
    assert_same(read_log(tmp_path), record(worlds.Works(), worlds.SeldomLeaps, episodes=40))
    assert np.isnan(read_log(tmp_path).episodes[0].probability).all()


def test_a_crash_keeps_what_was_finished_and_a_changed_policy_cannot_add_to_it(tmp_path):
    policy = tmp_path / "tires.py"
    policy.write_text(
        "calls = iter(range(30))\ndef act(observation):\n    return [0][next(calls) == 29]\n"
    )
    options = {"arguments": {}, "episodes": 20, "explore": 0.1, "workers": 1}
    with pytest.raises(RunError, match=r"tires\.py:act: on seed .* IndexError"):
        collecting.collect(WORKS, f"{policy}:act", tmp_path / "log", **options)
    assert 25 < sum(map(len, read_log(tmp_path / "log").episodes)) < 30
    policy.write_text("def act(observation):\n    return 0\n")
    with pytest.raises(InputError, match="whose files have changed"):
        collecting.collect(WORKS, f"{policy}:act", tmp_path / "log", **options)


def test_a_table_imports_to_the_same(tmp_path):
    (tmp_path / "log.csv").write_text(TABLE.replace("episode", "who"))
    words = "--log", tmp_path / "log.csv", "--column", "episode=who", "--out", tmp_path / "log"
    assert backburn("collect", WORKS, *words)["probabilities"] == "logged"
    first = minari.MinariDataset(tmp_path / "log/data")[0]
    assert first.infos["action_probability"][:-1].tolist() == [0.25, 0.5]
    assert first.terminations.tolist() == [False, True]
    report = backburn("estimate", WORKS, *words[:4], "--policy", CAREFUL)
    assert report["episodes"] == len(read_log(tmp_path / "log"))


READER = """
from pathlib import Path
import gymnasium as gym

def make(pay):
    amount = float(Path(pay).read_text())
    return gym.wrappers.TransformReward(gym.make("FrozenLake-v1"), lambda reward: amount)
"""


def test_a_file_in_an_argument_goes_to_a_cluster_and_may_not_change(tmp_path, monkeypatch):
    home, node = tmp_path / "home", tmp_path / "node"
    home.mkdir()
    monkeypatch.chdir(home)
    (home / "reader.py").write_text(READER)
    (home / "pay.txt").write_text("3")

    def on_a_node_with_copies(player, seeds, *, files, **_):
        node.mkdir()
        for file in files:
            file.rename(node / file.name)
        monkeypatch.chdir(node)
        yield from map(pickle.loads(pickle.dumps(player)), seeds)

    words = tmp_path / "log", "--arg", f"pay={home / 'pay.txt'}", "--ray", "auto"
    options = {"env": f"{home / 'reader.py'}:make", "policy": "idle", "episodes": 2}
    monkeypatch.setattr(collecting, "spread", on_a_node_with_copies)
    collect(*words, **options)
    assert set(read_log(tmp_path / "log").episodes[1].rewards) == {3}

    (home / "reader.py").write_text(READER)
    (home / "pay.txt").write_text("4")
    with pytest.raises(InputError, match="whose files have changed"):
        collect(*words, **options)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "either --policy"),
        (["--log", "a.csv", "--explore", "0.1"], "--explore needs --policy"),
        (["--log", "a.csv"], "a.csv: no such file"),
        (["--log", "a.csv", "--column", "x"], "expected ours=theirs"),
        (["--policy", "idle", "--out", "log.csv"], "a dataset is a folder"),
        (["--policy", "idle", "--seed", "-1"], "seed: give a whole number"),
    ],
)
def test_bad_input_writes_nothing(words, message, tmp_path):
    with pytest.raises(InputError, match=message):
        backburn("collect", WORKS, "--out", tmp_path / "log", *words)
    assert not Path(tmp_path / "log").exists()


def test_estimate_answers_unless_the_policy_reads_the_simulator(tmp_path):
    write_log(record(worlds.Works(), worlds.careful, episodes=400), tmp_path / "log.csv")

    def estimate(name):
        words = "--log", tmp_path / "log.csv", "--policy", f"{worlds.__file__}:{name}"
        return backburn("estimate", WORKS, *words)

    report = estimate("keen")
    low, high = report["figures"]["doubly_robust"]["interval"]
    assert low < worlds.true_value(worlds.KEEN) < high and report["coverage"]["unseen"] == 0
    assert "does not decide from the observation" in estimate("Peeks")["declined"]


@pytest.mark.parametrize(("out", "listed"), [("mine", "mine-v0"), ("team/a b", "team/a-b-v0")])
def test_minari_can_list_whatever_is_put_in_its_folder(out, listed, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    assert collect(tmp_path / out, episodes=2)["dataset"] == str(tmp_path / listed)
    assert collect(tmp_path / out, episodes=3)["kept"] == 2
    assert list(minari.list_local_datasets()) == [listed]
    assert minari.namespace.list_local_namespaces() == listed.split("/")[:-1]
    assert len(minari.load_dataset(listed)) == len(read_log(tmp_path / out)) == 3


@pytest.mark.parametrize("room", [1, 1.5, 3])
def test_a_full_disk_is_one_line_and_loses_nothing(room, tmp_path):
    collect(out := tmp_path / "log-v0", episodes=4)
    most = int(room * (out / "data" / "main_data.hdf5").stat().st_size) - 1
    words = "collect", WORKS, "--policy", CAREFUL, "--episodes", "400", "--workers", "1"
    done = subprocess.run(
        [sys.executable, "-B", "-m", "backburn", *words, "--out", out],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and done.stderr.startswith(f"error: {out}: cannot write it")
    assert done.stderr.count("\n") == 1
    assert len(read_log(out)) >= 4
    assert collect(out, episodes=30)["episodes"] == 30
