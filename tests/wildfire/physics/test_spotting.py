import numpy as np
import pytest

from backburn.wildfire import Weather, simulate, surface_fire
from tests.wildfire.incidents import BARREN, CHAPARRAL, incident, land_of, look, total, wait

DRY = (0.03, 0.04, 0.05, 0.5, 0.7)


def divided(fuel):
    codes = np.full((60, 90), fuel)
    codes[:, 45] = BARREN
    return land_of(codes)


def burn(fuel=CHAPARRAL, km_per_hour=45.0, seed=0, ignition=(30, 5), **options):
    sky = Weather.steady(wind=km_per_hour / 3.6, wind_from=270, moisture=DRY)
    return simulate(divided(fuel), sky, [ignition], 3000, seed=seed, **options)


def crossings(**arguments):
    return sum(np.isfinite(burn(seed=seed, **arguments)[:, 46:]).any() for seed in range(4))


def test_embers_fly_only_above_the_threshold_of_wind():
    assert crossings(km_per_hour=28.7) == 0
    assert crossings(km_per_hour=28.9) == 4


def test_a_mild_fire_throws_none_in_any_wind():
    assert surface_fire(8, DRY, midflame_wind=6).intensity < 300
    assert np.isfinite(burn(fuel=8)[30, 44])
    assert crossings(fuel=8) == 0


def test_spotting_can_be_turned_off():
    assert crossings(spotting=False) == 0


def test_embers_do_not_fly_upwind():
    arrival = burn(ignition=(30, 47))
    assert np.isfinite(arrival[30, 46])
    assert np.isinf(arrival[:, :45]).all()


def test_the_seed_decides_where_they_land():
    np.testing.assert_array_equal(burn(seed=1), burn(seed=1))
    assert (burn(seed=1) != burn(seed=2)).any()


@pytest.mark.parametrize("spotting", [True, False])
def test_a_spot_fire_is_reported_and_becomes_a_target(spotting):
    sky = Weather.steady(wind=12, moisture=DRY)
    env = incident(divided(CHAPARRAL), (30, 5), weather=sky, spotting=spotting)
    steps = wait(env, 60)
    seen = max(step[0][env.feature_names.index("spot_present")] for step in steps)
    assert (total(steps, "events", "spot_fire") > 0) == bool(seen) == spotting
    assert np.isfinite(look(env).arrival[:, 46:]).any() == spotting
