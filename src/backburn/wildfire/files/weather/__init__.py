"""Reading weather files. Each format becomes a table, and one reader takes it from there."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from backburn.kit.errors import InputError, InputWarning, quote
from backburn.kit.tables.table import parse_table
from backburn.kit.tables.text import read_text, split_lines
from backburn.wildfire.files.weather import farsite, grids, wxs
from backburn.wildfire.files.weather.layouts import preamble
from backburn.wildfire.files.weather.names import is_column
from backburn.wildfire.files.weather.request import Request
from backburn.wildfire.files.weather.station import read_station

__all__ = ["Request", "read_weather"]


def read_weather(path: Path, request: Request, wind_grids: Path | None) -> dict[str, Any]:
    """The fields of a `Weather`."""
    units = request.units
    if not isinstance(units, Mapping) or not all(
        isinstance(text, str) for pair in units.items() for text in pair
    ):
        raise InputError(f"{path}: units must be like {{'wind': 'km/h'}}, not {quote(units)}")
    notes: list[str] = []
    if grids.are_grids(path):
        if wind_grids is not None:
            raise InputError(f"{path}: it has grids of its own, so leave out wind_grids")
        fields = grids.read_grids(path, request, notes)
    elif request.first_band is not None:
        raise InputError(f"{path}: first_band is for a folder of hourly grids")
    else:
        fields = {"files": (path,)} | _read_text_file(path, request, notes)
        if wind_grids is not None:
            fields["_grids"], files = grids.read_steering(wind_grids, notes)
            fields["files"] += files
    for note in dict.fromkeys(notes):
        warnings.warn(f"{path}: {note}", InputWarning, stacklevel=3)
    return fields


def _read_text_file(path: Path, request: Request, notes: list[str]) -> dict[str, Any]:
    """The content tells the format, more than the suffix does."""
    lines = split_lines(read_text(path), path)
    if farsite.is_inputs_file(lines):
        return farsite.read_inputs(path, lines, request, notes)
    if farsite.is_daily_or_wind_file(path, lines):
        return farsite.read_pair(path, request, notes)
    if path.suffix.lower() == ".fms":
        raise InputError(f"{path}: it has fuel moistures and no wind; give it as moisture")
    settings = wxs.find_settings(lines)
    has_units, named_wxs = "RAWS_UNITS" in settings, path.suffix.lower() == ".wxs"
    if (has_units or named_wxs) and (wxs.has_readings(lines) or (has_units and named_wxs)):
        station = wxs.read_settings(path, settings, bool(request.units))
        table = wxs.parse_stream(path, lines, settings)
    else:
        table = parse_table(path, lines, is_column)
        station = wxs.read_settings(path, settings, True) if has_units else preamble(table.title)
    return read_station(table, station, request, notes)
