"""Locking and verifying real files, through worker processes."""

import json

import pytest

from backburn.kit.contract import lock, verify
from backburn.kit.errors import InputError, InputWarning
from tests.kit.contract.projects import copy, edit, wrapped

pytestmark = pytest.mark.slow

NEW_WALL = ("S..#...", "S.##...")
RESCALED = wrapped("gym.wrappers.RescaleAction(env, np.float32(-1), np.float32(1))")


def test_a_refactor_in_a_clone_is_a_note_unless_strict(project, locked):
    assert str(locked.parent) not in (project / "maze.lock").read_text()
    edit(project / "maze.py", ("inside", "on_map"))
    (project / "maze.txt").write_bytes((locked / "maze.txt").read_bytes().replace(b"\n", b"\r\n"))
    report = verify(project / "maze.lock")
    assert report.ok
    assert [(note.area, note.message) for note in report.notes] == [
        ("source", "maze was edited: Maze.step")
    ]
    assert verify(project / "maze.lock", strict=True).areas == ["source"]


@pytest.mark.parametrize(
    ("edits", "areas"),
    [
        ([], ["assets"]),
        ([("inside", "on_map")], ["assets"]),
        ([("SLIP = 0.1", "SLIP = 0.3")], ["assets", "dynamics"]),
    ],
)
def test_an_edited_map_is_told_from_edited_code(project, edits, areas):
    edit(project / "maze.txt", NEW_WALL)
    edit(project / "maze.py", *edits)
    report = verify(project / "maze.lock")
    assert report.areas == areas
    assert (report.drift[0].old, report.drift[0].new) == NEW_WALL
    assert report.drift[0].step >= 2  # the wall is two cells from the start


def test_a_deleted_map_is_drift(project):
    (project / "maze.txt").unlink()
    assert verify(project / "maze.lock").areas == ["assets"]


@pytest.mark.parametrize(
    ("edits", "areas"),
    [
        ([wrapped("Gain(env, 0.5)")], ["wrappers"]),
        ([RESCALED, ("EFFORT = 0.1", "EFFORT = 0.2")], ["wrappers", "spaces", "reward"]),
        ([wrapped("gym.wrappers.TransformReward(env, lambda r: 2 * r)")], ["wrappers", "reward"]),
        ([("), 50)", "), 30)")], ["termination"]),
        ([("Cart(drag=0.1)", "Cart(drag=0.2)")], ["config", "dynamics"]),
    ],
)
def test_the_setup_is_told_from_the_simulator(project, edits, areas):
    edit(project / "cart.py", *edits)
    assert verify(project / "cart.lock").areas == areas


def test_a_wrapper_that_was_locked_is_blamed_for_its_own_edit(project):
    edit(project / "cart.py", wrapped("Gain(env, 0.5)"))
    lock(f"{project}/cart.py:make", project / "cart.lock", seconds=0.3)
    edit(project / "cart.py", ("action * self.gain", "action * self.gain / 2"))
    assert verify(project / "cart.lock").areas == ["wrappers"]


