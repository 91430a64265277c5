"""The symbols of units, structures and bases, and the lettering."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from backburn.wildfire.fleet.resources import Classes
from backburn.wildfire.view import colours
from backburn.wildfire.view.canvas import Point, blurred
from backburn.wildfire.view.colours import Colour

_GRID = 100  # symbols are drawn on a square of this side, and reduced
_Outline = tuple[float, ...]  # x, y, x, y and so on


def _disc(x: float, y: float, radius: float, degrees: int = 360) -> _Outline:
    angles = [math.radians(angle) for angle in range(0, degrees + 1, 15)]
    return tuple(v for a in angles for v in (x + radius * math.cos(a), y - radius * math.sin(a)))


def _bar(left: float, top: float, right: float, bottom: float) -> _Outline:
    return left, top, right, top, right, bottom, left, bottom


def _mirrored(*half: Point) -> _Outline:
    points = [*((50 + x, y) for x, y in half), *((50 - x, y) for x, y in reversed(half))]
    return tuple(value for point in points for value in point)


_PICTOGRAMS: dict[str, tuple[_Outline, ...]] = {
    "crew": (_disc(50, 37, 12), _disc(50, 73, 21, 180), _bar(33, 33, 67, 37)),
    "engine": (
        (23, 36, 56, 36, 56, 42, 69, 42, 78, 52, 78, 61, 23, 61),
        _disc(35, 65, 7),
        _disc(66, 65, 7),
    ),
    "helicopter": (
        _bar(30, 29, 78, 34),
        _bar(52, 32, 57, 44),
        _disc(57, 52, 13),
        (20, 40, 27, 47, 50, 45, 50, 58, 22, 52),
        _bar(42, 68, 72, 72),
    ),
    "tanker": (
        _mirrored(
            (2, 19), (5, 25), (5, 41), (30, 53), (30, 59), (5, 55), (4, 69), (13, 78), (0, 76)
        ),
    ),
    "dozer": (
        (28, 55, 28, 30, 47, 30, 49, 43, 63, 43, 63, 55),
        (26, 59, 62, 59, 66, 65, 62, 71, 26, 71, 22, 65),
        (69, 44, 75, 44, 75, 62, 81, 71, 69, 71),
    ),
    "smokejumpers": (
        _disc(50, 47, 26, 180),
        (26, 47, 32, 47, 50, 67, 68, 47, 74, 47, 50, 74),
        _disc(50, 73, 7),
    ),
}
_HOUSE = _mirrored((0, 14), (40, 50), (28, 50), (28, 84))
_ROOF = _mirrored((0, 14), (40, 50))
_HOUSE_COLOURS = {  # walls, roof and outline
    "intact": (colours.WHITE, (70, 110, 170), colours.INK),
    "alight": ((255, 224, 90), (240, 50, 20), colours.WHITE),
    "lost": (colours.INK, colours.INK, colours.FAINT_TEXT),
}


class Badge(NamedTuple):
    """How a class is drawn: with the pictogram of the one that it is like, in its own colour."""

    like: str
    colour: Colour


def badge(classes: Classes, kind: str) -> Badge:
    return Badge(classes[kind].like, colours.UNITS[list(classes).index(kind)])


@cache
def icon(what: Badge | str, size: int, lost: bool = False) -> Image.Image:
    """A class of unit, a structure's state, or "base"."""
    image = Image.new("RGBA", (_GRID, _GRID))
    pen = ImageDraw.Draw(image)
    if isinstance(what, Badge):
        pen.ellipse((6, 6, 94, 94), colours.INK if lost else what.colour, colours.WHITE, 6)
        for part in _PICTOGRAMS[what.like]:
            pen.polygon(part, colours.WHITE)
    elif what == "base":
        pen.rounded_rectangle((8, 8, 92, 92), 18, colours.PAPER, colours.WHITE, 6)
        pen.polygon((32, 24, 76, 39, 39, 54, 39, 78, 32, 78), colours.WHITE)
    else:
        walls, roof, outline = _HOUSE_COLOURS[what]
        pen.polygon(_HOUSE, walls)
        pen.polygon(_ROOF, roof)
        pen.line(_HOUSE + _HOUSE[:6], outline, 7, "curve")
    if lost or what == "lost":
        pen.line((28, 36, 72, 80), colours.DANGER, 10)
        pen.line((28, 80, 72, 36), colours.DANGER, 10)
    shadow = Image.new("RGBA", image.size)
    shadow.paste((0, 0, 0, 150), (2, 4), blurred(image.getchannel("A"), 3))
    return Image.alpha_composite(shadow, image).resize((size, size), Image.Resampling.LANCZOS)


def stamp(image: Image.Image, symbol: Image.Image, centre: Point) -> None:
    corner = round(centre[0] - symbol.width / 2), round(centre[1] - symbol.height / 2)
    image.paste(symbol, corner, symbol)


def write(
    image: Image.Image,
    place: Point,
    text: str,
    size: int = 13,
    colour: Colour = colours.TEXT,
    *,
    to_the_left: bool = False,
) -> None:
    """Letter from `place`, which is level with the middle of the text."""
    mask = _lettering(text, size)
    left = place[0] - mask.width * to_the_left
    image.paste(colour, (round(left), round(place[1] - size)), mask)


def width_of(text: str, size: int = 13) -> int:
    return math.ceil(_font(3 * size).getlength(text) / 3)


def fitted(text: str, room: float, size: int) -> str:
    """It loses letters from the middle, as the end may be a unit's number."""
    start, end = text[:-2], text[-2:]
    while start and width_of(text, size) > room:
        start = start[:-1]
        text = f"{start}...{end}"
    return text


@lru_cache(maxsize=512)
def _lettering(text: str, size: int) -> Image.Image:
    # The built-in font has no hinting to speak of, so it is spaced better when drawn large.
    font = _font(3 * size)
    mask = Image.new("L", (math.ceil(font.getlength(text)) + 3, 6 * size))
    ImageDraw.Draw(mask).text((0, 3 * size), text, 255, font, "lm")
    return mask.reduce(3)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
