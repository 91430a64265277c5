"""What the five shapes share: Gymnasium's protocol, so that each module holds only its world."""

import copy
import importlib
import operator
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import data_equivalence

from backburn.kit.core.arguments import one_of
from backburn.kit.errors import InputError, quote
from backburn.kit.reward import RewardSpec

if TYPE_CHECKING:
    from backburn.kit.core.episodes import Policy
    from backburn.shapes.canvas import Canvas

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 4}
_READ_THE_EPISODE = ("oracle", "belady")


class Shape(gym.Env):
    """A subclass gives `_start`, `_advance`, `_observe` and `_draw`, and may give the rest."""

    metadata = METADATA
    revision = 1
    assets: tuple[str, ...] = ()
    baselines: str  # the module whose POLICIES maps each name to a function of the environment
    reward_spec: RewardSpec

    def __init__(self, render_mode: str | None) -> None:
        if render_mode is not None:
            one_of("render_mode", render_mode, METADATA["render_modes"])
        self.render_mode = render_mode
        self._started = self._live = False
        self._steps = 0

    def _start(self) -> None:
        """Draw a new episode from `np_random`."""
        raise NotImplementedError

    def _advance(self, action: Any) -> dict[str, float]:
        """Act, and return how much of each reward component came of it, before weighting."""
        raise NotImplementedError

    def _observe(self) -> np.ndarray:
        raise NotImplementedError

    def _draw(self, canvas: "Canvas") -> None:
        raise NotImplementedError

    def _ending(self) -> tuple[bool, bool]:
        """Terminated, and truncated."""
        raise NotImplementedError

    def _info(self) -> dict[str, Any]:
        raise NotImplementedError

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._start()
        self._started = self._live = True
        self._steps = 0
        return self._observe(), self._info()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not self._live:
            raise gym.error.ResetNeeded("no episode is running; call reset()")
        amounts = self._advance(self._checked(action))
        self._steps += 1
        # Adding 0.0 turns a penalty's -0.0 into 0.0.
        paid = {c.name: c.weight * amounts[c.name] + 0.0 for c in self.reward_spec.components}
        terminated, truncated = self._ending()
        self._live = not (terminated or truncated)
        info = self._info()
        info["reward_components"] = paid
        return self._observe(), sum(paid.values()), terminated, truncated, info

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        if not self._started:
            raise gym.error.ResetNeeded("call reset() first")
        from backburn.shapes.canvas import Canvas  # Pillow is slow to import

        canvas = Canvas()
        self._draw(canvas)
        return canvas.pixels()

    @property
    def policy_names(self) -> tuple[str, ...]:
        return tuple(importlib.import_module(self.baselines).POLICIES)

    def make_policy(self, name: str) -> "Policy":
        """One of `policy_names`, to call as `policy(observation, info)`."""
        one_of("policy", name, self.policy_names)
        policy = importlib.import_module(self.baselines).POLICIES[name](self)
        return _Clairvoyant(policy, self) if name in _READ_THE_EPISODE else policy

    def _checked(self, action: Any) -> Any:
        return choice(action, self.action_space)


class _Clairvoyant:
    """A policy that reads its environment's episode, and so can play no other environment."""

    def __init__(self, policy: "Policy", env: Shape) -> None:
        self._policy, self._env = policy, env
        self._moment = self._seen = None

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # as while it is unpickled, and has no policy yet
            raise AttributeError(name)
        return getattr(self._policy, name)

    def reset(self, seed: int | None = None) -> None:
        self._policy.reset(seed)
        self._moment = None

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        env = self._env
        # Wrappers may change an observation, so the sign is that it moves while the episode stands.
        moment: Any = env._started and (env._steps, env._observe().tobytes())
        if not moment or (moment == self._moment and not data_equivalence(observation, self._seen)):
            raise InputError(
                "policy: it reads the environment that made it, and another is being played; "
                "call make_policy on the environment that it is to play"
            )
        self._moment, self._seen = moment, copy.deepcopy(observation)
        return self._policy(observation, info)


def choice(action: Any, space: Any) -> int:
    """An action of a `Discrete` space, as an int."""
    with suppress(TypeError):
        if 0 <= (index := operator.index(action)) < space.n:
            return index
    raise InputError(f"action: {quote(action)} is outside the action space, {space}")


def unit_box(feature_names: tuple[str, ...]) -> gym.spaces.Box:
    """Every shape scales its features to between -1 and 1."""
    return gym.spaces.Box(-1.0, 1.0, (len(feature_names),), np.float32)


def ppo(**settings: float) -> Mapping[str, float]:
    """What `backburn train` starts from. Rewards here are mostly luck, so batches are large."""
    shared = {"envs": 64, "rollout": 32, "batch": 512, "epochs": 4, "learning_rate": 0.002}
    return {**shared, **settings}
