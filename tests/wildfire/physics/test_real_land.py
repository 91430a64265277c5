"""The physics that real land needs: terrain's wind, true north, days of rain, and crown runs."""

import math
import warnings
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rasterio.warp import transform

import backburn  # noqa: F401
from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire import Landscape, Weather, free_burn, simulate, surface_fire, terrain_wind
from backburn.wildfire.land.relief import aspect_turn

pytestmark = pytest.mark.filterwarnings("ignore::backburn.kit.errors.InputWarning")

CASES = Path(__file__).parents[1] / "land/cases"
STILL = {"airflow": False, "spotting": False}
ROW, COLUMN = np.indices((64, 64))
HILL = 150 * np.exp(-((ROW - 32) ** 2 + (COLUMN - 32) ** 2) / 100)


def ground(elevation=0.0, fuel=102, **layers):
    shape = np.shape(elevation) or (64, 64)
    return Landscape(fuel=np.full(shape, fuel), elevation=elevation, cell_size=30, **layers)


def california(**layers):
    return ground(crs="EPSG:5070", transform=(30, 0, -2_084_000, 0, -30, 1_504_000), **layers)


def true_heading(land, arrival):
    """From the middle to the burned cells' centre, by longitude and latitude."""
    rows, columns = np.nonzero(np.isfinite(arrival))
    a, _, x, _, e, y = land.transform
    xs, ys = x + a * np.array([32, columns.mean()]), y + e * np.array([32, rows.mean()])
    longitude, latitude = transform(land.crs, "EPSG:4326", xs, ys)
    east = (longitude[1] - longitude[0]) * math.cos(math.radians(latitude[0]))
    return math.degrees(math.atan2(east, latitude[1] - latitude[0]))


def test_level_ground_leaves_the_wind_alone():
    speed, wind_from = terrain_wind(ground(700.0), wind=6, wind_from=210)
    assert speed == pytest.approx(6) and wind_from == pytest.approx(210)


def test_low_waves_speed_the_wind_as_potential_flow_says():
    """By k h times the wind's profile, averaged upward with the weight exp(-k z)."""
    number, height = 2 * math.pi / 1920, 10.0
    waves = np.tile(height * np.cos(number * 30 * np.arange(640)), (4, 1))
    speed, _ = terrain_wind(ground(waves), wind=1, wind_from=270)
    up = np.arange(0.5, 5000)
    profile = np.log(np.minimum(up, 500) / 0.03) / math.log(10 / 0.03)
    gain = number * height * np.average(profile, weights=np.exp(-number * up))
    assert (speed[2, 320] - speed[2, 352]) / 2 == pytest.approx(gain, rel=0.06)
    assert terrain_wind(ground(waves), 1, 0)[0] == pytest.approx(1, abs=1e-3)


@settings(max_examples=10)
@given(st.floats(0, 360), st.floats(0.1, 40))
def test_turning_the_land_turns_its_wind(wind_from, wind):
    lopsided = HILL + 60 * np.exp(-((ROW - 20) ** 2) / 60 - (COLUMN - 45) ** 2 / 20)
    speed, direction = terrain_wind(ground(lopsided), 1, wind_from)
    turned_speed, turned = terrain_wind(ground(np.rot90(lopsided)), wind, wind_from - 90)
    np.testing.assert_allclose(np.rot90(speed) * wind, turned_speed, rtol=0.01)
    assert np.abs((np.rot90(direction) - turned + 90) % 360 - 180).max() < 1


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 2)])
def test_any_map_has_a_wind(shape):
    cliffs = 400 * np.random.default_rng(0).random(shape)
    assert np.isfinite(terrain_wind(ground(cliffs), 5, 30)).all()


def test_a_bad_wind_is_refused():
    with pytest.raises(InputError, match="wind"):
        terrain_wind(ground(), -1, 0)


