"""The time limit that an environment's wrappers impose."""

from typing import Any

import gymnasium as gym


def time_limit(env: Any) -> int | None:
    """The shortest of its `TimeLimit`s, in steps, or None if it has none."""
    limits = []
    while isinstance(env, gym.Wrapper):
        if isinstance(env, gym.wrappers.TimeLimit):
            limits.append(int(env._max_episode_steps))
        env = env.env
    return min(limits, default=None)
