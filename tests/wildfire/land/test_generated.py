"""The country, the weather and the places that a seed makes."""

import numpy as np
import pytest

from backburn.wildfire.env import _mention_chosen
from tests.wildfire.incidents import BARREN, LAKE, field, land_of, look, play, preset


def first_scenes(name, count, **arguments):
    env, scenes = preset(name, observation="features", **arguments), []
    for seed in range(count):
        env.reset(seed=seed)
        scenes.append(look(env))
    return scenes


@pytest.fixture(scope="module")
def scenes():
    return first_scenes("Hard", 100)


@pytest.mark.parametrize(
    ("name", "size"), [("Easy", 15), ("Medium", 20), ("Hard", 25), ("Large", 128)]
)
def test_every_reset_is_a_valid_incident(name, size):
    for scene in first_scenes(name, 20 if name == "Large" else 200):
        burned = np.isfinite(scene.arrival)
        assert scene.shape == (size, size)
        assert burned.any() and np.isfinite(scene.due).any()
        assert burned.sum() == burned[1:-1, 1:-1].sum()
        assert {house.state for house in scene.structures} == {"intact"}
        places = [*scene.bases, *(house.cell for house in scene.structures)]
        assert len(set(places)) == len(places)
        assert not any(burned[cell] or scene.fuel[cell] == LAKE for cell in places)
        assert {(unit.phase, unit.cell) for unit in scene.units} == {("ready", scene.bases[0])}


def test_the_country_is_hills_and_patches_and_not_noise(scenes):
    for scene in scenes:
        height = scene.elevation
        assert np.corrcoef(height[:, 1:].ravel(), height[:, :-1].ravel())[0, 1] > 0.8
    assert np.mean([scene.cover[:, 1:] == scene.cover[:, :-1] for scene in scenes]) > 0.7
    shares = np.bincount(np.ravel([scene.cover for scene in scenes])) / (100 * 25 * 25)
    assert len(shares) == 4 and shares.min() > 0.005
    assert any((scene.fuel == BARREN).any() for scene in scenes)


def test_slopes_are_those_of_the_heights(scenes):
    for scene in scenes[:10]:
        south, east = np.gradient(scene.elevation, scene.cell_size)
        shore = scene.fuel == LAKE
        for axis in (0, 1):
            shore = shore | np.roll(shore, 1, axis) | np.roll(shore, -1, axis)
        np.testing.assert_allclose(scene.rise_east[~shore], east[~shore], atol=0.01)
        np.testing.assert_allclose(scene.rise_south[~shore], south[~shore], atol=0.01)


def test_lakes_are_level_and_lie_lowest(scenes):
    with_lakes = [scene for scene in scenes if (scene.fuel == LAKE).any()]
    assert 30 < len(with_lakes) < 90
    for scene in with_lakes:
        assert (scene.elevation[scene.fuel == LAKE] == scene.elevation.min()).all()


def test_a_road_crosses_each_map_and_the_base_is_mostly_on_one(scenes):
    assert all(s.roads.any(axis=0).all() or s.roads.any(axis=1).all() for s in scenes)
    assert np.mean([scene.roads[scene.bases[0]] for scene in scenes]) > 0.8


def test_places_are_chosen_sensibly_on_given_land():
    fuel = np.full((60, 60), 102)
    fuel[:, :25], fuel[30:, :] = LAKE, BARREN
    for scene in first_scenes("Hard", 10, landscape=land_of(fuel, 100.0)):
        assert np.isfinite(scene.due).any() and scene.structures
        places = [*scene.bases, *(house.cell for house in scene.structures)]
        assert all(fuel[cell] != LAKE for cell in places)


def test_what_the_seed_chooses_is_said_once(caplog):
    _mention_chosen.cache_clear()
    for _ in range(2):
        preset("Hard", landscape=land_of(np.full((60, 60), 102), 100.0))
    assert caplog.text.count("ignitions, bases, structures") == 1


@pytest.fixture(scope="module")
def weather():
    """Each feature by episode and by ten minutes. The fire is in litter, so it outlasts them."""
    land = field(8, (9, 9), cell_size=500.0)
    env = preset(
        "Hard", landscape=land, ignitions=[(4, 4)], observation="features", wait_minutes=10
    )
    days = [[step[0] for step in play(env, "idle", seed)] for seed in range(200)]
    series = dict(zip(env.feature_names, np.moveaxis(days, 2, 0), strict=True))
    for prefix in ("", "forecast_30_", "forecast_60_", "forecast_120_"):
        series[f"{prefix}wind"] = series[f"{prefix}wind_cos"] + 1j * series[f"{prefix}wind_sin"]
    return series


def test_the_heat_peaks_about_seven_tenths_through_with_humidity_against_it(weather):
    hottest = weather["temperature"].argmax(axis=1)
    assert hottest.mean() / (weather["temperature"].shape[1] - 1) == pytest.approx(0.7, abs=0.05)
    assert np.abs(weather["humidity"].argmin(axis=1) - hottest).max() <= 1
    clock = np.arctan2(weather["clock_sin"], weather["clock_cos"]) % (2 * np.pi) * 12 / np.pi
    assert 14 < clock[np.arange(200), hottest].mean() < 16


def test_the_wind_drifts_and_some_days_bring_a_shift(weather):
    turns = np.abs(np.angle(weather["wind"][:, 3:] / weather["wind"][:, :-3])).max(axis=1)
    assert turns.min() > 0.05
    assert 0.3 < (turns > 0.9).mean() < 0.7
    assert np.abs(weather["wind"][:, 0].mean()) < 0.2  # it comes from every side


@pytest.mark.parametrize("quantity", ["wind", "wind_speed", "humidity"])
def test_the_forecast_is_unbiased_and_worse_further_out(weather, quantity):
    spreads = []
    for lead in (30, 60, 120):
        told = weather[f"forecast_{lead}_{quantity}"][:, : -lead // 10]
        came = weather[quantity][:, lead // 10 :]
        error = np.angle(told / came) if quantity == "wind" else told - came
        assert abs(error.mean()) < 0.15 * error.std()
        spreads.append(error.std())
    assert 0 < 1.15 * spreads[0] < spreads[1] < spreads[2] / 1.15


def test_orders_do_not_change_the_weather():
    env, skies = preset("Hard", observation="features"), []
    for policy in ("idle", "random"):
        steps = list(play(env, policy, 1))[:60]
        skies.append([step[0][: env.feature_names.index("area_burned")] for step in steps])
    np.testing.assert_array_equal(*skies)
