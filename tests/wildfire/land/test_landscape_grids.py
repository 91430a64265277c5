"""Cells that are not square metres, layers that do not line up, and crops."""

import numpy as np
import pytest
from rasterio.warp import transform

from tests.wildfire.land.maps import (
    PLACE,
    TRUTH,
    UTM,
    assert_is_truth,
    landfire,
    read,
    refusal,
    write_folder,
    write_tif,
)


def centres(place, shape):
    row, column = np.indices(shape) + 0.5
    a, b, c, d, e, f = place
    return a * column + b * row + c, d * column + e * row + f


def in_utm(crs, place, shape):
    x, y = centres(place, shape)
    return np.reshape(transform(crs, UTM, x.ravel(), y.ravel()), (2, *shape))


def hillside(east, north):
    """A slope of 0.25 that faces 216.87°."""
    return 1500 + 0.15 * (east - PLACE[2]) + 0.2 * (north - PLACE[5])


def grid_at(crs, a, e, b=0.0):
    """A transform that starts a little north-west of PLACE."""
    (x,), (y,) = transform("EPSG:4326", crs, [-117.004], [45.002])
    return a, b, x, b, e, y


@pytest.mark.parametrize(
    ("crs", "steps", "size", "resampled"),
    [
        (UTM, (30, -20), 20, True),
        (UTM, (30.02, -29.98), 30, False),
        (UTM, (24, -24, 18), 30, True),
        ("EPSG:4326", (1 / 3600, -1 / 3600), 21.9, True),
        ("EPSG:3857", (42.43, -42.43), 30, False),
        ("+proj=utm +zone=11 +datum=WGS84 +units=us-ft", (100, -100), 30.48, False),
        ("+proj=sinu +datum=WGS84", (30, -30), 30, True),
    ],
)
def test_the_ground_is_the_same_on_any_grid(tmp_path, crs, steps, size, resampled):
    place, shape = grid_at(crs, *steps), (60, 60)
    east, north = in_utm(crs, place, shape)
    lake = np.hypot(east - east[30, 30], north - north[30, 30]) < 250
    layers = {"fuels": np.where(lake, 98, 102), "dem": hillside(east, north)}
    land, notes = read(write_folder(tmp_path, {"crs": crs, "transform": place}, **layers))
    assert land.cell_size == pytest.approx(size, rel=0.003)
    assert ("resampled" in notes) == resampled
    assert (land.fuel == 98).sum() * land.cell_size**2 == pytest.approx(np.pi * 250**2, rel=0.04)
    (longitude,), (latitude,) = transform(UTM, "EPSG:4326", [east[30, 30]], [north[30, 30]])
    cell = land.cell_at(longitude, latitude)
    assert np.abs(np.argwhere(land.fuel == 98).mean(axis=0) - cell).max() < 1
    assert land.slope[land.fuel == 98].mean() == pytest.approx(0.25, rel=0.01)
    assert land.aspect[land.fuel == 98].mean() == pytest.approx(216.87, abs=0.5)
    assert land.latitude == pytest.approx(45, abs=0.02)


def test_south_up_is_turned_over(tmp_path):
    place = (30, 0, PLACE[2], 0, 30, PLACE[5] - 24 * 30)
    bands = [band[::-1] for band in landfire().values()]
    land, notes = read(write_tif(tmp_path / "a.tif", *bands, transform=place))
    assert_is_truth(land)
    assert land.transform == pytest.approx(PLACE) and notes == ""


def test_degrees_with_no_projection(tmp_path):
    options = {"crs": None, "transform": (0.0003, 0, 149, 0, -0.0003, -35)}
    land, notes = read(write_folder(tmp_path, options))
    assert land.cell_size == pytest.approx(0.0003 * 91_288, rel=0.001)
    assert land.latitude == pytest.approx(-35, abs=0.01) and "WGS 84" in notes


def test_cells_too_far_from_square(tmp_path):
    write_folder(tmp_path, {"transform": (30, 0, PLACE[2], 0, -0.01, PLACE[5])})
    assert "30 × 0.01 m" in refusal(tmp_path)


def test_a_projection_that_cannot_be_right(tmp_path):
    land, notes = read(write_folder(tmp_path, {"crs": "EPSG:4326"}))
    assert (land.crs, land.cell_size) == (None, 30) and "do not fit its projection" in notes


@pytest.mark.parametrize(
    ("crs", "place", "resampled"),
    [
        (UTM, (30, 0, PLACE[2] - 90, 0, -30, PLACE[5] + 150), False),
        (UTM, (30, 0, PLACE[2] - 100, 0, -30, PLACE[5] + 77), True),
        (UTM, grid_at(UTM, 10, -10), True),
        (UTM, grid_at(UTM, 90, -90), True),
        ("EPSG:4326", grid_at("EPSG:4326", 2e-4, -2e-4), True),
    ],
)
def test_elevation_is_brought_on_to_the_fuels_grid(tmp_path, crs, place, resampled):
    elevation = hillside(*in_utm(crs, place, (140, 140)))
    write_tif(write_folder(tmp_path) / "dem.tif", elevation, crs=crs, transform=place)
    land, notes = read(tmp_path)
    assert_is_truth(land, ["fuel"])
    np.testing.assert_allclose(land.elevation, hillside(*centres(PLACE, land.shape)), atol=0.5)
    assert ("does not line up" in notes) == resampled


def test_layers_that_cover_only_a_part(tmp_path):
    write_folder(tmp_path, dem=TRUTH["elevation"][:, :30], cc=landfire()["canopy_cover"][:20])
    land, notes = read(tmp_path)
    assert not land.fuel[:, 30:].any() and land.fuel[:, :30].all()
    assert not land.canopy_cover[20:].any() and land.canopy_cover[:20, 8:].all()
    assert "48 cells with fuel have none" in notes and "128 cells that it lacks" in notes


def test_layers_that_lie_elsewhere(tmp_path):
    elsewhere = (30, 0, 400_000, 0, -30, 4_000_000)
    write_tif(write_folder(tmp_path) / "cc.tif", landfire()["canopy_cover"], transform=elsewhere)
    land, notes = read(tmp_path)
    assert land.canopy_cover is None and "cc.tif: has no data where" in notes
    write_tif(tmp_path / "dem.tif", TRUTH["elevation"], transform=elsewhere)
    assert "dem.tif: has no data where" in refusal(tmp_path)


def test_reading_a_part_equals_taking_a_part(tmp_path):
    write_folder(tmp_path, cbd=TRUTH["canopy_bulk_density"])
    part, _ = read(tmp_path, crop=(3, 5, 13, 20), coarsen=2)
    expected = read(tmp_path)[0].crop(3, 5, 13, 20).coarsen(2)
    for name in ("fuel", "elevation", "slope", "aspect", "canopy_bulk_density", "latitude"):
        np.testing.assert_array_equal(getattr(part, name), getattr(expected, name))
    assert part.transform == pytest.approx((60, 0, PLACE[2] + 150, 0, -60, PLACE[5] - 90))
    assert "24 rows and 32 columns" in refusal(tmp_path, crop=(0, 0, 25, 1))
