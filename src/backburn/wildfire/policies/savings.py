"""Doctrine's guess at what an order saves, from its row of the observation.

The numbers were tuned together on generated and real land, apart from the evaluation
seeds. Only their ratios mean much: the result ranks orders, and is loosely in dollars.
"""

import math
from typing import Any

from backburn.wildfire.fleet.state import ATTACK, BURN_OUT, PROTECT, RECALL
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.task.command.menu import (
    FAR_ROAD,
    FIRES,
    FIRST_RIDGE,
    FIRST_ROAD,
    MISSION_OF,
    PARTS,
    PLACE_OF,
)
from backburn.wildfire.task.command.vector import (
    DOLLAR_UNIT,
    FLAME_UNIT,
    LONG_UNIT,
    MINUTE_UNIT,
    RATE_UNIT,
    TALLEST_UNIT,
    Fact,
    Known,
    OfFire,
    row_at,
)
from backburn.wildfire.task.features import COUNT_UNIT, WIND_UNIT
from backburn.wildfire.task.state import HEAD, LEFT, RIGHT

_PATIENCE = 100.0  # min of travel in which an order's worth falls to 1/e
_IN_TIME, _TOO_LATE = 65.0, 15.0  # min of travel to an attack, and more in which it falls to 1/e
_CROWDING = 0.2  # of the worth, that each unit already there takes

# By part of the fire: head, left, right and heel. Ground units flank, and aircraft take the head.
_ON_THE_GROUND, _FROM_THE_AIR = (0.07, 0.3, 0.3, 0.06), (5.4, 1.0, 1.0, 0.3)
_ANCHORED, _BY_HOSE, _BY_BUCKET = 3.5, 0.75, 0.25
_LEE_FLANK = 3.7  # times the worth of a flank that the wind is to turn onto
_BUCKET_FLAME, _EXTREME_FLAME = 3.8, 7.5  # m
_ANY_FIRE = 4500.0  # $ that even a fire which the outlook has doing little is worth

_CLEARING, _BY_DOZER, _STANDING_GUARD = 10.0, 1.8, 0.6
_GUARD_MINUTES, _CLEARING_MINUTES = 35.0, 160.0  # of lead, in which the worth falls to 1/e

_WIDENING, _FIRING, _RETARDANT_LINE = 10.0, 8.0, 3.0
_ELSEWHERE = 0.04  # of the worth of the road ahead, for any other place to hold
_FIRING_FLAME, _WIDENING_FLAME = 2.7, 5.0  # m, below which a bare road and a widened one hold
_FIRING_WIND, _MORROW = 6.5, Known.forecast_720_wind_speed.value  # m/s, twelve hours on
_BESIDE = 0.5  # of the worth of burning out the road ahead, for one to the side

_FIRES_AT, _PER_FIRE = Known.fire_1_edge.value, len(OfFire)


@compiled
def dollars(observed: float) -> float:
    return DOLLAR_UNIT * (10.0**observed - 1.0)


@compiled
def flies(seen: Any) -> bool:
    return seen[Known.unit_like_helicopter.value] + seen[Known.unit_like_tanker.value] > 0.0


@compiled
def saving(seen: Any, action: int) -> float:
    """Action 0 stands for the job that the unit has."""
    at, mission = row_at(action), MISSION_OF[action]
    for own in range(RECALL if action == 0 else 0):
        mission = own if seen[Known.unit_attack.value + own] > 0.0 else mission
    arrival = seen[at + Fact.arrival] * MINUTE_UNIT
    if mission == ATTACK:
        # A fire outgrows a crew that is long in coming, whose wages are then lost.
        worth = _of_attack(seen, action) * math.exp(-max(arrival - _IN_TIME, 0.0) / _TOO_LATE)
    elif mission == PROTECT:
        worth = _of_protection(seen, at, arrival)
    elif mission == BURN_OUT:
        worth = _of_burning_out(seen, action)
    else:
        worth = _of_line(seen, action, arrival)
    crowd = 1.0 + _CROWDING * seen[at + Fact.units] * COUNT_UNIT
    return worth / crowd * math.exp(-arrival / _PATIENCE)


