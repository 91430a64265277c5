"""FARSITE's daily weather (.wtr) and winds (.wnd), and its inputs file, which holds any of them."""

import re
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.numbers import parse_number
from backburn.kit.tables.table import Row, Table
from backburn.kit.tables.text import read_text, split_lines
from backburn.kit.tables.times import parse_stamp
from backburn.wildfire.files.weather import wxs
from backburn.wildfire.files.weather.fms import (
    moistures_in,
    numbers_in,
    numeric_rows,
    read_moistures,
)
from backburn.wildfire.files.weather.request import Request, Station
from backburn.wildfire.files.weather.station import read_station
from backburn.wildfire.land.quantities import SUMMER_AFTERNOON
from backburn.wildfire.land.units import FOOT

_DAILY = (
    "month, day, rain, coolest time, warmest time, least temperature, most temperature, "
    "most humidity, least humidity, elevation"
)
_WINDS = "month, day, time, speed, direction, cloud"
_KEY = re.compile(r'[\s"]*([A-Z][A-Z_]+) *:\s*(.*)', re.IGNORECASE)
_OF_INPUTS = ("FUEL_MOISTURES_DATA", "WEATHER_DATA", "WIND_DATA", "FARSITE_START_TIME")
_STEP = 30  # min between the readings that a day's curve becomes


class _Part(NamedTuple):
    path: Path
    rows: list[Row]
    system: str


def is_daily_or_wind_file(path: Path, lines: list[str]) -> bool:
    return path.suffix.lower() in (".wtr", ".wnd") and not wxs.find_settings(lines)


def is_inputs_file(lines: list[str]) -> bool:
    return any(
        (key := _KEY.match(line[:100])) and key[1].upper() in _OF_INPUTS for line in lines[:2000]
    )


def read_pair(path: Path, request: Request, notes: list[str]) -> dict[str, Any]:
    """Either file names the pair. A .fms of that name goes with them."""
    found = {
        file.suffix.lower(): file
        for file in path.parent.iterdir()
        if file.stem.lower() == path.stem.lower()
    } | {path.suffix.lower(): path}
    if ".wnd" not in found:
        raise InputError(f"{path}: it has no wind; put {path.stem}.wnd beside it")
    given: dict[str, Any] = {"files": tuple(found[end] for end in (".wtr", ".wnd") if end in found)}
    if ".fms" in found and not request.has_moisture:
        notes.append(f"its fuel moistures are taken from {found['.fms'].name}")
        given |= read_moistures(found[".fms"]) | {"files": (*given["files"], found[".fms"])}
        request = request._replace(has_moisture=True)
    days = _whole_file(found[".wtr"], notes) if ".wtr" in found else None
    return _read(days, _whole_file(found[".wnd"], notes), request, notes) | given


def _whole_file(path: Path, notes: list[str]) -> _Part:
    lines = split_lines(read_text(path), path)
    said = re.search(r"\b(english|metric)\b", " ".join(lines[:5]).lower())
    if not said:
        notes.append(f"{path.name} does not say ENGLISH or METRIC, and is taken as English")
    return _Part(path, numeric_rows(enumerate(lines, 1)), said[1] if said else "english")


