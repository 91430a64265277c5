"""The fire: its scar, its embers, the flaming front, and the glow and smoke over them."""

import math

import numpy as np
from PIL import Image, ImageChops

from backburn.wildfire.task.snapshot import Snapshot
from backburn.wildfire.view import colours
from backburn.wildfire.view.canvas import Box, Canvas, as_mask, blurred, neighbours, noise, tint

TALLEST_FLAME = 4.0  # m at the top of the colour ramp
_FLARE_MINUTES = 4.0  # in which a newly burned cell's flames die down
_SMOKE_PIXEL = 8  # smoke is soft, so it is worked out coarsely


def heat_of(flame: np.ndarray) -> np.ndarray:
    """A flame's place on the colour ramp, from 0 to 1."""
    return np.sqrt(np.clip(flame / TALLEST_FLAME, 0, 1))


def add_fire(image: Image.Image, charred: Image.Image, canvas: Canvas, scene: Snapshot) -> None:
    burned = np.isfinite(scene.arrival)
    if not burned.any():
        return
    box = canvas.box_around(burned, 2 * canvas.scale + 16)
    level = canvas.smooth(_burned_level(scene, burned), box)
    steepness = np.maximum(np.hypot(*np.gradient(level)), 0.5 / canvas.scale)
    inside = canvas.ragged(level / steepness, box)  # pixels within the fire's edge
    tint(image, colours.ROAD_EDGE, 0.5 * np.clip(1 + inside / (1 + 0.15 * canvas.scale), 0, 1), box)
    image.paste(charred.crop(box), box, as_mask(0.5 + 0.7 * inside))
    if not (scene.burning.any() or scene.front_flame.any()):
        return

    front = np.clip(canvas.smooth(_front_heat(scene, burned), box), 0, 1)
    flicker = _drifting(max(min(round(canvas.scale / 4), 6), 2), scene, box)
    depth = (2 + (3 + 0.8 * canvas.scale) * front**1.5) * (1 + 0.22 * np.clip(flicker, -3, 3))
    flaming = np.exp(-np.square(np.maximum(inside - 1, 0) / depth))
    flaming *= np.clip(1 + (inside + front * (1 + flicker)) / 2, 0, 1) * np.clip(
        8 * front - 0.4, 0, 1
    )
    embers = _embers(canvas, scene, box) * np.clip(inside / 2, 0, 1)
    heat = np.maximum(flaming * (0.2 + 0.8 * front + 0.05 * flicker), 0.5 * embers)

    glow = blurred(as_mask(heat), 5 + 0.28 * canvas.scale)
    light = Image.merge("RGB", [glow.point(_gain(gain)) for gain in (2.6, 0.8, 0.1)])
    _add_smoke(image, flaming * front, box, scene)
    image.paste(ImageChops.screen(image.crop(box), light), box)
    fire = Image.fromarray(colours.FIRE_RAMP.take(np.asarray(as_mask(heat)), axis=0))
    image.paste(fire, box, as_mask(np.maximum(1.7 * flaming, 1.5 * embers)))


def _gain(factor: float) -> list[int]:
    return [min(int(value * factor), 255) for value in range(256)]


def _burned_level(scene: Snapshot, burned: np.ndarray) -> np.ndarray:
    """Positive at the centres of burned cells alone. Its zero follows the front between them."""
    reached = np.minimum(scene.arrival, scene.due)
    lit_at = np.minimum(neighbours(scene.arrival, np.inf).min(axis=0), scene.now)
    crossing = np.clip(reached - lit_at, 1.0, 1e6)
    past = np.clip((scene.now - reached) / crossing, -1, 1)
    return np.where(burned, 0.35 + 0.65 * past, -0.2 + 0.8 * past)


def _front_heat(scene: Snapshot, burned: np.ndarray) -> np.ndarray:
    """The front lies between burned cells and the ones that it is crossing, so both carry it."""
    crossing = heat_of(scene.front_flame)
    around = neighbours(crossing, 0)
    beside = around.sum(axis=0) / np.maximum((around > 0).sum(axis=0), 2)
    age = np.maximum(scene.now - scene.arrival, 0)
    flare = heat_of(scene.flame) * np.exp(-age / _FLARE_MINUTES) * scene.burning
    return np.maximum(crossing, np.maximum(beside * burned, flare))


def _embers(canvas: Canvas, scene: Snapshot, box: Box) -> np.ndarray:
    """Specks that thin out as a cell burns down."""
    strength = scene.burning * (0.25 + 0.75 * scene.burn_left) * (0.6 + 0.4 * heat_of(scene.flame))
    alive = np.clip(canvas.smooth(strength, box), 0, 1)
    specks = canvas.noise(3, 5)[box[1] : box[3], box[0] : box[2]]
    return np.clip(0.55 * (specks - 1.7 + 1.7 * alive), 0, 1) * np.minimum(5 * alive, 1)


def _downwind(scene: Snapshot) -> tuple[float, float]:
    heading = math.radians(scene.wind_from)
    return -math.sin(heading), math.cos(heading)


def _drifting(grain: int, scene: Snapshot, box: Box) -> np.ndarray:
    """A texture that shifts with the clock, so that the same state gives the same picture."""
    shift = int(scene.now) * 2
    return np.roll(noise(grain, 4), (shift, shift), (0, 1))[box[1] : box[3], box[0] : box[2]]


def _add_smoke(image: Image.Image, flames: np.ndarray, box: Box, scene: Snapshot) -> None:
    """A thin plume downwind of the flames, longer in a stronger wind."""
    source = Image.new("L", image.size)
    source.paste(as_mask(flames), box)
    puff = source.reduce(_SMOKE_PIXEL)
    plume = np.zeros(puff.size[::-1], np.float32)
    (east, south), stride = _downwind(scene), 0.15 + min(scene.wind, 12.0) / 8
    for age in range(1, 17):
        puff = blurred(puff, 0.45)
        moved = (1, 0, -east * stride * age, 0, 1, -south * stride * age)
        plume += np.asarray(
            puff.transform(puff.size, Image.Transform.AFFINE, moved, Image.Resampling.BILINEAR)
        ) * (1 - age / 18)
    billows = noise(28, 6)[: image.height : _SMOKE_PIXEL, : image.width : _SMOKE_PIXEL]
    thickness = 0.55 * np.tanh(plume / 300 * np.maximum(1 + 0.3 * billows, 0))
    image.paste(
        colours.SMOKE, mask=as_mask(thickness).resize(image.size, Image.Resampling.BILINEAR)
    )
