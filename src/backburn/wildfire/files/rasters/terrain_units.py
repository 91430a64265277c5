"""Elevation, slope and aspect in SI units.

Each can be checked against the others, which settles most units that a file does not state.
"""

from collections.abc import Callable

import numpy as np

from backburn.kit.errors import InputError
from backburn.wildfire.files.rasters.band import Band
from backburn.wildfire.land.relief import slope_and_aspect

FOOT = 0.3048
_LOWEST, _HIGHEST = -11_000, 9_000  # m, on Earth
_Convert = Callable[[np.ndarray], np.ndarray]
_ELEVATION = {"m": 1.0, "ft": FOOT, "m x10": 0.1, "ft x10": FOOT / 10}
_SLOPE: dict[str, _Convert] = {
    "degrees": lambda slope: np.tan(np.radians(np.minimum(slope, 89))),
    "percent": lambda slope: slope / 100,
    "fraction": lambda slope: slope,
    "radians": lambda slope: np.tan(np.minimum(slope, np.radians(89, dtype=np.float32))),
}
# GRASS counts anticlockwise from east: in degrees, or in 24 steps with 25 for flat.
_ASPECT: dict[str, _Convert] = {
    "degrees": lambda aspect: aspect,
    "grass degrees": lambda aspect: (90 - aspect) % 360,
    "grass categories": lambda step: np.where(
        (step >= 1) & (step <= 24), (105 - 15 * step) % 360, np.nan
    ),
    "radians": np.degrees,
}
# The nearest two readings of a slope layer differ by a factor of 1.75, or 0.56 in the logarithm.
_SLOPES_AGREE = 0.25
_SLOPES_CORRELATE = 0.6
_ASPECTS_AGREE = 0.7  # mean cosine of the difference
_SAMPLE = 50_000


def convert_terrain(
    layers: dict[str, np.ndarray], bands: dict[str, Band], cell_size: float, notes: list[str]
) -> None:
    """Convert the three layers in place, and drop a slope or aspect that cannot be understood."""
    for name in ("slope", "aspect"):
        if name in layers:  # below zero means flat or no data; both are then derived
            layers[name][layers[name] < 0] = np.nan
    derived = slope_and_aspect(layers["elevation"], cell_size)
    elevation_unit, slope_unit = _units(layers, bands, derived[0], notes)
    layers["elevation"] *= np.float32(_ELEVATION[elevation_unit])
    aspect_unit = _aspect_unit(layers, bands, derived, notes) if "aspect" in layers else None
    for name, unit, table in (("slope", slope_unit, _SLOPE), ("aspect", aspect_unit, _ASPECT)):
        if unit:
            layers[name] = table[unit](layers[name])
        elif layers.pop(name, None) is not None:
            notes.append(
                f"{bands[name].label}: cannot tell the unit of {name}, so it is left out "
                "and derived from elevation"
            )


def top(values: np.ndarray) -> float:
    """The greatest value, and at least 0."""
    return float(np.fmax.reduce(values, axis=None, initial=0))


def _units(
    layers: dict[str, np.ndarray], bands: dict[str, Band], derived: np.ndarray, notes: list[str]
) -> tuple[str, str | None]:
    elevation, slope = bands["elevation"], bands.get("slope")
    heights = _elevation_units(layers["elevation"], elevation)
    slopes = _slope_units(layers["slope"], slope) if slope and "slope" in layers else []
    fit = _best_fit(layers["slope"], derived, heights, slopes) if slopes else None
    height_unit, slope_unit = fit or (heights[0], None)
    if height_unit not in (elevation.unit, elevation.vertical_unit):
        if height_unit == "ft":
            reason = "to fit the slope layer" if fit else "since it is too high for metres"
            notes.append(f"{elevation.label}: elevation is taken as feet, {reason}")
        elif not fit and _maps_in_feet(elevation):
            notes.append(
                f"{elevation.label}: elevation is taken as metres, though the map is in feet; "
                "if it is in feet too, end the file's or band's name with _ft"
            )
    if slope and slopes:
        expected = slope.unit in slopes or (slope.landfire and slopes[0] == "degrees")
        if not fit and (expected or top(layers["slope"]) == 0):
            slope_unit = slopes[0]
        if slope_unit and slope_unit != (slope.unit or "degrees"):
            notes.append(f"{slope.label}: slope is taken as {slope_unit}, to fit the elevation")
    return height_unit, slope_unit


