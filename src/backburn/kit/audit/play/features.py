"""An observation of any space as one row of named numbers. Equal rows mean equal observations."""

import pickle
import zlib
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from backburn.kit.audit.replays.playback import snapshot
from backburn.kit.core.spaces import Keys, indexed, leaves, part_at

WIDEST_LEAF = 512
SAMPLED_CELLS = 48

Kind = Literal["number", "image", "category", "digest"]


@dataclass(frozen=True)
class Column:
    """One number of the row. A digest stands for a leaf that is too large, or is not numeric."""

    leaf: Keys
    index: tuple[int, ...] | None
    kind: Kind

    @property
    def name(self) -> str:
        return indexed("observation", (*self.leaf, self.index or ()))

    @property
    def on_grid(self) -> bool:
        return len(self.index or ()) > 1


class Layout:
    def __init__(self, space: spaces.Space) -> None:
        self.columns: list[Column] = []
        self._readers: list[tuple[Keys, Any]] = []
        for path, leaf in leaves(space):
            self._add(path, leaf)
        self.fits = True

    def row(self, observation: Any) -> np.ndarray:
        try:
            parts = []
            for path, cells in self._readers:
                value = part_at(observation, path)
                if cells is None:
                    parts.append(np.array([_digest(value)], dtype=float))
                else:
                    parts.append(np.asarray(value).ravel()[cells].astype(float))
            row = parts[0] if len(parts) == 1 else np.concatenate(parts)
            if len(row) == len(self.columns):
                return row
        except (TypeError, ValueError, KeyError, IndexError, AttributeError):
            pass
        self.fits = False
        return np.full(len(self.columns), _digest(observation), dtype=float)

    def of_kind(self, *kinds: Kind) -> np.ndarray:
        return np.array([column.kind in kinds for column in self.columns], dtype=bool)

    def _add(self, path: Keys, leaf: Any) -> None:
        shape = leaf.shape
        countable = spaces.Discrete | spaces.MultiDiscrete | spaces.MultiBinary
        size = int(np.prod(shape)) if isinstance(leaf, countable | spaces.Box) else None
        if size is not None:
            kind: Kind = "category" if isinstance(leaf, countable) else "number"
            if kind == "number" and leaf.dtype == np.uint8 and len(shape) > 1:
                kind = "image"
            cells = np.arange(size)
            if size > WIDEST_LEAF:
                count = SAMPLED_CELLS if len(shape) > 1 else WIDEST_LEAF
                cells = np.sort(np.random.default_rng(0).choice(size, count, replace=False))
            self._readers.append((path, cells if size > WIDEST_LEAF else slice(None)))
            for cell in cells:
                index = tuple(int(i) for i in np.unravel_index(cell, shape))
                self.columns.append(Column(path, index, kind))
        if size is None or size > WIDEST_LEAF:
            self._readers.append((path, None))
            self.columns.append(Column(path, None, "digest"))


def _digest(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return zlib.crc32(value.tobytes())
    if isinstance(value, str):
        return zlib.crc32(value.encode(errors="replace"))
    if isinstance(value, dict | list | tuple):
        parts = value.items() if isinstance(value, dict) else value
        return zlib.crc32(str([_digest(part) for part in parts]).encode())
    try:
        return zlib.crc32(pickle.dumps(snapshot(value)))
    except (pickle.PicklingError, TypeError, AttributeError):
        return zlib.crc32(repr(value).encode())
