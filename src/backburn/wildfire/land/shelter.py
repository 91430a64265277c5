"""How much of the open wind reaches the flames (Albini and Baughman 1979; Andrews 2012)."""

import numpy as np

from backburn.wildfire.land.units import FOOT

WIND_10M_PER_20FT = 1.15  # ratio; Turner and Lawson (1978), as in Behave
CROWN_FILL_PER_COVER = np.pi / 12  # ratio; Finney (1998), as in Behave
SHELTERING_FILL = 0.05  # fraction of the canopy layer; as in Behave
SHELTERING_HEIGHT = 6.0  # ft; as in Behave


def wind_adjustment(
    depth_ft: np.ndarray, canopy_cover: np.ndarray | None, canopy_height: np.ndarray | None
) -> np.ndarray:
    """Midflame over open wind at 10 m, from fuel depth, canopy cover (fraction) and height (m)."""
    factor = 1.83 / _log_profile(depth_ft)
    if canopy_cover is not None and canopy_height is not None:
        fill, height_ft = canopy_cover * CROWN_FILL_PER_COVER, canopy_height / FOOT
        under = (fill >= SHELTERING_FILL) & (height_ft >= SHELTERING_HEIGHT)
        height_ft = height_ft[under]
        sheltered = 0.555 / (np.sqrt(fill[under] * height_ft) * _log_profile(height_ft))
        factor[under] = np.minimum(factor[under], sheltered)
    return factor / WIND_10M_PER_20FT


def _log_profile(height_ft: np.ndarray) -> np.ndarray:
    return np.log((20 + 0.36 * height_ft) / (0.13 * height_ft))
