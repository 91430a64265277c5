"""The column beside the map: clock, weather, losses, fleet and legend."""

import math
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from backburn.wildfire.task.snapshot import Snapshot
from backburn.wildfire.view import captions, colours
from backburn.wildfire.view.canvas import SIDE
from backburn.wildfire.view.flames import TALLEST_FLAME, heat_of
from backburn.wildfire.view.icons import badge, fitted, icon, stamp, width_of, write

WIDTH = 256
_LEFT, _RIGHT = 18, WIDTH - 18
_WEATHER, _LOSSES, _FLEET, _FLAMES, _LEGEND = 122, 180, 266, 446, 508  # where each part starts
_LOSS_ROW, _FLEET_ROW, _LEGEND_ROW = 22, 28, 22
_FLEET_ROWS = 6
_STATUS_COLOURS = {"spreading": colours.FLAME, "contained": colours.SAFE, "escaped": colours.DANGER}
_SWATCHES = {
    "grass": colours.GRASS,
    "brush": colours.BRUSH,
    "timber": colours.TIMBER,
    "bare": colours.BARE,
    "lake": colours.LAKE,
    "burned": colours.SCAR,
    "road": colours.ROAD,
    "line": colours.LINE,
    "town": colours.TOWN,
    "water": colours.WATER,
    "retardant": colours.RETARDANT,
}
_SYMBOLS = {"base": "base", "structure": "intact", "alight": "alight", "lost": "lost"}
_LEGEND_ROWS = (
    ("grass", "brush", "timber"),
    ("bare", "town", "lake"),
    ("road", "burned", "base"),
    ("line", "water", "retardant"),
    ("lost", "alight", "structure"),
)


def panel(scene: Snapshot) -> Image.Image:
    image = _labels().copy()
    _add_clock(image, scene)
    stamp(image, _wind_dial(scene), (_LEFT + 24, _WEATHER))
    write(image, (_LEFT + 60, _WEATHER - 10), captions.wind(scene), 17)
    write(image, (_LEFT + 60, _WEATHER + 12), captions.air(scene), 13, colours.FAINT_TEXT)
    area, cost = captions.hectares(scene.area_burned), f"${scene.cost:,.0f}"
    for row, loss in enumerate((area, captions.structures_lost(scene), cost)):
        write(image, (_RIGHT, _LOSSES + row * _LOSS_ROW), loss, 15, to_the_left=True)
    _add_fleet(image, scene)
    return image


