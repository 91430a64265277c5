"""Water and retardant on the fuel. Both act as moisture, so Rothermel's damping does the rest."""

import math

from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record

WATER_LIFETIME = 12.0  # min, to dry to 1/e; our assumption
WATER_TRACE = 0.02  # kg/m², below which the fuel is dry; our assumption
WATER_HELD = 0.25  # share that stays on fine fuel; our assumption
RETARDANT_MINUTES = 300.0  # min; our assumption
RETARDANT_FADE = 60.0  # min at the end, in which it weakens; our assumption
RETARDANT_AS_MOISTURE = 0.45  # fraction; our assumption
RETARDANT_BURN_OFF = 300.0  # kW/m beside it that doubles its decay; our assumption


@compiled
def water_on(cell: Record, now: float) -> float:
    """kg/m² on the wetted strip. It dries exponentially, so the time when it is dry says all."""
    if cell.wet_until <= now:
        return 0.0
    return WATER_TRACE * math.exp((cell.wet_until - now) / WATER_LIFETIME)


@compiled
def add_water(cell: Record, now: float, depth: float) -> None:
    water = water_on(cell, now) + depth
    if water > WATER_TRACE:
        cell.wet_until = int(now + WATER_LIFETIME * math.log(water / WATER_TRACE) + 0.5)


@compiled
def retardant_on(cell: Record, now: float) -> float:
    """From 1 at full strength to 0."""
    return min(max((cell.retardant_until - now) / RETARDANT_FADE, 0.0), 1.0)


@compiled
def add_retardant(cell: Record, now: float, share: float) -> None:
    cell.retardant_until = max(cell.retardant_until, int(now + share * RETARDANT_MINUTES))


@compiled
def burn_off_retardant(cell: Record, intensity: float, minutes: float) -> None:
    lost = math.ceil(minutes * intensity / RETARDANT_BURN_OFF)
    cell.retardant_until = max(cell.retardant_until - lost, 0)


@compiled
def is_treated(cell: Record, now: float) -> bool:
    return cell.wet_until > now or cell.retardant_until > now


@compiled
def added_moisture(cell: Record, bed: Record, now: float) -> float:
    soaked = min(WATER_HELD * water_on(cell, now) / max(bed.fine_load, 0.01), 1.0)
    return soaked + RETARDANT_AS_MOISTURE * retardant_on(cell, now)
