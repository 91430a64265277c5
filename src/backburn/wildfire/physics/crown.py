"""Crown fire: its start (Van Wagner 1977) and its rate (Cruz, Alexander and Wakimoto 2005)."""

import math

from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.land.shelter import WIND_10M_PER_20FT
from backburn.wildfire.land.units import MILE_PER_HOUR

FOLIAR_MOISTURE = 100.0  # %; our assumption, and FlamMap's default
CROWNING_COVER = 40  # %, above which fire can pass from crown to crown; as in pyretechnics
CRITICAL_MASS_FLOW = 3.0  # kg/m²/min; Van Wagner (1977)


@compiled
def crowning_intensity(base_height: float, foliar_moisture: float) -> float:
    """The surface intensity (kW/m) that lights crowns whose base is this high (m); moisture in %."""
    root = 0.01 * base_height * (460.0 + 25.9 * foliar_moisture)
    return root * math.sqrt(root)


@compiled
def crown_rate(wind_10m: float, bulk_density: float, m_1h: float) -> float:
    """m/min, from the open wind (m/s), kg/m³ and a fraction. Too slow a fire is only passive."""
    active = 11.02 * (3.6 * wind_10m) ** 0.9 * bulk_density**0.19 * math.exp(-17.0 * m_1h)
    criterion = active * bulk_density / CRITICAL_MASS_FLOW
    return active if criterion >= 1.0 else active * math.exp(-criterion)


@compiled
def crown_length_to_breadth(wind_10m: float) -> float:
    """Rothermel (1991)."""
    return 1.0 + 0.125 * wind_10m / WIND_10M_PER_20FT / MILE_PER_HOUR
