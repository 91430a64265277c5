"""Which band of which file holds each layer."""

import os
from collections import defaultdict
from dataclasses import replace
from itertools import islice, takewhile
from pathlib import Path

from backburn.kit.errors import InputError
from backburn.kit.tables.text import words
from backburn.wildfire.files.rasters.ascii_grid import is_ascii_grid, open_ascii_grid
from backburn.wildfire.files.rasters.band import Band
from backburn.wildfire.files.rasters.geotiff import open_geotiff
from backburn.wildfire.files.rasters.lcp import is_lcp, open_lcp
from backburn.wildfire.files.rasters.names import (
    fuel_set_in,
    is_landfire,
    layer_in,
    unit_after_layer,
)
from backburn.wildfire.files.rasters.sidecars import decoded
from backburn.wildfire.land.grid import clipped
from backburn.wildfire.land.layers import CANOPY, unknown_codes

REQUIRED = ("fuel", "elevation")
_STANDARD_ORDER = ("elevation", "slope", "aspect", "fuel", *CANOPY)
RASTER_SUFFIXES = (".tif", ".tiff", ".gtiff", ".geotiff", ".lcp", ".asc", ".ascii", ".grd", ".txt")
_TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_EXAMPLES = {"fuel": "fuels.tif or LC22_F40_230.tif", "elevation": "elevation.tif or dem.asc"}
_MAX_FOLDERS = 200


def find_bands(path: Path, fuel_set: int, notes: list[str]) -> dict[str, Band]:
    if path.is_dir():
        return _in_folder(path, fuel_set, notes)
    return _in_stack(path, open_raster(path, notes), fuel_set, notes)


def open_raster(path: Path, notes: list[str], most_bands: int = 64) -> list[Band]:
    """By what the file holds, whatever its name. Of GDAL's drivers, only GeoTIFF's ever sees it."""
    start = _start(path)
    if start.startswith(_TIFF_MARKS):
        return open_geotiff(path, notes, most_bands)
    if is_lcp(start):
        return open_lcp(path, notes)
    if is_ascii_grid(decoded(start)):
        return open_ascii_grid(path, notes)
    if not start:
        raise InputError(f"{path}: the file is empty")
    if start.startswith((b"PK\3\4", b"\x1f\x8b", b"7z\xbc\xaf")):
        raise InputError(f"{path}: is an archive; unpack it first")
    raise InputError(f"{path}: is not a FARSITE .lcp, a GeoTIFF or an ASCII grid")


def _start(path: Path) -> bytes:
    if not path.is_file():
        cause = "is not a regular file" if path.exists() else "no such file or folder"
        raise InputError(f"{path}: {cause}")
    with path.open("rb") as stream:
        return stream.read(2048)


def _in_stack(path: Path, bands: list[Band], fuel_set: int, notes: list[str]) -> dict[str, Band]:
    if len(bands) == 1:
        raise InputError(
            f"{path}: has one band, and a landscape needs fuel and elevation; "
            "give the folder that holds a file for each"
        )
    bands = [_named(band, band.name) for band in bands]
    layers = [layer_in(band.name) for band in bands]
    if set(REQUIRED) <= set(layers):
        chosen = _choose(path, [band.name for band in bands], fuel_set, notes)
        # Only a full landscape is taken to follow LANDFIRE in what it does not state.
        usual = tuple(layers[:5]) == _STANDARD_ORDER[:5]
        return {
            layer: replace(bands[index], landfire=usual or bands[index].landfire)
            for layer, index in chosen.items()
        }
    order = _unnamed_order(path, bands, notes)
    if len(set(layers)) == 1:  # "fuels_1", "fuels_2": named after the file
        layers = []
    for band, layer, expected in zip(bands, layers, order, strict=False):
        if layer not in (None, expected):
            lacking = next(name for name in REQUIRED if name not in layers)
            raise InputError(f"{band.label}: is named as {layer}, and no band is named {lacking}")
    return {layer: replace(band, landfire=True) for layer, band in zip(order, bands, strict=False)}


