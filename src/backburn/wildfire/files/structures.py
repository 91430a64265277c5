"""Structures from a vector file or a table: points, and footprints taken at their centres."""

import math
import re
import statistics
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.errors import InputError, InputWarning, did_you_mean, quote
from backburn.kit.tables.numbers import is_blank
from backburn.wildfire.files.vectors.layer import read_layer
from backburn.wildfire.land.landscape import Landscape
from backburn.wildfire.land.places import cells_at, centre_in_degrees

# If the median value is this or more, the values are prices and not numbers of houses.
LEAST_PRICE = 1000

Point = tuple[float, float]


def read_structures(
    path: Path,
    land: Landscape,
    files: list[Path],
    value: float = 1.0,
    value_property: str | None = None,
) -> list[dict[str, Any]]:
    """The cell, value and name of each structure on the map. `value` is for those with none."""
    notes: list[str] = []
    layer = read_layer(path, "structures", notes)
    features = layer.features
    files += layer.files
    if land.crs is None:
        raise InputError(f"{path}: the landscape has no projection, so give structures as cells")
    points: list[Point] = []
    owners: list[tuple[float | None, str]] = []
    shapeless = 0
    key = value_property or "value"
    for number, feature in enumerate(features, 1):
        try:
            centres = list(_centres(feature["geometry"]))
            properties = {k.lower(): v for k, v in (feature.get("properties") or {}).items()}
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError):
            raise InputError(
                f"{path}: feature {number} is not valid GeoJSON: {quote(feature)}"
            ) from None
        name = "" if properties.get("name") is None else str(properties["name"])
        worth = _worth(properties.get(key.lower()), f"{path}: feature {number}: {key}")
        points += centres
        owners += [(worth, name)] * len(centres)
        shapeless += not centres
    if value_property and points and all(worth is None for worth, _ in owners):
        keys = list(features[0].get("properties") or ())
        advice = f"; {did_you_mean(key, keys)}" if keys else ""
        raise InputError(f"{path}: no feature has a value in the property {quote(key)}{advice}")
    if not points:
        raise InputError(f"{path}: it has no points or polygons")
    if shapeless:
        notes.append(f"left out {shapeless:,} features that are neither points nor polygons")

    longitudes, latitudes = layer.in_degrees(np.array(points).T, land.crs)
    cells = cells_at(land, longitudes, latitudes)
    found = [(cell, *owner) for cell, owner in zip(cells, owners, strict=True) if cell]
    if not found:
        longitude, latitude = centre_in_degrees(land)
        raise InputError(
            f"{path}: no structure is on the map, which is around longitude {longitude:.3f}, "
            f"latitude {latitude:.3f}; the first is at {longitudes[0]:.3f}, {latitudes[0]:.3f}"
        )
    if len(found) < len(points):
        notes.append(f"left out {len(points) - len(found):,} of {len(points):,}, off the map")
    house = statistics.median([worth for _, worth, _ in found if worth] or [1.0])
    if house >= LEAST_PRICE:
        notes.append(f"took {key} as a price, and its median, {house:,.0f}, as one typical house")
    else:
        house = 1.0
    for note in notes:
        warnings.warn(f"{path}: {note.removeprefix(f'{path}: ')}", InputWarning, stacklevel=4)
    return [
        {"cell": cell, "value": value if worth is None else worth / house, "name": name}
        for cell, worth, name in found
    ]


def _centres(geometry: Any) -> Iterator[Point]:
    if geometry is None or geometry.get("coordinates") == []:
        return
    kind = geometry["type"]
    if kind == "GeometryCollection":
        for part in geometry["geometries"]:
            yield from _centres(part)
    elif kind in ("Point", "MultiPoint"):
        positions = geometry["coordinates"]
        yield from (_middle([point]) for point in ([positions] if kind == "Point" else positions))
    elif kind == "Polygon":
        yield _middle(geometry["coordinates"][0])
    elif kind == "MultiPolygon":  # one building in parts, which stands where its largest is
        yield _middle(max((rings[0] for rings in geometry["coordinates"]), key=_extent))
    elif kind == "LineString" and geometry["coordinates"][0] == geometry["coordinates"][-1]:
        yield _middle(geometry["coordinates"])  # OpenStreetMap draws a footprint as a closed line
    elif kind not in ("LineString", "MultiLineString"):
        raise ValueError(kind)


def _bounds(ring: Any) -> tuple[float, float, float, float]:
    if not all(isinstance(position, list) for position in ring):
        raise ValueError(ring)
    xs, ys = ([float(position[axis]) for position in ring] for axis in (0, 1))
    if not all(map(math.isfinite, xs + ys)):
        raise ValueError(ring)
    return min(xs), min(ys), max(xs), max(ys)


def _middle(ring: Any) -> Point:
    west, south, east, north = _bounds(ring)
    return west / 2 + east / 2, south / 2 + north / 2


def _extent(ring: Any) -> float:
    west, south, east, north = _bounds(ring)
    return (east - west) * (north - south)


def _worth(given: object, where: str) -> float | None:
    if given is None or (isinstance(given, str | float) and is_blank(str(given).strip())):
        return None
    text = str(given).strip().lstrip("$€£ ")
    grouped = re.fullmatch(r"[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?", text)
    try:
        worth = float(text.replace(",", "" if grouped else "."))
    except ValueError:
        worth = math.nan
    if not 0 <= worth < 1e15:
        raise InputError(f"{where}: {quote(given)} is not a number from 0 up")
    return worth
