import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest
import rasterio
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire.land.fuels import standard_model
from backburn.wildfire.land.landscape import Landscape
from tests.wildfire.land.maps import PLACE, TRUTH, UTM

GRASS = np.full((4, 6), 102)


def build(**changes):
    return Landscape(**{"fuel": GRASS, "elevation": 100.0, "cell_size": 30.0} | changes)


def placed():
    return Landscape(**TRUTH, cell_size=30, crs=UTM, transform=rasterio.Affine(*PLACE))


def plane(shape, slope, facing):
    row, column = np.indices(shape) * 30.0
    return -slope * (column * np.sin(np.radians(facing)) - row * np.cos(np.radians(facing)))


def turn(first, second):
    return np.abs((first - second + 180) % 360 - 180)


@given(st.integers(2, 9), st.integers(2, 9), st.floats(0.01, 2), st.floats(0, 360))
def test_a_plane_has_its_slope_and_aspect_in_every_cell(rows, columns, slope, facing):
    shape = (rows, columns)
    land = build(fuel=np.ones(shape), elevation=plane(shape, slope, facing))
    np.testing.assert_allclose(land.slope, slope, rtol=1e-4)
    assert turn(land.aspect, facing).max() < 0.01
    assert ((land.aspect >= 0) & (land.aspect < 360)).all()


@pytest.mark.parametrize(
    ("elevation", "slope", "aspect"),
    [([[0, 3, 6]], 0.1, 270), ([[6], [3], [0]], 0.1, 180), ([[5]], 0, 0)],
)
def test_maps_one_cell_wide(elevation, slope, aspect):
    land = build(fuel=np.ones_like(elevation), elevation=elevation)
    np.testing.assert_allclose(land.slope, slope)
    np.testing.assert_allclose(land.aspect, aspect)


@pytest.mark.parametrize("mark", [np.nan, -9999, 32767, -3.4e38, np.ma.masked])
def test_a_gap_in_elevation_does_not_burn_and_makes_no_cliff(mark):
    elevation = np.ma.array(plane((7, 7), 0.2, 45) + 900)
    elevation[3, 3] = mark
    with pytest.warns(InputWarning, match="1 cells with fuel"):
        land = build(fuel=np.ones((7, 7)), elevation=elevation)
    assert np.argwhere(land.fuel == 0).tolist() == [[3, 3]]
    assert land.elevation[3, 3] == pytest.approx(900, abs=10)
    np.testing.assert_allclose(land.slope[land.fuel == 1], 0.2, rtol=1e-3)


def test_layers_are_owned_contiguous_and_typed():
    fuel = np.asfortranarray(GRASS, np.int16)
    height = np.ones((4, 6), np.float32)
    land = build(fuel=fuel, elevation=height, canopy_height=height, roads=np.eye(6, 4).T)
    fuel[:], height[:] = 99, 7
    assert (land.fuel == 102).all() and (land.elevation == 1).all()
    kinds = {"fuel": "int16", "slope": "float32", "aspect": "float32", "roads": "bool"}
    for name, kind in (kinds | {"canopy_height": "float32"}).items():
        layer = getattr(land, name)
        assert layer.dtype == kind and layer.flags.c_contiguous and layer.flags.owndata


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fuel": [[102, 77]]}, r"code 77 \(77 is at row 0, column 1\)"),
        ({"fuel": [[65_638]]}, "code 65638"),  # 102, if it wrapped in 16 bits
        ({"fuel": [[-3]]}, "code -3"),
        ({"fuel": [[101.5]]}, "101.5 .* not a whole number"),
        ({"fuel": [1, 2]}, "fuel: needs rows and columns"),
        ({"fuel": np.ones((0, 3))}, "fuel: needs rows and columns"),
        ({"fuel": [[1, 2], [1]]}, "fuel: its rows"),
        ({"fuel": "canyon.lcp"}, "fuel: needs an array of numbers"),
        ({"fuel": np.broadcast_to(1, (10**5, 10**5))}, "past the limit"),
        ({"elevation": None}, "elevation: needs an array"),
        ({"elevation": np.ones((6, 4))}, r"elevation: its shape is \(6, 4\)"),
        ({"elevation": np.nan}, "elevation: no cell"),
        ({"elevation": np.inf}, "elevation: has an infinite"),
        ({"elevation": 1e6}, "elevation: 1e.06"),
        ({"canopy_cover": 55}, "canopy_cover: 55 .* fraction"),
        ({"slope": -1}, "slope: -1"),
        ({"latitude": 120}, "latitude: .* not 120"),
        ({"crs": UTM}, "needs a transform"),
        ({"crs": "somewhere", "transform": PLACE}, "not a projection"),
        ({"transform": (0,) * 6}, "transform: needs"),
        ({"fuel_models": {20: "grass"}}, "not a FuelModel"),
        ({"fuel_models": {98: standard_model(1)}}, "does not burn"),
        *[({"cell_size": size}, "cell_size") for size in (0, -30, np.nan, None, (30, 30), 3e-4)],
    ],
)
def test_bad_arguments_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        build(**changes)


