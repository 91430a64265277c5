"""One surface fire, by the functions that the kernel runs."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real

from backburn.kit.errors import InputError
from backburn.wildfire.land.fuels import UNBURNABLE, standard_model
from backburn.wildfire.land.weather import check_moisture
from backburn.wildfire.physics import rothermel
from backburn.wildfire.physics.beds import make_beds


@dataclass(frozen=True)
class SurfaceFire:
    spread_rate: float  # m/min at the head, along the ground
    intensity: float  # kW/m
    flame_length: float  # m
    length_to_breadth: float


def surface_fire(
    fuel_model: int | str,
    moisture: Iterable[float] = (0.06, 0.07, 0.08, 0.6, 0.9),
    midflame_wind: float = 0.0,
    slope: float = 0.0,
) -> SurfaceFire:
    """The head of a fire in one standard fuel model, given by number (102) or code ("GR2").

    `moisture` is that of dead 1 h, 10 h and 100 h fuel, live herbs and live wood, as fractions.
    `midflame_wind` is in m/s and blows upslope. `slope` is rise over run.
    """
    *dead, herb, woody = check_moisture(moisture)
    for name, value in (("midflame_wind", midflame_wind), ("slope", slope)):
        if not isinstance(value, Real) or not 0 <= value < math.inf:
            raise InputError(f"{name}: {value!r} is not a finite number of 0 or more")
    if fuel_model in UNBURNABLE or str(fuel_model).upper() in ("NB1", "NB2", "NB3", "NB8", "NB9"):
        return SurfaceFire(0.0, 0.0, 0.0, 1.0)
    bed = make_beds([standard_model(fuel_model)], herb, woody)[0]
    calm_rate, heat = rothermel.calm_fire(bed, *dead)
    factor = rothermel.wind_factor(bed, midflame_wind) + rothermel.slope_factor(bed, slope)
    rate = float(calm_rate * (1.0 + factor))
    intensity = float(rothermel.fireline_intensity(heat, rate))
    shape = float(rothermel.length_to_breadth(rothermel.effective_wind(bed, factor)))
    return SurfaceFire(rate, intensity, rothermel.flame_length(intensity), shape)
