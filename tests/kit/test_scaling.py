import json

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.errors import InputError
from backburn.kit.scaling import Bounds, ScaleObservation


class Counter(gym.Env):
    """Counts from 0 to 100 in one buffer: a huge element, a constant one and a rare flag."""

    action_space = spaces.Discrete(1)
    observation_space = spaces.Dict(
        numbers=spaces.Box(-np.inf, np.inf, (3,), np.float64),
        rest=spaces.Tuple([spaces.Box(0, 255, (2, 2), np.uint8), spaces.Discrete(200)]),
    )

    def reset(self, *, seed=None, options=None):
        self.count, self.buffer = -1, np.zeros(3)
        return self.step(0)[0], {}

    def step(self, action):
        self.count += 1
        self.buffer[:] = 1e6 * self.count, 40, self.count == 7
        rest = np.full((2, 2), self.count, np.uint8), self.count
        return {"numbers": self.buffer, "rest": rest}, 0.0, self.count == 100, False, {}


@pytest.fixture
def bounds():
    return Bounds.measure(Counter(), steps=101, percentiles=(10, 90))


def test_bounds_are_the_percentiles_or_the_nearest_usable_range(bounds):
    low, high = bounds.parts["observation.numbers"]
    assert (low.tolist(), high.tolist()) == ([1e7, 0, 0], [9e7, 80, 1])
    assert len(bounds.parts) == 1


def test_scaled_values_fit_the_new_space_and_the_rest_is_untouched(bounds):
    env = ScaleObservation(Counter(), bounds, clip=1.2)
    seen = [env.reset()[0], *(env.step(0)[0] for _ in range(100))]
    assert all(observation in env.observation_space for observation in seen)
    assert [seen[i]["numbers"][0] for i in (0, 10, 50, 90)] == pytest.approx([-1.2, -1, 0, 1])
    assert seen[7]["numbers"][1:].tolist() == [0, 1]
    assert seen[9]["rest"][0].tolist() == [[9, 9], [9, 9]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_saved_bounds_scale_alike(bounds, tmp_path, encoding):
    path = tmp_path / "bounds.json"
    bounds.write(path)
    path.write_text(path.read_text(), encoding=encoding, newline="\r\n")
    scaled = ScaleObservation(Counter(), path).reset()[0]["numbers"]
    assert scaled.tolist() == [-1.25, 0, -1]


@given(low=st.floats(-1e6, 1e6), width=st.floats(1e-3, 1e6), share=st.floats(-3, 4))
def test_scaling_is_the_straight_line_through_the_bounds(low, width, share):
    bounds = Bounds({"observation.numbers": (np.full(3, low), np.full(3, low + width))})
    env = ScaleObservation(Counter(), bounds)
    scaled = env.observation({"numbers": np.full(3, low + share * width), "rest": (0, 0)})
    assert scaled["numbers"][0] == pytest.approx(np.interp(share, [-1, 2], [-3, 3]), abs=1e-4)


def test_a_policy_decides_what_is_measured():
    env = gym.make("CartPole-v1")
    low, high = Bounds.measure(env, lambda observation: 1, steps=200).parts["observation"]
    assert low[1] > -0.1 and high[1] > 1.5  # pushed right, the cart never moves left


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (None, "parts"),
        ({"observation": {"low": [0], "high": [1]}}, "are for"),
        ({"observation.numbers": {"low": [0], "high": [1]}}, r"numbers: has shape \(1,\)"),
        ({"observation.numbers": {"low": [1, 1, 1], "high": [2, 2, 1]}}, "low < high"),
        ({"observation.numbers": {"low": ["a"]}}, "named low and high"),
    ],
)
def test_bad_bounds_are_named(tmp_path, parts, words):
    path = tmp_path / "bounds.json"
    path.write_text(json.dumps({"backburn_bounds": 1, "parts": parts}))
    with pytest.raises(InputError, match=f"bounds.json: .*{words}"):
        ScaleObservation(Counter(), path)


def test_a_space_with_nothing_to_scale_is_refused():
    with pytest.raises(InputError, match="no Box"):
        Bounds.measure(gym.make("FrozenLake-v1"))
