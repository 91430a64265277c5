"""Fires in vector files: where one starts, and its perimeters over time."""

from collections import defaultdict
from datetime import UTC, datetime, time
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.errors import InputError, warn, within
from backburn.kit.tables.numbers import parse_number
from backburn.kit.tables.times import ORDERS, parse_stamp
from backburn.wildfire.files.rasters.names import has_words
from backburn.wildfire.files.vectors.layer import read_layer
from backburn.wildfire.files.vectors.shapes import (
    AREA,
    LINE,
    POINT,
    Shape,
    cells_of,
    outlines,
    shapes_on,
)
from backburn.wildfire.land.fuels import UNBURNABLE
from backburn.wildfire.land.landscape import Landscape
from backburn.wildfire.land.places import Ignitions, fire_within, ignition_cell, widened

_COLD_WORDS = ("cold", "contained", "controlled", "inactive", "out")
_TIME_WORDS = "time|date|datetime|timestamp|when|begin|update|updated"

When = datetime | float  # or minutes since the start


def read_shapes(path: Path, land: Landscape, role: str, files: list[Path]) -> list[Shape]:
    notes: list[str] = []
    layer = read_layer(path, role, notes)
    shapes = shapes_on(land._grid(), layer)
    for note in notes:
        warn(note)
    files += layer.files
    return shapes


def covered(land: Landscape, shapes: list[Shape]) -> np.ndarray:
    """An area that holds no cell's centre has those that its outline crosses."""
    cells = cells_of(land._grid(), shapes)
    return cells if cells.any() else cells_of(land._grid(), outlines(shapes))


def read_ignitions(path: Path, land: Landscape, files: list[Path]) -> Ignitions:
    """Points and lines are alight. A polygon has burned, and its edge is alight unless cold."""
    shapes, grid = read_shapes(path, land, "ignitions", files), land._grid()
    areas = [shape for shape in shapes if shape.kind == AREA]
    if len(set(_times(areas) or ())) > 1:
        warn(f"{path}: its perimeters are of several times, and all of them are taken as burned")
    cold = [shape for shape in shapes if _is_cold(shape)]
    hot = [shape for shape in shapes if not _is_cold(shape)]
    marked = widened(cells_of(grid, [shape for shape in cold if shape.kind != AREA]))
    marked |= covered(land, [shape for shape in cold if shape.kind == AREA])
    fire = fire_within(land, covered(land, areas), marked)
    lines = cells_of(grid, [shape for shape in hot if shape.kind == LINE])
    cells: list[Any] = [
        *fire,
        *map(tuple, np.argwhere(lines & ~np.isin(land.fuel, UNBURNABLE)).tolist()),
    ]
    for shape in hot:
        if shape.kind == POINT:
            with within(f"{path}: feature {shape.number}"):
                cells.append(ignition_cell(land, shape.rings[0][0, ::-1].astype(int).tolist()))
    if not cells:
        raise InputError(f"{path}: nothing in it is alight on fuel that can burn")
    return Ignitions.behind(cells, fire.burned)


def _is_cold(shape: Shape) -> bool:
    said = {key: str(value).strip().lower() for key, value in shape.properties.items()}
    is_marked = said.get("cold") in ("true", "yes", "y", "1", "1.0")
    return is_marked or any(said.get(key) in _COLD_WORDS for key in ("status", "edge", "name"))


def read_perimeters(path: Path, land: Landscape) -> list[tuple[When, np.ndarray]]:
    """Each time, in order, with all that had burned by then."""
    areas = [shape for shape in read_shapes(path, land, "perimeters", []) if shape.kind == AREA]
    if not areas or (times := _times(areas)) is None:
        raise InputError(
            f"{path}: it needs polygons, each with a property such as time = '2025-01-31 13:00', "
            "or minutes since the start"
        )
    at_times = defaultdict(list)
    for when, shape in zip(times, areas, strict=True):
        at_times[when].append(shape)
    masks = (covered(land, at_times[when]) for when in sorted(at_times))
    return list(zip(sorted(at_times), np.logical_or.accumulate(list(masks)), strict=True))


def _times(shapes: list[Shape]) -> list[When] | None:
    """By the property that tells the most times apart. A bare date will not do."""
    candidates = []
    for key in shapes[0].properties if shapes else ():
        times = [_when(key, str(shape.properties.get(key))) for shape in shapes]
        known = [when for when in times if when is not None]
        zoned = {getattr(when, "tzinfo", None) is None for when in known}
        if len(known) == len(shapes) and len(zoned) == 1:
            candidates.append(known)
    return max(candidates, key=lambda times: len(set(times)), default=None)


def _when(key: str, text: str) -> When | None:
    if key == "minutes":
        return parse_number(text)
    stamp = parse_stamp(text) if has_words(key, f"[a-z]*(?:{_TIME_WORDS})") else None
    if not (stamp and stamp.days and stamp.clock):
        return None
    day = next(stamp.days[order] for order in ORDERS if order in stamp.days)
    zone = stamp.clock.zone or (UTC if has_words(key, "utc|gmt") else None)
    return datetime.combine(day, time(), zone) + stamp.clock.since_midnight
