"""Surface fire: Rothermel (1972) with Albini's (1976) changes. Equations as in Andrews (2018).

`beds` works out what depends on the fuel alone. The rest is here, and is SI.
"""

from typing import Any

import numpy as np

from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record
from backburn.wildfire.land.units import BTU, FOOT, MILE_PER_HOUR

MAX_LENGTH_TO_BREADTH = 8.0  # ratio; Finney (1998), as in Behave


@compiled
def moisture_damping(moisture: float, extinction: float) -> float:
    """The share of the reaction that is left at a moisture (fractions of dry weight)."""
    ratio = moisture / extinction
    return max(1.0 + ratio * (-2.59 + ratio * (5.11 - 3.52 * ratio)), 0.0) * (ratio < 1.0)


@inlined
def calm_fire(bed: Record, m_1h: float, m_10h: float, m_100h: float) -> tuple[float, float]:
    """Spread rate (m/min) with no wind or slope, and the heat of the flaming front (kJ/m²)."""
    dead = bed.dead_weight_1h * m_1h + bed.dead_weight_10h * m_10h + bed.dead_weight_100h * m_100h
    reaction = bed.dead_reaction * moisture_damping(dead, bed.dead_extinction)
    fine = bed.fine_weight_1h * m_1h + bed.fine_weight_10h * m_10h + bed.fine_weight_100h * m_100h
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


def effective_wind(bed: Record, factor: float) -> float:
    """The midflame wind (m/s) that would do alone what wind and slope do together."""
    return (factor / bed.wind_coefficient) ** (1.0 / bed.wind_exponent)


def length_to_breadth(effective_midflame_wind: Any) -> Any:
    """Anderson (1983), as FARSITE applies it. Wind in m/s, one or an array."""
    mph = np.minimum(effective_midflame_wind / MILE_PER_HOUR, 100.0)
    ratio = 0.936 * np.exp(0.1147 * mph) + 0.461 * np.exp(-0.0692 * mph) - 0.397
    return np.clip(ratio, 1.0, MAX_LENGTH_TO_BREADTH)


@compiled
def head_to_back(ratio: float) -> float:
    """Head over backing rate, (1 + e) / (1 - e), of an ellipse of this length to breadth."""
    return (ratio + (ratio * ratio - 1.0) ** 0.5) ** 2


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
