"""The part of Rothermel's model that depends on the fuel and its live moisture alone.

It is worked out once for each fuel, in the published English units, and stored in SI.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from backburn.wildfire.kernel.memory import Record
from backburn.wildfire.land.fuels import FuelModel
from backburn.wildfire.land.packing import Bed
from backburn.wildfire.land.units import BTU, FOOT, POUND, TON_PER_ACRE
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.physics import rothermel
from backburn.wildfire.physics.state import (
    BARE,
    BED,
    BRUSH,
    CURVE_STEPS,
    CURVE_WIND,
    GRASS,
    TIMBER,
)

PARTICLE_DENSITY = 32.0  # lb/ft³; Rothermel (1972)
TOTAL_MINERALS = 0.0555  # fraction; Rothermel (1972)
EFFECTIVE_MINERALS = 0.01  # fraction; Rothermel (1972)
SAV_10H = 109.0  # 1/ft; Anderson (1982)
SAV_100H = 30.0  # 1/ft; Anderson (1982)
SIZE_CLASS_LIMITS = (16, 48, 96, 192, 1200)  # 1/ft; Albini (1976)
SHORTEST_BURN = 4.0  # min; our assumption
BURN_MINUTES_PER_LOAD = (16.0, 24.0, 48.0)  # min per kg/m² of fine, 10 h, 100 h; our assumption
HOLDOVER_PER_LOAD = 2400.0  # min of embers per kg/m² of 100 h fuel; our assumption

_POUNDS_PER_SQUARE_FOOT = TON_PER_ACRE * FOOT**2 / POUND


class _Particles(NamedTuple):
    """The classes of one category, dead or live."""

    load: np.ndarray  # lb/ft²
    sav: np.ndarray  # 1/ft

    @property
    def area(self) -> float:
        return float(self.load @ self.sav)

    @property
    def shares(self) -> np.ndarray:
        return self.load * self.sav / (self.area or 1.0)

    @property
    def heating(self) -> np.ndarray:
        return np.exp(-138.0 / self.sav)

    @property
    def net_load(self) -> float:
        size = np.digitize(self.sav, SIZE_CLASS_LIMITS)
        weights = [self.shares[size == own].sum() if own else 0.0 for own in size]
        return float(self.load @ weights) * (1.0 - TOTAL_MINERALS)


def make_beds(fuels: Sequence[Bed], herb_moisture: float, woody_moisture: float) -> np.ndarray:
    beds = np.zeros(len(fuels), BED)
    for bed, fuel in zip(beds, fuels, strict=True):
        if isinstance(fuel, int):
            bed.code, bed.cover = fuel, BARE
        else:
            _fill_rothermel(bed, fuel, np.array([herb_moisture, woody_moisture]))
            _fill_burning(bed, fuel)
            _fill_curves(bed)
    return beds


def give_own_moisture(beds: np.ndarray, fuels: Sequence[Bed], sky: Weather) -> None:
    """To each fuel for which the weather has one."""
    for number, fuel in enumerate(fuels):
        if own := (sky.moisture_by_fuel or {}).get(getattr(fuel, "number", 0)):
            beds[number] = make_beds([fuel], *sky.live_moisture or own[3:])[0]
            bed, extra = beds[number], np.subtract(own, sky.moisture or own)
            bed.extra_1h, bed.extra_10h, bed.extra_100h = extra[:3]


def _particles(model: FuelModel, herb_moisture: float) -> tuple[_Particles, _Particles]:
    cured = 0.0
    if model.dynamic:
        cured = 1.0 if herb_moisture < 0.3 else min(max(1.333 - 1.11 * herb_moisture, 0.0), 1.0)
    herb = model.load_herb_tons_per_acre
    dead_loads = [
        model.load_1h_tons_per_acre,
        model.load_10h_tons_per_acre,
        model.load_100h_tons_per_acre,
        herb * cured,
    ]
    live_loads = [herb * (1.0 - cured), model.load_woody_tons_per_acre]
    dead_sav = [model.sav_1h_per_ft, SAV_10H, SAV_100H, model.sav_herb_per_ft]
    live_sav = [model.sav_herb_per_ft, model.sav_woody_per_ft]
    return (
        _Particles(np.array(dead_loads) * _POUNDS_PER_SQUARE_FOOT, np.maximum(dead_sav, 1.0)),
        _Particles(np.array(live_loads) * _POUNDS_PER_SQUARE_FOOT, np.maximum(live_sav, 1.0)),
    )


def _by_lag(dead_classes: np.ndarray) -> tuple[float, float, float]:
    """Cured herbs have the moisture of the 1 h class."""
    return dead_classes[0] + dead_classes[3], dead_classes[1], dead_classes[2]


def _fill_rothermel(bed: Record, model: FuelModel, live_moisture: np.ndarray) -> None:
    dead, live = _particles(model, live_moisture[0])
    dead_share = dead.area / (dead.area + live.area)
    sav = dead_share * (dead.shares @ dead.sav) + (1 - dead_share) * (live.shares @ live.sav)
    bulk_density = (dead.load.sum() + live.load.sum()) / model.depth_ft
    packing = bulk_density / PARTICLE_DENSITY
    relative_packing = packing / (3.348 * sav**-0.8189)

    exponent = 133.0 * sav**-0.7913
    velocity = sav**1.5 / (495.0 + 0.0594 * sav**1.5)
    velocity *= (relative_packing * math.exp(1.0 - relative_packing)) ** exponent
    reaction = velocity * 0.174 * EFFECTIVE_MINERALS**-0.19 * BTU / FOOT**2
    live_heat = model.live_heat_btu_per_lb or model.heat_btu_per_lb
    bed.dead_reaction = reaction * dead.net_load * model.heat_btu_per_lb
    bed.live_reaction = reaction * live.net_load * live_heat
    bed.residence_minutes = 384.0 / sav

    bed.dead_extinction = model.dead_extinction_moisture
    bed.dead_weight_1h, bed.dead_weight_10h, bed.dead_weight_100h = _by_lag(dead.shares)
    fine = dead.load * dead.heating
    fine_shares = _by_lag(fine / (fine.sum() or 1.0))
    bed.fine_weight_1h, bed.fine_weight_10h, bed.fine_weight_100h = fine_shares
    bed.dead_per_live = fine.sum() / (live.load @ np.exp(-500.0 / live.sav) or 1.0)
    bed.live_moisture = live.shares @ live_moisture

    flux = math.exp((0.792 + 0.681 * sav**0.5) * (packing + 0.1)) / (192.0 + 0.2595 * sav)
    sink = bulk_density / flux * BTU / FOOT**3
    dead_sink = sink * dead_share * dead.shares * dead.heating
    live_sink = sink * (1 - dead_share) * live.shares * live.heating
    bed.sink_dry = 250.0 * dead_sink.sum() + live_sink @ (250.0 + 1116.0 * live_moisture)
    bed.sink_1h, bed.sink_10h, bed.sink_100h = _by_lag(1116.0 * dead_sink)

    bed.wind_exponent = 0.02526 * sav**0.54
    bed.wind_coefficient = (
        7.47
        * math.exp(-0.133 * sav**0.55)
        * relative_packing ** -(0.715 * math.exp(-3.59e-4 * sav))
        * (60.0 / FOOT) ** bed.wind_exponent
    )
    bed.slope_coefficient = 5.275 * packing**-0.3


_ROOTS = np.arange(CURVE_STEPS + 2) / CURVE_STEPS
_LONGEST_WIND = 8.6  # m/s at midflame, past which the ellipse has its greatest length; numerical


def _fill_curves(bed: Record) -> None:
    winds = np.maximum(CURVE_WIND * _ROOTS**2, 1e-4)
    bed.wind_curve = rothermel.wind_factor(bed, winds) / winds  # type: ignore[arg-type]
    greatest = rothermel.wind_factor(bed, _LONGEST_WIND)
    bed.shape_steps = CURVE_STEPS / math.sqrt(greatest)
    effective = rothermel.effective_wind(bed, greatest * _ROOTS**2)  # type: ignore[arg-type]
    bed.shape_curve = rothermel.head_to_back(rothermel.length_to_breadth(effective))


def _fill_burning(bed: Record, model: FuelModel) -> None:
    fine = model.load_1h_tons_per_acre + model.load_herb_tons_per_acre
    fine += model.load_woody_tons_per_acre
    loads = TON_PER_ACRE * np.array(
        [fine, model.load_10h_tons_per_acre, model.load_100h_tons_per_acre]
    )
    bed.code, bed.cover = model.number, _cover(model)
    bed.heat_content = model.heat_btu_per_lb * BTU / POUND
    bed.fine_load, bed.load = loads[0], loads.sum()
    bed.burn_minutes = SHORTEST_BURN + loads @ BURN_MINUTES_PER_LOAD
    bed.holdover_minutes = loads[2] * HOLDOVER_PER_LOAD


def _cover(model: FuelModel) -> int:
    """Grass, brush or timber, by the numbering of the standard sets, or else by the loads."""
    if model.number <= 13:
        return GRASS if model.number <= 3 else BRUSH if model.number <= 7 else TIMBER
    if 100 < model.number < 220:
        return GRASS if model.number < 123 else BRUSH if model.number < 160 else TIMBER
    heavy = model.load_10h_tons_per_acre + model.load_100h_tons_per_acre
    if heavy + model.load_woody_tons_per_acre <= model.load_herb_tons_per_acre + 1.0:
        return GRASS
    return BRUSH if model.depth_ft > 1.0 and model.load_woody_tons_per_acre > 0 else TIMBER
