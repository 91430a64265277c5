import json
import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.vector.utils import batch_space, iterate
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.errors import InputError
from backburn.kit.network import Network, layout

SEEN, ACTS = spaces.Box(-9, 9, (2,)), spaces.Discrete(3, start=10)
LAYERS = [(np.eye(2), [0, 0]), ([[1, 0], [0, 1], [0, 0]], [0, 0, 0])]
SIZES = st.lists(st.integers(1, 3), min_size=1, max_size=2)
SPACES = st.recursive(
    st.builds(spaces.Discrete, st.integers(1, 4), start=st.integers(-3, 3))
    | SIZES.map(lambda shape: spaces.Box(-1, 1, shape))
    | SIZES.map(spaces.MultiBinary)
    | SIZES.map(lambda sizes: spaces.MultiDiscrete(sizes, start=sizes)),
    lambda parts: (
        st.lists(parts, min_size=1, max_size=2).map(spaces.Tuple)
        | st.tuples(parts, parts).map(lambda two: spaces.Dict([("z", two[0]), ("a", two[1])]))
    ),
    max_leaves=4,
)


def network():
    return Network(LAYERS, SEEN, ACTS, activation="relu", about={"feature_names": ["x", "y"]})


def env(observation_space=SEEN, action_space=ACTS, **declared):
    made = SimpleNamespace(
        observation_space=observation_space, action_space=action_space, **declared
    )
    made.unwrapped = made
    return made


@given(SPACES)
def test_observations_are_flattened_as_gymnasium_does(space):
    batched = batch_space(space, 3)
    batched.seed(0)
    batch = batched.sample()
    singles = list(iterate(batched, batch))
    wanted = np.float32([spaces.flatten(space, single) for single in singles])
    rebuilt = layout.rebuild(json.loads(json.dumps(layout.describe(space))))
    np.testing.assert_array_equal(layout.flatten(rebuilt, batch), wanted)
    np.testing.assert_array_equal(layout.flatten(rebuilt, singles[0]), wanted[:1])


def test_it_takes_the_likeliest_legal_action():
    seen = np.log([5, 2])
    assert network().probabilities(seen) == pytest.approx([5 / 8, 2 / 8, 1 / 8])
    assert network()(seen) == 10
    info = {"action_mask": np.int8([0, 1, 1])}
    assert network().probabilities(seen, info) == pytest.approx([0, 2 / 3, 1 / 3])
    assert network()(seen, info) == 11
    assert network().on(env(action_masks=lambda: [0, 0, 1]))(seen, {}) == 12
    assert pickle.loads(pickle.dumps(network()))({"features": seen, "map": None}) == 10


def test_a_saved_network_runs_without_torch(tmp_path):
    network().save(tmp_path / "policy.npz")
    code = (
        "import sys; sys.modules['torch'] = None; from backburn.kit.network import Network; "
        "print(Network.load(sys.argv[1])([1, 2]))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, tmp_path / "policy.npz"])
    assert int(printed) == 11


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (env(action_space=spaces.Discrete(3)), r"action_space: trained for Discrete\(3, start=10"),
        (env(spaces.Box(0, 1, (3,))), r"observation_space: trained for .*\(2,\).*not .*\(3,\)"),
        (env(spaces.Dict(other=SEEN)), "observation_space: trained for"),
        (env(feature_names=("x", "z")), "feature_names: number 1 was 'y' in training, and is 'z'"),
    ],
)
def test_another_environment_is_refused(other, message, tmp_path):
    network().save(tmp_path / "policy.npz")
    with pytest.raises(InputError, match=rf"policy\.npz: {message}"):
        Network.load(tmp_path / "policy.npz", other)


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 3}, {}, "version: is 3, and this Backburn reads up to 2"),
        ({"version": 2}, {}, "rows: is missing"),
        ({"version": 2, "rows": "many"}, {}, "rows: "),
        ({"format": "backburn-checkpoint"}, {}, "format: not a network"),
        ({"layers": 3}, {}, "weights2: is missing"),
        ({"layers": 1}, {}, "layers: the last needs 3 outputs"),
        ({"activation": "gelu"}, {}, "activation: 'gelu' is unknown"),
        ({"action_space": {"Graph": 1}}, {}, "no space is called 'Graph'"),
        ({"action_space": {}}, {}, "a space is damaged"),
        ({}, {"biases0": np.array([0, np.nan])}, "layer 0: holds NaN"),
        ({}, {"weights1": np.eye(3)}, r"layer 1: weights of shape \(3, 3\)"),
        ({}, {"biases0": np.array([None, 1])}, "not a network saved by Backburn"),
    ],
)
def test_a_damaged_file_is_named(header, arrays, message, tmp_path):
    path = tmp_path / "policy.npz"
    network().save(path)
    with np.load(path) as file:
        saved = dict(file)
    text = json.dumps(json.loads(saved["header"].tobytes()) | header)
    np.savez(path, **saved | arrays | {"header": np.frombuffer(text.encode(), np.uint8)})
    with pytest.raises(InputError, match=rf"policy\.npz: {message}"):
        Network.load(path)


@pytest.mark.parametrize("content", [None, b"", b"text", pickle.dumps([1])])
def test_any_other_file_is_named(content, tmp_path):
    if content is not None:
        (tmp_path / "policy.npz").write_bytes(content)
    with pytest.raises(InputError, match=r"policy\.npz: (cannot read it|not a network)"):
        Network.load(tmp_path / "policy.npz")
