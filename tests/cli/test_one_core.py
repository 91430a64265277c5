"""One table of odd environments and policies, through every command. They must all agree."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from backburn.cli.main import main
from backburn.kit.core.environment import env_factory
from backburn.kit.core.seeds import evaluation_seed
from backburn.kit.experience import read_log, record

pytestmark = pytest.mark.slow

WORLDS = """
import os, pathlib, random, time
import gymnasium as gym
import numpy as np

class Plain(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(4), gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.t = 0
        return 0, {}

    def step(self, action):
        self.t += 1
        return self.t, self.pay(), self.t == 3, False, {}

class Vector(Plain):
    reward_space = gym.spaces.Box(0, 2, (2,))
    def pay(self): return np.array([1.0, 2.0])

class Random(Plain):
    def pay(self): return random.random()

class NumPy(Plain):
    def pay(self): return np.random.random()

class Torch(Plain):
    def __init__(self): self.torch = __import__("torch")
    def pay(self): return self.torch.rand(()).item()

class Raises(Plain):
    def pay(self): return 1 / 0

class Stuck(Plain):
    def pay(self):
        if os.getsid(0) == os.getpid():  # a worker
            (pathlib.Path("pids") / str(os.getpid())).touch()
            time.sleep(600)
        return 0.0

def seven(observation): return 7
"""
PLAYING = {
    "eval": "eval {env} --policy {policy} --episodes 2 --workers 1",
    "run": "run {env} --policy {policy}",
    "collect": "collect {env} --policy {policy} --episodes 2 --workers 1 --out log-v0",
    "lock": "lock {env} --policy {policy} --seconds 0.2",
    "audit": "audit {env} --policy {policy} --steps 500 --ignore not-reproducible",
}


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Gives the exit code, the JSON if there is any, and all that was printed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "odd.py").write_text(WORLDS)

    def run(line):
        if line.startswith("collect"):
            pytest.importorskip("minari")
        monkeypatch.setattr(sys, "argv", ["backburn", *line.split(), "--json"])
        with pytest.raises(SystemExit) as stop:
            main()
        out, errors = capfd.readouterr()
        assert "Traceback" not in errors
        return stop.value.code or 0, json.loads(out or "null"), out + errors

    return run


@pytest.mark.parametrize("world", ["Vector", "Random", "NumPy", "Torch"])
def test_every_command_plays_the_same_episode_from_one_seed(world, command):
    if world == "Torch":
        pytest.importorskip("torch")
    env = f"odd.py:{world}"
    judged = command(f"eval {env} --policy idle --episodes 1 --workers 1 --out one.json")
    shown = command(f"run {env} --policy idle --seed {evaluation_seed(0)}")[1]["return"]
    assert judged[0] == 0 and repr(shown) in Path("one.json").read_text()

    first = command(f"run {env} --policy idle --seed 0")[1]["return"]
    (recorded,) = record(env_factory(env)(), "idle", episodes=1, seed=0).episodes
    assert recorded.rewards.sum() == pytest.approx(first)
    assert (first == shown == 9) if world == "Vector" else first != shown

    assert command(f"lock {env} --seconds 0.2")[0] == command("verify")[0] == 0
    found = command(f"audit {env} --steps 1000")[1]["findings"]
    errors = {finding["check"] for finding in found if finding["severity"] == "error"}
    assert errors <= {"global-rng", "not-reproducible"} and bool(errors) == (world != "Vector")

    assert command(f"collect {env} --policy idle --episodes 2 --workers 2 --out log-v0")[0] == 0
    assert read_log("log-v0").episodes[0].rewards.sum() == pytest.approx(first)


@pytest.mark.parametrize("name", PLAYING)
def test_every_command_names_an_action_outside_the_space(name, command, recwarn):
    code, _, said = command(PLAYING[name].format(env="odd.py:Vector", policy="odd.py:seven"))
    assert "outside the action space" in said + "".join(str(w.message) for w in recwarn)
    assert bool(code) == (name != "lock")  # which goes on with its own search


@pytest.mark.parametrize("name", PLAYING)
def test_every_command_names_the_line_that_raised(name, command):
    code, _, said = command(PLAYING[name].format(env="odd.py:Raises", policy="idle"))
    line = WORLDS.splitlines().index("    def pay(self): return 1 / 0") + 1
    assert code and f"ZeroDivisionError: division by zero (odd.py, line {line})" in said


def eventually(condition):
    deadline = time.monotonic() + 60  # the work would last ten minutes
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("line", ["eval --policy idle --workers 2", "lock", "audit --seconds 900"])
def test_children_and_their_folders_go_with_their_parent(line, stop, tmp_path):
    (tmp_path / "odd.py").write_text(WORLDS)
    pids, scratch = tmp_path / "pids", tmp_path / "tmp"
    pids.mkdir(), scratch.mkdir()
    words = [sys.executable, "-m", "backburn", *line.split(), "odd.py:Stuck"]
    with subprocess.Popen(words, cwd=tmp_path, env=os.environ | {"TMPDIR": str(scratch)}) as parent:
        try:
            eventually(lambda: any(pids.iterdir()))
            assert any(is_alive(path.name) for path in pids.iterdir())
        finally:
            parent.send_signal(stop)
    eventually(lambda: not any(is_alive(path.name) for path in pids.iterdir()))
    eventually(lambda: not any(scratch.iterdir()))
