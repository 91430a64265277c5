"""One layer of a file: its header now, and its cells on request."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from backburn.wildfire.land.grid import Grid, Window


@dataclass(frozen=True, kw_only=True)
class Band:
    label: str  # for messages
    name: str  # the file's or the band's own, which may tell what it holds
    grid: Grid
    read: Callable[[Window], np.ndarray]  # float32, with NaN for no data
    files: tuple[Path, ...]
    unit: str | None = None  # as the file states it, spelled as in `names.unit_in`
    vertical_unit: str | None = None  # that of heights in its projection
    landfire: bool = False  # LANDFIRE's units are to be expected
    map_unit: float | None = None  # m in one unit of the coordinates, as an .lcp header has it
    latitude: float | None = None  # likewise
