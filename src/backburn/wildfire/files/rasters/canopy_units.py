"""Canopy layers in SI units.

LANDFIRE stores heights times 10 and bulk density times 100, to keep them whole, and copies of its
layers seldom say so. The size of the values mostly tells.
"""

import numpy as np

from backburn.wildfire.files.rasters.band import Band
from backburn.wildfire.files.rasters.terrain_units import FOOT, top
from backburn.wildfire.land.layers import CANOPY, RANGES

_COVER, _HEIGHT, _BASE, _DENSITY = CANOPY
_POUND_PER_CUBIC_FOOT = 16.018463
_LENGTHS = {"m": 1.0, "m x10": 0.1, "ft": FOOT, "ft x10": FOOT / 10}
_FACTORS = {
    _COVER: {"percent": 0.01, "fraction": 1.0, "categories": 1.0},
    _HEIGHT: _LENGTHS,
    _BASE: _LENGTHS,
    _DENSITY: {
        "kg/m3": 1.0,
        "kg/m3 x100": 0.01,
        "lb/ft3": _POUND_PER_CUBIC_FOOT,
        "lb/ft3 x1000": _POUND_PER_CUBIC_FOOT / 1000,
    },
}
_SCALED = {"m": "m x10", "ft": "ft x10", "kg/m3": "kg/m3 x100", "lb/ft3": "lb/ft3 x1000"}
_LANDFIRE = {_COVER: "percent", _HEIGHT: "m x10", _BASE: "m x10", _DENSITY: "kg/m3 x100"}
_PLAIN = {_HEIGHT: "m", _BASE: "m", _DENSITY: "kg/m3"}
# Above these, values with no stated unit are scaled ones.
_LARGEST_PLAIN = {_HEIGHT: 80.0, _BASE: 40.0, _DENSITY: 1.5}
_COVER_OF_CATEGORY = {1: 0.1, 2: 0.3, 3: 0.6, 4: 0.75}  # as FARSITE has them; 99 is none


def convert_canopy(layers: dict[str, np.ndarray], bands: dict[str, Band], notes: list[str]) -> None:
    """Convert the canopy layers in place, and drop those that cannot be understood."""
    present = [name for name in CANOPY if name in layers]
    for name in present:
        layers[name][~(layers[name] > 0)] = 0
    units = {name: _evident_unit(name, layers[name], bands[name]) for name in present}
    if _BASE in units and _HEIGHT in units and layers[_HEIGHT].any():
        units[_BASE] = _base_unit(layers, bands, units)
    for name in present:
        band, values = bands[name], layers[name]
        if not values.any():
            continue
        unit = units[name] or _unit_of_the_others(name, band, units)
        converted = _converted(name, values, unit) if unit else None
        if converted is None or top(converted) > RANGES[name][1]:
            notes.append(
                f"{band.label}: cannot tell the unit of {name} from values up to {top(values):g}, "
                "so it is left out"
            )
            del layers[name]
            continue
        layers[name] = converted
        usual = _LANDFIRE[name] if band.landfire or name == _COVER else None
        if unit != (band.unit or usual):
            notes.append(f"{band.label}: {name} is taken as {unit}, going by its values")


def _evident_unit(name: str, values: np.ndarray, band: Band) -> str | None:
    """The unit, if the layer itself shows it."""
    stated, largest = band.unit if band.unit in _FACTORS[name] else None, top(values)
    if name == _COVER:
        return _cover_unit(values, stated, band.landfire)
    if stated:
        too_large = largest * _FACTORS[name][stated] > RANGES[name][1]
        return _SCALED.get(stated, stated) if too_large else stated
    if largest > _LARGEST_PLAIN[name]:
        return _LANDFIRE[name]
    return None if _is_whole(values) else _PLAIN[name]


def _cover_unit(values: np.ndarray, stated: str | None, landfire: bool) -> str | None:
    categorical = np.isin(values, (0, *_COVER_OF_CATEGORY, 99)).all()
    if stated and (stated != "categories" or categorical):
        return stated
    if top(values) <= 1 and not _is_whole(values):
        return "fraction"
    return None if categorical and top(values) <= 4 and not landfire else "percent"


def _base_unit(
    layers: dict[str, np.ndarray], bands: dict[str, Band], units: dict[str, str | None]
) -> str | None:
    """Base heights are small in any unit, so the trees' heights are the better guide."""
    height, base = layers[_HEIGHT], layers[_BASE]
    if bands[_BASE].unit in _LENGTHS:
        same_flag = bands[_BASE].unit == bands[_HEIGHT].unit == units[_BASE]
        return units[_HEIGHT] if same_flag else units[_BASE]
    if units[_HEIGHT] == "m":
        return "m" if np.mean((base > height)[height > 0]) < 0.05 else "m x10"
    if units[_HEIGHT] == "m x10" and not _is_whole(height):  # fractions came from resampling
        return "m x10"
    return units[_BASE] or (None if bands[_BASE].landfire else units[_HEIGHT])


def _unit_of_the_others(name: str, band: Band, units: dict[str, str | None]) -> str | None:
    """The crown layers of one landscape are mostly all scaled, or none of them is."""
    if name == _COVER:
        return None
    scaled = {other not in _SCALED for key, other in units.items() if other and key != _COVER}
    if scaled == {False}:
        return _PLAIN[name]
    return _LANDFIRE[name] if band.landfire or scaled == {True} else None


def _converted(name: str, values: np.ndarray, unit: str) -> np.ndarray:
    if unit == "categories":
        classes = [values == category for category in _COVER_OF_CATEGORY]
        return np.select(classes, list(_COVER_OF_CATEGORY.values())).astype(np.float32)
    return (values.astype(float) * _FACTORS[name][unit]).astype(np.float32)


def _is_whole(values: np.ndarray) -> bool:
    return bool((values == np.round(values)).all())
