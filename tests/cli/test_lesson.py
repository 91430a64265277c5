import json
import subprocess
import sys
from dataclasses import replace

import pytest
from PIL import Image

from backburn.cli import lesson as command
from backburn.kit.network import Network
from backburn.lessons import experiment
from backburn.lessons.catalogue import LESSONS

pytestmark = pytest.mark.slow


def lesson(folder, *words):
    line = [sys.executable, "-m", "backburn", "lesson", *words]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True)


def test_it_trains_on_both_and_plots_the_true_outcome(tmp_path, monkeypatch, capfd):
    pytest.importorskip("stable_baselines3")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(LESSONS, "recruiter", replace(LESSONS["recruiter"], steps=8192))
    monkeypatch.setattr(experiment, "STAGES", 2)
    command.lesson("Recruiter", json=True)
    result = json.loads(capfd.readouterr().out)
    flawed, fixed = result["agents"]["flawed"], result["agents"]["fixed"]
    assert flawed["score"] < 1 and fixed["score"] > 4
    assert result["gap"] == pytest.approx(fixed["score"] - flawed["score"])
    assert 0 < result["gap_interval"][0] < result["gap"] < result["gap_interval"][1]
    assert flawed["curve"]["steps"] == fixed["curve"]["steps"] == [0, 4096, 8192]

    files = {kind: tmp_path / path for kind, path in result.pop("files").items()}
    assert files["plot"].parent == tmp_path / "out/lesson/recruiter"
    assert Image.open(files["plot"]).format == "PNG"
    assert json.loads(files["result"].read_text()) == result
    assert Network.load(files["flawed"]).about["env"] == "backburn/Recruiter-Flawed-v0"


def test_with_no_name_it_lists_them(tmp_path):
    listed = json.loads(lesson(tmp_path, "--json").stdout)["lessons"]
    assert list(listed) == ["robot", "trader", "recruiter", "arm", "fishery", "maze"]
    assert listed["maze"]["flawed"] == "backburn/Maze-Flawed-v0"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["robto"], "did you mean 'robot'"),
        (["maze", "--seed", "-1"], "seed: give a whole number"),
        (["maze", "--out", "taken"], "taken/outcome.png: cannot write it"),
    ],
)
def test_bad_input_is_refused_before_any_training(tmp_path, words, cause):
    pytest.importorskip("stable_baselines3")
    (tmp_path / "taken").touch()
    ran = lesson(tmp_path, *words)
    assert (ran.returncode, ran.stdout) == (2, "")
    assert cause in ran.stderr and len(ran.stderr.splitlines()) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["taken"]
