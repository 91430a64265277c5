"""A landscape that was changed after it was made."""

import dataclasses

import numpy as np
import pytest

from backburn.kit.errors import InputError
from backburn.wildfire import Scenario, Weather, simulate
from tests.wildfire.incidents import CALM, assert_same, field, incident, land_of, readings

RAMP = np.tile(np.arange(30) * 15.0, (30, 1))
USES = {
    "environment": lambda land: incident(land, (9, 9)),
    "scenario": lambda land: Scenario(landscape=land),
    "simulate": lambda land: simulate(land, CALM, ignitions=[(9, 9)], minutes=5),
}


def burn(land):
    return simulate(land, CALM, ignitions=[(15, 15)], minutes=90)


def outcome(use, make):
    try:
        return use(make()) is not None
    except InputError as error:
        return str(error).removeprefix("landscape: ")


@pytest.mark.filterwarnings("ignore::backburn.kit.errors.InputWarning")
@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("layer", ["elevation", "slope", "aspect", "canopy_cover"])
@pytest.mark.parametrize("value", [np.nan, np.inf, -1e9])
def test_a_bad_value_written_in_is_treated_as_one_that_was_given(use, layer, value):
    def edited():
        land = field(canopy_cover=np.zeros((30, 30)))
        getattr(land, layer)[9, 10] = value
        return land

    def given():
        return field(**{layer: getattr(edited(), layer)})

    result = outcome(USES[use], edited)
    assert result == outcome(USES[use], given)
    if result is True:
        env = incident(edited(), (9, 9))
        assert all(np.isfinite(env.step(np.zeros(4, int))[1]) for _ in range(30))
    else:
        assert layer in result


def test_new_heights_bring_their_own_slope():
    expected, in_place = field(elevation=RAMP), field()
    replaced = dataclasses.replace(field(), elevation=RAMP)
    assert_same((replaced.slope, replaced.aspect), (expected.slope, expected.aspect))
    in_place.elevation[:] = RAMP
    assert_same([burn(replaced), burn(in_place)], [burn(expected)] * 2)
    assert not np.array_equal(burn(expected), burn(field()))


def test_a_new_cell_size_brings_its_own_slope():
    wider = dataclasses.replace(field(elevation=RAMP), cell_size=60.0)
    assert_same(wider.slope, land_of(wider.fuel, 60.0, RAMP).slope)


def test_a_slope_that_is_given_stays():
    land = field(slope=np.full((30, 30), 0.3), aspect=np.full((30, 30), 90.0))
    assert_same(dataclasses.replace(land, fuel=land.fuel + 1).slope, land.slope)
    both = dataclasses.replace(land, elevation=RAMP, slope=land.slope / 3, aspect=land.aspect * 2)
    assert_same(both.slope, land.slope / 3)


@pytest.mark.parametrize(
    "use",
    [
        lambda sky: incident(field(), (9, 9), weather=sky),
        lambda sky: simulate(field(), sky, ignitions=[(9, 9)], minutes=5),
    ],
)
def test_nan_written_into_weather_is_refused(use):
    sky: Weather = readings([0, 900], wind=[2.0, 3.0])
    with pytest.raises(ValueError, match=r"wind|read-only"):
        sky.wind[1] = np.nan
        use(sky)
