import numpy as np
import pytest

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire.land.weather import Weather
from tests.wildfire.land.weather_samples import (
    CELSIUS,
    HEADER,
    KMH,
    as_csv,
    assert_is_the_sample,
    rows,
    save,
    strictly,
    with_column,
)

FAHRENHEIT = [77, 72.5, 68, 63.5]
MPH = [11.185, 22.369, 3.355, 5.592]
METRES_A_SECOND = [5, 10, 1.5, 2.5]
KNOTS = [9.719, 19.438, 2.916, 4.860]
CSV = as_csv()


def read(folder, content, **options):
    return strictly(Weather.read, save(folder, content), **options)


LAYOUTS = {
    "plain": CSV,
    "upper case": CSV.upper(),
    "german": as_csv(separator=";").replace(".", ",").encode("cp1252"),
    "mac": CSV.replace("\n", "\r").encode("mac_roman"),
    "unicode text": as_csv(separator="\t").encode("utf-16"),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "decoded twice": CSV.encode().decode("cp1252"),
    "quoted decimal commas": as_csv(
        [[f'"{cell.replace(".", ",")}"' for cell in row] for row in [HEADER, *rows()]]
    ),
    "title": f"Ridge station, time, temperature, humidity, wind speed, wind direction\n,,,,\n{CSV}",
    "commented header": f"# made by a logger\n# {CSV}",
    "empty rows": CSV.replace("\n", "\n,,,,\n\n"),
    "totals and notes": f"{CSV}Average,21,35,17,112\nSource: a logger, 2024",
    "pages": as_csv([HEADER, *rows()[:2], HEADER, *rows()[2:]]),
    "newest first": as_csv([HEADER, *rows()[::-1]]),
    "columns reversed": as_csv([row[::-1] for row in [HEADER, *rows()]]),
    "empty first column": as_csv([["", *row] for row in [HEADER, *rows()]]),
    "units below": as_csv(
        [["Date_Time", "T", "RH", "WS", "WD"], ["", "°C", "%", "km/h", "°"], *rows()]
    ),
    "unnamed index": CSV.removeprefix("time"),
    "sunshine": with_column(5, "sunshine (hours)", [1, 2, 3, 4]),
    "spaces": as_csv(
        [["date", "time", "temp_c", "rh", "wind_kmh", "dir"], *rows()], separator="   "
    ),
    "gusts": with_column(5, "wind gust (km/h)", [50] * 4),
    "fuel temperature": with_column(5, "fuel temp (°C)", [40] * 4),
    "one station": with_column(5, "station", ["RIDGE"] * 4),
    "a higher mast": with_column(5, "wind_speed_80m (km/h)", [50] * 4),
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_the_same(tmp_path, layout):
    assert_is_the_sample(read(tmp_path, LAYOUTS[layout]))


@pytest.mark.parametrize(
    ("index", "name", "cells"),
    [
        *[(1, name, FAHRENHEIT) for name in ("tmpf", "TempF", "Air Temp [deg F]", "TEMP_F", "T ℉")],
        *[(1, name, CELSIUS) for name in ("AirTC_Avg", "temperature_2m (°C)", "Temp in Celsius")],
        *[(1, name, CELSIUS) for name in ("Lufttemperatur (ºC)", "Température (oC)", "tempdegc")],
        (1, "t2m (K)", [298.15, 295.65, 293.15, 290.65]),
        (1, "Temperature", [f"{value} °F" for value in FAHRENHEIT]),
        *[(2, name, [20, 30, 40, 50]) for name in ("relh", "Rel Hum (%)", "RelativeHumidity")],
        *[(2, name, [20, 30, 40, 50]) for name in ("HR (%)", "rh_pct", "Luftfeuchtigkeit")],
        (2, "rh", [0.2, 0.3, 0.4, 0.5]),
        (2, "Humidity", ["20%", "30 %", "40%", "50%"]),
        # Dew points at which the air is 20 to 50% saturated, by Buck's vapour pressure.
        (2, "Dew Point Temp (°C)", [0.49, 4.09, 6.00, 6.96]),
        *[(3, name, KMH) for name in ("Wind Spd (km/h)", "windspeedkmh", "Wind (kph)", "WS km/hr")],
        *[(3, name, METRES_A_SECOND) for name in ("WS_ms_Avg", "wind_10m_m_s", "Wind [m s⁻¹]")],
        *[(3, name, METRES_A_SECOND) for name in ("10 min mean wind speed (m/s)", "wind_mps")],
        *[(3, name, KNOTS) for name in ("sknt", "Wind speed (kt)", "wind_knots")],
        *[(3, name, MPH) for name in ("wind at 10 m (mph)", "Wind10m (miles per hour)")],
        (3, "wind speed 10 m above ground (mp/h)", MPH),
        (3, "20-ft wind (mph)", [speed / 1.15 for speed in MPH]),
        (3, "Speed", ["18km/h", "10 m/s", "5.4 km/h", "9 km/h"]),
        *[(4, name, [315, 360, 45, 90]) for name in ("drct", "WindDir", "wind_from", "Wind (°)")],
        (4, "direction (0 to 360, relative to north)", [315, 0, 45, 90]),
        (4, "Wind", ["NW", "North", "north-east", "e"]),
        (4, "Wind Dir (10s deg)", [31.5, 36, 4.5, 9]),
        (4, "wind direction (towards)", [135, 180, 225, 270]),
        (4, "dir", ["315°", "0°", "45°", "90°"]),
    ],
)
def test_every_name_and_unit_reads_the_same(tmp_path, index, name, cells):
    assert_is_the_sample(read(tmp_path, with_column(index, name, cells)))


@pytest.mark.parametrize(
    ("name", "cells", "field", "expected"),
    [
        ("Precip (in)", [0, 0.1, "T", 0], "rain", [0, 2.54, 0, 0]),
        ("rain in mm", [0, 3, 0, 0], "rain", [0, 3, 0, 0]),
        ("precip_accum (mm)", [40, 42, 42, 1], "rain", [0, 2, 0, 1]),
        ("rain", [0, 0, 0, 0], "rain", [0, 0, 0, 0]),
        ("rain", ["", "", "", ""], "rain", [0, 0, 0, 0]),
        ("Rain?", ["no", "no", "yes", "no"], "rain", None),
        ("precipitation probability (%)", [10, 20, 30, 40], "rain", [0, 0, 0, 0]),
        ("rain tips", [0, 4, 8, 9], "rain", None),
        ("CloudCov", [0, 2, 0, 5], "cloud", [0, 0.02, 0, 0.05]),
        ("cloudcover", [0, 50, 100, 5], "cloud", [0, 0.5, 1, 0.05]),
        ("cloud (oktas)", [0, 4, 8, 9], "cloud", [0, 0.5, 1, 1]),
        ("Sky", ["CLR", "BKN", "OVC", "CLR"], "cloud", [0, 0.75, 1, 0]),
        ("Sky", ["Sunny", "Fair", "Haze", "Smoke"], "cloud", None),
    ],
)
def test_rain_and_cloud(tmp_path, name, cells, field, expected):
    path = save(tmp_path, with_column(5, name, cells))
    if expected is None:
        with pytest.warns(InputWarning, match="left out column"):
            assert not getattr(Weather.read(path), field).any()
    else:
        np.testing.assert_allclose(getattr(strictly(Weather.read, path), field), expected)


@pytest.mark.parametrize(("name", "rate"), [("rain (mm)", 6), ("rain (mm/h)", 1)])
def test_rain_in_ten_minutes_becomes_a_rate(tmp_path, name, rate):
    readings = [[f"2024-08-03 12:{i}0", *row[1:], "1"] for i, row in enumerate(rows())]
    assert read(tmp_path, as_csv([[*HEADER, name], *readings])).rain.tolist() == [rate] * 4


def test_wind_heights(tmp_path):
    with pytest.warns(InputWarning, match="'Wind mph' as the wind at 20 ft"):
        weather = Weather.read(save(tmp_path, with_column(3, "Wind mph", MPH)))
    assert weather.wind[0] == pytest.approx(5.75, abs=1e-3)
    # FAO 56 takes the wind at 2 m over grass as 0.748 of that at 10 m.
    low = read(tmp_path, with_column(3, "wind at 2 m (m/s)", METRES_A_SECOND))
    assert low.wind[0] == pytest.approx(5 / 0.748, rel=0.05)
    flame = read(tmp_path, with_column(3, "Mid-flame wind (m/s)", METRES_A_SECOND))
    assert (flame.midflame, flame.wind[0], low.midflame) == (True, 5, False)


@pytest.mark.parametrize("gap", ["", "NA", "M", "--", "-9999", "999.9", "#N/A", "NaN"])
def test_a_gap_is_interpolated_and_reported(tmp_path, gap):
    table = [HEADER, *rows()]
    table[2][1] = table[2][4] = gap
    with pytest.warns(InputWarning, match="1 in 'temperature .°C.', 1 in 'wind direction'"):
        assert_is_the_sample(Weather.read(save(tmp_path, as_csv(table))))


@pytest.mark.parametrize(
    "calm", [["0", "0"], ["0", ""], ["Calm", "CALM"], ["0.0", "VRB"], ["", "Calm"]]
)
def test_a_calm_hour_does_not_swing_the_wind_north(tmp_path, calm):
    table = [HEADER, *rows()]
    table[1][4], table[2][3:] = "200", calm
    weather = read(tmp_path, as_csv(table))
    assert weather.wind[1] == 0
    assert weather.at([30, 90]).wind_from.tolist() == [200, 45]


def test_an_unfamiliar_name_is_used_and_reported(tmp_path):
    with pytest.warns(InputWarning, match="took column 'Ridge temp C' for the temperature"):
        assert_is_the_sample(Weather.read(save(tmp_path, with_column(1, "Ridge temp C", CELSIUS))))


@pytest.mark.parametrize("key", ["Speed", "SPEED", "wind"])
def test_a_unit_can_be_stated(tmp_path, key):
    content = with_column(3, "Speed", MPH)
    assert_is_the_sample(read(tmp_path, content, units={key: "mph at 10 m"}))


@pytest.mark.parametrize(
    ("units", "message"),
    [
        ({"wnid": "mph"}, "no column is 'wnid'; did you mean 'wind'"),
        ({"wind": "°F"}, "'°F' is not a unit of wind speed"),
        ("metric", "units must be like"),
    ],
)
def test_stated_units_are_checked(tmp_path, units, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, CSV, units=units)


FAULTS = {
    "column 'Temp': cannot tell its unit": with_column(1, "Temp", CELSIUS),
    "column 'Temp .°.': cannot tell its unit": with_column(1, "Temp (°)", FAHRENHEIT),
    "column 'Temp .0.1 °C.': cannot tell": with_column(1, "Temp (0.1 °C)", [50, 40, 30, 20]),
    "column 'wind_10m': cannot tell its unit": with_column(3, "wind_10m", KMH),
    "column 'wind .Bft.': cannot tell its unit": with_column(3, "wind (Bft)", [3, 5, 1, 2]),
    "column 'rain': cannot tell its unit": with_column(5, "rain", [0, 1, 0, 0]),
    "column 'cloud': cannot tell its unit": with_column(5, "cloud", [0, 4, 8, 2]),
    "says percent, but no value is above 1": with_column(2, "RH %", [0.2, 0.3, 0.4, 0.5]),
    "line 2, column 'T .°C.': 77 °C is beyond": with_column(1, "T (°C)", FAHRENHEIT),
    "line 3, column 'wind_ms': -4 m/s": with_column(3, "wind_ms", [1, -4, 1, 1]),
    "line 4, column 'dir': 400 degrees": with_column(4, "dir", [1, 2, 400, 3]),
    "line 3, column 'RH': 'dry' is not a number": with_column(2, "RH", [20, "dry", 20, 20]),
    "line 2, column 'RH': 'inf' is not a number": with_column(2, "RH", ["inf", 20, 20, 20]),
    "column 'temp_c' has no values": with_column(1, "temp_c", [""] * 4),
    "no column gives the wind speed": with_column(3, "gust (km/h)", KMH),
    "no column gives the temperature": with_column(1, "soil temp (°C)", CELSIUS),
    "no column gives the time": with_column(0, "row", [1, 2, 3, 4]),
    "several stations, such as 'A' and 'B'": with_column(5, "Station ID", "ABAB"),
    "line 2 has 7 cells and the header has 5": CSV.replace(".", ","),
    "line 5 stops early": CSV[:-8],
    "no rows below the header": as_csv([HEADER]),
    "found no header": as_csv(rows()),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(tmp_path, message):
    with pytest.raises(InputError, match=f"weather.csv: .*{message}"):
        read(tmp_path, FAULTS[message])
