"""Legal actions of any standard space: random, idle and extreme ones, under the current mask."""

import copy
import random
from collections.abc import Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

MAX_CONSTANTS = 32
NO_BOUND = 1e30  # people write the largest float for infinity


class MaskError(ValueError):
    """A mask that does not fit the action space, or that allows nothing."""


def mask_method(env: Any) -> Any:
    """The outermost `action_masks` method among the wrappers and the environment, or None."""
    while not callable(getattr(env, "action_masks", None)):
        if env is env.unwrapped:
            return None
        env = env.env
    return env.action_masks


def given_mask(observation: Any, info: Any, method: Any) -> Any:
    """The mask as the environment gives it: in `info`, by a method, or in the observation."""
    if isinstance(info, dict) and info.get("action_mask") is not None:
        return info["action_mask"]
    if method is not None:
        return method()
    return observation.get("action_mask") if isinstance(observation, dict) else None


def read_mask(env: gym.Env, observation: Any, info: Any) -> Any:
    """The current mask in the form that `ActionSampler` takes, or None if none is usable."""
    try:
        return fit_mask(env.action_space, given_mask(observation, info, mask_method(env)))
    except MaskError:
        return None


def allows(space: Any, mask: Any, action: Any) -> bool:
    """Whether a fitted mask allows an action."""
    if mask is None:
        return True
    if isinstance(space, spaces.Discrete):
        return bool(mask[action - space.start])
    if isinstance(space, spaces.Dict):
        return all(allows(part, mask[key], action[key]) for key, part in space.items())
    if isinstance(space, spaces.Tuple):
        return all(allows(*part) for part in zip(space, mask, action, strict=True))
    choices = np.asarray(action) - getattr(space, "start", 0)
    return all(allowed[choice] for allowed, choice in zip(mask, choices, strict=True))


def fit_mask(space: gym.Space, mask: Any) -> Any:
    """Boolean arrays nested like the space: one for `Discrete`, a tuple for each of its kin."""
    if mask is None:
        return None
    if isinstance(space, spaces.Discrete):
        return _choice_mask(mask, int(space.n))
    if isinstance(space, spaces.MultiDiscrete) and space.nvec.ndim == 1:
        return _axis_masks(mask, [int(n) for n in space.nvec])
    if isinstance(space, spaces.MultiBinary) and len(space.shape) == 1:
        if isinstance(mask, tuple) and np.ndim(mask[0]) == 1:
            return _axis_masks(mask, [2] * space.shape[0])
        if np.shape(mask) == (2 * space.shape[0],):  # sb3-contrib: may be 0, may be 1
            return _axis_masks(mask, [2] * space.shape[0])
        if np.shape(mask) != space.shape:
            raise MaskError(f"has shape {np.shape(mask)}, but the actions have {space.shape}")
        # Gymnasium's form fixes a bit with 0 or 1 and frees it with 2; others free it with 1.
        fixes_ones = 2 in np.asarray(mask)
        return tuple(np.array([bit != 1 or not fixes_ones, bit != 0]) for bit in mask)
    if isinstance(space, spaces.Dict) and isinstance(mask, Mapping):
        return {key: fit_mask(part, mask.get(key)) for key, part in space.items()}
    if isinstance(space, spaces.Tuple) and isinstance(mask, tuple) and len(mask) == len(space):
        return tuple(fit_mask(part, m) for part, m in zip(space, mask, strict=True))
    return None


def _choice_mask(mask: Any, n: int) -> np.ndarray:
    try:
        allowed = np.array(mask, dtype=bool)
    except (TypeError, ValueError) as error:
        raise MaskError(f"is no array of {n} flags") from error
    if allowed.shape != (n,):
        raise MaskError(f"has shape {allowed.shape}, but there are {n} choices")
    if not allowed.any():
        raise MaskError("allows no action")
    return allowed


def _axis_masks(mask: Any, sizes: list[int]) -> tuple[np.ndarray, ...]:
    is_list = isinstance(mask, list | tuple) or np.ndim(mask) > 0
    length = len(mask) if is_list else 0
    if length == sum(sizes) and np.ndim(mask[0]) == 0:
        mask = np.split(np.asarray(mask), np.cumsum(sizes)[:-1])
    elif length != len(sizes):
        raise MaskError(f"has {length} entries, not {len(sizes)} arrays or {sum(sizes)} flags")
    return tuple(
        np.ones(n, bool) if part is None else _choice_mask(part, n)
        for part, n in zip(mask, sizes, strict=True)
    )


