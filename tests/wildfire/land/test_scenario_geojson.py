import json

import numpy as np
import pytest

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire.land.places import cells_at
from backburn.wildfire.land.scenario import Scenario, Structure
from tests.wildfire.land.scenario_samples import collection, degrees, feature, point, valley
from tests.wildfire.land.weather_samples import save, strictly

LAND = valley()
RING = [degrees(*corner) for corner in [(2, 23), (2, 25), (4, 25), (4, 23), (2, 23)]]
SHED = [degrees(*corner) for corner in [(9, 9), (9, 9.2), (9.2, 9.2), (9, 9)]]
IN_UTM = {"type": "Point", "coordinates": [501_400, 4_983_650]}


def read(folder, content, land=LAND):
    return Scenario(landscape=land, structures=save(folder, content, "town.geojson")).structures


def named(crs):
    return {"type": "name", "properties": {"name": crs}}


FORMS = {
    "point": collection(feature(point(3, 24))),
    "with height": collection(feature({"type": "Point", "coordinates": [*degrees(3, 24), 900]})),
    "null properties": collection(feature(point(3, 24)) | {"properties": None}),
    "null value": collection(feature(point(3, 24), value=None, name=None)),
    "bare feature": json.dumps(feature(point(3, 24))).encode("utf-8-sig"),
    "bare geometry": json.dumps(point(3, 24)),
    "footprint": json.dumps({"type": "Polygon", "coordinates": [RING]}),
    "parts": json.dumps({"type": "MultiPolygon", "coordinates": [[SHED], [RING]]}),
    "closed line": json.dumps({"type": "LineString", "coordinates": RING}),
    "nested": json.dumps({"type": "GeometryCollection", "geometries": [point(3, 24)]}),
    "CRS84": collection(feature(point(3, 24)), crs=named("urn:ogc:def:crs:OGC:1.3:CRS84")),
    "EPSG:4326": collection(feature(point(3, 24)), crs=named("EPSG:4326")),
    "projected": collection(feature(IN_UTM), crs=named("urn:ogc:def:crs:EPSG::32611")),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_lands_in_the_right_cell(tmp_path, form):
    assert strictly(read, tmp_path, FORMS[form]) == (Structure((3, 24)),)


def test_values_and_names_one_feature_to_a_line(tmp_path):
    cabins = {"type": "MultiPoint", "coordinates": [degrees(0, 29), degrees(19, 0)]}
    lines = [feature(point(3, 24), NAME="École", Value="2,5"), feature(cabins, value=0.5)]
    assert strictly(read, tmp_path, "\n".join(map(json.dumps, lines))) == (
        Structure((3, 24), 2.5, "École"),
        Structure((0, 29), 0.5),
        Structure((19, 0), 0.5),
    )


def test_prices_become_numbers_of_houses(tmp_path):
    prices = (100_000, "$400,000", 800_000, None)
    with pytest.warns(InputWarning, match="median, 400,000, as one typical house"):
        found = read(tmp_path, collection(*(feature(point(3, 3), value=p) for p in prices)))
    assert [structure.value for structure in found] == [0.25, 1, 2, 1]


def test_what_has_no_place_is_left_out_and_reported(tmp_path):
    road = {"type": "LineString", "coordinates": RING[:2]}
    antipode = {"type": "Point", "coordinates": [-27, 0]}
    shapes = (point(3, 24), point(-0.6, 3), antipode, road, None)
    with pytest.warns(InputWarning) as caught:
        assert read(tmp_path, collection(*map(feature, shapes))) == (Structure((3, 24)),)
    shapeless, outside = (str(warning.message) for warning in caught)
    assert "2 features that are neither points nor polygons" in shapeless
    assert "2 of 3, off the map" in outside


def test_many_points_land_where_single_ones_do():
    points = np.array([degrees(*cell) for cell in np.random.default_rng(1).uniform(0, 19, (30, 2))])
    assert cells_at(LAND, *points.T) == [LAND.cell_at(*point) for point in points]


FAULTS = {
    "not valid JSON": FORMS["point"][:-20],
    "not GeoJSON": '{"houses": []}',
    "no points or polygons": collection(),
    "feature 2 is not valid": collection(feature(point(3, 3)), feature({"type": "Point"})),
    "feature 1 is not valid": collection(feature({"type": "Circle", "coordinates": [1, 2]})),
    "feature 1: value: 'high' is not a number": collection(feature(point(3, 3), value="high")),
    "feature 1: value: -2 is not": collection(feature(point(3, 3), value=-2)),
    "not a longitude and a latitude, in that order": json.dumps(
        {"type": "Point", "coordinates": degrees(3, 24)[::-1]}
    ),
    "save the file in WGS 84": json.dumps(IN_UTM),
    "is not an EPSG code": collection(feature(IN_UTM), crs=named("county grid")),
    "no structure is on the map, which is around longitude -116.99": json.dumps(point(99, 99)),
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(tmp_path, message):
    with pytest.raises(InputError, match=f"town.geojson: .*{message}"):
        read(tmp_path, FAULTS[message])


def test_a_landscape_with_no_projection_cannot_place_them(tmp_path):
    with pytest.raises(InputError, match="no projection"):
        read(tmp_path, FORMS["point"], valley(crs=None))
