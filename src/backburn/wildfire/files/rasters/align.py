"""One grid of square cells with north up, and every band brought on to it."""

import math
from dataclasses import replace

import numpy as np

from backburn.kit.errors import InputError
from backburn.wildfire.files.rasters.band import Band
from backburn.wildfire.land.grid import (
    LONGITUDE_LATITUDE,
    UNPROJECTED,
    Grid,
    Window,
    as_wkt,
    clipped,
    gdal,
    gdal_errors,
    project,
    slices,
)

_SQUARE = 0.01  # sides that differ by less are taken as equal
_LONGEST = 20  # a cell, in widths
_DISTORTED = 0.1  # a projection that stretches the ground by more is corrected for
_LINED_UP = 0.01  # of a cell
_EARTH_RADIUS, _ECCENTRICITY_SQUARED = 6_378_137.0, 0.00669438  # WGS 84


def placed(bands: dict[str, Band], notes: list[str]) -> dict[str, Band]:
    """The bands, with the place or projection that one lacks taken from another."""
    fuel = bands["fuel"]
    grids = [band.grid for band in (fuel, *bands.values()) if band.grid.transform]
    if not grids:
        raise InputError(
            f"{fuel.files[0]}: has no georeferencing, so the size of its cells is unknown; "
            "put a world file (.tfw) beside it"
        )
    crs = next((grid.crs for grid in grids if grid.crs), None)
    result = {}
    for layer, band in bands.items():
        grid = band.grid
        if grid.transform is None:
            grid = next((other for other in grids if other.shape == grid.shape), grid)
            if grid.transform:
                notes.append(f"{band.label}: has no georeferencing; laid on the other layers")
        if grid.transform and grid.crs is None:
            if _in_degrees(grid, band):
                notes.append(f"{band.files[0]}: has no projection; taken as WGS 84 degrees")
                grid = replace(grid, crs=as_wkt(LONGITUDE_LATITUDE))
            else:
                grid = replace(grid, crs=crs)
        result[layer] = replace(band, grid=grid)
    return result


def _in_degrees(grid: Grid, band: Band) -> bool:
    x, y = grid.centre
    tiny = np.abs(grid.matrix[:2, :2]).max() < 0.02
    return bool(tiny and abs(x) <= 360 and abs(y) <= 90 and band.map_unit in (None, 1))


def square_grid(fuel: Band, notes: list[str]) -> tuple[Grid, float]:
    """The fuel layer's own grid if it will do, else a new one over it; and the cell size in m."""
    _check_placed(fuel)
    grid, to_ground = _ground(fuel, notes)
    steps = to_ground @ grid.matrix[:2, :2]  # m east and north, for a column and for a row
    width, height = np.hypot(*steps).tolist()
    if max(width, height) > _LONGEST * min(width, height):
        raise InputError(
            f"{fuel.files[0]}: its cells of {width:.4g} × {height:.4g} m are too far from square"
        )
    square = abs(width / height - 1) <= _SQUARE
    size = math.sqrt(width * height) if square else min(width, height)
    if square and np.allclose(steps, [[size, 0], [0, -size]], rtol=0, atol=_SQUARE * size):
        return grid, size
    east, north = to_ground @ grid.corners[:2]
    shape = (max(round(np.ptp(north) / size), 1), max(round(np.ptp(east) / size), 1))
    matrix = np.linalg.solve(to_ground, [[size, 0, east.min()], [0, -size, north.max()]])
    result = Grid(shape, tuple(matrix.ravel().tolist()), grid.crs)
    if _offset(grid, result, flips=True) is None:
        notes.append(
            f"{fuel.files[0]}: its cells of {width:.4g} × {height:.4g} m are not square with "
            f"north up; resampled to {shape[0]} rows and {shape[1]} columns of {size:.4g} m"
        )
    return result, size


def _ground(fuel: Band, notes: list[str]) -> tuple[Grid, np.ndarray]:
    """The grid, less a projection that is wrong; and the matrix from its coordinates to m."""
    from rasterio.crs import CRS

    grid, file = fuel.grid, fuel.files[0]
    bare = replace(grid, crs=None), np.eye(2) * (fuel.map_unit or 1.0)
    if grid.crs is None:
        assumed = "" if fuel.map_unit else "its coordinates are taken as metres, and "
        notes.append(f"{file}: has no projection, so {assumed}results have no place on the Earth")
        return bare
    crs, measured = CRS.from_wkt(grid.crs), _measure(grid)
    unit = math.nan if crs.is_geographic else crs.linear_units_factor[1]
    if measured is None:
        notes.append(f"{file}: its coordinates do not fit its projection, which is left out")
        return bare
    if fuel.map_unit and not math.isclose(fuel.map_unit, unit, rel_tol=1e-3):
        # Metres is the flag's default, and so says less than a projection does.
        if fuel.map_unit != 1:
            notes.append(f"{file}: its grid unit is not that of its projection, which is left out")
            return bare
        notes.append(f"{file}: its header says metres, but its projection's unit is used")
    stretch = np.linalg.svd(measured, compute_uv=False) / unit
    plainly_distorts = crs.to_dict().get("proj") in ("merc", "webmerc", "eqc")
    if not plainly_distorts and np.abs(stretch - 1).max() <= _DISTORTED:
        return grid, np.eye(2) * unit
    if not crs.is_geographic:
        notes.append(
            f"{file}: its projection distorts lengths, so cells are measured on the ground"
        )
    lengths = np.hypot(*measured)
    sheared = abs(measured[:, 0] @ measured[:, 1]) > _SQUARE * lengths.prod()
    return grid, measured if sheared else np.diag(lengths)