@compiled
def _fire_at(seen: Any, action: int) -> int:
    """Where a fire's features start. A unit's own row names none, so it has the gravest."""
    if action:
        return _FIRES_AT + _PER_FIRE * (PLACE_OF[action] // PARTS)
    gravest = _FIRES_AT
    for at in range(_FIRES_AT, _FIRES_AT + FIRES * _PER_FIRE, _PER_FIRE):
        gravest = at if seen[at + OfFire.worth] > seen[gravest + OfFire.worth] else gravest
    return gravest


@compiled
def _at_stake_on_edge(seen: Any, action: int) -> float:
    """What lies behind this stretch, and the whole fire if that is small enough to be caught."""
    fire = _fire_at(seen, action)
    kilometres = max(5.0 * seen[fire + OfFire.edge] ** 2, 0.55)
    whole = dollars(seen[fire + OfFire.worth]) + _ANY_FIRE
    worth = 0.38 * dollars(seen[row_at(action) + Fact.worth]) + 0.75 * whole / kilometres**3.9
    # Nothing holds a large fire that runs through the crowns.
    extreme = seen[Known.tallest_flame.value] * TALLEST_UNIT / _EXTREME_FLAME
    return worth / (1.0 + extreme**8 * (0.5 * kilometres) ** 2)


@compiled
def _of_attack(seen: Any, action: int) -> float:
    at, worth, part = row_at(action), _at_stake_on_edge(seen, action), PLACE_OF[action] % PARTS
    flames, rate = seen[at + Fact.flames] * FLAME_UNIT, seen[at + Fact.rate] * RATE_UNIT
    if action == 0:
        part = HEAD if flies(seen) else LEFT
    elif part == LEFT or part == RIGHT:
        turn = seen[Known.forecast_60_turn_sin.value] + seen[Known.forecast_120_turn_sin.value]
        worth *= _LEE_FLANK ** (0.5 * turn if part == RIGHT else -0.5 * turn)
    if seen[Known.unit_like_tanker.value]:
        return _FROM_THE_AIR[part] * worth * (rate > 0.5)
    if seen[Known.unit_like_helicopter.value]:
        return _FROM_THE_AIR[part] * _BY_BUCKET * worth * (flames < _BUCKET_FLAME and rate > 0.01)
    if flames > seen[Known.unit_tallest_flame.value] * FLAME_UNIT:
        return 0.0
    worth *= _ANCHORED if seen[at + Fact.anchored] else 1.0
    worth *= _BY_HOSE if seen[Known.unit_like_engine.value] else 1.0
    keeping_up = min(seen[at + Fact.pace] * RATE_UNIT / (rate + 1e-3), 1.0)
    return _ON_THE_GROUND[part] * worth * keeping_up


@compiled
def _of_protection(seen: Any, at: int, arrival: float) -> float:
    if flies(seen):
        return 0.0
    worth, lead = dollars(seen[at + Fact.worth]), seen[at + Fact.lead] * LONG_UNIT
    spare = max(lead - arrival + 50.0 * (arrival < 15.0), 0.0)  # one close by can still douse
    if seen[Known.unit_like_engine.value]:  # water dries, so it is of use only as the fire comes
        return _STANDING_GUARD * worth * (spare > 0.0) * math.exp(-spare / _GUARD_MINUTES)
    worth *= _BY_DOZER if seen[Known.unit_like_dozer.value] else 1.0
    in_time = min(spare / (seen[at + Fact.work] * LONG_UNIT + 1.0), 1.0)
    return _CLEARING * worth * in_time * math.exp(-lead / _CLEARING_MINUTES)


@compiled
def _of_line(seen: Any, action: int, arrival: float) -> float:
    """The outlook says where flames will cross, and work begins there: a start is often enough."""
    at = row_at(action)
    worth, flames = dollars(seen[at + Fact.worth]), seen[at + Fact.flames] * FLAME_UNIT
    spare = max(seen[at + Fact.lead] * LONG_UNIT - arrival, 0.0)
    if flies(seen):
        return _RETARDANT_LINE * worth * (spare > 0.0)
    worth *= min(14.0 * spare / (seen[at + Fact.work] * LONG_UNIT + 1.0), 1.0) ** 2
    if action and PLACE_OF[action] != FIRST_ROAD and PLACE_OF[action] != FAR_ROAD:
        worth *= _ELSEWHERE
    return _WIDENING * worth * (flames < _WIDENING_FLAME)


@compiled
def _of_burning_out(seen: Any, action: int) -> float:
    """From the nearest roads, in the night before a day whose wind no widened road will hold.

    A backfire that is left half done is one more wildfire, so a unit that has begun finishes.
    """
    worth = _FIRING * dollars(seen[Known.at_stake.value])
    if action == 0:
        return worth
    is_safe = seen[row_at(action) + Fact.flames] * FLAME_UNIT < _FIRING_FLAME
    is_needed = seen[Known.dark.value] * seen[_MORROW] * WIND_UNIT > _FIRING_WIND
    if not (is_safe and is_needed and FIRST_ROAD <= PLACE_OF[action] < FIRST_RIDGE):
        return 0.0
    return worth if PLACE_OF[action] == FIRST_ROAD else _BESIDE * worth
