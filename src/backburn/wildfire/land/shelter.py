"""How much of the open wind reaches the flames (Albini and Baughman 1979; Andrews 2012)."""

import numpy as np

from backburn.wildfire.land.units import FOOT

WIND_10M_PER_20FT = 1.15  # ratio; Turner and Lawson (1978), as in Behave
GRASS_ROUGHNESS = 0.03  # m, of open country; our assumption
CROWN_FILL_PER_COVER = np.pi / 12  # ratio; Finney (1998), as in Behave
SHELTERING_FILL = 0.05  # fraction of the canopy layer; as in Behave
SHELTERING_HEIGHT = 6.0  # ft; as in Behave


def unsheltered_wind(depth_ft: float) -> float:
    """Midflame over open wind at 10 m, above a fuel bed of this depth."""
    return float(1.83 / WIND_10M_PER_20FT / _log_profile(depth_ft))


def sheltered_wind(canopy_cover: np.ndarray, canopy_height: np.ndarray) -> np.ndarray:
    """The same under a canopy (fraction, m), and 1 where it is too thin or low to shelter."""
    fill, height_ft = canopy_cover * CROWN_FILL_PER_COVER, canopy_height / FOOT
    under = (fill >= SHELTERING_FILL) & (height_ft >= SHELTERING_HEIGHT)
    fill, height_ft = np.maximum(fill, SHELTERING_FILL), np.maximum(height_ft, SHELTERING_HEIGHT)
    factor = 0.555 / WIND_10M_PER_20FT / (np.sqrt(fill * height_ft) * _log_profile(height_ft))
    return np.where(under, factor, np.float32(1.0))


def _log_profile(height_ft: np.ndarray | float) -> np.ndarray:
    return np.log((20 + 0.36 * height_ft) / (0.13 * height_ft))
