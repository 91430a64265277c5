"""A small landscape with known values, and ways to save it."""

import struct
import warnings

import numpy as np
import pytest
import rasterio

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire.land.landscape import Landscape

SHAPE = (24, 32)
UTM = "EPSG:32611"
# The west edge is the zone's central meridian, 117° W, and the north edge is at 45° N.
PLACE = (30.0, 0.0, 500_000.0, 0.0, -30.0, 4_982_950.4)
ROW, COLUMN = np.indices(SHAPE)


def _truth():
    east, north = COLUMN * 30.0, ROW * -30.0
    rise_east, rise_north = 0.0006 * east - 0.1, np.full(SHAPE, 0.25)
    trees = COLUMN >= 8
    return {
        "elevation": 1500 + 0.0003 * east**2 - 0.1 * east + 0.25 * north,
        "slope": np.hypot(rise_east, rise_north),
        "aspect": np.degrees(np.arctan2(-rise_east, -rise_north)) % 360,
        "fuel": np.where(trees, np.where(ROW < 10, 165, 183), np.where(ROW < 20, 102, 98)),
        "canopy_cover": trees * 0.55,
        "canopy_height": trees * (15.0 + ROW // 2),
        "canopy_base_height": trees * 1.2,
        "canopy_bulk_density": trees * 0.16,
    }


TRUTH = _truth()
_TOLERANCE = {"elevation": 0.51, "slope": 0.015, "aspect": 2.5, "canopy_bulk_density": 0.002}


def landfire(**changes):
    """The eight layers in LANDFIRE's order, units and type."""
    stored = TRUTH | {"slope": np.degrees(np.arctan(TRUTH["slope"]))}
    factors = (1, 1, 1, 1, 100, 10, 10, 100)
    stored = {name: stored[name] * factor for name, factor in zip(stored, factors, strict=True)}
    return {name: np.round(values).astype(np.int16) for name, values in (stored | changes).items()}


def assert_is_truth(land, layers=TRUTH):
    for name in layers:
        tolerance = _TOLERANCE.get(name, 0.04)
        np.testing.assert_allclose(getattr(land, name), TRUTH[name], atol=tolerance, err_msg=name)


def write_tif(path, *bands, crs=UTM, transform=PLACE, names=None, unit=None, **options):
    data = np.array(bands)
    data = data.astype(np.int16) if data.dtype == np.int64 else data
    path.parent.mkdir(parents=True, exist_ok=True)
    profile = dict(zip(("count", "height", "width"), data.shape, strict=True), dtype=data.dtype)
    place = transform and rasterio.Affine(*transform)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with rasterio.open(path, "w", "GTiff", crs=crs, transform=place, **profile, **options) as f:
            f.write(data)
            if names:
                f.descriptions = names
            if unit:
                f.set_band_unit(1, unit)
    return path


def write_folder(folder, options=None, **layers):
    """Fuel, elevation and other layers, in files named by the keywords. None leaves one out."""
    for name, values in ({"fuels": TRUTH["fuel"], "dem": TRUTH["elevation"]} | layers).items():
        if values is not None:
            write_tif(folder / f"{name}.tif", values, **options or {})
    return folder


def ascii_grid(values, place=PLACE):
    rows, columns = values.shape
    header = (
        f"ncols {columns}\nnrows {rows}\nxllcorner {place[2]}\n"
        f"yllcorner {place[5] - rows * place[0]}\ncellsize {place[0]}\nNODATA_value -9999\n"
    )
    return header + "".join(" ".join(f"{value:g}" for value in row) + "\n" for row in values)


_LCP_FLAGS = {
    "elevation": 0,
    "slope": 0,
    "aspect": 2,
    "fuel": 0,
    "canopy_cover": 1,
    "canopy_height": 3,
    "canopy_base_height": 3,
    "canopy_bulk_density": 3,
}


def write_lcp(path, bands, *, crs=UTM, place=PLACE, latitude=45, grid_unit=0, **flags):
    """Byte by byte, so that the test does not lean on the library that reads it."""
    data = np.stack(list(bands), axis=-1).astype("<i2")
    rows, columns, count = data.shape
    header = bytearray(7316)
    struct.pack_into("<3i", header, 0, 20 + (count >= 8), 20 + (count in (7, 10)), latitude)
    width, _, west, _, step, north = place
    edges = (west + columns * width, west, north, north + rows * step)
    struct.pack_into("<2i4di2d", header, 4164, columns, rows, *edges, grid_unit, width, -step)
    struct.pack_into("<8h", header, 4224, *(_LCP_FLAGS | flags).values())
    path.write_bytes(header + data.tobytes())
    if crs:
        path.with_suffix(".prj").write_text(esri_wkt(crs))
    return path


def esri_wkt(crs):
    return rasterio.CRS.from_string(crs).to_wkt(version="WKT1_ESRI")


def read(path, **options):
    """The landscape, and its warnings as one text."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        land = Landscape.read(path, **options)
    assert [w.message for w in caught if w.category is not InputWarning] == []
    return land, "\n".join(str(w.message) for w in caught)


def refusal(path, **options):
    """The error, which must be one line that names the file, with no warning before it."""
    with warnings.catch_warnings(), pytest.raises(InputError) as caught:
        warnings.simplefilter("error")
        Landscape.read(path, **options)
    message = str(caught.value)
    assert path.name in message and "\n" not in message
    return message
