"""Merging square blocks of cells."""

from collections.abc import Mapping

import numpy as np

from backburn.wildfire.land.fuels import NO_DATA, UNBURNABLE
from backburn.wildfire.land.layers import CANOPY
from backburn.wildfire.land.relief import from_gradient


def coarsened(layers: Mapping[str, np.ndarray], factor: int) -> dict[str, np.ndarray]:
    """One cell for each whole block of `factor` × `factor`."""
    fuel, slope, facing = layers["fuel"], layers["slope"], np.radians(layers["aspect"])
    known = fuel != NO_DATA
    merged = {"fuel": _commonest(fuel, factor)}
    merged["elevation"] = (_sum(layers["elevation"], factor) / factor**2).astype(np.float32)
    # As vectors, so that the two sides of a ridge cancel as they do in the merged elevation.
    merged["slope"], merged["aspect"] = from_gradient(
        _mean(slope * np.cos(facing), known, factor), _mean(-slope * np.sin(facing), known, factor)
    )
    for name in CANOPY:
        if name in layers:
            # A clearing thins the cover, but does not lower the crowns around it.
            counted = known if name == "canopy_cover" else layers[name] > 0
            merged[name] = _mean(layers[name], counted, factor)
    if "roads" in layers:
        merged["roads"] = _sum(layers["roads"], factor) > 0
    if "barriers" in layers:
        merged["barriers"] = _blocks(layers["barriers"], factor).max(axis=(1, 3))
    return merged


def _commonest(fuel: np.ndarray, factor: int) -> np.ndarray:
    # Whether a block burns is settled first: else a pond would outvote a mix of fuels.
    burns = 2 * _sum(~np.isin(fuel, UNBURNABLE), factor) >= factor**2
    winner, most = np.zeros(burns.shape, np.int16), np.zeros(burns.shape)
    for code in np.unique(fuel):
        votes = _sum(fuel == code, factor)
        wins = (votes > most) & (burns != (code in UNBURNABLE))
        winner[wins], most[wins] = code, votes[wins]
    return winner


def _mean(values: np.ndarray, counted: np.ndarray, factor: int) -> np.ndarray:
    total = _sum(values * counted, factor)
    return (total / np.maximum(_sum(counted, factor), 1)).astype(np.float32)


def _sum(values: np.ndarray, factor: int) -> np.ndarray:
    return _blocks(values, factor).sum(axis=1, dtype=float).sum(axis=2)


def _blocks(values: np.ndarray, factor: int) -> np.ndarray:
    rows, columns = values.shape[0] // factor, values.shape[1] // factor
    return values[: rows * factor, : columns * factor].reshape(rows, factor, columns, factor)
