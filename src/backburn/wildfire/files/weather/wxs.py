"""The weather stream of FARSITE and FlamMap."""

import re
from pathlib import Path

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.numbers import parse_number
from backburn.kit.tables.table import MAX_COLUMNS, Row, Table
from backburn.wildfire.files.weather.names import parse_name
from backburn.wildfire.files.weather.request import Station
from backburn.wildfire.land.units import FOOT

_COLUMNS = ["Year", "Mth", "Day", "Time", "Temp", "RH", "HrlyPcp", "WindSpd", "WindDir", "CloudCov"]
_PERCENTAGES = {"humidity": "%", "cloud": "%"}
SYSTEMS = {
    "english": {"temperature": "F", "rain": "in/h", "wind": "mph at 20 ft", **_PERCENTAGES},
    "metric": {"temperature": "C", "rain": "mm/h", "wind": "km/h at 10 m", **_PERCENTAGES},
}
_SETTING = re.compile(r'[\s"]*(RAWS(?:[_ ](?:UNITS|ELEVATION))?)\b[\s:=,;"]*(.*)', re.I)
_READING = re.compile(r'[\s"]*[0-9]{2,4}([\s,;"]+[0-9]{1,2}){2}[\s,;"]+[0-9]')

Settings = dict[str, tuple[int, str]]  # each one's line and value


def find_settings(lines: list[str]) -> Settings:
    """The RAWS_UNITS, RAWS_ELEVATION and RAWS lines, wherever they are."""
    settings = {}
    for number, line in enumerate(lines, 1):
        if match := _SETTING.match(line):
            value = match[2].partition("#")[0].strip().rstrip(',;" \t')
            settings[match[1].upper().replace(" ", "_")] = number, value
    return settings


def has_readings(lines: list[str]) -> bool:
    return any(_READING.match(line) for line in lines)


def read_settings(path: Path, settings: Settings, units_are_stated: bool) -> Station:
    if "RAWS_UNITS" not in settings:
        if units_are_stated:
            return Station(units=_PERCENTAGES)
        raise InputError(
            f"{path}: cannot tell the units of Temp, HrlyPcp and WindSpd; add the line "
            "'RAWS_UNITS: English' (°F, inches, mph) or 'RAWS_UNITS: Metric' (°C, mm, km/h)"
        )
    line, system = settings["RAWS_UNITS"]
    if system.lower() not in SYSTEMS:
        raise InputError(
            f"{path}: line {line}: RAWS_UNITS is {quote(system)}, not English or Metric"
        )
    units = SYSTEMS[system.lower()]
    if "RAWS_ELEVATION" not in settings:
        return Station(units=units)
    line, text = settings["RAWS_ELEVATION"]
    digits, suffix = re.fullmatch(r"(.*?)\s*(ft|feet|m|)", text[:40], re.I | re.S).groups()  # type: ignore[union-attr]
    number = parse_number(re.sub(r"(?<=\d),(?=\d{3}\b)", "", digits))
    in_feet = suffix.lower() != "m" if suffix else system.lower() == "english"
    if number is None or not -500 <= (elevation := number * (FOOT if in_feet else 1)) <= 9000:
        raise InputError(f"{path}: line {line}: RAWS_ELEVATION {quote(text)} is not an elevation")
    return Station(units=units, elevation=elevation)


def parse_stream(path: Path, lines: list[str], settings: Settings) -> Table:
    header = _COLUMNS
    rows: list[Row] = []
    for number, line in enumerate(lines, 1):
        cells = _split(line.partition("#")[0])
        numbers = sum(parse_number(cell) is not None for cell in cells[:10])
        if _READING.match(line) or numbers >= 6 or (rows and line.lstrip()[:1].isdigit()):
            rows.append(Row(number, cells))
        elif not rows and _names_columns(cells):
            header = cells
    if not rows:
        raise InputError(f"{path}: there are no readings")
    if len(header) != len(rows[0].cells):
        header = _COLUMNS
    for row in rows:
        if len(row.cells) != len(header):
            is_cut_off = row is rows[-1] and len(row.cells) < len(header)
            cause = "the file seems to be cut off" if is_cut_off else " ".join(header)
            raise InputError(
                f"{path}: line {row.line} has {len(row.cells)} values, not {len(header)}: {cause}"
            )
    declared_on, count = settings.get("RAWS", (0, ""))
    if len(rows) < (parse_number(count) or 0):
        raise InputError(
            f"{path}: line {declared_on} announces {count} readings and there are {len(rows)}; "
            "the file seems to be cut off"
        )
    return Table(path, [], header, rows)


def _names_columns(cells: list[str]) -> bool:
    kinds = {parse_name(cell).kind for cell in cells}
    return {"year", "month", "day", "temperature", "humidity", "wind", "wind_from"} <= kinds and (
        "" not in kinds or len(cells) != len(_COLUMNS)
    )


def _split(line: str) -> list[str]:
    """The values, also where a spreadsheet has saved the stream with its own separator."""
    line = line.replace('"', "").strip().rstrip(",; \t")
    cells = line.split(None, MAX_COLUMNS)
    if separator := re.match(r"\w+ *([,;])", line):
        cells = line.split(separator[1], MAX_COLUMNS)
    elif len(cells) < len(_COLUMNS) == line.count("\t") + 1:  # an empty cell between tabs
        cells = line.split("\t")
    return [cell.strip() for cell in cells]
