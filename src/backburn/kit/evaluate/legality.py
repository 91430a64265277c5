"""Checking a policy's action, and giving it the type that its space has."""

import operator
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.evaluate.failure import RunError


def action_reader(space: gym.Space) -> Callable[[Any], Any]:
    """A function that returns a copy of an action, or raises RunError if it is outside `space`."""
    fit = _fitter(space)

    def read(action: Any) -> Any:
        try:
            return fit(action)
        except (TypeError, ValueError, LookupError, OverflowError):
            shown = " ".join(f"{action!r:.80}".split())
            raise RunError(f"the action {shown} is outside the action space, {space}") from None

    return read


def _fitter(space: Any) -> Callable[[Any], Any]:
    if isinstance(space, spaces.Discrete):
        choices = range(int(space.start), int(space.start + space.n))
        return lambda action: choices[choices.index(_whole(action))]
    if isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
        return lambda action: _array(space, action)
    if isinstance(space, spaces.Dict):
        named = {key: _fitter(part) for key, part in space.items()}
        return lambda action: {key: fit(action[key]) for key, fit in named.items()}
    if isinstance(space, spaces.Tuple):
        parts = [_fitter(part) for part in space]
        return lambda action: tuple(fit(part) for fit, part in zip(parts, action, strict=True))
    return lambda action: _contained(space, action)


def _whole(action: Any) -> int:
    return int(action) if isinstance(action, np.bool_) else operator.index(action)


def _array(space: Any, action: Any) -> np.ndarray:
    given = np.asarray(action)
    if given.dtype.kind not in "biuf" or not np.isfinite(given).all():
        raise ValueError
    fitted = given.astype(space.dtype)
    if fitted.dtype.kind != "f" and not np.array_equal(fitted, given):
        raise ValueError
    return _contained(space, fitted)


def _contained(space: gym.Space, action: Any) -> Any:
    try:
        if not space.contains(action):
            raise ValueError
    except NotImplementedError:  # a custom space that cannot say
        pass
    return action
