"""A reward's components, handed to constrained and multi-objective learners."""

import dataclasses
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv

from backburn.kit.errors import InputError, InputWarning, did_you_mean, quote
from backburn.kit.reward.batches import AlsoForBatches, BatchWrapper, Info, unmasked, updated
from backburn.kit.reward.spec import declared_spec

Names = str | Sequence[str]


class ConstraintCost(AlsoForBatches, gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Takes the components `names` out of the reward, and reports them as `info["cost"]`.

    A penalty of -2 is a cost of 2. The terms are in `info["cost_components"]`. `key` is another
    name for "cost" in both. What the environment itself had under it moves to "env_cost".
    """

    def __init__(self, env: gym.Env, names: Names, key: str = "cost") -> None:
        renamed: Info = {} if key == "cost" else {"key": key}  # as stored results have them
        gym.utils.RecordConstructorArgs.__init__(self, names=names, **renamed)
        gym.Wrapper.__init__(self, env)
        self._constraint = _Constraint(env, names, key)
        vars(self).update(self._constraint.declared)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        observation, _, terminated, truncated, info = self.env.step(action)
        reward, entries = self._constraint.split(info)
        return observation, float(reward), terminated, truncated, {**info, **entries}

    @classmethod
    def _for_batch(cls, env: VectorEnv, names: Names, key: str = "cost") -> BatchWrapper:
        return _SplitBatch(env, _Constraint(env, names, key))


class VectorReward(AlsoForBatches, gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Pays an array with one element for each component, as MO-Gymnasium's environments do.

    `names` picks and orders them; by default they are those of the environment's `reward_spec`.
    """

    def __init__(self, env: gym.Env, names: Names | None = None) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, names=names)
        gym.Wrapper.__init__(self, env)
        self._objectives = _Objectives(env, names)
        vars(self).update(self._objectives.declared)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        observation, _, terminated, truncated, info = self.env.step(action)
        return observation, self._objectives.split(info)[0], terminated, truncated, info

    @classmethod
    def _for_batch(cls, env: VectorEnv, names: Names | None = None) -> BatchWrapper:
        return _SplitBatch(env, _Objectives(env, names))


class _Constraint:
    """`split` takes one environment's numbers or a batch's arrays, as that of `_Objectives` does.

    It returns the reward, and entries for `info`. `declared` are the wrapper's attributes.
    """

    def __init__(self, env: gym.Env | VectorEnv, names: Names, key: str) -> None:
        if not isinstance(key, str) or key in ("", "reward", "reward_components"):
            raise InputError(f"ConstraintCost: key: give a name for the cost, not {quote(key)}")
        self._names, self._key = _checked(env, names, "ConstraintCost"), key
        self._has_warned = False
        self.declared: Info = {"names": self._names}
        if spec := declared_spec(env):
            kept = [c for c in spec.components if c.name not in self._names]
            if not kept:
                raise InputError("ConstraintCost: names: leave one component to be the reward")
            self.declared["reward_spec"] = dataclasses.replace(spec, components=kept)

    def nothing(self, count: int) -> tuple[np.ndarray, Info]:
        return np.zeros(count), {self._key: np.zeros(count)}

    def split(self, info: Mapping[str, Any]) -> tuple[Any, Info]:
        key, terms = self._key, f"{self._key}_components"
        paid = _components(info, self._names, "ConstraintCost")
        costs = unmasked(info.get(terms, {}))  # another constraint below keeps its share
        cost = info.get(key, 0.0) if terms in info else 0.0
        for name in self._names:
            costs[name] = 0.0 - paid.pop(name)
        cost = cost + sum(costs[name] for name in self._names)
        entries = {"reward_components": paid, key: cost, terms: costs}
        if key in info and terms not in info:
            entries[f"env_{key}"] = info[key]
            self._warn()
        return sum(paid.values()), entries

    def _warn(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            warnings.warn(
                f'ConstraintCost: the environment has its own info["{self._key}"], which moves to '
                f'info["env_{self._key}"]; to leave it there, give the constraint another key=',
                InputWarning,
                stacklevel=4,
            )


class _Objectives:
    def __init__(self, env: gym.Env | VectorEnv, names: Names | None) -> None:
        spec = declared_spec(env)
        if names is None and spec is None:
            raise InputError("VectorReward: names: the environment has no reward_spec; give them")
        self._names = _checked(env, spec.names if spec and names is None else names, "VectorReward")
        limits = {c.name: (c.cap, c.budget) for c in spec.components} if spec else {}
        largest = np.array(
            [
                min((size for size in limits.get(name, ()) if size is not None), default=np.inf)
                for name in self._names
            ],
            dtype=np.float32,
        )
        space = gym.spaces.Box(-largest, largest, dtype=np.float32)
        self.declared = {"names": self._names, "reward_space": space, "reward_dim": len(largest)}

    def nothing(self, count: int) -> tuple[np.ndarray, Info]:
        return np.zeros((count, len(self._names)), np.float32), {}

    def split(self, info: Mapping[str, Any]) -> tuple[Any, Info]:
        paid = _components(info, self._names, "VectorReward")
        return np.array([paid[name] for name in self._names], np.float32).T, {}


class _SplitBatch(BatchWrapper):
    def __init__(self, env: VectorEnv, rule: _Constraint | _Objectives) -> None:
        super().__init__(env)
        self._rule = rule
        vars(self).update(rule.declared)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observation, _, terminated, truncated, info = self.env.step(actions)
        stepped, finished = self._stepped(terminated | truncated)
        rewards, info = self._split(info, stepped)
        if finished.any():
            last_rewards, info["final_info"] = self._split(info["final_info"], finished)
            rewards += last_rewards
        return observation, rewards, terminated, truncated, info

    def _split(self, info: Info, among: np.ndarray) -> tuple[np.ndarray, Info]:
        """A reset pays nothing, and its `info` need have no components."""
        rewards, entries = self._rule.nothing(self.num_envs)
        if among.any():
            paid, entries = self._rule.split(info)
            np.copyto(rewards.T, np.transpose(paid), where=among)
        return rewards, updated(info, entries, among)


def _checked(env: gym.Env | VectorEnv, names: Names | None, wrapper: str) -> tuple[str, ...]:
    chosen = (names,) if isinstance(names, str) else tuple(names or ())
    if not chosen or len(set(chosen)) < len(chosen):
        raise InputError(f"{wrapper}: names: give one or more components, each once")
    if spec := declared_spec(env):
        _require(chosen, spec.names, wrapper)
    return chosen


def _components(info: Mapping[str, Any], names: Sequence[str], wrapper: str) -> Info:
    if not info.get("reward_components"):
        raise InputError(f"{wrapper}: info has no reward_components; put ComposedReward under it")
    paid = unmasked(info["reward_components"])
    _require(names, paid, wrapper)
    return paid


def _require(names: Sequence[str], known: Sequence[str] | Mapping[str, Any], wrapper: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(
                f"{wrapper}: names: no component {name!r}; {did_you_mean(name, known)}"
            )
