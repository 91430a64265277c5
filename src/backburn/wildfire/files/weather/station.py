"""From a table of a station's readings to the fields of `Weather`."""

import re
from dataclasses import replace
from datetime import timezone
from typing import Any

import numpy as np

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.numbers import is_blank, parse_number
from backburn.kit.tables.table import Row, Table
from backburn.kit.tables.times import parse_clock
from backburn.wildfire.files.weather.columns import (
    check_one_station,
    choose_columns,
    stated_units,
)
from backburn.wildfire.files.weather.layouts import (
    with_unit_columns_in_header,
    with_wind_from_components,
)
from backburn.wildfire.files.weather.names import parse_name
from backburn.wildfire.files.weather.request import Request, Station
from backburn.wildfire.files.weather.series import fill_gaps, put_in_order
from backburn.wildfire.files.weather.stamps import (
    TIME_KINDS,
    with_time_named,
)
from backburn.wildfire.files.weather.timeline import read_timeline
from backburn.wildfire.files.weather.units import MPH, find_height, find_unit, to_10_m
from backburn.wildfire.files.weather.values import count_flagged, read_values
from backburn.wildfire.land.quantities import DRY_AFTERNOON, LIMITS
from backburn.wildfire.land.units import FOOT


def read_station(
    table: Table, station: Station, request: Request, notes: list[str]
) -> dict[str, Any]:
    table = with_time_named(_with_unit_rows_in_header(table))
    table = with_wind_from_components(with_unit_columns_in_header(table))
    units = dict(request.units)
    if "time" in units:
        station = replace(station, zone=_zone(table, units.pop("time")), is_local=True)
    chosen = choose_columns(table, units, request.has_moisture, notes)
    table = _without_notes(table, chosen)
    check_one_station(table)
    stated = stated_units(table, chosen, units)

    columns, found, labels = {}, {}, {}
    for quantity, column in chosen.items():
        own, usual = stated.get(quantity, ""), station.units.get(quantity, "")
        labels[quantity] = (own, table.header[column], usual)
        columns[quantity], found[quantity] = read_values(
            table, column, quantity, find_unit(quantity, own), find_unit(quantity, usual)
        )
        if flagged := count_flagged(table, column):
            notes.append(
                f"kept {flagged:,} values of {quote(table.header[column])} that carry a flag"
            )
    is_calm = [row.cells[chosen["wind_from"]].lower() == "calm" for row in table.rows]
    columns["wind"][np.isnan(columns["wind"]) & is_calm] = 0
    us_units = found["wind"] == MPH or found.get("temperature") == find_unit("temperature", "F")
    origin, minutes, is_zoned = read_timeline(table, request.start, station.zone, us_units, notes)
    minutes, columns = put_in_order(table, minutes, columns, notes)
    if "rain" in columns:
        columns["rain"] = _rain_rate(minutes, columns["rain"], labels["rain"])
    fill_gaps(table, chosen, minutes, columns, notes)

    if "temperature" not in columns:
        columns.pop("dew_point", None)
    if "dew_point" in columns:
        vapour = _saturation(columns.pop("dew_point")) / _saturation(columns["temperature"])
        columns["humidity"] = np.minimum(vapour, 1)
    if parse_name(labels["wind_from"][1]).says("to|towards?"):
        columns["wind_from"] += 180
    height = _wind_height(labels["wind"], found["wind"] == MPH or station.is_in_us, notes)
    columns["wind"] *= to_10_m(height) if height else 1
    for quantity in ("wind", "rain"):
        _, high, unit = LIMITS[quantity]
        if quantity in columns and (top := columns[quantity].max()) > high:
            raise InputError(
                f"{table.path}: column {quote(labels[quantity][1])} comes to {top:.0f} {unit}, "
                "which is beyond any real weather"
            )
    if is_wind_alone := not {"temperature", "humidity"} <= columns.keys():
        columns.pop("rain", None)
    return {**DRY_AFTERNOON, **columns} | {
        "constant": is_wind_alone,
        "_lacks_zone": not (is_zoned or station.is_local),
        "minutes": minutes,
        "start": origin,
        "elevation": station.elevation,
        "midflame": height == 0,
    }