def test_an_upgrade_is_drift_only_if_behaviour_changed(project, tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    (site / "engine.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(site)

    def install(version, thrust):
        (site / "engine.py").write_text(f"THRUST = {thrust}\n")
        (site / "engine.dist-info/METADATA").write_text(f"Name: engine\nVersion: {version}\n")

    install("1.0", 0.05)
    edit(project / "cart.py", ("THRUST = 0.05", "from engine import THRUST"))
    lock(f"{project}/cart.py:make", project / "cart.lock", seconds=0.3)
    install("1.1", 0.05)
    report = verify(project / "cart.lock")
    assert report.ok
    assert [(note.area, note.old, note.new) for note in report.notes] == [
        ("packages", "1.0", "1.1")
    ]
    install("2.0", 0.06)
    assert verify(project / "cart.lock").areas == ["packages", "dynamics"]


def test_update_warns_unless_the_version_rose(project):
    spec = "RewardSpec('1', [Component('place', 1.5, measure=lambda t: t.reward)], 0.9)"
    imports = ("import numpy as np", "import numpy as np\nfrom backburn.kit.reward import *")
    edit(project / "cart.py", imports, wrapped(f"ComposedReward(env, {spec})"))
    lock(f"{project}/cart.py:make", project / "cart.lock", seconds=0.2)

    edit(project / "cart.py", ("1.5", "2.5"))
    report = verify(project / "cart.lock", update=True)
    assert [(change.area, change.old, change.new) for change in report.drift] == [
        ("reward", 1.5, 2.5)
    ]
    assert "same version (reward version 1)" in report.warnings[0]

    edit(project / "cart.py", ("2.5", "3.5"), ("Spec('1'", "Spec('2'"))
    report = verify(project / "cart.lock", update=True)
    assert (report.ok, report.warnings) == (True, [])
    assert {change.old for change in report.drift} == {"1", 2.5}


def test_a_registered_id_with_relative_files_verifies_from_elsewhere(project, monkeypatch):
    register = 'gym.register("Maze-v3", Maze, kwargs={"patience": 9})\n\n\ndef make('
    edit(
        project / "maze.py", ("Path(__file__).parent / plan", "Path(plan)"), ("def make(", register)
    )
    monkeypatch.chdir(project)
    lock("maze:Maze-v3", "locks/maze.lock", arguments={"plan": "maze.txt"}, seconds=0.2)
    clone = copy(project, project.parent / "deeper" / "second")
    monkeypatch.chdir(project.parent)
    edit(clone / "maze.txt", (".#G", "..G"))
    report = verify(clone / "locks/maze.lock")
    assert [change.message[:22] for change in report.drift] == ["../maze.txt was edited"]
    assert json.loads((clone / "locks/maze.lock").read_text())["setup"]["id"] == "Maze-v3"


def test_an_environments_own_policies_and_declarations_are_used(project):
    offers = """class Maze(gym.Env):
    revision, policy_names = 4, ("east", "broken")
    assets = [Path(__file__).with_name("notes.bin")]

    def make_policy(self, name):
        return {"east": lambda observation, info: 1}[name]
"""
    (project / "notes.bin").write_bytes(b"\0\1")
    edit(project / "maze.py", ("class Maze(gym.Env):\n", offers))
    with pytest.warns(InputWarning, match="policy 'broken'"):
        summary = lock(f"{project}/maze.py:make", project / "maze.lock", max_steps=1)
    assert summary["assets"] == ["maze.txt", "notes.bin"]
    saved = json.loads((project / "maze.lock").read_text())
    assert saved["setup"]["revision"] == 4
    assert saved["episodes"][0]["script"] == "east"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            ("self.np_random.uniform", "np.random.default_rng().uniform"),
            "different runs: at step 0",
        ),
        (("push = float(action[0])", "push = 1 / 0"), "not one step.*ZeroDivisionError"),
        (("push = float(action[0])", "__import__('os')._exit(7)"), "killed its process.*7"),
    ],
)
def test_what_cannot_be_locked_leaves_the_old_lock_alone(project, change, words):
    before = (project / "cart.lock").read_bytes()
    edit(project / "cart.py", change)
    with pytest.raises(InputError, match=words):
        lock(f"{project}/cart.py:make", project / "cart.lock", seconds=0.1)
    assert (project / "cart.lock").read_bytes() == before


ROAD = """
import json, pathlib, time, tomllib, gymnasium as gym, yaml

class Road(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(9), gym.spaces.Discrete(3)

    def __init__(self, file=None):
        path = pathlib.Path(__file__).with_name(file or "none")
        load = {".json": json.loads, ".toml": tomllib.loads, ".yaml": yaml.safe_load}
        self.rules = load[path.suffix](path.read_text()) if file else {"toll": 1}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = int(self.np_random.integers(6))
        return self.cell, {}

    def step(self, action):
        self.cell = min(8, self.cell + 1 + int(action))
        info = {"cost": float(action > 1), "fuel": 2 * self.cell, "time": time.time_ns()}
        return self.cell, -float(next(iter(self.rules.values()))), self.cell == 8, False, info

gym.register("Road-v3", Road)
"""


