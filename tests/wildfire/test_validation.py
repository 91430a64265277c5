"""Quick versions of docs/results/validation.md, and fires with arrival times in closed form."""

import math
from dataclasses import replace

import numpy as np
import pytest

from backburn.wildfire import Landscape, Weather, simulate, surface_fire
from benchmarks.truth import crown, ellipse, fires, flammap, halving, patches, search

CELL = fires.CELL_SIZE
CALM = fires.steady(0.0, 0.0)


def burn(land, sky, ignition, minutes=100_000):
    return simulate(land, sky, [ignition], minutes, airflow=False, spotting=False)


def calm_rate(fuel):
    return surface_fire(fuel, fires.MOISTURE).spread_rate


@pytest.mark.parametrize("as_readings", [False, True])
@pytest.mark.parametrize("ratio", [1.5, 4.0])
def test_the_fire_is_the_ellipse_at_every_angle_to_the_grid(ratio, as_readings):
    # One angle of each kind that the grid's symmetry leaves, taken from different octants.
    for wind_from in (0.0, 97.5, 195.0, 22.5, 300.0, 142.5, 225.0):
        fire = ellipse.steady_wind(ratio, wind_from, as_readings=as_readings)
        assert fire.iou >= 0.96 and abs(fire.head_error) <= 0.02, wind_from


def test_the_fire_is_a_circle_in_calm_air():
    assert ellipse.steady_wind(1.0, 0.0, run=60).iou >= 0.98


@pytest.mark.parametrize("fuel", [ellipse.GRASS, ellipse.LITTER])
def test_a_turning_wind_burns_the_sum_of_its_ellipses(fuel):
    fire = ellipse.turning_wind(2.0, 250.0, 90.0, fuel=fuel, run=80)
    assert fire.iou >= 0.95 and abs(fire.area_error) <= 0.04


def test_halving_the_cell_or_the_tick_hardly_changes_the_area():
    for sky, fire in halving.on_grass().items():
        assert abs(fire.change_with_half_cell()) < 0.05, sky
        assert abs(fire.change_with_half_tick()) < 0.05, sky
    assert fire.change_with_half_tick() != 0.0  # so the tick was really changed


def test_fire_refracts_between_two_fuels_by_the_quickest_way():
    fuel = np.full((81, 81), 102)
    fuel[:, 40:] = 183
    arrival = burn(fires.flat(fuel), CALM, (10, 10))
    crossings = np.linspace(0, 80, 4001)
    for row, column in ((10, 60), (40, 45), (70, 42), (70, 60)):
        minutes = np.hypot(crossings - 10, 29.5) / calm_rate(102)
        minutes += np.hypot(row - crossings, column - 39.5) / calm_rate(183)
        assert arrival[row, column] == pytest.approx(CELL * minutes.min(), rel=0.02)


def test_fire_goes_round_the_end_of_a_wall():
    fuel = np.full((81, 81), 102)
    fuel[:60, 40] = 99
    arrival = burn(fires.flat(fuel), CALM, (15, 15))
    for row, column in ((15, 65), (5, 45), (45, 70)):
        cells = math.hypot(44.5, 24.5) + 1.0 + math.hypot(59.5 - row, column - 40.5)
        assert arrival[row, column] == pytest.approx(CELL * cells / calm_rate(102), rel=0.02)


def test_the_rate_up_a_slope_is_along_the_ground():
    rise = 0.5
    elevation = np.tile(CELL * rise * np.arange(60.0), (21, 1))
    land = Landscape(fuel=np.full((21, 60), 102), elevation=elevation, cell_size=CELL)
    rate = surface_fire(102, fires.MOISTURE, slope=rise).spread_rate
    minutes = 50 * CELL * math.hypot(1.0, rise) / rate
    assert burn(land, CALM, (10, 5))[10, 55] == pytest.approx(minutes, rel=0.005)


@pytest.mark.slow
def test_the_brute_force_search_finds_the_ellipse_and_respects_a_diagonal_wall():
    fuel = np.full((21, 21), 102)
    fuel[np.arange(21), np.arange(21)] = 99
    arrival = search.least_time(search.Ellipses.on_flat(fires.flat(fuel), 2.0, 270.0), (3, 8), 1e9)
    rate = surface_fire(102, fires.MOISTURE, 2.0).spread_rate
    assert arrival[3, 20] == pytest.approx(12 * CELL / rate)
    assert (np.isfinite(arrival) == np.triu(np.ones((21, 21), bool), 1)).all()


@pytest.mark.parametrize("as_readings", [False, True])
def test_patchy_ground_burns_as_the_brute_force_search_says(as_readings):
    mix = patches.MIXES["grass and shrub"]
    pair = patches.compare(mix, patch=4, seed=0, side=72, as_readings=as_readings)
    assert pair.sorensen >= 0.95 and abs(pair.lateness) <= 0.03


def head_rate(land, wind):
    arrival = burn(land, Weather.steady(wind=wind, wind_from=270), (20, 5))
    return 30 * CELL / arrival[20, 35]


def test_low_crowns_carry_fire_at_the_rate_of_cruz():
    cruz = 11.02 * 36.0**0.9 * 0.15**0.19 * math.exp(-0.17 * 6.0)  # km/h, kg/m³ and %
    assert head_rate(crown.timber(0.5, side=41), 10.0) == pytest.approx(cruz, rel=0.01)


def test_high_crowns_only_shelter_the_surface_from_the_wind():
    stand = crown.timber(10.0, side=41)
    height, fill = 20.0 / 0.3048, 0.6 * math.pi / 12
    under = 0.555 / (math.sqrt(fill * height) * math.log((20 + 0.36 * height) / (0.13 * height)))
    in_open = 1.83 / math.log(20.36 / 0.13)  # this fuel is 1 ft deep
    for land, share in ((stand, under), (fires.flat(stand.fuel), in_open)):
        expected = surface_fire(165, midflame_wind=share * 10.0 / 1.15).spread_rate
        assert head_rate(land, 10.0) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("wind_from", [0.0, 90.0])
def test_crowning_takes_no_ground_from_a_fire_that_runs_uphill(wind_from):
    stand, sky = crown.timber(1.5, slope=0.5, side=61), Weather.steady(wind=4, wind_from=wind_from)
    surface = np.isfinite(burn(replace(stand, canopy_bulk_density=None), sky, (30, 30), 300))
    assert np.isfinite(burn(stand, sky, (30, 30), 300))[surface].mean() >= 0.95


@pytest.mark.slow
def test_rate_flame_and_type_are_those_of_flammap(shared):
    ours, theirs = flammap.by_backburn(shared), flammap.by_flammap(shared)
    assert ((ours.rate > 0) == (theirs.rate > 0)).all()
    surface = (theirs.rate > 0) & ~theirs.crowning
    assert surface.sum() == 220_846
    np.testing.assert_allclose(ours.rate[surface], theirs.rate[surface], rtol=0.003)
    np.testing.assert_allclose(ours.flame_length[surface], theirs.flame_length[surface], rtol=0.003)
    closed = Landscape.read(shared / "landscapes/worcester").canopy_cover > 0.4
    assert (ours.crowning == (theirs.crowning & closed)).all()
