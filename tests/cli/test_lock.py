import json
import subprocess
import sys

import pytest

from tests.kit.contract.projects import WORLDS, copy, edit

pytestmark = pytest.mark.slow


def backburn(folder, *words):
    command = [sys.executable, "-m", "backburn", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_lock_verify_and_update_keep_their_json_and_exit_codes(tmp_path):
    project = copy(WORLDS, tmp_path / "project")
    chatter = "self.clock += 1; print('[red]hi'); __import__('os').write(1, b'raw')"
    edit(project / "maze.py", ("self.clock += 1", chatter))
    options = "--arg", "patience=12", "--seconds", "0.2", "--json"
    made = backburn(project, "lock", "maze.py:make", *options)
    assert (made.returncode, json.loads(made.stdout)["assets"]) == (0, ["maze.txt"])

    edit(project / "maze.py", ("STEP_COST = 0.01", "STEP_COST = 0.02"))
    drifted = backburn(tmp_path, "verify", "project/backburn.lock", "--json")
    (drift,) = json.loads(drifted.stdout)["drift"]
    assert drifted.returncode == 1
    assert [drift[key] for key in ("area", "step", "old", "new")] == ["reward", 1, -0.01, -0.02]

    updated = backburn(project, "verify", "--update")
    assert updated.returncode == 0
    assert "warning: behaviour changed under the same version" in updated.stdout
    settled = backburn(project, "verify", "--strict")
    assert (settled.returncode, settled.stdout[:20]) == (0, "maze.py:make behaves")


def test_bad_input_is_one_line_and_exit_2(tmp_path):
    for words, cause in (
        (["verify", "--json"], "backburn.lock: no such file"),
        (["lock", "CartPol-v1"], "did you mean 'CartPole-v1'"),
    ):
        result = backburn(tmp_path, *words)
        assert (result.returncode, result.stdout) == (2, "")
        assert cause in result.stderr
        assert len(result.stderr.splitlines()) == 1
    assert not list(tmp_path.iterdir())
