"""A Gymnasium vector environment whose members can be reset one by one."""

import inspect
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import load_env_creator
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv

from backburn.kit.core.actions import MaskError, given_mask, mask_method
from backburn.kit.core.arguments import number
from backburn.kit.core.environment import EnvFactory
from backburn.kit.core.episodes import summed
from backburn.kit.errors import InputError
from backburn.kit.network import layout


def make_vector(
    make: Callable[[], gym.Env],
    count: int,
    threads: int = 1,
    clock: str = "",
    events: Collection[str] = (),
) -> VectorEnv:
    """The native one if `make` names an id that has one. A function may wrap what it makes."""
    if isinstance(make, EnvFactory) and _native_works(make):
        return _native(make, count, threads)
    envs = SyncVectorEnv(
        [lambda: _Member(make(), clock, events)] * count, autoreset_mode=AutoresetMode.DISABLED
    )
    if len({id(env.unwrapped) for env in envs.envs}) < count:
        raise InputError("make_env: it must make a new environment each time that it is called")
    return envs


def _native(make: EnvFactory, count: int, threads: int) -> VectorEnv:
    name = str(make.target())
    entry: Any = gym.spec(name).vector_entry_point
    maker = load_env_creator(entry) if isinstance(entry, str) else entry
    extra = {"threads": threads} if "threads" in inspect.signature(maker).parameters else {}
    return gym.make_vec(name, count, "vector_entry_point", **{**extra, **make.kwargs})


def _native_works(make: EnvFactory) -> bool:
    """Some ignore `reset_mask` and reset every member, as Gymnasium's own CartPole does."""
    name = make.target()
    if (
        not isinstance(name, str)
        or name not in gym.registry
        or gym.spec(str(name)).vector_entry_point is None
    ):
        return False
    try:
        with closing(_native(make, 2, 1)) as envs:
            if envs.metadata.get("autoreset_mode") == AutoresetMode.SAME_STEP:
                return False
            space = envs.single_observation_space
            first = layout.flatten(space, envs.reset(seed=0)[0])
            envs.action_space.seed(0)
            for _ in range(20):  # a step may change nothing that is observed
                moved = layout.flatten(space, envs.step(envs.action_space.sample())[0])
                if not np.array_equal(first[1], moved[1]):
                    break
            chosen = {"reset_mask": np.array([True, False])}
            after = layout.flatten(space, envs.reset(seed=0, options=chosen)[0])
    except Exception:  # it may refuse an argument or an option that the single one takes
        return False
    return np.array_equal(after, [first[0], moved[1]]) and not np.array_equal(first[1], moved[1])


class _Member(gym.Wrapper):
    """Keeps of `info` only what training reads, in types that can be batched."""

    def __init__(self, env: gym.Env, clock: str, events: Collection[str]) -> None:
        super().__init__(env)
        self._masks, self._clock, self._events = mask_method(env), clock, events

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=dict(options) if options else None)
        return observation, self._mask(observation, info) | self._time(info)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        kept = {} if terminated or truncated else self._mask(observation, info)
        if (terminated or truncated) and "is_success" in info:
            kept["is_success"] = bool(info["is_success"])
        if isinstance(parts := info.get("reward_components"), Mapping):
            kept["reward_components"] = {str(name): float(part) for name, part in parts.items()}
        if self._events and isinstance(counts := info.get("events"), Mapping):
            kept["events"] = {name: float(counts[name]) for name in self._events if name in counts}
        return observation, summed(reward), terminated, truncated, kept | self._time(info)

    def _time(self, info: dict[str, Any]) -> dict[str, Any]:
        if self._clock not in info:
            return {}
        return {self._clock: number(f"clock: info[{self._clock!r}]", info[self._clock])}

    def _mask(self, observation: Any, info: dict[str, Any]) -> dict[str, Any]:
        try:
            mask = layout.flat_mask(self.action_space, given_mask(observation, info, self._masks))
        except MaskError as error:
            raise InputError(f"action mask: {error}") from error
        return {} if mask is None else {"action_mask": mask}
