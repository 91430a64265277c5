"""Maps for print: shaded relief, with what burned laid over it."""

import math
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from backburn.kit.core.files import atomic_path
from backburn.kit.core.statistics import round_step
from backburn.wildfire.land import fuels
from backburn.wildfire.land.grid import LONGITUDE_LATITUDE, Window, clipped, project, slices
from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.view.colours import Colour

WIDTH = 1500  # pixels, of a page
INK, FAINT, WHITE = (30, 30, 34), (96, 98, 104), (255, 255, 255)
OBSERVED, BARRIER, HOUSE = (0, 84, 204), (0, 128, 96), (24, 24, 28)
_WATER, _TOWN, _ROAD, _CONTOUR = (150, 194, 226), (214, 204, 214), (84, 76, 68), (120, 96, 64)
_RAMP = ((252, 244, 170), (252, 190, 70), (238, 112, 36), (190, 44, 60), (104, 22, 96))
_FINE = 2  # drawn this many times larger, and then reduced
_GAP, _ROW = 30, 30


class Key(NamedTuple):
    """An entry of the legend."""

    label: str
    colour: Colour
    is_line: bool = False


def ramp(count: int) -> list[Colour]:
    """From light to dark, so that it also reads in grey."""
    places = np.linspace(0, len(_RAMP) - 1, count) if count > 1 else [2]
    channels = [np.interp(places, range(len(_RAMP)), each) for each in np.transpose(_RAMP)]
    return [(int(r), int(g), int(b)) for r, g, b in zip(*channels, strict=True)]