def read_inputs(path: Path, lines: list[str], request: Request, notes: list[str]) -> dict[str, Any]:
    values: dict[str, str] = {}
    below: dict[str, list[tuple[int, str]]] = {"": []}
    key = ""
    for number, line in enumerate(lines, 1):
        if match := _KEY.match(line):
            key = match[1].upper()
            values[key], below[key] = match[2].partition("#")[0].strip(' \t",;'), []
        else:
            below[key].append((number, line))

    def part(key: str) -> _Part:
        rows, system = numeric_rows(below[key]), values.get(f"{key}_UNITS", "english").lower()
        if len(rows) < (parse_number(values[key]) or 1):
            raise InputError(
                f"{path}: {key} has only {len(rows)} lines; the file seems to be cut off"
            )
        if system not in wxs.SYSTEMS:
            raise InputError(f"{path}: {key}_UNITS is {quote(system)}, not English or Metric")
        return _Part(path, rows, system)

    given: dict[str, Any] = {}
    if "FUEL_MOISTURES_DATA" in values:
        given = moistures_in(path, part("FUEL_MOISTURES_DATA").rows)
        request = request._replace(has_moisture=True)
    if "FOLIAR_MOISTURE_CONTENT" in values:
        if (foliar := parse_number(values["FOLIAR_MOISTURE_CONTENT"])) is None:
            raise InputError(f"{path}: FOLIAR_MOISTURE_CONTENT is not a number")
        given["foliar_moisture"] = foliar / 100
    if "RAWS" in values:
        kept = dict(below["RAWS"])
        settings = wxs.find_settings(lines)
        table = wxs.parse_stream(path, [kept.get(n + 1, "") for n in range(len(lines))], settings)
        year = int(parse_number(table.rows[0].cells[0]) or SUMMER_AFTERNOON.year)
        request = _with_own_start(path, values, year, request)
        station = wxs.read_settings(path, settings, bool(request.units))
        return read_station(table, station, request, notes) | given
    if "WIND_DATA" not in values:
        raise InputError(
            f"{path}: it has no RAWS or WIND_DATA; give the weather file that it names"
        )
    winds = part("WIND_DATA")
    request = _with_own_start(path, values, _year(winds, request), request)
    return (
        _read(part("WEATHER_DATA") if "WEATHER_DATA" in values else None, winds, request, notes)
        | given
    )


def _with_own_start(path: Path, values: dict[str, str], year: int, request: Request) -> Request:
    if request.start is not None or "FARSITE_START_TIME" not in values:
        return request
    try:
        month, day, time = map(int, values["FARSITE_START_TIME"].split())
        return request._replace(start=datetime(year, month, day) + _clock(time))
    except (ValueError, OverflowError):
        raise InputError(f"{path}: FARSITE_START_TIME is not a month, a day and HHMM") from None


def _year(winds: _Part, request: Request) -> int:
    """The files have none."""
    if (stamp := parse_stamp(str(request.start))) and stamp.days:
        day = next(iter(stamp.days.values()))
        first_month = parse_number(winds.rows[0].cells[0]) or 1
        return day.year - (first_month > day.month)
    has_leap_day = any([*map(parse_number, row.cells[:2])] == [2, 29] for row in winds.rows)
    return 2000 if has_leap_day else SUMMER_AFTERNOON.year


