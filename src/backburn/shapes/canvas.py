"""A frame of small charts, one above the other."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 480, 320  # pixels
LEFT, RIGHT, TOP, GAP = 46, 12, 30, 36  # pixels of margin, and between charts
COLOURS = {
    "ink": (34, 40, 49),
    "grey": (165, 171, 180),
    "pale": (238, 240, 243),
    "blue": (0, 114, 178),
    "green": (0, 158, 115),
    "orange": (230, 159, 0),
    "red": (213, 60, 30),
}

Numbers = Sequence[float] | np.ndarray


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


class Canvas:
    def __init__(self) -> None:
        self._image = Image.new("RGB", (WIDTH, HEIGHT), "white")
        self._pen = ImageDraw.Draw(self._image)

    def title(self, text: str) -> None:
        self._pen.text((10, 7), text, COLOURS["ink"], _font(14))

    def chart(
        self, row: int, name: str, x: tuple[float, float], y: tuple[float, float], **key: str
    ) -> "Chart":
        """The upper (0) or lower (1) chart. `key` says what each colour means."""
        pitch = (HEIGHT - TOP) // 2
        top = TOP + row * pitch + GAP // 2
        chart = Chart(self._pen, (LEFT, top, WIDTH - RIGHT, top + pitch - GAP), x, y)
        left = float(LEFT)
        for colour, text in {"ink": name, **key}.items():
            self._pen.text((left, top - 15), text, COLOURS[colour], _font(11))
            left += self._pen.textlength(text, _font(11)) + 12
        return chart

    def pixels(self) -> np.ndarray:
        return np.array(self._image)


class Chart:
    def __init__(
        self,
        pen: ImageDraw.ImageDraw,
        box: tuple[int, int, int, int],
        x: tuple[float, float],
        y: tuple[float, float],
    ) -> None:
        self._pen, self._box, self._x, self._y = pen, box, x, y
        left, top, right, bottom = box
        pen.rectangle(box, COLOURS["pale"])
        for value, place, anchor in (
            (y[1], (left - 4, top), "rt"),
            (y[0], (left - 4, bottom), "rb"),
            (x[0], (left, bottom + 3), "lt"),
            (x[1], (right, bottom + 3), "rt"),
        ):
            text = f"{value:,.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"
            pen.text(place, text, COLOURS["ink"], _font(10), anchor)

    def line(self, x: Numbers, y: Numbers, colour: str) -> None:
        if len(x) > 1:
            self._pen.line(self._points(x, y), COLOURS[colour], 2)

    def dots(self, x: Numbers, y: Numbers, colour: str, radius: float = 3) -> None:
        for across, down in self._points(x, y):
            box = (across - radius, down - radius, across + radius, down + radius)
            self._pen.ellipse(box, COLOURS[colour])

    def bar(self, start: float, end: float, height: float, colour: str) -> None:
        (left, top), (right, bottom) = self._points([start, end], [height, self._y[0]])
        self._pen.rectangle((left, top, right, bottom), COLOURS[colour], COLOURS["pale"])

    def _points(self, x: Numbers, y: Numbers) -> list[tuple[float, float]]:
        left, top, right, bottom = self._box
        across, down = np.interp(x, self._x, (left, right)), np.interp(y, self._y, (bottom, top))
        return list(zip(across.tolist(), down.tolist(), strict=True))
