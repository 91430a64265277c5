"""The briefing's fires, homes and holding lines, when a step is a decision."""

import math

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
    groups = sorted((_group(situation, name) for name in names), key=lambda group: group[0])
    threatened = [words for soonest, words in groups if math.isfinite(soonest)][:most]
    quiet = [words for soonest, words in groups if not math.isfinite(soonest)]
    rest = [f"- not reached in the outlook: {', '.join(quiet)}"] if quiet else []
    return [said, *threatened, *rest]


def _group(situation: Situation, name: str) -> tuple[float, str]:
    """The minutes until fire is at a group of homes, and its line."""
    middle, houses = situation.target(name), situation.structures
    cells = houses["cell"]
    near = situation.metres_to(middle, cells) <= GUARD_REACH
    state, expected = situation.cells["state"][cells], situation.state["outlook"]["arrival"][cells]
    exposed = near & (houses["state"] == INTACT) & (expected > 0) & (state != BURNED)
    exposed &= state != LINE
    alight = int((near & (houses["state"] == ALIGHT)).sum())
    where = f"{name} {situation.at(middle)}"
    if not (alight or exposed.any()):
        return math.inf, where
    soonest = 0.0 if alight else float(expected[exposed].min()) - situation.now
    said = [f"{alight} ALIGHT"] if alight else []
    if exposed.any():
        first = wording.minutes(expected[exposed].min() - situation.now)
        said.append(f"{exposed.sum()} to burn, the first in {first}")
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
