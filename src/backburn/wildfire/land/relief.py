"""What can be worked out from elevation alone."""

import numpy as np

_CLEAR_SLOPE, _ENOUGH_CELLS, _AGREED = 0.1, 1000, 0.8


def complete_relief(layers: dict[str, np.ndarray], cell_size: float) -> None:
    """Derive the slope and aspect that are missing, whole layers or single cells, in place."""
    names = ("slope", "aspect")
    if any(name not in layers or np.isnan(layers[name]).any() for name in names):
        derived = slope_and_aspect(layers["elevation"], cell_size)
        for name, values in zip(names, derived, strict=True):
            if name in layers:
                np.copyto(layers[name], values, where=np.isnan(layers[name]))
            else:
                layers[name] = values
    layers["aspect"] = _bearing(layers["aspect"], layers["slope"])


def slope_and_aspect(elevation: np.ndarray, cell_size: float) -> tuple[np.ndarray, np.ndarray]:
    """Rise over run, and the bearing faced. Exact on a plane, also beside edges and NaN."""
    south = _rise_per_row(elevation) / np.float32(cell_size)
    east = _rise_per_row(elevation.T).T / np.float32(cell_size)
    return from_gradient(south, east)


def from_gradient(south: np.ndarray, east: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slope and aspect of ground that rises by so much a metre to the south and to the east."""
    slope = np.hypot(south, east, order="C")
    return slope, _bearing(np.degrees(np.arctan2(-east, south)), slope)


def aspect_turn(aspect: np.ndarray, elevation: np.ndarray, cell_size: float) -> float:
    """Degrees to add to an aspect layer that counts from another north than its grid's.

    LANDFIRE's newer layers count from true north, and a reprojected one from its old grid's.
    """
    slope, facing = slope_and_aspect(elevation, cell_size)
    steep = slope > _CLEAR_SLOPE
    turns = np.radians(facing[steep] - aspect[steep])
    mean = complex(np.cos(turns).sum(), np.sin(turns).sum()) / max(steep.sum(), _ENOUGH_CELLS)
    return round(float(np.angle(mean, deg=True)), 1) if abs(mean) > _AGREED else 0.0


def _bearing(aspect: np.ndarray, slope: np.ndarray) -> np.ndarray:
    """Aspect in [0, 360), and 0 on flat ground."""
    wrapped = np.mod(aspect, 360, order="C")
    # A tiny negative angle rounds to 360 itself.
    wrapped[(slope == 0) | (wrapped == 360)] = 0
    return wrapped


def fill_gaps(elevation: np.ndarray) -> np.ndarray:
    """Give each NaN the mean of the smallest block around it that has data. Needs one value."""
    gaps = np.isnan(elevation)
    if not gaps.any():
        return elevation
    rows, columns = elevation.shape
    even = np.pad(elevation, ((0, rows % 2), (0, columns % 2)), constant_values=np.nan)
    halved = _mean_of_known(
        _mean_of_known(even[::2, ::2], even[1::2, ::2]),
        _mean_of_known(even[::2, 1::2], even[1::2, 1::2]),
    )
    around = fill_gaps(halved).repeat(2, axis=0).repeat(2, axis=1)
    return np.where(gaps, around[:rows, :columns], elevation)


def _rise_per_row(elevation: np.ndarray) -> np.ndarray:
    steps = np.full((elevation.shape[0] + 1, elevation.shape[1]), np.nan, np.float32)
    steps[1:-1] = elevation[1:] - elevation[:-1]
    rise = _mean_of_known(steps[:-1], steps[1:])
    rise[np.isnan(rise)] = 0
    return rise


def _mean_of_known(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    # fmin and fmax both give the known value where the other is NaN.
    return (np.fmin(first, second) + np.fmax(first, second)) / 2
