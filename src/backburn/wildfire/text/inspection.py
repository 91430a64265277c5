"""The tools that take no time, and the words for a place that the briefing shares with them."""

import math
from contextlib import suppress
from typing import Any

import numpy as np

from backburn.wildfire.fleet.ground import GUARD_REACH
from backburn.wildfire.fleet.orders import can_recall
from backburn.wildfire.fleet.state import PROTECT
from backburn.wildfire.land import state as land
from backburn.wildfire.physics import state as physics
from backburn.wildfire.physics.ellipse import front_speed
from backburn.wildfire.physics.rothermel import flame_length
from backburn.wildfire.task.command.menu import MISSION_OF, RECALL_ACTION
from backburn.wildfire.task.enquiry import options
from backburn.wildfire.task.features import FORECAST_ERROR
from backburn.wildfire.task.survey import THREAT_MINUTES
from backburn.wildfire.text import fleet, places, wording
from backburn.wildfire.text.arguments import Refusal, place_named, units_named
from backburn.wildfire.text.situation import Situation

_COVERS = ("grass", "brush", "timber", "ground that cannot burn")


def flames(situation: Situation, index: int) -> str:
    """Of a cell that the front is crossing."""
    cell = situation.cells[index]
    if cell.dies_at > 0:
        return "stalled"
    return f"flames {flame_length(float(cell.intensity)):.1f} m, {front_speed(cell):.1f} m/min"


def structure(situation: Situation, number: int) -> str:
    record = situation.structures[number]
    if record.state == physics.LOST:
        threat = "lost"
    elif record.state == physics.ALIGHT:
        threat = f"ALIGHT, lost in {wording.minutes(record.lost_at - situation.now)}"
    elif math.isfinite(situation.impact[number]):
        threat = f"impact in {wording.minutes(situation.impact[number])}"
    else:
        threat = "not threatened"
    guarded = any(
        can_recall(unit)
        and unit.mission == PROTECT
        and situation.metres(unit.target, record.cell) <= GUARD_REACH
        for unit in situation.units
    )
    said = f"{situation.structure_name(number)} {situation.at(record.cell)}"
    value = round(float(record.value), 1)
    return f"{said}, value {value:g}: {threat}" + ", unit assigned" * guarded


def forecast(situation: Situation, arguments: dict[str, Any]) -> str:
    outlooks = [
        f"In {outlook.lead} min: wind {wording.kmh(outlook.wind)} from "
        f"{outlook.wind_from:.0f} deg, humidity {outlook.humidity:.0%}."
        for outlook in situation.forecast()
    ]
    turn, speed, _ = FORECAST_ERROR
    doubt = f"Typical error at 1 h: {math.degrees(turn):.0f} deg, and {speed:.0%} of the speed."
    return " ".join([*outlooks, doubt])


def inspect(situation: Situation, arguments: dict[str, Any]) -> str:
    """A place, or a unit, for when the briefing has no room to list each one."""
    with suppress(Refusal):
        _, units, _ = units_named(situation, arguments.get("target", arguments.get("unit")))
        said = wording.some([_unit(situation, unit) for unit in units], 2) + "."
        return said + _options(situation, units) if situation.task.decisions else said
    place = place_named(situation, arguments)
    facts = [f"{place.said}: {_land(situation, place.cell)}.", _fire(situation, place.cell)]
    if situation.task.decisions and (deadly := situation.state["outlook"][place.cell].danger):
        facts.append(f"Deadly fire is expected in {wording.minutes(deadly - situation.now)}.")
    if (number := situation.structure_at(place.cell)) is not None:
        facts.append(f"{structure(situation, number)}.")
    base = min(situation.metres(base, place.cell) for base in situation.state["bases"])
    return " ".join([*facts, f"Base is {wording.distance(base)} away."])


def _unit(situation: Situation, unit: int) -> str:
    where = situation.at(situation.units[unit].cell)
    return f"{situation.unit_name(unit)} at {where} ({fleet.status(situation, unit)})"


def _options(situation: Situation, units: list[int]) -> str:
    """Of one unit of those meant: a free one, if there is any."""
    unit = min(units, key=lambda unit: (bool(situation.hindrance(unit)), situation.is_busy(unit)))
    found = options(situation.incidents, 0, unit)
    distinct = {
        (MISSION_OF[action], job.post): places.option(action, job, situation.now)
        for action, job in reversed(found.items())
        if 0 < action < RECALL_ACTION
    }
    listed = "; ".join(reversed(distinct.values())) or "nothing now"
    return f" {situation.unit_name(unit)} could (minutes, and flames in m): {listed}."


def _land(situation: Situation, index: int) -> str:
    ground = situation.ground[index]
    if ground["flags"] & land.LAKE:
        return "open water"
    bed = situation.state["beds"][ground.bed]
    said = [_COVERS[bed.cover]]
    if ground["flags"] & land.BURNABLE:
        said[0] += f" (fuel model {bed.code})"
    if ground.canopy_percent:
        said.append(f"canopy {ground.canopy_percent}%")
    uphill = wording.point(wording.bearing(float(ground.rise_x), float(ground.rise_y)))
    said.append(f"slope {ground.slope_percent}% up to {uphill}" if ground.slope_percent else "flat")
    if ground["flags"] & land.ROAD:
        said.append("on a road")
    return ", ".join(said)


def _fire(situation: Situation, index: int) -> str:
    cell = situation.cells[index]
    if cell.state == physics.BURNED:
        return "Burning." if cell.burns_until > situation.now else "Burned out."
    said = ["Fire line is cut here."] if cell.state == physics.LINE else []
    for name, until in (("Water", cell.wet_until), ("Retardant", cell.retardant_until)):
        if until > situation.now:
            said.append(f"{name} lasts {wording.minutes(until - situation.now)} more.")
    if cell.state == physics.THREATENED:
        said.append(f"The front is here: {flames(situation, index)}.")
    elif len(situation.front):
        rows, columns = np.divmod(situation.front, situation.incidents.shape[1] + 2)
        row, column = divmod(index, situation.incidents.shape[1] + 2)
        nearest = np.hypot(rows - row, columns - column).argmin()
        away = wording.distance(situation.metres(index, situation.front[nearest]))
        way = wording.point(wording.bearing(columns[nearest] - column, rows[nearest] - row))
        (minutes,) = situation.minutes_to(np.array([index]))
        due = f"due in {wording.minutes(minutes)}" if minutes < THREAT_MINUTES else "hours off"
        said.append(f"The front is {away} {way}, {due}.")
    return " ".join(said)
