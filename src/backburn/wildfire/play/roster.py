"""The column of the fleet: a card for each unit, what the chosen one is good for, the forecast."""

import math

from PIL import Image

from backburn.wildfire.fleet.duty import ALARM_MARGIN
from backburn.wildfire.fleet.state import ATTACK
from backburn.wildfire.play import layout, widgets
from backburn.wildfire.play.desk import Desk
from backburn.wildfire.play.game import Game
from backburn.wildfire.task.snapshot import Snapshot
from backburn.wildfire.view import captions, colours
from backburn.wildfire.view.canvas import Box
from backburn.wildfire.view.icons import badge, fitted, icon, stamp, width_of, write

_STRENGTHS = {
    "crew": "Cuts line by hand, slowly, on almost any ground.",
    "engine": "Wets the fire's edge. Quick on roads, and slow off them.",
    "helicopter": "Drops water, soonest near a lake.",
    "tanker": "Lays one long strip of costly retardant.",
    "dozer": "Cuts line fast, above all in grass.",
    "smokejumpers": "A small crew that flies in, and is slow to fetch.",
}
_HOW_TO_PLAY = (
    "Stop the fire, and spend less than you save. Pick a unit, then click the map. "
    "Start at the back of the fire and work up its sides. {}"
)
_OF_ORDERS = ("Each order takes a minute.", "You can redirect any unit.")
_AT_WORK = {
    "attack": "attacking",
    "protect": "protecting",
    "line": "laying line",
    "burn out": "burning out",
}
_STUCK = {"too_hot": "too hot", "no_work": "idle", "cut_off": "cut off"}
_COLOURS = {"ready": colours.SAFE, "idle": colours.SAFE} | dict.fromkeys(
    ("grounded", "overrun", "in danger", "too hot", "cut off"), colours.DANGER
)
_FORECAST_LEADS = {60: "In 1 hour", 120: "In 2 hours"}


def add_roster(image: Image.Image, game: Game, desk: Desk, scene: Snapshot) -> None:
    write(image, (layout.LEFT, 23), "Your fleet", 17)
    ready = f"{sum(unit.phase == 'ready' for unit in scene.units)} of {len(scene.units)} ready"
    write(image, (layout.RIGHT, 24), ready, 13, colours.FAINT_TEXT, to_the_left=True)
    for number, box in enumerate(layout.cards(len(scene.units))):
        widgets.tile(image, box, desk.pointer, chosen=number == desk.unit)
        _add_card(image, box, game, scene, number)

    how = _HOW_TO_PLAY.format(_OF_ORDERS[game.env.task.decisions])
    brief = how if desk.unit is None else _brief(game, scene, desk.unit)
    for row, line in enumerate(widgets.wrapped(brief, layout.RIGHT - layout.LEFT, 12)):
        write(image, (layout.LEFT, layout.BRIEF_TOP + 16 * row), line, 12, colours.FAINT_TEXT)
    for row, (lead, when) in enumerate(_FORECAST_LEADS.items()):
        y = layout.FORECAST_TOP + 20 * row
        write(image, (layout.LEFT, y), when, 13, colours.FAINT_TEXT)
        write(image, (layout.RIGHT, y), f"wind {game.forecast(lead)}", to_the_left=True)


def _add_card(image: Image.Image, box: Box, game: Game, scene: Snapshot, number: int) -> None:
    label, unit, doing = game.labels[number], scene.units[number], _doing(game, scene, number)
    left, top, right, bottom = box
    y, colour = (
        (top + bottom) / 2,
        _COLOURS.get(doing, colours.FLAME if unit.phase == "operate" else colours.FAINT_TEXT),
    )
    size = min(bottom - top - 6, 32 if right - left > 200 else 22)
    stamp(
        image,
        icon(badge(scene.classes, unit.kind), size, unit.phase == "lost"),
        (left + 5 + size / 2, y),
    )
    if right - left > 200:
        room = right - left - size - 24 - width_of(doing, 12)
        write(image, (left + size + 12, y), fitted(label, room, 14), 14)
        write(image, (right - 8, y), doing, 12, colour, to_the_left=True)
    elif right - left > 100:
        write(image, (left + size + 8, y - 6), fitted(label, right - left - size - 8, 11), 11)
        write(image, (left + size + 8, y + 7), doing, 10, colour)
    else:
        image.paste(colour, (left + 4, bottom - 2, right - 3, bottom + 1))


def _doing(game: Game, scene: Snapshot, number: int) -> str:
    unit = scene.units[number]
    if unit.phase == "ready" and game.why_not(number, ATTACK):
        return (
            "resting" if game.incidents.memory.own["units"]["must_rest"][0, number] else "grounded"
        )
    if unit.margin < ALARM_MARGIN:
        return "in danger"
    if unit.report in _STUCK and unit.phase != "return":
        return _STUCK[unit.report]
    if unit.phase == "operate":
        return _AT_WORK[unit.mission]
    timed = unit.phase in ("prepare", "travel", "return") and 0 < unit.minutes_left < math.inf
    doing = captions.DOING[unit.phase]
    return f"{doing} {math.ceil(unit.minutes_left)} min" if timed else doing


def _brief(game: Game, scene: Snapshot, number: int) -> str:
    unit = scene.units[number]
    row = scene.classes[unit.kind]
    call_out = f"${row.dollars_per_call:,.0f} and " if row.dollars_per_call else ""
    return (
        f"{game.labels[number]}: {_doing(game, scene, number)}. {_STRENGTHS[row.like]} "
        f"For flames under {row.tallest_flame:g} m. "
        f"Leaves in {row.prepare_minutes:g} min, "
        f"and costs {call_out}${row.dollars_per_hour:,.0f} an hour."
    )
