"""Which column of a user's table holds what, and the numbers in it."""

import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from backburn.kit.core.arguments import one_of
from backburn.kit.errors import InputError, label, quote, warn, within
from backburn.kit.tables.columns import Claim, column_named, match_columns
from backburn.kit.tables.table import NoHeaderError, Row, Table, parse_table
from backburn.kit.tables.text import words

SEPARATOR = re.compile("[,;\t|]")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum(me)?:?|gesamt:?", re.I)
_CURRENCY = re.compile(r"^[^\W\d]{1,4}\.? ?(?=[-\d.,])|(?<=\d) ?[^\W\d]{1,4}\.?$|(?<=\d)[.,]-$")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")


class Role(NamedTuple):
    words: str  # that name such a column, the surest first
    unless: str = ""  # words that make it something else


def file_path(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise InputError(f"{name}: must be the path of a CSV file, not {quote(value)}")
    return Path(value).expanduser()


def rank(name: str, role: Role) -> tuple[int, int] | None:
    """How surely a header names the role; lower is surer."""
    said = words(name)
    if set(said) & set(role.unless.split()):
        return None
    places = (place for place, word in enumerate(role.words.split()) if word in said)
    place = next(places, None)
    return None if place is None else (place, len(said))


def find_columns(
    path: Path, lines: list[str], roles: Mapping[str, Role], needed: list[str], named: Any
) -> tuple[Table, dict[str, int]]:
    """The table, and the column of each role that it has. `named` is the user's own choice."""
    named = _checked(named, roles)
    chosen = {label(name).casefold() for name in named.values() if name is not None}
    known = {word for role in roles.values() for word in role.words.split()}

    def is_column(name: str) -> bool:
        is_known = not SEPARATOR.search(name) and any(word in known for word in words(name))
        return is_known or label(name).casefold() in chosen

    try:
        table = parse_table(path, lines, is_column)
    except NoHeaderError:
        table = parse_table(path, lines, lambda name: True)  # fewer than two names are known
    own = {}
    for role, name in named.items():
        if name is not None:
            with within(f"{path}: columns: {role}"):
                own[role] = column_named(table.header, name, lambda text: label(text).casefold())
    claims = [
        Claim((order, _is_empty(table, column), *sureness), role, column)
        for order, role in enumerate(roles)
        for column, name in enumerate(table.header)
        if role not in named and (sureness := rank(name, roles[role]))
    ]
    found = {}
    for role, (column, best, rivals) in match_columns(claims, own).items():
        found[role] = column
        if rivals and rivals[0].rank[:3] == best[:3]:
            taken, other = (quote(table.header[each]) for each in (column, rivals[0].column))
            warn(f"{path}: took {taken} for the {role}, not {other}; columns= can choose")
    for role in needed:
        if role not in found:
            raise InputError(
                f"{path}: no column gives the {role}; the header is {quote(table.header)}. "
                f"Name one {role!r}, or pass columns={{{role!r}: 'its name'}}"
            )
    rows = [row for row in table.rows if not _TOTAL.fullmatch(next(filter(None, row.cells), ""))]
    return replace(table, rows=rows or table.rows), found


def _is_empty(table: Table, column: int) -> bool:
    return not any(row.cells[column] for row in table.rows)


def _checked(named: Any, roles: Mapping[str, Role]) -> dict[str, str | None]:
    if named is None:
        return {}
    if not isinstance(named, Mapping) or not all(isinstance(n, str | None) for n in named.values()):
        raise InputError(f"columns: must map each role to a column's name, not {quote(named)}")
    return {one_of("columns", role, list(roles)): name for role, name in named.items()}


def with_cells(table: Table, column: int, cells: list[str]) -> Table:
    rows = [
        Row(line, [*old[:column], cell, *old[column + 1 :]])
        for (line, old), cell in zip(table.rows, cells, strict=True)
    ]
    return replace(table, rows=rows)


def without_currency(table: Table, column: int) -> Table:
    """Leaves only the number of $12, 12,50 €, USD 12 or 12,-."""
    cells = []
    for row in table.rows:
        text = unicodedata.normalize("NFKC", row.cells[column])
        bare = "".join(c for c in text if unicodedata.category(c) != "Sc").strip()
        if re.search("[$£¥]", text) and _THOUSANDS.fullmatch(bare):
            bare = bare.replace(",", "")
        # In 1.2k the letter is no currency, so it stays to be refused.
        cells.append(bare if re.search(r"\d ?[kKmM]$", bare) else _CURRENCY.sub("", bare))
    return with_cells(table, column, cells)


def without_thousands(table: Table, column: int) -> Table:
    """In a column of counts, 1,250 and 1.250 are both 1250, unless all are like 12.000."""
    cells = [row.cells[column] for row in table.rows]
    marked = [cell for cell in cells if "." in cell or "," in cell]
    if all(map(_THOUSANDS.fullmatch, marked)) and any(cell[-3:] != "000" for cell in marked):
        return with_cells(table, column, [re.sub("[.,]", "", cell) for cell in cells])
    return table


def numbers(table: Table, column: int) -> np.ndarray:
    """NaN where a cell is blank."""
    return np.array([table.number(row, column) for row in table.rows])


def warn_of_thousands(table: Table, column: int) -> None:
    """If every mark in a column of money may group thousands, yet was read as a decimal point."""
    marked = [row for row in table.rows if re.search("[.,]", row.cells[column])]
    if marked and all(_THOUSANDS.fullmatch(row.cells[column]) for row in marked):
        text, value = quote(marked[0].cells[column]), table.number(marked[0], column)
        if value < 1_000:
            cause = f"took {text} as {value:g}; if the mark groups thousands, remove it"
            warn(str(table.error(marked[0], column, cause)))


def refuse(table: Table, column: int, wrong: np.ndarray, cause: str) -> None:
    """Raise for the first row that is `wrong`."""
    if wrong.any():
        row = table.rows[int(wrong.argmax())]
        raise table.error(row, column, f"{quote(row.cells[column])} {cause}")