def frame_of(cells: np.ndarray) -> Window:
    """A window round a mask, with a margin, that is neither tall nor narrow."""
    rows, columns = (np.flatnonzero(cells.any(axis=axis)) for axis in (1, 0))
    if not len(rows):
        return 0, 0, cells.shape[0], cells.shape[1]
    height, width = (1.16 * (np.ptp(span) + 1) + 8 for span in (rows, columns))
    sizes = np.minimum(
        [max(height, 0.55 * width), max(width, 1.15 * height, 30)], cells.shape
    ).astype(int)
    middles = np.array([rows[0] + rows[-1] + 1, columns[0] + columns[-1] + 1]) // 2
    top, left = np.clip(middles - sizes // 2, 0, cells.shape - sizes).tolist()
    return clipped((top, left, *sizes.tolist()), cells.shape)


def _font(size: float) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class Chart:
    """One map. Masks and cells are those of the whole landscape."""

    def __init__(self, land: Landscape, window: Window, width: int = WIDTH - 2 * _GAP) -> None:
        self._land, self._window = land, window
        self._scale = _FINE * min(width / window[3], 1.1 * width / window[2])  # pixels a cell
        self._size = tuple(max(round(self._scale * side), _FINE) for side in (window[3], window[2]))
        self._colours = np.full((*self._size[::-1], 3), (246, 244, 236), np.float32)
        self._lines: list[tuple[np.ndarray, Colour, float]] = []
        self._labels: list[tuple[int, int, str]] = []
        self._origin: np.ndarray | None = None  # the middle of the first labelled line
        self._houses: Sequence[Cell] = ()
        self._weight = 2 if width > 900 else 1  # of a thin line
        self.keys: list[Key] = []
        self.contour_interval = self._add_contours()
        for code, colour, label in ((fuels.URBAN, _TOWN, "urban"), (fuels.WATER, _WATER, "water")):
            if self.fill(land.fuel == code, colour):
                self.keys.append(Key(label, colour))
        for layer, colour, label in (
            (land.roads, _ROAD, "road"),
            (land.barriers, BARRIER, "barrier"),
        ):
            if layer is not None and layer[slices(window)].any():
                self._lines.append((self._smooth(layer > 0) > 0.42, colour, 0.75))
                self.keys.append(Key(label, colour, is_line=True))

    def fill(self, cells: np.ndarray, colour: Colour) -> bool:
        """Returns whether any of them is in view."""
        inside = self._smooth(cells) > 0.5
        self._colours[inside] = colour
        return bool(inside.any())

    def outline(self, cells: np.ndarray, colour: Colour, weight: int = 1, label: str = "") -> None:
        core = inside = self._smooth(cells) > 0.5
        for _ in range(weight * self._weight):
            padded = np.pad(core, 1, mode="edge")
            core = padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]
        self._lines.append((inside & ~core, colour, 0.9))
        if label:
            self._place(label, inside & ~core)

    def mark_houses(self, cells: Sequence[Cell]) -> None:
        self._houses = cells
        self.keys += [Key("structure", HOUSE)] * bool(cells)

    def image(self) -> Image.Image:
        pixels = self._colours * self._light()[..., np.newaxis]
        pixels[self._smooth(self._land.fuel == fuels.NO_DATA) > 0.5] = WHITE
        for line, colour, strength in self._lines:
            pixels[line] += strength * (np.array(colour, np.float32) - pixels[line])
        image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        pen, half = ImageDraw.Draw(image), float(np.clip(0.3 * self._scale, 1.5, 7))
        rim = _FINE * (half > 4)  # so that it shows on dark colours, if there is room
        for cell in self._houses:
            y, x = (np.subtract(cell, self._window[:2]) + 0.5) * self._scale
            pen.rectangle((x - half, y - half, x + half, y + half), HOUSE, WHITE, rim)
        image = image.reduce(_FINE)
        pen = ImageDraw.Draw(image)
        for x, y, label in self._labels:
            _write(pen, (x / _FINE, y / _FINE), label, 17, "mm")
        self._add_scale(pen, image.height)
        self._add_north(pen, image.width)
        pen.rectangle((0, 0, image.width - 1, image.height - 1), outline=INK)
        return image

    def place(self) -> str:
        """Of its centre, on the Earth."""
        grid = self._land._grid().part(self._window)
        if grid.crs is None:
            return ""
        x, y = project(grid.crs, LONGITUDE_LATITUDE, *np.c_[grid.centre].T)[:, 0]
        return f"Centre {abs(y):.3f}°{'NS'[int(y < 0)]}, {abs(x):.3f}°{'EW'[int(x < 0)]}. "

    def _smooth(self, layer: np.ndarray) -> np.ndarray:
        image = Image.fromarray(np.ascontiguousarray(layer[slices(self._window)], np.float32))
        return np.asarray(image.resize(self._size, Image.Resampling.BICUBIC))  # type: ignore[arg-type]

    def _light(self) -> np.ndarray:
        """From the north-west, as on any map. Gentle land is exaggerated so that it shows."""
        elevation = np.pad(self._land.elevation, 1, mode="edge")
        facing = (
            elevation[1:-1, 2:] - elevation[1:-1, :-2] + elevation[2:, 1:-1] - elevation[:-2, 1:-1]
        )
        usual = max(facing[slices(self._window)].std(), 0.2 * self._land.cell_size)
        light = np.tanh(self._smooth(facing) / (1.8 * usual))
        return 0.9 + np.where(light > 0, 0.13, 0.3).astype(np.float32) * light

    def _add_contours(self) -> float:
        """Returns their interval, or 0 on a plain."""
        if (relief := float(np.ptp(self._land.elevation[slices(self._window)]))) < 5:
            return 0.0
        interval = round_step(relief / (7 * self._weight))
        level = np.floor((self._smooth(self._land.elevation) + 0.5) / interval)
        crossed = (np.diff(level, axis=0, append=level[-1:]) != 0) | (
            np.diff(level, axis=1, append=level[:, -1:]) != 0
        )
        self._lines.append((crossed, _CONTOUR, 0.55))
        return interval

    def _place(self, label: str, line: np.ndarray) -> None:
        """As far from the first line as it goes, where no other label is."""
        points = np.argwhere(line)[::5, ::-1]
        if self._origin is None and len(points):
            self._origin = points.mean(axis=0)
        margin = np.array([70, 20]) * _FINE
        free = ((points > margin) & (points < self._size - margin)).all(axis=1)
        for *taken, _ in self._labels:
            free &= (np.abs(points - taken) > (_FINE * 11 * len(label), _FINE * 26)).any(axis=1)
        if len(points := points[free]):
            x, y = points[np.hypot(*(points - self._origin).T).argmax()]
            self._labels.append((x, y, label))

    def _add_scale(self, pen: ImageDraw.ImageDraw, height: int) -> None:
        per_metre = self._scale / _FINE / self._land.cell_size
        metres = round_step(0.1 * self._window[3] * self._land.cell_size)
        left, top, half = 20, height - 26, metres * per_metre / 2
        for start, fill in ((left, INK), (left + half, WHITE)):
            pen.rectangle((start, top, start + half, top + 7), fill, INK)
        text = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres:g} m"
        _write(pen, (left + half, top - 5), text, 13 + 3 * self._weight, "mb")

    def _add_north(self, pen: ImageDraw.ImageDraw, width: int) -> None:
        turn = np.exp(1j * math.radians(self._land._grid().north())) * (0.4 + 0.3 * self._weight)
        points = complex(width - 36, 36 + 12 * self._weight) + turn * np.array(
            [-22j, 9 + 18j, 10j, -9 + 18j, -34j]
        )
        pen.polygon([(point.real, point.imag) for point in points[:4]], INK, WHITE)
        _write(pen, (points[4].real, points[4].imag), "N", 11 + 3 * self._weight, "mm")


