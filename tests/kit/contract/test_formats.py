"""The parts of a lock: its file, actions, observations, source and assets."""

import json
import math

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.contract import lock
from backburn.kit.contract.lockfile import read_lock, write_lock
from backburn.kit.contract.replay.scripts import decode, encode
from backburn.kit.core.identity.assets import describe_asset
from backburn.kit.core.identity.describe import plain
from backburn.kit.core.identity.source import fingerprint
from backburn.kit.core.identity.views import Tolerance, difference, view
from backburn.kit.errors import InputError
from tests.kit.contract.projects import edited

pytestmark = pytest.mark.slow

TOLERANCE = Tolerance(relative=1e-4, absolute=1e-6)
BOX = spaces.Box(-np.inf, np.inf, (2, 2), np.float32)
EVERY_SPACE = spaces.Dict(
    boxes=spaces.Tuple([BOX, spaces.Box(0, 1, (), np.float64), spaces.Box(0, 9, (2,), np.int8)]),
    choice=spaces.Discrete(5, start=-2),
    choices=spaces.MultiDiscrete([3, 4]),
    bits=spaces.MultiBinary(3),
    text=spaces.Text(5),
    some=spaces.Sequence(spaces.Discrete(3)),
    stacked=spaces.Sequence(BOX, stack=True),
    either=spaces.OneOf([BOX, spaces.Discrete(2)]),
    graph=spaces.Graph(BOX, spaces.Discrete(2)),
)


@given(seed=st.integers(0, 10**6))
def test_any_action_survives_json_exactly(seed):
    EVERY_SPACE.seed(seed)
    action = EVERY_SPACE.sample()
    restored = decode(json.loads(json.dumps(encode(action))), EVERY_SPACE)
    assert data_equivalence(action, restored, exact=True)


@given(seed=st.integers(0, 10**6), size=st.sampled_from([3, 40, 2000]))
def test_a_view_overlooks_rounding_and_sees_one_changed_element(seed, size):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=size).astype(np.float32)
    numbers[0] = 1e6
    assert not difference(view(numbers), view(np.nextafter(numbers, np.inf)), TOLERANCE)
    changed = numbers.copy()
    changed[rng.integers(1, size)] += 0.5
    assert difference(view(numbers), view(changed), TOLERANCE)


@given(seed=st.integers(0, 10**6))
def test_a_view_of_planes_is_small_and_sees_one_cell(seed):
    rng = np.random.default_rng(seed)
    planes = rng.integers(0, 2, (8, 36, 36), np.uint8) * 255
    changed = planes.copy()
    changed.flat[rng.integers(planes.size)] ^= 255
    assert len(json.dumps(view(planes))) < 80
    assert difference(view(planes), view(changed), TOLERANCE)


SOURCE = '''"""A module."""
LIMIT = 3


class Box:
    size: int = 2

    def label(self, *, digits=1):
        """Words."""
        return f"{self.size:>{digits}} of " f"{LIMIT!r}é", [x for x in u"ab" if x], lambda: None
'''


def fingerprint_of(tmp_path, source):
    (tmp_path / "module.py").write_bytes(source.encode())
    return fingerprint(tmp_path / "module.py").fingerprint


def test_the_fingerprint_is_the_same_on_every_python(tmp_path):
    assert fingerprint_of(tmp_path, SOURCE) == "e56dfd2a123a"


@pytest.mark.parametrize(
    ("edit", "is_change"),
    [
        (("LIMIT = 3", "LIMIT = (  # a comment\n  0x3\n)"), False),
        (('        """Words."""\n', ""), False),
        (("\n", "\r\n"), False),
        (('"""A module', '\ufeff"""Another'), False),
        (('u"ab"', "'ab'"), False),
        (("LIMIT = 3", "LIMIT = 3.0"), True),
        (("!r", "!s"), True),
        ((" of ", " off "), True),
        (("*, digits", "digits"), True),
    ],
)
def test_the_fingerprint_sees_only_code(tmp_path, edit, is_change):
    before = fingerprint_of(tmp_path, SOURCE)
    assert (fingerprint_of(tmp_path, edited(SOURCE, edit)) != before) == is_change


