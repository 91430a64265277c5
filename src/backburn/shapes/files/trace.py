"""A cache's requests, from a table or a plain list of keys."""

import csv
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from backburn.kit.errors import InputError, quote, warn
from backburn.kit.tables.numbers import is_blank
from backburn.kit.tables.table import Table
from backburn.kit.tables.text import read_text, split_lines, words
from backburn.shapes.files.columns import (
    SEPARATOR,
    Role,
    find_columns,
    numbers,
    rank,
    refuse,
    with_cells,
    without_thousands,
)
from backburn.shapes.files.times import TIME_ROLES, is_numeric, read_times, seconds

ROLES = {
    "size": Role("size bytes length len grosse größe taille", unless="key"),
    "pinned": Role("pinned pin locked"),
    "key": Role(
        "key object obj url uri path file filename resource item page block lba address asset "
        "content schlussel id request",
        unless="type time timestamp user client session ip count method status",
    ),
    **TIME_ROLES,
}
_BYTES = {"b": 1, "byte": 1, "bytes": 1} | {
    f"{prefix}{kind}": base**power
    for power, prefix in enumerate("kmgt", 1)
    for kind, base in (("b", 1000), ("ib", 1024), ("", 1024))
}
_YES = ("1", "1.0", "true", "t", "yes", "y", "x", "pinned", "ja", "wahr", "oui", "vrai")
_NO = ("0", "0.0", "false", "f", "no", "n", "nein", "falsch", "non", "faux")


class Trace(NamedTuple):
    """One value a request, in order of time."""

    keys: np.ndarray  # numbered in order of first use
    sizes: np.ndarray  # an object's is the largest that any of its rows gives
    pinned: np.ndarray


def read_trace(path: Path, columns: Any = None) -> Trace:
    lines = split_lines(read_text(path), path)
    if (names := _plain_list(lines)) is not None:
        sizes, pinned = np.ones(len(names)), np.zeros(len(names), bool)
    else:
        table, found = find_columns(path, lines, ROLES, ["key"], columns)
        rows = [row for row in table.rows if row.cells[found["key"]]]
        if not rows:
            raise table.error(table.rows[0], found["key"], "it is empty, in every row")
        if len(rows) < len(table.rows):
            warn(f"{path}: left out the rows with no key, {len(table.rows) - len(rows):,} in all")
        table, names = replace(table, rows=rows), [row.cells[found["key"]] for row in rows]
        sizes = _sizes(table, found["size"]) if "size" in found else np.ones(len(names))
        pinned = _flags(table, found["pinned"]) if "pinned" in found else np.zeros(len(names), bool)
        order = _order(table, found)
        names, sizes, pinned = [names[index] for index in order], sizes[order], pinned[order]
    if not names:
        raise InputError(f"{path}: it holds no requests")
    numbered: dict[str, int] = {}
    keys = np.array([numbered.setdefault(name, len(numbered)) for name in names])
    if len(numbered) == len(keys):
        warn(f"{path}: no key is asked for twice, so nothing can hit; is that the right column?")
    largest = np.zeros(len(numbered))
    np.fmax.at(largest, keys, sizes)
    if (unknown := largest == 0).any():
        warn(f"{path}: gave the median size to the keys with none, {unknown.sum():,} in all")
        largest[unknown] = 1 if unknown.all() else np.median(largest[~unknown])
    return Trace(keys, largest[keys], pinned)


def _plain_list(lines: list[str]) -> list[str] | None:
    """The keys, if there is only one column. It may have a header."""
    filled = [text for line in lines if (text := line.strip(" \t,;")) and text[0] != "#"]
    if not filled:
        return []
    head = [re.sub(r'^"[^"]*"$', "", line) for line in filled[:200]]
    if 2 * sum(bool(SEPARATOR.search(line)) for line in head) > len(head):
        return None
    if SEPARATOR.search(head[0]) and rank(head[0], Role(ROLES["key"].words)):
        return None
    known = [name for name in filled[0].split() if any(rank(name, r) for r in ROLES.values())]
    if len(known) > 1 and all(" " in line for line in head):
        return None
    keys = [next(csv.reader([line]))[0] if line[0] == '"' else line for line in filled]
    is_name = re.fullmatch(r"[^\W\d]+([ _-][^\W\d]+)*", keys[0]) and rank(keys[0], ROLES["key"])
    return keys[1:] if is_name and keys[0] not in keys[1:] else keys


def _order(table: Table, found: dict[str, int]) -> np.ndarray:
    clocks = [found[role] for role in TIME_ROLES if role in found]
    if not clocks:
        return np.arange(len(table.rows))
    if len(clocks) == 1 and is_numeric(table, clocks[0]):
        times = numbers(table, clocks[0])
    else:
        times = np.array([seconds(moment) for moment in read_times(table, found)])
    steps = np.diff(times)
    if (steps <= 0).all() and steps.any():  # newest first, within one second too
        return np.arange(len(times))[::-1]
    return np.argsort(times, kind="stable")


def _sizes(table: Table, column: int) -> np.ndarray:
    """In bytes, where a cell or the header names a unit."""
    named = words(table.header[column].replace("iB", "ib").replace("B", "b"))
    usual = next((_BYTES[word] for word in named if word in _BYTES), 1)
    cells, units = [], []
    for row in table.rows:
        match = re.fullmatch(r"(.*\d)\s*([a-z]+)", row.cells[column].lower())
        cell, unit = match.groups() if match and match[2] in _BYTES else (row.cells[column], "")
        cells.append(cell)
        units.append(_BYTES.get(unit, usual))
    bare = with_cells(table, column, cells)
    if set(units) == {1}:
        bare = without_thousands(bare, column)
    sizes = numbers(bare, column) * units
    refuse(table, column, (sizes < 0) | (sizes > 1e15), "cannot be a size")
    return np.ceil(sizes.round(3))  # whole numbers add up exactly


def _flags(table: Table, column: int) -> np.ndarray:
    for row in table.rows:
        text = row.cells[column]
        if text.lower() not in _YES + _NO and not is_blank(text):
            raise table.error(row, column, f"{quote(text)} is neither yes nor no")
    return np.array([row.cells[column].lower() in _YES for row in table.rows])
