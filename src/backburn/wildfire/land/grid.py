"""Where cells lie: affine transforms, projections, and the limit on their number."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from backburn.kit.core.arguments import whole
from backburn.kit.errors import InputError

MAX_CELLS = 64_000_000
LONGITUDE_LATITUDE = "EPSG:4326"
UNPROJECTED = 'LOCAL_CS["unknown",UNIT["metre",1]]'

_NEARBY_DEGREES = 30

Transform = tuple[float, ...]
Window = tuple[int, int, int, int]  # row, column, rows, columns


@dataclass(frozen=True)
class Grid:
    shape: tuple[int, int]
    transform: Transform | None = None
    crs: str | None = None  # WKT

    @property
    def matrix(self) -> np.ndarray:
        """Takes (column, row, 1) to (x, y, 1). Whole numbers are the corners of cells."""
        assert self.transform is not None
        return np.array([self.transform[:3], self.transform[3:], (0, 0, 1)], float)

    @property
    def corners(self) -> np.ndarray:
        """Four columns of (x, y, 1)."""
        rows, columns = self.shape
        return self.matrix @ [[0, columns, columns, 0], [0, 0, rows, rows], [1, 1, 1, 1]]

    @property
    def centre(self) -> tuple[float, float]:
        x, y, _ = self.corners.mean(axis=1)
        return float(x), float(y)

    def part(self, window: Window, factor: int = 1) -> "Grid":
        """The grid of a window, with cells `factor` times as wide."""
        row, column, rows, columns = window
        shape = (rows // factor, columns // factor)
        if self.transform is None:
            return replace(self, shape=shape)
        moved = self.matrix @ [[factor, 0, column], [0, factor, row], [0, 0, 1]]
        return Grid(shape, tuple(moved[:2].ravel().tolist()), self.crs)

    def north(self) -> float:
        """Degrees by which true north is clockwise of the grid's top, at the centre."""
        if self.crs is None:
            return 0.0
        x, y = self.centre
        longitude, latitude = project(self.crs, LONGITUDE_LATITUDE, [x], [y])[:, 0]
        step = project(LONGITUDE_LATITUDE, self.crs, [longitude] * 2, [latitude, latitude + 1e-3])
        across, down = np.linalg.solve(self.matrix[:2, :2], step[:, 1] - step[:, 0])
        return float(np.nan_to_num(math.degrees(math.atan2(across, -down))))

    def positions(self, longitudes: np.ndarray, latitudes: np.ndarray) -> np.ndarray:
        """Rows of the columns and the rows at which points lie; NaN for those far away."""
        assert self.crs is not None
        longitude, latitude = project(self.crs, LONGITUDE_LATITUDE, *np.c_[self.centre].T)[:, 0]
        east = (longitudes - longitude + 180) % 360 - 180
        # A projection can refuse a point on the far side of the Earth, and all the others with it.
        near = np.hypot(east, latitudes - latitude) < _NEARBY_DEGREES
        points = np.full((2, len(east)), np.nan)
        if near.any():
            points[:, near] = project(
                LONGITUDE_LATITUDE, self.crs, longitude + east[near], latitudes[near]
            )
        return self.from_map(points)

    def from_map(self, points: np.ndarray) -> np.ndarray:
        """The same, from rows of x and y in the grid's own projection."""
        return (np.linalg.inv(self.matrix) @ np.vstack([points, np.ones(points.shape[1])]))[:2]

    def latitude(self, default: float) -> float:
        """That of the centre, if the projection puts it on the Earth."""
        if self.crs is None:
            return default
        x, y = self.centre
        latitude = float(project(self.crs, LONGITUDE_LATITUDE, [x], [y])[1, 0])
        return latitude if abs(latitude) <= 90 else default


def checked_grid(shape: tuple[int, ...], transform: Any, crs: Any) -> Grid:
    """The grid for a caller's transform, which may be an Affine, and projection."""
    if transform is None:
        if crs is not None:
            raise InputError("crs: needs a transform too, to say where in it the map lies")
        return Grid((shape[0], shape[1]))
    try:
        terms = tuple(float(term) for term in transform)
    except (TypeError, ValueError):
        terms = ()
    terms = terms[:6] if terms[6:] == (0, 0, 1) else terms
    if not is_usable(terms):
        raise InputError("transform: needs the six numbers (a, b, c, d, e, f) of an affine map")
    wkt = None if crs is None else as_wkt(crs)
    if crs is not None and wkt is None:
        raise InputError(f"crs: {str(crs)[:60]!r} is not a projection, as WKT or as 'EPSG:32611'")
    return Grid((shape[0], shape[1]), terms, wkt)


