"""Weather as its sources write it: stations, weather models, FARSITE and grids."""

import shutil
import warnings
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
import rasterio

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire import Landscape, Scenario, Weather, free_burn, simulate, surface_fire
from tests.wildfire.land.maps import PLACE, UTM

pytestmark = pytest.mark.filterwarnings("ignore::backburn.kit.errors.InputWarning")

CASES = Path(__file__).parent / "cases"
MOISTURE = (0.05, 0.06, 0.07, 0.6, 0.9)
MPH_AT_20_FT = 0.44704 * 1.15
STILL = {"airflow": False, "spotting": False}
LAND = Landscape(fuel=np.full((40, 40), 102), elevation=0, cell_size=30, crs=UTM, transform=PLACE)


@pytest.fixture
def read(tmp_path):
    def read(text, name="weather.csv", **options):
        (tmp_path / name).write_text(text)
        return Weather.read(tmp_path / name, **options)

    return read


def test_a_stations_header_gives_its_elevation():
    with pytest.warns(InputWarning, match="as the wind at 20 ft"):
        sky = Weather.read(CASES / "synoptic_raws_metric.csv")
    assert (round(sky.elevation), sky.wind[0]) == (2408, pytest.approx(4.6))


def test_times_with_no_zone_are_warned_of_once_and_can_be_given_one():
    with pytest.warns(InputWarning, match="its times have no zone"):
        scenario = Scenario(landscape=LAND, weather=CASES / "iem_asos.csv")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*no zone")
        Scenario(landscape=LAND, weather=scenario.weather)
        for zone, hour in (("UTC", 11), ("local", 19), ("UTC-07:00", 19)):
            sky = Weather.read(CASES / "iem_asos.csv", units={"time": zone})
            assert Scenario(landscape=LAND, weather=sky).weather.start.hour == hour
    with pytest.raises(InputError, match="time is 'UTC'"):
        Weather.read(CASES / "iem_asos.csv", units={"time": "teatime"})


def test_wind_alone_holds_the_moisture_given():
    with pytest.raises(InputError, match="or give moisture"):
        Weather.read(CASES / "c2f_wind_only.csv", units={"wind": "km/h"})
    sky = Weather.read(CASES / "c2f_wind_only.csv", units={"wind": "km/h"}, moisture=MOISTURE)
    assert sky.wind == pytest.approx([5, 5.556], abs=1e-3) and sky.wind_from.tolist() == [270, 270]
    assert sky.constant and sky.moisture == MOISTURE


def test_and_its_wind_still_turns(read):
    sky = read(
        "minutes,wind (m/s),direction\n0,6,270\n20,6,270\n21,6,0\n90,6,0\n", moisture=MOISTURE
    )
    rows, _ = np.nonzero(np.isfinite(simulate(LAND, sky, [(5, 5)], 90, **STILL)))
    assert rows.max() > 25


def test_units_and_heights_may_have_columns_of_their_own(read):
    sky = Weather.read(CASES / "windninja_station.csv", moisture=MOISTURE)
    assert (sky.temperature[0], sky.wind[0], sky.cloud[1]) == pytest.approx((27, 4.6, 0.2))
    text = (CASES / "windninja_station.csv").read_text()
    assert read(
        text.replace("6.096,meters", "20,feet").replace(",mps,", ",mph,"), moisture=MOISTURE
    ).wind[0] == pytest.approx(4 * MPH_AT_20_FT)
    assert read(text.replace("6.096", '"6,096"'), moisture=MOISTURE).wind[0] == pytest.approx(4.6)
    with pytest.raises(InputError, match=r"line 3.*changes from 'mps'"):
        read(text.replace("5,mps", "5,mph"), moisture=MOISTURE)


def test_era5_is_read_in_its_own_units():
    sky = Weather.read(CASES / "era5_point.csv")
    assert sky.temperature[0] == pytest.approx(28.95) and sky.humidity[0] == pytest.approx(
        0.163, abs=0.002
    )
    assert sky.wind == pytest.approx([4, 18**0.5]) and sky.wind_from == pytest.approx([270, 225])
    assert sky.rain == pytest.approx([0, 0.1]) and sky.cloud == pytest.approx([0.05, 0.1])


@pytest.mark.parametrize(
    "names",
    [
        "u (m/s),v (m/s)",
        "UGRD,VGRD",
        "eastward wind [m/s],northward wind [m/s]",
        "u_wind_ms,v_wind_ms",
    ],
)
def test_wind_may_be_two_components(read, names):
    sky = read(f"minutes,{names}\n0,-3,0\n10,,1\n20,0,-5\n", moisture=MOISTURE)
    assert sky.wind == pytest.approx([3, 5]) and sky.wind_from == pytest.approx([90, 0])


