"""Evaluation seeds, which training and collecting stay below, and the global generators."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from backburn.kit.core.arguments import whole
from backburn.kit.errors import InputError

EVALUATION_BASE = 2**40
# For an environment that refuses a seed of over 32 bits, as `numpy.random.seed` does.
NARROW_BASE = 2**30


def evaluation_seed(seed: int, episode: int = 0) -> int:
    """The seed that episode `episode` of `--seed seed` is reset with."""
    return EVALUATION_BASE + seed + episode


def training_seeds(seed: int, episodes: int) -> range:
    first, count = whole("seed", seed, 0), whole("episodes", episodes, 1)
    if first + count > EVALUATION_BASE:
        raise InputError(f"seed: those from {EVALUATION_BASE} on are kept for evaluation")
    return range(first, first + count)


def policy_seed(episode_seed: int) -> int:
    """A policy that shared the episode's seed would draw the same numbers as the world."""
    return int(np.random.SeedSequence(episode_seed, spawn_key=(1,)).generate_state(1)[0]) >> 1


def seed_globals(seed: int, *, torch: bool = True) -> None:
    """Many environments and policies draw from the global generators."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch and "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed)


def seed_globals_apart(episode_seed: int) -> None:
    """With numbers that neither the episode's generator nor the policy's draws."""
    seed_globals(policy_seed(policy_seed(episode_seed)))


@contextmanager
def keeping_globals() -> Iterator[None]:
    """Put them back afterwards: an evaluation in the midst of training must not reseed it."""
    python, numpy = random.getstate(), np.random.get_state()
    torch = sys.modules["torch"].get_rng_state() if "torch" in sys.modules else None
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
        if torch is not None:
            sys.modules["torch"].set_rng_state(torch)
