"""Evaluation seeds, which training and collecting stay below."""

import numpy as np

EVALUATION_BASE = 2**40
# For an environment that refuses a seed of over 32 bits, as `numpy.random.seed` does.
NARROW_BASE = 2**30


def evaluation_seed(seed: int, episode: int = 0) -> int:
    """The seed that episode `episode` of `--seed seed` is reset with."""
    return EVALUATION_BASE + seed + episode


def policy_seed(episode_seed: int) -> int:
    """A policy that shared the episode's seed would draw the same numbers as the world."""
    return int(np.random.SeedSequence(episode_seed, spawn_key=(1,)).generate_state(1)[0]) >> 1
