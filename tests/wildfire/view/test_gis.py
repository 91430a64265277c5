import json

import numpy as np
import pytest
import rasterio
from hypothesis import given
from hypothesis.extra.numpy import arrays
from rasterio.features import rasterize
from rasterio.warp import transform_geom

from backburn.kit.errors import InputError
from backburn.wildfire.land.landscape import Landscape
from backburn.wildfire.view.gis import write_arrival, write_perimeters
from tests.wildfire.land.maps import PLACE, UTM

ARRIVAL = np.full((6, 8), np.inf)
ARRIVAL[1:4, 2:5] = 20.5
ARRIVAL[1, 2], ARRIVAL[2, 3], ARRIVAL[5, 7] = 0, np.inf, 40


def ground(**place):
    return Landscape(fuel=np.ones((6, 8)), elevation=0, cell_size=30, **place)


def perimeters(folder, land, arrival, minutes):
    write_perimeters(folder / "fire.geojson", land, arrival, minutes)
    return json.loads((folder / "fire.geojson").read_text())


def signed_area(ring):
    x, y = (np.array(ring) - ring[0]).T
    return np.sum(x[:-1] * y[1:] - x[1:] * y[:-1]) / 2


def test_arrival_lies_on_the_landscape(tmp_path):
    write_arrival(tmp_path / "out" / "arrival.tif", ground(crs=UTM, transform=PLACE), ARRIVAL)
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["arrival.tif"]
    with rasterio.open(tmp_path / "out" / "arrival.tif") as raster:
        assert (raster.crs.to_epsg(), raster.transform[:6]) == (32611, PLACE)
        assert raster.units == ("minutes",)
        np.testing.assert_array_equal(raster.read(1, masked=True).filled(np.inf), ARRIVAL)


def test_perimeters_are_in_longitude_and_latitude(tmp_path):
    times = np.array([-1, 0, 30, 60])
    collection = perimeters(tmp_path, ground(crs=UTM, transform=PLACE), ARRIVAL, times)
    assert set(collection) == {"type", "features"}
    assert [feature["properties"] for feature in collection["features"]] == [
        {"minutes": minute, "area_ha": area}
        for minute, area in zip(times, (0, 0.09, 0.72, 0.81), strict=True)
    ]
    nothing, start, ring, spotted = (feature["geometry"] for feature in collection["features"])
    assert nothing is None
    # At 45° N a degree is 78,847 m east and 111,132 m north.
    expected = (-117 + 75 / 78_847, 45 - 45 / 111_132)
    assert np.mean(start["coordinates"][0][0][:4], axis=0) == pytest.approx(expected, abs=2e-6)
    assert [len(polygon) for polygon in ring["coordinates"]] == [2]
    assert len(spotted["coordinates"]) == 2


@pytest.mark.slow
@given(arrays(bool, (6, 8)).filter(np.any))
def test_any_burn_comes_back_from_its_perimeter(tmp_path_factory, burned):
    land, arrival = ground(crs=UTM, transform=PLACE), np.where(burned, 1, np.inf)
    (feature,) = perimeters(tmp_path_factory.getbasetemp(), land, arrival, [1])["features"]
    shape = transform_geom("EPSG:4326", UTM, feature["geometry"])
    drawn = rasterize([shape], (6, 8), transform=rasterio.Affine(*PLACE))
    np.testing.assert_array_equal(drawn, burned)
    for outer, *holes in feature["geometry"]["coordinates"]:
        assert outer[0] == outer[-1] and signed_area(outer) > 0
        assert all(signed_area(hole) < 0 for hole in holes)


def test_a_fire_across_the_antimeridian_is_cut(tmp_path):
    land = ground(crs="+proj=tmerc +lon_0=180 +lat_0=-17", transform=(30, 0, -120, 0, -30, 0))
    (feature,) = perimeters(tmp_path, land, np.zeros((6, 8)), [0])["features"]
    longitudes = [np.array(polygon[0])[:, 0] for polygon in feature["geometry"]["coordinates"]]
    assert sorted(round(part.mean()) for part in longitudes) == [-180, 180]


def test_longitudes_past_180_are_wrapped(tmp_path):
    land = ground(crs="EPSG:4326", transform=(4e-4, 0, 243, 0, -3e-4, 45))
    (feature,) = perimeters(tmp_path, land, ARRIVAL, [0])["features"]
    middle = np.mean(feature["geometry"]["coordinates"][0][0][:4], axis=0)
    assert middle == pytest.approx((-116.999, 44.99955), abs=1e-6)
    assert land.cell_at(*middle) == (1, 2)


def test_without_a_projection_both_files_share_map_coordinates(tmp_path):
    write_arrival(tmp_path / "arrival.tif", ground(), ARRIVAL)
    collection = perimeters(tmp_path, ground(), ARRIVAL, [0])
    with rasterio.open(tmp_path / "arrival.tif") as raster:
        assert raster.crs is None and tuple(raster.bounds) == (0, 0, 240, 180)
    ring = collection["features"][0]["geometry"]["coordinates"][0][0]
    assert set(map(tuple, ring)) == {(60, 150), (90, 150), (90, 120), (60, 120)}
    assert collection["crs"]["properties"]["name"].startswith("LOCAL_CS")


def test_bad_arguments_leave_no_file(tmp_path):
    with pytest.raises(InputError, match="arrival: its shape"):
        write_arrival(tmp_path / "a.tif", ground(), ARRIVAL.T)
    with pytest.raises(InputError, match="minutes: inf"):
        write_perimeters(tmp_path / "a.geojson", ground(), ARRIVAL, [np.inf])
    with pytest.raises(InputError, match="cannot write"):
        write_arrival(tmp_path, ground(), ARRIVAL)
    assert list(tmp_path.iterdir()) == []