@pytest.mark.slow
def test_the_wind_is_near_what_masts_measured_and_windninja_found(shared):
    pytest.importorskip("matplotlib")
    from benchmarks.real_fires.wind import at_masts, beside_windninja, rms

    ours, measured = at_masts(shared, "Askervein Hill")
    assert rms(ours - measured) <= 2.0
    ours, measured = at_masts(shared, "Big Southern Butte")
    assert rms(ours - measured) <= rms(8.3 - measured)
    assert min(beside_windninja(shared, bearing)[0] for bearing in (240, 270, 360)) >= 0.85


def test_a_fire_on_a_crest_runs_in_the_crests_wind():
    land = ground(HILL)
    speed = terrain_wind(land, 5, 270)[0][32, 32]
    steered = free_burn(land, Weather.steady(wind=5), [(32, 32)], 1, **STILL)
    told = free_burn(land, Weather.steady(wind=speed), [(32, 32)], 1, terrain_wind=False, **STILL)
    assert speed > 6.5
    assert steered.spread_rate[32, 32] == pytest.approx(told.spread_rate[32, 32], rel=1e-3)


def test_a_west_wind_drives_fire_due_east_unless_north_is_the_grids():
    land, sky = california(), Weather.steady(wind=6, wind_from=270)
    fire = free_burn(land, sky, [(32, 32)], 60, **STILL)
    assert true_heading(land, fire.arrival) == pytest.approx(90, abs=1.5)
    with pytest.warns(InputWarning, match="true north is 14° clockwise"):
        as_released = simulate(land, sky, [(32, 32)], 60, **STILL)
    assert true_heading(land, as_released) == pytest.approx(76, abs=1.5)


@pytest.mark.slow
@pytest.mark.parametrize(("version", "heading"), [("v0", 76), ("v1", 90)])
def test_so_it_does_in_the_environment(version, heading):
    land, sky = california(), Weather.steady(wind=6, wind_from=270)
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        env = gym.make(
            f"backburn/Wildfire-{version}",
            landscape=land,
            weather=sky,
            ignitions=[(32, 32)],
            airflow=False,
        ).unwrapped
    assert any("true north" in str(each.message) for each in said) == (version == "v0")
    env.reset(seed=0)
    while env.step(0)[4]["minute"] < 60:
        pass
    assert true_heading(land, env.true_state().arrival) == pytest.approx(heading, abs=2)


def test_an_aspect_layer_that_counts_from_another_north_is_turned_to_the_grid():
    land = california(elevation=HILL * 2)
    skewed = replace(land, aspect=land.aspect - 14)
    assert aspect_turn(skewed.aspect, land.elevation, 30) == 14
    assert (
        aspect_turn(np.random.default_rng(0).uniform(0, 360, HILL.shape), land.elevation, 30) == 0
    )
    first, second = (
        free_burn(each, Weather.steady(), [(22, 32)], 120).arrival for each in (land, skewed)
    )
    np.testing.assert_allclose(first, second, rtol=1e-3)


def timber_rate(name, **physics):
    sky = Weather.read(CASES / name, start="2025-08-12 13:00")
    return free_burn(ground(fuel=165), sky, [(9, 9)], 1, **STILL, **physics).spread_rate[9, 9]


def test_heavy_fuel_remembers_rain_for_longer_than_a_day():
    assert timber_rate("soaked_76mm.wxs") < 0.995 * timber_rate("dry.wxs")
    assert timber_rate("soaked_76mm.wxs", rain_memory=False) == timber_rate(
        "dry.wxs", rain_memory=False
    )


