import json
import os
import signal
import subprocess
import sys

import pytest

pytest.importorskip("stable_baselines3")

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.utils.tensorboard import SummaryWriter

from backburn.cli.main import main
from backburn.kit.network import Network
from backburn.kit.network.archive import read_archive
from tests.kit.train import worlds

pytestmark = pytest.mark.slow

GRADED = f"{worlds.__file__}:Graded"


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["backburn", "train", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return run


@pytest.mark.parametrize(("stop", "code"), [("SIGINT", 130), ("SIGKILL", -signal.SIGKILL)])
def test_the_same_command_resumes(stop, code, command, tmp_path):
    stopped = subprocess.run(
        [sys.executable, "-m", "backburn", "train", GRADED, "--json"],
        env={**os.environ, "STOP_WITH": stop},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's & ignores it
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert (stopped.returncode, stopped.stdout) == (code, "")
    assert "Traceback" not in stopped.stderr
    out = tmp_path / "out" / "train" / "Graded"
    assert Network.load(out / "policy.npz").about["steps"] == 768
    assert (out / "model.zip").exists() == (stop == "SIGINT")
    header, arrays = read_archive(out / "checkpoint.npz", "checkpoint")

    # With nothing left to do, all that was read back is written again.
    assert command(GRADED, "--steps", "768")[0] == 0
    np.testing.assert_equal(read_archive(out / "checkpoint.npz", "checkpoint")[1], arrays)

    with SummaryWriter(str(out / "tensorboard")) as past_the_checkpoint:
        past_the_checkpoint.add_scalar("rollout/return", -1, 896)
    # TensorBoard reads files in the order of their names, which start with the second.
    for i, path in enumerate(sorted((out / "tensorboard").iterdir(), key=os.path.getmtime)):
        path.rename(path.with_name(f"events.out.tfevents.000{i}"))
    code, stdout, stderr = command(GRADED, "--json")
    report = json.loads(stdout)
    assert (code, report["resumed_from"], report["steps"], report["return"]) == (0, 768, 1536, 5)
    assert "Resuming from 768 steps" in stderr
    assert "100%" in stderr
    after, later = read_archive(out / "checkpoint.npz", "checkpoint")
    assert after["curve"][:6] == header["curve"]
    assert after["curve"][6]["seconds"] > header["seconds"]
    ramp = [min(1, i / 9) for i in range(12)]
    assert [row["difficulty"] for row in after["curve"]] == pytest.approx(ramp)
    assert later["optimiser/0/step"] == 2 * arrays["optimiser/0/step"] == 24
    assert later["scales/count"] > 1.9 * arrays["scales/count"]
    events = EventAccumulator(str(out / "tensorboard")).Reload().Scalars("rollout/return")
    assert [(e.step, e.value) for e in events] == [(128 * i, 5) for i in range(1, 13)]


def test_options_reach_the_run(command):
    options = "--steps 1e2 --envs 2 --set widths=8,4 --set clone_steps=20 --warm-start idle"
    code, stdout, _ = command(GRADED, *options.split(), "--arg", "ending=both", "--out", "here")
    assert code == 0
    assert "128 steps" in stdout
    assert "here/policy.npz" in stdout
    network = Network.load("here/policy.npz")
    assert [len(biases) for _, biases in network.layers] == [8, 4, 2]
    assert network.about["arguments"] == {"ending": "both"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--set epochs", "--set epochs: expected key=value"),
        ("--set epochs=1.5", "epochs: give a whole number"),
        ("--envs 2 --set envs=3", "they disagree"),
        ("--warm-start nobody", "no such policy"),
        ("--out taken", "taken: cannot write in it"),
    ],
)
def test_bad_input_exits_with_2(options, message, command, tmp_path):
    (tmp_path / "taken").touch()
    code, stdout, stderr = command(GRADED, *options.split())
    assert (code, stdout) == (2, "")
    assert message in stderr


def test_a_missing_extra_is_named(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "sb3_contrib", None)
    code, _, stderr = command("CartPole-v1")
    assert code == 2
    assert "`train` extra" in stderr
