"""What a batch of wildfires does in any view: how it resets, and which episode it judges."""

from numbers import Integral

import numpy as np
from gymnasium.vector import AutoresetMode

from backburn.kit.errors import InputError, did_you_mean, quote
from backburn.wildfire.task.settings import whole_number

MOST_ENVIRONMENTS = 1 << 20


def autoreset_mode_of(given: object) -> AutoresetMode:
    try:
        return AutoresetMode(given)
    except ValueError:
        hint = did_you_mean(given, [mode.value for mode in AutoresetMode])
        raise InputError(f"autoreset_mode: {quote(given)} is unknown; {hint}") from None


def step_limit_of(given: object) -> int | None:
    """Gymnasium's -1 means none, too."""
    no_limit = given is None or (isinstance(given, Integral) and given == -1)
    return None if no_limit else whole_number("max_episode_steps", given, 1 << 40)


def member(index: object, count: int) -> int:
    if (
        isinstance(index, bool)
        or not isinstance(index, Integral)
        or not -count <= int(index) < count
    ):
        raise InputError(f"index: give a whole number from 0 to {count - 1}, not {quote(index)}")
    return int(index) % count


def members(index: object, count: int) -> range:
    """One environment, or with None, all."""
    if index is None:
        return range(count)
    return range(first := member(index, count), first + 1)


def to_score(index: object, count: int, restarted: np.ndarray) -> int:
    """`restarted` are the environments that the last step reset."""
    world = member(index, count)
    if world in restarted:
        raise InputError(
            f"score({index}): that episode is gone, as the last step reset its environment; make "
            'the batch with judge=True, and read info["score"] when an episode ends'
        )
    return world
