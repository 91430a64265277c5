"""A Gymnasium vector environment as Stable-Baselines3 wants one."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import SyncVectorEnv, VectorEnv
from stable_baselines3.common.vec_env import VecEnv

from backburn.kit.core.actions import given_mask
from backburn.kit.core.spaces import NO_BOUND
from backburn.kit.errors import InputError
from backburn.kit.network import layout


class Adapter(VecEnv):
    """Resets a member within the step that ends it, so that no reset counts as a transition.

    Observations are flattened. Actions count from 0, and a bounded `Box` runs from -1 to 1.
    """

    def __init__(self, envs: VectorEnv, charges: Mapping[str, float] | None = None) -> None:
        self.envs, self.tally = envs, Tally(envs.num_envs)
        self._charges = charges or {}
        self.options: dict[str, Any] = {}  # for every reset
        self.middle, self.reach = box_scale(envs.single_action_space)
        width = spaces.flatdim(envs.single_observation_space)
        observed = spaces.Box(-np.inf, np.inf, (width,), np.float32)
        super().__init__(envs.num_envs, observed, _learned_space(envs.single_action_space))

    def reset(self) -> np.ndarray:
        observation, info = self._reset(None)
        self._reset_seeds()
        self._masks = self._read_masks(observation, info)
        return self._rows(observation)

    def step_async(self, actions: np.ndarray) -> None:
        if isinstance(self.action_space, spaces.Box):
            actions = self.middle + self.reach * actions
        self._actions = layout.to_actions(self.envs.single_action_space, actions)

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        observation, rewards, terminated, truncated, info = self._step()
        _require_finite("reward", rewards)
        rows, ended = self._rows(observation), np.logical_or(terminated, truncated)
        self._masks = self._read_masks(observation, info)
        self.tally.add(rewards, ended, info)
        rewards = np.array(rewards - self._charged(info), np.float32)
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        if ended.any():
            for i in ended.nonzero()[0].tolist():
                infos[i] = {
                    "terminal_observation": rows[i].copy(),
                    "TimeLimit.truncated": not terminated[i],
                }
            observation, info = self._reset(ended)
            rows[ended] = self._rows(observation)[ended]
            self._masks[ended] = self._read_masks(observation, info)[ended]
        return rows, rewards, ended, infos

    def _reset(self, chosen: np.ndarray | None) -> tuple[Any, dict[str, Any]]:
        """The members that are `chosen`, or else all."""
        if chosen is None:  # Gymnasium counts up from one seed, as Stable-Baselines3 does
            return self.envs.reset(seed=self._seeds[0], options=dict(self.options) or None)
        return self.envs.reset(options={**self.options, "reset_mask": chosen.copy()})

    def _step(self) -> tuple[Any, ...]:
        return self.envs.step(self._actions)

    def _charged(self, info: dict[str, Any]) -> Any:
        events = info.get("events", {})
        for name in self._charges.keys() - events.keys():
            raise InputError(f"charges: the environment's info['events'] has no {name!r}")
        return sum(charge * events[name] for name, charge in self._charges.items())

    def _rows(self, observation: Any) -> np.ndarray:
        rows = layout.flatten(self.envs.single_observation_space, observation)
        _require_finite("observation", rows)
        return rows

    def _read_masks(self, observation: Any, info: dict[str, Any]) -> np.ndarray:
        allowed = np.ones((self.num_envs, layout.outputs(self.action_space)), bool)
        if isinstance(self.envs, SyncVectorEnv):  # its members have put theirs in `info`
            observation = None
        mask = given_mask(observation, info, getattr(self.envs, "action_masks", None))
        if mask is not None:
            allowed[:] = np.hstack(mask) if isinstance(mask, tuple) else mask
            if "_action_mask" in info:
                allowed[~info["_action_mask"]] = True
        return allowed

    def env_method(self, method_name: str, *_: Any, **__: Any) -> Any:
        return self.get_attr(method_name)()

    def get_attr(self, attr_name: str, indices: Any = None) -> Any:
        if attr_name == "action_masks":
            return lambda: self._masks
        return [getattr(self.envs, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        self.envs.close()


def box_scale(space: Any) -> tuple[np.ndarray, np.ndarray]:
    """The middle and half-width of each bounded element of a `Box`. All else has 0 and 1."""
    if not isinstance(space, spaces.Box):
        return np.zeros(layout.outputs(space)), np.ones(layout.outputs(space))
    low, high = space.low.ravel().astype(float), space.high.ravel().astype(float)
    bounded = (low > -NO_BOUND) & (high < NO_BOUND) & (low < high)
    low, high = np.where(bounded, low, -1), np.where(bounded, high, 1)
    return (low + high) / 2, (high - low) / 2


def _learned_space(space: Any) -> spaces.Space:
    if isinstance(space, spaces.Discrete):
        return spaces.Discrete(int(space.n))
    if not isinstance(space, spaces.Box):
        return spaces.MultiDiscrete(layout.choices(space))
    return spaces.Box(-NO_BOUND, NO_BOUND, (layout.outputs(space),))  # `to_actions` clips


def _require_finite(name: str, values: np.ndarray) -> None:
    if not np.isfinite(values).all():
        raise InputError(f"{name}: holds NaN or infinity; `backburn audit` finds where")


class Tally:
    def __init__(self, count: int) -> None:
        self._running: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(count))
        self._totals: defaultdict[str, float] = defaultdict(float)
        self._episodes = 0

    def add(self, rewards: np.ndarray, ended: np.ndarray, info: dict[str, Any]) -> None:
        self._running["return"] += rewards
        self._running["length"] += 1
        parts = info.get("reward_components", {})
        for name, values in parts.items():
            if not (name.startswith("_") and name[1:] in parts):  # Gymnasium's masks
                self._running[f"reward/{name}"] += values
        (finished,) = ended.nonzero()
        if not len(finished):
            return
        self._episodes += len(finished)
        for name, running in self._running.items():
            self._totals[name] += float(running[finished].sum())
            running[finished] = 0
        if "is_success" in info:
            self._totals["success"] += float(info["is_success"][finished].sum())

    def take(self) -> dict[str, float]:
        """How many episodes ended since the last call, and their means."""
        means = {name: total / self._episodes for name, total in self._totals.items()}
        episodes, self._episodes = self._episodes, 0
        self._totals.clear()
        return {"episodes": episodes, **means}
