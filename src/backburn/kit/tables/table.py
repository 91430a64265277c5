"""A table: finding its header and separator, and splitting it into rows."""

import csv
import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.numbers import ascii_digits, is_blank, parse_number
from backburn.kit.tables.text import MAX_BYTES, read_text, split_lines

MAX_COLUMNS = 1_000
MAX_TITLE_LINES = 200

_SEPARATORS = (",", ";", "\t", "|", " ")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[,.' ])\d{3}((?P=mark)\d{3})*(?P<rest>[.,]\d+)?")
_DECIMAL = re.compile(r"[+-]?\d+([.,])\d+")


class NoHeaderError(InputError):
    """No line holds two names that the reader knows."""


class Row(NamedTuple):
    line: int  # from 1, as an editor counts
    cells: list[str]  # trimmed; as many as the header has


@dataclass(frozen=True)
class Table:
    path: Path
    title: list[str]  # the lines above the header
    header: list[str]
    rows: list[Row]

    def error(self, row: Row, column: int, cause: str) -> InputError:
        name = quote(self.header[column])
        return InputError(f"{self.path}: line {row.line}, column {name}: {cause}")

    def number(self, row: Row, column: int) -> float:
        """A cell's value, or NaN if it is blank. The other cells tell what 1,500 means."""
        text = row.cells[column]
        if is_blank(text):
            return math.nan
        digits = ascii_digits(text)
        if grouped := _GROUPED.fullmatch(digits):
            mark = grouped["mark"]
            if grouped["rest"] or mark in "' " or digits.count(mark) > 1:
                digits = digits.replace(mark, "")
            elif mark == "," and not self._decimal_marks:
                raise self.error(
                    row, column, f"the comma in {quote(text)} may mark decimals or thousands; "
                    "write it with a decimal point or without the comma",
                )  # fmt: skip
            elif self._decimal_marks and mark not in self._decimal_marks:
                digits = digits.replace(mark, "")
        value = parse_number(digits)
        if value is None:
            raise self.error(row, column, f"{quote(text)} is not a number")
        return value

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks in cells, such as 0,25, where they cannot be grouping thousands."""
        cells = {cell for row in self.rows for cell in row.cells}
        matches = (_DECIMAL.fullmatch(cell) for cell in cells if not _GROUPED.fullmatch(cell))
        return {match[1] for match in matches if match}


def read_table(path: str | os.PathLike[str], is_column: Callable[[str], bool]) -> Table:
    """Read a table whose header is the line in which `is_column` knows the most names."""
    return parse_table(Path(path), split_lines(read_text(path), path), is_column)


def parse_table(path: Path, lines: list[str], is_column: Callable[[str], bool]) -> Table:
    """The table in `lines`, without its empty rows, comments and repeated headers."""
    top, separator = _find_header(path, lines, is_column)
    records = _records(path, lines, top, separator)
    header = next(records).cells
    header[0] = header[0].lstrip("# ")
    rows: list[Row] = []
    width = len(header)
    for row in records:
        if not any(row.cells) or row.cells[0].startswith("#") or row.cells == header:
            continue
        # Between spaces no cell can be empty, so a short row has its values in the wrong columns.
        if any(row.cells[width:]) or (separator == " " and len(row.cells) < width):
            raise InputError(
                f"{path}: line {row.line} has {len(row.cells)} cells and the header has {width}; "
                f"give each column one, and quote any that holds {separator!r}"
            )
        if row.line == len(lines) and rows and _is_cut_off(row, rows[-1]):
            raise InputError(f"{path}: line {row.line} stops early; the file seems to be cut off")
        rows.append(row)
    if not rows:
        raise InputError(f"{path}: there are no rows below the header on line {top + 1}")
    if len(rows) * width > MAX_BYTES:
        raise InputError(f"{path}: {len(rows):,} rows of {width} columns are too many cells")
    padded = [Row(line, (cells + [""] * (width - len(cells)))[:width]) for line, cells in rows]
    return Table(path, lines[:top], header, padded)


def _find_header(path: Path, lines: list[str], is_column: Callable[[str], bool]) -> tuple[int, str]:
    """The index of the header's line, and the separator."""
    best, found = (False, 0.0), None
    filled = ((index, line) for index, line in enumerate(lines) if line.strip(" \t,;"))
    for (index, line), (_, below) in pairwise([*islice(filled, MAX_TITLE_LINES), (0, "")]):
        for separator in _SEPARATORS:
            names = _split(line, separator)
            known = len({name for name in names[:MAX_COLUMNS] if name and is_column(name)})
            # A title may list the columns too, but between spaces, or above a row of another width.
            is_sure = separator != " " and known >= 3
            fits = is_sure and len(names) == len(_split(below, separator))
            rank = (is_sure, known * (1.5 if fits else 1.0))
            if known >= 2 and rank > best:
                best, found = rank, (index, separator)
    if found is None:
        first = next((line for line in lines if line.strip()), "")
        raise NoHeaderError(
            f"{path}: found no header that names the columns; it starts {quote(first)}"
        )
    return found


def _split(line: str, separator: str) -> list[str]:
    head = line[: 100 * MAX_COLUMNS].rstrip(separator)
    return _cells(next(csv.reader([head], delimiter=separator, skipinitialspace=True)))


def _records(path: Path, lines: list[str], top: int, separator: str) -> Iterator[Row]:
    body = ((line.strip() if separator == " " else line) + "\n" for line in lines[top:])
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True)
    first = top + 1
    try:
        for record in reader:
            if len(record) > MAX_COLUMNS and any(record[MAX_COLUMNS:]):
                raise InputError(f"{path}: line {first} has more than {MAX_COLUMNS:,} columns")
            last = top + reader.line_num
            # A quote that never closes swallows the rest of the file, its last newline too.
            if last == len(lines) and record and record[-1].endswith("\n"):
                raise InputError(f"{path}: line {first}: a quote is not closed; is it cut off?")
            yield Row(first, _cells(record[:MAX_COLUMNS]))
            first = last + 1
    except csv.Error as error:
        raise InputError(f"{path}: line {first}: {error}") from None


def _cells(record: list[str]) -> list[str]:
    # Spreadsheets keep a cell as text by writing ="0100" or '0100.
    cells = (cell.strip().strip("\u200b") for cell in record)
    return [cell[2:-1] if cell.startswith('="') else cell.strip("'") for cell in cells]


def _is_cut_off(last: Row, before: Row) -> bool:
    """Whether a last line with no newline is the start of a row, rather than a note."""
    first, above = last.cells[0], before.cells[0]
    like_a_row = len(last.cells) > 2 or first[:1].isdigit() or above.startswith(first)
    return like_a_row and len(last.cells) < len(before.cells)
