"""Every command tells of a failure in one plain line."""

import sys

import gymnasium as gym
import pytest

from backburn.cli.main import main
from backburn.kit.experience import record, write_log

MINE = """
def fails(observation):
    return 1 / 0

def shouts(observation):
    from backburn.kit.errors import InputError
    raise InputError("a cell holds \\x1b[2J")
"""
BLAMED = "mine.py:fails: ", "ZeroDivisionError: division by zero (mine.py, line 3)"


def skip_without_its_extra(line):
    if library := {"collect": "minari", "train": "stable_baselines3"}.get(line.split()[0]):
        pytest.importorskip(library)


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(MINE)
    write_log(record(gym.make("CartPole-v1"), "random", episodes=2), "log.csv")

    def run(line):
        monkeypatch.setattr(sys, "argv", ["backburn", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        out, errors = capfd.readouterr()
        assert not out
        return stop.value.code, errors.splitlines()[-1]

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "collect CartPole-v1 --out log --workers 2 --policy",
        "estimate CartPole-v1 --log log.csv --policy",
        "transcripts backburn/Wildfire-Easy-v0 --workers 1 --policy",
        "train CartPole-v1 --warm-start",
    ],
)
def test_a_policy_that_raises_is_named_with_its_line(line, command):
    skip_without_its_extra(line)
    code, message = command(f"{line} mine.py:fails")
    assert code == 1 and all(part in message for part in BLAMED)


@pytest.mark.parametrize(
    "line",
    [
        "collect --out log --policy idle",
        "collect --out log --log log.csv",
        "estimate --log log.csv --policy idle",
        "train",
    ],
)
def test_an_environment_that_cannot_be_made_is_named(line, command):
    skip_without_its_extra(line)
    code, message = command(f"{line} FrozenLake-v1 --arg map_name=9x9")
    assert code == 1 and message.startswith("error: FrozenLake-v1") and "KeyError: '9x9'" in message


def test_an_error_cannot_steer_the_terminal(command):
    code, message = command("estimate CartPole-v1 --log log.csv --policy mine.py:shouts")
    assert (code, message) == (2, r"error: a cell holds \x1b[2J")
