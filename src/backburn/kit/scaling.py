"""Scaling observations by fixed bounds, measured once and saved with the policy."""

import itertools
import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.core.arguments import whole
from backburn.kit.core.episodes import Episode
from backburn.kit.core.files import read_json, write_text
from backburn.kit.core.seeds import keeping_globals
from backburn.kit.core.spaces import Keys, dotted, nested, part_at
from backburn.kit.errors import InputError
from backburn.kit.policy import open_policy

__all__ = ["Bounds", "ScaleObservation"]

_FORMAT = 1
_ROOT = "observation"


@dataclass(frozen=True, eq=False)
class Bounds:
    """For each `Box` of an observation, such as "observation.speed": the values for -1 and 1."""

    parts: Mapping[str, tuple[np.ndarray, np.ndarray]]

    @classmethod
    def measure(
        cls,
        env: gym.Env,
        policy: str | Callable[..., Any] = "random",
        *,
        steps: int = 10_000,
        percentiles: tuple[float, float] = (1.0, 99.0),
        seed: int = 0,
    ) -> "Bounds":
        """The `percentiles` of each element over `steps` observations. Images are left out."""
        steps = whole("steps", steps, 2)
        if len(percentiles) != 2 or not 0 <= percentiles[0] < percentiles[1] <= 100:
            raise InputError(f"percentiles: give a low and a high from 0 to 100, not {percentiles}")
        space = env.observation_space
        samples: dict[str, list[np.ndarray]] = {name: [] for name in _boxes(space)}
        with keeping_globals():
            for observation in itertools.islice(_observations(env, policy, seed), steps):
                _map(space, observation, lambda name, x: samples[name].append(np.array(x, float)))
        return cls({name: _range(name, rows, percentiles) for name, rows in samples.items()})

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Bounds":
        saved = read_json(path, "Bounds.write")
        if not isinstance(saved, dict) or saved.get("backburn_bounds") != _FORMAT:
            raise InputError(f"{path}: backburn_bounds: expected format {_FORMAT}")
        if not isinstance(saved.get("parts"), dict):
            raise InputError(f"{path}: parts: is missing")
        return cls({name: _pair(part, f"{path}: {name}") for name, part in saved["parts"].items()})

    def write(self, path: str | os.PathLike[str]) -> None:
        parts = {
            name: {"low": np.asarray(low).tolist(), "high": np.asarray(high).tolist()}
            for name, (low, high) in self.parts.items()
        }
        write_text(path, json.dumps({"backburn_bounds": _FORMAT, "parts": parts}, indent=2) + "\n")


class ScaleObservation(gym.ObservationWrapper, gym.utils.RecordConstructorArgs):
    """Maps each element's bounds to -1 and 1, and clips what lies beyond at ±`clip`.

    `bounds` is a `Bounds` or the path of one. Unlike running statistics, they never move, so a
    policy sees the same numbers in training and in use.
    """

    def __init__(
        self, env: gym.Env, bounds: Bounds | str | os.PathLike[str], clip: float = 3.0
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, bounds=bounds, clip=clip)
        gym.ObservationWrapper.__init__(self, env)
        if not clip >= 1:
            raise InputError(f"clip: must be 1 or more, not {clip!r}")
        self.bounds = bounds if isinstance(bounds, Bounds) else Bounds.read(bounds)
        self.clip = clip
        source = "bounds" if isinstance(bounds, Bounds) else os.fspath(bounds)
        self._inner_space = env.observation_space
        boxes = _boxes(self._inner_space)
        if boxes.keys() != self.bounds.parts.keys():
            raise InputError(f"{source}: are for {list(self.bounds.parts)}, not {list(boxes)}")
        self._lines = {}
        for name, (low, high) in self.bounds.parts.items():
            low, high = _pair({"low": low, "high": high}, f"{source}: {name}")
            if low.shape != boxes[name].shape:
                raise InputError(
                    f"{source}: {name}: has shape {low.shape}, not {boxes[name].shape}"
                )
            self._lines[name] = low / 2 + high / 2, high / 2 - low / 2
        self.observation_space = nested(
            self._inner_space,
            lambda _, x: spaces.Box(-clip, clip, x.shape, np.float32) if _is_scaled(x) else x,
            lambda parts: spaces.Dict(list(parts.items())),
            spaces.Tuple,
        )

    def observation(self, observation: Any) -> Any:
        return _map(self._inner_space, observation, self._scale)

    def _scale(self, name: str, part: Any) -> np.ndarray:
        middle, reach = self._lines[name]
        return np.asarray(np.clip((part - middle) / reach, -self.clip, self.clip), np.float32)


def _is_scaled(space: gym.Space) -> bool:
    return isinstance(space, spaces.Box) and not (space.dtype == np.uint8 and len(space.shape) > 1)


def _map(space: Any, value: Any, apply: Callable[[str, Any], Any]) -> Any:
    """`value`, with `apply` run on each part that is scaled."""

    def of_leaf(keys: Keys, leaf: Any) -> Any:
        part = part_at(value, keys)
        return apply(dotted(_ROOT, keys), part) if _is_scaled(leaf) else part

    return nested(space, of_leaf)


def _boxes(space: gym.Space) -> dict[str, gym.Space]:
    boxes: dict[str, gym.Space] = {}
    _map(space, space, boxes.__setitem__)
    if not boxes:
        raise InputError(f"observation_space: {space} holds no Box to scale, other than images")
    return boxes


def _observations(env: gym.Env, policy: str | Callable[..., Any], seed: int) -> Iterator[Any]:
    agent = open_policy(policy, env)
    for each in itertools.count(seed):
        episode = Episode(env, each)
        yield episode.observation
        for action in episode.decisions(agent, leniently=True):
            episode.take(action)
            yield episode.observation


def _range(
    name: str, rows: list[np.ndarray], percentiles: tuple[float, float]
) -> tuple[np.ndarray, np.ndarray]:
    samples = np.stack(rows)
    if not np.isfinite(samples).all():
        raise InputError(f"{name}: holds NaN or infinity; `backburn audit` finds where")
    low, high = np.percentile(samples, percentiles, axis=0)
    # A rare flag has equal percentiles, and a constant has no range at all.
    rare = low == high
    low, high = np.where(rare, samples.min(axis=0), low), np.where(rare, samples.max(axis=0), high)
    margin = np.where(low == high, np.maximum(np.abs(low), 1), 0)
    return np.asarray(low - margin), np.asarray(high + margin)


def _pair(part: Any, where: str) -> tuple[np.ndarray, np.ndarray]:
    try:
        low, high = np.array(part["low"], float), np.array(part["high"], float)
    except (TypeError, ValueError, LookupError) as error:
        raise InputError(f"{where}: needs arrays of numbers named low and high") from error
    if low.shape != high.shape or not np.all(np.isfinite(low) & np.isfinite(high) & (low < high)):
        raise InputError(f"{where}: low and high must be finite, alike in shape, and low < high")
    return low, high