def _write(
    pen: ImageDraw.ImageDraw, at: tuple[float, float], text: str, size: int, anchor: str
) -> None:
    pen.text(at, text, INK, _font(size), anchor, stroke_width=2, stroke_fill=WHITE)


def panel_width(across: int) -> int:
    return (WIDTH - _GAP) // across - _GAP


def write_page(
    path: str | os.PathLike[str],
    title: str,
    subtitle: str,
    charts: Sequence[tuple[str, Chart]],
    keys: Iterable[Key],
    across: int = 1,
) -> None:
    """Charts of one size in rows, each under its caption, and then their legend."""
    images, first = [chart.image() for _, chart in charts], charts[0][1]
    above = _ROW * any(caption for caption, _ in charts)
    pitch = images[0].height + above + _GAP // 2
    top = 104 + pitch * math.ceil(len(images) / across)
    page = Image.new("RGB", (WIDTH, top + 20 * _ROW), WHITE)
    pen = ImageDraw.Draw(page)
    pen.text((_GAP, 22), title, INK, _font(30))
    pen.text((_GAP, 64), subtitle, FAINT, _font(20))
    for number, ((caption, _), image) in enumerate(zip(charts, images, strict=True)):
        left, y = (
            _GAP + number % across * (panel_width(across) + _GAP),
            104 + number // across * pitch,
        )
        pen.text((left, y + 2), caption, INK, _font(18))
        page.paste(image, (left, y + above))
    x = _GAP
    for label, colour, is_line in dict.fromkeys(
        [*keys, *(key for _, chart in charts for key in chart.keys)]
    ):
        if x + (width := 60 + int(pen.textlength(label, _font(19)))) > WIDTH:
            x, top = _GAP, top + _ROW
        pen.rectangle(
            (x, top + 9 * is_line, x + 28, top + 21 - 9 * is_line),
            colour,
            None if is_line else FAINT,
        )
        pen.text((x + 36, top + 11), label, INK, _font(19), "lm")
        x += width
    contours = f"Contours every {first.contour_interval:g} m. " * bool(first.contour_interval)
    pen.text(
        (_GAP, top + _ROW + 6),
        f"{first.place()}{contours}Simulated with Backburn.",
        FAINT,
        _font(16),
    )
    with atomic_path(path) as scratch:
        page.crop((0, 0, WIDTH, top + 2 * _ROW + 12)).save(scratch, "PNG", dpi=(220, 220))
