import numpy as np
import pytest

from backburn.wildfire import Weather
from tests.wildfire.incidents import (
    BARREN,
    CALM,
    CHAPARRAL,
    GRASS,
    field,
    incident,
    land_of,
    look,
    minute_when,
    order,
    smouldering,
    wait,
    watch,
)

MEADOW = np.full((40, 40), GRASS)


def minutes_treated(kind, layer):
    env = smouldering(MEADOW, fleet={kind: 1})
    order(env, "protect", (8, 8))
    dropped = minute_when(env, lambda scene: getattr(scene, layer).any())
    return minute_when(env, lambda scene: not getattr(scene, layer).any()) - dropped


def test_water_dries_within_tens_of_minutes():
    assert 15 <= minutes_treated("helicopter", "wet_minutes") <= 75


def test_retardant_lasts_four_to_five_hours():
    assert 240 <= minutes_treated("tanker", "retardant_minutes") <= 300


def strip_fire(kind, target, weather=CALM, fuel=GRASS, length=40):
    """A fire that runs east along a strip one cell wide, and one drop in its way."""
    codes = np.full((9, length), BARREN)
    codes[4, 1:-1], codes[7, 1:4] = fuel, 181  # the litter keeps the episode open
    env = incident(
        land_of(codes), None, ignitions=[(4, 1), (7, 1)], weather=weather, fleet={kind: 1}
    )
    order(env, "line" if kind == "tanker" else "protect", (4, target))
    return env


@pytest.mark.parametrize(("column", "stops"), [(7, True), (22, False)])
def test_retardant_stops_a_fire_that_comes_before_it_fades(column, stops):
    env = strip_fire("tanker", column)
    wait(env, 590)
    arrival = look(env).arrival[4]
    assert np.isfinite(arrival[column - 1])
    assert np.isinf(arrival[column + 1]) == stops


def test_retardant_decays_faster_beside_fire():
    env = strip_fire("tanker", 8, Weather.steady(midflame_wind=0.7))
    wait(env, 110)
    left = look(env).retardant_minutes[:, 8]
    assert left[4] < left[3] == left[5]


def test_a_drop_on_the_front_stops_low_flames_but_not_tall_ones():
    def share_burned(fuel, wind, length):
        sky = Weather.steady(midflame_wind=wind)
        codes = np.full((3, length), BARREN)
        codes[1, 1:-1] = fuel
        env = incident(land_of(codes, 60.0), (1, 1), weather=sky, fleet={"helicopter": 1})
        order(env, "attack", (1, 3))
        drops = sum(step[4]["events"]["drop"] for step in wait(env))
        assert drops > 0
        return np.isfinite(look(env).arrival[1, 1:-1]).mean()

    assert share_burned(GRASS, 0.8, 30) < 0.3
    assert share_burned(CHAPARRAL, 1.5, 30) == 1


def test_a_tanker_drops_one_costly_load_and_takes_half_an_hour_to_return():
    env = smouldering(MEADOW, fleet={"tanker": 1})
    order(env, "line", (15, 15))
    scenes = list(watch(env, 120))
    assert sum(scene.units[0].phase == "return" for scene in scenes) == 30
    assert 8 <= (scenes[-1].retardant_minutes > 0).sum() <= 20  # a few hundred metres
    assert scenes[-1].cost > 10_000


@pytest.mark.parametrize("kind", ["helicopter", "tanker", "smokejumpers"])
def test_a_gale_grounds_whatever_flies(kind):
    for wind, flies in ((5, True), (25, False)):
        env = incident(field(8), (15, 15), weather=Weather.steady(wind=wind), fleet={kind: 1})
        assert env.action_masks()[0][1] == flies
        assert order(env, "attack", (15, 15))[4]["events"]["order_refused"] != flies


def test_a_helicopter_fills_at_base_when_the_lake_is_further():
    def drops(lake):
        fuel = np.full((30, 200), GRASS)
        fuel[:, -1] = 98 if lake else GRASS
        ring = [(row, 20) for row in range(5, 25)]
        env = incident(land_of(fuel), None, ignitions=ring, fleet={"helicopter": 1})
        order(env, "attack", (15, 20))
        return [step[4]["events"]["drop"] for step in wait(env, 80)]

    assert drops(lake=True) == drops(lake=False)
    assert sum(drops(lake=True)) > 3
