"""Vector files on a plain of 40 × 40 cells, drawn in its columns and rows."""

import json

import numpy as np
from rasterio.warp import transform_geom

from tests.wildfire.land.maps import PLACE, UTM

SHAPE = (40, 40)


def on_map(places):
    return (np.array(places) * (30, -30) + (PLACE[2], PLACE[5])).tolist()


def box(left, top, right, bottom, **properties):
    ring = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    return {"type": "Polygon", "coordinates": [on_map(ring)]}, properties


def line(*places, **properties):
    return {"type": "LineString", "coordinates": on_map(places)}, properties


def point(column, row, **properties):
    return {"type": "Point", "coordinates": on_map((column, row))}, properties


def write(path, *shapes, crs="EPSG:4326", layer=None):
    geometries = [transform_geom(UTM, crs, geometry) for geometry, _ in shapes]
    if path.suffix == ".geojson":
        features = [
            {"type": "Feature", "geometry": g, "properties": p}
            for g, (_, p) in zip(geometries, shapes, strict=True)
        ]
        named = {"crs": {"type": "name", "properties": {"name": crs}}} if crs != "EPSG:4326" else {}
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features, **named}))
        return path
    import pyogrio
    import shapely

    names = list(shapes[0][1])
    columns = [np.array([properties[name] for _, properties in shapes]) for name in names]
    binary = shapely.to_wkb([shapely.geometry.shape(each) for each in geometries])
    pyogrio.raw.write(
        str(path),
        binary,
        columns,
        names,
        crs=crs,
        geometry_type=geometries[0]["type"],
        layer=layer,
        driver="LIBKML" if path.suffix == ".kml" else None,
    )
    return path
