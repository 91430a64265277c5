import math
from datetime import datetime

import numpy as np
import pytest

from backburn.wildfire import Weather, simulate
from backburn.wildfire.physics.moisture import equilibrium_moisture
from tests.wildfire.incidents import (
    GRASS,
    LITTER,
    field,
    hidden,
    incident,
    look,
    readings,
    wait,
)

EQUINOX = datetime(2025, 3, 21)


@pytest.mark.parametrize(
    ("fahrenheit", "humidity", "percent"), [(80, 0.07, 2), (80, 0.32, 6), (80, 0.72, 13)]
)
def test_equilibrium_is_that_of_the_tables_for_wood(fahrenheit, humidity, percent):
    found = equilibrium_moisture((fahrenheit - 32) / 1.8, humidity)
    assert 100 * found == pytest.approx(percent, abs=0.6)


def test_each_class_closes_on_equilibrium_with_its_own_lag():
    overcast = readings([0], cloud=1, moisture=(0.2, 0.2, 0.2, 0.6, 0.9))
    env = incident(field(LITTER), (15, 15), weather=overcast)
    air, goal = hidden(env)["air"], equilibrium_moisture(30, 0.2)
    before = np.array([air.fine.shade, air.medium.shade]) - goal
    wait(env, 60)
    after = np.array([air.fine.shade, air.medium.shade]) - goal
    assert after / before == pytest.approx([math.exp(-1), math.exp(-0.1)], rel=1e-3)


def test_grass_answers_damp_air_more_than_timber():
    def slowing(fuel):
        rates = []
        for humidity in (0.15, 0.6):
            sky = readings([0], humidity=humidity, cloud=1, moisture=(0.04, 0.04, 0.04, 0.6, 0.9))
            land = field(fuel, (3, 400), cell_size=1.0)
            rates.append(np.isfinite(simulate(land, sky, [(1, 0)], 150, airflow=False)[1]).sum())
        return rates[1] / rates[0]

    assert slowing(GRASS) < slowing(10) < 1


def moisture_of_faces(latitude=45, hour=12, cloud=0, **layers):
    """On the north and the south face of a ridge, as the observation shows it."""
    ridge = -15.0 * np.abs(np.arange(21) - 10)[:, np.newaxis]
    land = field(LITTER, (21, 21), elevation=ridge, latitude=latitude, **layers)
    sky = readings([0], start=EQUINOX.replace(hour=hour), humidity=0.5, cloud=cloud)
    env = incident(land, (10, 10), weather=sky, observation="map")
    plane = env.reset(seed=0)[0]["map"][env.plane_names.index("moisture")].astype(int)
    return plane[5, 10], plane[15, 10]


def test_the_face_toward_the_equator_is_the_drier():
    north, south = moisture_of_faces(latitude=45)
    assert south < 0.8 * north
    assert moisture_of_faces(latitude=-45) == pytest.approx((south, north), abs=1)


@pytest.mark.parametrize("shade", [{"hour": 4}, {"cloud": 1}, {"canopy_cover": 1.0}])
def test_without_sun_the_faces_are_alike(shade):
    north, south = moisture_of_faces(**shade)
    assert north == pytest.approx(south, abs=1)
    assert south > moisture_of_faces()[1]


def test_steady_weather_holds_the_moisture_that_it_was_given():
    env = incident(field(LITTER), (15, 15), weather=Weather.steady(moisture=(0.1, 0.2, 0.2, 1, 1)))
    wait(env, 120)
    air = hidden(env)["air"]
    assert (air.fine.shade, air.medium.shade) == (0.1, 0.2)


def test_rain_puts_a_grass_fire_out():
    for rain, goes_out in ((0, False), (5, True)):
        env = incident(field(), (15, 15), weather=readings([0, 30, 31], rain=[0, 0, rain]))
        wait(env, 120)
        assert look(env).contained == goes_out