def test_unassigned_codes_in_the_nineties_are_barren():
    with pytest.warns(InputWarning, match="code 95"):
        assert build(fuel=[[95, 1]]).fuel.tolist() == [[99, 1]]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda land: pickle.loads(pickle.dumps(land))])
def test_it_can_be_copied(clone):
    land = build(fuel=[[20]], fuel_models={20: standard_model(4)}, crs=UTM, transform=PLACE)
    twin = clone(land)
    assert twin.fuel_models[20].number == 20 and twin.fuel_models[20].depth_ft == 6
    assert (twin.crs, twin.transform, twin.fuel.tolist()) == (land.crs, PLACE, [[20]])
    assert not np.shares_memory(twin.fuel, land.fuel)


def test_cell_at_and_latitude():
    land = placed()
    # At 45° N a degree is 78,847 m east and 111,132 m north.
    point = (-117 + 10.5 * 30 / 78_847, 45 - 4.5 * 30 / 111_132)
    assert land.cell_at(*point) == (4, 10)
    assert land.crop(3, 6, 5, 8).cell_at(*point) == (1, 4)
    assert land.coarsen(3).cell_at(*point) == (1, 3)
    assert land.latitude == pytest.approx(45 - 360 / 111_132, abs=1e-5)


@pytest.mark.parametrize(
    ("point", "message"),
    [
        ((-117.0001, 44.999), r"off the map.*-117.0000 to -116.98"),
        ((63, -45), "off the map"),
        ((-27, 0), "off the map"),
        ((44.999, -116.99), "longitude comes first"),
        ((np.nan, 45), "longitude"),
    ],
)
def test_points_off_the_map(point, message):
    with pytest.raises(InputError, match=message):
        placed().cell_at(*point)


def test_cell_at_needs_a_projection():
    with pytest.raises(InputError, match="no projection"):
        build().cell_at(-117, 45)


@pytest.mark.parametrize("crop", [(-1, 0, 2, 2), (0, 0, 0, 2), (0, 5, 2, 2), (0, 0, 1.5, 2)])
def test_bad_crops(crop):
    with pytest.raises(InputError, match="crop"):
        build().crop(*crop)


@pytest.mark.parametrize("factor", [0, 5, 1.5, "2", True])
def test_bad_factors(factor):
    with pytest.raises(InputError, match="coarsen"):
        build().coarsen(factor)


def test_a_coarser_plane_is_the_same_plane():
    land = build(fuel=np.ones((7, 10)), elevation=plane((7, 10), 0.4, 359), latitude=-30).coarsen(3)
    assert (land.shape, land.cell_size, land.latitude) == ((2, 3), 90, -30)
    np.testing.assert_allclose(land.elevation, plane((7, 10), 0.4, 359)[1:6:3, 1:9:3], atol=1e-4)
    np.testing.assert_allclose(land.slope, 0.4, rtol=1e-4)
    assert turn(land.aspect, 359).max() < 0.01


def test_coarsening_keeps_what_matters_to_fire():
    trees = np.array([[1, 0, 0]] * 3)
    land = build(
        fuel=[[98, 98, 98], [98, 1, 2], [165, 165, 4]],
        slope=0.5,
        aspect=[[350, 0, 10]] * 3,
        canopy_cover=0.6 * trees,
        canopy_base_height=3 * trees,
        roads=np.eye(3),
    ).coarsen(3)
    assert land.fuel.item() == 165 and land.roads.item()
    assert turn(land.aspect, 0).item() < 0.01
    assert land.canopy_cover.item() == pytest.approx(0.2)
    assert land.canopy_base_height.item() == 3


@pytest.mark.slow
def test_arrays_alone_do_not_load_gdal():
    code = (
        "import sys; from backburn.wildfire.land.landscape import Landscape;"
        "Landscape(fuel=[[1]], elevation=0, cell_size=30); print('rasterio' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
