"""Features as shapes on a map, in its columns and rows, and the cells that they cover."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from backburn.kit.errors import InputError, quote
from backburn.wildfire.files.vectors.layer import Layer
from backburn.wildfire.land.grid import LONGITUDE_LATITUDE, Grid, gdal

POINT, LINE, AREA = "Point", "LineString", "Polygon"


class Shape(NamedTuple):
    kind: str
    rings: list[np.ndarray]  # rows of (column, row); only an area with holes has several
    properties: dict[str, Any]  # in lower case
    number: int  # of its feature


def shapes_on(grid: Grid, layer: Layer) -> list[Shape]:
    shapes = []
    for number, feature in enumerate(layer.features, 1):
        try:
            properties = {k.lower(): v for k, v in (feature.get("properties") or {}).items()}
            shapes += [Shape(*part, properties, number) for part in _parts(feature["geometry"])]
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError, RecursionError):
            raise InputError(
                f"{layer.path}: feature {number} is not valid: {quote(feature)}"
            ) from None
    if not shapes:
        raise InputError(f"{layer.path}: it has no points, lines or polygons")
    rings = [ring for shape in shapes for ring in shape.rings]
    points = np.concatenate(rings).T
    if grid.crs is not None:
        placed = grid.positions(*layer.in_degrees(points, grid.crs))
    elif grid.transform is not None and layer.crs != LONGITUDE_LATITUDE:
        placed = grid.from_map(points)
    else:
        raise InputError(f"{layer.path}: the landscape has no projection to place it by")
    for ring, part in zip(rings, np.split(placed.T, np.cumsum([*map(len, rings)])), strict=False):
        ring[:] = part
    near = [shape for shape in shapes if _touches(grid, np.concatenate(shape.rings))]
    if not near:
        x, y = points[:, 0]
        raise InputError(f"{layer.path}: none of it is on the map; it starts at {x:.7g}, {y:.7g}")
    return near


def _touches(grid: Grid, points: np.ndarray) -> bool:
    """Whether their bounds meet the map's. NaN does not."""
    return bool((points.max(axis=0) >= 0).all() and (points.min(axis=0) < grid.shape[::-1]).all())


def _parts(geometry: Any) -> Iterator[tuple[str, list[np.ndarray]]]:
    if geometry is None:
        return
    if geometry["type"] == "GeometryCollection":
        for part in geometry["geometries"]:
            yield from _parts(part)
        return
    kind, coordinates = geometry["type"].removeprefix("Multi"), geometry["coordinates"]
    for part in filter(None, [coordinates] if kind == geometry["type"] else coordinates):
        listed = {POINT: [[part]], LINE: [part], AREA: part}[kind]
        rings = [np.array([(point[0], point[1]) for point in ring], float) for ring in listed]
        least = {POINT: 1, LINE: 2, AREA: 3}[kind]
        if not all(len(ring) >= least and np.isfinite(ring).all() for ring in rings):
            raise ValueError(kind)
        yield kind, rings


def cells_of(grid: Grid, shapes: Iterable[Shape]) -> np.ndarray:
    """A mask. An area has the cells whose centres it holds; a line's touch at least at corners."""
    from rasterio.features import rasterize

    drawn = []
    for kind, rings, *_ in shapes:
        lists = [[*ring.tolist(), *ring[:1].tolist() * (kind == AREA)] for ring in rings]
        coordinates = {POINT: lists[0][0], LINE: lists[0], AREA: lists}[kind]
        drawn.append({"type": kind, "coordinates": coordinates})
    if not drawn:
        return np.zeros(grid.shape, bool)
    with gdal():
        return rasterize(drawn, grid.shape, dtype="uint8").astype(bool)


def outlines(shapes: Iterable[Shape]) -> list[Shape]:
    """Each area's rings as lines, which keep an area that is thinner than a cell."""
    areas = (shape for shape in shapes if shape.kind == AREA)
    return [shape._replace(kind=LINE, rings=[ring]) for shape in areas for ring in shape.rings]
