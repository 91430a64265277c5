"""Which actions are used when."""

from collections.abc import Iterator, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.core.spaces import ARRAYS, NO_BOUND, bounds, leaves, part_at

MOST_COLUMNS = 30
_MOST_CHOICES = 256  # a wider choice is cut into thirds
_MOST_AXIS_CHOICES = 12
_MOST_AXES = 12

Order = tuple[int, ...]


class Usage:
    """For each kind of action, how often it was taken at each step of an episode."""

    def __init__(self) -> None:
        self.playing = np.zeros(0, int)
        self.counts: dict[tuple[Order, str], np.ndarray] = {}

    def note(self, env: gym.Env, actions: Sequence[Any]) -> None:
        bare = env.unwrapped
        own = env.action_space == bare.action_space
        tools = getattr(bare, "tools", None) if isinstance(actions[0], str) else None
        if tools:
            kinds = _tool_kinds([tool["name"] for tool in tools], actions)
        else:
            names = getattr(bare, "action_names", None) if own else None
            kinds = _kinds(env.action_space, actions, names)
        self.playing = _sum(self.playing, np.ones(len(actions), int))
        for order, label, taken in kinds:
            self._count((order, label), taken)

    def note_batch(self, env: gym.Env, actions: np.ndarray, lengths: np.ndarray) -> None:
        """A row of `Discrete` actions for each episode, of which the first `lengths` count."""
        played = np.arange(actions.shape[1]) < lengths[:, None]
        steps, names = played.nonzero()[1], getattr(env.unwrapped, "action_names", None)
        self.playing = _sum(self.playing, np.bincount(steps))
        for order, label, taken in _leaf_kinds(env.action_space, actions[played], names, "", (0,)):
            self._count((order, label), np.bincount(steps[taken]))

    def merge(self, other: "Usage") -> None:
        self.playing = _sum(self.playing, other.playing)
        for kind, taken in other.counts.items():
            self._count(kind, taken)

    def table(self) -> dict[str, Any]:
        """Counts in columns of `width` steps, beside the number of steps that were played."""
        width = -(-len(self.playing) // MOST_COLUMNS)
        starts = np.arange(0, len(self.playing), width)
        counts: dict[str, np.ndarray] = {}
        for (_, label), taken in sorted(self.counts.items(), key=lambda item: item[0]):
            if taken.any():
                counts[label] = _sum(counts.get(label, 0 * self.playing), taken)
        return {
            "width": width,
            "steps": np.add.reduceat(self.playing, starts).tolist(),
            "counts": {k: np.add.reduceat(row, starts).tolist() for k, row in counts.items()},
        }

    def _count(self, kind: tuple[Order, str], taken: np.ndarray) -> None:
        self.counts[kind] = _sum(self.counts.get(kind, np.zeros(0, int)), taken)


def _sum(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    total = np.zeros(max(len(first), len(second)), int)
    total[: len(first)] += first
    total[: len(second)] += second
    return total


Kinds = Iterator[tuple[Order, str, np.ndarray]]


def _kinds(space: Any, actions: Sequence[Any], names: Any) -> Kinds:
    for index, (keys, leaf) in enumerate(leaves(space)):
        taken, prefix = [part_at(a, keys) for a in actions], "".join(f"{key}: " for key in keys)
        yield from _leaf_kinds(leaf, taken, None if keys else names, prefix, (index,))


def _leaf_kinds(space: Any, actions: Any, names: Any, prefix: str, order: Order) -> Kinds:
    if isinstance(space, spaces.Discrete):
        first, size = int(space.start), int(space.n)
        if size > _MOST_CHOICES:
            yield from _thirds(np.array(actions), first, first + size - 1, prefix, order)
        else:
            named = isinstance(names, list | tuple) and len(names) == size
            labels = dict(enumerate(names, first)) if named else {}
            yield from _choices(np.array(actions), labels, prefix or "action " * (not named), order)
    elif isinstance(space, ARRAYS):
        axes = np.array(actions).reshape(len(actions), -1).T
        lows, highs = (np.ravel(bound).tolist() for bound in bounds(space))
        for index, (values, low, high) in enumerate(zip(axes, lows, highs, strict=True)):
            if index == _MOST_AXES:
                break
            place = f"{prefix}axis {index}: ", (*order, index)
            if values.dtype.kind != "f" and high - low < _MOST_AXIS_CHOICES:
                yield from _choices(values, {}, *place)
            else:
                yield from _thirds(values, low, high, *place)


def _choices(values: np.ndarray, labels: dict[int, Any], prefix: str, order: Order) -> Kinds:
    for value in map(int, np.unique(values)):
        yield (*order, value), f"{prefix}{labels.get(value, value)}", values == value


def _thirds(values: np.ndarray, low: float, high: float, prefix: str, order: Order) -> Kinds:
    lower, upper = -1.0, 1.0
    if max(abs(low), abs(high)) < NO_BOUND:
        lower, upper = (2 * low + high) / 3, (low + 2 * high) / 3
    yield (*order, 0), f"{prefix}under {lower:.3g}", values < lower
    yield (*order, 1), f"{prefix}{lower:.3g} to {upper:.3g}", (values >= lower) & (values <= upper)
    yield (*order, 2), f"{prefix}over {upper:.3g}", values > upper


def _tool_kinds(tools: list[str], actions: Sequence[str]) -> Kinds:
    called = [_called(tools, action) for action in actions]
    for index, name in enumerate(tools):
        yield (index,), name, np.array([name in names for names in called])
    yield (len(tools),), "other text", np.array([not names for names in called])


def _called(tools: list[str], action: str) -> list[str]:
    """The tools that a text names as JSON does, or as a function call."""
    return [name for name in tools if f'"{name}"' in action or f"{name}(" in action]
