import re
from pathlib import Path

from tests.wildfire.incidents import preset

PAGE = Path(__file__).resolve().parents[1] / "docs/guide/task.md"


def blocks(language):
    text = PAGE.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def test_the_examples_run_and_their_assertions_hold():
    examples, names = blocks("python"), {}
    assert len(examples) > 4 and all("assert" in example for example in examples)
    for example in examples:
        exec(example, names)


def test_the_file_is_read(tmp_path):
    (text,) = blocks("toml")
    (tmp_path / "windy.toml").write_text(text)
    task = preset("Hard", task=tmp_path / "windy.toml").task
    assert (task.wind, task.classes["hotshots"].count) == ((8, 14), 2)
