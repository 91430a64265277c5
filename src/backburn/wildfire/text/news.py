"""What happened since the last turn, and what is worth ending a wait for."""

import copy
from collections import Counter
from collections.abc import Mapping

import numpy as np

from backburn.wildfire.fleet import state as fleet
from backburn.wildfire.physics.state import ALIGHT, INTACT, LOST
from backburn.wildfire.task.state import STRUCTURE_1
from backburn.wildfire.text import wording
from backburn.wildfire.text.situation import Situation

WARNING_MINUTES = 60.0  # to impact, at which a structure is reported
WIND_TURN, WIND_CHANGE, LIGHT_WIND = 30.0, 2.5, 1.5  # degrees, m/s, m/s
QUIET_MINUTES = 20  # before one kind of trouble is urgent again; a large fire has it every minute

# The gravest come first.
_OVERRUN, _LOST, _CAUGHT, _NEAR = "Overrun", "Lost", "Caught fire", "Newly threatened"
_READY, _SAVED, _ARRIVED, _LEFT = "Now ready", "Put out", "Began work", "Turned for home"
_OF_REPORTS = {
    fleet.IN_DANGER: "IN DANGER",
    fleet.CUT_OFF: "Cut off",
    fleet.TOO_HOT: "Facing flames too tall",
    fleet.NO_WORK: "Out of work",
}
_GRAVE = (_OVERRUN, *_OF_REPORTS.values(), _LOST, _CAUGHT, _NEAR, _READY)
_HEADINGS = (*_GRAVE, _SAVED, _ARRIVED, _LEFT)
_OF_UNITS = {fleet.OVERRUN: _OVERRUN, fleet.OPERATE: _ARRIVED, fleet.RETURN: _LEFT}
_OF_STRUCTURES = {LOST: _LOST, ALIGHT: _CAUGHT, INTACT: _SAVED}
_COUNTED = {
    "spot_fire": "New spot fires",
    "new_fire": "Fires started by lightning",
    "breach": "Places where flames crossed a line or road",
    "drop": "Air drops",
    "backfire": "Backfires lit",
    "route_blocked": "Times a unit found no route",
}


class Lookout:
    """Watches each minute. What it calls urgent does not depend on where turns begin and end."""

    def __init__(self, situation: Situation) -> None:
        self._phases = situation.units["phase"].tolist()
        self._sendable, self._reports = situation.sendable, situation.units["report"].tolist()
        self._states = situation.structures["state"].copy()
        self._wind = float(situation.air.wind), situation.wind_from
        self._warned = _near_fire(situation)
        self._quiet_until: dict[str, int] = {}
        self._begin(situation)

    def _begin(self, situation: Situation) -> None:
        self._since, self._area = situation.minute, float(situation.outcome.area_burned)
        self._named: dict[str, dict[str, None]] = {}
        self._counts: Counter[str] = Counter()
        self._old_wind: str | None = None

    def copy(self) -> "Lookout":
        return copy.deepcopy(self)

    def watch(self, situation: Situation, events: Mapping[str, int]) -> bool:
        """Take note of the minute that has passed. Returns whether anything in it was urgent."""
        self._counts.update(events)
        seen = self._units(situation) + self._structures(situation)
        for heading, name in seen:
            self._named.setdefault(heading, {})[name] = None
        headings = {heading for heading, _ in seen}
        troubles = headings & {_CAUGHT, _NEAR} | {e for e in ("spot_fire", "escaped") if events[e]}
        fresh = [kind for kind in troubles if situation.minute >= self._quiet_until.get(kind, 0)]
        self._quiet_until |= dict.fromkeys(fresh, situation.minute + QUIET_MINUTES)
        urgent = self._has_wind_shifted(situation) or bool(fresh or headings & {_READY, _OVERRUN})
        return urgent or (situation.task.decisions and situation.state["desk"].asked >= 0)

    def _units(self, situation: Situation) -> list[tuple[str, str]]:
        seen = []
        phases = situation.units["phase"].tolist()
        for unit, phase in enumerate(phases):
            if situation.sendable[unit] and not self._sendable[unit]:
                seen.append((_READY, situation.unit_name(unit)))
            elif phase != self._phases[unit] and phase in _OF_UNITS:
                seen.append((_OF_UNITS[phase], situation.unit_name(unit)))
        reports = situation.units["report"].tolist()
        for unit, report in enumerate(reports):
            if report in _OF_REPORTS and report != self._reports[unit]:
                seen.append((_OF_REPORTS[report], situation.unit_name(unit)))
        self._phases, self._sendable, self._reports = phases, situation.sendable, reports
        return seen

    def _structures(self, situation: Situation) -> list[tuple[str, str]]:
        states, near = situation.structures["state"], _near_fire(situation)
        changed = np.flatnonzero(states != self._states).tolist()
        seen = [(_OF_STRUCTURES[states[structure]], f"S{structure + 1}") for structure in changed]
        seen += [(_NEAR, f"S{structure + 1}") for structure in sorted(near - self._warned)]
        self._states[:] = states
        self._warned |= near
        return seen

    def _has_wind_shifted(self, situation: Situation) -> bool:
        """Since the last shift that was reported, so that a slow veer is caught too."""
        (was, was_from), speed = self._wind, float(situation.air.wind)
        turn = abs((situation.wind_from - was_from + 180) % 360 - 180)
        if abs(speed - was) < WIND_CHANGE and (turn < WIND_TURN or speed < LIGHT_WIND):
            return False
        self._old_wind = self._old_wind or f"{wording.wind(was, was_from)} ({was_from:.0f} deg)"
        self._wind = speed, situation.wind_from
        return True

    def report(self, situation: Situation) -> list[str]:
        """Sentences on all since the last report, the gravest first."""
        if situation.minute == self._since:
            return []
        grown = situation.outcome.area_burned - self._area
        said = [f"In {situation.minute - self._since} min {grown:,.1f} ha more burned."]
        if self._counts["escaped"]:
            said.append("It reached the edge of the map.")
        if self._old_wind:
            said.append(f"The wind shifted; it was {self._old_wind}.")
        named = [h for h in _HEADINGS if h in self._named]
        lists = [f"{h}: {wording.some(list(self._named[h]), 3)}." for h in named]
        counts = [
            f"{words}: {self._counts[e]}." for e, words in _COUNTED.items() if self._counts[e]
        ]
        if situation.task.decisions and situation.state["desk"].asked >= 0:
            asking = map(situation.unit_name, np.flatnonzero(situation.units["asks"]).tolist())
            counts.insert(0, f"Time to review: {wording.some(list(asking), 3)}.")
        grave = sum(heading in _GRAVE for heading in named)
        self._begin(situation)
        return said + lists[:grave] + counts + lists[grave:]


def _near_fire(situation: Situation) -> set[int]:
    return {
        situation.structure_at(target.cell) or 0
        for target in situation.state["targets"][STRUCTURE_1:]
        if target.cell and not target.alight and target.minutes < WARNING_MINUTES
    }
