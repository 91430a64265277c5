"""An episode of any length as an animated GIF of bounded size."""

import os
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from PIL import Image

from backburn.kit.core.files import atomic_path

MOST_FRAMES = 100
FRAME_MILLISECONDS = 120
_FIRST_PAUSE, _LAST_PAUSE = 700, 2500  # ms
_UNNOTICED = 6  # of 255: a pixel that has changed less is left as it is, which compresses well


class Reel:
    """Keeps evenly spaced shots of an episode, and its last. They are drawn only when written."""

    def __init__(self, shoot: Callable[[], Any], draw: Callable[[Any], np.ndarray]) -> None:
        self._shoot, self._draw = shoot, draw
        self._shots: list[Any] = []
        self._moments, self._every = 0, 1

    def offer(self, *, last: bool = False) -> None:
        """Call it at every moment of the episode."""
        if last or self._moments % self._every == 0:
            self._shots.append(self._shoot())
        self._moments += 1
        if not last and len(self._shots) == MOST_FRAMES:
            del self._shots[1::2]
            self._every *= 2

    def write(self, path: str | os.PathLike[str]) -> None:
        durations = [FRAME_MILLISECONDS] * len(self._shots)
        durations[0], durations[-1] = _FIRST_PAUSE, _LAST_PAUSE
        frames = self._frames()
        with atomic_path(path) as scratch:
            next(frames).save(
                scratch,
                "GIF",
                save_all=True,
                append_images=frames,
                duration=durations if len(durations) > 1 else durations[0],
                loop=0,
            )

    def _frames(self) -> Iterator[Image.Image]:
        """One palette serves them all, so that still ground does not shimmer."""
        samples = np.unique(np.linspace(0, len(self._shots) - 1, 6).astype(int))
        palette = _palette([self._draw(self._shots[index]) for index in samples])
        shown = None
        for number, shot in enumerate(self._shots):
            pixels = self._draw(shot)
            if shown is None or number == len(self._shots) - 1:
                shown = pixels.copy()
            else:
                red, green, blue = (np.maximum(pixels, shown) - np.minimum(pixels, shown)).T
                changed = np.maximum(np.maximum(red, green), blue).T > _UNNOTICED
                shown[changed] = pixels[changed]
            yield Image.fromarray(shown).quantize(palette=palette, dither=Image.Dither.NONE)


def _palette(frames: list[np.ndarray]) -> Image.Image:
    """Rare and vivid colours count for more than their share, or flames would turn to mud."""
    pixels = np.concatenate([frame.reshape(-1, 3) for frame in frames])
    codes = (pixels >> 2).astype(np.int32) @ np.array([1 << 12, 1 << 6, 1])
    _, first, counts = np.unique(codes, return_index=True, return_counts=True)
    weights = np.sqrt(counts) * (1 + (np.ptp(pixels[first], axis=1) / 80) ** 2)
    weighted = np.repeat(pixels[first], weights.astype(int), axis=0)
    # The last of a GIF's 256 colours is left free to mean "as in the frame before".
    return Image.fromarray(weighted[np.newaxis]).quantize(255, kmeans=len(weighted) // 50)
