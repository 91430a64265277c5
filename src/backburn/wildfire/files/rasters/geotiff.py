"""GeoTIFF files, through GDAL."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.errors import InputError
from backburn.wildfire.files.rasters.band import Band
from backburn.wildfire.files.rasters.names import unit_in
from backburn.wildfire.files.rasters.sidecars import Sidecars, read_sidecars
from backburn.wildfire.land.grid import (
    MAX_CELLS,
    Grid,
    Window,
    as_wkt,
    check_size,
    gdal,
    gdal_errors,
    is_usable,
)
from backburn.wildfire.land.layers import blank_no_data

_MAX_BANDS_AT_ONCE = 12
_MAX_BLOCK_BYTES = 16 * MAX_CELLS  # eight int16 bands in one strip

_Load = Callable[[tuple[int, ...], Window], tuple[np.ndarray, np.ndarray]]


def open_geotiff(path: Path, notes: list[str], most_bands: int) -> list[Band]:
    sidecars = read_sidecars(path, notes)
    with _opened(path) as dataset:
        _check_header(path, dataset, most_bands)
        transform = tuple(dataset.transform)[:6]
        if not is_usable(transform):
            raise InputError(f"{path}: the cell size or the origin in its header is damaged")
        grid = Grid(
            dataset.shape,
            sidecars.transform if dataset.transform.is_identity else transform,
            (as_wkt(dataset.crs) if dataset.crs else None) or sidecars.crs,
        )
        load = lru_cache(maxsize=1)(partial(_load, path))
        return [_band(path, dataset, index, grid, sidecars, load) for index in dataset.indexes]


def _band(
    path: Path, dataset: Any, index: int, grid: Grid, sidecars: Sidecars, load: _Load
) -> Band:
    tags, aux = dataset.tags(index), sidecars.bands.get(index, {})
    # One that GDAL made from an .lcp file keeps that file's unit flags.
    flags = [text for key, text in tags.items() if key.endswith("_UNIT_NAME")]
    # GDAL gives every band the unit of a vertical datum, which is true only of elevation.
    own = dataset.units[index - 1] or ""
    vertical = grid.crs is not None and grid.crs.startswith(("COMPD_CS", "COMPOUNDCRS"))
    stated = [*flags, None if vertical else own, aux.get("UnitType")]
    stated += [text for key, text in tags.items() if key.lower() in ("unit", "units")]
    declared = dataset.nodatavals[index - 1]
    no_data = float(aux.get("NoDataValue", np.nan if declared is None else declared))
    scale = float(aux.get("Scale", dataset.scales[index - 1]))
    offset = float(aux.get("Offset", dataset.offsets[index - 1]))
    # Bands stored cell by cell are decoded together, so they are loaded together too.
    stack = dataset.indexes if dataset.count <= _MAX_BANDS_AT_ONCE else (index,)

    def read(window: Window) -> np.ndarray:
        stored, masked = load(stack, window)
        with np.errstate(all="ignore"):
            values = stored[stack.index(index)].astype(np.float32)
            values[masked | (values == np.float32(no_data))] = np.nan
            blank_no_data(values)
            return values if (scale, offset) == (1, 0) else blank_no_data(values * scale + offset)

    return Band(
        label=f"{path}, band {index}" if dataset.count > 1 else str(path),
        name=dataset.descriptions[index - 1] or aux.get("Description") or tags.get("BandName", ""),
        grid=grid,
        read=read,
        files=(path, *sidecars.files),
        unit=next((unit for text in stated if text and (unit := unit_in(text))), None),
        vertical_unit=unit_in(own) if vertical else None,
    )


def _load(path: Path, indexes: tuple[int, ...], part: Window) -> tuple[np.ndarray, np.ndarray]:
    """The values as stored, and the cells that the file's own mask hides."""
    from rasterio.enums import MaskFlags

    row, column, rows, columns = part
    check_size((rows, columns), path)
    window = ((row, row + rows), (column, column + columns))
    with _opened(path) as dataset:
        stored = dataset.read(indexes, window=window)
        if MaskFlags.per_dataset in dataset.mask_flag_enums[0]:
            return stored, dataset.read_masks(1, window=window) == 0
    return stored, np.array(False)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import rasterio

    try:
        # GDAL reads a prefix such as "https:" in a relative name as an order.
        with gdal(), rasterio.open(Path(os.path.abspath(path)), driver="GTiff") as dataset:
            yield dataset
    except InputError:
        raise
    except gdal_errors() as error:
        detail = " ".join(str(error.__cause__ or error).split()).rpartition(path.name)[2]
        raise InputError(
            f"{path}: this GeoTIFF is cut off or damaged ({detail.strip(' ,:.')[:150]})"
        ) from error


def _check_header(path: Path, dataset: Any, most_bands: int) -> None:
    if not 0 < dataset.count <= most_bands:
        raise InputError(f"{path}: has {dataset.count:,} bands; the limit is {most_bands}")
    if dataset.dtypes[0].startswith("complex"):
        raise InputError(f"{path}: holds complex numbers, so it is not a landscape")
    if dataset.colorinterp[0].name == "red" and dataset.dtypes[0] == "uint8":
        raise InputError(f"{path}: is a colour picture, not a map of values; export the raw data")
    # GDAL decodes whole blocks, however little of them a crop needs.
    rows, columns = dataset.block_shapes[0]
    check_size((rows, columns), f"{path}, one block")
    if rows * columns * dataset.count * np.dtype(dataset.dtypes[0]).itemsize > _MAX_BLOCK_BYTES:
        raise InputError(f"{path}: its blocks are past the limit of 1 GB; save it in tiles")
