import shutil
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire.land.scenario import Scenario, Structure
from tests.wildfire.land.weather_samples import save, strictly

EXAMPLE = Path(__file__).parents[3] / "examples" / "incident"
HEAD = 'version = 1\nlandscape = "valley.tif"\n'
IGNITION = "longitude = -114.24355, latitude = 44.13548"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("scenario") / "my fire")
    return lambda content: Scenario.read(save(folder, content, "plan.toml"))


def test_the_example_from_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scenario = strictly(Scenario.read, EXAMPLE / "incident.toml")
    assert (scenario.name, scenario.minutes) == ("Valley ranch", 180)
    assert (scenario.ignitions, scenario.bases) == (((27, 16),), ((31, 44),))
    assert scenario.fleet == {"crew": 2, "engine": 2, "helicopter": 1, "dozer": 1}
    assert scenario.structures[0] == Structure((22, 33), 1, "Ranch house")
    assert scenario.structures[4:] == (Structure((26, 39), 2, "Pump station"),)
    assert scenario.weather.start == datetime(2025, 8, 12, 13)
    assert scenario.weather.at(0).temperature.tolist() == [27.4]
    read_from = {"incident.toml", "structures.geojson", "weather.csv", "valley.tif"}
    assert read_from <= {path.name for path in scenario.files}


def test_only_the_version_and_the_land_are_needed(read):
    scenario = read(HEAD.replace("\n", "\r\n").encode("utf-8-sig"))
    assert (scenario.name, scenario.landscape.shape) == ("plan", (48, 48))
    assert scenario.weather is scenario.ignitions is scenario.fleet is scenario.minutes is None


@pytest.mark.parametrize(
    "text",
    [
        "ignitions = [27, 16]",
        "ignitions = [[27, 16]]",
        f"ignitions = {{ {IGNITION} }}",
        "[[ignitions]]\ncell = [27, 16]",
        "[ignitions]\n" + IGNITION.replace(", ", "\n"),
    ],
)
def test_every_form_of_a_place(read, text):
    assert read(HEAD + text).ignitions == ((27, 16),)


def test_degrees_follow_a_crop_and_cells_are_those_of_the_cropped_map(read):
    scenario = read(
        f"version = 1\nignitions = [{{ {IGNITION} }}, [3, 4]]\n"
        "[landscape]\nfile = '.\\valley.tif'\ncrop = [20, 10, 20, 30]\ncoarsen = 2"
    )
    assert (scenario.landscape.shape, scenario.landscape.cell_size) == (
        (10, 15),
        pytest.approx(60, rel=1e-3),
    )
    assert scenario.ignitions == ((3, 3), (3, 4))


def test_steady_weather(read):
    weather = read(HEAD + "[weather]\nmidflame_wind = 2\nwind_from = 45").weather
    assert (weather.wind[0], weather.wind_from[0]) == (2, 45)
    assert weather.midflame and weather.constant


def test_a_weather_files_options(read):
    options = 'start = "15:00"\nunits = { wind = "m/s" }\nmoisture = [0.03, 0.04, 0.05, 0.5, 1]'
    weather = read(f'{HEAD}[weather]\nfile = "weather.csv"\n{options}').weather
    assert (weather.start.hour, weather.moisture) == (15, (0.03, 0.04, 0.05, 0.5, 1))
    np.testing.assert_allclose(weather.at(0).wind, [13])


def test_weather_that_runs_out_is_reported(read):
    with pytest.warns(InputWarning, match="ends at minute 900 of 1000"):
        read(HEAD + 'weather = "weather.csv"\nminutes = 1000')


FAULTS = {
    "version: is missing": 'landscape = "valley.tif"',
    "reads version 1, not 2": "version = 2\nterrain = 3",
    "landscape: is missing": "version = 1",
    "unknown key 'landscpae'; did you mean 'landscape'": 'version = 1\nlandscpae = "valley.tif"',
    "unknown key 'Minutes'; did you mean 'minutes'": HEAD + "Minutes = 5",
    "weather: unknown key 'wind_form'; did you mean 'wind_from'": HEAD + "weather.wind_form = 5",
    "landscape: unknown key 'path'; did you mean 'file'": 'version = 1\nlandscape.path = "x"',
    "bases, item 2: unknown key 'lat'; did you mean 'latitude'": HEAD
    + "bases = [[1, 1], {lat = 4}]",
    "fleet: unknown resource 'dozers'; did you mean 'dozer'": HEAD + "fleet.dozers = 1",
    "fleet: unknown key 'minutes'; move it above": HEAD + "[fleet]\ncrew = 1\nminutes = 60",
    "weather: unknown key 'bases'; move it above": HEAD + "[weather]\nwind = 1\nbases = [1, 1]",
    r"unknown key 'coarsen'; it belongs under \[landscape\]": HEAD + "coarsen = 2",
    "minutes: should be a whole number, not 'long'": HEAD + 'minutes = "long"',
    "minutes: should be a number, not True": HEAD + "minutes = true",
    "weather.wind: should be a finite number": HEAD + "weather.wind = nan",
    "ignitions: .* is not two whole numbers": HEAD + "ignitions = [true]",
    "ignitions: cell .48, 0. is off the map": HEAD + "ignitions = [[48, 0]]",
    "ignitions: cell .33, 9. is water": HEAD + "ignitions = [[33, 9]]",
    "landscape: .*gone.lcp": 'version = 1\nlandscape = "gone.lcp"',
    "landscape: .*crop": 'version = 1\nlandscape = { file = "valley.tif", crop = [0, 0, 99, 9] }',
    "landscape: .*gone.fmd": "version = 1\n"
    'landscape = { file = "valley.tif", fuel_models = "gone.fmd" }',
    "weather: .*gone.wxs: cannot read it": HEAD + 'weather = "gone.wxs"',
    "weather: needs a file, or a wind": HEAD + "[weather]",
    "weather: wind is for steady weather": HEAD + 'weather = { file = "weather.csv", wind = 3 }',
    "weather: start needs a file": HEAD + "weather = { wind = 3, start = 13:00:00 }",
    "weather: 1 h moisture": HEAD + "weather.moisture = [6, 7, 8, 60, 90]",
    "structures: .*property 'valu'; did you mean 'value'": HEAD
    + 'structures = { file = "structures.geojson", value_property = "valu" }',
    "not valid TOML: .*line 3.*'minutes 5'": HEAD + "minutes 5\n",
    "not valid TOML: .*write / for each backslash": HEAD + 'weather = "C:\\data\\a.wxs"',
    "not a path; in a path, write /": HEAD + 'weather = "data\\today.wxs"',
    "use straight quotes": HEAD + "name = “Creek”",
    "nested too deeply": HEAD + "bases = " + "[" * 5000,
    "the file is empty": "",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(read, message):
    with pytest.raises(InputError, match=f"plan.toml: .*{message}"):
        read(FAULTS[message])
