"""Custom fuel models, from FARSITE's .fmd files and from CSV."""

import math
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.columns import Claim, match_columns
from backburn.kit.tables.numbers import is_blank, parse_number
from backburn.kit.tables.table import Row, Table, parse_table
from backburn.kit.tables.text import read_text, split_lines, words
from backburn.wildfire.files.fuel_columns import QUANTITIES, factor_in, field_in, is_farsite
from backburn.wildfire.land.fuels import UNBURNABLE, FuelModel, check_model

MAX_BYTES = 4 * 2**20
_TYPES = {
    **dict.fromkeys(("dynamic", "d", "1", "1.0", "true", "yes", "y"), True),
    **dict.fromkeys(("static", "s", "0", "0.0", "false", "no", "n"), False),
}
_LOADS = [field for field in QUANTITIES if field.startswith("load_")]
_MOISTURE, _LIVE_HEAT = "dead_extinction_moisture", "live_heat_btu_per_lb"
_NEEDED = ("load_1h_tons_per_acre", "sav_1h_per_ft", "depth_ft", _MOISTURE, "heat_btu_per_lb")
_UNUSED_SAV = 1500.0  # for a class with no load, as the standard models have it

_Line = tuple[int, FuelModel]


def read_fuel_models(path: str | os.PathLike[str]) -> dict[int, FuelModel]:
    """The models of a .fmd or CSV file, by number."""
    path = Path(path)
    lines = split_lines(read_text(path, MAX_BYTES), path)
    parse = _from_fmd if _is_fmd(path, lines) else _from_table
    models: dict[int, FuelModel] = {}
    for line, model in parse(path, lines):
        if model.number in UNBURNABLE and not any(getattr(model, load) for load in _LOADS):
            continue  # full tables list these too
        try:
            check_model(model)
        except InputError as error:
            raise InputError(f"{path}: line {line}: {error}") from None
        if models.setdefault(model.number, model) != model:
            raise InputError(f"{path}: line {line}: fuel model {model.number} is defined twice")
    if not models:
        raise InputError(f"{path}: has no fuel models")
    return models


def fmd_near(path: Path) -> Path | None:
    """The .fmd file that goes with a landscape: one of its name, or the only one beside it."""
    files = list((path if path.is_dir() else path.parent).glob("[!.]*.[fF][mM][dD]"))
    files = [file for file in files if file.stem.lower() == path.stem.lower()] or files
    return files[0] if len(files) == 1 else None


def _is_fmd(path: Path, lines: list[str]) -> bool:
    if path.suffix.lower() in (".fmd", ".csv"):
        return path.suffix.lower() == ".fmd"
    return not any("depth" in words(line[:2000]) for line in lines[:50])


def _stated_system(lines: Iterable[str]) -> str | None:
    for line in lines:
        said = [word for word in words(line[:200]) if word not in ("units", "unit")]
        if said in (["english"], ["metric"]):
            return said[0]
    return None


def _from_fmd(path: Path, lines: list[str]) -> Iterator[_Line]:
    metric, started = False, False
    for line, text in enumerate(lines, 1):
        cells = _fmd_cells(text)
        if system := _stated_system([text]):
            metric = system == "metric"
        elif cells and not cells[0].startswith(("#", "//", "!")):
            numbers = sum(parse_number(cell) is not None for cell in cells)
            if started or numbers > 3:  # before the first model, text is a title or a header
                started = True
                yield line, _fmd_model(cells, metric, f"{path}: line {line}")


def _fmd_cells(text: str) -> list[str]:
    spaced = text.replace(";", " ").replace('"', " ")
    # Commas separate only where spaces do not; otherwise they are decimal marks.
    if spaced.count(",") >= 12 and re.match(r"\s*\d*\s*,", spaced):
        spaced = spaced.replace(",", " ")
    return [cell for cell in spaced.split() if cell.strip(",")]


def _fmd_model(cells: list[str], metric: bool, where: str) -> FuelModel:
    # FARSITE 4.0 wrote neither the code, second, nor the type, eighth.
    has_type = len(cells) > 7 and parse_number(cells[7]) is None
    if has_type or (len(cells) > 1 and parse_number(cells[1]) is None):
        code, kind, texts, needed = cells[1], "".join(cells[7:8]), cells[2:7] + cells[8:15], 15
    else:
        code, kind, texts, needed = "", "static", cells[1:13], 13
    if len(cells) < needed:
        raise InputError(f"{where}: has {len(cells)} of the {needed} fields of a fuel model")
    values = {}
    for (field, quantity), text in zip(QUANTITIES.items(), texts, strict=True):
        if (value := parse_number(text)) is None:
            raise InputError(f"{where}: {field} is {quote(text)}, not a number")
        values[field] = _converted(field, value, None, quantity.metric if metric else 1.0)
    return _model(cells[0], code, kind, values, where)


