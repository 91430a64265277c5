from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire.land.weather import Weather
from tests.wildfire.land.weather_samples import START, TIMES, assert_is_the_sample, save, strictly
from tests.wildfire.land.weather_samples import with_column as sample_with

STAMPS = [
    "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S.000", "%Y/%m/%d %H%M", "%Y%m%d%H%M", "%Y%m%dT%H%M%S",
    "%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%m/%d/%y %I%p", "%d.%m.%Y %H.%M", "%d-%m-%y %Hh%M",
    "%d %b %Y %H:%M", "%d-%b-%y %H:%M", '"%A, %B %d, %Y at %I:%M:%S %p"', "%H:%M %d/%m/%Y",
    "%Y-%m-%dT%H:%M:%S-07:00", "%m/%d/%Y %H:%M PDT", "%Y年%m月%d日 %H:%M", "%y-%m-%d %H:%M",
    "%a %b %d %H:%M:%S %Y",
]  # fmt: skip
COLUMNS = [
    ("Date,Time", "%m/%d/%Y,%I:%M %p"),
    ("TIME,DATE", "%H%M,%Y%m%d"),
    ("Date,Time", "%Y-%m-%d 00:00:00,1899-12-30 %H:%M:%S"),
    ("Date (dd/mm/yyyy),Time (hh:mm)", "%d/%m/%Y,%H:%M"),
    ("Datum,Uhrzeit", "%d.%m.%y,%H:%M Uhr"),
    ("date,hour", "%Y-%m-%d,%H"),
    ("Date,Time of day", "%Y-%m-%d,%H:%M"),
    ("day,hour", "%Y-%m-%d,%H:%M"),
    ("YEAR,MO,DY,HR", "%Y,%m,%d,%H"),
    ("year,month,day,hour,min", "%Y,%B,%d,%H,%M"),
    ("Year,DOY,HHMM", "%Y,%j,%H%M"),
    ("Time (UTC),Date/Time (LST),Year", "2024-01-01 05:00,%Y-%m-%d %H:%M,%Y"),
]


def timed(folder, name, cells):
    return save(folder, sample_with(0, name, cells))


@pytest.mark.parametrize(("name", "layout"), [("time", stamp) for stamp in STAMPS] + COLUMNS)
def test_every_spelling_reads_the_same(tmp_path, name, layout):
    path = timed(tmp_path, name, [time.strftime(layout) for time in TIMES])
    assert_is_the_sample(strictly(Weather.read, path))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("time", [45507.916667, 45507.958333, 45508, 45508.041667]),
        ("date,time", ["45507,0.916667", "45507,0.958333", "45508,0", "45508,0.041667"]),
        ("dt", [1722722400, 1722726000, 1722729600, 1722733200]),
        ("time", [2024080322, 2024080323, 2024080324, 2024080401]),
        ("date,time", ["3 août 2024,22h", ",23h", "4 août 2024,0h", ",1h"]),
        ("time", ["8/3/2024 22:00", "8/3/2024 23:00", "8/4/2024", "8/4/2024 1:00"]),
        # A spreadsheet in summer time, then not.
        ("time", [f"2024-08-03T{at}" for at in ("22:00-07", "23:00-07", "23:00-08", "24:00-08")]),
    ],
)
def test_counts_and_shorthands(tmp_path, name, cells):
    assert_is_the_sample(strictly(Weather.read, timed(tmp_path, name, cells)))


@given(
    st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)),
    st.sampled_from([stamp for stamp in STAMPS if "%M" in stamp and "%y" not in stamp]),
)
def test_any_night_comes_back(tmp_path_factory, day, layout):
    first = day.replace(hour=22, second=0, microsecond=0)
    cells = [(first + timedelta(hours=hour)).strftime(layout) for hour in range(4)]
    weather = strictly(Weather.read, timed(tmp_path_factory.getbasetemp(), "time", cells))
    assert (weather.start, weather.minutes.tolist()) == (first, [0, 60, 120, 180])


def test_one_day_that_could_be_either_is_reported_and_a_start_settles_it(tmp_path):
    path = timed(tmp_path, "time", [f"03/08/2024 1{hour}:00" for hour in range(4)])
    with pytest.warns(InputWarning, match="day first or month first.* 03 August 2024"):
        assert Weather.read(path).start == datetime(2024, 8, 3, 10)
    assert strictly(Weather.read, path, start="2024-03-08").start == datetime(2024, 3, 8, 10)


@pytest.mark.parametrize(
    ("name", "cells", "start"),
    [
        ("time", ["22:00", "23:00", "00:00", "01:00"], "2024-08-03"),
        ("hour", [22, 23, 24, 25], "2024-08-03"),
        ("time (min)", [0, 60, 120, 180], START),
    ],
)
def test_times_without_dates_take_the_day_of_the_start(tmp_path, name, cells, start):
    path = timed(tmp_path, name, cells)
    assert_is_the_sample(strictly(Weather.read, path, start=start))
    with pytest.warns(InputWarning, match="no date"):
        assert Weather.read(path).minutes.tolist() == [0, 60, 120, 180]


@pytest.mark.parametrize(("name", "suffix"), [("time", "Z"), ("valid(UTC)", "")])
def test_utc_is_kept_until_an_offset_is_known(tmp_path, name, suffix):
    path = timed(tmp_path, name, [time.isoformat() + suffix for time in TIMES])
    assert Weather.read(path).start == START.replace(tzinfo=UTC)
    local = Weather.read(path, start="2024-08-03 16:00-07:00")
    assert (local.start, local.minutes[0]) == (datetime(2024, 8, 3, 16), -60)


def test_an_offset_in_the_name_is_not_utc(tmp_path):
    assert Weather.read(timed(tmp_path, '"Date Time, GMT-07:00"', TIMES)).start == START


def test_a_zone_and_an_elevation_above_the_table(tmp_path):
    facts = "latitude,longitude,elevation,utc_offset_seconds,timezone\n44,-114,950.0,0,GMT\n\n"
    weather = Weather.read(save(tmp_path, facts + sample_with(0, "time", TIMES)))
    assert (weather.start, weather.elevation) == (START.replace(tzinfo=UTC), 950)


def test_a_repeated_hour_and_a_long_gap_are_reported(tmp_path):
    path = timed(tmp_path, "time", [f"2024-11-03 {hour}:00" for hour in (0, 1, 1, 12)])
    with pytest.warns(InputWarning) as caught:
        assert Weather.read(path).temperature.tolist() == [25, 22.5, 17.5]
    repeat, gap = (str(warning.message) for warning in caught)
    assert "line 4 has the time of line 3" in repeat
    assert "11 hours with no reading after line 3" in gap


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [
        (
            "time",
            [*TIMES[:2], "2024-02-30 10:00", TIMES[3]],
            "line 4, column 'time': .* not a date",
        ),
        ("time", ["2024-13-45 10:00", *TIMES[1:]], "line 2, column 'time': .* not a date"),
        ("time", [TIMES[0], "", *TIMES[2:]], "line 3, column 'time': '' is not a date"),
        ("time", ["13/8/2024 1:00", "8/14/2024 1:00"] * 2, "line 3: day and month are not in"),
        ("date", ["2024-08-03"] * 4, "3 lines repeat a time"),
        ("time", [0, 1, 2, 3], "column 'time': cannot tell the unit"),
        ("month,day,hour", ["8,3,1", "8,3,2", "8,3,3", "8,3,4"], "no column gives the year"),
    ],
)
def test_a_fault_is_named(tmp_path, name, cells, message):
    with pytest.raises(InputError, match=message):
        Weather.read(timed(tmp_path, name, cells))