def add_scale(image: Image.Image, metres_per_pixel: float) -> None:
    """A bar of a round length in the map's corner."""
    longest = 130 * metres_per_pixel
    power = 10 ** math.floor(math.log10(longest))
    metres = max(each * power for each in (1, 2, 5) if each * power <= longest)
    right, y = 20 + round(metres / metres_per_pixel), SIDE - 23
    pen = ImageDraw.Draw(image, "RGBA")
    pen.rounded_rectangle((10, y - 12, right + 56, y + 12), 6, (*colours.PAPER, 190))
    pen.line((20, y - 4, 20, y + 3, right, y + 3, right, y - 4), colours.TEXT, 2)
    write(image, (right + 9, y), f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m")


def _add_clock(image: Image.Image, scene: Snapshot) -> None:
    status = captions.status(scene)
    colour = _STATUS_COLOURS[status]
    write(image, (_LEFT, 40), captions.clock(scene), 38)
    write(image, (_RIGHT, 31), status.upper(), 14, colour, to_the_left=True)
    elapsed = f"{scene.minute} of {scene.limit} min"
    write(image, (_RIGHT, 50), elapsed, 13, colours.FAINT_TEXT, to_the_left=True)
    image.paste(colours.RULE, (_LEFT, 72, _RIGHT, 76))
    done = round((_RIGHT - _LEFT) * min(scene.minute / scene.limit, 1))
    image.paste(colour, (_LEFT, 72, _LEFT + done, 76))


def _wind_dial(scene: Snapshot) -> Image.Image:
    """North is up, and the arrow flies with the wind."""
    dial = Image.new("RGBA", (192, 192))
    pen = ImageDraw.Draw(dial)
    pen.ellipse((2, 2, 189, 189), outline=colours.RULE, width=7)
    if captions.wind(scene) != "calm":
        pen.polygon((96, 168, 54, 42, 96, 68, 138, 42), colours.TEXT)
    return dial.rotate(-scene.wind_from).reduce(4)


def _add_fleet(image: Image.Image, scene: Snapshot) -> None:
    """More classes than there are rows for are set closer."""
    pitch = min(_FLEET_ROW, _FLEET_ROWS * _FLEET_ROW // len(scene.classes))
    top = _FLEET - (_FLEET_ROW - pitch) // 2
    for row, kind in enumerate(scene.classes):
        y, size = top + row * pitch, min(13, pitch - 3)
        stamp(image, icon(badge(scene.classes, kind), min(24, pitch)), (_LEFT + 11, y))
        room = _RIGHT - _LEFT - 34 - _add_doing(image, scene, kind, y, size - 1)
        write(image, (_LEFT + 30, y), fitted(captions.title(kind), room, size), size)


def _add_doing(image: Image.Image, scene: Snapshot, kind: str, y: int, size: int) -> int:
    """The most pressing thing that the class is doing, of how many. Returns its width."""
    doing = captions.fleet(scene, kind) or ["none"]
    busy = doing[0].endswith(("working", "en route"))
    colour = colours.TEXT if busy else colours.FAINT_TEXT
    if doing[0].endswith("overrun"):
        colour = colours.DANGER
    total = sum(unit.kind == kind for unit in scene.units)
    text = doing[0].replace(" ", f" of {total} ", 1) if len(doing) > 1 else doing[0]
    write(image, (_RIGHT, y), text, size, colour, to_the_left=True)
    return width_of(text, size)


@cache
def _labels() -> Image.Image:
    """All that is the same on every frame."""
    image = Image.new("RGB", (WIDTH, SIDE), colours.PAPER)
    for top in (_LOSSES, _FLEET - 2, _FLAMES):
        image.paste(colours.RULE, (_LEFT, top - 20, _RIGHT, top - 19))
    write(image, (_LEFT + 20, _WEATHER - 31), "N", 10, colours.FAINT_TEXT)
    for row, label in enumerate(("Burned", "Structures lost", "Cost")):
        write(image, (_LEFT, _LOSSES + row * _LOSS_ROW), label, 13, colours.FAINT_TEXT)
    _add_flame_key(image)
    for row, labels in enumerate(_LEGEND_ROWS):
        for column, label in enumerate(labels):
            _add_key(image, label, _LEFT + 74 * column, _LEGEND + row * _LEGEND_ROW + 14)
    return image


def _add_flame_key(image: Image.Image) -> None:
    write(image, (_LEFT, _FLAMES), "Flame length", 13, colours.FAINT_TEXT)
    heat = heat_of(np.linspace(0, TALLEST_FLAME, _RIGHT - _LEFT))
    ramp = colours.FIRE_RAMP[(255 * (0.2 + 0.8 * heat)).astype(int)]
    image.paste(Image.fromarray(np.tile(ramp, (10, 1, 1))), (_LEFT, _FLAMES + 14))
    y = _FLAMES + 36
    write(image, (_LEFT, y), "0", 12, colours.FAINT_TEXT)
    write(image, (WIDTH / 2 - 10, y), f"{TALLEST_FLAME / 2:g} m", 12, colours.FAINT_TEXT)
    write(image, (_RIGHT, y), f"{TALLEST_FLAME:g} m+", 12, colours.FAINT_TEXT, to_the_left=True)


def _add_key(image: Image.Image, label: str, x: int, y: int) -> None:
    if label in _SYMBOLS:
        stamp(image, icon(_SYMBOLS[label], 18), (x + 7, y))
    else:
        half = 2 if label in ("road", "line") else 6
        swatch = (x, y - half, x + 14, y + half)
        ImageDraw.Draw(image).rounded_rectangle(swatch, 2, _SWATCHES[label], colours.RULE)
    write(image, (x + 20, y), label, 12, colours.FAINT_TEXT)
