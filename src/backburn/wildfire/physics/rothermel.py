"""Surface fire: Rothermel (1972) with Albini's (1976) changes. Equations as in Andrews (2018).

`beds` works out what depends on the fuel alone. The rest is here, and is SI.
"""

import math

from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record
from backburn.wildfire.land.units import BTU, FOOT, MILE_PER_HOUR

MAX_LENGTH_TO_BREADTH = 8.0  # ratio; Finney (1998), as in Behave


@compiled
def moisture_damping(moisture: float, extinction: float) -> float:
    """The share of the reaction that is left at a moisture (fractions of dry weight)."""
    ratio = moisture / extinction
    if ratio >= 1.0:
        return 0.0
    return 1.0 + ratio * (-2.59 + ratio * (5.11 - 3.52 * ratio))


@compiled
def calm_fire(bed: Record, m_1h: float, m_10h: float, m_100h: float) -> tuple[float, float]:
    """Spread rate (m/min) with no wind or slope, and the heat of the flaming front (kJ/m²)."""
    dead = bed.dead_weight_1h * m_1h + bed.dead_weight_10h * m_10h + bed.dead_weight_100h * m_100h
    reaction = bed.dead_reaction * moisture_damping(dead, bed.dead_extinction)
    if bed.live_reaction > 0.0:
        fine = (
            bed.fine_weight_1h * m_1h + bed.fine_weight_10h * m_10h + bed.fine_weight_100h * m_100h
        )
        extinction = 2.9 * bed.dead_per_live * (1.0 - fine / bed.dead_extinction) - 0.226
        extinction = max(extinction, bed.dead_extinction)
        reaction += bed.live_reaction * moisture_damping(bed.live_moisture, extinction)
    sink = bed.sink_dry + bed.sink_1h * m_1h + bed.sink_10h * m_10h + bed.sink_100h * m_100h
    return reaction / sink, reaction * bed.residence_minutes


@compiled
def wind_factor(bed: Record, midflame_wind: float) -> float:
    """Wind in m/s. There is no wind limit (Andrews, Cruz and Rothermel 2013)."""
    return bed.wind_coefficient * midflame_wind**bed.wind_exponent


@compiled
def slope_factor(bed: Record, slope: float) -> float:
    """Slope as rise over run."""
    return bed.slope_coefficient * slope * slope


@compiled
def effective_wind(bed: Record, factor: float) -> float:
    """The midflame wind (m/s) that would do alone what wind and slope do together."""
    return (factor / bed.wind_coefficient) ** (1.0 / bed.wind_exponent)


@compiled
def length_to_breadth(effective_midflame_wind: float) -> float:
    """Anderson (1983), as FARSITE applies it. Wind in m/s."""
    mph = effective_midflame_wind / MILE_PER_HOUR
    ratio = 0.936 * math.exp(min(0.1147 * mph, 10.0)) + 0.461 * math.exp(-0.0692 * mph) - 0.397
    return min(max(ratio, 1.0), MAX_LENGTH_TO_BREADTH)


@compiled
def eccentricity(ratio: float) -> float:
    return math.sqrt(ratio * ratio - 1.0) / ratio


@compiled
def fireline_intensity(heat: float, spread_rate: float) -> float:
    """Byram (1959): kW/m, from kJ/m² and m/min."""
    return heat * spread_rate / 60.0


@compiled
def flame_length(intensity: float) -> float:
    """Byram (1959): m, from kW/m."""
    return 0.45 * FOOT * (intensity * FOOT / BTU) ** 0.46


def intensity_at(flame: float) -> float:
    """The inverse of `flame_length`, so that the kernel can compare intensities."""
    return (flame / (0.45 * FOOT)) ** (1 / 0.46) * BTU / FOOT
