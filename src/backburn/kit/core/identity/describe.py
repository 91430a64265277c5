"""Arguments and spaces as short JSON that is the same on every machine."""

import dataclasses
import enum
import math
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.core.identity.views import rounded, short_hash
from backburn.kit.core.spaces import Keys, nested

SECRET = re.compile(r"secret|passw|credential|private|api_?key|access_?key|token\b", re.IGNORECASE)
_LONGEST = 64


def describe_fields(fields: Mapping[Any, Any], depth: int = 0) -> dict[str, Any]:
    return {
        str(key): "<hidden>" if SECRET.search(str(key)) else plain(fields[key], depth + 1)
        for key in sorted(fields, key=str)
    }


def plain(value: Any, depth: int = 0) -> Any:
    """`value` as short JSON that is the same on every machine."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, PurePath):
        value = value.as_posix()
    if isinstance(value, str):
        if os.path.isabs(value):
            return "<folder>" if os.path.isdir(value) else f".../{os.path.basename(value)}"
        return value if len(value) <= 4 * _LONGEST else f"<text {short_hash(value)}>"
    if isinstance(value, float):
        if not math.isfinite(value):
            return str(value)
        is_single = (math.frexp(value)[0] * 2**24).is_integer()  # it was a float32
        return rounded(value) if is_single else float(f"{value:.13g}")
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, gym.Space):
        return describe_space(value)
    if isinstance(value, np.dtype) or (isinstance(value, type) and issubclass(value, np.generic)):
        return np.dtype(value).name
    if depth > 8 or getattr(value, "is_described_apart", None) is True:
        return f"<{type(value).__name__}>"
    return _container(value, depth)


def _container(value: Any, depth: int) -> Any:
    if isinstance(value, np.ndarray):
        if value.size <= _LONGEST or value.dtype.kind not in "biuf":
            return plain(value.tolist(), depth + 1)
        digest = short_hash(value.astype("<f4").tobytes())
        return f"<array {'x'.join(map(str, value.shape))} {digest}>"
    if isinstance(value, Mapping):
        return describe_fields(value, depth)
    if isinstance(value, list | tuple | range | set | frozenset):
        items = [plain(item, depth + 1) for item in value]
        if isinstance(value, set | frozenset):
            items.sort(key=repr)
        return items if len(items) <= _LONGEST else f"<{len(items)} items {short_hash(str(items))}>"
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        # A field that is newer than users' locks and results says when it is to be described.
        parts = ((field, getattr(value, field.name, None)) for field in dataclasses.fields(value))
        shown = {f.name: v for f, v in parts if f.metadata.get("describe_if", lambda _: True)(v)}
        return describe_fields(shown, depth)
    return "<function>" if callable(value) else f"<{type(value).__name__}>"


def describe_space(space: Any) -> Any:
    """Written here, since Gymnasium's own text for a space changes between its versions."""
    return nested(space, _describe_leaf, lambda found: {str(k): v for k, v in found.items()}, list)


def _describe_leaf(_: Keys, space: Any) -> Any:
    if isinstance(space, spaces.Box):
        return f"Box({_bound(space.low)}, {_bound(space.high)}, {space.shape}, {space.dtype})"
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        size = space.n if isinstance(space, spaces.Discrete) else space.nvec
        start = f", start={plain(space.start)}" if np.any(space.start) else ""
        return f"{type(space).__name__}({plain(size)}{start})"
    if isinstance(space, spaces.MultiBinary):
        return f"MultiBinary{space.shape}"
    if isinstance(space, spaces.Text):
        letters = short_hash("".join(sorted(space.character_set)))
        return f"Text({space.min_length}, {space.max_length}, characters {letters})"
    if isinstance(space, spaces.Sequence):
        return {"Sequence": describe_space(space.feature_space), "stack": space.stack}
    if isinstance(space, spaces.OneOf):
        return {"OneOf": [describe_space(part) for part in space.spaces]}
    if isinstance(space, spaces.Graph):
        return {"Graph": [describe_space(space.node_space), describe_space(space.edge_space)]}
    return type(space).__name__


def _bound(bound: np.ndarray) -> str:
    uniform = bound.size and np.all(bound == bound.flat[0])
    return str(plain(bound.flat[0] if uniform else bound)).replace("'", "")


ABSENT: Any = object()


def differing(
    first: Mapping[str, Any], second: Mapping[str, Any], prefix: str = ""
) -> Iterator[tuple[str, Any, Any]]:
    """The dotted name and both values of each field in which two descriptions differ."""
    for name in {**first, **second}:
        a, b = first.get(name, ABSENT), second.get(name, ABSENT)
        if isinstance(a, dict) and isinstance(b, dict):
            yield from differing(a, b, f"{prefix}{name}.")
        elif a != b:
            yield f"{prefix}{name}", a, b
