"""The briefing's fires, homes and holding lines, when a step is a decision."""

import math

import numpy as np

from backburn.wildfire.fleet.ground import GUARD_REACH
from backburn.wildfire.fleet.orders import can_recall
from backburn.wildfire.physics.state import ALIGHT, BURNED, INTACT, LINE, LOST
from backburn.wildfire.task.command.menu import (
    FIRE_NAMES,
    FIRST_HOMES,
    FIRST_ROAD,
    PARTS,
    PLACE_NAMES,
)
from backburn.wildfire.text import inspection, places, wording
from backburn.wildfire.text.situation import Situation

_MOST_STRAYS = 3


def fires(situation: Situation) -> list[str]:
    said = f"FIRE: {situation.outcome.area_burned:,.1f} ha burned"
    said += ", ESCAPED over the map's edge" * bool(situation.fire.edge_cells)
    storm = min(situation.task.lightning_minutes, situation.limit) - situation.minute
    if situation.task.lightning and storm > 0:
        said += f", lightning for {wording.minutes(storm)} more"
    lines = [f"{said}{', no live front' * (not len(situation.front))}."]
    blazes = situation.state["blazes"]
    for number in blazes["cells"].nonzero()[0].tolist():
        blaze = blazes[number]
        heading = wording.point(wording.bearing(blaze.heading_x, blaze.heading_y))
        parts: dict[int, str] = {}  # on a small fire, several are one cell
        for name in PLACE_NAMES[number * PARTS : (number + 1) * PARTS]:
            parts.setdefault(situation.target(name), name)
        parts.pop(0, None)
        lines.append(
            f"- {FIRE_NAMES[number]}, {wording.distance(blaze.cells * situation.cell_size)} of "
            f"front heading {heading}, threatens {places.dollars(blaze.worth)}: "
            + "; ".join(_part(situation, name, index) for index, name in parts.items())
        )
    return lines


def _part(situation: Situation, name: str, index: int) -> str:
    flames = inspection.flames(situation, index)
    return f"{name} {situation.at(index)} {flames}{_danger(situation, index)}"


def _danger(situation: Situation, index: int) -> str:
    minute = situation.state["outlook"][index].danger
    return f", deadly in {wording.minutes(minute - situation.now)}" if minute else ""


def homes(situation: Situation, most: int) -> list[str]:
    states = situation.structures["state"]
    if not len(states):
        return ["STRUCTURES: none."]
    said = f"STRUCTURES: {len(states):,} in all, {(states == LOST).sum():,} lost, "
    said += f"{situation.fire.alight_count:,} alight."
    names = [name for name in PLACE_NAMES[FIRST_HOMES:FIRST_ROAD] if situation.target(name)]
    minutes, cells = _minutes_to_fire(situation), situation.structures["cell"]
    groups, ungrouped = {}, minutes.copy()
    for name in names:
        near = situation.metres_to(situation.target(name), cells) <= GUARD_REACH
        groups[name] = _group(situation, name, np.where(near, minutes, math.inf))
        ungrouped[near] = math.inf
    names.sort(key=lambda name: groups[name][0])
    reached = [name for name in names if math.isfinite(groups[name][0])]
    lines = [said, *(groups[name][1] for name in reached[:most]), *_strays(situation, ungrouped)]
    for heading, listed in (
        ("reached later", reached[most:]),
        ("not reached", names[len(reached) :]),
    ):
        if listed:
            where = (f"{name} {situation.at(situation.target(name))}" for name in listed)
            lines.append(f"- {heading} in the outlook: {', '.join(where)}")
    return lines


def _minutes_to_fire(situation: Situation) -> np.ndarray:
    """For each structure: 0 if it is alight, and infinity if the outlook spares it."""
    cells, states = situation.structures["cell"], situation.structures["state"]
    expected = situation.state["outlook"]["arrival"][cells]
    exposed = (states == INTACT) & (expected > 0) & (situation.cells["state"][cells] != BURNED)
    minutes = np.where(exposed, (expected - situation.now).clip(0), math.inf)
    return np.where(states == ALIGHT, 0.0, minutes)


def _strays(situation: Situation, minutes: np.ndarray) -> list[str]:
    """Those at risk that a unit sent to a group would not reach."""
    houses, count, said = situation.structures, int(np.isfinite(minutes).sum()), []
    for n in minutes.argsort(kind="stable")[: min(count, _MOST_STRAYS)]:
        when = "ALIGHT" if houses["state"][n] == ALIGHT else f"in {wording.minutes(minutes[n])}"
        said.append(f"S{n + 1} {situation.at(houses['cell'][n])} {when}")
    more = f", and {count - len(said):,} more" * (count > len(said))
    return [f"- to burn, outside any group: {', '.join(said)}{more}"] if said else []


def _group(situation: Situation, name: str, minutes: np.ndarray) -> tuple[float, str]:
    """The minutes until fire is at a group of homes, and its line."""
    middle, houses = situation.target(name), situation.structures
    at_risk, where = np.isfinite(minutes), f"{name} {situation.at(middle)}"
    if not at_risk.any():
        return math.inf, ""
    soonest, exposed = float(minutes[at_risk].min()), at_risk & (houses["state"] == INTACT)
    alight = int(at_risk.sum() - exposed.sum())
    said = [f"{alight} ALIGHT"] if alight else []
    if exposed.any():
        cleared = int((exposed & (situation.cells["state"][houses["cell"]] == LINE)).sum())
        despite = f" ({cleared} cleared, which tall flames may cross)" * bool(cleared)
        first = wording.minutes(minutes[exposed].min())
        said.append(f"{exposed.sum()} to burn{despite}, the first in {first}")
    guards = sum(
        can_recall(unit) and situation.metres(unit.target, middle) <= GUARD_REACH
        for unit in situation.units
    )
    assigned = f", {guards} assigned" * bool(guards)
    return soonest, f"- {where}: {', '.join(said)}{_danger(situation, middle)}{assigned}"


def holds(situation: Situation) -> list[str]:
    said = []
    for name in PLACE_NAMES[FIRST_ROAD:]:
        if index := situation.target(name):
            minute = situation.state["outlook"][index].arrival
            crossed = f" (crossed in {wording.minutes(minute - situation.now)})" if minute else ""
            said.append(f"{name} {situation.at(index)}{crossed}")
    return [f"TO HOLD AT: {', '.join(said)}."] if said else []
