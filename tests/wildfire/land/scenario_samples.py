"""A small map on which the degrees of every cell are known without a projection library."""

import json

import numpy as np

from backburn.wildfire.land.landscape import Landscape

# UTM zone 11 north has its central meridian, 117° west, at x = 500,000 m, and 45° north at
# y = 4,982,950 m. That point is the centre of cell (10, 10).
TRANSFORM = (100.0, 0.0, 498_950.0, 0.0, -100.0, 4_984_000.0)
ROW_IN_DEGREES, COLUMN_IN_DEGREES = 100 / 111_087, 100 / 78_815


def valley(**options):
    fuel = np.full((20, 30), 102)
    fuel[:2, :2], fuel[5, 5] = 98, 91
    place = {"crs": "EPSG:32611", "transform": TRANSFORM} | options
    return Landscape(fuel=fuel, elevation=np.zeros((20, 30)), cell_size=100, **place)


def degrees(row, column):
    return [-117 + (column - 10) * COLUMN_IN_DEGREES, 45 - (row - 10) * ROW_IN_DEGREES]


def point(row, column):
    return {"type": "Point", "coordinates": degrees(row, column)}


def feature(geometry, **properties):
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def collection(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members})
