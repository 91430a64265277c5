"""Checks on the numbers that users give."""

from numbers import Integral, Real

from backburn.kit.errors import InputError


def share(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name}: must be from 0 to 1, not {value!r}")
    return float(value)


def whole(name: str, value: object, least: int) -> int:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name}: must be a whole number of {least} or more, not {value!r}")
    return int(value)
