import json
import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.core.environment import env_factory
from backburn.kit.core.loading import load_object, parse_arguments
from backburn.kit.errors import InputError

SOURCE = """
import gymnasium as gym

class Room(gym.Env):
    action_space = observation_space = gym.spaces.Discrete(2)
    def __init__(self, size={size}, render_mode=None):
        self.size, self.render_mode = size, render_mode

def make():
    return Room(7)

def needs(map):
    return Room()

def number():
    return 3

instance = Room()
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "rooms.py").write_text(SOURCE.format(size=1))
    before = set(sys.modules)
    yield
    for name in set(sys.modules) - before:
        if str(tmp_path) in str(getattr(sys.modules[name], "__file__", "")):
            del sys.modules[name]


def test_an_id_takes_arguments_and_overrides():
    make = env_factory("FrozenLake-v1", {"map_name": "8x8", "render_mode": "rgb_array"})
    env = make(render_mode="ansi")
    assert (env.observation_space.n, env.render_mode) == (64, "ansi")


def test_a_file_names_a_class_or_a_factory():
    assert env_factory("rooms.py:Room", {"size": 3})().size == 3
    assert env_factory("rooms.py:make")().size == 7


@pytest.mark.parametrize("source", ["registers", "registers.py"])
def test_a_module_or_file_may_register_the_id(tmp_path, monkeypatch, source):
    monkeypatch.setattr("gymnasium.envs.registration.registry", registry := {})
    monkeypatch.setattr("gymnasium.registry", registry)
    (tmp_path / "registers.py").write_text(
        "import gymnasium\ngymnasium.register('Room-v0', 'rooms:Room', kwargs={'size': 5})"
    )
    assert env_factory(f"{source}:Room-v0")().unwrapped.size == 5


def test_a_file_imports_its_siblings_and_its_package(tmp_path):
    (package := tmp_path / "house").mkdir()
    (package / "__init__.py").touch()
    (package / "hall.py").write_text(SOURCE.format(size=4))
    (package / "door.py").write_text("WIDTH = 2")
    (package / "plan.py").write_text(
        "from .hall import Room\nimport door\nmake = lambda: Room(Room().size * door.WIDTH)"
    )
    assert env_factory("house/plan.py:make")().size == 8


def test_files_of_one_name_stay_apart_and_an_edit_is_seen(tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/rooms.py").write_text(SOURCE.format(size=2))
    assert [env_factory(f"{at}rooms.py:Room")().size for at in ("", "other/", "")] == [1, 2, 1]
    (tmp_path / "rooms.py").write_text(SOURCE.format(size=9))
    assert env_factory("rooms.py:Room")().size == 9


def test_a_factory_works_in_another_process_and_folder():
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer)().size)"
    factory = pickle.dumps(env_factory("rooms.py:Room", {"size": 6}))
    done = subprocess.run([sys.executable, "-c", code], input=factory, capture_output=True, cwd="/")
    assert done.stdout.strip() == b"6"


@pytest.mark.parametrize(
    ("spec", "kwargs", "words"),
    [
        ("cartpole-v1", {}, "did you mean 'CartPole-v1'"),
        ("CartPole-v1", {"colour": 1}, "unexpected keyword argument 'colour'"),
        ("room.py:Room", {}, "no such file; did you mean 'rooms.py'"),
        ("rooms.py:Rom", {}, "did you mean 'Room'"),
        ("rooms.py", {}, "name the class or function too"),
        ("rooms.py:Room", {"sise": 1}, "did you mean 'size'"),
        ("rooms.py:needs", {}, "missing a required argument: 'map'"),
        ("rooms.py:number", {}, "not a gymnasium.Env"),
        ("rooms.py:instance", {}, "name a class, or a function"),
        ("no_such_package:Room-v0", {}, "cannot import it"),
    ],
)
def test_a_bad_name_is_explained(spec, kwargs, words):
    with pytest.raises(InputError, match=words):
        env_factory(spec, kwargs)()


def test_a_failing_file_is_reported_with_its_line(tmp_path):
    (tmp_path / "broken.py").write_text("x = 1\ny = x / 0\n")
    with pytest.raises(InputError, match=r"ZeroDivisionError.*broken.py, line 2"):
        load_object("broken.py:y")


@pytest.mark.parametrize("installed", [False, True])
def test_an_old_gym_environment_is_told_what_to_port(tmp_path, monkeypatch, installed):
    if installed:
        (tmp_path / "gym.py").write_text("class Env: pass")
    else:
        monkeypatch.setitem(sys.modules, "gym", None)
    (tmp_path / "old.py").write_text("import gym\nclass Old(gym.Env): pass")
    with pytest.raises(InputError, match=r"old gym package.*terminated, truncated"):
        env_factory("old.py:Old")


@given(st.recursive(st.none() | st.booleans() | st.integers() | st.text(), st.lists, max_leaves=5))
def test_any_json_value_is_read_back(value):
    assert parse_arguments([f"key={json.dumps(value)}"]) == {"key": value}


def test_other_values_are_python_or_text():
    parsed = parse_arguments(["a=(1, 2)", "b=True", "c=8x8", "d=x=y", "e="])
    assert parsed == {"a": (1, 2), "b": True, "c": "8x8", "d": "x=y", "e": ""}


@pytest.mark.parametrize("pairs", [["size"], ["=3"], ["a=1", "a=2"]])
def test_a_bad_argument_is_refused(pairs):
    with pytest.raises(InputError, match="--arg"):
        parse_arguments(pairs)
