"""What is to be learned: the environment, and what it declares about training."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.contract.assets import describe_asset
from backburn.kit.contract.describe import describe_reward, describe_space, plain, wrappers
from backburn.kit.errors import InputError
from backburn.kit.loading import EnvFactory, env_factory, require_env
from backburn.kit.network import Network, layout
from backburn.kit.time_limit import time_limit
from backburn.kit.train.settings import DEFAULT_STEPS, Settings


class Task:
    def __init__(self, make_env: str | Callable[[], gym.Env]) -> None:
        if not (isinstance(make_env, str) or callable(make_env)):
            raise InputError(
                "make_env: give an id, or a function that makes a new environment, "
                f"not a {type(make_env).__name__}"
            )
        make = env_factory(make_env) if isinstance(make_env, str) else make_env
        with closing(require_env(make(), "make_env")) as env:
            self._defaults = dict(getattr(env.unwrapped, "training_defaults", {}))
        arguments = self._defaults.pop("arguments", {})
        self.default_steps = self._defaults.pop("steps", DEFAULT_STEPS)
        if isinstance(make, EnvFactory):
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
            chosen |= {"widths": widths, "activation": start.activation}
        settings = Settings.of({**chosen, **given})
        if settings.curriculum and "curriculum" not in self._defaults:
            raise InputError(
                "curriculum: the environment declares none; if its reset takes "
                'options={"difficulty": 0..1}, add "curriculum" to its training_defaults'
            )
        for name in ("widths", "activation") if start else ():
            if getattr(settings, name) != chosen[name]:
                raise InputError(f"{name}: the network to start from has {chosen[name]!r}")
        return settings

    def _about(self, env: gym.Env) -> dict[str, Any]:
        inner = env.unwrapped
        if isinstance(self.make, EnvFactory):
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
        for kind in ("feature_names", "action_names"):
            if (names := getattr(inner, kind, None)) is not None:
                about[kind] = [str(name) for name in names]
        return about


def _world(env: gym.Env) -> dict[str, Any]:
    return {
        "observation_space": describe_space(env.observation_space),
        "action_space": describe_space(env.action_space),
        "wrappers": [type(layer).__name__ for layer in wrappers(env)],
        "time_limit": time_limit(env),
        "reward": describe_reward(env).model_dump(),
        "files": {
            Path(file).name: describe_asset(Path(file)).sha256
            for file in getattr(env.unwrapped, "assets", ())
            if Path(file).is_file()
        },
    }
