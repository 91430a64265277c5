"""One made-up night of weather, for tests that write it in many ways."""

import warnings
from datetime import datetime, timedelta

import numpy as np

from backburn.kit.errors import InputWarning

START = datetime(2024, 8, 3, 22)  # the 3rd of the 8th, or the 8th of the 3rd
TIMES = [START + timedelta(hours=hour) for hour in range(4)]
CELSIUS = [25.0, 22.5, 20.0, 17.5]
PERCENT = [20, 30, 40, 50]
KMH = [18.0, 36.0, 5.4, 9.0]
DEGREES = [315, 0, 45, 90]
HEADER = ["time", "temperature (°C)", "humidity (%)", "wind speed (km/h)", "wind direction"]

WXS = """RAWS_UNITS: English
RAWS_ELEVATION: 1000
Year Mth Day Time Temp RH HrlyPcp WindSpd WindDir CloudCov
2024 8 3 2200 77 20 0.00 10 315 0
2024 8 3 2300 68 30 0.10 20 0 50
2024 8 4 0000 50 40 0.00 0 0 100
2024 8 4 0100 32 50 0.00 5 90 25
"""


def rows():
    stamps = [f"{time:%Y-%m-%d %H:%M}" for time in TIMES]
    return [list(map(str, row)) for row in zip(stamps, CELSIUS, PERCENT, KMH, DEGREES, strict=True)]


def as_csv(table=None, separator=","):
    return "".join(separator.join(row) + "\n" for row in table or [HEADER, *rows()])


def with_column(index, name, cells):
    """The CSV with one column replaced, or added if the index is past the last."""
    table = [HEADER.copy(), *rows()]
    for row, cell in zip(table, [name, *cells], strict=True):
        row[index : index + 1] = [str(cell)]
    return as_csv(table)


def save(folder, content, name="weather.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def strictly(read, *arguments, **options):
    """Call a reader that must assume nothing."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", InputWarning)
        return read(*arguments, **options)


def assert_is_the_sample(weather):
    assert weather.start.replace(tzinfo=None) == START
    np.testing.assert_allclose(weather.minutes, [0, 60, 120, 180])
    np.testing.assert_allclose(weather.temperature, CELSIUS, atol=0.01)
    np.testing.assert_allclose(weather.humidity, [0.2, 0.3, 0.4, 0.5], atol=0.003)
    np.testing.assert_allclose(weather.wind, [5, 10, 1.5, 2.5], atol=0.01)
    np.testing.assert_allclose(weather.wind_from, DEGREES, atol=0.01)