@pytest.mark.parametrize(
    ("name", "text", "is_kept"),
    [
        ("map.txt", "SFFFHFFFFFFFHFFFFFG\nFFFF\n", True),
        ("walls.json", '{"walls": [[1, 2]], "goal": [3, 4]}', True),
        ("prices.csv", "day,price\n1,2.5\n", True),
        ("login.json", '{"user": "ann", "word": "example"}', False),
        ("login.yaml", "user: ann\nword: example\n", False),
        ("word.txt", "example\n", False),
        ("two.txt", "ann\nabcdefghij0123456789\n", False),
        (".env", "1\n2\n", False),
    ],
)
def test_only_maps_and_tables_are_copied_into_a_lock(tmp_path, name, text, is_kept):
    (tmp_path / name).write_text(text)
    assert (describe_asset(tmp_path / name).lines is not None) == is_kept


def test_arguments_hold_no_secret_and_nothing_of_this_machine(tmp_path):
    described = plain({"api_key": "x", "map": tmp_path / "a.txt", "f": len, "s": {2, 1}})
    assert described == {"api_key": "<hidden>", "map": ".../a.txt", "f": "<function>", "s": [1, 2]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_lock_is_read_however_it_was_saved(project, encoding):
    path = project / "maze.lock"
    original = read_lock(path)
    path.write_text(path.read_text(), encoding=encoding, newline="\r\n")
    assert read_lock(path) == original


def test_a_lock_is_strict_json_with_a_line_for_each_step(project):
    path = project / "cart.lock"
    pinned = read_lock(path)
    pinned.episodes[0].steps[0].observation = {"obs": [math.inf, 1]}
    write_lock(path, pinned)
    text = path.read_text()
    assert json.loads(text, parse_constant=pytest.fail)["backburn_lock"] == 2
    assert read_lock(path) == pinned
    steps = [line for line in text.splitlines() if line.lstrip().startswith('{"action"')]
    assert len(steps) == sum(episode.length for episode in pinned.episodes)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: "", "line 1: not JSON"),
        (lambda text: text[:500], r"line \d+: not JSON"),
        (lambda text: "[]", "no field backburn_lock"),
        (lambda text: text.replace('_lock": 2', '_lock": 3'), "format 3 is unknown"),
        (lambda text: text.replace('"seed": ', '"seed": -1', 2), "seed: Input should be greater"),
        (lambda text: text.replace('"length": ', '"length": 9', 1), "episodes.0: .*length is 9"),
        (lambda text: text.replace('"reward": -', '"prize": -', 1), r"episodes\.0\.steps\.0"),
        (lambda text: f"<<<<<<< HEAD\n{text}", "merge conflict"),
    ],
)
def test_a_spoilt_lock_is_named(project, spoil, words):
    path = project / "maze.lock"
    path.write_text(spoil(path.read_text()))
    with pytest.raises(InputError, match=f"maze.lock.*{words}"):
        read_lock(path)


@pytest.mark.parametrize(
    ("out", "options", "words"),
    [
        ("maze.py", {}, "maze.py: exists and is not a Backburn lock"),
        (".", {}, "is a folder"),
        ("maze.py/a.lock", {}, "cannot write it"),
        ("a.lock", {"rtol": 2}, "^rtol: "),
        ("a.lock", {"max_steps": 0}, "^max_steps: "),
        ("a.lock", {"arguments": {"size": object()}}, "argument size: a lock holds only literals"),
    ],
)
def test_bad_options_are_named(project, out, options, words):
    with pytest.raises(InputError, match=words):
        lock("CartPole-v1", project / out, **options)
