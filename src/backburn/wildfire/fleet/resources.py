"""What each class of resource costs and can do."""

import math

import numpy as np

from backburn.wildfire.fleet import state
from backburn.wildfire.land.units import CHAIN, GALLON
from backburn.wildfire.physics.rothermel import intensity_at

HAND_TOOL_FLAME = 1.2  # m; Andrews and Rothermel (1982)
MACHINE_FLAME = 2.4  # m; Andrews and Rothermel (1982)

# By class: crew, engine, helicopter, tanker, dozer, smokejumpers.
PREPARE_MINUTES = (10, 4, 8, 15, 15, 2)  # min, by class; our assumption
RETURN_MINUTES = (15, 10, 15, 30, 20, 120)  # min, by class; our assumption
SHIFT_MINUTES = (480, 480, 90, 0, 480, 480)  # min at the fire, by class; our assumption
APPROACH_MINUTES = (0, 0, 4, 12, 0, 10)  # min of flight besides the map, by class; our assumption
DOLLARS_PER_HOUR = (900, 250, 2500, 6000, 300, 700)  # $/h, by class; our assumption
RETARDANT_DOLLARS = 8000  # $ a load; our assumption
LOAD_GALLONS = (0, 750, 500, 3000, 0, 0)  # US gal, by class; our assumption
AIR_SPEED = (0, 0, 130, 400, 0, 250)  # km/h with a load, by class; our assumption
STRONGEST_WIND = (99, 99, 18, 16, 99, 9)  # m/s at 10 m, by class; our assumption
ROAD_SPEED = (35, 40, 0, 0, 20, 4.5)  # km/h, by class; our assumption
STEEPEST = (120, 35, 0, 0, 55, 120)  # % of slope off the road, by class; our assumption

# By cover: grass, brush, timber, bare or burned ground.
FOOT_SPEED = (3.0, 1.5, 2.2, 3.6)  # km/h, by cover; Tobler (1993) off paths, less by our assumption
ENGINE_SPEED = (8.0, 2.0, 1.0, 8.0)  # km/h, by cover; our assumption
DOZER_SPEED = (5.0, 4.0, 2.5, 6.0)  # km/h, by cover; our assumption
CREW_LINE = (17.0, 6.6, 10.5)  # chains/h, by cover; Broyles (2011)
ENGINE_LINE = (24.0, 12.0, 12.0)  # chains/h of wet line, by cover; our assumption
DOZER_LINE = (73.0, 28.0, 15.0)  # chains/h, by cover; NWCG's Type 2 rates in models 1, 4 and 10
SMOKEJUMPER_SHARE = 0.6  # of a crew's line rate, for twelve people; our assumption

_KILOMETRES_PER_HOUR = 1000 / 60


def make_resources() -> np.ndarray:
    table = np.zeros(state.KINDS, state.RESOURCE)
    table["prepare_minutes"] = PREPARE_MINUTES
    table["return_minutes"] = RETURN_MINUTES
    table["shift_minutes"] = SHIFT_MINUTES
    table["approach_minutes"] = APPROACH_MINUTES
    table["dollars_per_minute"] = np.divide(DOLLARS_PER_HOUR, 60)
    table["dollars_per_load"][state.TANKER] = RETARDANT_DOLLARS
    table["litres"] = np.multiply(LOAD_GALLONS, GALLON)
    table["air_speed"] = np.multiply(AIR_SPEED, _KILOMETRES_PER_HOUR)
    table["road_speed"] = np.multiply(ROAD_SPEED, _KILOMETRES_PER_HOUR)
    table["strongest_wind"] = STRONGEST_WIND
    table["steepest"] = STEEPEST
    table["hottest"] = intensity_at(MACHINE_FLAME)
    table["hottest"][[state.CREW, state.SMOKEJUMPERS]] = intensity_at(HAND_TOOL_FLAME)
    for kind, speed, line in (
        (state.CREW, FOOT_SPEED, CREW_LINE),
        (state.ENGINE, ENGINE_SPEED, ENGINE_LINE),
        (state.DOZER, DOZER_SPEED, DOZER_LINE),
        (state.SMOKEJUMPERS, FOOT_SPEED, np.multiply(CREW_LINE, SMOKEJUMPER_SHARE)),
    ):
        table["speed"][kind] = np.multiply(speed, _KILOMETRES_PER_HOUR)
        table["line_rate"][kind] = np.multiply([*line, math.inf], CHAIN / 60)
    table["missions"] = [sum(1 << mission for mission in missions) for missions in MISSIONS]
    return table


_ANY = (state.ATTACK, state.PROTECT, state.RECALL)
_BY_HAND = (*_ANY, state.CUT_LINE, state.BURN_OUT)
MISSIONS = (_BY_HAND, _ANY, _ANY, (*_ANY, state.CUT_LINE), (*_ANY, state.CUT_LINE), _BY_HAND)
