"""The world as named arrays, which compiled code reaches through one pointer.

Python holds a `Memory`: arrays with a leading batch axis. The kernel gets a table of their
addresses, and `world_at(table, b)` makes row b a `World`, whose attributes are that world's arrays.
So each rule takes one argument however many arrays it reads, and no size is compiled in.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import models, register_model
from numpy.typing import DTypeLike

from backburn.wildfire.kernel.compiler import machine_code
from backburn.wildfire.kernel.plain import array_at

Record = Any  # one element of a structured array, with its fields as attributes


class World:
    """One world. Its attributes are the arrays named by `declare`.

    Compiled code has only the pointer. This class is the same for a rule that runs as plain Python,
    and is good for as long as its `Memory` is.
    """

    def __init__(self, addresses: np.ndarray, index: int) -> None:
        self._row, self._lengths = addresses[index].tolist(), addresses[-1].tolist()

    def __getattr__(self, name: str) -> Any:
        if name not in _DECLARED:
            raise AttributeError(name)
        declared = _DECLARED[name]
        array = array_at(self._row[declared.slot], declared.dtype, self._lengths[declared.slot])
        found = vars(self)[name] = array[0] if declared.single else array
        return found


class _Declared(NamedTuple):
    slot: int
    dtype: np.dtype
    single: bool
    sized: bool


_DECLARED: dict[str, _Declared] = {}


def record(**fields: DTypeLike) -> np.dtype:
    """A record type with named fields."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def either(dtype: np.dtype, **names: str) -> np.dtype:
    """Add fields that take the bytes of others, for values that a record never holds at once."""
    fields: Any = dict(dtype.fields or {})
    fields |= {name: fields[other] for name, other in names.items()}
    formats, offsets = zip(*fields.values(), strict=True)
    layout: Any = {"names": [*fields], "formats": formats, "offsets": offsets}
    return np.dtype((np.record, np.dtype(layout | {"itemsize": dtype.itemsize}, align=True)))


def declare(*, single: bool = False, sized: bool = True, **arrays: DTypeLike) -> None:
    """Name arrays of the world, or with `single`, lone records.

    Compiled code cannot take the length of an array that is not `sized`, and in return pays
    nothing for wrapping negative indices.

    Each layer declares in one module, which imports that of the layer below. That fixes the order
    of the slots, which cached code relies on.
    """
    for name, dtype in arrays.items():
        _DECLARED[name] = _Declared(1 + len(_DECLARED), np.dtype(dtype), single, sized)


