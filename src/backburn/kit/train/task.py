"""What is to be learned: the environment, and what it declares about training."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

import gymnasium as gym

from backburn.kit.core.environment import (
    declared_assets,
    declared_names,
    env_factory,
    time_limit,
    wrappers,
)
from backburn.kit.core.identity.assets import describe_asset
from backburn.kit.core.identity.describe import describe_space, plain
from backburn.kit.errors import InputError
from backburn.kit.network import Network, layout
from backburn.kit.reward.spec import describe_reward
from backburn.kit.train.settings import DEFAULT_STEPS, Settings


class Task:
    def __init__(self, make_env: str | Callable[[], gym.Env]) -> None:
        make = env_factory(make_env)
        with closing(make()) as env:
            self._defaults = dict(getattr(env.unwrapped, "training_defaults", {}))
        arguments = self._defaults.pop("arguments", {})
        self.default_steps = self._defaults.pop("steps", DEFAULT_STEPS)
        if isinstance(make.spec, str):
            make = replace(make, kwargs={**arguments, **make.kwargs})
        self.make = make
        with closing(make()) as env:
            self.observation_space, self.action_space = env.observation_space, env.action_space
            layout.require_supported(self.observation_space, self.action_space)
            self.about, self.world = self._about(env), _world(env)

    def settings(self, given: Mapping[str, Any], start: Network | None, warm: bool) -> Settings:
        """The user's, over the environment's, over ours."""
        chosen = dict(self._defaults)
        if (discount := self.world["reward"]["discount"]) is not None:
            chosen.setdefault("gamma", discount)
        if warm:
            chosen["curriculum"] = 0.0
        if start is not None:
            widths = tuple(len(biases) for _, biases in start.layers[:-1])
            chosen |= {"widths": widths, "activation": start.activation, "rows": start.rows}
        settings = Settings.of({**chosen, **given})
        if settings.curriculum and "curriculum" not in self._defaults:
            raise InputError(
                "curriculum: the environment declares none; if its reset takes "
                'options={"difficulty": 0..1}, add "curriculum" to its training_defaults'
            )
        for name in ("widths", "activation", "rows") if start else ():
            if getattr(settings, name) != chosen[name]:
                raise InputError(f"{name}: the network to start from has {chosen[name]!r}")
        rare, space = settings.rare_actions, self.action_space
        if rare and not (isinstance(space, gym.spaces.Discrete) and max(rare) < space.n):
            raise InputError(
                f"rare_actions: give actions of a Discrete space, from 0; this is {space}"
            )
        if settings.rows:
            layout.shared_width(self.observation_space, space, settings.rows)
        return settings

    def _about(self, env: gym.Env) -> dict[str, Any]:
        inner = env.unwrapped
        if isinstance(self.make.spec, str):
            name, arguments = self.make.spec, self.make.kwargs
        elif inner.spec is not None:
            name, arguments = inner.spec.id, inner.spec.kwargs
        else:
            name, arguments = type(inner).__name__, {}
        about = {
            "env": plain(name),
            "arguments": plain(arguments),
            "revision": plain(getattr(inner, "revision", None)),
            "reward_version": describe_reward(env).version,
        }
        return about | declared_names(env)


def _world(env: gym.Env) -> dict[str, Any]:
    return {
        "observation_space": describe_space(env.observation_space),
        "action_space": describe_space(env.action_space),
        "wrappers": [type(layer).__name__ for layer in wrappers(env)],
        "time_limit": time_limit(env),
        "reward": describe_reward(env).model_dump(),
        "files": {file.name: describe_asset(file).sha256 for file in declared_assets(env)},
    }
