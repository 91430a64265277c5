"""A vector file's features, as GeoJSON has them. Other formats than GeoJSON and CSV need GDAL."""

import json
import re
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from backburn.kit.core.extras import require
from backburn.kit.errors import InputError, listing, quote
from backburn.kit.tables.table import read_table
from backburn.kit.tables.text import read_text
from backburn.wildfire.files.rasters.names import has_words
from backburn.wildfire.files.rasters.sidecars import decoded
from backburn.wildfire.land.grid import LONGITUDE_LATITUDE, UNPROJECTED, as_wkt, project

MAX_BYTES = 256 * 2**20
# GDAL goes by what a file holds, and some of its formats can point to a server.
_MARKS = {
    ".shp": re.compile("\0\0'\n"),
    ".gpkg": re.compile("SQLite format 3"),
    ".kml": re.compile(r"\s*(<\?[^>]*>\s*|<!--[^<]*-->\s*)*<(kml|Document|Placemark|Folder)\b"),
    ".kmz": re.compile("PK"),
}
_OF_SHAPEFILE = (".shx", ".dbf", ".prj", ".cpg")
_AXES = ("longitude|lon|lng|long|x", "latitude|lat|y")
_BETWEEN_DOCUMENTS = re.compile(r"\s*")


class Layer(NamedTuple):
    path: Path
    features: list[Any]
    crs: str | None  # None: it is in the map's own coordinates
    files: tuple[Path, ...]

    def in_degrees(self, points: np.ndarray, otherwise: str) -> np.ndarray:
        """Rows of longitudes and latitudes, from those of x and y."""
        crs = self.crs or otherwise
        xs, ys = points if crs == LONGITUDE_LATITUDE else project(crs, LONGITUDE_LATITUDE, *points)
        if len(wrong := np.flatnonzero(~((np.abs(xs) <= 360) & (np.abs(ys) <= 90)))):
            raise InputError(
                f"{self.path}: {tuple(points[:, wrong[0]].tolist())} is not a longitude and a "
                "latitude, in that order; save the file in WGS 84"
            )
        return np.array([xs, ys])


def read_layer(path: Path, role: str, notes: list[str]) -> Layer:
    """Of a GeoPackage with several layers, `role` names the one."""
    suffix = path.suffix.lower()
    if suffix in _MARKS:
        return _through_gdal(path, role, notes)
    if suffix == ".zip":
        raise InputError(f"{path}: it is an archive; unpack it first")
    if suffix in _OF_SHAPEFILE:
        raise InputError(f"{path}: it is a part of a shapefile; give the .shp")
    if suffix in (".csv", ".tsv"):
        return Layer(path, _points_in_table(path), LONGITUDE_LATITUDE, (path,))
    features, crs = _features(path)
    return Layer(path, features, _projection(path, crs), (path,))


def _features(path: Path) -> tuple[list[Any], object]:
    """The features, and the projection that files older than RFC 7946 may name."""
    text, documents, position = read_text(path).strip(), [], 0
    try:
        while position < len(text):  # one document, or one to a line
            document, end = json.JSONDecoder().raw_decode(text, position)
            documents += document if isinstance(document, list) else [document]
            position = _BETWEEN_DOCUMENTS.match(text, end).end()  # type: ignore[union-attr]
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    features, crs = [], None
    for document in documents:
        kind = document.get("type") if isinstance(document, dict) else None
        if kind == "FeatureCollection" and isinstance(document.get("features"), list):
            features += document["features"]
        elif kind == "Feature":
            features.append(document)
        elif kind and document.keys() & {"coordinates", "geometries"}:
            features.append({"geometry": document})
        else:
            raise InputError(
                f"{path}: not GeoJSON: found no FeatureCollection, Feature or geometry"
            )
        crs = crs or document.get("crs")
    return features, crs


