"""One new project, used as its owner would use it, outside the checkout and with no display."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata

import pytest

pytestmark = pytest.mark.slow

SPEC = "my_game:my_game/MyGame-v0"


def python(folder, *words, **variables):
    kept = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY")}
    return subprocess.run(
        [sys.executable, *words], cwd=folder, env=kept | variables, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    made = python(home, "-m", "backburn", "new", "mes jeux é/MyGame", "--json")
    assert made.returncode == 0, made.stderr
    report = json.loads(made.stdout)
    assert (report["package"], report["env"]) == ("my_game", SPEC)
    assert [path.name for path in home.iterdir()] == ["mes jeux é"]
    return home / report["folder"]


def test_its_own_tests_pass_which_verify_and_audit_it(project):
    pytest.importorskip("pygame")
    ran = python(project, "-m", "pytest", "-q")
    assert ran.returncode == 0, ran.stdout
    assert re.search(r"\b8 passed in", ran.stdout)


def test_its_lock_holds_a_win_and_no_path_of_this_machine(project):
    text = (project / "backburn.lock").read_text()
    assert any(episode.get("success") for episode in json.loads(text)["episodes"])
    assert ".backburn-new-" not in text and str(project.parent.parent) not in text


def test_pip_installs_it_and_never_asks_for_backburn(project, tmp_path):
    declared = tomllib.loads((project / "pyproject.toml").read_text())
    assert "backburn" not in json.dumps(declared).lower()
    pytest.importorskip("setuptools", "70.1")
    source, site = shutil.copytree(project, tmp_path / "source"), tmp_path / "site"
    offline = "--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"
    installed = python(tmp_path, "-m", "pip", "install", *offline, "--target", site, source)
    assert installed.returncode == 0, installed.stderr
    assert [found.name for found in metadata.distributions(path=[str(site)])] == ["my-game"]

    shutil.rmtree(source)
    script = (
        "import sys; sys.modules['backburn'] = None; import gymnasium as gym\n"
        f"env = gym.make({SPEC!r}, render_mode='rgb_array'); env.reset(seed=0); env.step(1)\n"
        "print(env.render().shape)"
    )
    played = python(tmp_path, "-c", script, PYTHONPATH=str(site))
    assert played.stdout.endswith("(560, 480, 3)\n"), played.stderr


def test_it_never_overwrites(project):
    before = (project / "README.md").stat().st_mtime_ns
    again = python(project.parent, "-m", "backburn", "new", "MyGame")
    assert (again.returncode, again.stdout) == (2, "")
    assert again.stderr == "error: MyGame: already exists; choose another name\n"
    assert (project / "README.md").stat().st_mtime_ns == before
