import keyword
import subprocess
import sys
from contextlib import suppress

import pytest
from gymnasium.envs.registration import parse_env_id
from hypothesis import given
from hypothesis import strategies as st
from packaging.utils import canonicalize_name

from backburn.kit.errors import InputError
from backburn.kit.project import writer
from backburn.kit.project.writer import LONGEST, Names, names_for


@pytest.mark.parametrize("name", ["my-game", "my_game", "MyGame", "myGame", "My Game", "my.game"])
def test_the_usual_spellings_give_the_same_names(name):
    spec = "my_game:my_game/MyGame-v0"
    assert names_for(name) == Names("my-game", "my_game", "my_game/MyGame-v0", spec)


@given(st.text(alphabet="abXY01-_. é$/", max_size=40))
def test_a_name_is_refused_or_suits_python_pip_and_gymnasium(name):
    with suppress(InputError):
        names = names_for(name)
        assert names.package.isidentifier() and not keyword.iskeyword(names.package)
        assert canonicalize_name(names.distribution, validate=True) == names.distribution
        assert parse_env_id(names.id)[::2] == (names.package, 0)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("2048", "must start with a letter; try 'my-2048'"),
        ("class", "keyword; try 'my-class'"),
        ("json", "Python's own"),
        ("a/b/Random", "Python's own"),
        ("backburn", "needs for something else"),
        ("tests", "needs for something else"),
        ("numpy", "already a module"),
        ("pillow", "an installed package"),
        ("jeu-d'été", "only the letters a to z"),
        ("游戏", "only the letters a to z"),
        ("", "empty"),
        (".", "already exists"),
        ("file", "already exists"),
        ("file/game", "cannot write it"),
        ("x" * 300, "too long"),
    ],
    ids=lambda text: text[:12],
)
def test_a_refusal_says_why_and_writes_nothing(tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        writer.write_project(name)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_an_interruption_leaves_nothing(tmp_path, monkeypatch):
    def interrupt(folder, names):
        assert (folder / "README.md").is_file()
        raise KeyboardInterrupt

    monkeypatch.setattr(writer, "_lock", interrupt)
    with pytest.raises(KeyboardInterrupt):
        writer.write_project(str(tmp_path / "games" / "my-game"))
    assert not list(tmp_path.iterdir())


def test_work_that_appears_meanwhile_is_kept(tmp_path, monkeypatch):
    theirs = tmp_path / "my-game" / "notes"
    monkeypatch.setattr(writer, "_lock", lambda *_: theirs.mkdir(parents=True))
    with pytest.raises(InputError, match="cannot write it"):
        writer.write_project(str(theirs.parent))
    assert list(tmp_path.rglob("*")) == [theirs.parent, theirs]


def test_the_template_is_tidy_even_under_the_longest_name(tmp_path):
    pytest.importorskip("ruff")
    writer.fill_in(tmp_path, names_for("x" * LONGEST))
    for words in (["check", "--select", "B,E,F,I,UP,W"], ["format", "--check", "--exclude=*.md"]):
        ran = subprocess.run(
            [sys.executable, "-m", "ruff", *words], cwd=tmp_path, capture_output=True
        )
        assert ran.returncode == 0, ran.stdout.decode()