def test_a_value_may_carry_a_flag(read):
    with pytest.warns(InputWarning, match="kept 3 values of 'temp"):
        rows = "0,21s,30,2,90\n1,22.5 E,31*,2,90\n2,23 (S),30,2,90\n"
        sky = read("minutes,temp (C),rh,wind (m/s),dir\n" + rows)
    assert sky.temperature.tolist() == [21, 22.5, 23] and sky.humidity[1] == pytest.approx(0.31)


def test_dates_under_an_odd_name_are_not_passed_over(read):
    rows = "".join(
        f"{day}/10/2001,{hour},20,30,90,{day}\n" for day in (15, 16) for hour in range(24)
    )
    sky = read("HOURLY,HOUR,TEMP (C),RH,WD,WS (m/s)\n" + rows, start="2001-10-16 13:00")
    assert sky.at(0).wind == 16 and sky.minutes[0] == -37 * 60


@pytest.mark.parametrize("name", ["farsite.wtr", "farsite.wnd"])
def test_farsites_pair_is_read_as_farsite_does(name):
    sky = Weather.read(CASES / name, start="2025-08-12 13:00")
    assert sky.at([0, 59, 60, 600]).wind == pytest.approx(np.array([9, 9, 10, 10]) * MPH_AT_20_FT)
    # 05:00, 15:00, and a quarter of the way from one to the other on a cosine.
    air = sky.at([-480, 120, -330])
    eased = 0.5 - 0.5 * np.cos(np.pi / 4)
    assert air.temperature * 1.8 + 32 == pytest.approx([52, 86, 52 + 34 * eased])
    assert air.humidity == pytest.approx([0.61, 0.15, 0.61 - 0.46 * eased])
    assert sky.elevation == pytest.approx(1828.8) and sky.moisture == (0.03, 0.04, 0.06, 0.5, 0.75)
    assert Weather.read(CASES / name).start == datetime(2001, 8, 12, 13)


def test_farsites_rain_falls_in_its_hours_and_its_year_may_turn(read, tmp_path):
    (tmp_path / "a.wnd").write_text("METRIC\n12 31 1200 36 90 0\n1 1 0300 18 180 50\n")
    sky = read(
        "METRIC\n12 31 6 500 1500 2 9 90 50 300 1800 2000\n1 1 0 500 1500 2 9 90 50 300\n", "a.wtr"
    )
    assert sky.at([300, 400, 600]).rain == pytest.approx([0, 3, 0])
    assert sky.at([0, 900]).wind == pytest.approx([10, 5])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (" 61 15 6000", " 61", "wtr: line 2: it needs the numbers month"),
        ("8 13 0", "8 33 0", "wtr: line 3: there is no such day"),
        ("52 86", "52 860", "wtr: line 2: its temperature"),
        ("\n8 1", "\n9 1", "wtr: its days are not those of the wind"),
    ],
)
def test_a_fault_in_the_days_is_named(read, tmp_path, old, new, message):
    shutil.copy(CASES / "farsite.wnd", tmp_path)
    with pytest.raises(InputError, match=message):
        read((CASES / "farsite.wtr").read_text().replace(old, new), "farsite.wtr")


def test_an_inputs_file_gives_its_weather_start_and_moistures(read):
    sky = Weather.read(CASES / "farsite.input")
    assert sky.start == datetime(2025, 8, 12, 14) and sky.at(0).wind == pytest.approx(
        10 * MPH_AT_20_FT
    )
    assert (sky.moisture, sky.foliar_moisture) == ((0.03, 0.04, 0.06, 0.5, 0.75), 1)
    parts = [
        (CASES / f"farsite.{end}").read_text().removeprefix("ENGLISH") for end in ("wtr", "wnd")
    ]
    older = read(
        f"FARSITE_START_TIME: 8 12 1330\nWEATHER_DATA: 2{parts[0]}WIND_DATA: 2{parts[1]}", "a.input"
    )
    assert older.at(0).temperature == pytest.approx(
        Weather.read(CASES / "farsite.wtr").at(30).temperature
    )


def test_each_fuel_burns_with_its_own_moisture():
    sky = Weather.steady(midflame_wind=2, moisture=CASES / "farsite.fms")
    land = Landscape(fuel=[[1, 99, 10, 99, 5]], elevation=0, cell_size=30)
    with pytest.warns(InputWarning, match="none is given for fuel 5"):
        rates = free_burn(land, sky, [(0, 0), (0, 2), (0, 4)], 1, **STILL).spread_rate[0, ::2]
    first, second = (0.03, 0.04, 0.06, 0.5, 0.75), (0.06, 0.07, 0.09, 0.9, 1.2)
    expected = [
        surface_fire(*each, 2).spread_rate for each in ((1, first), (10, second), (5, first))
    ]
    assert rates == pytest.approx(expected, rel=1e-3)
    with pytest.raises(InputError, match="give it as moisture"):
        Weather.read(CASES / "farsite.fms")


