import copy
import dataclasses
import pickle
from datetime import UTC, datetime

import numpy as np
import pytest

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire.land.scenario import MAX_STRUCTURES, Scenario, Structure
from backburn.wildfire.land.weather import Weather
from tests.wildfire.land.scenario_samples import degrees, valley
from tests.wildfire.land.weather_samples import START, WXS, save

LAND = valley()
PLACE = dict(zip(("longitude", "latitude"), degrees(3, 24), strict=True))


@pytest.mark.parametrize(
    "given",
    [
        [(3, 24)],
        (3, 24),
        [[3.0, 24.0], (3, 24)],
        np.array([[3, 24]]),
        zip([3], [24], strict=True),
        [PLACE],
        PLACE,
    ],
)
def test_places_become_tuples_of_plain_ints(given):
    ignitions = Scenario(landscape=LAND, ignitions=given).ignitions
    assert ignitions == ((3, 24),)
    assert [type(index) for index in ignitions[0]] == [int, int]


def test_structures_come_in_any_form_and_may_share_a_cell():
    given = [(3, 24), Structure([3, 24], np.float32(2), "Mill"), PLACE | {"value": 5}, [5, 5]]
    assert Scenario(landscape=LAND, structures=given).structures == (
        Structure((3, 24)),
        Structure((3, 24), 2.0, "Mill"),
        Structure((3, 24), 5.0),
        Structure((5, 5)),
    )


def test_none_is_not_the_same_as_left_out():
    chosen, bare = Scenario(landscape=LAND), Scenario(landscape=LAND, structures=[], fleet={})
    assert (chosen.structures, chosen.fleet, bare.structures, bare.fleet) == (None, None, (), {})


def test_a_scenario_survives_pickling_copying_and_replacing(tmp_path):
    path = save(tmp_path, WXS, "night.wxs")
    scenario = Scenario(
        landscape=LAND,
        weather=str(path),
        structures=[(4, 4)],
        bases=[(5, 5)],
        fleet={"crew": np.int64(2)},
        minutes=90.0,
    )
    pickled = pickle.loads(pickle.dumps(scenario))
    for twin in (pickled, copy.deepcopy(scenario), dataclasses.replace(scenario)):
        assert (twin.weather.start, twin.files, twin.minutes) == (START, (path,), 90)
        assert twin.structures == (Structure((4, 4)),)
        assert (twin.bases, twin.fleet) == (((5, 5),), {"crew": 2})


def test_weather_in_utc_is_put_on_the_landscapes_clock():
    weather = dataclasses.replace(Weather.steady(), start=datetime(2024, 8, 4, 3, tzinfo=UTC))
    assert Scenario(landscape=LAND, weather=weather).weather.start == datetime(2024, 8, 3, 19)
    with pytest.warns(InputWarning, match="UTC and the landscape has no projection"):
        nowhere = Scenario(landscape=valley(crs=None), weather=weather)
    assert nowhere.weather.start == datetime(2024, 8, 4, 3)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"landscape": None}, "landscape: needs a Landscape"),
        ({"weather": 5}, "weather: needs a Weather"),
        ({"ignitions": []}, "ignitions: the list is empty"),
        ({"ignitions": "3,4"}, "ignitions: needs a list"),
        ({"ignitions": [(3, 3), (20, 3)]}, r"ignitions, item 2: cell \(20, 3\) is off the map"),
        ({"ignitions": [(-1, 3)]}, "off the map, which has rows 0 to 19 and columns 0 to 29"),
        ({"ignitions": [(-117.01, 45.0)]}, "not two whole numbers.* longitude and latitude"),
        ({"ignitions": [(1, 2, 3)]}, "not two whole numbers"),
        ({"ignitions": [(0, 1)]}, r"is water and cannot burn; the nearest .* is \(0, 2\)"),
        ({"ignitions": [(5, 5)]}, "fuel code 91 and cannot burn"),
        ({"ignitions": [{"longitude": -110, "latitude": 45}]}, "ignitions: .* off the map"),
        ({"ignitions": [{"longitude": -117}]}, "either a cell, or a longitude and a latitude"),
        ({"ignitions": [{"longitud": -117}]}, "did you mean 'longitude'"),
        ({"bases": [(1, 0)]}, r"bases: cell \(1, 0\) is water; the nearest .* \(2, 0\)"),
        ({"bases": [(9, column) for column in range(9)]}, "bases: 9 is past the limit of 8"),
        ({"structures": [(3, 3)] * (MAX_STRUCTURES + 1)}, "past the limit of 30,000"),
        ({"structures": [Structure((3, 3), -1)]}, "structures: value: -1"),
        ({"structures": [Structure((3, 3), float("nan"))]}, "structures: value: nan"),
        ({"structures": [Structure((3, 3), 350_000)]}, "a typical house is 1"),
        ({"fleet": {"helicopters": 1}}, "did you mean 'helicopter'"),
        ({"fleet": {"crew": 1.5}}, "fleet.crew: give a whole number, not 1.5"),
        ({"fleet": {"crew": -1}}, "fleet.crew: -1"),
        ({"fleet": {"crew": 40, "engine": 25}}, "65 units is past the limit of 64"),
        ({"fleet": ["crew"]}, "fleet: needs counts"),
        ({"minutes": 0}, "minutes: 0 is not a whole number from 1 to 10,080"),
        ({"minutes": True}, "minutes: give a whole number, not True"),
    ],
)
def test_a_fault_is_named(fields, message):
    with pytest.raises(InputError, match=message):
        Scenario(**{"landscape": LAND} | fields)
