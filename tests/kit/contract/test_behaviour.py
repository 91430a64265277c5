"""Each edit is made to the source, so the area that changed is known."""

import itertools
from functools import cache
from unittest import mock

import pytest

from backburn.kit.contract.drift.verdict import judge
from backburn.kit.contract.lockfile import Search
from backburn.kit.contract.replay.recorder import Recorder
from backburn.kit.contract.replay.search import golden_episodes
from backburn.kit.core.identity.views import Tolerance
from tests.kit.contract.projects import WORLDS, edited

SEARCH = Search(seed=0, max_steps=100, seconds=600)
TOLERANCE = Tolerance(relative=1e-4, absolute=1e-6)
EDITS = {
    "maze": {
        "slip": ("dynamics", "SLIP = 0.1", "SLIP = 0.3"),
        "cost": ("reward", "STEP_COST = 0.01", "STEP_COST = 0.0101"),
        "prize": ("reward", "PRIZE = 1.0", "PRIZE = 2.0"),
        "lava": ("termination", 'in "GX"', 'in "G"'),
        "patience": ("termination", "patience=40", "patience=30"),
    },
    "cart": {
        "thrust": ("dynamics", "THRUST = 0.05", "THRUST = 0.06"),
        "effort": ("reward", "EFFORT = 0.1", "EFFORT = 0.2"),
        "bonus": ("reward", "BONUS = 10.0", "BONUS = 20.0"),
        "later": ("termination", "FINISH = 2.0", "FINISH = 2.6"),
        "sooner": ("termination", "FINISH = 2.0", "FINISH = 1.5"),
    },
}
CASES = [
    (world, names)
    for world, edits in EDITS.items()
    for size in (1, 2)
    for names in itertools.combinations(edits, size)
    if len({edits[name][0] for name in names}) == size
]


def maker(world, *edits):
    path = WORLDS / f"{world}.py"
    module = {"__file__": str(path)}
    exec(edited(path.read_text(), *edits), module)
    return module["make"]


def search(make_env):
    with mock.patch("backburn.kit.contract.replay.search.MOST_STEPS", 5000):
        return golden_episodes(Recorder(make_env, SEARCH), [], True)[0]


@cache
def golden(world):
    return search(maker(world))


def verdict(world, *edits, new_space=False, search_again=False):
    make_env = maker(world, *edits)
    replays = [Recorder(make_env, SEARCH).replay(episode) for episode in golden(world)]
    further = search(make_env) if search_again else ()
    return judge(golden(world), replays, TOLERANCE, new_space, further)


@pytest.mark.slow
@pytest.mark.parametrize(("world", "names"), CASES, ids=["-".join((w, *n)) for w, n in CASES])
def test_only_the_edited_areas_are_named(world, names):
    edits = [EDITS[world][name] for name in names]
    found = verdict(world, *(edit[1:] for edit in edits), search_again=len(names) > 1)
    assert set(found.first) == {edit[0] for edit in edits}


def test_the_search_reaches_every_ending_and_event():
    endings = {(e.ending, e.success, "fell" in e.first_events) for e in golden("maze")}
    assert endings >= {
        ("terminated", True, False),
        ("terminated", False, True),
        ("truncated", False, False),
    }


def test_the_first_step_and_both_values_are_given():
    late_fee = ("-STEP_COST)", "-STEP_COST * (3 if self.clock >= 17 else 1))")
    found = verdict("maze", late_fee).first["reward"]
    assert (found.step, found.old, found.new) == (17, -0.01, -0.03)


def test_rounding_is_no_drift():
    assert not verdict("cart", ("THRUST = 0.05", "THRUST = 0.05000001")).first


def test_a_state_that_drifts_below_the_tolerance_at_first_does_not_blame_the_reward():
    assert set(verdict("cart", ("THRUST = 0.05", "THRUST = 0.05003")).first) == {"dynamics"}


def test_a_step_that_now_raises_is_dynamics():
    found = verdict("maze", ("self.clock += 1", "self.clock += 1; 1 / (self.clock - 5)"))
    assert found.first["dynamics"].step == 5
    assert "ZeroDivisionError" in found.first["dynamics"].new


@pytest.mark.parametrize(
    ("edit", "area"),
    [
        (('tile == "G", "events"', 'tile != "G", "events"'), "termination"),
        (('"fell": tile == "X"', '"fell": False'), "dynamics"),
    ],
)
def test_what_info_says_is_pinned(edit, area):
    assert set(verdict("maze", edit).first) == {area}


def test_more_logging_is_no_drift():
    logging = ('"events": {', '"reward_components": {"all": reward}, "events": {"moved": 1, ')
    assert not verdict("maze", logging).first


@pytest.mark.parametrize("other", [None, "thrust", "effort"])
def test_an_added_element_leaves_the_others_comparable(other):
    edits = [("[self.place, self.speed]", "[1.0, self.place, self.speed]")]
    area, *edit = EDITS["cart"][other] if other else (None,)
    found = verdict("cart", *edits, *([edit] if edit else []), new_space=True)
    assert set(found.first) == {area} - {None}
