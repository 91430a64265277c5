"""Observations outside their space, and numbers that are not finite."""

from typing import Any

import numpy as np
from gymnasium import spaces

from backburn.kit.audit.checks.contract import watched
from backburn.kit.audit.registry import Check, Phase
from backburn.kit.audit.replays.playback import ROUNDING

OUT_OF_SPACE = Check(
    "out-of-space",
    "error",
    fault="An observation is outside its space, or of another shape or type.",
    method="Every observation is held against the space that the environment has at that moment. "
    "An overshoot the size of rounding is a warning.",
    why="Buffers, normalisers and one-hot encoders are built from the space. What does not fit is "
    "silently cast, clipped or wrapped, or crashes the learner.",
    fix="Widen the space or clip the value, and cast to the space's dtype and shape.",
)
NON_FINITE = Check(
    "non-finite",
    "error",
    fault="NaN or infinity in an observation or reward.",
    method="Every observation and reward is inspected.",
    why="One NaN in a batch turns every weight of the network to NaN, for good.",
    fix="Guard the division, logarithm or root that makes it, or end the episode before the state "
    "overflows.",
)
OUT_OF_SPACE.runs(Phase.VERDICT)(watched)
NON_FINITE.runs(Phase.VERDICT)(watched)


def space_fault(env: Any, call: str, result: Any) -> str | None:
    return outside(env.observation_space, result[0], "observation")


def outside(space: Any, value: Any, name: str) -> str | None:
    """Name the element of `value` that is not in `space`."""
    if isinstance(space, spaces.Dict) and isinstance(value, dict):
        if value.keys() != space.keys():
            return f"{name} has the keys {list(value)}, but its space has {list(space.keys())}"
        parts = [(space[key], value[key], f"{name}[{key!r}]") for key in value]
    elif isinstance(space, spaces.Tuple) and isinstance(value, tuple) and len(value) == len(space):
        parts = [(space[i], part, f"{name}[{i}]") for i, part in enumerate(value)]
    elif isinstance(space, spaces.Sequence) and isinstance(value, tuple) and not space.stack:
        parts = [(space.feature_space, part, f"{name}[{i}]") for i, part in enumerate(value)]
    elif isinstance(space, spaces.Box):
        return outside_box(space, value, name)
    elif space.contains(value):
        return None
    elif isinstance(space, spaces.MultiDiscrete) and isinstance(value, np.ndarray):
        last = space.start + (space.nvec - 1)
        return outside_box(spaces.Box(space.start, last, dtype=space.dtype), value, name)
    else:
        return f"{name} is {value!r:.80}, of type {type(value).__name__}, not in {space!s:.120}"
    faults = filter(None, (outside(*part) for part in parts))
    return min(faults, key=lambda fault: ROUNDING in fault, default=None)


def outside_box(space: Any, value: Any, name: str) -> str | None:
    if not hasattr(value, "__array__") and not (isinstance(value, int | float) and not space.shape):
        return f"{name} is a {type(value).__name__}, but a Box holds NumPy arrays"
    array = np.asarray(value, dtype=None if isinstance(value, np.ndarray) else space.dtype)
    if array.shape != space.shape:
        return f"{name} has shape {array.shape}, but its space has shape {space.shape}"
    if not np.can_cast(array.dtype, space.dtype):
        return f"{name} has dtype {array.dtype}, but its space has dtype {space.dtype}"
    beyond = ((array < space.low) | (array > space.high)) & np.isfinite(array)
    if not beyond.any():
        return None
    nearest = np.clip(array, space.low, space.high)
    large = beyond & ~np.isclose(array, nearest, rtol=1e-6, atol=1e-9)
    large = large if array.dtype.kind == "f" else beyond
    at = tuple(np.argwhere(large if large.any() else beyond)[0].tolist())
    bounds = f"[{space.low[at]!s}, {space.high[at]!s}]"
    size = "" if large.any() else f" by an amount {ROUNDING}"
    return f"{name}{list(at) or ''} is {array[at]!s}, outside its bounds {bounds}{size}"


def non_finite_fault(env: Any, call: str, result: Any) -> str | None:
    reward = result[1] if call.startswith("step") else 0
    return non_finite(result[0], "observation") or non_finite(reward, "reward")


def non_finite(value: Any, name: str) -> str | None:
    if isinstance(value, dict | tuple | list):
        parts = value.items() if isinstance(value, dict) else enumerate(value)
        faults = (non_finite(part, f"{name}[{key!r}]") for key, part in parts)
        return next(filter(None, faults), None)
    array = np.asarray(value if isinstance(value, float) or hasattr(value, "__array__") else 0)
    if array.dtype.kind != "f" or np.isfinite(array).all():
        return None
    at = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
    return f"{name}{list(at) or ''} is {array[at]}"
