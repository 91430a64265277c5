import numpy as np
import pytest

from backburn.wildfire import Weather
from tests.wildfire.incidents import BARREN, field, hidden, incident, land_of, wait

HEAVY_SLASH = 13


def drafts(env):
    nodes = hidden(env)["nodes"]
    return np.hypot(nodes["draft_x"], nodes["draft_y"])


@pytest.mark.parametrize("cell_size", [50.0, 120.0, 1000.0])
def test_the_field_is_bounded_when_the_whole_map_burns_at_once(cell_size):
    everywhere = np.argwhere(np.ones((40, 40)))[::3]
    land = field(HEAVY_SLASH, (40, 40), cell_size=cell_size)
    env = incident(land, None, ignitions=everywhere, airflow=True, wait_minutes=10)
    strongest = 0.0
    for _ in range(30):
        wait(env, 1)
        strongest = max(strongest, drafts(env).max())
        warmth = hidden(env)["nodes"]["warmth"]
        assert np.isfinite(warmth).all() and warmth.min() >= 0
    assert 1 < strongest * 3.6 <= 4.0001


def test_the_field_decays_when_the_fuel_is_spent():
    fuel = np.full((40, 40), BARREN)
    fuel[5:25, 5:25] = 3
    fuel[-9:, -9:] = 181  # smoulders on, so that the episode does
    ignitions = [*np.argwhere(fuel == 3).tolist(), (35, 35)]
    env = incident(land_of(fuel), None, ignitions=ignitions, airflow=True)
    wait(env, 20)
    peak = drafts(env).max()
    assert len(wait(env, 200)) == 200
    assert drafts(env).max() < 0.02 * peak


def test_the_field_is_not_observed():
    sky = Weather.steady(wind=2)
    env = incident(field(4, (60, 60)), (30, 30), weather=sky, airflow=True)
    winds = [step[0][env.feature_names.index("wind_speed")] for step in wait(env, 60)]
    assert drafts(env).max() > 0.1
    assert len(set(winds)) == 1
