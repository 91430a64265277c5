"""Roads, barriers and water, drawn into a landscape's layers."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.errors import InputError, quote
from backburn.kit.tables.numbers import is_blank, parse_number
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
from backburn.wildfire.land.fuels import BARREN, NO_DATA, UNBURNABLE, WATER
from backburn.wildfire.land.grid import Grid
from backburn.wildfire.land.layers import RANGES
from backburn.wildfire.land.units import FOOT

_WIDTHS = {"width": 1.0, "width_m": 1.0, "width_ft": FOOT}


def draw_ground(
    layers: dict[str, np.ndarray],
    grid: Grid,
    cell_size: float,
    files: Mapping[str, Any],
    notes: list[str],
) -> tuple[Path, ...]:
    """Replace the layers that the files change, by their roles. Returns all that was read."""
    read: tuple[Path, ...] = ()
    for role, given in files.items():
        if not isinstance(given, str | os.PathLike):
            raise InputError(f"{role}: needs the path of a vector file, not {quote(given)}")
        layer = read_layer(Path(os.path.expanduser(given)), role, notes)
        shapes, fuel = shapes_on(grid, layer), layers["fuel"]
        if role != "water" and not (shapes := [shape for shape in shapes if shape.kind != POINT]):
            raise InputError(f"{layer.path}: it has only points, and {role} are lines or polygons")
        if role == "roads":
            layers["roads"] = cells_of(grid, shapes + outlines(shapes)) | layers.get("roads", False)
        elif role == "water":
            # A pond that is smaller than a cell takes the one that it lies in.
            ponds = [shape for shape in shapes if np.ptp(shape.rings[0], axis=0).max() < 1]
            cells = cells_of(grid, shapes + [_middle(pond) for pond in ponds])
            layers["fuel"] = np.where(cells & (fuel != NO_DATA), WATER, fuel)
        else:
            _draw_barriers(layers, grid, cell_size, _by_width(layer.path, shapes, cell_size, notes))
        read += layer.files
    return read


def _middle(shape: Shape) -> Shape:
    return shape._replace(kind=POINT, rings=[shape.rings[0].mean(axis=0, keepdims=True)])


def _by_width(
    path: Path, shapes: list[Shape], cell_size: float, notes: list[str]
) -> dict[float, list[Shape]]:
    """An area is as wide as a cell at least, and so is a line that gives no width."""
    grouped, assumed = defaultdict(list), 0
    for shape in shapes:
        width = _width(path, shape) if shape.kind == LINE else cell_size
        assumed += width is None
        grouped[cell_size if width is None else width].append(shape)
    if assumed:
        notes.append(
            f"{path}: {assumed:,} lines have no width, and are taken as one cell, {cell_size:.4g} m"
        )
    return grouped


def _width(path: Path, shape: Shape) -> float | None:
    for key, unit in _WIDTHS.items():
        if (given := shape.properties.get(key)) is not None and not is_blank(
            text := str(given).strip()
        ):
            digits = re.sub(r" ?(m|ft|feet|')$", "", text)
            unit = unit if digits == text else 1.0 if text.endswith("m") else FOOT
            width = parse_number(digits)
            if width is None or not 0 < width * unit <= RANGES["barriers"][1]:
                raise InputError(
                    f"{path}: feature {shape.number}: {key}: {quote(given)} is not a width"
                )
            return width * unit
    return None


def _draw_barriers(
    layers: dict[str, np.ndarray], grid: Grid, cell_size: float, grouped: dict[float, list[Shape]]
) -> None:
    """One that is narrower than a cell leaves its fuel. A wider one makes its cells barren."""
    widths = layers.get("barriers", np.zeros(grid.shape, np.float32))
    bare = []
    for width, shapes in grouped.items():
        widths = np.maximum(widths, width * cells_of(grid, shapes), dtype=np.float32)
        if width >= cell_size:
            lines = [shape for shape in shapes if shape.kind == LINE]
            bare += shapes + [part for line in lines for part in _swath(line, width / cell_size)]
            bare += outlines(shape for shape in shapes if _is_thin(shape))
    fuel = layers["fuel"]
    layers["fuel"] = np.where(cells_of(grid, bare) & ~np.isin(fuel, UNBURNABLE), BARREN, fuel)
    layers["barriers"] = widths


def _is_thin(shape: Shape) -> bool:
    """Under two cells across, on the whole, so that the centres which it holds may leave gaps."""
    x, y = (shape.rings[0] - shape.rings[0][0]).T
    return abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2 < np.hypot(np.diff(x), np.diff(y)).sum()


def _swath(line: Shape, cells: float) -> list[Shape]:
    """A rectangle along each stretch, which reaches past the bend."""
    parts = []
    for start, end in pairwise(line.rings[0]):
        if length := np.hypot(*(end - start)):
            along = 0.5 * cells * (end - start) / length
            aside, start, end = np.array([-along[1], along[0]]), start - along / 2, end + along / 2
            ring = np.array([start + aside, end + aside, end - aside, start - aside])
            parts.append(line._replace(kind=AREA, rings=[ring]))
    return parts
