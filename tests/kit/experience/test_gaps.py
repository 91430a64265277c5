import gymnasium as gym
import numpy as np
import pytest

from backburn.kit.experience import coverage, record
from tests.kit.experience.worlds import Works, keen, rest


class Square(gym.Env):
    """Each step is a new point: anywhere up to `reach` in x, or else near the diagonal."""

    feature_names, action_names = ("x", "y"), ("left", "right", "jump")
    observation_space, action_space = gym.spaces.Box(0, 1, (2,)), gym.spaces.Discrete(3)

    def __init__(self, reach=1.0, diagonal=False):
        self.reach, self.diagonal = reach, diagonal

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = -1
        return self.step(0)[0], {}

    def step(self, action):
        self.time += 1
        x, y = self.np_random.random(2)
        point = [x * self.reach, 0.98 * x + 0.02 * y if self.diagonal else y]
        return np.array(point, np.float32), 0.0, False, self.time == 20, {}


def sides(observation):
    return int(observation[1] > 0.25)


def test_actions_that_were_never_taken_at_all_or_in_a_region():
    log = record(Square(), sides, episodes=50)
    report = coverage(log, lambda observation: 0)
    assert report.actions["jump"] == 0 and report.decisions == 1000
    assert ("any state", "jump") in [(gap.states, gap.action) for gap in report.gaps]
    worst = report.gaps[0]
    assert worst.action == "left" and worst.states.startswith("y > 0.2")
    assert report.unseen == pytest.approx(0.75, abs=0.05) and report.unseen_states is None
    assert coverage(log, sides).unseen == 0
    assert coverage(log, lambda observation: 2).unseen == 1


def test_states_beyond_the_log_show_when_the_policy_plays():
    log = record(Square(reach=0.6), "random", episodes=50)
    report = coverage(log, "random", Square(), episodes=50)
    assert report.gaps[0].states in ("x > 0.6", "x > 0.599") and len(report.gaps) == 1
    assert report.unseen_states == pytest.approx(0.4, abs=0.05)
    assert "x > 0." in str(report)
    assert coverage(log, "random", Square(reach=0.6), episodes=50).unseen < 0.03


def test_new_combinations_of_seen_values():
    log = record(Square(diagonal=True), "random", episodes=50)
    report = coverage(log, "random", Square(), episodes=20)
    assert not report.gaps and report.unseen_states > 0.9


def test_discrete_states_are_counted_exactly_and_masked_actions_are_no_gap(careful_log):
    assert not coverage(careful_log[:300]).gaps
    assert coverage(careful_log[:300], keen, Works()).unseen == 0
    env = Works()
    env.observation_space = gym.spaces.Discrete(6)
    gaps = coverage(record(env, rest, episodes=50)).gaps
    assert [(gap.states, gap.action) for gap in gaps] == [
        ("any state", "push on"),
        ("any state", "leap"),
        ("observation = 4 to 5", None),
    ]
