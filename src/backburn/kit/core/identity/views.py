"""Observations in a form that is small, and can still be compared within a tolerance.

A small array is kept whole. A large one becomes a sketch: its norm and three fixed random
projections. A hash would not do, since the last digit of a float varies between processors.
"""

import hashlib
import math
from collections.abc import Iterator, Mapping
from functools import lru_cache
from numbers import Real
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from backburn.kit.core.files import STORED

# By the path of each part of an observation: its numbers, a sketch of them, or its text.
View = dict[str, list[int | float] | str]


class Tolerance(BaseModel):
    """Two numbers agree if they differ by at most `absolute + relative * size`."""

    model_config = STORED

    relative: Annotated[float, Field(ge=1e-6, lt=1)]  # values are stored to seven digits
    absolute: Annotated[float, Field(ge=0, allow_inf_nan=False)]


STEP_NUMBERS, FINAL_NUMBERS = 32, 256
SKETCH = " sketch"
EXACT = Tolerance(relative=1e-6, absolute=1e-9)


def short_hash(content: bytes | str) -> str:
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:12]


def rounded(number: float) -> float:
    return float(f"{number:.7g}") + 0.0


def view(value: Any, name: str = "obs", most: int = STEP_NUMBERS) -> View:
    parts: View = {}
    for path, leaf in _leaves(value, name):
        if isinstance(leaf, str):
            parts[path] = leaf if len(leaf) <= 2 * most else f"text {short_hash(leaf)}"
        elif leaf.size > most:
            parts[f"{path} {'x'.join(map(str, leaf.shape))}{SKETCH}"] = _sketch(leaf)
        elif leaf.dtype.kind == "f":
            parts[path] = [rounded(number) for number in leaf.ravel().tolist()]
        else:
            parts[path] = [int(number) for number in leaf.ravel().tolist()]
    return parts


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str | np.ndarray]]:
    if isinstance(value, Mapping):
        for key in sorted(value, key=str):
            yield from _leaves(value[key], f"{path}.{key}")
    elif isinstance(value, tuple | list) and not all(isinstance(part, Real) for part in value):
        for index, part in enumerate(value):
            yield from _leaves(part, f"{path}.{index}")
    elif isinstance(value, str):
        yield path, value
    elif value is not None:
        array = np.asarray(value)
        if array.dtype.kind in "biuf":
            yield path, array
        elif array.dtype.kind != "O":
            yield path, str(array.tolist())
        elif array.ndim:
            yield from _leaves(array.tolist(), path)
        else:
            yield path, f"<{type(value).__name__}>"


def _sketch(array: np.ndarray) -> list[int | float]:
    numbers = array.ravel().astype(np.float64)
    if array.dtype != np.uint8:
        # One huge element must not hide a change in the rest.
        numbers = np.nan_to_num(np.arcsinh(numbers), nan=-7.0, posinf=9.0, neginf=-9.0)
    projections = np.einsum("ij,j->i", _directions(numbers.size), numbers)
    return [rounded(number) for number in (math.sqrt(np.square(numbers).sum()), *projections)]


@lru_cache(maxsize=16)
def _directions(size: int) -> np.ndarray:
    # From a hash, as NumPy does not promise to keep its random streams.
    noise = hashlib.shake_128(b"backburn").digest(3 * size)
    return (np.frombuffer(noise, np.uint8).reshape(3, size) - 127.5) / 127.5


def close(old: float, new: float, tolerance: Tolerance, size: float = 0.0) -> bool:
    if old == new or (math.isnan(old) and math.isnan(new)):
        return True
    if not (math.isfinite(old) and math.isfinite(new)):
        return False
    return abs(old - new) <= tolerance.absolute + tolerance.relative * max(abs(old), size)


def same_layout(old: View, new: View) -> bool:
    return old.keys() == new.keys() and all(
        isinstance(part, str) or len(part) == len(new[path]) for path, part in old.items()
    )


def difference(
    old: View, new: View, tolerance: Tolerance, before: View | None = None
) -> tuple[str, Any, Any] | None:
    """The first element that differs, with both values.

    A value that is crossing zero still carries the rounding of its size `before`.
    """
    if not same_layout(old, new):
        before_only, now_only = _layout(old) - _layout(new), _layout(new) - _layout(old)
        return (
            "the part",
            ", ".join(sorted(before_only)) or "absent",
            ", ".join(sorted(now_only)) or "absent",
        )
    for path, was in old.items():
        now = new[path]
        if was == now:
            continue
        if isinstance(was, str) or isinstance(now, str):
            return path, was, now
        if path.endswith(SKETCH):
            if not all(close(a, b, tolerance, was[0]) for a, b in zip(was, now, strict=True)):
                return path, was, now
            continue
        sizes = (before or {}).get(path, ())
        for index, (a, b) in enumerate(zip(was, now, strict=True)):
            size = float(sizes[index]) if isinstance(sizes, list) and index < len(sizes) else 0.0
            whole = isinstance(a, int) and isinstance(b, int)
            if a != b if whole else not close(a, b, tolerance, _finite_size(size)):
                return (f"{path}[{index}]" if len(was) > 1 else path), a, b
    return None


def _finite_size(number: float) -> float:
    return abs(number) if math.isfinite(number) else 0.0


def _layout(parts: View) -> set[str]:
    return {
        path if isinstance(part, str) or path.endswith(SKETCH) else f"{path} of {len(part)}"
        for path, part in parts.items()
    }