def _zone(table: Table, text: str) -> timezone | None:
    """Of UTC, an offset such as UTC-07:00, or local."""
    if text.strip().lower() == "local":
        return None
    clock = parse_clock(f"00:00{re.sub('utc|gmt', '', text.strip().lower()) or 'z'}")
    if clock is None or clock.zone is None:
        raise InputError(
            f"{table.path}: units: time is 'UTC', 'UTC-07:00' or 'local', not {quote(text)}"
        )
    return clock.zone


def _with_unit_rows_in_header(table: Table) -> Table:
    """Loggers put units, and the like, in rows of their own below the names."""
    header, rows = table.header, table.rows
    for _ in range(3):
        cells = rows[0].cells
        is_data = any(parse_number(c) is not None or re.search(r"\d[-/:.]\d", c) for c in cells)
        if is_data or len(rows) == 1:
            break
        if sum(map(bool, cells)) > 1:  # a lone cell is a remark
            header = [_joined(name, cell) for name, cell in zip(header, cells, strict=True)]
        rows = rows[1:]
    return replace(table, header=header, rows=rows)


def _joined(name: str, below: str) -> str:
    # A clock's layout, such as "day/month/year", says nothing of which column it is.
    if parse_name(name).kind in TIME_KINDS and not parse_name(below).says("utc|gmt|h|min[a-z]*"):
        return name
    return name if is_blank(below) else f"{name} {below}".strip()


def _without_notes(table: Table, chosen: dict[str, int]) -> Table:
    """Without rows that hold no reading, and without totals below the last one."""
    times = [c for c, name in enumerate(table.header) if parse_name(name).kind in TIME_KINDS]

    def has_digits(row: Row, columns: list[int]) -> bool:
        return any(re.search(r"\d", row.cells[column]) for column in columns)

    def is_summary(row: Row) -> bool:
        labelled = any(re.fullmatch(r"\D+", row.cells[column]) for column in times[:1])
        return labelled or not has_digits(row, times)

    def is_reading(row: Row) -> bool:
        filled = sum(not is_blank(cell) for cell in row.cells)
        return filled > 1 and any(not is_blank(row.cells[column]) for column in chosen.values())

    rows = list(filter(is_reading, table.rows))
    if any(not is_summary(row) for row in rows):
        while is_summary(rows[-1]):
            rows.pop()
    if not rows:
        raise InputError(f"{table.path}: there are no readings below the header")
    return replace(table, rows=rows)


def _rain_rate(minutes: np.ndarray, rain: np.ndarray, labels: tuple[str, ...]) -> np.ndarray:
    """Millimetres an hour, from a rate, a running total, or the amount since the last reading."""
    name = parse_name(" ".join(labels))
    if name.says("rate|intensity|hourly|hrly|(mm|in|inch|inches|per|one|1) (h|hr|hour)"):
        return rain
    hours = float(np.median(np.diff(minutes))) / 60 if len(minutes) > 1 else 1.0
    known = np.flatnonzero(~np.isnan(rain))
    if len(known) and name.says("accum[a-z]*|cumulative|daily") and hours < 24:
        totals = rain[known]
        gain = np.diff(totals, prepend=totals[0])
        was_emptied = totals < -gain  # a smaller drop is the gauge's noise
        rain = rain.copy()
        rain[known] = np.where(was_emptied, totals, np.maximum(gain, 0))
    return rain / hours


def _saturation(celsius: np.ndarray) -> np.ndarray:
    """Saturation vapour pressure over water by Magnus's formula, up to a constant factor."""
    return np.exp(17.27 * celsius / (celsius + 237.3))


def _wind_height(labels: tuple[str, ...], is_in_us: bool, notes: list[str]) -> float:
    for label in labels:
        if (height := find_height(label)) is not None:
            return height
    if not is_in_us:
        return 10.0
    notes.append(
        f"took {quote(labels[1])} as the wind at 20 ft, as US fire weather stations give it; "
        "put '20 ft' or '10 m' in its name to say which"
    )
    return 20 * FOOT
