"""Esri and GRASS ASCII grids.

Not through GDAL, which reads a word as 0 and takes no notice of surplus values.
"""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from backburn.kit.errors import InputError
from backburn.wildfire.files.rasters.band import Band
from backburn.wildfire.files.rasters.sidecars import read_sidecars
from backburn.wildfire.land.grid import Grid, Window, check_size, is_usable, slices
from backburn.wildfire.land.layers import blank_no_data

_SPELLINGS = {
    "cols": "ncols",
    "rows": "nrows",
    "xllcentre": "xllcenter",
    "yllcentre": "yllcenter",
    "west": "xllcorner",
    "south": "yllcorner",
    "nodata": "nodata_value",
    "null": "nodata_value",
}
_KEYS = {*_SPELLINGS, *_SPELLINGS.values(), "cellsize", "dx", "dy", "north", "east", "multiplier"}
_HEADER_LINE = re.compile(r'[\s"]*([a-z_]+)[\s":=;,]+(.*?)[\s";,]*', re.IGNORECASE | re.ASCII)
_BLANKS = ("*", "na", "null", "nodata")
_MAX_HEADER_LINES = 40
_CHUNK = 1 << 20


def is_ascii_grid(start: str) -> bool:
    return re.search(r'^[\s"]*n?(?:cols|rows)\b', start, re.IGNORECASE | re.MULTILINE) is not None


def open_ascii_grid(path: Path, notes: list[str]) -> list[Band]:
    header, lines = _header(path)
    shape = (_count(path, header, "nrows"), _count(path, header, "ncols"))
    check_size(shape, path)
    sidecars = read_sidecars(path, notes)
    band = Band(
        label=str(path),
        name="",
        grid=Grid(shape, _transform(path, header, shape), sidecars.crs),
        read=partial(_read, path, header, lines, shape),
        files=(path, *sidecars.files),
    )
    return [band]


@contextmanager
def _text(path: Path) -> Iterator[TextIO]:
    with path.open("rb") as stream:
        wide = stream.read(2) in (b"\xff\xfe", b"\xfe\xff")
    with path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace") as text:
        yield text


def _header(path: Path) -> tuple[dict[str, float], int]:
    """The keys, and how many lines come before the values."""
    header: dict[str, float] = {}
    length = 0
    with _text(path) as text:
        lines = iter(partial(text.readline, _CHUNK), "")
        for number, line in enumerate(islice(lines, _MAX_HEADER_LINES), 1):
            match = _HEADER_LINE.fullmatch(line.rstrip(' \t\n";,')[:200] + " ")
            key = match[1].lower() if match else ""
            if match and key in _KEYS and not (key in _BLANKS and len(match[2].split()) > 1):
                key = _SPELLINGS.get(key, key)
                try:
                    header[key] = _number(match[2].replace(",", "."))
                except ValueError:
                    raise InputError(
                        f"{path}, line {number}: {key} is {match[2][:20]!r}, not a number"
                    ) from None
                length = number
            elif key == "type":
                length = number
            elif header and line.strip(' \t\n";,'):
                break
    return header, length


def _needed(path: Path, header: dict[str, float], key: str) -> float:
    if not math.isfinite(header.get(key, math.nan)):
        raise InputError(f"{path}: its header has no {key}")
    return header[key]


def _count(path: Path, header: dict[str, float], key: str) -> int:
    count = _needed(path, header, key)
    if not (1 <= count < 1e15 and count.is_integer()):
        raise InputError(f"{path}: {key} is {count:g}, which is not a number of cells")
    return int(count)


def _transform(path: Path, header: dict[str, float], shape: tuple[int, int]) -> tuple[float, ...]:
    needed = partial(_needed, path, header)
    if "north" in header:
        width = (needed("east") - needed("xllcorner")) / shape[1]
        height = (needed("north") - needed("yllcorner")) / shape[0]
    elif "dx" in header:
        width, height = needed("dx"), needed("dy")
    else:
        width = height = needed("cellsize")
    west = needed("xllcenter") - width / 2 if "xllcenter" in header else needed("xllcorner")
    south = needed("yllcenter") - height / 2 if "yllcenter" in header else needed("yllcorner")
    transform = (width, 0.0, west, 0.0, -height, south + height * shape[0])
    if min(width, height) <= 0 or not is_usable(transform):
        raise InputError(f"{path}: a cellsize of {width:g} at ({west:g}, {south:g}) is not usable")
    return transform


def _read(
    path: Path, header: dict[str, float], skip: int, shape: tuple[int, int], window: Window
) -> np.ndarray:
    expected = shape[0] * shape[1]
    parts: list[np.ndarray] = []
    count = 0
    with _text(path) as text, np.errstate(all="ignore"):
        for _ in range(skip):
            text.readline(_CHUNK)
        for words in _words(text, shape[1]):
            parts.append(_numbers(path, words, count, shape[1]))
            count += len(words)
            if count > expected:
                raise InputError(f"{path}: has more values than nrows × ncols, {expected:,}")
        if count < expected:
            raise InputError(f"{path}: is cut off: it has {count:,} of {expected:,} values")
        values = np.concatenate(parts).reshape(shape)[slices(window)]
        values[values == np.float32(header.get("nodata_value", np.nan))] = np.nan
        return blank_no_data(blank_no_data(values) * header.get("multiplier", 1.0))


def _words(text: TextIO, columns: int) -> Iterator[list[str]]:
    commas_separate = None
    while chunk := text.read(_CHUNK) + text.readline(64 * _CHUNK):
        if commas_separate is None:
            # A comma is a decimal mark unless it splits the first line into exactly one row.
            first = chunk.strip().partition("\n")[0]
            spaced, split = (len(re.findall(p, first)) for p in (r"[^\s;]+", r"[^\s;,]+"))
            commas_separate = spaced != columns and split == columns
        chunk = chunk.replace(",", " " if commas_separate else ".")
        for mark in ';"\x1a':  # the last is DOS's end of file
            chunk = chunk.replace(mark, " ")
        yield chunk.replace("\N{MINUS SIGN}", "-").split()


def _numbers(path: Path, words: list[str], before: int, columns: int) -> np.ndarray:
    values = np.empty(len(words), np.float32)
    try:
        values[:] = list(map(float, words))
    except ValueError:
        for index, word in enumerate(words):
            try:
                values[index] = _number(word)
            except ValueError:
                row, column = divmod(before + index, columns)
                raise InputError(
                    f"{path}: {word[:20]!r} at row {row}, column {column} is not a number"
                ) from None
    return values


def _number(word: str) -> float:
    return math.nan if word.lower() in _BLANKS else float(word.replace("\N{MINUS SIGN}", "-"))
