"""What the wrappers that consult a second policy have in common."""

import copy
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.core.environment import layers
from backburn.kit.core.seeds import policy_seed
from backburn.kit.core.spaces import NESTED, as_json, parts
from backburn.kit.experience.behaviour import open_policy

_OF_WHAT_RAN = ("executed_action", "action_probability", "action_probabilities")


class WithSecondPolicy(gym.Wrapper):
    """Keeps its own copy of what the agent last saw, to show to a second policy."""

    overrules = False  # whether it may run another action, and give it as info["executed_action"]

    def __init__(self, env: gym.Env, policy: Any) -> None:
        gym.Wrapper.__init__(self, env)
        self._policy = open_policy(policy, env)
        self._latest: tuple[Any, dict[str, Any]] | None = None
        self._is_overruled = any(inner.overrules for inner in second_policies(env))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._latest = copy.deepcopy((observation, info))
        self._begin(seed)
        return observation, info

    def _begin(self, seed: int | None) -> None:
        self._policy.reset(None if seed is None else policy_seed(seed + 1) ^ 2)

    def _seen(self) -> tuple[Any, dict[str, Any]]:
        if self._latest is None:
            raise gym.error.ResetNeeded("call reset() first")
        return self._latest

    def _run(self, action: Any, **notes: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._latest = copy.deepcopy((observation, info))
        if self._is_overruled:  # only the innermost knows what was run, and with what chance
            notes = {name: note for name, note in notes.items() if name not in _OF_WHAT_RAN}
        return observation, reward, terminated, truncated, {**info, **notes}


def second_policies(env: Any) -> list[WithSecondPolicy]:
    return [layer for layer in layers(env) if isinstance(layer, WithSecondPolicy)]


def differ(space: Any, first: Any, second: Any, tolerance: float = 0.0) -> bool:
    """Whether two actions differ; those of a Box, by more than `tolerance` on some axis."""
    if isinstance(space, NESTED):
        return any(differ(part, first[k], second[k], tolerance) for k, part in parts(space).items())
    if isinstance(space, spaces.Box):
        gap = np.subtract(np.ravel(first), np.ravel(second), dtype=float)
        return not (np.abs(gap) <= tolerance).all()
    return not np.array_equal(first, second)


def named(env: gym.Env, action: Any) -> Any:
    """An action by its name, where it has one."""
    names, space = getattr(env.unwrapped, "action_names", ()), env.action_space
    if isinstance(space, spaces.Discrete) and len(names) == space.n and space.contains(action):
        return str(names[int(action) - int(space.start)])
    return as_json(action)