def _from_table(path: Path, lines: list[str]) -> Iterator[_Line]:
    table = parse_table(path, lines, lambda name: field_in(name) is not None)
    columns = _columns(table)
    headers, rows = table.header, table.rows
    if not any(parse_number(cell) is not None for cell in rows[0].cells):  # a row of units
        headers = [f"{name} {unit}" for name, unit in zip(headers, rows[0].cells, strict=True)]
        rows = rows[1:]
    system = _stated_system(table.title) or ("english" if any(map(is_farsite, headers)) else None)
    factors = {f: factor_in(headers[c], f) for f, c in columns.items() if f in QUANTITIES}
    for field, factor in factors.items():
        if factor is None and system is None and field != _MOISTURE:
            raise InputError(
                f"{path}: column {quote(table.header[columns[field]])} has no unit; add one "
                f"({QUANTITIES[field].example}), or a first line that says ENGLISH or METRIC"
            )
    for row in rows:
        values = dict.fromkeys(QUANTITIES, 0.0)
        for field, factor in factors.items():
            usual = QUANTITIES[field].metric if system == "metric" else 1.0
            values[field] = _converted(field, _cell(table, row, columns, field), factor, usual)
        number, code, kind = (
            row.cells[columns[field]] if field in columns else ""
            for field in ("number", "code", "dynamic")
        )
        yield row.line, _model(number, code, kind, values, f"{path}: line {row.line}")


def _columns(table: Table) -> dict[str, int]:
    fields = enumerate(map(field_in, table.header))
    matches = match_columns(Claim(column, field, column) for column, field in fields if field)
    for field, (column, _, rivals) in matches.items():
        if rivals and field in QUANTITIES:
            first, second = (quote(table.header[each]) for each in (column, rivals[0].column))
            raise InputError(f"{table.path}: columns {first} and {second} are both {field}")
    columns = {field: match.column for field, match in matches.items()}
    if "number" not in columns and "code" in columns:
        columns["number"] = columns.pop("code")
    missing = [field for field in ("number", *_NEEDED) if field not in columns]
    if None in map(field_in, filter(None, table.header)):
        # A column that is not understood may be a load, which must not pass for none.
        missing += [load for load in _LOADS if load not in columns]
    if missing:
        raise InputError(f"{table.path}: has no column for {missing[0]}")
    return columns


def _cell(table: Table, row: Row, columns: dict[str, int], field: str) -> float:
    value = table.number(row, columns[field])
    if not math.isnan(value):
        return value
    # Tables leave a class with no fuel blank. A spreadsheet's #REF! is not that.
    if field in _NEEDED or row.cells[columns[field]].startswith("#"):
        raise table.error(row, columns[field], "has no value")
    return 0.0


def _converted(field: str, value: float, stated: float | None, usual: float) -> float:
    if field == _MOISTURE and stated is None:
        return value / 100 if value >= 1 else value
    if "heat" in field and value > 1e6:  # J/kg
        value /= 1000
    return value * (usual if stated is None else stated)


def _model(number: str, code: str, kind: str, values: dict[str, float], where: str) -> FuelModel:
    parsed = parse_number(number)
    if parsed is None or not parsed.is_integer():
        raise InputError(f"{where}: the fuel model's number is {quote(number)}, not a whole number")
    dynamic = False if is_blank(kind) else _TYPES.get(kind.lower())
    if dynamic is None:
        raise InputError(f"{where}: the type is {quote(kind)}, not static or dynamic")
    for size in ("1h", "herb", "woody"):
        if (
            not values[f"load_{size}_tons_per_acre"]
            and not 30 <= values[f"sav_{size}_per_ft"] < 1e4
        ):
            values[f"sav_{size}_per_ft"] = _UNUSED_SAV
    live_heat = values.pop(_LIVE_HEAT)
    return FuelModel(
        int(parsed),
        code or f"FM{parsed:.0f}",
        dynamic,
        **values,
        live_heat_btu_per_lb=None if live_heat in (0, values["heat_btu_per_lb"]) else live_heat,
    )
