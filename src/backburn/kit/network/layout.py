"""Observations and actions as the rows of numbers that a network takes and gives."""

import math
from typing import Any

import numpy as np
from gymnasium import spaces

from backburn.kit.core.actions import ActionSampler, fit_mask
from backburn.kit.core.spaces import NESTED, NUMERIC, dotted, leaves, nested, part_at
from backburn.kit.errors import InputError


def require_supported(observation_space: spaces.Space, action_space: spaces.Space) -> None:
    if not isinstance(action_space, NUMERIC):
        raise InputError(
            f"action_space: a network cannot act in {type(action_space).__name__} spaces; "
            "it needs a Discrete, MultiDiscrete, MultiBinary or Box"
        )
    describe(observation_space, "observation_space")


def shared_width(observation_space: spaces.Space, action_space: spaces.Space, rows: int) -> int:
    """If an observation ends with `rows` numbers for each action: its width to the first row's end.

    That much bears on every action, since the first is the one that others are measured against.
    """
    if not (
        isinstance(observation_space, spaces.Box) and isinstance(action_space, spaces.Discrete)
    ):
        kinds = " and ".join(type(space).__name__ for space in (observation_space, action_space))
        raise InputError(
            f"rows: they need a Box observation and Discrete actions, not {kinds}; "
            "observe the features alone, or set rows=0"
        )
    width, actions = spaces.flatdim(observation_space), int(action_space.n)
    if rows * actions > width:
        raise InputError(f"rows: {actions} rows of {rows} do not fit an observation of {width}")
    return width - rows * (actions - 1)


def flatten(space: Any, batch: Any) -> np.ndarray:
    """A float32 row for each of a batch of observations, as `gymnasium.spaces.flatten` lays it."""
    if isinstance(space, NESTED):
        return np.hstack([flatten(leaf, part_at(batch, keys)) for keys, leaf in leaves(space)])
    values = np.asarray(batch).reshape(-1, math.prod(space.shape))
    if isinstance(space, spaces.Box | spaces.MultiBinary):
        return values.astype(np.float32)
    sizes, chosen = choices(space), values.astype(np.int64) - np.ravel(space.start)
    if ((chosen < 0) | (chosen >= sizes)).any():
        raise InputError(f"observation: is outside {space}; `backburn audit` finds where")
    rows = np.zeros((len(values), sum(sizes)), np.float32)
    np.put_along_axis(rows, chosen + np.cumsum([0, *sizes[:-1]]), 1, axis=1)
    return rows


def choices(space: Any) -> list[int]:
    """How many choices each axis has. A `Box` has no such axes."""
    if isinstance(space, spaces.Discrete):
        return [int(space.n)]
    if isinstance(space, spaces.MultiDiscrete):
        return space.nvec.ravel().tolist()
    return [2] * math.prod(space.shape) if isinstance(space, spaces.MultiBinary) else []


def outputs(space: Any) -> int:
    """The width of a network's last layer."""
    return sum(choices(space)) or math.prod(space.shape)


def to_actions(space: Any, rows: np.ndarray) -> np.ndarray:
    """A batch of actions, from each axis's index or, for a `Box`, its value."""
    values = np.asarray(rows).reshape(-1, *space.shape)
    if not isinstance(space, spaces.Box):
        return (values + getattr(space, "start", 0)).astype(space.dtype)
    values = values if space.low.dtype.kind == "f" else np.rint(values)
    return np.clip(values, space.low, space.high).astype(space.dtype)


def flat_mask(space: spaces.Space, mask: Any) -> np.ndarray | None:
    """One flag an output, or None if there is no mask."""
    return ActionSampler.flat_mask(fit_mask(space, mask))


def describe(space: Any, where: str = "space", *, bounds: bool = False) -> dict[str, Any]:
    """What a network depends on in a space, as JSON."""
    return nested(
        space,
        lambda keys, leaf: _describe_leaf(leaf, dotted(where, keys), bounds and not keys),
        lambda parts: {"Dict": list(map(list, parts.items()))},
        lambda parts: {"Tuple": parts},
    )


def _describe_leaf(space: Any, where: str, bounds: bool) -> dict[str, Any]:
    if isinstance(space, spaces.Discrete):
        return {"Discrete": int(space.n), "start": int(space.start)}
    if isinstance(space, spaces.MultiDiscrete):
        return {"MultiDiscrete": space.nvec.tolist(), "start": space.start.tolist()}
    if isinstance(space, spaces.MultiBinary):
        return {"MultiBinary": list(space.shape)}
    if not isinstance(space, spaces.Box):
        raise InputError(
            f"{where}: a network cannot read {type(space).__name__} spaces; it needs a Box, "
            "Discrete, MultiDiscrete or MultiBinary, or a Dict or Tuple of them"
        )
    limits = {"low": space.low.tolist(), "high": space.high.tolist(), "dtype": str(space.dtype)}
    return {"Box": list(space.shape), **(limits if bounds else {})}


def rebuild(described: dict[str, Any]) -> spaces.Space:
    kind, size = next(iter(described.items()))
    if kind == "Dict":
        return spaces.Dict([(key, rebuild(part)) for key, part in size])
    if kind == "Tuple":
        return spaces.Tuple(map(rebuild, size))
    if kind == "Discrete":
        return spaces.Discrete(size, start=described["start"])
    if kind == "MultiDiscrete":
        return spaces.MultiDiscrete(size, start=described["start"])
    if kind == "MultiBinary":
        return spaces.MultiBinary(size[0] if len(size) == 1 else size)
    if kind != "Box":
        raise ValueError(f"no space is called {kind!r}")
    dtype = np.dtype(described.get("dtype", "float32"))
    low, high = (
        np.broadcast_to(np.array(described.get(side, default), dtype), size)
        for side, default in (("low", -np.inf), ("high", np.inf))
    )
    return spaces.Box(low, high, dtype=dtype.type)
