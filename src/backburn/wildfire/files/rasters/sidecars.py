"""The small files beside a raster: .prj, world files and .aux.xml.

GDAL is kept from looking for them, because it would follow other neighbours to the network.
"""

import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from backburn.wildfire.land.grid import Transform, as_wkt, gdal, gdal_errors, is_usable

_MAX_BYTES = 8_000_000


@dataclass
class Sidecars:
    crs: str | None = None
    transform: Transform | None = None
    bands: dict[int, dict[str, str]] = field(default_factory=dict)  # tag to text, by band number
    files: list[Path] = field(default_factory=list)


def read_sidecars(raster: Path, notes: list[str]) -> Sidecars:
    found = Sidecars()
    for endings, parse in (
        ((".prj",), _parse_prj),
        ((".tfw", ".tifw", ".tiffw", ".wld"), _parse_world_file),
        ((".aux.xml",), _parse_aux),
    ):
        if (file := _beside(raster, endings)) is None:
            continue
        try:
            with file.open("rb") as stream:
                parse(decoded(stream.read(_MAX_BYTES)).strip(), found)
        except (OSError, ValueError, ElementTree.ParseError):
            notes.append(f"{file}: cannot be understood, and is left out")
        else:
            found.files.append(file)
    return found


def _beside(raster: Path, endings: tuple[str, ...]) -> Path | None:
    """The file of the same name with one of the endings, in any letter case."""
    names = {(base + end).lower() for base in (raster.stem, raster.name) for end in endings}
    with suppress(OSError):
        matches = [f for f in raster.parent.iterdir() if f.name.lower() in names and f.is_file()]
        return min(matches, key=lambda f: (not f.name.startswith(raster.stem), f), default=None)
    return None


def decoded(data: bytes) -> str:
    wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    return data.decode("utf-16" if wide else "utf-8-sig", errors="replace")


def _parse_prj(text: str, found: Sidecars) -> None:
    found.crs = as_wkt(text) or _arcinfo_projection(text)
    if found.crs is None:
        raise ValueError("no projection")


def _arcinfo_projection(text: str) -> str | None:
    """Old .prj files are lists of keywords, which GDAL reads only from beside a grid."""
    from rasterio.io import MemoryFile

    folder = uuid.uuid4().hex
    one_cell = b"ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n0\n"
    with (
        suppress(*gdal_errors()),
        gdal(),
        MemoryFile(text.encode("ascii", "replace") + b"\n", dirname=folder, filename="grid.prj"),
        MemoryFile(one_cell, dirname=folder, filename="grid.asc") as grid,
        grid.open(driver="AAIGrid") as dataset,
    ):
        return as_wkt(dataset.crs) if dataset.crs else None
    return None


def _parse_world_file(text: str, found: Sidecars) -> None:
    a, d, b, e, x, y = map(float, text.replace(",", ".").split())
    # It places the centre of the first cell, not its corner.
    found.transform = _usable((a, b, x - (a + b) / 2, d, e, y - (d + e) / 2))


def _parse_aux(text: str, found: Sidecars) -> None:
    root = ElementTree.fromstring(text)
    if wkt := root.findtext("SRS") or root.findtext(".//SpatialReference/WKT"):
        found.crs = as_wkt(wkt) or found.crs
    if terms := root.findtext("GeoTransform"):
        x, a, b, y, d, e = map(float, terms.split(","))
        found.transform = _usable((a, b, x, d, e, y))
    for band in root.iter("PAMRasterBand"):
        tags = {child.tag: (child.text or "").strip() for child in band}
        for numeric in ("NoDataValue", "Scale", "Offset"):
            float(tags.get(numeric, 0))
        found.bands[int(band.get("band", 1))] = tags


def _usable(transform: Transform) -> Transform:
    if not is_usable(transform):
        raise ValueError("cells have no area")
    return transform
