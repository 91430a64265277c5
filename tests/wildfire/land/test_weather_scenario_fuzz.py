"""Damaged files give a sound result or a one-line error that names the file, and nothing else."""

import re
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire.land.fuels import UNBURNABLE
from backburn.wildfire.land.scenario import Scenario
from backburn.wildfire.land.weather import Weather
from tests.wildfire.land.scenario_samples import collection, feature, point, valley
from tests.wildfire.land.weather_samples import WXS, as_csv, save, with_column

EXAMPLE = Path(__file__).parents[3] / "examples" / "incident"
LAND = valley()
TABLES = [
    WXS,
    as_csv(),
    as_csv(separator=";").replace(".", ","),
    with_column(0, "Date,Time (UTC)", [f"8/3/24,{hour}:30 PM" for hour in range(1, 5)]),
    with_column(0, "minutes,precip accum (in)", ["0,1", "10,2", "20,2", "30,0"]),
    with_column(0, "year,doy,hour,min", [f"2024,216,{hour},30" for hour in range(4)]),
    with_column(2, "dew point (C),cloud", ["1,20", "2,CLR", "3,", "4,100"]),
]
PIECES = [
    *"\n,;\t \"'#-+.:/°%[]{}=\\\0\x85²٣", "", "0", "24", "-1", "1e308", "1e-320", "nan", "inf",
    "9" * 30, "9" * 5000, "calm", "VRB", "Z", "+19:59", "0001-01-01", "9999-12-31", "time", "hour",
    "wind", "RAWS: 9", "true", "null", "[]", "{}", "[[1, 2]]", '"x"', "07:32:00",
]  # fmt: skip
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["Point", "Polygon"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["type", "coordinates", "geometries", "value"]), inner)
    ),
    max_leaves=8,
)


@st.composite
def damaged(draw, samples):
    tokens = re.findall(r"\w+|\W", draw(st.sampled_from(samples)))
    random = draw(st.randoms(use_true_random=True))
    for _ in range(random.randint(1, 3)):
        at = random.randrange(len(tokens) + 1)
        piece = random.choice([*PIECES, *tokens[:40], draw(st.text(max_size=3))])
        tokens[at : at + random.choice([0, 1, 1, 1, 4, 999])] = [piece]
    return "".join(tokens)


def outcome(read, path):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", InputWarning)
        try:
            return read(path)
        except InputError as error:
            assert str(error).startswith(str(path))
            assert len(str(error).splitlines()) == 1
            assert len(str(error)) < 700
            return None


def assert_sound(scenario):
    rows, columns = scenario.landscape.shape
    cells = [*(scenario.ignitions or ()), *(scenario.bases or ())]
    cells += [structure.cell for structure in scenario.structures or ()]
    assert all(0 <= row < rows and 0 <= column < columns for row, column in cells)
    assert all(scenario.landscape.fuel[cell] not in UNBURNABLE for cell in scenario.ignitions or ())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("fuzz") / "incident")


@pytest.mark.slow
@settings(max_examples=400)
@given(damaged(TABLES) | st.binary(max_size=40), st.sampled_from(["a.csv", "a.wxs"]))
def test_weather(folder, content, name):
    if weather := outcome(Weather.read, save(folder, content, name)):
        assert weather.minutes[0] <= 0 and (np.diff(weather.minutes) > 0).all()
        between = weather.at(np.linspace(-60, 300, 7))
        assert np.isfinite([between.temperature, between.wind, between.wind_from]).all()


@pytest.mark.parametrize("whole", TABLES[:2], ids=["wxs", "csv"])
def test_a_cut_anywhere_keeps_the_readings_before_it_or_is_refused(folder, whole):
    truth = Weather.read(save(folder, whole))
    for length in range(len(whole)):
        if part := outcome(Weather.read, save(folder, whole[:length])):
            count = len(part.minutes)
            assert part.temperature.tolist() == truth.temperature[:count].tolist()
            assert part.wind.tolist() == truth.wind[:count].tolist()


@settings(max_examples=150)
@given(damaged([re.sub("#.*\n", "\n", (EXAMPLE / "incident.toml").read_text("utf-8"))]))
def test_scenarios(folder, content):
    if scenario := outcome(Scenario.read, save(folder, content, "a.toml")):
        assert_sound(scenario)


@settings(max_examples=150)
@given(
    damaged([collection(feature(point(3, 4), value=2, name="a"), crs="EPSG:4326")])
    | st.builds(lambda shape, value: collection(feature(shape, value=value)), JSON, JSON)
)
def test_structures(folder, content):
    path = save(folder, content, "a.geojson")
    if scenario := outcome(lambda path: Scenario(landscape=LAND, structures=path), path):
        assert_sound(scenario)
