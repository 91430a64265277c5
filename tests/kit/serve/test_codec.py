import json

import pytest

pytest.importorskip("jsonschema")

import jsonschema
import numpy as np
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.errors import InputError
from backburn.kit.serve.codec import Refusal, decode, encode, require_simple, schema

LEAVES = [
    spaces.Discrete(3, start=-1),
    spaces.Box(-1, 1, (2, 2)),
    spaces.Box(np.float32([0, -np.inf]), np.float32([0.7, 5])),
    spaces.Box(0, 255, (3, 20), np.uint8),
    spaces.Box(0, 1, (), np.float64),
    spaces.Box(0, 1, (2,), bool),
    spaces.MultiDiscrete([2, 5], start=[1, -2]),
    spaces.MultiBinary([2, 2]),
    spaces.Text(5),
]
SPACES = st.recursive(
    st.sampled_from(LEAVES),
    lambda parts: (
        st.lists(parts, min_size=1, max_size=3).map(spaces.Tuple)
        | st.dictionaries(st.sampled_from("abc"), parts, min_size=1).map(spaces.Dict)
    ),
    max_leaves=4,
)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda parts: st.lists(parts, max_size=2) | st.dictionaries(st.sampled_from("ab"), parts),
    max_leaves=4,
)


@given(SPACES, st.integers(0, 1000))
def test_a_sample_fits_its_schema_and_survives_strict_json(space, seed):
    space.seed(seed)
    sample = space.sample()
    sent = json.loads(json.dumps(encode(sample), allow_nan=False))
    jsonschema.Draft202012Validator(schema(space)).validate(sent)
    received = decode(space, sent, "action")
    assert received in space
    assert encode(received) == sent


@pytest.mark.slow
@pytest.mark.parametrize("space", LEAVES, ids=str)
@given(value=JSON)
def test_any_json_is_refused_or_becomes_a_member(space, value):
    try:
        action = decode(space, value, "action")
    except Refusal as refusal:
        assert str(refusal).startswith("action")
    else:
        assert action in space


@pytest.mark.parametrize(
    ("space", "value", "said"),
    [
        (LEAVES[0], 2, "action: give a whole number from -1 to 1, not 2"),
        (LEAVES[0], 0.5, "not 0.5"),
        (LEAVES[2], [0.8, 0], "action[0]: give a number from 0.0 to 0.7, not 0.8"),
        (LEAVES[2], [0, "NaN"], "action[1]"),
        (LEAVES[2], [0, -(10**400)], "action[1]"),
        (LEAVES[6], [1], "a list of length 2"),
        (spaces.Dict(a=LEAVES[8]), {"a": "too long"}, "action.a: give a string of 1 to 5"),
    ],
)
def test_a_refusal_names_the_part_and_what_would_work(space, value, said):
    with pytest.raises(Refusal) as refused:
        decode(space, value, "action")
    assert said in str(refused.value)


def test_bounds_are_legal_as_a_person_writes_them():
    action = decode(LEAVES[2], [0.7, "-Infinity"], "action")
    assert data_equivalence(action, np.float32([0.7, -np.inf]))


def test_what_json_lacks_is_named_or_left_out():
    odd = {1: np.array([np.nan, np.inf, -np.inf, 1]), "file": object(), "half": "a\ud800"}
    assert encode(odd) == {"1": ["NaN", "Infinity", "-Infinity", 1.0], "file": None, "half": "a?"}


def test_another_space_is_refused_by_its_place():
    space = spaces.Dict(a=spaces.Tuple([LEAVES[0], spaces.Sequence(LEAVES[0])]))
    with pytest.raises(InputError, match=r"space\['a'\]\[1\]: a Sequence cannot be served"):
        require_simple(space, "space")
