"""A fire's progress as files for a GIS."""

import json
import math
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from backburn.kit.core.files import atomic_path, write_text
from backburn.kit.errors import InputError
from backburn.wildfire.land.grid import (
    LONGITUDE_LATITUDE,
    UNPROJECTED,
    Grid,
    gdal,
    gdal_errors,
)
from backburn.wildfire.land.landscape import Landscape

_DECIMALS = 7  # of a degree: about a centimetre
_Polygon = list[Any]  # rings of (x, y), the outer one first


def write_arrival(path: str | os.PathLike[str], land: Landscape, arrival: np.ndarray) -> None:
    """Write a GeoTIFF of the minute at which fire reached each cell, with NaN where it did not."""
    write_raster(path, land, _checked(land, arrival), "arrival time", "minutes")


def write_raster(
    path: str | os.PathLike[str], land: Landscape, values: np.ndarray, name: str, unit: str
) -> None:
    from rasterio import Affine
    from rasterio.io import MemoryFile

    with gdal(), MemoryFile() as memory:
        with memory.open(
            driver="GTiff",
            height=land.shape[0],
            width=land.shape[1],
            count=1,
            dtype="float32",
            nodata=np.nan,
            crs=land.crs,
            transform=Affine(*_grid(land).matrix[:2].flat),
            compress="deflate",
        ) as raster:
            raster.write(np.where(np.isfinite(values), values, np.nan).astype(np.float32), 1)
            raster.set_band_description(1, name)
            raster.set_band_unit(1, unit)
        # Python writes the file: GDAL can pass over a full disk in silence.
        with atomic_path(path) as scratch:
            scratch.write_bytes(memory.read())


def write_perimeters(
    path: str | os.PathLike[str], land: Landscape, arrival: np.ndarray, minutes: Sequence[float]
) -> None:
    """Write GeoJSON with one feature for each time: the outline of the cells burned by then.

    A landscape with no projection has no longitude and latitude. Its file is in the coordinates
    of its arrival GeoTIFF, and says so in a `crs` member.
    """
    arrival = _checked(land, arrival)
    collection: dict[str, Any] = {"type": "FeatureCollection"}
    if land.crs is None:
        collection["crs"] = {"type": "name", "properties": {"name": UNPROJECTED}}
        collection["description"] = "Map coordinates with no projection, not longitude and latitude"
    collection["features"] = [_feature(land, arrival, minute) for minute in minutes]
    write_text(path, json.dumps(collection, separators=(",", ":"), allow_nan=False) + "\n")


def _checked(land: Landscape, arrival: np.ndarray) -> np.ndarray:
    if np.shape(arrival) != land.shape:
        raise InputError(f"arrival: its shape is {np.shape(arrival)}, the map's is {land.shape}")
    return np.asarray(arrival, float)


def _grid(land: Landscape) -> Grid:
    """Where the map lies; failing that, metres from its south-west corner."""
    size = land.cell_size
    return Grid(
        land.shape, land.transform or (size, 0, 0, 0, -size, size * land.shape[0]), land.crs
    )


def _feature(land: Landscape, arrival: np.ndarray, minute: float) -> dict[str, Any]:
    if not math.isfinite(minute):
        raise InputError(f"minutes: {minute} is not a time")
    burned = arrival <= minute
    hectares = int(burned.sum()) * land.cell_size**2 / 10_000
    return {
        "type": "Feature",
        "properties": {"minutes": float(minute), "area_ha": round(hectares, 4)},
        "geometry": _outline(_grid(land), burned) if hectares else None,
    }


def _outline(grid: Grid, burned: np.ndarray) -> dict[str, Any]:
    from rasterio import Affine
    from rasterio.features import shapes

    rows, columns = np.flatnonzero(burned.any(axis=1)), np.flatnonzero(burned.any(axis=0))
    cells = burned[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    transform = Affine(*grid.part((rows[0], columns[0], *cells.shape)).matrix[:2].flat)
    with gdal():
        # Cells that touch only at a corner are separate polygons, or a ring would cross itself.
        found = shapes(cells.astype(np.uint8), mask=cells, connectivity=4, transform=transform)
        polygons = [shape["coordinates"] for shape, _ in found]
        if grid.crs:
            polygons = _in_degrees(polygons, grid.crs)
    return {"type": "MultiPolygon", "coordinates": [_wound(polygon) for polygon in polygons]}


def _in_degrees(polygons: list[_Polygon], crs: str) -> list[_Polygon]:
    from rasterio.warp import transform_geom

    try:  # this also cuts them at the antimeridian
        shape = {"type": "MultiPolygon", "coordinates": polygons}
        shape = transform_geom(crs, LONGITUDE_LATITUDE, shape)
    except gdal_errors() as error:
        raise InputError("crs: the map lies outside its projection's part of the Earth") from error
    parts = [shape["coordinates"]] if shape["type"] == "Polygon" else shape["coordinates"]
    # Some grids count longitude from 0 to 360.
    return [
        [np.subtract(ring, (360, 0)) for ring in part] if part[0][0][0] > 180 else part
        for part in parts
    ]


def _wound(polygon: _Polygon) -> _Polygon:
    """RFC 7946 has the outer ring run anticlockwise, and holes clockwise."""
    rings = []
    for index, ring in enumerate(polygon):
        points = np.round(ring, _DECIMALS)
        x, y = (points - points[0]).T
        anticlockwise = x[:-1] @ y[1:] > x[1:] @ y[:-1]
        rings.append((points if anticlockwise == (index == 0) else points[::-1]).tolist())
    return rings
