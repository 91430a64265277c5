import numpy as np
import pytest

from backburn.kit.errors import InputError
from backburn.wildfire import Weather, simulate
from backburn.wildfire.physics.alexandridis import burn_probability
from tests.wildfire.incidents import (
    BRUSH,
    CALM,
    GRASS,
    field,
    incident,
    look,
    minute_when,
    readings,
    wait,
)


def test_grass_burns_out_before_brush_and_brush_before_timber():
    def burn_minutes(fuel):
        env = incident(field(fuel), (15, 15))
        return minute_when(env, lambda scene: not scene.burning[15, 15])

    assert 1 < burn_minutes(GRASS) < burn_minutes(BRUSH) < burn_minutes(10) < 600


def test_an_idle_episode_is_the_free_burn():
    land = field(elevation=np.arange(30) * 5.0)
    sky = readings([0, 60], wind=[1, 3], wind_from=[200, 290])
    env = incident(land, (20, 8), weather=sky, airflow=True)
    wait(env, 70)
    free = simulate(land, sky, [(20, 8)], 70)
    assert np.isfinite(free).sum() > 30
    np.testing.assert_allclose(look(env).arrival, free, rtol=1e-4)


@pytest.mark.parametrize(
    ("wind_from", "downwind"), [(0, (20, 15)), (90, (15, 10)), (180, (10, 15)), (270, (15, 20))]
)
def test_the_fire_runs_away_from_where_the_wind_is_from(wind_from, downwind):
    arrival = simulate(field(), Weather.steady(wind=4, wind_from=wind_from), [(15, 15)], 600)
    assert 3 * arrival[downwind] < arrival[30 - downwind[0], 30 - downwind[1]]


def test_fuel_past_its_moisture_of_extinction_does_not_catch():
    soaked = Weather.steady(wind=5, moisture=(0.3, 0.3, 0.3, 1, 1))
    assert np.isinf(simulate(field(), soaked, [(15, 15)], 600)).all()


@pytest.mark.parametrize(
    "bad", [{"minutes": -1}, {"minutes": np.nan}, {"seed": -1}, {"ignitions": [(30, 0)]}]
)
def test_a_bad_argument_of_a_free_burn_is_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        simulate(field(), CALM, **{"ignitions": [(1, 1)], "minutes": 10} | bad)


def test_the_automaton_has_the_published_probabilities():
    assert burn_probability(0, 0, 0, 0, 0) == pytest.approx(0.58)
    assert burn_probability(0.4, -0.4, 0, 0, 0) == pytest.approx(0.58 * 1.4 * 0.6)
    assert burn_probability(0, 0, 5, 0, 10) == pytest.approx(0.58 * np.exp(0.225 - 0.655 + 0.78))


def test_the_automaton_is_random_and_leans_downwind():
    land, sky = field(3, (41, 41)), Weather.steady(wind=8)
    env = incident(land, (20, 20), weather=sky, spread="alexandridis", wait_minutes=150)
    scars = []
    for seed in range(8):
        env.reset(seed=seed)
        wait(env, 1)
        scars.append(np.isfinite(look(env).arrival))
    assert len({scar.tobytes() for scar in scars}) > 5
    assert np.sum(scars, axis=0)[:, 21:].sum() > 3 * np.sum(scars, axis=0)[:, :20].sum()
