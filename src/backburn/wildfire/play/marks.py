"""What lies over the map: the aim, the hint, the legend, the news and a line of guidance."""

from PIL import Image, ImageDraw

from backburn.wildfire.fleet.orders import Order
from backburn.wildfire.fleet.state import MISSION_NAMES, RECALL
from backburn.wildfire.land.landscape import Cell
from backburn.wildfire.play import layout, widgets
from backburn.wildfire.play.desk import Desk
from backburn.wildfire.play.game import Game
from backburn.wildfire.task.snapshot import Snapshot
from backburn.wildfire.view import colours, overlays
from backburn.wildfire.view.canvas import Point
from backburn.wildfire.view.colours import Colour
from backburn.wildfire.view.icons import badge, icon, stamp, width_of, write

_NEWS_MINUTES, _MOST_NEWS = 12, 4
_PROMPTS = {
    "attack": "click the edge of the fire that it should work along",
    "protect": "click the structures that it should defend",
    "line": "click where it should lay a line across the fire's way",
    "burn out": "click where it should build a line and light a backfire",
}
_LEFT, _, _RIGHT, _BOTTOM = layout.MAP
_UNDER_BANNER = 50


def add_marks(image: Image.Image, game: Game, desk: Desk, scene: Snapshot, adviser: str) -> None:
    for unit in scene.units:
        if unit.phase in ("prepare", "travel") and scene.position(unit.target):
            _ring(
                image,
                layout.point_of(scene, unit.target),
                7,
                badge(scene.classes, unit.kind).colour,
                colours.WHITE,
            )
    if desk.unit is not None and scene.position(scene.units[desk.unit].cell):
        _ring(image, layout.point_of(scene, scene.units[desk.unit].cell), 21, colours.FLAME)
    if desk.hint is not None and desk.hint.unit >= 0:
        _add_hint(image, game, desk.hint, scene)
    _add_news(image, game)
    if (cell := layout.cell_at(scene, desk.pointer)) is not None:
        _add_pointer(image, game, desk, scene, cell)
    if guidance := _guidance(game, desk, scene, adviser):
        words, colour = guidance
        middle, half = (_LEFT + _RIGHT) / 2, width_of(words, 15) / 2 + 14
        widgets.plate(image, (middle - half, 10, middle + half, 42), colour)
        widgets.centred(image, (middle, 26), words, 15, colour)


def add_legend(image: Image.Image, overlay: overlays.Overlay) -> None:
    widest = max(width_of(overlay.title), *(width_of(key, 12) + 22 for _, key in overlay.legend))
    left, top = _RIGHT - widest - 30, _UNDER_BANNER
    widgets.plate(image, (left, top, _RIGHT - 10, top + 34 + 19 * len(overlay.legend)))
    write(image, (left + 10, top + 16), overlay.title)
    for row, (colour, label) in enumerate(overlay.legend):
        y = top + 38 + 19 * row
        ImageDraw.Draw(image).rounded_rectangle((left + 10, y - 6, left + 24, y + 6), 2, colour)
        write(image, (left + 32, y), label, 12)


def _guidance(game: Game, desk: Desk, scene: Snapshot, adviser: str) -> tuple[str, Colour] | None:
    if desk.refusal:
        return desk.refusal, colours.DANGER
    if desk.wants_hint:
        return f"The {adviser} is thinking…", widgets.HINT
    if desk.hint is not None:
        unit, mission, _ = desk.hint
        advice = f"{game.labels[unit]}, {MISSION_NAMES[mission]}" if unit >= 0 else "wait"
        return f"The {adviser} says: {advice}. Enter follows it", widgets.HINT
    if desk.unit is not None and game.can_send(desk.unit):
        return f"{game.labels[desk.unit]}: {_PROMPTS[MISSION_NAMES[desk.mission]]}", colours.TEXT
    if desk.paused:
        return "Paused. Give your orders, and press Space", colours.TEXT
    return None


def _add_hint(image: Image.Image, game: Game, hint: Order, scene: Snapshot) -> None:
    unit = scene.units[hint.unit]
    cell = unit.cell if hint.mission == RECALL else game.incidents.place(hint.target)
    if scene.position(cell):
        x, y = layout.point_of(scene, cell)
        _ring(image, (x, y), 20, widgets.HINT)
        stamp(image, icon(badge(scene.classes, unit.kind), 24), (x + 20, y - 20))


def _add_news(image: Image.Image, game: Game) -> None:
    fresh = {words: None for minute, words in game.news if game.minute - minute < _NEWS_MINUTES}
    for row, words in enumerate(list(fresh)[-_MOST_NEWS:]):
        top = _UNDER_BANNER + 28 * row
        widgets.plate(image, (_LEFT + 10, top, _LEFT + 30 + width_of(words), top + 24))
        colour = colours.SAFE if words.endswith("ready") else colours.FLAME
        write(image, (_LEFT + 20, top + 12), words, 13, colour)


def _add_pointer(image: Image.Image, game: Game, desk: Desk, scene: Snapshot, cell: Cell) -> None:
    """What is in the cell, and whether the chosen unit could stand its flames."""
    position = scene.position(cell)
    assert position is not None
    at = int(position[0]), int(position[1])
    facts = [
        overlays.fuel_name(int(scene.fuel[at]), int(scene.cover[at])),
        f"slope {overlays.slope(scene)[at]:.0%}",
    ]
    if flame := round(float(scene.front_flame[at] or scene.flame[at] * scene.burning[at]), 1):
        facts.append(f"flames {flame:.1f} m")
    colour = colours.WHITE
    if desk.unit is not None and game.can_send(desk.unit):
        unit = scene.units[desk.unit]
        if game.env.task.decisions:
            outcome, warns = game.prospect(game.order(desk.unit, desk.mission, cell))
            facts, colour = [*facts[2:], outcome], colours.DANGER if warns else colour
        if flame > scene.classes[unit.kind].tallest_flame:
            colour = colours.DANGER
            facts.append("too hot")
        _ring(image, layout.point_of(scene, cell), 13, colour)
        stamp(
            image,
            icon(badge(scene.classes, unit.kind), 22),
            (desk.pointer[0] + 22, desk.pointer[1] + 22),
        )
    words = "  ·  ".join(facts)
    widgets.plate(image, (_RIGHT - 30 - width_of(words), _BOTTOM - 35, _RIGHT - 10, _BOTTOM - 11))
    write(image, (_RIGHT - 20, _BOTTOM - 23), words, 13, colour, to_the_left=True)


def _ring(
    image: Image.Image, centre: Point, radius: int, colour: Colour, edge: Colour = colours.INK
) -> None:
    side = 4 * (2 * radius + 4)
    ring = Image.new("RGBA", (side, side))
    pen = ImageDraw.Draw(ring)
    pen.ellipse((2, 2, side - 3, side - 3), outline=edge, width=20)
    pen.ellipse((7, 7, side - 8, side - 8), outline=colour, width=10)
    stamp(image, ring.reduce(4), centre)