@pytest.fixture
def road(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "road.py").write_text(ROAD)
    return tmp_path / "road.py"


@pytest.mark.parametrize(
    ("keys", "change", "areas"),
    [
        ([], ("action > 1", "action <= 1"), ["info"]),
        ([], ("2 * self.cell", "3 * self.cell"), []),
        (["fuel"], ("2 * self.cell", "3 * self.cell"), ["info"]),
        (["fuel"], ("self.cell + 1", "self.cell + 2"), ["dynamics"]),
    ],
)
def test_cost_and_named_keys_of_info_are_pinned(road, keys, change, areas):
    assert lock("road.py:Road", info=keys, seconds=0.2)["info"] == [*keys, "cost"]
    edit(road, change)
    assert verify().areas == areas


def test_a_key_that_cannot_be_pinned_is_refused_unless_it_was_not_asked_for(road):
    for key, words in (("fule", "no step .* gave the key 'fule'"), ("time", "info.time was")):
        with pytest.raises(InputError, match=words):
            lock("road.py:Road", info=[key], seconds=0.2)
    edit(road, ("float(action > 1)", "time.time_ns()"))
    with pytest.warns(InputWarning, match="not pinned"):
        assert lock("road.py:Road", seconds=0.2)["info"] == []
    assert verify().ok


@pytest.mark.parametrize(
    ("name", "first", "reformatted"),
    [
        ("a.json", '{"toll":1.5,"x":[2]}', '{\n "toll": 15e-1,\n "x": [2]\n}'),
        ("a.toml", "toll=1.5\nx=[2]", "# Tolls\ntoll = 1.50\nx = [\n2,\n]"),
        ("a.yaml", "toll: 1.5\nx: [2]", "# Tolls\n'toll':   1.5\nx:\n- 2"),
    ],
)
def test_settings_are_compared_by_value(road, name, first, reformatted):
    road.with_name(name).write_text(first)
    lock("road.py:Road", arguments={"file": name}, seconds=0.2)
    road.with_name(name).write_text(reformatted)
    report = verify()
    assert report.ok and "same values" in report.notes[0].message
    road.with_name(name).write_text(first.replace("[2]", "[3]"))
    assert verify().areas == ["assets"]


def test_an_order_of_keys_that_changes_the_runs_is_drift(road):
    road.with_name("a.json").write_text('{"toll": 1, "x": 2}')
    lock("road.py:Road", arguments={"file": "a.json"}, seconds=0.2)
    road.with_name("a.json").write_text('{"x": 2, "toll": 1}')
    assert verify().areas == ["assets", "reward"]


def test_a_lock_is_verified_against_a_new_name(road):
    lock("road:Road-v3", seconds=0.2)
    edit(road, ("-v3", "-v4"))
    with pytest.raises(InputError, match=r"did you mean 'Road-v4'.*--env"):
        verify()
    assert verify(env="road:Road-v4").ok
    edit(road, ('"toll": 1', '"toll": 2'))
    report = verify(env="road:Road-v4")
    assert report.areas == ["reward"] and "--env road:Road-v4 --update" in str(report)
    assert verify(env="road:Road-v4", update=True).warnings == []
    assert verify().ok


def test_a_place_that_cannot_be_written_is_found_before_the_search(road):
    edit(road, ("gym.register(", "pathlib.Path('imported').touch()\ngym.register("))
    with pytest.raises(InputError, match="cannot write it"):
        lock("road.py:Road", "/proc/backburn.lock")
    assert not road.with_name("imported").exists()
