"""Buttons, plates and lines of words."""

from collections.abc import Sequence

from PIL import Image, ImageDraw

from backburn.wildfire.play.layout import Button, holds
from backburn.wildfire.view import colours
from backburn.wildfire.view.canvas import Box, Point
from backburn.wildfire.view.colours import Colour
from backburn.wildfire.view.icons import width_of, write

TILE: Colour = (36, 40, 46)
HOVERED: Colour = (52, 58, 66)
CHOSEN: Colour = (104, 62, 24)
DISABLED: Colour = (96, 102, 110)
HINT: Colour = (120, 214, 255)
_KEY_NAMES = {"return": "Enter"}


def tile(image: Image.Image, box: Box, pointer: Point, *, chosen: bool = False) -> None:
    fill = CHOSEN if chosen else HOVERED if holds(box, pointer) else TILE
    ImageDraw.Draw(image).rounded_rectangle(box, 6, fill, colours.FLAME if chosen else None)


def button(
    image: Image.Image,
    which: Button,
    pointer: Point,
    *,
    label: str | None = None,
    chosen: bool = False,
    enabled: bool = True,
) -> None:
    """With its key at the right."""
    left, top, right, bottom = which.box
    tile(image, which.box, pointer if enabled else (-1, -1), chosen=chosen)
    y, colour = (top + bottom) / 2, colours.TEXT if enabled else DISABLED
    write(image, (left + 9, y), label or which.name.capitalize(), 13, colour)
    key = _KEY_NAMES.get(which.key, which.key.capitalize())
    width = max(width_of(key, 11) + 8, 16)
    cap = (right - 6 - width, y - 9, right - 6, y + 9)
    ImageDraw.Draw(image).rounded_rectangle(cap, 4, colours.PAPER, colours.RULE)
    centred(image, (right - 6 - width / 2, y), key, 11, colours.FAINT_TEXT if enabled else DISABLED)


def centred(
    image: Image.Image, middle: Point, text: str, size: int = 13, colour: Colour = colours.TEXT
) -> None:
    write(image, (middle[0] - width_of(text, size) / 2, middle[1]), text, size, colour)


def plate(image: Image.Image, box: Sequence[float], edge: Colour | None = None) -> None:
    """A dark ground for words over the map."""
    ImageDraw.Draw(image, "RGBA").rounded_rectangle(list(box), 6, (*colours.PAPER, 218), edge)


def wrapped(text: str, width: int, size: int) -> list[str]:
    lines = [""]
    for word in text.split():
        if width_of(longer := f"{lines[-1]} {word}".strip(), size) <= width:
            lines[-1] = longer
        else:
            lines.append(word)
    return lines
