"""From cells to pixels: smooth layers, ragged edges, and paths through runs of cells."""

from collections.abc import Iterator
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from backburn.wildfire.view.colours import Colour

SIDE = 640  # pixels of the map's square
OVERSAMPLE = 2  # Pillow's shapes have hard edges, so they are drawn large and reduced
RAGGEDNESS = 0.2  # cells by which an edge may wander: too little to pass a cell's centre

Point = tuple[float, float]  # x and y
Box = tuple[int, int, int, int]  # left, top, right and bottom, in pixels


class Canvas:
    """The pixels of a window of cells, as large as fits the map's square."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.scale = SIDE / max(shape)  # pixels across a cell
        self.height, self.width = (max(round(cells * self.scale), 2) for cells in shape)
        self.size = self.width, self.height
        self.corner = (SIDE - self.width) // 2, (SIDE - self.height) // 2  # in the square
        self.whole: Box = (0, 0, *self.size)
        sway, grain = RAGGEDNESS * self.scale, max(round(0.45 * self.scale), 2)
        rows, columns = np.indices((self.height, self.width), np.int32)
        self._rows, self._columns = (
            np.rint(place + sway * np.tanh(0.7 * self.noise(grain, salt))).astype(np.int32)
            for salt, place in enumerate((rows, columns))
        )

    def noise(self, grain: int, salt: int = 0) -> np.ndarray:
        return noise(grain, salt)[: self.height, : self.width]

    def smooth(self, layer: np.ndarray, box: Box | None = None) -> np.ndarray:
        """A layer interpolated to the pixels of a box."""
        left, top, right, bottom = box or self.whole
        across, down = layer.shape[1] / self.width, layer.shape[0] / self.height
        part = (
            left * across,
            top * down,
            min(right * across, layer.shape[1]),
            min(bottom * down, layer.shape[0]),
        )
        image = Image.fromarray(layer.astype(np.float32))
        return np.asarray(
            image.resize((right - left, bottom - top), Image.Resampling.BICUBIC, part)
        )

    def ragged(self, pixels: np.ndarray, box: Box | None = None) -> np.ndarray:
        """The pixels of a box, jostled so that outlines look grown and not ruled."""
        left, top, right, bottom = box or self.whole
        rows = np.clip(self._rows[top:bottom, left:right], top, bottom - 1) - top
        columns = np.clip(self._columns[top:bottom, left:right], left, right - 1) - left
        return pixels.take(rows * (right - left) + columns)

    def box_around(self, cells: np.ndarray, margin: float) -> Box:
        """The pixels of the marked cells, and `margin` more on each side."""
        rows, columns = np.flatnonzero(cells.any(axis=1)), np.flatnonzero(cells.any(axis=0))
        return (
            max(int(columns[0] * self.scale - margin), 0),
            max(int(rows[0] * self.scale - margin), 0),
            min(int((columns[-1] + 1) * self.scale + margin), self.width),
            min(int((rows[-1] + 1) * self.scale + margin), self.height),
        )

    def stroke(self, cells: np.ndarray, width: float, box: Box) -> Image.Image:
        """A mask of a box, with a smooth stroke along each run of marked cells."""
        size = (box[2] - box[0]) * OVERSAMPLE, (box[3] - box[1]) * OVERSAMPLE
        mask = Image.new("L", size)
        pen, radius = ImageDraw.Draw(mask), width * OVERSAMPLE / 2
        for path in _paths(cells):
            points = ((path + 0.5) * self.scale - box[:2]) * OVERSAMPLE
            pen.line(points.ravel().tolist(), 255, round(2 * radius))
            for x, y in points.tolist():
                pen.ellipse(
                    (x - radius + 0.5, y - radius + 0.5, x + radius - 1, y + radius - 1), 255
                )
        return mask.reduce(OVERSAMPLE)


@lru_cache(maxsize=2)
def canvas_for(shape: tuple[int, ...]) -> Canvas:
    return Canvas(shape)


@lru_cache(maxsize=16)
def noise(grain: int, salt: int = 0) -> np.ndarray:
    """A fixed texture of deviation 1, with blobs of about `grain` pixels and finer ones."""
    generator, total = np.random.default_rng([grain, salt]), np.zeros((SIDE, SIDE), np.float32)
    for size, weight in ((grain, 1.0), (max(grain // 3, 1), 0.45)):
        coarse = generator.standard_normal((SIDE // size + 1,) * 2, np.float32)
        blobs = Image.fromarray(coarse).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
        total += weight * np.asarray(blobs)
    return total / total.std()


def as_mask(share: np.ndarray) -> Image.Image:
    return Image.fromarray((np.clip(share, 0, 1) * 255).astype(np.uint8))


def blurred(mask: Image.Image, radius: float) -> Image.Image:
    return mask.filter(ImageFilter.GaussianBlur(radius))


def tint(image: Image.Image, colour: Colour, share: np.ndarray, box: Box) -> None:
    image.paste(colour, box, as_mask(share))


def neighbours(layer: np.ndarray, beyond: float) -> np.ndarray:
    """The eight neighbours of each cell, along a first axis."""
    padded, (rows, columns) = np.pad(layer, 1, constant_values=beyond), layer.shape
    return np.stack([padded[1 + y : 1 + y + rows, 1 + x : 1 + x + columns] for x, y in _STEPS])


_STEPS = [(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]


def _paths(cells: np.ndarray) -> Iterator[np.ndarray]:
    """For each marked cell, (column, row) points from it to halfway to each cell that it joins."""
    marked = {(x, y) for y, x in np.argwhere(cells).tolist()}
    for x, y in marked:
        joined = [
            (right, down)
            for right, down in _STEPS
            if (x + right, y + down) in marked
            and not (right and down and {(x + right, y), (x, y + down)} & marked)
        ]
        if len(joined) == 1:
            ahead_x, ahead_y = x - joined[0][0], y - joined[0][1]
            if not (0 <= ahead_y < cells.shape[0] and 0 <= ahead_x < cells.shape[1]):
                joined.append((ahead_x - x, ahead_y - y))  # it runs on off the map
        if len(joined) == 2:
            yield _bend(*joined) + np.array([x, y])
            continue
        for right, down in joined or [(0, 0)]:
            yield np.array([(x, y), (x + right / 2, y + down / 2)])


@cache
def _bend(first: tuple[int, int], second: tuple[int, int]) -> np.ndarray:
    along = np.linspace(0, 1, 5)[:, np.newaxis]
    return ((1 - along) ** 2 * first + along**2 * second) / 2