def test_what_it_remembers_follows_each_classs_lag():
    """Ten hours of soaking, and then thirty at an equilibrium that Simard's formula gives."""
    minutes = np.array([-9000, -2400.5, -2399.5, -1800.5, -1799.5, 60])
    air = {"temperature": 20, "humidity": 0.3, "wind": 0, "wind_from": 0, "cloud": 1}
    sky = Weather(minutes=minutes, rain=[0, 0, 9, 9, 0, 0], start=Weather.steady().start, **air)
    dry = 0.01 * (2.22749 + 0.160107 * 30 - 0.014784 * 68)
    left = [(1 - math.exp(-10 / lag)) * math.exp(-30.17 / lag) for lag in (1, 10, 100)]
    moisture = (*(dry + (0.6 - dry) * share for share in left), 0.6, 0.9)
    rate = free_burn(ground(fuel=13), sky, [(9, 9)], 1, **STILL).spread_rate[9, 9]
    assert rate == pytest.approx(surface_fire(13, moisture).spread_rate, rel=2e-3)
    assert rate < 0.98 * surface_fire(13, (dry, dry, dry, 0.6, 0.9)).spread_rate


def test_a_fire_holds_over_through_a_shower():
    sky = Weather.read(CASES / "shower_4mm.wxs", start="2025-08-12 13:00")
    last = [
        free_burn(ground(fuel=165), sky, [(32, 5)], 2880, holdover=on).arrival
        for on in (False, True)
    ]
    assert last[0][np.isfinite(last[0])].max() < 1200 < 1440 < last[1][np.isfinite(last[1])].max()


def test_assumed_live_moisture_is_said_and_a_given_one_is_used():
    sky, land = Weather.read(CASES / "dry.wxs", start="2025-08-12 13:00"), ground(fuel=122)
    with pytest.warns(InputWarning, match="live fuel moisture is taken as 60% in herbs"):
        assumed = free_burn(land, sky, [(9, 9)], 1)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        cured = free_burn(land, replace(sky, live_moisture=(0.3, 0.6)), [(9, 9)], 1)
        free_burn(ground(fuel=1), sky, [(9, 9)], 1)
    assert cured.spread_rate.max() > 1.2 * assumed.spread_rate.max()


def test_a_cover_with_no_height_shelters_as_a_stand_does():
    sky = Weather.steady(wind=6)
    with pytest.warns(InputWarning, match="taken as 15 m tall"):
        assumed = free_burn(ground(canopy_cover=0.5), sky, [(9, 9)], 30)
    told = free_burn(ground(canopy_cover=0.5, canopy_height=15), sky, [(9, 9)], 30)
    np.testing.assert_array_equal(assumed.arrival, told.arrival)


def test_a_burn_has_the_behaviour_of_the_head_and_the_heel():
    fire = free_burn(ground(), Weather.steady(midflame_wind=2), [(32, 20)], 150, **STILL)
    head = surface_fire(102, midflame_wind=2)
    assert fire.spread_rate[32, 30] == pytest.approx(head.spread_rate, rel=1e-3)
    assert fire.intensity[32, 30] == pytest.approx(head.intensity, rel=1e-3)
    assert fire.flame_length[32, 30] == pytest.approx(head.flame_length, rel=1e-3)
    assert fire.spread_rate[32, 19] == pytest.approx(30 / fire.arrival[32, 19], rel=1e-3)
    assert not fire.crowned.any()
    np.testing.assert_array_equal(fire.flame_length > 0, np.isfinite(fire.arrival))


def test_a_head_that_crowns_runs_at_cruzs_rate_while_its_heel_stays_on_the_ground():
    canopy = {"canopy_cover": 0.6, "canopy_height": 20, "canopy_base_height": 1.8}
    land = ground(fuel=165, canopy_bulk_density=0.15, **canopy)
    full, limited = (
        free_burn(land, Weather.steady(wind=8), [(32, 5)], 400, full_crown_rate=on, **STILL)
        for on in (True, False)
    )
    cruz = 11.02 * (8 * 3.6) ** 0.9 * 0.15**0.19 * math.exp(-0.17 * 6)
    assert 30 * 20 / full.arrival[32, 25] == pytest.approx(cruz, rel=0.01)
    assert limited.spread_rate.max() < cruz / 5
    assert full.crowned[32, 25] and np.isfinite(full.arrival[32, 4]) and not full.crowned[32, 4]
    assert full.flame_length[32, 4] < 2 < 8 < full.flame_length[32, 25]