def _measure(grid: Grid) -> np.ndarray | None:
    """Metres east and north on the ground for one unit of x and of y, at the centre."""
    assert grid.crs is not None
    (x, y), step = grid.centre, np.abs(grid.matrix[:2, :2]).max()
    points = project(grid.crs, LONGITUDE_LATITUDE, [x, x + step, x], [y, y, y + step])
    longitude, latitude = np.radians(points)
    if not np.abs(latitude).max() < math.pi / 2:
        return None
    squash = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude[0]) ** 2
    turn = (longitude[1:] - longitude[0] + math.pi) % math.tau - math.pi
    east = turn * math.cos(latitude[0]) / squash**0.5
    north = (latitude[1:] - latitude[0]) * (1 - _ECCENTRICITY_SQUARED) / squash**1.5
    matrix = np.array([east, north]) * _EARTH_RADIUS / step
    return matrix if np.linalg.cond(matrix) < 1e3 else None


def on_grid(band: Band, target: Grid, smooth: bool) -> np.ndarray:
    """The band's values at the target's cells; NaN where it does not reach."""
    _check_placed(band)
    values = np.full(target.shape, np.nan, np.float32)
    if (offset := _offset(band.grid, target)) is not None:
        row, column, rows, columns = window = clipped((*offset, *target.shape), band.grid.shape)
        if rows and columns:
            values[slices((row - offset[0], column - offset[1], rows, columns))] = band.read(window)
        return values
    window = _cover(band.grid, target)
    if window[2] and window[3]:
        _warp(band, window, target, values, smooth)
    return values


def lines_up(source: Grid, target: Grid) -> bool:
    return _offset(source, target) is not None


def _check_placed(band: Band) -> None:
    if band.grid.transform is None:
        raise InputError(f"{band.label}: has no georeferencing, and not the other layers' shape")


def _same_projection(source: Grid, target: Grid) -> bool:
    return source.crs is None or target.crs is None or source.crs == target.crs


def _corners_in(source: Grid, target: Grid) -> np.ndarray:
    """The target's corners, as columns and rows of the source."""
    corners = target.corners
    if source.crs and target.crs and not _same_projection(source, target):
        corners[:2] = project(target.crs, source.crs, corners[0], corners[1])
    return (np.linalg.inv(source.matrix) @ corners)[:2]


def _offset(source: Grid, target: Grid, flips: bool = False) -> tuple[int, int] | None:
    """The source's row and column at the target's first cell, if their cells coincide."""
    corners = _corners_in(source, target)
    first = np.round(corners.min(axis=1, keepdims=True))
    expected = first + Grid(target.shape, (1, 0, 0, 0, 1, 0)).corners[:2]
    if flips:
        corners, expected = np.sort(corners), np.sort(expected)
    if not np.abs(corners - expected).max() <= _LINED_UP:
        return None
    return int(first[1, 0]), int(first[0, 0])


def _cover(source: Grid, target: Grid) -> Window:
    corners = _corners_in(source, target)
    if not np.isfinite(corners).all():
        return 0, 0, 0, 0
    column, row = (math.floor(low) for low in corners.min(axis=1))
    columns, rows = (math.ceil(span) + 1 for span in np.ptp(corners, axis=1))
    # Room for interpolation, and for edges that curve in the other projection.
    return clipped((row, column, rows, columns), source.shape, 4 + max(rows, columns) // 50)


def _warp(band: Band, window: Window, target: Grid, values: np.ndarray, smooth: bool) -> None:
    from rasterio import Affine
    from rasterio.warp import Resampling, reproject

    stored, source = band.read(window), band.grid.part(window)
    same = _same_projection(source, target)
    try:
        with gdal():
            reproject(
                stored,
                values,
                src_transform=Affine(*source.matrix[:2].flat),
                dst_transform=Affine(*target.matrix[:2].flat),
                src_crs=UNPROJECTED if same else source.crs,
                dst_crs=UNPROJECTED if same else target.crs,
                src_nodata=np.nan,
                dst_nodata=np.nan,
                resampling=Resampling.bilinear if smooth else Resampling.nearest,
            )
    except gdal_errors() as error:
        raise InputError(f"{band.label}: cannot be brought on to the fuel layer's grid") from error
