import copy

import numpy as np
import pytest

from backburn.wildfire.fleet.state import MISSION_NAMES
from tests.wildfire.incidents import (
    GRASS,
    WAIT,
    assert_same,
    field,
    incident,
    land_of,
    look,
    order,
    play,
    preset,
    wait,
)

STRONGEST_WIND = {"helicopter": 18, "tanker": 16, "smokejumpers": 9}
AT_WORK = ("prepare", "travel", "operate")


def is_legal(name, scene, seen):
    kind, *mission, target = name.split()
    phases = [unit.phase for unit in scene.units if unit.kind == kind]
    if not mission:
        return any(phase in AT_WORK for phase in phases)
    flies = scene.wind <= STRONGEST_WIND.get(kind, np.inf)
    return "ready" in phases and flies and seen[f"{target}_present"] == 1


def test_the_tactical_mask_follows_the_fleet_the_wind_and_the_targets():
    env, ever = preset("Hard", observation="features"), False
    for seed in range(5):
        for features, *_, info in play(env, "random", seed):
            scene, seen = look(env), dict(zip(env.feature_names, features, strict=True))
            expected = [True, *(is_legal(name, scene, seen) for name in env.action_names[1:])]
            assert info["action_mask"].tolist() == expected
            ever |= np.array(expected)
    assert ever.mean() > 0.8
    assert_same(env.action_masks(), info["action_mask"])
    assert info["action_mask"].dtype == np.int8


def test_a_legal_order_moves_one_unit_and_a_masked_one_is_a_reported_wait():
    env = preset("Hard")
    for minute, (*_, info) in enumerate(play(env, "doctrine", 4)):
        if minute not in (0, 3, 40):
            continue
        waited = copy.deepcopy(env)
        expected = waited.step(0)
        for action, name in enumerate(env.action_names[1:], 1):
            tried = copy.deepcopy(env)
            step = tried.step(action)
            pairs = zip(look(tried).units, look(waited).units, strict=True)
            moved = [unit.kind for unit, otherwise in pairs if unit != otherwise]
            assert step[4]["events"]["order_refused"] != info["action_mask"][action]
            if info["action_mask"][action]:
                assert moved == [name.split()[0]]
            else:
                step[4]["events"]["order_refused"] = 0
                assert_same(step, expected)
    assert minute >= 40


def test_a_structure_where_the_map_has_no_data_is_no_target():
    fuel = np.full((20, 20), GRASS)
    fuel[10, 12] = 0
    env = incident(
        land_of(fuel), (10, 10), structures=[(10, 12)], fleet={"crew": 1}, actions="tactical"
    )
    assert not env.action_masks()[env.action_names.index("crew protect structure_1")]


def test_the_grid_mask_allows_each_unit_and_mission_that_some_order_can_use():
    env = incident(field(8), (15, 15), fleet={"engine": 1, "dozer": 1})
    units, missions, rows, columns = env.action_masks()
    assert units.tolist() == [1, 1, 1] and rows.all() and columns.all()
    assert np.compress(missions, MISSION_NAMES).tolist() == ["attack", "protect", "line"]
    order(env, "line", (5, 5), unit=2)
    missions = env.action_masks()[1]
    assert np.compress(missions, MISSION_NAMES).tolist() == ["attack", "protect", "recall"]
    order(env, "recall", unit=2)
    assert env.action_masks()[0].tolist() == [1, 1, 0]
    assert np.asarray(env.action_masks()).shape == (env.action_space.nvec.sum(),)


@pytest.mark.parametrize("mission", ["line", "burn out", "recall"])
def test_a_grid_order_that_a_unit_cannot_take_is_a_reported_wait(mission):
    env, waiting = (incident(field(), (15, 15), fleet={"engine": 1}) for _ in range(2))
    step = order(env, mission, (5, 5))
    assert step[4]["events"]["order_refused"] == 1
    step[4]["events"]["order_refused"] = 0
    assert_same([step, *wait(env, 20)], [waiting.step(WAIT), *wait(waiting, 20)])
