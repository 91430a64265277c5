"""Reading weather files. Each format becomes a table, and one reader takes it from there."""

import csv
import warnings
from collections.abc import Mapping
from datetime import timedelta, timezone
from itertools import pairwise
from pathlib import Path
from typing import Any

from backburn.kit.errors import InputError, InputWarning, quote
from backburn.kit.tables.numbers import parse_number
from backburn.kit.tables.table import parse_table
from backburn.kit.tables.text import read_text, split_lines
from backburn.wildfire.files.weather import wxs
from backburn.wildfire.files.weather.names import is_column
from backburn.wildfire.files.weather.station import Station, read_station


def read_readings(path: Path, start: object, units: Mapping[str, str]) -> dict[str, Any]:
    """The fields of a `Weather`. The content tells the format, more than the suffix does."""
    if not isinstance(units, Mapping) or not all(
        isinstance(text, str) for pair in units.items() for text in pair
    ):
        raise InputError(f"{path}: units must be like {{'wind': 'km/h'}}, not {quote(units)}")
    lines = split_lines(read_text(path), path)
    settings = wxs.find_settings(lines)
    has_units, named_wxs = "RAWS_UNITS" in settings, path.suffix.lower() == ".wxs"
    if (has_units or named_wxs) and (wxs.has_readings(lines) or (has_units and named_wxs)):
        station = wxs.read_settings(path, settings, bool(units))
        table = wxs.parse_stream(path, lines, settings)
    else:
        table = parse_table(path, lines, is_column)
        station = wxs.read_settings(path, settings, True) if has_units else _preamble(table.title)
    notes: list[str] = []
    fields = read_station(table, station, start, units, notes)
    for note in notes:
        warnings.warn(f"{path}: {note}", InputWarning, stacklevel=3)
    return fields


def _preamble(title: list[str]) -> Station:
    """Open-Meteo's exports give the time zone, by default UTC, in a small table above."""
    for names, values in pairwise(csv.reader(line[:1000] for line in title[:3])):
        facts = {name: parse_number(value) for name, value in zip(names, values, strict=False)}
        offset, elevation = facts.get("utc_offset_seconds"), facts.get("elevation")
        if offset is not None and abs(offset) < 86_000:
            is_on_land = elevation is not None and -500 <= elevation <= 9000
            zone = timezone(timedelta(seconds=round(offset)))
            return Station(elevation=elevation if is_on_land else None, zone=zone)
    return Station()
