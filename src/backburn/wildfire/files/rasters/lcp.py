"""FARSITE's landscape files: a fixed header, then the 16-bit bands of each cell in turn.

Not through GDAL, which hides a grid in kilometres and fails over a .prj that it cannot decode.
"""

import struct
from functools import partial
from pathlib import Path

import numpy as np

from backburn.kit.errors import InputError
from backburn.wildfire.files.rasters.band import Band
from backburn.wildfire.files.rasters.sidecars import read_sidecars
from backburn.wildfire.land.grid import Grid, Window, check_size, is_usable, slices
from backburn.wildfire.land.layers import blank_no_data

_HEADER_BYTES = 7316
_WITHOUT, _WITH = 20, 21  # crown bands, or ground fuel bands
_GRID_AT, _UNITS_AT = 4164, 4224
_MAP_UNITS = {0: 1.0, 1: 0.3048, 2: 1000.0}
_HEIGHT_UNITS = {0: None, 1: "m", 2: "ft", 3: "m x10", 4: "ft x10"}
# The bands in their order, each with the meanings of its flag.
_UNITS: dict[str, dict[int, str | None]] = {
    "elevation": {0: "m", 1: "ft"},
    "slope": {0: "degrees", 1: "percent"},
    "aspect": {0: "grass categories", 1: "grass degrees", 2: "degrees"},
    "fuel": dict.fromkeys(range(4)),
    "canopy_cover": {0: "categories", 1: "percent"},
    "canopy_height": _HEIGHT_UNITS,
    "canopy_base_height": _HEIGHT_UNITS,
    "canopy_bulk_density": {0: None, 1: "kg/m3", 2: "lb/ft3", 3: "kg/m3 x100", 4: "lb/ft3 x1000"},
}


def is_lcp(start: bytes) -> bool:
    return len(start) >= 4 and int.from_bytes(start[:4], "little") in (_WITHOUT, _WITH)


def open_lcp(path: Path, notes: list[str]) -> list[Band]:
    with path.open("rb") as stream:
        header = stream.read(_HEADER_BYTES)
    if len(header) < _HEADER_BYTES:
        raise InputError(f"{path}: is cut off inside its header, after {len(header):,} bytes")
    crown, ground, latitude = struct.unpack_from("<3i", header)
    columns, rows, _, west, north, _, map_unit, width, height = struct.unpack_from(
        "<2i4di2d", header, _GRID_AT
    )
    transform = (width, 0.0, west, 0.0, -height, north)
    for field, sound in {
        "ground fuel flag": ground in (_WITHOUT, _WITH),
        "latitude": abs(latitude) <= 90,
        "number of rows or columns": min(rows, columns) > 0,
        "grid unit": map_unit in _MAP_UNITS,
        "cell size or origin": min(width, height) > 0 and is_usable(transform),
    }.items():
        if not sound:
            raise InputError(f"{path}: the {field} in its header is damaged")
    names = list(_UNITS)[: 8 if crown == _WITH else 5]
    shape = (rows, columns, len(names) + 2 * (ground == _WITH))
    _check_length(path, shape, notes)
    flags = dict(zip(names, struct.unpack_from("<8h", header, _UNITS_AT), strict=False))
    if flags["fuel"] in (2, 3):
        notes.append(f"{path}: asks for a fuel conversion file; its codes are used unconverted")
    notes += [
        f"{path}: the unit flag of {name} is {flag}, which means nothing, and is left out"
        for name, flag in flags.items()
        if flag not in _UNITS[name]
    ]
    sidecars = read_sidecars(path, notes)
    return [
        Band(
            label=f"{path}, band {index + 1}",
            name=name,
            grid=Grid((rows, columns), transform, sidecars.crs),
            read=partial(_read, path, shape, index),
            files=(path, *sidecars.files),
            unit=_UNITS[name].get(flags[name]),
            map_unit=_MAP_UNITS[map_unit],
            latitude=float(latitude),
        )
        for index, name in enumerate(names)
    ]


def _check_length(path: Path, shape: tuple[int, int, int], notes: list[str]) -> None:
    rows, columns, count = shape
    needed, size = _HEADER_BYTES + 2 * rows * columns * count, path.stat().st_size
    if size < needed:
        check_size((rows, columns), path)
        raise InputError(
            f"{path}: is cut off: {rows:,} × {columns:,} cells in {count} bands "
            f"need {needed:,} bytes, and it has {size:,}"
        )
    if size > needed:
        notes.append(f"{path}: {size - needed:,} bytes past the last cell are left out")


def _read(path: Path, shape: tuple[int, int, int], index: int, window: Window) -> np.ndarray:
    cells = np.memmap(path, "<i2", "r", _HEADER_BYTES, shape)
    return blank_no_data(np.array(cells[(*slices(window), index)], np.float32))
