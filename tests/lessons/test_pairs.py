"""The two sides of a lesson differ in the flaw alone, and the audit says what the docs say."""

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.audit import audit
from backburn.kit.errors import InputError
from backburn.lessons.catalogue import LESSONS, find

DIFFERS_IN = {
    "robot": {"observation"},
    "trader": set(),  # in its actions, which are matched by name
    "recruiter": {"reward"},
    "arm": {"observation"},
    "fishery": {"flags"},
    "maze": set(),  # in its start, which is made the same
}
FOUND = {
    "robot": {"hidden-state"},
    "trader": set(),
    "recruiter": {"idle-pays", "reward-loop", "success-unpaid"},
    "arm": {"observation-scale"},
    "fishery": {"timeout-as-termination"},
    "maze": {"fixed-start"},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
@given(seed=st.integers(0, 2**62))
def test_the_same_deeds_have_the_same_true_outcome(name, seed):
    flawed, fixed = (LESSONS[name].make(side).unwrapped for side in ("flawed", "fixed"))
    if name == "maze":
        fixed.starts = flawed.starts
    flawed.reset(seed=seed)
    fixed.reset(seed=seed)
    flawed.action_space.seed(seed)
    differences, ended = set(), False
    while not ended:
        action = same = flawed.action_space.sample()
        if hasattr(fixed, "action_names"):
            same = fixed.action_names.index(flawed.action_names[action])
        one, other = flawed.step(action), fixed.step(same)
        alike = {
            "observation": np.array_equal(one[0], other[0]),
            "reward": one[1] == other[1],
            "flags": one[2:4] == other[2:4],
        }
        differences |= {part for part, equal in alike.items() if not equal}
        ended = any(one[2:4])
        assert ended == any(other[2:4])
        assert flawed.score() == fixed.score()
        assert one[0] in flawed.observation_space and other[0] in fixed.observation_space
    assert differences == DIFFERS_IN[name]


def test_flaws_in_starting_and_ending_are_judged_in_the_fixed_world():
    walker = LESSONS["maze"].make("flawed", deployed=True)
    assert len({walker.reset(seed=seed)[0] for seed in range(30)}) > 10
    fleet = LESSONS["fishery"].make("flawed", deployed=True)
    fleet.reset(seed=0)
    assert [fleet.step(0)[2:4] for _ in range(100)] == [(False, False)] * 99 + [(False, True)]


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_the_audit_finds_the_flaw_and_nothing_in_the_fix(name):
    lesson = LESSONS[name]
    # Random play is seldom stranded, and seldom finds the goal.
    steps, seed = {"robot": (60_000, 1), "maze": (10_000, 0)}.get(name, (4_000, 1))
    flawed, fixed = (
        audit(lesson.id(side), steps=steps, seed=seed, ignore=["not-reproducible"])  # locks do that
        for side in ("flawed", "fixed")
    )
    assert {finding.check for finding in flawed.findings} == FOUND[name]
    assert not fixed.findings
    if FOUND[name]:
        assert lesson.check in FOUND[name] and lesson.check in fixed.passed
    else:
        assert lesson.check is None


@pytest.mark.parametrize("name", LESSONS)
@pytest.mark.parametrize("action", [-1, 7, 0.5, None, "east", [np.nan, 0], ["a", "b"]])
def test_a_bad_action_is_refused(name, action):
    env = LESSONS[name].make("fixed").unwrapped
    env.reset(seed=0)
    with pytest.raises(InputError, match="action"):
        env.step(action)


def test_a_bad_number_of_years_is_refused():
    with pytest.raises(InputError, match="years"):
        gym.make("backburn/Fishery-Fixed-v0", years=0)


def test_every_registered_pair_is_a_lesson_that_its_id_names():
    ids = {name for name in gym.registry if "-Flawed-" in name and name.startswith("backburn/")}
    assert {find(name).name for name in ids} == set(LESSONS)
    assert {lesson.id("flawed") for lesson in LESSONS.values()} == ids