def _projection(path: Path, crs: object) -> str | None:
    if not crs or "CRS84" in str(crs).upper():
        return LONGITUDE_LATITUDE
    if UNPROJECTED in str(crs):  # as we write the perimeters of a map with no projection
        return None
    code = re.search(r"EPSG\D+(?:[0-9.]{1,6}[:/])?([0-9]{4,6})\b", str(crs), re.IGNORECASE)
    if not code or not (wkt := as_wkt(code[1])):
        raise InputError(f"{path}: crs {quote(crs)} is not an EPSG code; save it in WGS 84")
    return wkt


def _points_in_table(path: Path) -> list[Any]:
    table = read_table(path, lambda name: has_words(name, "|".join(_AXES)))
    axes = []
    for names in _AXES:
        found = (
            c
            for name in names.split("|")
            for c, each in enumerate(table.header)
            if has_words(each, name)
        )
        if (column := next(found, None)) is None:
            raise InputError(f"{path}: no column gives the {names.partition('|')[0]}")
        axes.append(column)
    features = []
    for row in table.rows:
        position = [table.number(row, column) for column in axes]
        point = {"type": "Point", "coordinates": position} if np.isfinite(position).all() else None
        features.append(
            {"geometry": point, "properties": dict(zip(table.header, row.cells, strict=True))}
        )
    return features


def _through_gdal(path: Path, role: str, notes: list[str]) -> Layer:
    suffix = path.suffix.lower()
    require("gis", f"{path}: reading a {suffix} file", "pyogrio", "shapely")
    import pyogrio
    import shapely

    _check_kind(path)
    files = [path]
    if suffix == ".shp":
        files += sorted(
            f
            for f in path.parent.iterdir()
            if f.stem == path.stem and f.suffix.lower() in _OF_SHAPEFILE
        )
    features, crs, source = [], None, str(path.absolute())
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # GDAL's remarks on styles and measures
            for name in _layers_to_read(path, pyogrio.list_layers(source), role):
                facts, _, shapes, fields = pyogrio.raw.read(
                    source, layer=name, force_2d=True, datetime_as_string=True
                )
                crs = facts["crs"] or crs
                for text, *values in zip(
                    shapely.to_geojson(shapely.from_wkb(shapes)),
                    *(f.tolist() for f in fields),
                    strict=True,
                ):
                    properties = dict(zip(facts["fields"], values, strict=True))
                    features.append(
                        {"geometry": text and json.loads(text), "properties": properties}
                    )
    except InputError:
        raise
    except (RuntimeError, ValueError, TypeError, shapely.errors.ShapelyError) as error:
        detail = " ".join(str(error).split())[:150]
        raise InputError(f"{path}: it is cut off or damaged ({detail})") from error
    if suffix == ".shp" and any(feature["geometry"] is None for feature in features[-1:]):
        raise InputError(f"{path}: its last shape is missing; the file seems to be cut off")
    if (wkt := crs and as_wkt(crs)) is None:
        notes.append(f"{path}: it has no projection, and is taken to be in the landscape's")
    return Layer(path, features, wkt, tuple(files))


def _check_kind(path: Path) -> None:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: it is larger than the limit of {MAX_BYTES >> 20} MiB")
        with path.open("rb") as stream:
            start = decoded(stream.read(4096))
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from error
    if not _MARKS[path.suffix.lower()].match(start):
        raise InputError(f"{path}: it is not a {path.suffix.lower()} file, whatever its name")


def _layers_to_read(path: Path, listed: Any, role: str) -> list[str]:
    """A KML's layers are only its folders."""
    names = [name for name, kind in listed if kind is not None]
    if len(names) < 2 or path.suffix.lower() != ".gpkg":
        return names
    if len(chosen := [name for name in names if has_words(name, f"{role.rstrip('s')}s?")]) != 1:
        raise InputError(
            f"{path}: it has the layers {listing(map(quote, names))}; "
            f"name one of them {role!r}, or save it alone"
        )
    return chosen
