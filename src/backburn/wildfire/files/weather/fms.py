"""FARSITE's fuel moistures: a line for each fuel model, or for model 0, which stands for all."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from backburn.kit.errors import InputError
from backburn.kit.tables.numbers import parse_number
from backburn.kit.tables.table import Row
from backburn.kit.tables.text import read_text, split_lines

_MAX_BYTES = 2**20
_LAYOUT = "model, 1 h, 10 h, 100 h, herbaceous, woody"


def numeric_rows(lines: Iterable[tuple[int, str]]) -> list[Row]:
    """The lines that start with a number, split as FARSITE or a spreadsheet wrote them."""
    rows = []
    for number, line in lines:
        text = line[:500].partition("#")[0].replace('"', " ").strip(" \t,;")
        by_commas = re.match(r"[0-9]+ *,", text)
        cells = re.split(r"[\s,]+" if by_commas else r"[\s;]+", text)
        if parse_number(cells[0]) is not None:
            rows.append(Row(number, cells))
    return rows


def numbers_in(path: Path, row: Row, layout: str) -> list[float]:
    """All of a row's numbers, which are at least those that `layout` lists."""
    numbers = [parse_number(cell) for cell in row.cells]
    if len(numbers) <= layout.count(",") or None in numbers:
        raise InputError(f"{path}: line {row.line}: it needs the numbers {layout}")
    return numbers  # type: ignore[return-value]


def read_moistures(path: Path) -> dict[str, Any]:
    lines = split_lines(read_text(path, _MAX_BYTES), path)
    return moistures_in(path, numeric_rows(enumerate(lines, 1)))


def moistures_in(path: Path, rows: list[Row]) -> dict[str, Any]:
    """The fields of a `Weather`. With no model 0, the first line is for the models left out."""
    own = {}
    for row in rows:
        model, *percents = numbers_in(path, row, _LAYOUT)[:6]
        if (
            not model.is_integer()
            or min(percents) < 1
            or max(percents[:3]) > 100
            or max(percents) > 500
        ):
            raise InputError(
                f"{path}: line {row.line}: these are not a fuel model and its moistures in percent"
            )
        own[int(model)] = tuple(percent / 100 for percent in percents)
    if not own:
        raise InputError(f"{path}: it has no line of {_LAYOUT}")
    usual = own.get(0) or next(iter(own.values()))
    return {"moisture": usual, "moisture_by_fuel": own if len({*own.values()}) > 1 else None}
