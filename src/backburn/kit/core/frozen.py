"""Settings that are checked when they are made, and cannot change afterwards."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import partial
from typing import Annotated, Any, Self, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, TypeAdapter, ValidationError

from backburn.kit.core import arguments
from backburn.kit.core.arguments import between, one_of, wanted
from backburn.kit.errors import InputError, did_you_mean, quote, within

Value = TypeVar("Value")


@dataclass(frozen=True)
class Frozen(Mapping[str, Any]):
    """A dataclass whose fields are made by `checked`. As a mapping, it can be stored as JSON."""

    def __post_init__(self) -> None:
        for each in fields(self):
            given = getattr(self, each.name)
            with within(each.name):
                try:
                    vars(self)[each.name] = each.metadata["check"](given)
                except ValidationError:
                    what = each.metadata["wanted"]
                    raise InputError(f"give {what}, not {quote(given)}") from None

    def _changed(self, changes: object) -> Self:
        """A copy with some keys changed. A part that has keys of its own keeps the others."""
        merged = {}
        for key, value in table(changes).items():
            if key not in self:
                raise InputError(f"unknown key {quote(key)}; {self._advice(key)}")
            with within(key):
                merged[key] = self._merged(key, value)
        return replace(self, **merged)

    def _merged(self, key: str, value: object) -> object:
        part = self[key]
        return part._changed(value) if isinstance(part, Frozen) else value

    def _advice(self, key: object) -> str:
        return did_you_mean(key, self)

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


class FrozenMap(Mapping[str, Value]):
    """Unlike a `MappingProxyType`, it can be hashed and pickled."""

    def __init__(self, entries: Mapping[str, Value]) -> None:
        self._entries = dict(entries)

    def __getitem__(self, key: str) -> Value:
        return self._entries[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __hash__(self) -> int:
        return hash(frozenset(self.items()))

    def __repr__(self) -> str:
        return repr(self._entries)


def thawed(value: Any) -> Any:
    """Any mapping as a dict, at every depth, so that it can be written as a literal."""
    if isinstance(value, Mapping):
        return {key: thawed(part) for key, part in value.items()}
    return value


def table(given: object) -> Mapping[Any, Any]:
    if not isinstance(given, Mapping):
        raise InputError(f"give a table of keys and values, not {quote(given)}")
    return given


def checked(default: Any, check: Callable[[Any], Any], what: str = "", unit: str = "") -> Any:
    """A field. `check` returns its value, or raises an `InputError` or pydantic's own."""
    what = f"{what} ({unit})" if unit else what
    return field(default=default, metadata={"check": check, "wanted": what})


def strictly(kind: Any) -> Callable[[Any], Any]:
    """A check by a pydantic type. Text and booleans are no numbers; lists and arrays are tuples."""
    adapter = TypeAdapter(kind)
    return lambda given: adapter.validate_python(_native(given), strict=True)


def number(default: Any = MISSING, *, limits: tuple[float, float], unit: str = "") -> Any:
    check = partial(arguments.number, "", low=limits[0], high=limits[1], unit=unit)
    return checked(default, check, wanted(float, *limits), unit)


def whole(default: Any = MISSING, *, limits: tuple[int, int], unit: str = "") -> Any:
    check = partial(arguments.whole, "", low=limits[0], high=limits[1], unit=unit)
    return checked(default, check, wanted(int, *limits), unit)


def numbers(default: Any, count: int, *, limits: tuple[float, float], unit: str) -> Any:
    """One number stands for all."""
    check = strictly(_several(count, limits))
    return checked(default, check, f"{count} numbers {_from(limits)}", unit)


def span(default: Any, *, limits: tuple[float, float], unit: str) -> Any:
    """The least and the most. One number stands for both."""
    check = strictly(Annotated[_several(2, limits), AfterValidator(_rising)])
    return checked(default, check, f"the least and then the most, {_from(limits)}", unit)


def switch(default: bool) -> Any:
    return checked(default, strictly(bool), "True or False")


def choice(default: Any, choices: Sequence[str]) -> Any:
    return checked(default, lambda given: one_of("", given, choices), " or ".join(choices))


def part(default: Frozen) -> Any:
    """A `Frozen` within another. A mapping changes some of the default's keys."""
    return checked(default, default._changed)


def _several(count: int, limits: tuple[float, float]) -> Any:
    repeated = BeforeValidator(lambda given: given if type(given) is tuple else (given,) * count)
    items: Any = (between(*limits),) * count
    return Annotated[tuple[items], repeated]  # type: ignore[valid-type]


def _rising(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("falls")
    return pair


def _from(limits: tuple[float, float]) -> str:
    return "from {:,.12g} to {:,.12g}".format(*limits)


def _native(given: Any, depth: int = 0) -> Any:
    if isinstance(given, np.ndarray | np.generic):
        given = given.tolist()
    if isinstance(given, list | tuple) and depth < 2:
        return tuple(_native(item, depth + 1) for item in given)
    return given
