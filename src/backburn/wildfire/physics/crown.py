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
    """The surface intensity (kW/m) that lights crowns with a base this high (m). Moisture in %."""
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


@compiled
def fastest_run(head_rate: float, back_rate: float, critical_rate: float, cosine: float) -> float:
    """The most that crowning can speed a surface fire downwind; `cosine` is from its head to there.

    Only the stretches of front that are above the critical rate crown. They sharpen to a wedge
    whose sides are just at that rate, and whose tip runs no faster than the sides meet.
    """
    if critical_rate <= back_rate:
        return math.inf
    last = (critical_rate**2 - head_rate * back_rate) / (critical_rate * (head_rate - back_rate))
    if cosine <= last:
        return 0.0
    side = last * cosine + math.sqrt(max((1.0 - last * last) * (1.0 - cosine * cosine), 0.0))
    return critical_rate / side if side > 0.0 else math.inf
