"""A changed task reaches the kit's tools, in each form that it can be given."""

import dataclasses
import shlex

import pytest

from backburn.kit.contract import lock, verify
from backburn.kit.core.loading import parse_arguments
from backburn.kit.errors import InputError
from backburn.kit.evaluate import compare, evaluate
from tests.wildfire.incidents import preset

pytestmark = pytest.mark.slow

EASY = "backburn/Wildfire-Easy-v0"
CHANGES = {"minutes": 30, "land_dollars": 9000, "classes": {"hotshots": {"like": "crew"}}}
TOML = 'version = 1\nminutes = 30\nland_dollars = 9000\nclasses.hotshots.like = "crew"\n'


@pytest.fixture
def file(tmp_path):
    (tmp_path / "task.toml").write_text(TOML)
    return tmp_path / "task.toml"


def judged(task):
    return evaluate(EASY, "doctrine", episodes=4, arguments={"task": task}, workers=1)


def test_a_result_is_the_same_from_each_form_and_says_which_task(file):
    task = preset("Easy", task=CHANGES).task
    results = [judged(form) for form in (CHANGES, task, file)]
    assert results[0]["per_episode"] == results[1]["per_episode"] == results[2]["per_episode"]
    assert results[0]["arguments"] == {"task": CHANGES}
    assert results[1]["arguments"]["task"]["classes"]["hotshots"]["like"] == "crew"
    again = parse_arguments(shlex.split(results[1]["command"])[-1:])
    assert preset("Hard", **again).task == task
    with pytest.raises(InputError, match="task"):
        compare([results[0], judged(CHANGES | {"land_dollars": 1})])


def test_a_lock_holds_a_task(tmp_path):
    task = dataclasses.replace(preset("Easy", task=CHANGES).task, size=9)
    lock(EASY, tmp_path / "a.lock", arguments={"task": task}, policies=["doctrine"], seconds=1)
    assert "hotshots" in (tmp_path / "a.lock").read_text()
    assert verify(tmp_path / "a.lock").ok


def test_a_lock_notices_an_edit_of_the_task_s_file(file, tmp_path):
    lock(EASY, tmp_path / "a.lock", arguments={"task": file}, policies=["doctrine"], seconds=1)
    assert verify(tmp_path / "a.lock").ok
    file.write_text(TOML + "weights.cost = -6")
    report = verify(tmp_path / "a.lock")
    assert not report.ok and "task.toml" in str(report)
