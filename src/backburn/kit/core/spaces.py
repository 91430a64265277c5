"""Walking nested `Dict` and `Tuple` spaces, and the values that lie in them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

Keys = tuple[Any, ...]  # that lead to a part; the one into an array is a tuple of indices

ARRAYS = (spaces.Box, spaces.MultiDiscrete, spaces.MultiBinary)
NUMERIC = (*ARRAYS, spaces.Discrete)
NESTED = (spaces.Dict, spaces.Tuple)
NO_BOUND = 1e30  # people write the largest float for infinity


def parts(space: Any) -> dict[Any, Any]:
    """The spaces just inside a nested one."""
    return space.spaces if isinstance(space, spaces.Dict) else dict(enumerate(space.spaces))


def leaves(space: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Each space that holds no other, with the keys that lead to it."""
    if isinstance(space, NESTED):
        for key, part in parts(space).items():
            yield from leaves(part, (*keys, key))
    else:
        yield keys, space


def nested(
    space: Any,
    of_leaf: Callable[[Keys, Any], Any],
    as_dict: Callable[[dict[Any, Any]], Any] = dict,
    as_tuple: Callable[[list[Any]], Any] = tuple,
    keys: Keys = (),
) -> Any:
    """`of_leaf(keys, leaf)` for each leaf, nested like the space."""
    if not isinstance(space, NESTED):
        return of_leaf(keys, space)
    found = {
        key: nested(part, of_leaf, as_dict, as_tuple, (*keys, key))
        for key, part in parts(space).items()
    }
    return as_dict(found) if isinstance(space, spaces.Dict) else as_tuple(list(found.values()))


def part_at(value: Any, keys: Keys) -> Any:
    for key in keys:
        value = value[key]
    return value


def with_part(value: Any, keys: Keys, part: Any) -> Any:
    """A copy of `value` with one part replaced."""
    if not keys:
        return part
    copied = list(value) if isinstance(value, tuple) else value.copy()
    copied[keys[0]] = with_part(value[keys[0]], keys[1:], part)
    return tuple(copied) if isinstance(value, tuple) else copied


def indexed(root: str, keys: Keys) -> str:
    """A part's name as Python would reach it: observation['goal'][0]."""
    each = (str(list(key)) if isinstance(key, tuple) else f"[{key!r}]" for key in keys if key != ())
    return root + "".join(each)


def dotted(root: str, keys: Keys, mark: str = ".") -> str:
    return mark.join(map(str, (root, *keys)))


def bounds(space: Any) -> tuple[np.ndarray, np.ndarray]:
    """The least and the most of each number of a numeric space."""
    if isinstance(space, spaces.Box):
        return space.low, space.high
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape, int), np.ones(space.shape, int)
    count = space.n if isinstance(space, spaces.Discrete) else space.nvec
    return np.asarray(space.start), np.asarray(space.start + (count - 1))


def is_continuous(space: Any) -> bool:
    return isinstance(space, spaces.Box) and space.low.dtype.kind == "f"


def stack(space: Any, values: Sequence[Any]) -> Any:
    """Many values of a space as arrays nested like it, which is how Minari keeps them."""

    def stacked(keys: Keys, leaf: Any) -> Any:
        column = [part_at(value, keys) for value in values]
        if leaf.shape is None or isinstance(leaf, spaces.Text):
            return column
        return np.array(column, leaf.dtype).reshape(len(column), *leaf.shape)

    return nested(space, stacked)


def row(stacked: Any, index: int) -> Any:
    """A copy of one of the values that `stack` was given."""
    if isinstance(stacked, dict):
        return {key: row(part, index) for key, part in stacked.items()}
    if isinstance(stacked, tuple):
        return tuple(row(part, index) for part in stacked)
    value = stacked[index]
    return value.copy() if isinstance(value, np.ndarray) else value


def as_json(value: Any) -> Any:
    """An action or observation in JSON's types."""
    if isinstance(value, dict):
        return {str(key): as_json(part) for key, part in value.items()}
    if isinstance(value, tuple | list):
        return [as_json(part) for part in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
