import re
from datetime import date, datetime, time

import numpy as np
import pytest

from backburn.kit.errors import InputError
from backburn.wildfire.land.weather import Weather
from tests.wildfire.land.weather_samples import START, WXS, save, strictly

UNITS, ELEVATION, NAMES, *READINGS = WXS.splitlines()


def read(folder, content=WXS, name="night.wxs", **options):
    return strictly(Weather.read, save(folder, content, name), **options)


def assert_is_the_stream(weather):
    assert weather.start == START
    assert weather.elevation == pytest.approx(304.8)
    assert weather.minutes.tolist() == [0, 60, 120, 180]
    np.testing.assert_allclose(weather.temperature, [25, 20, 10, 0], atol=1e-9)
    np.testing.assert_allclose(weather.humidity, [0.2, 0.3, 0.4, 0.5])
    np.testing.assert_allclose(weather.rain, [0, 2.54, 0, 0])
    np.testing.assert_allclose(weather.cloud, [0, 0.5, 1, 0.25])
    # 10 mph is 4.4704 m/s, and the wind at 10 m is 1.15 times that at 20 ft.
    np.testing.assert_allclose(weather.wind, [5.141, 10.282, 0, 2.570], atol=1e-3)
    assert weather.wind_from[[0, 1, 3]].tolist() == [315, 0, 90]


SPELLINGS = {
    "plain": WXS,
    "lower case": WXS.lower(),
    "tabs": WXS.replace(" ", "\t"),
    "aligned": WXS.replace(" ", " \t  "),
    "no-break spaces": WXS.replace(" ", "\xa0"),
    "commas": WXS.replace(" ", ",").replace("\n", ",,\n"),
    "semicolons": WXS.replace(" ", ";").replace(".", ","),
    "decimal commas": WXS.replace(".", ","),
    "utf-16": WXS.replace("\n", "\r\n").encode("utf-16"),
    "no names": "\n".join([ELEVATION, UNITS, *READINGS]),
    "other settings": f"2024 Creek fire\nRAWS_WINDS: Ave\nRAWS: 4\n# note\n\n{WXS}",
    "settings last": "\n".join([*READINGS, UNITS, ELEVATION]),
    "elevation's unit": WXS.replace("1000", "1,000 ft"),
    "short times": WXS.replace(" 0000 ", " 0 ").replace(" 0100 ", " 100 "),
    "colons": re.sub(r" (\d\d)00 ", r" \1:00 ", WXS),
    "hours": re.sub(r" (\d\d)00 ", r" \1 ", WXS),
    "2400": WXS.replace("4 0000", "3 2400"),
    "two-digit years": WXS.replace("2024", "24"),
    "repeated and out of order": "\n".join([UNITS, ELEVATION, *READINGS[::-1], READINGS[0]]),
    "columns swapped": re.sub(r"(?m)^((?:\S+ ){7})(\S+) (\S+)", r"\1\3 \2", WXS),
    "metric": "RAWS_UNITS: METRIC\nRAWS_ELEVATION: 304.8\n"
    "2024 8 3 2200 25 20 0 18.507 315 0\n2024 8 3 2300 20 30 2.54 37.015 360 50\n"
    "2024 8 4 0000 10 40 0 0 0 100\n2024 8 4 0100 0 50 0 9.253 90 25\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_reads_the_same(tmp_path, spelling):
    assert_is_the_stream(read(tmp_path, SPELLINGS[spelling]))


def test_the_content_tells_the_format(tmp_path):
    assert_is_the_stream(read(tmp_path, name="night.txt"))


@pytest.mark.parametrize(
    "start",
    [
        datetime(2024, 8, 3, 23, 30),
        np.datetime64("2024-08-03T23:30"),
        time(23, 30),
        "2024-08-03 23:30",
        "2024 8 3 2330",
        "8/3/2024 11:30 PM",
        "3/8/2024 23:30",
        "23:30",
    ],
)
def test_earlier_readings_stay_at_negative_minutes(tmp_path, start):
    weather = read(tmp_path, start=start)
    assert weather.start == datetime(2024, 8, 3, 23, 30)
    assert weather.minutes.tolist() == [-90, -30, 30, 90]
    assert weather.at(0).temperature == pytest.approx([15])


def test_a_bare_date_starts_as_early_as_it_can(tmp_path):
    assert read(tmp_path, start=date(2024, 8, 3)).start == START
    assert read(tmp_path, start="4 Aug 2024").start == datetime(2024, 8, 4)


def test_moisture_is_a_start_and_not_held(tmp_path):
    weather = read(tmp_path, moisture=[0.03, 0.04, 0.05, 0.3, 0.6])
    assert (weather.moisture, weather.constant) == ((0.03, 0.04, 0.05, 0.3, 0.6), False)


def test_units_can_stand_in_for_the_missing_line(tmp_path):
    units = {"Temp": "C", "wind": "m/s", "rain": "mm"}
    weather = read(tmp_path, "2024 8 3 2200 30 20 1 10 315 0", units=units)
    assert (weather.temperature[0], weather.wind[0], weather.rain[0]) == (30, 10, 1)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (WXS.replace(UNITS, ""), {}, "cannot tell the units .*RAWS_UNITS"),
        (WXS.replace("English", "Imperial"), {}, "line 1: RAWS_UNITS is 'Imperial'"),
        (WXS.replace("English", "Metric"), {}, "line 4, column 'Temp': 77 °C is beyond"),
        (WXS.replace("1000", "high"), {}, "line 2: RAWS_ELEVATION 'high'"),
        (WXS[:-8], {}, "line 7 has 7 values, not 10: .* cut off"),
        (WXS + "20", {}, "line 8 has 1 values, not 10: .* cut off"),
        ("RAWS: 24\n" + WXS, {}, "announces 24 readings and there are 4"),
        (WXS.replace(" 68 ", " "), {}, "line 5 has 9 values"),
        (WXS.replace(" 68 ", " 6B "), {}, "line 5, column 'Temp': '6B' is not a number"),
        (WXS.replace("8 4 0000", "8 32 0000"), {}, "line 6: there is no date 2024-8-32"),
        (WXS.replace("2300", "2375"), {}, "line 5, column 'Time': '2375' is not a time"),
        (WXS.replace(" 30 ", " 130 "), {}, "line 5, column 'RH': 130 %"),
        ("\n".join([UNITS, ELEVATION, NAMES]), {}, "no readings"),
        (WXS, {"start": "2024-08-05 10:00"}, "outside .* 2024-08-03 22:00 to 2024-08-04 01:00"),
        (WXS, {"start": "2024-08-02"}, "outside the readings"),
        (WXS, {"start": "teatime"}, "start must be a time"),
        (WXS, {"start": 90}, "start must be a time"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_fault_is_named(tmp_path, content, options, message):
    with pytest.raises(InputError, match=f"night.wxs: .*{message}"):
        read(tmp_path, content, **options)


def test_the_santa_ana_wind(shared):
    path = shared / "weather" / "palisades.wxs"
    weather, raw = strictly(Weather.read, path), np.loadtxt(path, skiprows=3)
    assert (weather.start, weather.files) == (datetime(2025, 1, 7), (path,))
    assert weather.minutes.tolist() == list(range(0, 37 * 60, 60))
    np.testing.assert_allclose(weather.temperature * 9 / 5 + 32, raw[:, 4])
    np.testing.assert_allclose(weather.wind * 3600 / 1609.344 / 1.15, raw[:, 7])
    np.testing.assert_allclose(weather.wind_from, raw[:, 8])