def _clock(time: float) -> timedelta:
    if not (0 <= time <= 2400 and time % 100 < 60):
        raise ValueError(time)
    return timedelta(hours=time // 100, minutes=time % 100)


def _minutes(part: _Part, layout: str, year: int, clocks: slice) -> tuple[np.ndarray, np.ndarray]:
    """Each line's numbers, and the minutes since the year began of its times."""
    numbers: list[list[float]] = []
    times, january, new_years = [], datetime(year, 1, 1), 0
    for row in part.rows:
        line = [*numbers_in(part.path, row, layout), 0.0, 2400.0][: layout.count(",") + 3]
        new_years += bool(numbers) and line[0] < numbers[-1][0] - 6
        try:
            day = datetime(year + new_years, int(line[0]), int(line[1])) - january
            times.append(
                [(day + _clock(time)) / timedelta(minutes=1) for time in (0, *line[clocks])]
            )
        except (ValueError, OverflowError):
            raise InputError(
                f"{part.path}: line {row.line}: there is no such day or time (HHMM)"
            ) from None
        numbers.append(line)
    return np.array(numbers), np.array(times)


def _read(days: _Part | None, winds: _Part, request: Request, notes: list[str]) -> dict[str, Any]:
    """As in FARSITE, a wind holds until the next, and the air follows a cosine between extremes."""
    for part in filter(None, (days, winds)):
        if not part.rows:
            raise InputError(f"{part.path}: there are no readings")
    year = _year(winds, request)
    blown, times = _minutes(winds, _WINDS, year, slice(2, 3))
    order = np.argsort(times[:, 1], kind="stable")
    changes = times[order, 1]
    if ((blown[:, 2] > 0) & (blown[:, 2] < 24) & (blown[:, 2] % 5 > 0)).any():
        notes.append("times such as 0003 are read as FARSITE reads them: as minutes, not hours")
    minutes = np.union1d(changes, changes[1:] - 1)
    columns: dict[str, np.ndarray] = {}
    station = Station(units=wxs.SYSTEMS[winds.system])
    if days is not None:
        minutes, columns, elevation = _of_days(days, year, minutes)
        air = {"temperature": wxs.SYSTEMS[days.system]["temperature"], "rain": "mm/h"}
        station = Station(units={**station.units, **air}, elevation=elevation)
    held = order[np.maximum(np.searchsorted(changes, minutes, "right") - 1, 0)]
    columns |= dict(zip(("wind speed", "wind direction", "cloud"), blown[held, 3:6].T, strict=True))
    moments = [
        datetime(year, 1, 1) + timedelta(minutes=minute) for minute in (changes[0], *minutes)
    ]
    rows = [
        Row(winds.rows[wind].line, [str(moment), *(f"{value:.6f}" for value in values)])
        for wind, moment, *values in zip(held, moments[1:], *columns.values(), strict=True)
    ]
    table = Table(winds.path, [], ["time", *columns], rows)
    request = request._replace(start=moments[0] if request.start is None else request.start)
    remarks: list[str] = []
    fields = read_station(table, station, request, remarks)
    notes += [remark for remark in remarks if not remark.startswith("interpolated")]
    return fields


def _of_days(
    days: _Part, year: int, minutes: np.ndarray
) -> tuple[np.ndarray, dict[str, np.ndarray], float]:
    """The times with those of the days' curves, the air then, and the station's elevation."""
    daily, times = _minutes(days, _DAILY, year, slice(3, 5))
    is_english = days.system == "english"
    celsius = (daily[:, 5:7] - 32) / 1.8 if is_english else daily[:, 5:7]
    elevation = daily[:, 9] * (FOOT if is_english else 1)
    for cause, sound in {
        "rain": daily[:, 2] >= 0,
        "temperature": (np.abs(celsius + 15) <= 75).all(axis=1),
        "humidity": (np.abs(daily[:, 7:9] - 50) <= 50).all(axis=1),
        "elevation": np.abs(elevation - 4250) <= 4750,
    }.items():
        if not sound.all():
            line = days.rows[int(sound.argmin())].line
            raise InputError(f"{days.path}: line {line}: its {cause} is beyond any real weather")
    first, last = times[:, 0].min(), times[:, 0].max() + 1440
    if minutes[0] >= last or minutes[-1] < first:
        raise InputError(f"{days.path}: its days are not those of the wind")
    minutes = np.union1d(np.union1d(minutes, np.arange(first, last, _STEP)), times[:, 1:])

    order = np.argsort(times[:, 1:].ravel(), kind="stable")
    position = np.interp(minutes, times[:, 1:].ravel()[order], np.arange(len(order)))
    eased = np.floor(position) + 0.5 - 0.5 * np.cos(np.pi * (position % 1))
    columns = {
        name: np.interp(eased, np.arange(len(order)), daily[:, at : at + 2].ravel()[order])
        for name, at in (("temperature", 5), ("humidity", 7))
    }
    columns["rain"] = np.zeros(len(minutes))
    for line, midnight in zip(daily, times[:, 0], strict=True):
        begins, ends = (midnight + time // 100 * 60 + time % 100 for time in line[10:12])
        ends += 1440 * (ends <= begins)
        millimetres = line[2] * (0.254 if is_english else 1)  # English is hundredths of an inch
        columns["rain"][(minutes >= begins) & (minutes < ends)] += (
            60 * millimetres / (ends - begins)
        )
    return minutes, columns, float(elevation[0])
