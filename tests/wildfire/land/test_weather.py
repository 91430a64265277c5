import copy
import dataclasses
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.errors import InputError
from backburn.wildfire.land.weather import Weather


def hourly(wind, wind_from):
    minutes = 60.0 * np.arange(len(wind))
    return dataclasses.replace(Weather.steady(), minutes=minutes, wind=wind, wind_from=wind_from)


def angle_between(a, b):
    return np.abs((np.asarray(a) - b + 180) % 360 - 180)


def test_steady_weather_is_the_same_at_all_times():
    weather = Weather.steady(wind=4, wind_from=-90, moisture=np.array([0.04, 0.05, 0.06, 0.7, 1]))
    later = weather.at([-500, 0, 9999])
    assert later.wind.tolist() == [4, 4, 4]
    assert later.wind_from.tolist() == [270, 270, 270]
    assert (later.moisture, later.constant) == ((0.04, 0.05, 0.06, 0.7, 1), True)


def test_steady_weather_knows_the_height_of_its_wind():
    assert Weather.steady(midflame_wind=0).midflame
    assert not Weather.steady(wind=2).midflame
    assert Weather.steady().wind.tolist() == [0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"wind": 1, "midflame_wind": 0}, "not both"),
        ({"wind": -1}, "wind: give a number from 0 to 120"),
        ({"midflame_wind": float("nan")}, "midflame_wind: give a number"),
        ({"wind": "5"}, "wind: give a number"),
        ({"wind": 10**400}, "wind: give a number"),
        ({"wind_from": float("inf")}, "wind_from: give a finite number"),
        ({"moisture": (6, 7, 8, 60, 90)}, "1 h moisture: .* fraction.* not 6"),
        ({"moisture": (0.06, 0.07, 0.08, 60, 0.9)}, "herbaceous moisture"),
        ({"moisture": (0.06, -0.07, 0.08, 0.6, 0.9)}, "10 h moisture"),
        ({"moisture": (0.06, 0.07, 0.08)}, "five fractions"),
        ({"moisture": 0.06}, "five fractions"),
    ],
)
def test_steady_weather_refuses(options, message):
    with pytest.raises(InputError, match=message):
        Weather.steady(**options)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"minutes": [0, 0]}, "must rise"),
        ({"minutes": [0, 1], "wind": [1, 2, 3]}, "wind has 3 values, and minutes 2"),
        ({"humidity": 30}, "humidity must be 0 to 1"),
        ({"temperature": [np.nan]}, "temperature must be a list of finite numbers"),
        ({"rain": "wet"}, "rain must be numbers"),
        ({"start": "noon"}, "start must be a datetime"),
        ({"moisture": None}, "five fractions"),
    ],
)
def test_the_constructor_refuses(fields, message):
    with pytest.raises(InputError, match=message):
        dataclasses.replace(Weather.steady(), **fields)


def test_the_wind_turns_through_north_and_the_ends_hold():
    between = hourly([2, 6], [350, 10]).at([45, -10, 15, 30, 100])
    assert between.wind_from.tolist() == [5, 350, 355, 0, 10]
    assert between.wind.tolist() == [5, 2, 3, 4, 6]


def test_a_calm_has_no_direction_of_its_own():
    weather = hourly([0, 4, 0, 0, 4, 0], [0, 100, 0, 0, 250, 0])
    assert weather.at([30, 90, 119, 181, 210, 270]).wind_from.tolist() == [100] * 3 + [250] * 3


@given(
    st.lists(st.floats(0, 360), min_size=2, max_size=8),
    st.floats(0, 1),
)
def test_the_wind_takes_the_short_way(directions, share):
    weather = hourly([3] * len(directions), directions)
    between = weather.at(weather.minutes[:-1] + 60 * share).wind_from
    turn = angle_between(directions[:-1], directions[1:])
    assert ((between >= 0) & (between < 360)).all()
    np.testing.assert_allclose(angle_between(between, directions[:-1]), turn * share, atol=1e-6)
    np.testing.assert_allclose(
        angle_between(between, directions[1:]), turn * (1 - share), atol=1e-6
    )


def test_weather_pickles_and_copies():
    weather = hourly([2, 6], [350, 10])
    for twin in (pickle.loads(pickle.dumps(weather)), copy.deepcopy(weather)):
        assert twin.at(30).wind.tolist() == [4]
        assert not np.shares_memory(twin.wind, weather.wind)
