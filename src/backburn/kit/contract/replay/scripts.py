"""A seed and its actions, of any standard space, as JSON and back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces


def encode(action: Any) -> Any:
    if isinstance(action, Mapping):
        return {str(key): encode(part) for key, part in action.items()}
    if isinstance(action, np.floating):
        return float(str(action))  # the shortest digits that give this very float32
    if isinstance(action, np.generic) or (isinstance(action, np.ndarray) and action.ndim == 0):
        return encode(np.asarray(action)[()]) if action.dtype.kind == "f" else action.item()
    if isinstance(action, np.ndarray | list | tuple):
        return [encode(part) for part in action]
    if action is None or isinstance(action, int | float | str):
        return action
    raise TypeError(f"an action of type {type(action).__name__} cannot be written in a lock")


def decode(plain: Any, space: Any) -> Any:
    """A new action in the types of `space`. ValueError or a kin of it if it does not fit."""
    if isinstance(space, spaces.Discrete):
        if plain != int(plain):
            raise ValueError(f"{plain} is no whole number")
        return space.dtype.type(plain)  # type: ignore[union-attr]
    if isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
        return np.array(plain, dtype=space.dtype)
    if isinstance(space, spaces.Dict):
        return {key: decode(plain[str(key)], part) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(decode(item, part) for item, part in zip(plain, space, strict=True))
    if isinstance(space, spaces.OneOf):
        return np.int64(plain[0]), decode(plain[1], space.spaces[plain[0]])
    if isinstance(space, spaces.Sequence):
        if space.stack:
            return _stacked(plain, space.feature_space)
        return tuple(decode(item, space.feature_space) for item in plain)
    if isinstance(space, spaces.Graph):
        nodes, edges, links = plain
        return spaces.GraphInstance(
            _stacked(nodes, space.node_space),
            None if edges is None else _stacked(edges, space.edge_space),
            None if links is None else np.array(links, np.int32).reshape(-1, 2),
        )
    return plain


def _stacked(plain: Any, space: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _stacked(plain[str(key)], part) for key, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_stacked(item, part) for item, part in zip(plain, space, strict=True))
    if space.shape is None:
        return tuple(plain)
    return np.array(plain, dtype=space.dtype).reshape(-1, *space.shape)


@dataclass(frozen=True)
class Script:
    name: str
    seed: int
    actions: Sequence[Any]  # encoded


def fitted(plain: Any, space: gym.Space) -> Any:
    """The action, or None if `space` does not hold it."""
    try:
        action = decode(plain, space)
        return action if space.contains(action) else None
    except NotImplementedError:  # a custom space that cannot say
        return plain
    except (ValueError, TypeError, LookupError, OverflowError):
        return None
