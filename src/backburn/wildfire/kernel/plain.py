"""The kernel's arrays and records as plain Python sees them: for a debugger, and for single rules.

numpy's own scalars would not do. They keep their width, so a byte overflows where compiled code
widens it, and their attributes hide fields such as `flags`.
"""

import ctypes
import struct
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

_Read = Callable[[Any, int], Any]  # of a buffer, at an offset
_Write = Callable[[Any, int, Any], None]


class PlainRecord:
    """Each type of record has a subclass, whose properties are its fields."""

    __slots__ = ("_buffer", "_offset")
    _dtype: np.dtype

    def __init__(self, buffer: Any, offset: int) -> None:
        self._buffer, self._offset = buffer, offset

    def __repr__(self) -> str:
        return f"<{', '.join(f'{n}={getattr(self, n)}' for n in self._dtype.names or ())}>"

    def raw(self) -> np.ndarray:
        return np.frombuffer(self._buffer, np.uint8, self._dtype.itemsize, self._offset)


class PlainArray:
    """Unlike compiled code, it checks its bounds."""

    def __init__(self, buffer: Any, offset: int, dtype: np.dtype, length: int) -> None:
        self._buffer, self._offset, self._dtype, self._length = buffer, offset, dtype, length
        self._size = dtype.itemsize
        self._read, self._write = _access(dtype)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(self._length))

    def __getitem__(self, index: int | slice) -> Any:
        if not isinstance(index, slice):
            return self._read(self._buffer, self._at(index))
        start, stop, _ = index.indices(self._length)
        offset = self._offset + start * self._size
        return PlainArray(self._buffer, offset, self._dtype, max(stop - start, 0))

    def __setitem__(self, index: int, value: Any) -> None:
        self._write(self._buffer, self._at(index), value)

    def __repr__(self) -> str:
        return repr(self.raw().view(self._dtype))

    def raw(self) -> np.ndarray:
        return np.frombuffer(self._buffer, np.uint8, self._length * self._size, self._offset)

    def _at(self, index: int) -> int:
        if not 0 <= index < self._length:
            raise IndexError(f"index {index} is outside an array of {self._length}")
        return self._offset + int(index) * self._size


def array_at(address: int, dtype: np.dtype, length: int) -> PlainArray:
    buffer = (ctypes.c_char * (length * dtype.itemsize)).from_address(address)
    return PlainArray(buffer, 0, dtype, length)


@cache
def _access(dtype: np.dtype) -> tuple[_Read, _Write]:
    if dtype.subdtype is not None:
        element, (length,) = dtype.subdtype
        return lambda buffer, at: PlainArray(buffer, at, element, length), _copy
    if dtype.fields is None:
        return _number(dtype)
    fields = {name: _field(*field[:2]) for name, field in dtype.fields.items()}
    return type("Record", (PlainRecord,), {"__slots__": (), "_dtype": dtype, **fields}), _copy


def _field(dtype: np.dtype, offset: int) -> property:
    read, write = _access(dtype)
    return property(
        lambda record: read(record._buffer, record._offset + offset),
        lambda record, value: write(record._buffer, record._offset + offset, value),
    )


def _copy(buffer: Any, at: int, value: PlainRecord | PlainArray) -> None:
    source = value.raw()
    np.frombuffer(buffer, np.uint8, len(source), at)[:] = source


def _number(dtype: np.dtype) -> tuple[_Read, _Write]:
    """Floats are read as numpy's, which divide by zero as compiled code does."""
    form = struct.Struct(dtype.char)
    wide: Any = np.float64 if dtype.kind == "f" else np.uint64 if dtype == np.uint64 else None
    narrow: Any = {"f": dtype.type, "b": bool}.get(dtype.kind, int)

    def read(buffer: Any, at: int) -> Any:
        (value,) = form.unpack_from(buffer, at)
        return value if wide is None else wide(value)

    return read, lambda buffer, at, value: form.pack_into(buffer, at, narrow(value))
