"""The reward wrappers on a vector environment, in any of Gymnasium's autoreset modes."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import iterate

from backburn.kit.reward.spec import declared_spec

Info = dict[str, Any]


class AlsoForBatches:
    """A wrapper that, given a vector environment, makes a vector wrapper to do its job."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        if isinstance(args[0] if args else kwargs.get("env"), VectorEnv):
            return cls._for_batch(*args, **kwargs)
        inherited: Any = super().__new__  # `lock` puts one there, to note the arguments
        return inherited(cls) if inherited is object.__new__ else inherited(cls, *args, **kwargs)

    @classmethod
    def _for_batch(cls, env: VectorEnv, *args: Any, **kwargs: Any) -> VectorWrapper:
        return WrappedApart(env, lambda member: cls(member, *args, **kwargs))


class BatchWrapper(VectorWrapper):
    """Tells the environments that took a step from those that were only reset."""

    def __init__(self, env: VectorEnv) -> None:
        super().__init__(env)
        self._mode = AutoresetMode(env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP))
        self._due = np.zeros(env.num_envs, bool)  # for a reset, by the next step

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        mask = (options or {}).get("reset_mask", True)  # Gymnasium's own batches remove it
        observation, info = self.env.reset(seed=seed, options=options)
        chosen = np.broadcast_to(mask, self.num_envs)
        self._due = self._due & ~chosen
        self._begin(observation, info, chosen)
        return observation, info

    def _begin(self, observation: Any, info: Info, chosen: np.ndarray) -> None:
        """These environments have started an episode."""

    def _stepped(self, over: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Those whose step is told in `info`, and those whose step is in its "final_info"."""
        if self._mode is AutoresetMode.SAME_STEP:
            return ~over, over
        stepped = ~self._due
        self._due = over & (self._mode is AutoresetMode.NEXT_STEP)
        return stepped, np.zeros_like(over)


class WrappedApart(BatchWrapper):
    """Gives each environment a single wrapper of its own, for a user's function of one step."""

    def __init__(self, env: VectorEnv, wrap: Callable[[gym.Env], Any]) -> None:
        super().__init__(env)
        self._member = _Member(env)
        self._wrappers = [wrap(self._member) for _ in range(env.num_envs)]
        if spec := declared_spec(self._wrappers[0]):
            self.reward_spec = spec

    def _begin(self, observation: Any, info: Info, chosen: np.ndarray) -> None:
        rows = list(iterate(self.observation_space, observation)) if chosen.any() else []
        for index in chosen.nonzero()[0].tolist():
            self._member.result = rows[index], _Row(info, index)
            self._wrappers[index].reset()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observation, rewards, terminated, truncated, info = self.env.step(actions)
        stepped, finished = self._stepped(terminated | truncated)
        rows = zip(
            iterate(self.observation_space, observation),
            iterate(self.action_space, actions),
            strict=True,
        )
        rewards, paid = np.array(rewards, float), {}
        for index, (seen, action) in enumerate(rows):
            if finished[index]:
                seen, told = info["final_obs"][index], _Row(info["final_info"], index)
            elif stepped[index]:
                told = _Row(info, index)
            else:
                continue
            flags = bool(terminated[index]), bool(truncated[index])
            self._member.result = seen, rewards[index], *flags, told
            _, rewards[index], _, _, changed = self._wrappers[index].step(action)
            paid[index] = changed["reward_components"]
        self._begin(observation, info, ~stepped)
        names = dict.fromkeys(name for terms in paid.values() for name in terms)
        columns = {name: np.zeros(self.num_envs) for name in names}
        for index, terms in paid.items():
            for name, amount in terms.items():
                columns[name][index] = amount
        info = updated(info, {"reward_components": columns}, stepped)
        if finished.any():
            last = updated(info["final_info"], {"reward_components": columns}, finished)
            info["final_info"] = last
        return observation, rewards, terminated, truncated, info


def updated(info: Info, entries: Info, among: np.ndarray) -> Info:
    """A copy with `entries` for some environments, and Gymnasium's mask beside each key."""
    info = info.copy()  # which keeps its class
    for key, value in entries.items():
        is_table = isinstance(value, dict)
        info[key] = updated({}, value, among) if is_table else np.where(among, value, 0.0)
        info[f"_{key}"] = among
    return info


def unmasked(table: Mapping[str, Any]) -> Info:
    """Without Gymnasium's masks."""
    return {key: value for key, value in table.items() if key[1:] not in table or key[0] != "_"}


class _Member(gym.Env):
    """Stands for each of a batch's environments in turn, and repeats what that one did."""

    result: Any

    def __init__(self, batch: VectorEnv) -> None:
        self.observation_space = batch.single_observation_space
        self.action_space = batch.single_action_space
        if spec := declared_spec(batch):
            self.reward_spec = spec

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> Any:
        return self.result

    def step(self, action: Any) -> Any:
        return self.result


class _Row(Mapping[str, Any]):
    """One environment's part of a batch's `info`."""

    def __init__(self, info: Info, index: int) -> None:
        self._info, self._index = info, index

    def __getitem__(self, key: str) -> Any:
        value, mask = self._info[key], self._info.get(f"_{key}")
        if mask is not None and not mask[self._index]:
            raise KeyError(key)
        if isinstance(value, dict):
            return _Row(value, self._index)
        if isinstance(value, tuple):  # of arrays, as the masks of a MultiDiscrete space are
            return tuple(part[self._index] for part in value)
        return value[self._index]

    def __iter__(self) -> Iterator[str]:
        masks = ((key, self._info.get(f"_{key}")) for key in unmasked(self._info))
        return (key for key, mask in masks if mask is None or mask[self._index])

    def __len__(self) -> int:
        return sum(1 for _ in self)
