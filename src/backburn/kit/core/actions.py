"""Actions of any standard space: masks, checking a policy's, and drawing legal ones."""

import copy
import operator
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.core.failure import RunError
from backburn.kit.core.spaces import ARRAYS, NESTED, NO_BOUND, bounds, nested, part_at, parts
from backburn.kit.errors import quote

MAX_CONSTANTS = 32
EXAMPLE_SHARE = 0.97  # of the random actions, if there are examples


class MaskError(ValueError):
    """A mask that does not fit the action space, or that allows nothing."""


class EmptyMaskError(MaskError):
    pass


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
    if isinstance(space, NESTED):
        return all(allows(part, mask[key], action[key]) for key, part in parts(space).items())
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
        return tuple(map(fit_mask, space, mask))
    return None


def _choice_mask(mask: Any, n: int) -> np.ndarray:
    try:
        allowed = np.array(mask, dtype=bool)
    except (TypeError, ValueError) as error:
        raise MaskError(f"is no array of {n} flags") from error
    if allowed.shape != (n,):
        raise MaskError(f"has shape {allowed.shape}, but there are {n} choices")
    if not allowed.any():
        raise EmptyMaskError("allows no action")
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
    """Draws actions from a private copy of the space, leaving the environment's own alone.

    `examples` are for a space, such as `Text`, in which almost no sample means anything.
    """

    def __init__(
        self, space: gym.Space, seed: int | None = None, examples: Sequence[Any] = ()
    ) -> None:
        self.examples = list(examples)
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
        if self.examples and self.dice.random() < EXAMPLE_SHARE:
            return self.dice.choice(self.examples)
        if self._bounded_floats and isinstance(space, spaces.Box):
            share = self.rng.random(space.shape)
            drawn = np.asarray(space.low * (1 - share) + space.high * share, dtype=space.dtype)
            return np.asarray(np.minimum(np.maximum(drawn, space.low), space.high))
        if isinstance(space, spaces.Box) and space.low.dtype.kind == "f":
            low, _, high = _corners(space)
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
        if self.examples:
            return self.examples[:MAX_CONSTANTS]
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
        if isinstance(space, NESTED):
            each = {k: self._legal(part, action[k], mask[k]) for k, part in parts(space).items()}
            return nested(space, lambda keys, _: part_at(each, keys))
        first = getattr(space, "start", np.zeros(len(mask), int))
        legal = np.array(action)
        for axis, allowed in enumerate(mask):
            if not allowed[legal[axis] - first[axis]]:
                legal[axis] = first[axis] + self._allowed(allowed)
        return legal

    def _corner(self, space: Any, side: str) -> Any:
        if isinstance(space, NESTED):
            return nested(space, lambda _, leaf: self._corner(leaf, side))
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
        if not isinstance(space, ARRAYS):
            return space.sample()
        low, idle, high = _corners(space)
        if side == "any":
            picks = self.rng.choice(3, size=space.shape, p=[0.4, 0.2, 0.4])
            return np.asarray(np.choose(picks, [low, idle, high]), dtype=space.dtype)
        return np.array({"low": low, "idle": idle, "high": high}[side], dtype=space.dtype)


def _corners(space: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    if not isinstance(space, spaces.Box):
        low, high = bounds(space)
        return low, low, high
    idle = np.clip(0, space.low, space.high)
    # With no bound, stop where a Gaussian policy's tail does.
    low = np.where(space.bounded_below & (space.low > -NO_BOUND), space.low, idle - 10)
    high = np.where(space.bounded_above & (space.high < NO_BOUND), space.high, idle + 10)
    return low, idle, high


def action_reader(space: Any, leniently: bool = False) -> Callable[[Any], Any]:
    """A function that copies an action into the types of `space`, or raises if it is outside.

    `leniently`, as a learner would, it also reshapes an array and clips it to a `Box`.
    """
    fit = _fitter(space, leniently)

    def read(action: Any) -> Any:
        try:
            return fit(action)
        except (TypeError, ValueError, LookupError, OverflowError):
            shown = quote(action)
            raise RunError(f"the action {shown} is outside the action space, {space}") from None

    return read


def _fitter(space: Any, leniently: bool) -> Callable[[Any], Any]:
    if isinstance(space, spaces.Discrete):
        choices = range(int(space.start), int(space.start + space.n))
        return lambda action: choices[choices.index(_whole(action, leniently))]
    if isinstance(space, ARRAYS):
        return partial(_array, space, leniently)
    if not isinstance(space, NESTED):
        return partial(_contained, space)
    fitters = {key: _fitter(part, leniently) for key, part in parts(space).items()}
    if isinstance(space, spaces.Dict):
        return lambda action: {key: fit(action[key]) for key, fit in fitters.items()}
    return lambda action: tuple(f(part) for f, part in zip(fitters.values(), action, strict=True))


def _whole(action: Any, leniently: bool) -> int:
    if leniently and (number := np.asarray(action).item()) == int(number):  # 1.0, or array([1])
        return int(number)
    return int(action) if isinstance(action, np.bool_) else operator.index(action)


def _array(space: Any, leniently: bool, action: Any) -> np.ndarray:
    given = np.asarray(action)
    if given.dtype.kind not in "biuf" or not np.isfinite(given).all():
        raise ValueError
    if leniently:
        given = given.reshape(space.shape)
        if isinstance(space, spaces.Box):
            given = np.asarray(given.clip(space.low, space.high))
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
