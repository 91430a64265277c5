"""What a commander is warned of: the path of deadly fire, short margins, and the dark."""

import numpy as np
from PIL import Image, ImageDraw

from backburn.wildfire.task.snapshot import Snapshot
from backburn.wildfire.view import captions, colours
from backburn.wildfire.view.canvas import SIDE, Canvas, Point, tint
from backburn.wildfire.view.colours import Colour
from backburn.wildfire.view.icons import width_of, write
from backburn.wildfire.view.response import pixel_of

DANGER_MINUTES = 60.0  # within which a path or a margin is shown
_HATCH = 9  # pixels between stripes
_DARKEST = 0.62


def add_danger(image: Image.Image, canvas: Canvas, scene: Snapshot) -> None:
    """Stripes, which are the stronger the sooner it comes."""
    if scene.danger is None or not (soon := scene.danger < DANGER_MINUTES).any():
        return
    left, top, right, bottom = box = canvas.box_around(soon, canvas.scale)
    within = canvas.smooth(soon, box) > 0.5
    strength = canvas.smooth(np.clip(1 - scene.danger / DANGER_MINUTES, 0, 1), box)
    stripes = np.add.outer(np.arange(top, bottom), np.arange(left, right)) % _HATCH < 3
    tint(image, colours.HAZARD, within * (0.12 + stripes * (0.3 + 0.4 * strength)), box)


def add_night(image: Image.Image, scene: Snapshot) -> None:
    if scene.night:
        dark = Image.new("RGB", image.size, colours.NIGHT)
        image.paste(Image.blend(image, dark, _DARKEST * scene.night))


def add_labels(image: Image.Image, canvas: Canvas, scene: Snapshot) -> None:
    for name, heel in scene.fires:
        if scene.position(heel):
            x, y = pixel_of(canvas, scene, heel)
            _tag(image, (x, y + 26), captions.title(name), colours.FLAME)
    for unit in sorted(scene.units, key=lambda unit: -unit.margin):
        if unit.margin < DANGER_MINUTES and scene.position(unit.cell):
            x, y = pixel_of(canvas, scene, unit.cell)
            _tag(image, (x, y - 26), captions.margin(unit.margin), colours.DANGER)
    if scene.danger is not None and (scene.danger < DANGER_MINUTES).any():
        _tag(image, (SIDE, SIDE - 50), "Stripes: deadly fire within the hour", colours.DANGER)


def _tag(image: Image.Image, middle: Point, words: str, colour: Colour) -> None:
    half = width_of(words, 12) / 2 + 6
    x, y = min(max(middle[0], half + 10), SIDE - half - 10), min(max(middle[1], 12), SIDE - 12)
    plate = (x - half, y - 9, x + half, y + 9)
    ImageDraw.Draw(image, "RGBA").rounded_rectangle(plate, 5, (*colours.PAPER, 235))
    write(image, (x - half + 6, y), words, 12, colour)
