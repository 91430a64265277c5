"""The grid view's masks, in the forms that Gymnasium and the learners want."""

from collections.abc import Iterator
from typing import Any

import numpy as np


class AxisMasks(tuple[np.ndarray, ...]):
    """One mask an axis, as Gymnasium wants. As an array they are joined, as sb3-contrib wants."""

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.concatenate(tuple(self), axis=-1, dtype=dtype)


class GridInfo(dict[str, Any]):
    """A batch's `info`, whose "action_mask" is `AxisMasks`, with a row for each environment.

    Programs index that tuple by axis. Gymnasium's wrappers walk `items()`, and index each value by
    environment, so there it is an array with one row each.
    """

    def items(self) -> Iterator[tuple[str, Any]]:  # type: ignore[override]
        for key, value in super().items():
            yield key, _ByEnvironment.of(value) if isinstance(value, AxisMasks) else value

    def copy(self) -> "GridInfo":
        return GridInfo(super().items())

    def __reduce__(self) -> tuple[Any, ...]:
        return GridInfo, (list(super().items()),)


class _ByEnvironment(np.ndarray):
    """Joined masks, of which a row is the `AxisMasks` that a single environment gives."""

    _cuts: np.ndarray | None = None

    @classmethod
    def of(cls, masks: AxisMasks) -> "_ByEnvironment":
        joined = np.asarray(masks).view(cls)
        joined._cuts = np.cumsum([axis.shape[-1] for axis in masks[:-1]])
        return joined

    def __getitem__(self, index: Any) -> Any:
        found = np.asarray(self)[index]
        if self._cuts is None or not isinstance(index, int | np.integer):
            return found
        return AxisMasks(np.split(found, self._cuts))
