"""Checks of the arguments that users give. Each returns the value, or says what is wrong."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from typing import Annotated, Any

import numpy as np
from pydantic import Field, TypeAdapter

from backburn.kit.errors import InputError, did_you_mean, quote

LARGEST = 1e12  # beyond any real price or count, and far short of overflow


def number(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, unit: str = ""
) -> float:
    return _checked(name, value, float, low, high, unit)


def whole(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, unit: str = ""
) -> int:
    """1e6 counts as whole."""
    return _checked(name, value, int, low, high, unit)


def share(name: str, value: Any) -> float:
    return number(name, value, 0, 1)


def amount(name: str, value: Any, low: float = 0.0, high: float = LARGEST) -> float:
    """A price or a size."""
    return number(name, value, low, high)


def positive(name: str, value: Any, high: float = LARGEST) -> float:
    return number(name, value, math.ulp(0), high)


def one_of(name: str, value: Any, choices: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise _refusal(name, f"{quote(value)} is unknown; {did_you_mean(value, choices)}")
    return value


def listed(name: str, value: Any, shortest: int, longest: int) -> list[Any]:
    is_list = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)
    if not is_list or not shortest <= len(value) <= longest:
        raise _refusal(name, f"give a list of {shortest} to {longest} values, not {quote(value)}")
    return list(value)


def overrides(name: str, value: Any, defaults: Mapping[str, float]) -> dict[str, float]:
    """`defaults`, with the numbers that `value` gives in place of theirs."""
    if value is None:
        return dict(defaults)
    if not isinstance(value, Mapping):
        raise _refusal(name, f"must map names to numbers, not {quote(value)}")
    given = {
        one_of(name, key, defaults): amount(f"{name}: {key}", each, -LARGEST)
        for key, each in value.items()
    }
    return {**defaults, **given}


def between(low: float, high: float, kind: type = float) -> Any:
    """The pydantic type of a finite number within limits."""
    least, most = (kind(limit) if math.isfinite(limit) else None for limit in (low, high))
    return Annotated[kind, Field(ge=least, le=most, allow_inf_nan=None if kind is int else False)]


def wanted(kind: type, low: float, high: float) -> str:
    noun = "a whole number" if kind is int else "a number"
    least, most = (f"{limit:,.{16 if kind is int else 12}g}" for limit in (low, high))
    if low == math.ulp(0):
        return f"{noun} above 0" + f", and at most {most}" * (high < LARGEST)
    if math.isfinite(high):
        return f"{noun} from {least} to {most}"
    if math.isfinite(low):
        return f"{noun} of {least} or more"
    return noun if kind is int else "a finite number"


def _checked(name: str, value: Any, kind: type, low: float, high: float, unit: str) -> Any:
    given = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if not isinstance(given, str | bytes | bool):  # which pydantic would read as numbers
        with suppress(ValueError):
            return _adapter(low, high, kind).validate_python(given)
    unit = f" ({unit})" if unit else ""
    raise _refusal(name, f"give {wanted(kind, low, high)}{unit}, not {quote(given)}")


@cache
def _adapter(low: float, high: float, kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(between(low, high, kind))


def _refusal(name: str, cause: str) -> InputError:
    return InputError(f"{name}: {cause}" if name else cause)
