"""Flames cross a narrow break, and embers outlast a shower."""

import numpy as np
import pytest

from backburn.wildfire import Weather, free_burn, simulate, surface_fire
from backburn.wildfire.physics.free_burn import prepare, run
from tests.wildfire.incidents import BARREN, CHAPARRAL, GRASS, field, land_of, readings

MOISTURE = (0.05, 0.06, 0.07, 0.6, 0.9)
STILL = {"airflow": False, "spotting": False}


def sky(wind, wind_from=270):
    return Weather.steady(midflame_wind=wind, wind_from=wind_from, moisture=MOISTURE)


def flame(fuel, wind):
    return surface_fire(fuel, moisture=MOISTURE, midflame_wind=wind).flame_length


def crosses_road(fuel, weather, width, roads=None):
    if roads is None:
        roads = np.zeros((41, 41), bool)
        roads[:, 25] = True
    land = field(fuel, (41, 41), roads=roads)
    memory = prepare(land, weather, [(20, 5)], 3000, breaching=True, road_width=width, **STILL)
    return np.isfinite(run(memory)[20, 38])


@pytest.mark.parametrize(("fuel", "wind"), [(GRASS, 1), (GRASS, 3), (CHAPARRAL, 2), (165, 2)])
def test_a_road_holds_if_it_is_one_and_a_half_flames_wide(fuel, wind):
    needed = 1.5 * flame(fuel, wind)
    assert crosses_road(fuel, sky(wind), 0.97 * needed)
    assert not crosses_road(fuel, sky(wind), 1.03 * needed)


def test_the_same_holds_on_the_grid_s_diagonal():
    roads, needed = np.eye(41, k=5, dtype=bool), 1.5 * flame(CHAPARRAL, 2)
    assert crosses_road(CHAPARRAL, sky(2, 225), 0.8 * needed, roads)
    assert not crosses_road(CHAPARRAL, sky(2, 225), 1.03 * needed, roads)


def test_a_road_that_the_head_would_cross_holds_a_flank():
    assert not crosses_road(CHAPARRAL, sky(2, 180), 1.5 * flame(CHAPARRAL, 2) * 0.7)


@pytest.mark.parametrize(("cells", "crossed"), [(2, True), (3, False)])
def test_bare_ground_is_a_break_as_wide_as_its_cells(cells, crossed):
    size = 1.5 * flame(CHAPARRAL, 3) / 2.5
    fuel = np.full((21, 60), CHAPARRAL)
    fuel[:, 30 : 30 + cells] = BARREN
    burn = land_of(fuel, size), sky(3), [(10, 5)], 300
    assert np.isfinite(free_burn(*burn, **STILL).arrival[10, 50]) == crossed
    assert np.isinf(free_burn(*burn, breaching=False, **STILL).arrival[10, 50])


def test_a_fire_can_start_on_a_road():
    land = field(GRASS, roads=np.eye(30, dtype=bool))
    assert np.isfinite(free_burn(land, sky(1), [(15, 15)], 60).arrival).sum() > 10


SHOWER = readings([0, 119, 120, 240, 241, 2000], rain=[0, 0, 2, 2, 0, 0], wind=3)


def wakes(fuel, **keywords):
    arrival = free_burn(field(fuel, (80, 80)), SHOWER, [(40, 10)], 1500, **keywords).arrival
    return (np.isfinite(arrival) & (arrival > 400)).any()


def test_a_timber_fire_wakes_after_a_shower_of_4_mm_and_a_grass_fire_does_not():
    assert wakes(10) and not wakes(10, holdover=False) and not wakes(102)
    arrival = simulate(field(10, (80, 80)), SHOWER, [(40, 10)], 1500)
    assert arrival[np.isfinite(arrival)].max() < 400


def test_it_does_not_outlast_days_of_rain():
    rain = readings([0, 119, 120, 4000, 4001, 9000], rain=[0, 0, 2, 2, 0, 0], wind=3)
    arrival = free_burn(field(10, (80, 80)), rain, [(40, 10)], 8000).arrival
    assert arrival[np.isfinite(arrival)].max() < 400
