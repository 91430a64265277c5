"""From a file or folder to the arguments of a Landscape."""

from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.errors import InputError
from backburn.wildfire.files.rasters.align import lines_up, on_grid, placed, square_grid
from backburn.wildfire.files.rasters.band import Band
from backburn.wildfire.files.rasters.canopy_units import convert_canopy
from backburn.wildfire.files.rasters.find import REQUIRED, find_bands
from backburn.wildfire.files.rasters.terrain_units import convert_terrain
from backburn.wildfire.land.fuels import UNBURNABLE
from backburn.wildfire.land.grid import (
    Grid,
    check_size,
    checked_window,
    clipped,
    gdal,
    slices,
)
from backburn.wildfire.land.layers import CANOPY
from backburn.wildfire.land.relief import complete_relief

# Cells read around a crop, so that its edges have their true slope and its units can be told.
_MARGIN = 64


def read_rasters(path: Path, crop: object, fuel_set: int, notes: list[str]) -> dict[str, Any]:
    """Layers in SI units with NaN for no data, and where they lie."""
    try:
        with gdal():
            return _read(path, crop, fuel_set, notes)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"{error.filename or path}: cannot read it: {cause}") from error


def _read(path: Path, crop: object, fuel_set: int, notes: list[str]) -> dict[str, Any]:
    bands = placed(find_bands(path, fuel_set, notes), notes)
    whole, cell_size = square_grid(bands["fuel"], notes)
    try:
        window = (0, 0, *whole.shape) if crop is None else checked_window(crop, whole.shape)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    check_size(window[2:], path)
    around = clipped(window, whole.shape, _MARGIN)
    layers = _layers(bands, whole.part(around), notes)
    # Some tools write 0 or -999 outside the mapped area, which would ring it with cliffs.
    outside = (layers["elevation"] == 0) & ~(layers["fuel"] > 0) | (layers["elevation"] == -999)
    if not outside.all():
        layers["elevation"][outside] = np.nan
    convert_terrain(layers, bands, cell_size, notes)
    convert_canopy(layers, bands, notes)
    files = dict.fromkeys(file for name in layers for file in bands[name].files)
    if around != window:
        complete_relief(layers, cell_size)
    inside = slices((window[0] - around[0], window[1] - around[1], *window[2:]))
    layers = {name: values[inside] for name, values in layers.items()}
    if not (layers["fuel"] != 0)[~np.isnan(layers["fuel"])].any():
        raise InputError(f"{bands['fuel'].label}: fuel has no data in any cell")
    if (np.isin(layers["fuel"], UNBURNABLE) | np.isnan(layers["fuel"])).all():
        notes.append(f"{path}: none of its fuel can burn")
    grid = whole.part(window)
    return {
        **layers,
        "cell_size": cell_size,
        "crs": grid.crs,
        "transform": grid.transform,
        "latitude": None if grid.crs else bands["fuel"].latitude,
        "files": tuple(files),
    }


def _layers(bands: dict[str, Band], grid: Grid, notes: list[str]) -> dict[str, np.ndarray]:
    layers: dict[str, np.ndarray] = {}
    fuel = bands["fuel"]
    for name in sorted(bands, key=lambda name: name != "fuel"):
        band = bands[name]
        try:
            values = on_grid(band, grid, smooth=name in ("elevation", "slope"))
            if band.grid != fuel.grid and np.isnan(values).all():
                raise InputError(f"{band.label}: has no data where the fuel layer lies")
        except InputError as error:
            # Damage to a file that holds the fuel too is not to be passed over.
            if name in REQUIRED or band.files[0] == fuel.files[0]:
                raise
            notes.append(f"{error}; {name} is left out")
            continue
        layers[name] = values
        if not lines_up(band.grid, fuel.grid):
            notes.append(f"{band.label}: does not line up with the fuel layer; resampled")
        if name in CANOPY and band.grid != fuel.grid:
            beyond = np.isnan(values) & (layers["fuel"] > 0)
            if beyond.any():
                notes.append(f"{band.label}: taken as 0 in {beyond.sum():,} cells that it lacks")
    return layers
