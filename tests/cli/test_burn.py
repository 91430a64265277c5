import csv
import json
import sys
from dataclasses import replace

import numpy as np
import pytest
import rasterio
from PIL import Image

from backburn.cli.main import main
from backburn.wildfire import Landscape, Weather, free_burn
from backburn.wildfire.view.gis import write_perimeters
from tests.kit.core.local_cluster import two_nodes
from tests.wildfire.land.features import SHAPE, box, line, point, write
from tests.wildfire.land.maps import PLACE, UTM

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::backburn.kit.errors.InputWarning"),
]

MOISTURE = (0.06, 0.07, 0.08, 0.6, 0.9)
WIND = "local time,wind (m/s),direction\n2025-08-12 13:00,3,270\n2025-08-12 19:00,3,270\n"
FILES = "--landscape land --weather wind.csv --moisture 0.06,0.07,0.08,0.6,0.9"


@pytest.fixture
def burn(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wind.csv").write_text(WIND)
    (tmp_path / "land").mkdir()
    for name, value in (("fuel", 102), ("elevation", 900)):
        with rasterio.open(
            f"land/{name}.tif", "w", "GTiff", *SHAPE, 1, UTM, rasterio.Affine(*PLACE), "int16"
        ) as file:
            file.write(np.full(SHAPE, value, "i2"), 1)

    def burn(arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["backburn", "burn", *f"{FILES} {arguments}".split()])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = capsys.readouterr()
        assert ended.value.code == code, printed.err
        return (
            printed.err
            if code
            else json.loads(printed.out)
            if "--json" in arguments
            else printed.out
        )

    return burn


def raster(path):
    with rasterio.open(path) as file:
        return file.read(1)


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_a_burn_writes_what_free_burn_gives(burn):
    summary = burn("--ignition 20,5 --minutes 90 --json")
    fire = free_burn(
        Landscape.read("land"), Weather.read("wind.csv", moisture=MOISTURE), [(20, 5)], 90
    )
    burned = np.isfinite(fire.arrival)
    for name in ("arrival", "flame_length", "spread_rate", "intensity", "crown_fire"):
        expected = np.where(burned, getattr(fire, name, fire.crowned), np.nan)
        np.testing.assert_allclose(raster(summary["files"][name]), expected, rtol=1e-6)
    with rasterio.open("out/flame_length.tif") as file:
        assert (file.descriptions, file.units, file.crs) == (("flame length",), ("m",), UTM)
    assert summary["hectares"] == pytest.approx(0.09 * burned.sum()) and burned.sum() > 30
    red, _, blue = np.array(Image.open("out/map.png"), int).T
    assert (red - blue > 80).mean() > 0.05
    assert "the fire covers" in burn("--ignition 20,5 --minutes 90")


def test_runs_give_one_result_however_they_are_shared(burn):
    for workers in (1, 2):
        burn(f"--runs 120 --minutes 60 --workers {workers} --out {workers}")
    for name in ("burn_probability.tif", "flame_length.tif"):
        np.testing.assert_array_equal(raster(f"1/{name}"), raster(f"2/{name}"))
    runs = table("1/runs.csv")
    assert runs == table("2/runs.csv") and len({(run["row"], run["column"]) for run in runs}) > 100
    assert (
        "2025-08-12 13:00"
        <= min(run["start"] for run in runs)
        < max(run["start"] for run in runs)
        <= "2025-08-12 18:00:00"
    )
    mean = np.mean([float(run["hectares"]) for run in runs])
    assert 0.09 * raster("1/burn_probability.tif").sum() == pytest.approx(mean, rel=1e-4)
    burn("--runs 60 --minutes 60 --workers 1 --out few")
    assert table("few/runs.csv") == runs[:60]


def test_and_on_a_cluster(burn):
    burn("--runs 60 --minutes 60 --workers 1 --out here")
    with two_nodes() as (cluster, _):
        burn(f"--runs 60 --minutes 60 --ray {cluster.address} --out there")
    assert table("here/runs.csv") == table("there/runs.csv")
    np.testing.assert_array_equal(raster("here/flame_length.tif"), raster("there/flame_length.tif"))


def test_a_fuel_break_spares_what_is_behind_it_from_the_same_fires(burn, tmp_path):
    write(
        tmp_path / "homes.geojson", point(12.5, 20.5, name="=1+1"), point(24.5, 20.5, name="Behind")
    )
    write(tmp_path / "starts.geojson", box(8, 16, 14, 24))
    write(tmp_path / "break.geojson", line((18.5, -1), (18.5, 41), width=40))
    common = (
        "--runs 40 --minutes 150 --workers 1 --structures homes.geojson --starts-in starts.geojson"
    )
    burn(f"{common} --out open")
    burn(f"{common} --out held --barriers break.geojson")
    (front, behind), (same, spared) = table("open/structures.csv"), table("held/structures.csv")
    assert front["name"] == "'=1+1" and float(front["probability"]) == pytest.approx(
        float(same["probability"]), abs=0.05
    )
    assert float(behind["probability"]) >= raster("open/burn_probability.tif")[20, 24] > 0.3
    assert 0.3 < float(behind["flame_length_m"]) < 2 and (
        spared["probability"],
        spared["flame_length_m"],
    ) == ("0.0", "")
    drawn = [
        [(run["row"], run["column"], run["start"]) for run in table(f"{out}/runs.csv")]
        for out in ("open", "held")
    ]
    assert drawn[0] == drawn[1]


def observe(**changes):
    land, sky = Landscape.read("land"), Weather.read("wind.csv", moisture=MOISTURE)
    fire = free_burn(land, replace(sky, **changes), [(20, 3)], 160, airflow=False)
    write_perimeters("seen.geojson", land, fire.arrival, [40, 80, 120, 160])


def test_its_own_fire_scores_well_and_better_than_standing_still(burn):
    observe()
    summary = burn("--observed seen.geojson --ignition 20,3 --without airflow --json")
    first, *later = summary["intervals"]
    assert first["new_growth"] == 1 and [row["span"] for row in later[:1]] == ["13:40 to 14:20"]
    assert all(row["new_growth"] > 0.7 and row["whole"] > row["standing_still"] for row in later)


def test_a_calibration_finds_a_turned_wind_from_earlier_perimeters_alone(burn, tmp_path):
    observe(wind_from=300.0)
    summary = burn("--observed seen.geojson --ignition 20,3 --without airflow --calibrate --json")
    tuned = summary["calibrated"]
    assert (
        tuned["new_growth"] > tuned["untuned_new_growth"] + 0.04
        and 15 < tuned["factors"]["wind_turn"] <= 30
    )
    shorter = burn(
        "--observed seen.geojson --ignition 20,3 --without airflow --calibrate --minutes 80 --json"
    )
    assert shorter["intervals"] == summary["intervals"][:2]
    assert "Fitted to all" in burn("--observed seen.geojson --calibrate")


def test_perimeters_are_timed_by_the_clock_in_any_order(burn, tmp_path):
    later, earlier = (
        box(4, 15, 16, 25, time_utc="2025-08-12 22:30"),
        box(5, 17, 9, 23, time_utc="2025-08-12 22:00"),
    )
    write(tmp_path / "seen.geojson", later, earlier)
    (row,) = burn("--observed seen.geojson --json")["intervals"]
    assert (row["begin"], row["end"], row["observed_hectares"]) == (
        60,
        90,
        pytest.approx(0.09 * 96),
    )
    assert row["standing_still"] == pytest.approx(2 * 24 / (24 + 120))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--minutes 9", "--ignition: give ROW,COL or a file"),
        ("--ignition 1,1", "--minutes: say how long"),
        ("--ignition nowhere.geojson --minutes 9", "nowhere.geojson: cannot read it"),
        ("--ignition 1,1 --minutes 9 --calibrate", "--calibrate: it applies to --observed"),
        ("--ignition 1,1 --minutes 9 --without spoting", "did you mean 'spotting'"),
        ("--runs 0 --minutes 9", "--runs"),
        ("--runs 5 --minutes 9 --fuel-map 102=99", "no cell of it can burn"),
        ("--runs 5 --minutes 9 --live-moisture 60,90", "6% is 0.06"),
        ("--observed untimed.geojson", "each with a property such as time"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(burn, tmp_path, arguments, message):
    write(tmp_path / "untimed.geojson", box(1, 1, 9, 9, date="2025-08-12"))
    (said,) = burn(arguments, code=2).splitlines()
    assert message in said and not (tmp_path / "out").exists()
