from itertools import groupby, pairwise

import numpy as np
import pytest

from backburn.wildfire.land.scenario import STANDARD_CLASSES
from tests.wildfire.incidents import (
    BARREN,
    BRUSH,
    GRASS,
    LAKE,
    in_phase,
    incident,
    land_of,
    look,
    minute_when,
    order,
    play,
    preset,
    smouldering,
    total,
    wait,
    watch,
)

GROUND_UNITS = ("crew", "engine", "dozer")
MEADOW = np.full((30, 60), GRASS)
FAR = (1, 50)


def minutes_to_arrive(kind, fuel=MEADOW, **arguments):
    env = smouldering(fuel, fleet={kind: 1}, **arguments)
    order(env, "protect", FAR)
    return minute_when(env, in_phase("operate"), within=200)


@pytest.mark.slow
@pytest.mark.parametrize("kind", STANDARD_CLASSES)
def test_each_unit_prepares_travels_operates_and_returns_at_a_cost(kind):
    env = smouldering(MEADOW, fleet={kind: 1})
    order(env, "protect", (1, 30))
    scenes = list(watch(env, 260))
    phases = [phase for phase, _ in groupby(scene.units[0].phase for scene in scenes)]
    assert phases == ["prepare", "travel", "operate", "return", "ready"][kind == "smokejumpers" :]
    assert scenes[-1].units[0].cell == scenes[-1].bases[0]
    for before, after in pairwise(scenes):
        assert (after.cost > before.cost) == (before.units[0].phase != "ready")


@pytest.mark.parametrize(("kind", "minutes"), [("crew", 10), ("dozer", 15), ("smokejumpers", 2)])
def test_preparing_takes_the_stated_time(kind, minutes):
    env = smouldering(MEADOW, fleet={kind: 1})
    order(env, "protect", FAR)
    assert minute_when(env, in_phase("travel")) == minutes


def test_a_crew_walks_at_a_walking_pace():
    metres_per_minute = 30 * 49 / (minutes_to_arrive("crew") - 10)
    assert 2 < metres_per_minute * 0.06 < 5


@pytest.mark.parametrize("kind", GROUND_UNITS)
def test_a_road_is_faster_than_grass_and_grass_than_brush(kind):
    roads = np.zeros(MEADOW.shape, bool)
    roads[1] = True
    by_road, by_grass = minutes_to_arrive(kind, roads=roads), minutes_to_arrive(kind)
    assert by_road < by_grass < minutes_to_arrive(kind, np.full(MEADOW.shape, BRUSH)) < np.inf


@pytest.mark.parametrize("kind", STANDARD_CLASSES)
@pytest.mark.parametrize("slant", [0, 1])
def test_a_river_stops_all_but_those_who_fly(kind, slant):
    fuel = MEADOW.copy()
    fuel[np.arange(30), 40 - slant * np.arange(30)] = LAKE
    assert np.isinf(minutes_to_arrive(kind, fuel)) == (kind in GROUND_UNITS)


def test_a_crew_goes_round_a_lake_or_over_a_bridge():
    fuel, bridge = MEADOW.copy(), np.zeros(MEADOW.shape, bool)
    fuel[:20, 25], bridge[1, 25] = LAKE, True
    assert minutes_to_arrive("crew", fuel, roads=bridge) + 5 < minutes_to_arrive("crew", fuel) < 200


def test_a_unit_with_no_way_through_says_so_and_stands_down():
    fuel = MEADOW.copy()
    fuel[:, 25] = LAKE
    env = smouldering(fuel, fleet={"crew": 1})
    order(env, "protect", FAR)
    assert total(wait(env, 120), "events", "route_blocked") > 0
    assert look(env).units[0].phase == "ready"


@pytest.mark.parametrize(("kind", "climbs"), [("crew", True), ("engine", False), ("dozer", False)])
def test_only_people_climb_a_steep_bank(kind, climbs):
    bank = 30 * 0.8 * np.clip(np.arange(60) - 20, 0, 5)
    assert np.isfinite(minutes_to_arrive(kind, elevation=bank)) == climbs


def test_an_engine_gets_home_to_a_base_on_steep_ground():
    fuel, slope = MEADOW.copy(), np.zeros(MEADOW.shape)
    fuel[-5:, -5:], slope[1, 1] = 8, 0.5
    land = land_of(fuel, slope=slope, aspect=0 * slope)
    env = incident(land, (28, 58), fleet={"engine": 1})
    order(env, "protect", (15, 15))
    assert minute_when(env, in_phase("ready")) < 120


def test_a_crew_finds_its_way_home_by_a_long_detour():
    """It crosses a river by a ford of timber, which then burns behind it for hours."""
    fuel = np.full((60, 60), BARREN)
    fuel[:55, 30], fuel[5, 30], fuel[6, 30] = LAKE, 13, 5
    fuel[-3:, -3:] = 181
    land = land_of(fuel)
    ignitions = [(6, 30), (58, 58)]
    env = incident(land, None, ignitions=ignitions, fleet={"crew": 1}, bases=[(4, 28)])
    order(env, "protect", (4, 38))
    minute_when(env, lambda scene: scene.burning[5, 30])
    assert look(env).units[0].cell[1] > 30
    order(env, "recall")
    minute_when(env, in_phase("ready"))
    assert look(env).units[0].phase == "ready" and look(env).burning[5, 30]


def test_a_crew_waits_for_a_burning_pass_to_cool():
    fuel = np.full((30, 30), BARREN)
    fuel[:, 10], fuel[15, 10], fuel[-3:, -3:] = LAKE, 10, 8
    env = incident(land_of(fuel), None, ignitions=[(15, 10), (28, 28)], fleet={"crew": 1})
    for scene in watch(env, 250):
        if scene.units[0].phase == "ready":
            order(env, "protect", (15, 25))
        if scene.units[0].cell[1] >= 10:
            break
    assert scene.units[0].cell[1] >= 10
    assert not scene.burning[15, 10]


def test_in_random_play_no_ground_unit_walks_into_water_or_flames():
    env, moves = preset("Hard", observation="features"), 0
    for seed in range(4):
        for before, after in pairwise(look(env) for _ in play(env, "random", seed)):
            for was, unit in zip(before.units, after.units, strict=True):
                if unit.kind in GROUND_UNITS and unit.cell not in (was.cell, after.bases[0]):
                    moves += 1
                    assert after.fuel[unit.cell] != LAKE or after.roads[unit.cell]
                    assert not (before.burning[unit.cell] and after.burning[unit.cell])
    assert moves > 50


def test_a_recalled_unit_leaves_its_work_and_can_be_sent_again():
    env = smouldering(MEADOW, fleet={"crew": 1})
    order(env, "line", (15, 15))
    minute_when(env, lambda scene: scene.line.sum() == 2)
    order(env, "recall")
    left = look(env).minute
    assert 14 <= minute_when(env, in_phase("ready")) - left < 40
    assert look(env).line.sum() == 2
    assert not order(env, "line", (15, 15))[4]["events"]["order_refused"]


def test_each_class_is_dealt_round_the_bases_and_the_nearest_unit_goes():
    env = smouldering(MEADOW, fleet={"crew": 2}, bases=[(1, 1), (20, 50)], actions="tactical")
    env.step(env.action_names.index("crew attack head"))
    assert {unit.cell: unit.phase for unit in look(env).units} == {
        (1, 1): "ready",
        (20, 50): "prepare",
    }
