"""The columns of a log as a table, and how a file's own names are matched to them."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from backburn.kit.errors import InputError, did_you_mean
from backburn.kit.experience.log import Log, action_names, feature_names
from backburn.kit.tables import MAX_COLUMNS, label, quote, words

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
        self._keys = {key(n) for name, more in self._other_names.items() for n in (name, *more)}

    def knows(self, heading: str) -> bool:
        return key(heading) in self._keys

    def match(self, path: Any, header: list[str], renamed: Mapping[str, str]) -> dict[str, int]:
        """Where each column that the file has is. `renamed` maps ours to the file's own names."""
        keys, found = [key(heading) for heading in header], {}
        for name, heading in renamed.items():
            if name not in self._other_names:
                raise InputError(f"column {quote(name)}: {did_you_mean(name, self._other_names)}")
            if key(heading) not in keys:
                hint = did_you_mean(heading, map(label, header))
                raise InputError(f"{path}: no column {quote(heading)}; {hint}")
            found[name] = header.index(heading) if heading in header else keys.index(key(heading))
        own = {name: [name] for name in self._other_names}
        for is_exact, candidates in ((True, own), (False, own), (False, self._other_names)):
            for name, spellings in candidates.items():
                wanted = set(spellings if is_exact else map(key, spellings))
                places = [
                    i
                    for i, heading in enumerate(header if is_exact else keys)
                    if heading in wanted and i not in found.values()
                ]
                if name in found or not places:
                    continue
                if len(places) > 1:
                    first, second = (quote(header[i]) for i in places[:2])
                    raise InputError(
                        f"{path}: columns {first} and {second} could both be {quote(name)}; "
                        f"remove one, or choose with --column {name}=NAME"
                    )
                found[name] = places[0]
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


def axes(space: Any, name: str) -> Iterator[Axis]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for part, inner in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            yield from axes(inner, f"{name}_{part}")
        return
    if isinstance(space, spaces.Box):
        low, high = space.low, space.high
    elif isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        sizes = space.n if isinstance(space, spaces.Discrete) else space.nvec
        low, high = np.array(space.start), np.array(space.start + sizes - 1)
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape, int), np.ones(space.shape, int)
    else:
        raise InputError(f"{name}: a {type(space).__name__} is not made of numbers")
    for i, (least, most) in enumerate(zip(np.ravel(low), np.ravel(high), strict=True)):
        title = name if np.size(low) == 1 else f"{name}_{i}"
        yield Axis(title, float(least), float(most), low.dtype.kind != "f")


def to_columns(space: Any, stacked: Any) -> list[np.ndarray]:
    """One array for each of `axes`."""
    if isinstance(space, spaces.Dict | spaces.Tuple):
        parts = space.items() if isinstance(space, spaces.Dict) else enumerate(space)
        return [column for part, inner in parts for column in to_columns(inner, stacked[part])]
    return list(np.reshape(stacked, (len(stacked), -1)).T)


def from_columns(space: Any, columns: Iterator[np.ndarray]) -> Any:
    if isinstance(space, spaces.Dict):
        return {part: from_columns(inner, columns) for part, inner in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(from_columns(inner, columns) for inner in space)
    taken = [next(columns) for _ in range(math.prod(space.shape))]
    return np.stack(taken, axis=1).astype(space.dtype).reshape(-1, *space.shape)


def _spellings(numbered: str) -> list[str]:
    prefix, mark, rest = numbered.partition("_")
    return [f"{other}{mark}{rest}" for other in (prefix, *_PREFIXES[prefix])]