def is_usable(transform: Transform) -> bool:
    """Whether six numbers give cells an area, at a place where floats can tell them apart."""
    if len(transform) != 6 or not all(abs(term) < 1e10 for term in transform):
        return False
    a, b, _, d, e, _ = transform
    return abs(a * e - b * d) > 1e-18


def check_size(shape: tuple[int, int], name: object) -> None:
    if shape[0] * shape[1] > MAX_CELLS:
        raise InputError(
            f"{name}: {shape[0]:,} × {shape[1]:,} cells is past the limit of {MAX_CELLS:,}; "
            "crop it to the part that you need"
        )


def checked_window(crop: Any, shape: tuple[int, int]) -> Window:
    try:
        row, column, rows, columns = (whole("crop", number) for number in crop)
    except (TypeError, ValueError):
        raise InputError(
            f"crop: {crop!r} is not four whole numbers: row, column, rows, columns"
        ) from None
    if not (0 <= row < row + rows <= shape[0] and 0 <= column < column + columns <= shape[1]):
        raise InputError(
            f"crop: {rows} × {columns} cells from row {row}, column {column} "
            f"is not a part of the map, which has {shape[0]} rows and {shape[1]} columns"
        )
    return row, column, rows, columns


def clipped(window: Window, shape: tuple[int, int], margin: int = 0) -> Window:
    """The part of a window, widened by a margin, that is on the map. It may be empty."""
    row, column, rows, columns = window
    top, left = max(row - margin, 0), max(column - margin, 0)
    bottom, right = min(row + rows + margin, shape[0]), min(column + columns + margin, shape[1])
    return top, left, max(bottom - top, 0), max(right - left, 0)


def slices(window: Window) -> tuple[slice, slice]:
    row, column, rows, columns = window
    return slice(row, row + rows), slice(column, column + columns)


@contextmanager
def gdal() -> Iterator[None]:
    """GDAL, quiet, and blind to the files beside a raster, which can name remote sources."""
    import rasterio

    with (
        warnings.catch_warnings(),
        # rasterio prints a traceback when one of GDAL's messages quotes bytes that are not UTF-8.
        redirect_stderr(io.StringIO()),
        rasterio.Env(
            GDAL_DISABLE_READDIR_ON_OPEN="EMPTY_DIR",
            GDAL_PAM_ENABLED=False,
            GTIFF_REPORT_COMPD_CS=True,
        ),
    ):
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        warnings.filterwarnings("ignore", category=PendingDeprecationWarning, module="rasterio")
        yield


def gdal_errors() -> tuple[type[Exception], ...]:
    """What rasterio raises over a bad file. SystemError is GDAL failing without a reason."""
    from rasterio._err import CPLE_BaseError
    from rasterio.errors import RasterioError

    return RasterioError, CPLE_BaseError, ValueError, SystemError


def as_wkt(crs: Any) -> str | None:
    """WKT from WKT, an EPSG code, a PROJ string or a CRS object; None if it is none of them."""
    from rasterio.crs import CRS

    text = crs.to_wkt() if hasattr(crs, "to_wkt") else str(crs).strip()
    try:
        with gdal():
            # Not CRS.from_user_input, which also opens files and URLs.
            if code := re.fullmatch(r"(?:epsg:)?(\d{4,6})", text, re.IGNORECASE):
                parsed = CRS.from_epsg(int(code[1]))
            else:
                parsed = CRS.from_proj4(text) if text.startswith("+proj") else CRS.from_wkt(text)
            return parsed.to_wkt() if parsed.is_projected or parsed.is_geographic else None
    except gdal_errors():
        return None


def project(source: str, target: str, xs: ArrayLike, ys: ArrayLike) -> np.ndarray:
    """Rows of x and y in another projection; NaN if the points have no place in it."""
    from rasterio.warp import transform

    try:
        with gdal():
            points = np.array(transform(source, target, xs, ys))
    except gdal_errors():
        return np.full((2, np.size(xs)), np.nan)
    return np.where(np.isfinite(points), points, np.nan)


def locate(grid: Grid, longitude: float, latitude: float) -> tuple[int, int] | None:
    """The cell that holds a point, if one does."""
    from rasterio.crs import CRS

    assert grid.crs is not None
    x, y = project(LONGITUDE_LATITUDE, grid.crs, [longitude], [latitude])[:, 0]
    if CRS.from_wkt(grid.crs).is_geographic:
        middle = grid.centre[0]
        x = middle + (x - middle + 180) % 360 - 180
    column, row, _ = np.linalg.inv(grid.matrix) @ [x, y, 1]
    if 0 <= row < grid.shape[0] and 0 <= column < grid.shape[1]:
        return math.floor(row), math.floor(column)
    return None
