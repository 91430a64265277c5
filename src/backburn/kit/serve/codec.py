"""The values of simple spaces as strict JSON, and their JSON Schemas."""

import math
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from backburn.kit.core.spaces import NUMERIC, Keys, bounds, indexed, leaves, nested
from backburn.kit.errors import InputError

NOT_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf}
LONGEST_ITEMISED = 32  # a longer array's schema gives one pair of bounds for all its items


class Refusal(Exception):
    """Why a client's request was not carried out. These are the only words that a client sees."""


def require_simple(space: Any, place: str) -> None:
    """Raise unless every part of a space has a JSON form."""
    for keys, leaf in leaves(space):
        if not isinstance(leaf, (spaces.Text, *NUMERIC)):
            raise InputError(
                f"{indexed(place, keys)}: a {type(leaf).__name__} cannot be served; use Discrete, "
                "Box, MultiDiscrete, MultiBinary, Text, or a Dict or Tuple of those"
            )


def encode(value: Any) -> Any:
    """Plain JSON. An object with no JSON form becomes null: its repr may hold anything."""
    if isinstance(value, str):
        return value.encode("utf-8", "replace").decode()  # a lone surrogate cannot be sent
    if isinstance(value, float | np.floating):
        if math.isfinite(value):
            return float(value)
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if isinstance(value, int):
        return value if isinstance(value, bool) else int(value)
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    if isinstance(value, Mapping):
        return {encode(str(key)): encode(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [encode(item) for item in value]
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.kind in "biu" or (array.dtype.kind == "f" and np.isfinite(array).all()):
            return array.tolist()
        return encode(array.tolist())
    return None


def decode(space: Any, value: Any, place: str) -> Any:
    """The member of `space` that a client's JSON stands for."""
    if isinstance(space, spaces.Dict):
        keys = [str(key) for key in space]
        if not isinstance(value, dict) or set(value) != set(keys):
            raise _unfit(place, f"an object with the keys {', '.join(keys)}", value)
        return {key: decode(space[key], value[str(key)], f"{place}.{key}") for key in space}
    if isinstance(space, spaces.Tuple):
        if not isinstance(value, list) or len(value) != len(space):
            raise _unfit(place, f"a list of {len(space)} items", value)
        return tuple(decode(part, value[i], f"{place}[{i}]") for i, part in enumerate(space))
    if isinstance(space, spaces.Text):
        if not isinstance(value, str) or not space.contains(value):
            lengths = f"{space.min_length} to {space.max_length}"
            raise _unfit(place, f"a string of {lengths} of its space's characters", value)
        return value
    low, high = bounds(space)
    numbers = _numbers(value, low, high, space.dtype, place)
    return numbers if isinstance(space, spaces.Discrete) else np.array(numbers, dtype=space.dtype)


def schema(space: Any) -> dict[str, Any]:
    """The JSON Schema of an action."""
    return nested(space, _leaf_schema, object_schema, _list_schema)


def _leaf_schema(_: Keys, space: Any) -> dict[str, Any]:
    if isinstance(space, spaces.Text):
        return {"type": "string", "minLength": space.min_length, "maxLength": space.max_length}
    return _numbers_schema(*bounds(space), space.dtype)


def object_schema(properties: dict[str, Any], *, required: bool = True) -> dict[str, Any]:
    properties = {str(key): part for key, part in properties.items()}
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties) if required else [],
        "additionalProperties": False,
    }


def _numbers(value: Any, low: Any, high: Any, dtype: np.dtype, place: str) -> Any:
    if low.ndim:
        if not isinstance(value, list) or len(value) != len(low):
            raise _unfit(place, f"a list of length {len(low)}", value)
        return [
            _numbers(item, low[i], high[i], dtype, f"{place}[{i}]") for i, item in enumerate(value)
        ]
    number = _real(value, dtype) if dtype.kind == "f" else _whole(value)
    if number is None or not low.item() <= number <= high.item():
        kind = "a number" if dtype.kind == "f" else "a whole number"
        raise _unfit(place, f"{kind} from {low!s} to {high!s}", value)
    return number


def _real(value: Any, dtype: np.dtype) -> float | None:
    """Rounded as the space will hold it, so that 0.7 is within a float32 bound of 0.7."""
    if isinstance(value, str):
        return NOT_FINITE.get(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(dtype.type(value)) if abs(value) <= float(np.finfo(dtype).max) else None


def _whole(value: Any) -> int | None:
    is_whole = isinstance(value, int) or (isinstance(value, float) and value.is_integer())
    return int(value) if is_whole else None


def _numbers_schema(low: Any, high: Any, dtype: np.dtype) -> dict[str, Any]:
    if low.ndim == 0:
        if dtype.kind == "b":
            return {"type": "boolean"}
        limits = {"minimum": low.item(), "maximum": high.item()}
        finite = {name: bound for name, bound in limits.items() if math.isfinite(bound)}
        return {"type": "number" if dtype.kind == "f" else "integer", **finite}
    if low.size <= LONGEST_ITEMISED:
        return _list_schema([_numbers_schema(*pair, dtype) for pair in zip(low, high, strict=True)])
    return _list_schema([_numbers_schema(low.min(axis=0), high.max(axis=0), dtype)] * len(low))


def _list_schema(items: list[dict[str, Any]]) -> dict[str, Any]:
    sized = {"type": "array", "minItems": len(items), "maxItems": len(items)}
    if items and all(item == items[0] for item in items):
        return {**sized, "items": items[0]}
    # Some chat models' APIs reject an array that has no `items`.
    return {**sized, "items": {}, **({"prefixItems": items} if items else {})}


def _unfit(place: str, wanted: str, value: Any) -> Refusal:
    return Refusal(f"{place}: give {wanted}, not {reprlib.repr(value)}")
