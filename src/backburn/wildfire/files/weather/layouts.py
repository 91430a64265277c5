"""Layouts that some sources use, turned into the plain one."""

import csv
import math
import re
from dataclasses import replace
from datetime import timedelta, timezone
from itertools import pairwise

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.numbers import is_blank, parse_number
from backburn.kit.tables.table import Row, Table
from backburn.wildfire.files.weather.names import parse_name
from backburn.wildfire.files.weather.request import Station
from backburn.wildfire.files.weather.values import is_missing
from backburn.wildfire.land.units import FOOT

_ELEVATION = re.compile(
    r"\b(?:elevation|elev|altitude)\b\W*?(?P<before>ft|feet|m|meters|metres)?[^\w-]*"
    r"(?P<number>-?[0-9]+(?:,[0-9]{3})?(?:\.[0-9]+)?)\W*(?P<after>(?:ft|feet|m|meters|metres)\b)?",
    re.IGNORECASE,
)
_CHOICES = re.compile(r"[(（].*,.*[)）]")  # WindNinja's header lists those of a column


def preamble(title: list[str]) -> Station:
    """Open-Meteo's exports have a small table above, and Synoptic's a line for each fact."""
    for names, values in pairwise(csv.reader(line[:1000] for line in title[:3])):
        facts = {name: parse_number(value) for name, value in zip(names, values, strict=False)}
        offset, elevation = facts.get("utc_offset_seconds"), facts.get("elevation")
        if offset is not None and abs(offset) < 86_000:
            zone = timezone(timedelta(seconds=round(offset)))
            return Station(elevation=_on_land(elevation), zone=zone)
    for line in title:
        if (match := _ELEVATION.search(line[:200])) and (unit := match["before"] or match["after"]):
            in_feet = unit.lower().startswith("f")
            elevation = float(match["number"].replace(",", "")) * (FOOT if in_feet else 1)
            return Station(elevation=_on_land(elevation), is_local=False, is_in_us=in_feet)
    return Station(is_local=False)


def _on_land(elevation: float | None) -> float | None:
    return elevation if elevation is not None and -500 <= elevation <= 9000 else None


def with_unit_columns_in_header(table: Table) -> Table:
    """A column such as `Speed_Units` gives the unit of `Speed`, and `Height` that of the wind."""
    header = list(table.header)
    names = [parse_name(_CHOICES.sub("", name)) for name in header]
    texts = [name.text for name in names]
    for column, text in enumerate(texts):
        owner = re.sub(r" units?$", "", text)
        if owner != text and owner in texts:
            header[column] = ""
            if names[texts.index(owner)].kind or owner.endswith("height"):
                header[texts.index(owner)] += f" ({_only_value(table, column)})"
    heights = [c for c, text in enumerate(texts) if re.fullmatch(_WIND_HEIGHT, text)]
    for column in heights[:1]:
        if unit := re.search(r"\b(m|meters|metres|ft|feet)\b", parse_name(header[column]).text):
            height = f" at {_only_value(table, column).replace(',', '.')} {unit[1]}"
            header = [n + height * (parse_name(n).kind in _SPEEDS) for n in header]
    return replace(table, header=header)


_WIND_HEIGHT = r"((wind|anemometer|sensor) )?height( (m|meters|metres|ft|feet))?"
_SPEEDS = ("wind", "wind_u", "wind_v")


def _only_value(table: Table, column: int) -> str:
    rows = [row for row in table.rows if not is_blank(row.cells[column])] or table.rows
    first = rows[0].cells[column]
    for row in rows:
        if row.cells[column] != first:
            raise table.error(row, column, f"it changes from {quote(first)}; keep to one")
    return first


def with_wind_from_components(table: Table) -> Table:
    """Where no column gives a speed, the parts to the east and north become one and a direction."""
    kinds = [parse_name(name).kind for name in table.header]
    if {"wind", "wind_from"} <= set(kinds) or not {"wind_u", "wind_v"} & set(kinds):
        return table
    east, north = (_lowest(table, kinds, kind) for kind in ("wind_u", "wind_v"))
    header, rows = list(table.header), []
    header[east] = re.sub(r"\b(u|eastward|zonal)\b", "speed", parse_name(header[east]).text)
    header[north] = "wind direction"
    for row in table.rows:
        u, v = (
            math.nan if is_missing(row.cells[c]) else table.number(row, c) for c in (east, north)
        )
        cells = list(row.cells)
        cells[east], cells[north] = (
            str(math.hypot(u, v)),
            str(math.degrees(math.atan2(-u, -v)) % 360),
        )
        rows.append(Row(row.line, cells))
    return replace(table, header=header, rows=rows)


def _lowest(table: Table, kinds: list[str], kind: str) -> int:
    """ERA5 has the wind at 100 m too."""
    columns = [column for column, each in enumerate(kinds) if each == kind]
    if not columns:
        raise InputError(
            f"{table.path}: no column gives the wind's {kind[-1]} to go with the other"
        )
    return min(columns, key=lambda column: not parse_name(table.header[column]).says("10"))
