"""Indirect attack: lines, roads and burning out."""

import numpy as np
import pytest

from backburn.wildfire import Weather, surface_fire
from backburn.wildfire.land.packing import cell_index
from backburn.wildfire.physics import spread
from tests.wildfire.command.scenes import burned, give, run, told
from tests.wildfire.incidents import BARREN, GRASS, LAKE, field, hidden, land_of

TALL_BRUSH, ROAD = 147, 50
MOISTURE = (0.05, 0.06, 0.07, 0.6, 0.9)
BREEZE = Weather.steady(midflame_wind=1.4, wind_from=270, moisture=MOISTURE)


def road_ahead(fleet, shape=(25, 70), **arguments):
    roads = np.zeros(shape, bool)
    roads[:, ROAD] = True
    land = field(TALL_BRUSH, shape, roads=roads)
    given = {"weather": BREEZE, "bases": [(0, ROAD)], "fleet": fleet} | arguments
    return told(land, (shape[0] // 2, 2), **given)


def is_crossed(env):
    run(env)
    return burned(env)[:, ROAD + 1 :].any()


def test_the_road_alone_is_too_narrow_and_a_dozer_s_pass_makes_it_wide_enough():
    env = road_ahead({"dozer": 1})
    needed = 1.5 * surface_fire(TALL_BRUSH, moisture=MOISTURE, midflame_wind=1.4).flame_length
    assert env.task.road_width < needed < env.task.road_width + env.task.classes["dozer"].line_width
    assert is_crossed(env)
    env = road_ahead({"dozer": 1})
    give(env, "line", (12, ROAD))
    assert not is_crossed(env) and env.true_state().lines[:, ROAD].all()


@pytest.mark.parametrize("kind", ["crew", "engine"])
def test_burning_out_from_it_holds_too(kind):
    env = road_ahead({kind: 1})
    give(env, "burn out", (12, ROAD))
    events = run(env)
    assert events["backfire"] > 5 and events["contained"] and not events["overrun"]
    assert not burned(env)[:, ROAD:].any()


def test_a_burn_out_turns_at_a_junction_and_lights_nothing_beyond_it():
    roads = np.zeros((40, 70), bool)
    roads[:, ROAD] = roads[12] = True
    land = field(TALL_BRUSH, (40, 70), roads=roads)
    env = told(land, (25, 2), weather=Weather.steady(), bases=[(0, ROAD)])
    give(env, "burn out", (18, ROAD))
    run(env, 200)
    assert burned(env)[13, 40:ROAD].all() and not burned(env)[:13].any()


def test_a_line_with_no_anchor_is_outflanked_and_one_between_lakes_is_not():
    def beyond(fuel):
        sky = Weather.steady(midflame_wind=0.7, wind_from=270, moisture=MOISTURE)
        env = told(
            land_of(fuel), (35, 5), weather=sky, bases=[(35, 60)], fleet={"dozer": 1}, minutes=900
        )
        give(env, "line", (35, 40))
        run(env)
        assert env.true_state().lines[25:46, 40].all()
        return burned(env)[:, 42:].any()

    fuel = np.full((70, 70), GRASS)
    assert beyond(fuel)
    fuel[:22, 38:43] = fuel[49:, 38:43] = LAKE
    assert not beyond(fuel)


def test_the_road_the_ridge_and_the_lake_ahead_have_their_names():
    fuel, roads = np.full((61, 90), GRASS), np.zeros((61, 90), bool)
    fuel[25:36, 75:80], roads[:, 60], fuel[0, 0] = LAKE, True, BARREN
    elevation = 60 - 1.5 * np.abs(np.arange(90) - 40.0)
    env = told(land_of(fuel, elevation=elevation, roads=roads), (30, 10), weather=BREEZE)
    run(env, 5)
    names = [name.removeprefix("line ") for name in env.action_names if name.startswith("line")]
    cells = map(env._incidents.place, hidden(env)["places"][-1 - len(names) : -1])
    found = dict(zip(names, cells, strict=True))
    assert found["road_ahead"] == pytest.approx((30, 60), abs=1) and roads[found["road_ahead"]]
    assert found["ridge_ahead"][1] == 40
    assert found["lake"] in ((24, 75), (36, 75))


def test_a_line_follows_a_crest_that_slants():
    rows, columns = np.indices((61, 90))
    crest = 40 + (rows - 30) // 2
    land = land_of(np.full((61, 90), GRASS), elevation=200 - 6.0 * np.abs(columns - crest))
    env = told(land, (30, 2), bases=[(30, 42)], fleet={"dozer": 1})
    give(env, "line", (30, 40))
    run(env, until="no_work")
    lines = env.true_state().lines
    assert lines.sum() > 30 and (columns == crest)[lines].all()


def test_a_torch_at_the_last_minute_does_not_tame_the_head():
    env, beside = road_ahead({"crew": 1}), (12, ROAD - 1)
    run(env, until=lambda env: env.true_state().front[beside])
    index = cell_index(beside, env._incidents.shape)
    before = hidden(env)["cells"][index].copy()
    spread.light_away(env._incidents.memory.world(0), index, -1.0, 0.0)
    assert hidden(env)["cells"][index] == before and is_crossed(env)
