"""The columns of a log as a table, and how a file's own names are matched to them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from backburn.kit.core.spaces import NUMERIC, Keys, bounds, dotted, leaves, nested, part_at
from backburn.kit.errors import InputError, did_you_mean, quote, within
from backburn.kit.experience.log import Log, action_names, feature_names
from backburn.kit.tables.columns import Claim, column_named, match_columns
from backburn.kit.tables.table import MAX_COLUMNS
from backburn.kit.tables.text import words

# Each column of every log, with the other names that it goes by.
FIXED = {
    "episode": ("episode_id", "trajectory", "trajectory_id", "session", "session_id", "user_id"),
    "step": ("timestep", "time_step", "step_index"),
    "time": ("timestamp", "datetime"),
    "action": (),
    "probability": ("action_probability", "propensity", "propensity_score", "pscore", "prob"),
    "reward": (),
    "terminated": ("terminal", "done"),
    "truncated": ("timeout",),
}
_PREFIXES = {
    "observation": ("obs", "state", "feature"),
    "probability": ("action_probabilities", "probabilities", "prob"),
    "allowed": ("action_mask", "mask"),
}


class Axis(NamedTuple):
    """One number of an observation or an action."""

    name: str
    low: float
    high: float
    is_whole: bool


class Layout:
    def __init__(self, log: Log) -> None:
        self.observation = list(axes(log.observation_space, "observation"))
        if len(self.observation) > MAX_COLUMNS:
            raise InputError(
                f"observation_space: its {len(self.observation):,} numbers are too many for a "
                "table; give the environment a smaller observation"
            )
        self._other_names: dict[str, Sequence[str]] = dict(FIXED)
        for i, name in enumerate(feature_names(log, len(self.observation))):
            numbered = self.observation[i].name
            if name in log.about.get("feature_names", ()) and key(name) not in FIXED:
                self.observation[i] = self.observation[i]._replace(name=name)
            self._other_names[self.observation[i].name] = _spellings(numbered)
        self.action = list(axes(log.action_space, "action"))
        self._other_names |= {axis.name: () for axis in self.action}

        self.choices = action_names(log) if isinstance(log.action_space, spaces.Discrete) else []
        # Names that could be taken for one another, or for numbers, leave only the numbers.
        distinct = len({key(name) for name in self.choices}) == len(self.choices)
        plain = distinct and not any(key(name).replace(" ", "").isdigit() for name in self.choices)
        self.each: dict[str, list[str]] = {"probability": [], "allowed": []}
        for prefix, columns in self.each.items():
            for i, name in enumerate(self.choices):
                columns.append(f"{prefix}_{name if plain else i}")
                self._other_names[columns[-1]] = _spellings(f"{prefix}_{i}")
        self.components = {f"reward_{name}": name for name in log.about.get("weights", ())}
        self._other_names |= dict.fromkeys(self.components, ())
        self._meanings: dict[str, list[tuple[int, int, str]]] = {}
        for order, (name, others) in enumerate(self._other_names.items()):
            for spelling in (name, *others):
                meaning = (1 if spelling == name else 2, order, name)
                self._meanings.setdefault(key(spelling), []).append(meaning)

    def knows(self, heading: str) -> bool:
        return key(heading) in self._meanings

    def match(self, path: Any, header: list[str], renamed: Mapping[str, str]) -> dict[str, int]:
        """Where each column that the file has is. `renamed` maps ours to the file's own names."""
        chosen = {}
        for name, heading in renamed.items():
            if name not in self._other_names:
                raise InputError(f"column {quote(name)}: {did_you_mean(name, self._other_names)}")
            with within(path):
                chosen[name] = column_named(header, heading, key)
        claims = [  # its very name first, then its name spelt otherwise, then its other names
            Claim((0 if heading == name else looseness, order), name, column)
            for column, heading in enumerate(header)
            for looseness, order, name in self._meanings.get(key(heading), ())
        ]
        found = {}
        for name, (column, rank, rivals) in match_columns(claims, chosen).items():
            found[name] = column
            if rivals and rivals[0].rank == rank:
                first, second = quote(header[column]), quote(header[rivals[0].column])
                raise InputError(
                    f"{path}: columns {first} and {second} could both be {quote(name)}; "
                    f"remove one, or choose with --column {name}=NAME"
                )
        for name in ("episode", "reward", *(a.name for a in [*self.action, *self.observation])):
            if name not in found:
                raise InputError(
                    f"{path}: there is no column {quote(name)}; if it goes by another name, "
                    f"give --column {name}=NAME"
                )
        return found


def key(name: str) -> str:
    """A name without its case, punctuation, or a unit in brackets."""
    return " ".join(words(re.sub(r"(?<=.)\s+[(\[].*[)\]]$", "", name)))


def axes(space: Any, root: str) -> Iterator[Axis]:
    for keys, leaf in leaves(space):
        name = dotted(root, keys, "_")
        if not isinstance(leaf, NUMERIC):
            raise InputError(f"{name}: a {type(leaf).__name__} is not made of numbers")
        low, high = bounds(leaf)
        for i, (least, most) in enumerate(zip(np.ravel(low), np.ravel(high), strict=True)):
            title = name if np.size(low) == 1 else f"{name}_{i}"
            yield Axis(title, float(least), float(most), low.dtype.kind != "f")


def to_columns(space: Any, stacked: Any) -> list[np.ndarray]:
    """One array for each of `axes`."""
    arrays = (part_at(stacked, keys) for keys, _ in leaves(space))
    return [column for each in arrays for column in np.reshape(each, (len(each), -1)).T]


def from_columns(space: Any, columns: Iterator[np.ndarray]) -> Any:
    def stacked(_: Keys, leaf: Any) -> np.ndarray:
        taken = [next(columns) for _ in range(math.prod(leaf.shape))]
        return np.stack(taken, axis=1).astype(leaf.dtype).reshape(-1, *leaf.shape)

    return nested(space, stacked)


def _spellings(numbered: str) -> list[str]:
    prefix, mark, rest = numbered.partition("_")
    return [f"{other}{mark}{rest}" for other in (prefix, *_PREFIXES[prefix])]
