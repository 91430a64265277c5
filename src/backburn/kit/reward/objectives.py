"""A reward's components, handed to constrained and multi-objective learners."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.errors import InputError, did_you_mean
from backburn.kit.reward.compose import declared_spec


class ConstraintCost(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Takes the components `names` out of the reward, and reports them as `info["cost"]`.

    A penalty of -2 is a cost of 2. The terms are in `info["cost_components"]`.
    """

    def __init__(self, env: gym.Env, names: str | Sequence[str]) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, names=names)
        gym.Wrapper.__init__(self, env)
        self.names = _checked(env, names, "ConstraintCost")
        if spec := declared_spec(env):
            kept = [c for c in spec.components if c.name not in self.names]
            if not kept:
                raise InputError("ConstraintCost: names: leave one component to be the reward")
            self.reward_spec = dataclasses.replace(spec, components=kept)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, _, terminated, truncated, info = self.env.step(action)
        paid = dict(_components(info, self.names, "ConstraintCost"))
        costs = {name: 0.0 - paid.pop(name) for name in self.names}
        # Another constraint below this one keeps its share.
        cost = float(info.get("cost", 0.0) if "cost_components" in info else 0.0)
        info = {
            **info,
            "reward_components": paid,
            "cost": cost + float(sum(costs.values())),
            "cost_components": {**info.get("cost_components", {}), **costs},
        }
        return observation, float(sum(paid.values())), terminated, truncated, info


class VectorReward(gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Pays an array with one element for each component, as MO-Gymnasium's environments do.

    `names` picks and orders them; by default they are those of the environment's `reward_spec`.
    """

    def __init__(self, env: gym.Env, names: str | Sequence[str] | None = None) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, names=names)
        gym.Wrapper.__init__(self, env)
        spec = declared_spec(env)
        if names is None and spec is None:
            raise InputError("VectorReward: names: the environment has no reward_spec; give them")
        self.names = _checked(env, spec.names if spec and names is None else names, "VectorReward")
        limits = {c.name: (c.cap, c.budget) for c in spec.components} if spec else {}
        largest = np.array(
            [
                min((size for size in limits.get(name, ()) if size is not None), default=np.inf)
                for name in self.names
            ],
            dtype=np.float32,
        )
        self.reward_space = gym.spaces.Box(-largest, largest, dtype=np.float32)
        self.reward_dim = len(self.names)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, _, terminated, truncated, info = self.env.step(action)
        paid = _components(info, self.names, "VectorReward")
        reward = np.array([paid[name] for name in self.names], dtype=np.float32)
        return observation, reward, terminated, truncated, info


def _checked(env: gym.Env, names: str | Sequence[str] | None, wrapper: str) -> tuple[str, ...]:
    chosen = (names,) if isinstance(names, str) else tuple(names or ())
    if not chosen or len(set(chosen)) < len(chosen):
        raise InputError(f"{wrapper}: names: give one or more components, each once")
    if spec := declared_spec(env):
        _require(chosen, spec.names, wrapper)
    return chosen


def _components(info: Mapping[str, Any], names: Sequence[str], wrapper: str) -> Mapping[str, float]:
    if not info.get("reward_components"):
        raise InputError(f"{wrapper}: info has no reward_components; put ComposedReward under it")
    _require(names, info["reward_components"], wrapper)
    return info["reward_components"]


def _require(names: Sequence[str], known: Sequence[str] | Mapping[str, Any], wrapper: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(
                f"{wrapper}: names: no component {name!r}; {did_you_mean(name, known)}"
            )
