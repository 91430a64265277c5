import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

SOURCE = """
import gymnasium as gym
import numpy as np

print("noise at import")

class Dial(gym.Env):
    action_space = gym.spaces.Discrete(2)
    observation_space = gym.spaces.Box(-1, 1, (1,), np.float32)

    def __init__(self, top={top}):
        self.top = top

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.t = 0
        return np.zeros(1, np.float32), {{}}

    def step(self, action):
        self.x, self.t = min(self.top, self.x + action), self.t + 1
        return np.float32([self.x / 3]), 0.0, False, self.t == 10, {{}}
"""
QUICK = ["--steps", "1000", "--ignore", "not-reproducible"]


def run(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=folder)


def audit(folder, *arguments):
    return run(folder, "-m", "backburn", "audit", *arguments)


def test_a_replay_fails_until_the_fault_is_fixed(tmp_path):
    (tmp_path / "dial.py").write_text(SOURCE.format(top=4))
    done = audit(tmp_path, "dial.py:Dial", *QUICK, "--json", "--replays", "out", "--html", "a.html")
    finding = json.loads(done.stdout)["findings"][0]
    assert done.returncode == 1
    assert (finding["check"], finding["severity"]) == ("out-of-space", "error")
    assert "EPISODES = [(0, [1, 1, 1, 1])]" in finding["replay"]
    assert "error[out-of-space]" in (tmp_path / "a.html").read_text()

    assert "observation[0] is 1.33" in run(tmp_path / "out", "out-of-space.py").stderr
    (tmp_path / "dial.py").write_text(SOURCE.format(top="3  "))
    assert run(tmp_path / "out", "out-of-space.py").returncode == 0


def test_warnings_alone_exit_with_zero(tmp_path):
    (tmp_path / "dial.py").write_text(SOURCE.format(top=4))
    done = audit(tmp_path, "dial.py:Dial", *QUICK, "--arg", "top=3")
    assert done.returncode == 0
    assert "warning[fixed-start]" in done.stdout and "  fix: " in done.stdout
    assert "noise" not in done.stdout


def test_bad_input_is_one_line(tmp_path):
    done = audit(tmp_path, "CartPol-v1", "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.count("\n") == 1 and "did you mean 'CartPole-v1'?" in done.stderr
