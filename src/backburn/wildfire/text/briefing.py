"""The observation: an incident briefing that gives up detail until it fits."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from backburn.wildfire.fleet.orders import can_recall
from backburn.wildfire.fleet.state import ATTACK
from backburn.wildfire.physics.state import LOST
from backburn.wildfire.task.score import Score
from backburn.wildfire.task.snapshot import Window, snapshot
from backburn.wildfire.task.state import AHEAD, TARGET_NAMES
from backburn.wildfire.task.survey import THREAT_MINUTES
from backburn.wildfire.text import fleet, inspection, outlook, places, wording
from backburn.wildfire.text.situation import Situation
from backburn.wildfire.view.text import characters, meanings

MOST_TOKENS, MOST_TOKENS_WITH_DECISIONS = 1200, 2000
_MARGIN = 2  # cells of the map beside the fire, one each way


class Reply(NamedTuple):
    text: str
    kind: str  # one of _KINDS


class _Detail(NamedTuple):
    across: int  # characters of the map
    structures: int
    units: int  # 2: a line each; 1: phases and timers; 0: counts
    news: int  # sentences


_DETAILS = (
    _Detail(14, 5, 2, 20),
    _Detail(12, 4, 2, 12),
    _Detail(12, 4, 1, 10),
    _Detail(9, 3, 1, 8),
    _Detail(7, 2, 1, 6),
    _Detail(5, 2, 1, 4),
    _Detail(7, 2, 0, 6),
    _Detail(5, 2, 0, 4),
)
_REPLY_TOKENS = (40, 320)  # the least and the most for which the rest gives up detail
_KINDS = ("refused", "look", "done")  # of reply, in the order in which they get room


def write(
    situation: Situation,
    news: list[str],
    replies: Sequence[Reply],
    turn: str,
    score: Score | None = None,
) -> str:
    opening = [_title(situation, turn)]
    decisions = situation.task.decisions
    opening += [] if score is None else [_verdict(situation, score)]
    fire = [*outlook.fires(situation), *outlook.holds(situation)] if decisions else _fire(situation)
    fixed, structures = [*fire, *_weather(situation)], outlook.homes if decisions else _structures
    most_tokens = MOST_TOKENS_WITH_DECISIONS if decisions else MOST_TOKENS
    needed = sum(wording.tokens(reply.text) + 5 for reply in replies if reply.kind != "done")
    owed = min(_REPLY_TOKENS[0] + needed, _REPLY_TOKENS[1] + (most_tokens - MOST_TOKENS) // 2)
    if decisions:  # a unit's orders can take more room than there is, and they were asked for
        looks = sum(wording.tokens(reply.text) + 5 for reply in replies if reply.kind == "look")
        most_tokens, owed = (
            most_tokens + looks,
            min(owed, _REPLY_TOKENS[0] + needed - looks) + looks,
        )
    for detail in _DETAILS:
        rest = [
            *(["NEWS: " + " ".join(news[: detail.news])] if news else []),
            *fixed,
            *structures(situation, detail.structures),
            *_units(situation, detail.units),
            *_map(situation, detail.across),
        ]
        room = most_tokens - wording.tokens("\n".join([*opening, *rest, ""]))
        if room >= owed:
            break
    return "\n".join([*opening, *_replies(replies, room), *rest])


def _title(situation: Situation, turn: str) -> str:
    name = situation.incidents.name
    hour, minute = divmod(int(situation.state["day"].clock + situation.now) % 1440, 60)
    title = f"INCIDENT {wording.quoted(name) + ' ' if name else ''}at {hour:02}:{minute:02}, "
    title += "night, " * bool(situation.state["fleet"].is_dark)
    title += f"minute {situation.minute} of {situation.limit}, {turn}"
    if situation.over:
        ending = "the fire has stopped" if situation.outcome.terminated else "time is up"
        title += f"\nThe incident is over: {ending}."
    return title


def _verdict(situation: Situation, score: Score) -> str:
    return (
        f"Your score is {score.score:.2f}. By {situation.task.horizon_minutes:.0f} min past the "
        f"limit the loss is {places.dollars(score.loss)}, against "
        f"{places.dollars(score.twin_loss)} with no response."
    )


def _replies(replies: Sequence[Reply], room: int) -> list[str]:
    """Refusals and answers take the room first, as the rest shows in the state of the units."""
    if not replies:
        return []
    lines = [f"{number}. {reply.text}" for number, reply in enumerate(replies, start=1)]
    heading = "YOUR LAST CALLS"
    if wording.tokens("\n".join([heading, *lines])) <= room:
        return [heading, *lines]
    refused = sum(reply.kind == "refused" for reply in replies)
    heading += f": {len(replies)} in all, {refused} refused; not all are shown."
    room -= wording.tokens(heading)
    shown: dict[str, int] = {}
    for number in sorted(range(len(replies)), key=lambda n: _KINDS.index(replies[n].kind)):
        cost = wording.tokens(lines[number]) + 1
        if cost <= room and replies[number].text not in shown:
            shown[replies[number].text], room = number, room - cost
    return [heading, *(lines[number] for number in sorted(shown.values()))]


def _fire(situation: Situation) -> list[str]:
    survey, outcome = situation.state["survey"], situation.outcome
    said = f"FIRE: {outcome.area_burned:,.1f} ha burned"
    if not len(situation.front):
        return [f"{said}, no live front."]
    said += f", {wording.distance(len(situation.front) * situation.cell_size)} of open front"
    if survey.live_cells:
        said += f", heading {wording.point(wording.bearing(survey.heading_x, survey.heading_y))}"
    if situation.fire.edge_cells:
        said += ", ESCAPED over the map's edge"
    elif survey.minutes_to_edge < THREAT_MINUTES:
        said += f", at the map's edge in {wording.minutes(survey.minutes_to_edge)}"
    parts = {name: index for name in TARGET_NAMES[:AHEAD] if (index := situation.target(name))}
    assigned = [
        # A tie goes to the later part, as in the features.
        min(reversed(parts), key=lambda name: situation.metres(parts[name], unit.target))
        for unit in situation.units
        if parts and can_recall(unit) and unit.mission == ATTACK
    ]
    lines = [f"{said}."]
    for name, index in parts.items():
        count = assigned.count(name)
        units = f", {count} unit{'s' * (count > 1)} assigned" if count else ""
        lines.append(
            f"- {name} {situation.at(index)}: {inspection.flames(situation, index)}{units}"
        )
    if index := situation.target("ahead"):
        minutes = situation.state["targets"][AHEAD].minutes
        due = f"in {wording.minutes(minutes)}" if minutes < THREAT_MINUTES else "hours off"
        lines.append(f"- ahead {situation.at(index)}: unburned, head {due}")
    return lines


def _weather(situation: Situation) -> list[str]:
    air = situation.air
    height = "midflame wind" if situation.state["day"].midflame else "wind"
    outlooks = (
        f"in {told.lead} min {wording.wind(told.wind, told.wind_from)}"
        for told in situation.forecast()
    )
    return [
        f"WEATHER: {height} {wording.wind(air.wind, situation.wind_from)} "
        f"({situation.wind_from:.0f} deg), {air.temperature:.0f} C, humidity {air.humidity:.0%}, "
        f"fine fuel moisture {air.fine.shade:.0%}{', rain' * bool(air.rain > 0)}.",
        f"Forecast wind: {'; '.join(outlooks)}.",
    ]


def _structures(situation: Situation, most: int) -> list[str]:
    if not len(situation.structures):
        return ["STRUCTURES: none."]
    states = situation.structures["state"]
    said = (
        f"STRUCTURES: {len(states):,} in all, {(states == LOST).sum():,} lost, "
        f"{situation.fire.alight_count:,} alight, {np.isfinite(situation.impact).sum():,} "
        f"within {THREAT_MINUTES / 60:.0f} h of the fire if it is not stopped."
    )
    return [said, *(f"- {inspection.structure(situation, n)}" for n in situation.threatened(most))]


def _units(situation: Situation, detail: int) -> list[str]:
    kinds = situation.incidents.unit_names
    if not kinds:
        return ["UNITS: none."]
    bases = wording.some([situation.at(base) for base in situation.state["bases"]], 2)
    said = f"UNITS: ${situation.outcome.cost:,.0f} spent, base {bases}."
    if detail == 2:
        alike = groupby(range(len(kinds)), lambda u: (kinds[u], fleet.status(situation, u)))
        return [said, *(f"- {k} {_numbers(situation, list(u))}: {s}" for (k, s), u in alike)]
    timer = "each one's phase ends" if detail else "the first one's phase ends; inspect for more"
    lines = [f"{said} In brackets, minutes until {timer}."]
    for kind in dict.fromkeys(kinds):
        phases: dict[str, list[int]] = {}
        for unit in situation.of_class(kind):
            phases.setdefault(fleet.phase(situation, unit), []).append(unit)
        groups = (_group(situation, phase, units, detail) for phase, units in phases.items())
        lines.append(f"- {kind}: {'; '.join(groups)}")
    return lines


def _numbers(situation: Situation, units: list[int]) -> str:
    first, last = (situation.unit_name(units[end]).split()[1] for end in (0, -1))
    return first if first == last else f"{first} to {last}"


def _group(situation: Situation, phase: str, units: list[int], detail: int) -> str:
    def bracket(left: float | None) -> str:
        return "" if left is None else f"({wording.minutes(left).split()[0]})"

    timers = [fleet.timer(situation, unit) for unit in units]
    if not detail:
        soonest = min((left for left in timers if left is not None), default=None)
        return f"{len(units)} {phase}{bracket(soonest)}"
    each = (_numbers(situation, [u]) + bracket(left) for u, left in zip(units, timers, strict=True))
    return f"{phase} #{','.join(each)}"


def _map(situation: Situation, across: int) -> list[str]:
    rows, columns = window = _window(situation, across)
    grid = characters(snapshot(situation.incidents, 0, window, all_structures=False))
    grid[grid == " "] = "?"
    shown = set(grid.flat)
    marks = meanings(situation.task.classes)
    legend = " ".join(f"{mark} {word}" for mark, word in marks.items() if mark in shown)
    scale = f"{rows.step} by {rows.step} cells" if rows.step > 1 else "a cell"
    numbers = " ".join(map(str, range(columns.start, columns.stop, columns.step)))
    return [
        f"MAP: north up, c{columns.start} to c{columns.stop - 1} left to right; "
        f"a mark is {scale} of {situation.cell_size:.4g} m.",
        *[f"Columns: {numbers}"] * situation.task.decisions,
        *(f"r{rows.start + n * rows.step} {' '.join(row)}" for n, row in enumerate(grid)),
        f"Key: {legend}{' ? unmapped' * ('?' in shown)}",
    ]


def _window(situation: Situation, across: int) -> Window:
    """All of the fire at the finest scale that fits, with the spare room ahead of it."""
    box, incidents = situation.fire.extent, situation.incidents
    targets = (situation.target(name) for name in TARGET_NAMES[:AHEAD])
    cells = [incidents.place(index) for index in targets if index]
    if box.top <= box.bottom:
        cells += [(int(box.top), int(box.left)), (int(box.bottom), int(box.right))]
    ends = [(min(axis), max(axis)) for axis in zip(*(cells or [(0, 0)]), strict=True)]
    sides = zip(ends, incidents.shape, strict=True)
    step = math.ceil(max(min(b - a + 1 + _MARGIN, size) for (a, b), size in sides) / across)
    ahead, side, spans = situation.target("ahead"), across * step, []
    for axis, ((first, last), size) in enumerate(zip(ends, incidents.shape, strict=True)):
        toward = incidents.place(ahead)[axis] if ahead else first
        centred = (min(first, toward) + max(last, toward) + 1 - side) // 2
        start = max(min(max(centred, last + 2 - side), first - 1, size - side), 0)
        spans.append(slice(start, min(start + side, size), step))
    return spans[0], spans[1]
