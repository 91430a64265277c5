"""Many wildfires at once, in one call to the kernel."""

from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from backburn.kit.errors import InputError
from backburn.wildfire.env import METADATA, Described
from backburn.wildfire.task import state
from backburn.wildfire.task.incidents import difficulty_of
from backburn.wildfire.task.score import Score, judge
from backburn.wildfire.task.settings import whole_number

_ALL = slice(None)
_TOTALS = ("is_success", "minute", "area_burned", "structures_lost", "cost")
_OUTCOME = np.dtype((np.void, state.OUTCOME))
_INFO, _COMPONENTS, _EVENTS = (
    (names, [f"_{name}" for name in names])
    for names in (
        (*_TOTALS, "action_mask", "reward_components", "events"),
        state.COMPONENTS,
        state.EVENTS,
    )
)


class WildfireVectorEnv(Described, VectorEnv):
    """Environment i equals a single one reset with `seed + i`, whatever the number of threads.

    One that has ended is reset by the next step, which ignores its action.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        threads: int = 1,
        render_mode: str | None = None,
        **arguments: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, 1 << 20)
        self._open(self.num_envs, whole_number("threads", threads, 1024), render_mode, arguments)
        self.single_action_space = self._incidents.action_space()
        self.single_observation_space = self._incidents.observation_space()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        space: Any = self.single_action_space
        self._action_limits = np.array(space.nvec if self._incidents.grid else [space.n], np.uint64)
        self._generators: list[Any] = [None] * self.num_envs
        self._difficulties = [1.0] * self.num_envs
        self._ended: np.ndarray | None = None

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """`options` may hold `difficulty`, and Gymnasium's `reset_mask`."""
        options = dict(options or {})
        chosen = np.asarray(options.pop("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"options: reset_mask: give an array of {self.num_envs} booleans")
        if not chosen.all():
            self._require_reset()
        seeds = self._seeds(seed)
        difficulty_of(options, 1.0)
        self._incidents.memory.own["command"]["kind"] = state.REST
        for world in np.flatnonzero(chosen).tolist():
            if seeds[world] is not None or self._generators[world] is None:
                self._generators[world], self._difficulties[world] = (
                    seeding.np_random(seeds[world])[0],
                    1.0,
                )
            self._difficulties[world] = difficulty_of(options, self._difficulties[world])
            self._incidents.order_reset(world, self._generators[world], self._difficulties[world])
        observation, _, _, _, info = self._advance()
        return observation, info

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        ended = self._require_reset()
        self._incidents.memory.own["action"][:] = self._checked(actions)
        for world in ended.tolist():
            self._incidents.order_reset(world, self._generators[world], self._difficulties[world])
        return self._advance()

    def action_masks(self) -> Any:
        self._require_reset()
        return self._incidents.masks(_ALL)

    def score(self, index: int) -> Score:
        """Judge one environment's episode. Call it before the step that resets it."""
        self._require_reset()
        return judge(self._incidents, index)

    def render(self) -> Any:
        """With "human", the window shows the first environment."""
        self._require_reset()
        if self.render_mode in (None, "human"):
            return self._draw(0)
        return tuple(map(self._draw, range(self.num_envs)))

    def close_extras(self, **kwargs: Any) -> None:
        self._close_window()

    def _require_reset(self) -> np.ndarray:
        if self._ended is None:
            raise gym.error.ResetNeeded("call reset() first")
        return self._ended

    def _seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            return list(range(seed, seed + self.num_envs))
        if not np.iterable(seed) or len(seed) != self.num_envs:
            raise InputError(f"seed: give one whole number, or a list of {self.num_envs}")
        seeds = [int(each) if isinstance(each, np.integer) else each for each in seed]
        if not all(each is None or (isinstance(each, int) and each >= 0) for each in seeds):
            raise InputError(f"seed: {seed!r} are not all whole numbers of 0 or more")
        return seeds

    def _checked(self, actions: Any) -> np.ndarray:
        given = np.asarray(actions)
        if given.shape != self.action_space.shape or given.dtype.kind not in "iu":
            raise InputError(
                f"actions: give whole numbers of shape {self.action_space.shape}, "
                f"not {given.dtype} of shape {given.shape}"
            )
        given = given.reshape(self.num_envs, -1)
        outside = given.astype(np.uint64) >= self._action_limits  # a negative one wraps, and is too
        if outside.any():
            world = int(outside.any(axis=1).argmax())
            raise InputError(
                f"actions: {np.asarray(actions)[world]} for environment {world} is outside the "
                f"action space, {self.single_action_space}"
            )
        return given

    def _advance(self) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        incidents = self._incidents
        observation = incidents.advance_and_observe_all()
        if self.render_mode == "human":
            self._draw(0)
        outcome = incidents.memory.own["outcome"].view(np.uint8).copy().view(_OUTCOME)
        terminated, truncated = outcome["terminated"].copy(), outcome["truncated"].copy()
        self._ended = (terminated | truncated).nonzero()[0]
        # Gymnasium pairs each key with a mask of the environments that have it: here, all.
        everywhere = np.ones(self.num_envs, bool)
        info = _with_masks(_INFO, (outcome[name] for name in _TOTALS), everywhere)
        info["action_mask"] = incidents.masks(_ALL)
        info["reward_components"] = _with_masks(_COMPONENTS, outcome["components"].T, everywhere)
        info["events"] = _with_masks(_EVENTS, outcome["events"].T, everywhere)
        return observation, outcome["reward"].copy(), terminated, truncated, info


def _with_masks(
    keys: tuple[tuple[str, ...], list[str]], values: Iterable[Any], mask: np.ndarray
) -> dict[str, Any]:
    names, masks = keys
    return dict(zip(names, values, strict=False), **dict.fromkeys(masks, mask))
