"""Saying what the units are doing, and turning a dispatch or a recall into an `Order`."""

from typing import Any

from backburn.wildfire.fleet import state
from backburn.wildfire.fleet.orders import Order, can_recall
from backburn.wildfire.fleet.state import MISSION_NAMES, RECALL
from backburn.wildfire.fleet.tasking import DARK, RESTING, WINDY
from backburn.wildfire.text import places, wording
from backburn.wildfire.text.arguments import Place, Refusal, place_named, units_named
from backburn.wildfire.text.situation import Situation
from backburn.wildfire.text.vocabulary import MISSIONS, key
from backburn.wildfire.view.captions import SAYS

_PHASES = ("ready", "preparing", "en route", "working", "returning", "overrun")
_TIMERS = ("", "leaves in", "arrives in", "shift ends in", "ready in", "")
_GROUNDED = {WINDY: "grounded by wind", DARK: "grounded by night", RESTING: "resting"}
_USUAL_MISSIONS = {"structure": "protect", "ahead": "line"}


def phase(situation: Situation, unit: int) -> str:
    record = situation.units[unit]
    if record.phase == state.READY and not situation.sendable[unit]:
        hindrance = situation.hindrance(unit) if situation.task.decisions else WINDY
        return _GROUNDED.get(hindrance, "ready")
    if record.phase == state.RETURN and record.stranded:
        return "cut off from base"
    return _PHASES[record.phase]


def timer(situation: Situation, unit: int) -> float | None:
    """The minutes until a unit's phase should end, if it has an end."""
    record = situation.units[unit]
    if not _TIMERS[record.phase] or phase(situation, unit) == "cut off from base":
        return None
    return max(float(record.phase_ends), 0.0) - situation.now


def status(situation: Situation, unit: int) -> str:
    """Such as "en route to attack r4c7, arrives in 6 min"."""
    record, said = situation.units[unit], phase(situation, unit)
    if can_recall(record):
        job = f"{MISSION_NAMES[record.mission]} {situation.at(record.target)}"
        said += f", {job}" if record.phase == state.OPERATE else f" to {job}"
    if situation.task.decisions:
        return _with_report(situation, unit, said)
    if (left := timer(situation, unit)) is None:
        return said
    if left <= 0 and record.phase == state.TRAVEL:
        return f"{said}, seeking a way in"
    return f"{said}, {_TIMERS[record.phase]} {wording.minutes(left)}"


def _with_report(situation: Situation, unit: int, said: str) -> str:
    record, left = situation.units[unit], timer(situation, unit)
    if left is not None and left > 0 and record.phase != state.OPERATE:
        on_ground = record.role not in (state.HELICOPTER, state.TANKER) and not record.airborne
        packing = record.phase == state.TRAVEL and on_ground and record.activity != state.MOVING
        said += f", {'sets out in' if packing else _TIMERS[record.phase]} {wording.minutes(left)}"
    if record.phase == state.OPERATE and record.activity > state.MOVING:
        more = wording.minutes(record.due - situation.now)
        said += f", at {situation.at(record.goal)} for {more} more"
    if can_recall(record) and record.leave_by:
        said += f", {places.margin(record.leave_by - situation.now)}"
    is_at_it_again = record.report == state.NO_WORK and record.activity > state.MOVING
    has_news = state.AVAILABLE < record.report != state.IN_DANGER and not is_at_it_again
    if has_news and record.phase != state.READY:
        said += f"; it {SAYS[state.REPORTS[record.report - 1]]}"
    return said


def missions_of(situation: Situation, unit: int) -> list[str]:
    known = situation.resource(unit).missions
    return [name for bit, name in enumerate(MISSION_NAMES[:RECALL]) if known >> bit & 1]


def read_dispatch(
    situation: Situation, arguments: dict[str, Any]
) -> tuple[str, list[int], Place, int]:
    """The class, the units that may be meant, the place and the mission."""
    kind, units, _ = units_named(situation, arguments.get("unit"))
    place = place_named(situation, arguments)
    given = arguments.get("mission", _USUAL_MISSIONS.get(place.kind, "attack"))
    mission, able = MISSIONS.get(key(given)), missions_of(situation, units[0])
    if mission not in able:
        named = mission or wording.quoted(given if isinstance(given, str) else "?", 20)
        raise Refusal(f"{kind} has no mission {named}. Its missions are {', '.join(able)}.")
    return kind, units, place, MISSION_NAMES.index(mission)


def dispatch(situation: Situation, arguments: dict[str, Any]) -> tuple[Order, str]:
    """Of a class, the ready unit whose base is nearest goes, as in the tactical view."""
    if key(arguments.get("mission")) == "recall":
        return recall(situation, arguments)
    _, units, place, mission = read_dispatch(situation, arguments)
    ready = [unit for unit in units if situation.sendable[unit]]
    if not ready:
        raise Refusal(f"{_why_not_ready(situation, units)} {_ready_instead(situation)}")
    unit = min(ready, key=lambda unit: situation.metres(situation.units[unit].home, place.cell))
    leaves = wording.minutes(situation.resource(unit).prepare_minutes)
    job = f"{MISSION_NAMES[mission]} {place.said}"
    return Order(
        unit, mission, place.cell
    ), f"Sent {situation.unit_name(unit)}: {job}. It leaves in {leaves}."


def _why_not_ready(situation: Situation, units: list[int]) -> str:
    def remoteness(unit: int) -> tuple[bool, bool, float]:
        now = situation.units[unit].phase
        return now != state.READY, now != state.RETURN, situation.units[unit].phase_ends

    unit = min(units, key=remoteness)
    name, record = situation.unit_name(unit), situation.units[unit]
    if record.phase == state.READY:
        strongest = wording.kmh(situation.resource(unit).strongest_wind)
        return f"{name} cannot be sent in wind over {strongest}. Wait for it to ease."
    said = f"{name} is not ready: {status(situation, unit)}."
    if len(units) > 1:
        said = f"no {situation.incidents.unit_names[unit]} is ready; {name} is "
        said += f"{status(situation, unit)}."
    return f"{said} Wait for it, or recall it first." if can_recall(record) else said


def _ready_instead(situation: Situation) -> str:
    kinds = situation.incidents.unit_names
    ready = dict.fromkeys(kind for unit, kind in enumerate(kinds) if situation.sendable[unit])
    return f"Ready now: {', '.join(ready)}." if ready else "No unit is ready, so wait."


def recall(situation: Situation, arguments: dict[str, Any]) -> tuple[Order, str]:
    kind, units, particular = units_named(situation, arguments.get("unit"))
    kinds = situation.incidents.unit_names
    out = [unit for unit, record in enumerate(situation.units) if can_recall(record)]
    if not set(units) & set(out):
        why = f"no {kind} is on a mission"
        if len(units) == 1:
            why = f"{situation.unit_name(units[0])} is {phase(situation, units[0])}"
        others = ", ".join(dict.fromkeys(kinds[unit] for unit in out))
        raise Refusal(f"{why}. " + (f"You can recall: {others}." if out else "No unit is out."))
    unit = units[0]
    if not particular:
        incidents = situation.incidents
        unit = incidents.order_for(0, incidents.action_names.index(f"{kind} recall")).unit
    return Order(unit, RECALL, 0), f"Recalled {situation.unit_name(unit)}."