def write_grids(folder, **bands):
    """Two cells of 600 m, west and east, in each of two rows."""
    for name, values in bands.items():
        values = np.repeat(np.array(values, "f4")[:, np.newaxis], 2, axis=1)
        place = rasterio.Affine(600, 0, PLACE[2], 0, -600, PLACE[5])
        with rasterio.open(
            folder / f"{name}.tif", "w", "GTiff", 2, 2, len(values), UTM, place, "float32"
        ) as file:
            file.write(values)


def head_rate(sky, cell):
    return free_burn(LAND, sky, [cell], 1, **STILL).spread_rate[cell]


def test_hourly_bands_give_each_place_its_wind_and_moisture(tmp_path):
    damp = [[4, 9], [8, 9], [8, 9]]
    write_grids(
        tmp_path, ws=[[4, 20], [4, 20], [9, 9]], wd=[[270, 0]] * 3, m1=damp, m10=damp, m100=damp
    )
    sky = Weather.read(tmp_path, first_band="2025-08-12 12:00", start="2025-08-12 12:25")
    # The first ten minutes have the weather of 12:30.
    for cell, mph, dead in (((5, 5), 4, 0.06), ((5, 25), 20, 0.09)):
        same = Weather.steady(wind=mph * MPH_AT_20_FT, moisture=(dead, dead, dead, 0.6, 0.9))
        assert head_rate(sky, cell) == pytest.approx(head_rate(same, cell), rel=1e-3)
    rows, columns = np.nonzero(np.isfinite(simulate(LAND, sky, [(5, 30)], 25, **STILL)))
    assert rows.max() > 15 and abs(columns.mean() - 30) < 0.5


def test_windninjas_pairs_are_one_wind_a_series_or_a_pattern(tmp_path):
    write_grids(
        tmp_path,
        a_270_10_vel=[[5, 15]],
        a_270_10_ang=[[270, 270]],
        a_360_10_vel=[[12, 8]],
        a_360_10_ang=[[0, 0]],
    )
    options = {"units": {"wind": "m/s"}, "moisture": MOISTURE}

    def like(wind):
        return pytest.approx(
            head_rate(Weather.steady(wind=wind, moisture=MOISTURE), (5, 5)), rel=1e-3
        )

    assert head_rate(Weather.read(tmp_path / "a_270_10_vel.tif", **options), (5, 25)) == like(15)
    with pytest.raises(InputError, match="as wind_grids"):
        Weather.read(tmp_path, **options)
    (tmp_path / "station.csv").write_text("minutes,wind,direction\n0,4,315\n")
    steered = Weather.read(tmp_path / "station.csv", wind_grids=tmp_path, **options)
    assert head_rate(steered, (5, 5)) == like(4 * np.hypot(0.5, 1.2) / 2**0.5)

    for file in tmp_path.glob("a_*"):
        file.rename(
            tmp_path
            / file.name.replace("270_10", "08-12-2025_1400").replace("360_10", "08-12-2025_1300")
        )
    series = Weather.read(tmp_path, **options)
    assert series.start == datetime(2025, 8, 12, 13) and series.wind_from == pytest.approx(
        [0, 270], abs=0.01
    )


@pytest.mark.parametrize(
    ("bands", "message"),
    [
        ({"ws": [[1, 2]]}, "needs grids of wind in pairs"),
        ({"ws": [[1, 2]], "wd": [[1, 2], [1, 2]]}, "its grid or bands are not those of ws.tif"),
        ({"ws": [[1, -2]], "wd": [[1, 2]]}, "needs values from 0"),
        ({"ws": [[1, 2]], "wd": [[1, 2]]}, "give moisture"),
    ],
)
def test_a_fault_in_grids_is_named(tmp_path, bands, message):
    write_grids(tmp_path, **bands)
    with pytest.raises(InputError, match=message):
        Weather.read(tmp_path)


def test_grids_must_lie_on_the_landscape(tmp_path):
    write_grids(tmp_path, ws=[[1, 2]], wd=[[1, 2]])
    far = Landscape(fuel=LAND.fuel, elevation=0, cell_size=30, crs="EPSG:32612", transform=PLACE)
    with pytest.raises(InputError, match="do not lie on the landscape"):
        free_burn(far, Weather.read(tmp_path, moisture=MOISTURE), [(1, 1)], 5)