class ActionSampler:
    """Draws actions from a private copy of the space, leaving the environment's own alone."""

    def __init__(self, space: gym.Space, seed: int | None = None) -> None:
        self.space = copy.deepcopy(space)
        self.space.seed(seed)
        self.rng = np.random.default_rng(seed)
        self.dice = random.Random(seed)  # several times quicker than numpy for one number
        self._bounded_floats = (
            isinstance(space, spaces.Box)
            and space.low.dtype.kind == "f"
            and np.abs([space.low, space.high]).max(initial=0) < NO_BOUND
        )

    def random(self, mask: Any = None) -> Any:
        space = self.space
        if isinstance(space, spaces.Discrete):
            if mask is None:
                return int(space.start) + self.dice.randrange(int(space.n))
            return int(space.start) + self._allowed(mask)
        if self._bounded_floats and isinstance(space, spaces.Box):
            share = self.rng.random(space.shape)
            drawn = np.asarray(space.low * (1 - share) + space.high * share, dtype=space.dtype)
            return np.asarray(np.minimum(np.maximum(drawn, space.low), space.high))
        if isinstance(space, spaces.Box) and space.low.dtype.kind == "f":
            low, _, high = _bounds(space)
            drawn = np.asarray(self.rng.uniform(low, high), dtype=space.dtype)
            return np.asarray(np.clip(drawn, space.low, space.high))
        return self._legal(space, space.sample(), mask)

    def idle(self) -> Any:
        """The first choice of a discrete space, and the nearest to zero of a continuous one."""
        return self._corner(self.space, "idle")

    def extreme(self) -> Any:
        """Each part at one of its bounds, or at zero."""
        return self._corner(self.space, "any")

    def constants(self) -> list[Any]:
        """Actions worth holding: idle first, then each choice, or each axis at each bound."""
        space = self.space
        if isinstance(space, spaces.Discrete):
            spread = np.linspace(0, int(space.n) - 1, min(int(space.n), MAX_CONSTANTS))
            return [int(space.start) + round(index) for index in spread]
        held = [self._corner(space, side) for side in ("idle", "low", "high")]
        if isinstance(held[0], np.ndarray):
            for index in list(np.ndindex(held[0].shape))[: MAX_CONSTANTS // 2 - 2]:
                for bound in held[1:3]:
                    held.append(held[0].copy())
                    held[-1][index] = bound[index]
        return list({repr(action): action for action in held}.values())

    def nearest_legal(self, action: Any, mask: Any) -> Any:
        """`action`, with each part that the mask forbids drawn again."""
        return action if mask is None else self._legal(self.space, action, mask)

    @staticmethod
    def flat_mask(mask: Any) -> np.ndarray:
        """A mask as one array, as sb3-contrib wants it."""
        return np.concatenate(mask) if isinstance(mask, tuple) else mask

    def _allowed(self, mask: np.ndarray) -> int:
        choices = mask.nonzero()[0]
        return int(choices[self.dice.randrange(len(choices))])

    def _legal(self, space: Any, action: Any, mask: Any) -> Any:
        if mask is None:
            return action
        if isinstance(space, spaces.Discrete):
            start = int(space.start)
            return action if mask[action - start] else type(action)(start + self._allowed(mask))
        if isinstance(space, spaces.Dict):
            return {key: self._legal(part, action[key], mask[key]) for key, part in space.items()}
        if isinstance(space, spaces.Tuple):
            return tuple(self._legal(*part) for part in zip(space, action, mask, strict=True))
        first = getattr(space, "start", np.zeros(len(mask), int))
        legal = np.array(action)
        for axis, allowed in enumerate(mask):
            if not allowed[legal[axis] - first[axis]]:
                legal[axis] = first[axis] + self._allowed(allowed)
        return legal

    def _corner(self, space: Any, side: str) -> Any:
        if isinstance(space, spaces.Dict):
            return {key: self._corner(part, side) for key, part in space.items()}
        if isinstance(space, spaces.Tuple):
            return tuple(self._corner(part, side) for part in space)
        if isinstance(space, spaces.Discrete | spaces.Text) and side == "any":
            side = self.dice.choice(["low", "high"])
        if isinstance(space, spaces.Discrete):
            choice = int(space.start) + (int(space.n) - 1 if side == "high" else 0)
            return choice if space is self.space else space.dtype.type(choice)
        if isinstance(space, spaces.Text):
            length = min(space.max_length, 10_000) if side == "high" else space.min_length
            return sorted(space.character_set)[-1 if side == "high" else 0] * length
        if isinstance(space, spaces.Sequence) and side != "high" and not space.stack:
            return ()
        if not isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
            return space.sample()
        low, idle, high = _bounds(space)
        if side == "any":
            picks = self.rng.choice(3, size=space.shape, p=[0.4, 0.2, 0.4])
            return np.asarray(np.choose(picks, [low, idle, high]), dtype=space.dtype)
        return np.array({"low": low, "idle": idle, "high": high}[side], dtype=space.dtype)


def _bounds(space: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start, space.start + (space.nvec - 1)
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape), np.zeros(space.shape), np.ones(space.shape)
    idle = np.clip(0, space.low, space.high)
    # With no bound, stop where a Gaussian policy's tail does.
    low = np.where(space.bounded_below & (space.low > -NO_BOUND), space.low, idle - 10)
    high = np.where(space.bounded_above & (space.high < NO_BOUND), space.high, idle + 10)
    return low, idle, high
