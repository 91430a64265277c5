"""Scaling observations by fixed bounds, measured once and saved with the policy."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.errors import InputError
from backburn.kit.files import write_text
from backburn.kit.policy import as_policy, load_policy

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
        if not isinstance(steps, int) or steps < 2:
            raise InputError(f"steps: must be a whole number of 2 or more, not {steps!r}")
        if len(percentiles) != 2 or not 0 <= percentiles[0] < percentiles[1] <= 100:
            raise InputError(f"percentiles: give a low and a high from 0 to 100, not {percentiles}")
        space = env.observation_space
        samples: dict[str, list[np.ndarray]] = {name: [] for name in _boxes(space)}
        for _, observation in zip(range(steps), _observations(env, policy, seed), strict=False):
            _map(space, observation, lambda name, part: samples[name].append(np.array(part, float)))
        return cls({name: _range(name, rows, percentiles) for name, rows in samples.items()})

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Bounds":
        try:
            saved = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path}: cannot read it: {error.strerror}") from error
        except ValueError as error:
            raise InputError(f"{path}: not saved bounds: {error}") from error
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
        self.observation_space = self._scaled_space(self._inner_space)

    def observation(self, observation: Any) -> Any:
        return _map(self._inner_space, observation, self._scale)

    def _scale(self, name: str, part: Any) -> np.ndarray:
        middle, reach = self._lines[name]
        return np.asarray(np.clip((part - middle) / reach, -self.clip, self.clip), np.float32)

    def _scaled_space(self, space: gym.Space) -> gym.Space:
        if isinstance(space, spaces.Dict):
            return spaces.Dict([(key, self._scaled_space(part)) for key, part in space.items()])
        if isinstance(space, spaces.Tuple):
            return spaces.Tuple(self._scaled_space(part) for part in space)
        if _is_scaled(space):
            return spaces.Box(-self.clip, self.clip, space.shape, np.float32)
        return space


def _is_scaled(space: gym.Space) -> bool:
    return isinstance(space, spaces.Box) and not (space.dtype == np.uint8 and len(space.shape) > 1)


def _map(space: Any, value: Any, apply: Callable[[str, Any], Any], name: str = _ROOT) -> Any:
    """`value`, with `apply` run on each part that is scaled."""
    if isinstance(space, spaces.Dict):
        return {k: _map(part, value[k], apply, f"{name}.{k}") for k, part in space.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_map(part, value[i], apply, f"{name}.{i}") for i, part in enumerate(space))
    return apply(name, value) if _is_scaled(space) else value


def _boxes(space: gym.Space) -> dict[str, gym.Space]:
    boxes: dict[str, gym.Space] = {}
    _map(space, space, boxes.__setitem__)
    if not boxes:
        raise InputError(f"observation_space: {space} holds no Box to scale, other than images")
    return boxes


def _observations(env: gym.Env, policy: str | Callable[..., Any], seed: int) -> Iterator[Any]:
    agent = load_policy(policy, env) if isinstance(policy, str) else as_policy(policy, env)
    while True:
        observation, info = env.reset(seed=seed)
        agent.reset(seed)
        yield observation
        terminated = truncated = False
        while not (terminated or truncated):
            observation, _, terminated, truncated, info = env.step(agent(observation, info))
            yield observation
        seed += 1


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
