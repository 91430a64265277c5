"""Every standard space, with Gymnasium's own `contains` and `sample` as the truth."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.audit.checks.values import outside
from backburn.kit.audit.play.features import Layout
from backburn.kit.audit.replays.playback import ROUNDING, differences, snapshot
from backburn.kit.audit.replays.scripts import literal
from backburn.kit.core.actions import ActionSampler, MaskError, allows, fit_mask

LEAVES = st.sampled_from(
    [
        spaces.Discrete(4, start=-1),
        spaces.Box(-1, 1, (3,), np.float32),
        spaces.Box(0.1, 0.7, (2, 2), np.float64),
        spaces.Box(-1, 1, (), np.float32),
        spaces.Box(-np.inf, np.inf, (2,), np.float32),
        spaces.Box(2, np.inf, (1,), np.float32),
        spaces.Box(0, 255, (30, 30), np.uint8),
        spaces.MultiDiscrete([2, 3], start=[1, -1]),
        spaces.MultiBinary(3),
        spaces.Text(5, min_length=0, charset="a'\"\n\\é"),
        spaces.Sequence(spaces.Discrete(3)),
        spaces.Sequence(spaces.Box(0, 1, (2,)), stack=True),
        spaces.Graph(spaces.Box(0, 1, (2,)), spaces.Discrete(2)),
        spaces.OneOf([spaces.Discrete(2), spaces.Box(0, 1, (1,))]),
    ]
)
SPACES = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, min_size=1, max_size=3).map(spaces.Tuple)
        | st.dictionaries(st.sampled_from("abc"), inner, min_size=1).map(spaces.Dict)
    ),
    max_leaves=4,
)
SEEDS = st.integers(0, 1000)


@given(SPACES, SEEDS)
def test_every_action_is_in_its_space(space, seed):
    sampler = ActionSampler(space, seed)
    for action in [sampler.random(), sampler.extreme(), sampler.idle(), *sampler.constants()]:
        assert space.contains(action)
        assert outside(space, action, "action") is None


@given(SPACES, SEEDS)
def test_a_replay_writes_each_action_exactly(space, seed):
    action = ActionSampler(space, seed).random()
    assert data_equivalence(eval(literal(action), {"np": np, "gym": gym}), action, exact=True)


@given(SPACES, SEEDS)
def test_rows_and_comparisons_tell_equal_values_from_unequal(space, seed):
    sampler, layout = ActionSampler(space, seed), Layout(space)
    one, other = sampler.random(), sampler.random()
    equal = bool(data_equivalence(one, other, exact=True))
    assert np.array_equal(layout.row(one), layout.row(other)) == equal
    assert (not any(differences(snapshot(one), snapshot(other), "x"))) == equal
    assert not any(differences(snapshot(one), one, "x"))
    assert layout.fits


@given(st.lists(st.floats(-2, 2, width=16), min_size=2, max_size=4), st.sampled_from("efd"))
def test_outside_agrees_with_contains(numbers, dtype):
    space, value = spaces.Box(-1, 1, (3,), np.float32), np.array(numbers, dtype)
    assert (outside(space, value, "x") is None) == space.contains(value)


@given(st.lists(st.lists(st.booleans(), min_size=2, max_size=4).filter(any), min_size=1), SEEDS)
def test_masks_are_honoured_in_either_form(axes, seed):
    space = spaces.MultiDiscrete([len(axis) for axis in axes])
    for given_mask in (tuple(np.array(axis, np.int8) for axis in axes), np.concatenate(axes)):
        sampler, mask = ActionSampler(space, seed), fit_mask(space, given_mask)
        for action in (sampler.random(mask), sampler.nearest_legal(sampler.extreme(), mask)):
            assert all(axis[choice] for axis, choice in zip(axes, action, strict=True))
            assert allows(space, mask, action)


@pytest.mark.parametrize("mask", [[1, 1], [[1, 1, 1]], [0, 0, 0], 1, [[1], [1, 1]]])
def test_a_mask_that_does_not_fit_is_refused(mask):
    with pytest.raises(MaskError):
        fit_mask(spaces.Discrete(3), mask)


def test_rounding_is_told_from_a_real_difference():
    value = np.array([0.3, 1e6], np.float32)
    assert ROUNDING in next(differences(value, np.nextafter(value, np.float32(0)), "x"))
    assert ROUNDING not in next(differences(value, value + np.float32([1e-3, 0]), "x"))
    assert ROUNDING not in next(differences(10**9, 10**9 + 1, "x"))
    assert not any(differences(np.array([np.nan]), np.array([np.nan]), "x"))