def _elevation_units(values: np.ndarray, band: Band) -> list[str]:
    """The units that it could be in, the likeliest first."""
    stated = [unit for unit in (band.unit, band.vertical_unit) if unit and unit in _ELEVATION]
    lowest, highest = -top(-values), top(values)
    units = stated[:1] or ["m", "ft"]
    # A lone value far beyond the rest is a mark for no data, not a mountain in feet.
    lone = highest > _HIGHEST and top(values[values < highest]) < 0.8 * highest
    if not stated and (lone or lowest < _LOWEST):
        units = ["m"]
    for extreme in (lowest, highest):
        units = [unit for unit in units if _LOWEST <= extreme * _ELEVATION[unit] <= _HIGHEST]
        if not units:
            raise InputError(
                f"{band.label}: an elevation of {extreme:g} is not on Earth; "
                "if that marks missing cells, declare it as the no-data value"
            )
    return units


def _slope_units(values: np.ndarray, band: Band) -> list[str]:
    steepest = top(values)
    if band.unit in _SLOPE and not (band.unit == "degrees" and steepest > 90):
        return [str(band.unit)]
    return ["percent"] if steepest > 90 else ["degrees", "percent", "fraction"]


def _maps_in_feet(band: Band) -> bool:
    from rasterio.crs import CRS

    crs = CRS.from_wkt(band.grid.crs) if band.grid.crs else None
    return bool(crs and crs.is_projected and abs(crs.linear_units_factor[1] - FOOT) < 1e-3)


def _best_fit(
    given: np.ndarray, derived: np.ndarray, heights: list[str], slopes: list[str]
) -> tuple[str, str] | None:
    """The units in which the slope layer is the slope of the elevation, if there are any."""
    given, derived = _sample(given > 0, given, derived)
    if given.size == 0:
        return None
    steeper = given >= np.median(given)  # rounding swamps gentle slopes
    with np.errstate(all="ignore"):
        # One ratio can be chance. To overrule metres, the layers must also rise and fall together.
        if given.size < 10 or not np.corrcoef(given, derived)[0, 1] > _SLOPES_CORRELATE:
            heights = heights[:1]
        given, derived = given[steeper], derived[steeper]
        misfits = {
            (height, slope): np.median(
                np.abs(np.log(_ELEVATION[height] * derived / _SLOPE[slope](given)))
            )
            for height in heights
            for slope in slopes
        }
    close = [units for units, misfit in misfits.items() if misfit < _SLOPES_AGREE]
    return close[0] if close else None


def _aspect_unit(
    layers: dict[str, np.ndarray],
    bands: dict[str, Band],
    derived: tuple[np.ndarray, np.ndarray],
    notes: list[str],
) -> str | None:
    band, values = bands["aspect"], layers["aspect"]
    if top(values) > 360:
        return None
    if band.unit in _ASPECT and not (band.unit == "grass categories" and top(values) > 25):
        return band.unit
    given, facing = _sample((derived[0] > 0.05) & ~np.isnan(values), values, derived[1])
    if given.size:
        for unit in ("degrees", "grass degrees", "radians"):
            if np.cos(np.radians(_ASPECT[unit](given) - facing)).mean() > _ASPECTS_AGREE:
                if unit != (band.unit or "degrees"):
                    notes.append(f"{band.label}: aspect is taken as {unit}, to fit the elevation")
                return unit
    return "degrees" if band.unit is None and (band.landfire or given.size == 0) else None


def _sample(cells: np.ndarray, *layers: np.ndarray) -> list[np.ndarray]:
    chosen = np.flatnonzero(cells)
    chosen = chosen[:: chosen.size // _SAMPLE + 1]
    return [layer.flat[chosen] for layer in layers]