def _unnamed_order(path: Path, bands: list[Band], notes: list[str]) -> tuple[str, ...]:
    if len(bands) in (6, 7):  # crown layers come in threes, so these may be duff and logs
        notes.append(f"{path}: the bands after the fifth have no names, and are left out")
        return _STANDARD_ORDER[:5]
    if len(bands) >= 4:
        return _STANDARD_ORDER
    if len(bands) == 2:
        rows, columns = shape = bands[0].grid.shape
        middle = clipped((rows // 2, columns // 2, 1, 1), shape, margin=250)
        is_fuel = [not unknown_codes(band.read(middle), {}) for band in bands]
        if sum(is_fuel) == 1:
            notes.append(f"{bands[is_fuel[1]].label}: taken as fuel, and the other as elevation")
            return REQUIRED if is_fuel[0] else REQUIRED[::-1]
    raise InputError(
        f"{path}: cannot tell which of its {len(bands)} bands are fuel and elevation; "
        "name them, or use the order elevation, slope, aspect, fuel"
    )


def _in_folder(folder: Path, fuel_set: int, notes: list[str]) -> dict[str, Band]:
    # LANDFIRE's downloads unpack to one landscape file, or to a folder for each layer.
    for depth in (0, 2):
        files = _rasters(folder, depth)
        if _has_layers(_names(files)):
            break
        if stack := _only_stack(folder, files):
            return find_bands(stack, fuel_set, notes)
    names = _names(files)
    for layer in REQUIRED:
        if layer not in map(layer_in, names):
            seen = ", ".join(file.name for file in files[:10]) or "no GeoTIFF or ASCII grid"
            raise InputError(
                f"{folder}: no {layer} layer, with a name such as {_EXAMPLES[layer]}; found {seen}"
            )
    labels = [str(file.relative_to(folder)) for file in files]
    if strangers := [
        label for label, name in zip(labels, names, strict=True) if not layer_in(name)
    ]:
        notes.append(f"{folder}: not named as any layer, so left out: {', '.join(strangers[:10])}")
    found = {}
    for layer, index in _choose(folder, names, fuel_set, notes, labels).items():
        try:
            band, *others = open_raster(files[index], notes)
            if len(others) > 1:  # a second one is a mask
                raise InputError(f"{files[index]}: has {len(others) + 1} bands, not one of {layer}")
        except InputError as error:
            if layer in REQUIRED:
                raise
            notes.append(f"{error}; {layer} is left out")
        else:
            band = _named(band, names[index])
            found[layer] = replace(band, landfire=is_landfire(files[index].stem))
    return found


def _rasters(folder: Path, depth: int) -> list[Path]:
    files = []
    for parent, children, names in islice(os.walk(folder), _MAX_FOLDERS):
        deeper = len(Path(parent).relative_to(folder).parts) < depth
        children[:] = sorted(c for c in children if deeper and not c.startswith((".", "__")))
        files += [Path(parent, name) for name in sorted(names) if not name.startswith(".")]
    return [file for file in files if _is_raster(file)]


def _is_raster(file: Path) -> bool:
    suffix = file.suffix.lower()
    if suffix in (".txt", ".grd", ""):
        return file.is_file() and is_ascii_grid(decoded(_start(file)))
    return suffix in RASTER_SUFFIXES


def _names(files: list[Path]) -> list[str]:
    """The files' names, less the words that start them all: "slope_creek_dem" is no slope."""
    split = [words(file.stem) for file in files]
    shared = len(list(takewhile(lambda same: len(set(same)) == 1, zip(*split, strict=False))))
    short = [" ".join(name[shared:]) for name in split]
    return short if _has_layers(short) else [file.stem for file in files]


def _has_layers(names: list[str]) -> bool:
    return set(REQUIRED) <= set(map(layer_in, names))


def _only_stack(folder: Path, files: list[Path]) -> Path | None:
    stacks = [file for file in files if len(open_raster(file, [])) > 1]
    if len(stacks) > 1:
        listed = ", ".join(file.name for file in stacks[:10])
        raise InputError(f"{folder}: holds several landscapes; give one of {listed}")
    return stacks[0] if stacks else None


def _named(band: Band, name: str) -> Band:
    unit = band.unit or unit_after_layer(name)
    return replace(band, name=name, unit=unit, landfire=band.landfire or is_landfire(name))


def _choose(
    path: Path, names: list[str], fuel_set: int, notes: list[str], labels: list[str] | None = None
) -> dict[str, int]:
    """For each layer, the index of the name that stands for it."""
    labels = labels or names
    candidates = defaultdict(list)
    for index, name in enumerate(names):
        if layer := layer_in(name):
            candidates[layer].append(index)
    for wanted in (fuel_set, None):
        if of_set := [i for i in candidates["fuel"] if fuel_set_in(names[i]) == wanted]:
            candidates["fuel"] = of_set
            break
    if fuel_set == 13 and fuel_set_in(names[candidates["fuel"][0]]) == 40:
        notes.append(f"{path}: has no layer of the 13 fuel models, so that of the 40 is used")
    chosen = {}
    for layer, indexes in candidates.items():
        if layer == "slope":  # LANDFIRE offers both, and whole percent is the finer
            indexes = [i for i in indexes if unit_after_layer(names[i]) == "percent"] or indexes
        # "fuels" goes before "fuels_old", and a GeoTIFF before its ASCII copy.
        best = min(indexes, key=lambda i: (len(names[i]), ".tif" not in labels[i].lower()))
        rivals = [i for i in indexes if i != best]
        listed = " and ".join(labels[i] for i in indexes[:6])
        if all(_is_copy(labels[i], labels[best]) for i in rivals):
            chosen[layer] = best
            if rivals:
                notes.append(f"{path}: {listed} could each be {layer}; {labels[best]} is used")
        elif layer in REQUIRED:
            raise InputError(f"{path}: {listed} could each be {layer}; keep only one")
        else:
            notes.append(f"{path}: {listed} could each be {layer}, so it is left out")
    return chosen


def _is_copy(label: str, original: str) -> bool:
    return label != original and label.startswith(os.path.splitext(original)[0])
