"""Checks of a shape's keyword arguments. Each returns the value, or says what is wrong with it."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from backburn.kit.errors import InputError, did_you_mean
from backburn.kit.tables import quote

LARGEST = 1e12  # beyond any real price or count, and far short of overflow


def number(name: str, value: Any, low: float = 0.0, high: float = LARGEST) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        raise InputError(f"{name}: must be a number from {low:g} to {high:g}, not {quote(value)}")
    return float(value)


def positive(name: str, value: Any, high: float = LARGEST) -> float:
    return number(name, value, 1 / LARGEST, high)


def whole(name: str, value: Any, low: int, high: int) -> int:
    is_whole = isinstance(value, Integral) or (
        isinstance(value, float) and math.isfinite(value) and value.is_integer()
    )
    if isinstance(value, bool) or not is_whole or not low <= int(value) <= high:
        raise InputError(
            f"{name}: must be a whole number from {low:,} to {high:,}, not {quote(value)}"
        )
    return int(value)


def one_of(name: str, value: Any, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name}: {quote(value)} is unknown; {did_you_mean(value, choices)}")
    return value


def listed(name: str, value: Any, shortest: int, longest: int) -> list[Any]:
    is_list = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim == 1)
    if not is_list or not shortest <= len(value) <= longest:
        raise InputError(
            f"{name}: must be a list of {shortest} to {longest} values, not {quote(value)}"
        )
    return list(value)


def overrides(name: str, value: Any, defaults: Mapping[str, float]) -> dict[str, float]:
    """`defaults`, with the numbers that `value` gives in place of theirs."""
    if value is None:
        return dict(defaults)
    if not isinstance(value, Mapping):
        raise InputError(f"{name}: must map names to numbers, not {quote(value)}")
    given = {
        one_of(name, key, list(defaults)): number(f"{name}: {key}", amount, -LARGEST)
        for key, amount in value.items()
    }
    return {**defaults, **given}
