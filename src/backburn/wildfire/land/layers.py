"""From whatever a caller passes to the arrays that compiled code can trust."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from backburn.kit.errors import InputError
from backburn.wildfire.land.fuels import (
    BARREN,
    MAX_NUMBER,
    NO_DATA,
    UNBURNABLE,
    FuelModel,
    standard_models,
)
from backburn.wildfire.land.grid import check_size
from backburn.wildfire.land.relief import complete_relief, fill_gaps

CANOPY = ("canopy_cover", "canopy_height", "canopy_base_height", "canopy_bulk_density")
LAYERS = ("fuel", "elevation", "slope", "aspect", *CANOPY, "roads", "barriers")

# Beyond these a value is in another unit, or is no measurement.
RANGES = {
    "elevation": (-100_000.0, 100_000.0, "m"),  # a long test slope can outgrow any mountain
    "slope": (0.0, np.inf, "rise over run"),
    "aspect": (-360.0, 360.0, "degrees"),
    "canopy_cover": (0.0, 1.0, "a fraction"),
    "canopy_height": (0.0, 130.0, "m"),
    "canopy_base_height": (0.0, 130.0, "m"),
    "canopy_bulk_density": (0.0, 2.0, "kg/m³"),
    "barriers": (0.0, 9000.0, "m"),
}
# Files often use these for no data and do not say so.
_NO_DATA_MARKS = np.array([-99999, -32768, -32767, -9999, 32767, 65535], np.float32)
# FlamMap burns nothing from 90 to 99, though these have no meaning of their own.
_UNASSIGNED_UNBURNABLE = (90, 94, 95, 96, 97)


def checked_layers(
    given: Mapping[str, Any], cell_size: float, custom: Mapping[int, FuelModel], notes: list[str]
) -> dict[str, np.ndarray]:
    """New C-contiguous arrays with no gaps, for the layers given and for slope and aspect."""
    fuel = _fuel_codes(given["fuel"], custom, notes)
    layers = {
        name: _layer(name, given[name], fuel.shape)
        for name in LAYERS[1:]
        if name == "elevation" or given.get(name) is not None
    }
    elevation = layers["elevation"]
    gaps = np.isnan(elevation)
    if gaps.all():
        raise InputError("elevation: no cell has a value")
    complete_relief(layers, cell_size)
    if gaps.any():
        lost = gaps & ~np.isin(fuel, UNBURNABLE)
        if lost.any():
            notes.append(f"elevation: {lost.sum():,} cells with fuel have none, and will not burn")
        fuel[lost] = NO_DATA
        layers["elevation"] = fill_gaps(elevation)
    for name in (*CANOPY, "barriers"):
        if name in layers:
            layers[name][np.isnan(layers[name])] = 0
    if "roads" in layers:
        layers["roads"] = layers["roads"] > 0
    return {"fuel": fuel, **layers}


def blank_no_data(values: np.ndarray) -> np.ndarray:
    """Turn the usual marks for no data into NaN, in place."""
    size = np.abs(values)
    if (size >= 9999).any():
        values[np.isin(values, _NO_DATA_MARKS) | (size > 1e30)] = np.nan
    return values


def unknown_codes(fuel: np.ndarray, custom: Mapping[int, FuelModel]) -> list[float]:
    """The values of a fuel layer that stand for nothing."""
    known = {*UNBURNABLE, *_UNASSIGNED_UNBURNABLE, *standard_models(), *custom}
    return [code for code in np.unique(fuel[~np.isnan(fuel)]).tolist() if code not in known]


def _fuel_codes(given: Any, custom: Mapping[int, FuelModel], notes: list[str]) -> np.ndarray:
    values = _floats("fuel", given)
    if values.ndim != 2 or values.size == 0:
        raise InputError(f"fuel: needs rows and columns of codes, but has the shape {values.shape}")
    if unknown := unknown_codes(values, custom):
        raise InputError(_explain_unknown(unknown, values))
    values[np.isnan(values)] = NO_DATA
    fuel = values.astype(np.int16)
    for code in _UNASSIGNED_UNBURNABLE:
        if code not in custom and (cells := fuel == code).any():
            notes.append(f"fuel: code {code} does not burn, and is taken as barren ({BARREN})")
            fuel[cells] = BARREN
    return fuel


def _explain_unknown(unknown: list[float], fuel: np.ndarray) -> str:
    if fractions := [code for code in unknown if not code.is_integer()]:
        return (
            f"fuel: {fractions[0]:.7g} at {_first(fuel == fractions[0])} is not a whole number; "
            "fuel codes must be resampled by nearest neighbour, never averaged"
        )
    listed = ", ".join(f"{code:.0f}" for code in unknown[:12])
    more = f" and {len(unknown) - 12:,} more" if len(unknown) > 12 else ""
    advice = (
        f"turn it into a known one, as in fuel_map={{{unknown[0]:.0f}: 91}}, "
        "or define custom models in a .fmd or CSV file, and give it as fuel_models"
        if 0 < unknown[0] <= MAX_NUMBER
        else "mark cells with no data as 0"
    )
    return (
        f"fuel: unknown fuel model code{'s' * (len(unknown) > 1)} {listed}{more} "
        f"({unknown[0]:.0f} is at {_first(fuel == unknown[0])}); {advice}"
    )


def _layer(name: str, given: Any, shape: tuple[int, ...]) -> np.ndarray:
    values = _floats(name, given)
    if values.ndim == 0:
        values = np.full(shape, values, np.float32)
    if values.shape != shape:
        raise InputError(f"{name}: its shape is {values.shape}, but that of fuel is {shape}")
    if name in RANGES:
        low, high, unit = RANGES[name]
        wrong = (values < low) | (values > high)
        if wrong.any():
            raise InputError(
                f"{name}: {values[wrong][0]:g} at {_first(wrong)} "
                f"is outside {low:g} to {high:g} ({unit})"
            )
    return values


def _floats(name: str, given: Any) -> np.ndarray:
    try:
        array = np.asarray(given)
    except ValueError:
        raise InputError(f"{name}: its rows are not all of one length") from None
    if array.dtype.kind not in "biuf":
        kind = type(given).__name__ if array.ndim == 0 else f"an array of {array.dtype}"
        raise InputError(f"{name}: needs an array of numbers, not {kind}")
    if array.ndim == 2:
        check_size(array.shape, name)
    masked = np.ma.getmask(given)
    if array.dtype.kind == "f" and (np.isinf(array) & ~masked).any():
        raise InputError(f"{name}: has an infinite value; mark cells with no data as NaN")
    with np.errstate(over="ignore"):
        values = np.array(array, np.float32, order="C")
    values[masked] = np.nan
    return blank_no_data(values)


def _first(cells: np.ndarray) -> str:
    row, column = np.unravel_index(cells.argmax(), cells.shape)
    return f"row {row}, column {column}"