class Memory:
    """The arrays of a batch of worlds. Copying or pickling it copies the worlds."""

    def __init__(self, worlds: int, lanes: int = 1) -> None:
        self.worlds = worlds
        self.lanes = lanes  # contiguous slices of the batch that may run at the same time
        self.own: dict[str, np.ndarray] = {}
        self.shared: dict[str, np.ndarray] = {}
        self._scratch_lengths: dict[str, int] = {}
        self._scratch: dict[str, np.ndarray] = {}
        self._addresses: np.ndarray | None = None
        self._bytes: dict[str, np.ndarray] | None = None

    def add(self, **lengths: int) -> None:
        """Give each world its own zeroed arrays. Pages that are never touched cost nothing."""
        for name, length in lengths.items():
            declared = _DECLARED[name]
            shape = (self.worlds,) if declared.single else (self.worlds, length)
            self.own[name] = np.zeros(shape, declared.dtype)
        self._addresses = self._bytes = None

    def share(self, **arrays: np.ndarray) -> None:
        """Give all worlds the same arrays, which the kernel only reads."""
        for name, array in arrays.items():
            self.shared[name] = np.ascontiguousarray(array, _DECLARED[name].dtype).reshape(-1)
        self._addresses = None

    def add_scratch(self, **lengths: int) -> None:
        """Give each lane working space, whose contents never outlive a call."""
        self._scratch_lengths.update(lengths)
        self._addresses = None

    def of(self, world: int) -> Mapping[str, Any]:
        """One world's arrays and lone records by name, as views."""
        shared = {k: v[0] if _DECLARED[k].single else v for k, v in self.shared.items()}
        return shared | {name: array[world] for name, array in self.own.items()}

    def world(self, index: int) -> World:
        """One world, to give to a rule from Python."""
        return World(self.addresses, index)

    def repeat(self, worlds: int, lanes: int) -> "Memory":
        """A batch of copies of this memory's first world.

        Its arrays lie in one block, which is large enough to be given huge pages. A step visits
        each array of each world, and would otherwise spend much of its time on page tables.
        """
        batch = Memory(worlds, lanes)
        batch.shared, batch._scratch_lengths = dict(self.shared), dict(self._scratch_lengths)
        sizes = [-(-worlds * array[:1].nbytes // 64) * 64 for array in self.own.values()]
        block, start = np.zeros(sum(sizes), np.uint8), 0
        for (name, array), size in zip(self.own.items(), sizes, strict=True):
            batch.own[name] = np.ndarray((worlds, *array.shape[1:]), array.dtype, block, start)
            if array[:1].view(np.uint8).any():
                batch.own[name][:] = array[0]
            start += size
        return batch

    def alike(self, worlds: int, lanes: int, **lengths: int) -> "Memory":
        """A batch of blank worlds that share what these do. An array may be shorter: 0 drops it."""
        first = Memory(1)
        first.shared, first._scratch_lengths = self.shared, self._scratch_lengths
        every = {name: array[0].size for name, array in self.own.items()} | lengths
        first.add(**{name: length for name, length in every.items() if lengths.get(name) != 0})
        return first.repeat(worlds, lanes)

    def save(self, worlds: int | np.ndarray) -> dict[str, np.ndarray]:
        """Copies of the bytes of one world's arrays, or of several worlds'."""
        return {name: rows.take(worlds, 0) for name, rows in self._rows().items()}

    def load(self, worlds: int | slice | np.ndarray, saved: Mapping[str, np.ndarray]) -> None:
        """Of an array that is shorter here, only the start is taken."""
        for name, rows in self._rows().items():
            given, length = saved[name], rows.shape[1]
            rows[worlds] = given if given.shape[-1] == length else given[..., :length]

    def _rows(self) -> dict[str, np.ndarray]:
        """numpy copies records field by field, and bytes at the speed of memory."""
        if self._bytes is None:
            self._bytes = {
                name: array.reshape(self.worlds, -1).view(np.uint8)
                for name, array in self.own.items()
                if array.size
            }
        return self._bytes

    def lane_bounds(self) -> list[tuple[int, int]]:
        cuts = [self.worlds * lane // self.lanes for lane in range(self.lanes + 1)]
        return [(cuts[lane], cuts[lane + 1]) for lane in range(self.lanes)]

    @property
    def addresses(self) -> np.ndarray:
        """A row for each world, with each declared array's address.

        A last row has their lengths, which all worlds share. Each row starts with its address.
        """
        if self._addresses is None:
            table = np.zeros((self.worlds + 1, 1 + len(_DECLARED)), np.int64)
            rows, lengths = table[:-1], table[-1]
            rows[:, 0] = lengths.ctypes.data
            for name, array in self.shared.items():
                slot = _DECLARED[name].slot
                rows[:, slot], lengths[slot] = array.ctypes.data, array.size
            for name, array in self.own.items():
                slot = _DECLARED[name].slot
                rows[:, slot] = array.ctypes.data + array.strides[0] * np.arange(self.worlds)
                lengths[slot] = array.size // self.worlds
            for name, length in self._scratch_lengths.items():
                slot = _DECLARED[name].slot
                self._scratch[name] = np.zeros((self.lanes, length), _DECLARED[name].dtype)
                for row, (start, stop) in zip(self._scratch[name], self.lane_bounds(), strict=True):
                    rows[start:stop, slot], lengths[slot] = row.ctypes.data, length
            self._addresses = table
        return self._addresses

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_addresses": None, "_bytes": None, "_scratch": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        # Some transports, such as Ray's, hand back read-only arrays.
        self.own = {name: np.require(array, None, ["C", "W"]) for name, array in self.own.items()}


class _WorldType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="World")


_WORD = ir.IntType(64)


@register_model(_WorldType)
class _WorldModel(models.PrimitiveModel):
    def __init__(self, manager: Any, front_end_type: Any) -> None:
        super().__init__(manager, front_end_type, _WORD.as_pointer())


def _numba_type(name: str) -> Any:
    declared = _DECLARED[name]
    element = numba.from_dtype(declared.dtype)
    return element if declared.single else types.Array(element, 1, "C")


@infer_getattr
class _WorldAttributes(AttributeTemplate):
    key = _WorldType

    def generic_resolve(self, _: Any, name: str) -> Any:
        return _numba_type(name) if name in _DECLARED else None


@lower_getattr_generic(_WorldType)
def _lower_attribute(context: Any, builder: Any, _: Any, world: Any, name: str) -> Any:
    def load(row: Any, slot: int) -> Any:
        word = builder.load(builder.gep(row, [_WORD(slot)]))
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
        return word

    declared, kind = _DECLARED[name], _numba_type(name)
    if declared.single:
        return builder.inttoptr(load(world, declared.slot), context.get_value_type(kind))
    array = context.make_array(kind)(context, builder)
    size = _WORD(declared.dtype.itemsize)
    data = builder.inttoptr(load(world, declared.slot), array.data.type)
    length = load(builder.inttoptr(load(world, 0), world.type), declared.slot)
    context.populate_array(
        array, data=data, shape=[length], strides=[size], itemsize=size, meminfo=None
    )
    if not declared.sized and not numba.config.BOUNDSCHECK:
        array.shape = cgutils.pack_array(builder, [_WORD(0)])
    return array._getvalue()


@machine_code(World)
def world_at(_: Any, addresses: Any, index: Any) -> Any:
    """Row `index` of an address table, as a `World`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        table = context.make_array(signature.args[0])(context, builder, arguments[0])
        width = builder.extract_value(table.shape, 1)
        return builder.gep(table.data, [builder.mul(arguments[1], width)])

    return _WorldType()(addresses, types.int64), generate
