"""The land before the fire: fuels, relief, lakes and roads. It is drawn once for each window."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from backburn.wildfire.land import fuels
from backburn.wildfire.physics.state import BRUSH, GRASS, TIMBER
from backburn.wildfire.task.snapshot import Snapshot
from backburn.wildfire.view import colours
from backburn.wildfire.view.canvas import OVERSAMPLE, Canvas, as_mask, blurred, canvas_for, tint

_COVER_COLOURS = np.array([colours.GRASS, colours.BRUSH, colours.TIMBER, colours.BARE], np.float32)
_BARE_COLOURS = {
    fuels.URBAN: colours.TOWN,
    fuels.FARMLAND: colours.FARMLAND,
    fuels.SNOW: colours.SNOW,
}
_SUNLIGHT, _SHADE = np.array([(1.1, 1.0, 0.9), (1.1, 1.0, 0.86)], np.float32)  # warm and cool
_CONTOUR_INTERVALS = (5, 10, 20, 50, 100, 200, 500, 1000)  # m


@dataclass(frozen=True)
class Country:
    green: Image.Image
    charred: Image.Image  # the same land, all burned


@dataclass(frozen=True)
class _Land:
    """Equal when the land is, so that the cache serves any world, copy or episode."""

    digest: bytes
    scene: Snapshot = field(compare=False)


def country(scene: Snapshot) -> Country:
    digest = hashlib.blake2b(repr(scene.fuel.shape).encode())
    for name in ("fuel", "cover", "canopy", "elevation", "rise_east", "rise_south", "roads"):
        digest.update(getattr(scene, name).tobytes())
    return _draw(_Land(digest.digest(), scene))


@lru_cache(maxsize=8)
def _draw(land: _Land) -> Country:
    scene = land.scene
    canvas = canvas_for(scene.fuel.shape)
    image = _ground(canvas, scene)
    _add_contours(image, canvas, scene)
    image = _shaded(_planted(image, canvas, scene), canvas, scene)
    brightness = np.asarray(image.convert("L"), np.float32) / 150 + 0.07 * canvas.noise(5, 3)
    charred = _as_image((0.3 + 0.8 * brightness[..., np.newaxis]) * np.array(colours.SCAR))
    _add_lakes(image, canvas, scene)
    _add_roads(image, charred, canvas, scene)
    if (unmapped := scene.fuel == fuels.NO_DATA).any():
        tint(image, colours.PAPER, (canvas.smooth(unmapped) - 0.4) * 5, canvas.whole)
    return Country(image, charred)


def _as_image(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(np.clip(pixels, 0, 255).astype(np.uint8))


def _ground(canvas: Canvas, scene: Snapshot) -> Image.Image:
    # Within a family of fuel models, a higher number is as a rule a heavier load.
    tone = np.where(scene.fuel > 100, 1.07 - 0.03 * np.minimum(scene.fuel % 20, 5), 1.0)
    cells = _COVER_COLOURS[scene.cover] * tone[..., np.newaxis]
    for code, colour in _BARE_COLOURS.items():
        cells[scene.fuel == code] = colour
    pixels = np.stack([canvas.ragged(canvas.smooth(cells[..., each])) for each in range(3)], -1)
    return _as_image(pixels * (1 + 0.014 * canvas.noise(2) + 0.014 * canvas.noise(14))[..., None])


def _add_contours(image: Image.Image, canvas: Canvas, scene: Snapshot) -> None:
    mapped = scene.elevation[scene.fuel != fuels.NO_DATA]
    relief = np.ptp(mapped) if mapped.size else 0.0
    interval = next((each for each in _CONTOUR_INTERVALS if relief < 16 * each), 2000)
    level = (canvas.smooth(scene.elevation) + 0.5) / interval
    pixels_away = np.abs(level - np.rint(level)) / (np.hypot(*np.gradient(level)) + 1e-6)
    tint(image, colours.ROAD_EDGE, 0.26 * np.clip(1.1 - pixels_away, 0, 1), canvas.whole)


def _planted(image: Image.Image, canvas: Canvas, scene: Snapshot) -> Image.Image:
    """Trees and shrubs as symbols, as thick as the cover is. From afar they are only grain."""
    radius = min(0.9 + 0.115 * canvas.scale, 4.6)
    generator = np.random.default_rng(0)
    count = int(canvas.width * canvas.height / (3.2 * radius**2))
    xs, ys = generator.integers(0, canvas.size, (count, 2)).T
    luck, sizes = generator.random((2, count))
    timber = (scene.cover == TIMBER) * 0.45 + scene.canopy
    trees = canvas.smooth(np.minimum(timber, 1.0))[ys, xs] - 0.06
    shrubs = canvas.smooth(0.5 * (scene.cover == BRUSH) + 0.012 * (scene.cover == GRASS))[ys, xs]

    large = image.resize([side * OVERSAMPLE for side in image.size], Image.Resampling.NEAREST)
    pen = ImageDraw.Draw(large, "RGBA")
    for colour, size, grows in (
        (colours.SHRUB, 0.5, 1 - luck < shrubs),
        (colours.TREE, 1.0, luck < trees),
    ):
        for x, y, bulk in zip(xs[grows].tolist(), ys[grows].tolist(), sizes[grows], strict=True):
            across = float(radius * size * (0.7 + 0.5 * bulk) * OVERSAMPLE)
            leaf = tuple(int(channel * (0.85 + 0.35 * bulk)) for channel in colour)
            for shift, share, fill in (
                (0.45, 1.0, (10, 24, 20, 70)),
                (0.0, 1.0, leaf),
                (-0.3, 0.55, (214, 232, 150, 44)),
            ):
                left, top = (at * OVERSAMPLE + (shift - share) * across for at in (x, y))
                pen.ellipse((left, top, left + 2 * share * across, top + 2 * share * across), fill)
    return large.reduce(OVERSAMPLE)


def _shaded(image: Image.Image, canvas: Canvas, scene: Snapshot) -> Image.Image:
    """Lit from the north-west, as maps are. Gentle land is exaggerated so that it shows."""
    facing_light = scene.rise_east + scene.rise_south
    light = np.tanh(canvas.smooth(facing_light) / (2.2 * max(facing_light.std(), 0.1)))[..., None]
    gain = 0.97 + np.where(light > 0, 0.26 * _SUNLIGHT, 0.46 * _SHADE) * light
    return _as_image(np.asarray(image) * gain)


def _add_lakes(image: Image.Image, canvas: Canvas, scene: Snapshot) -> None:
    if not (lake := scene.fuel == fuels.WATER).any():
        return
    wet = 0.5 + (canvas.ragged(canvas.smooth(lake)) - 0.45) * canvas.scale * 0.6
    tint(image, colours.SHALLOWS, wet, canvas.whole)
    depth = np.asarray(blurred(as_mask(wet), 0.25 * canvas.scale)) / 255
    tint(image, colours.LAKE, np.clip(wet, 0, 1) * (2.2 * depth - 1.1), canvas.whole)


def _add_roads(image: Image.Image, charred: Image.Image, canvas: Canvas, scene: Snapshot) -> None:
    roads = scene.roads & (scene.fuel != fuels.URBAN)  # urban ground has its own colour
    if not roads.any():
        return
    width = min(1.0 + 0.1 * canvas.scale, 3.5)
    image.paste(colours.ROAD_EDGE, mask=canvas.stroke(roads, width + 1.5, canvas.whole))
    surface = canvas.stroke(roads, width, canvas.whole)
    image.paste(colours.ROAD, mask=surface)
    charred.paste(colours.TOWN, mask=surface)
