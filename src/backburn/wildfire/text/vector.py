"""A batch in the text view: Gymnasium's own, with what the native batch has besides."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from backburn.kit.errors import InputError
from backburn.wildfire import batch
from backburn.wildfire.env import Declared
from backburn.wildfire.task.incidents import SavedState
from backburn.wildfire.task.score import Score
from backburn.wildfire.task.settings import whole_number
from backburn.wildfire.task.truth import TrueState
from backburn.wildfire.text.env import TextEnv

if TYPE_CHECKING:
    from backburn.kit.core.episodes import Policy


class TextVectorEnv(Declared, SyncVectorEnv):
    envs: list[TextEnv]  # type: ignore[assignment]
    _env_obs: list[Any]

    def __init__(
        self,
        num_envs: int = 1,
        *,
        threads: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **arguments: Any,
    ) -> None:
        if threads != 1:
            raise InputError(
                "threads: text is written in Python, so for several cores use "
                "vectorization_mode='async' with vector_kwargs={'shared_memory': False}"
            )
        count = whole_number("num_envs", num_envs, batch.MOST_ENVIRONMENTS)
        mode, limit = (
            batch.autoreset_mode_of(autoreset_mode),
            batch.step_limit_of(max_episode_steps),
        )
        super().__init__([partial(TextEnv, **arguments)] * count, autoreset_mode=mode)
        for env in self.envs:
            env._step_limit = limit
        self._incidents = self.envs[0]._incidents
        self._ended = self._restarted = np.zeros(count, bool)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        left = ~np.asarray((options or {}).get("reset_mask", True), bool)
        start = super().reset(seed=seed, options=options)
        self._ended, self._restarted = self._ended & left, self._restarted & left
        return start

    def step(self, actions: Any) -> Any:
        step = super().step(actions)
        before, self._ended = self._ended, step[2] | step[3]
        if self.autoreset_mode is not AutoresetMode.DISABLED:
            at_once = self.autoreset_mode is AutoresetMode.SAME_STEP
            self._restarted = self._ended if at_once else before
        return step

    def score(self, index: int) -> Score:
        """Judge one environment's episode. Call it before the step that resets it."""
        return self.envs[batch.to_score(index, self.num_envs, self._restarted.nonzero()[0])].score()

    def true_state(self, index: int) -> TrueState:
        return self.envs[batch.member(index, self.num_envs)].true_state()

    def clone_state(self, index: int) -> SavedState:
        return self.envs[batch.member(index, self.num_envs)].clone_state()

    def restore_state(
        self, state: SavedState, index: int | None = None, *, future_seed: int | None = None
    ) -> tuple[tuple[str, ...], dict[str, Any]]:
        """As in the native batch."""
        for env in self.envs:
            env._world._require_reset()
        self._ended, self._restarted = self._ended.copy(), self._restarted.copy()
        for offset, number in enumerate(batch.members(index, self.num_envs)):
            env, seed = self.envs[number], future_seed
            if offset and seed is not None:  # the first has checked it
                seed += offset
            self._env_obs[number] = env.restore_state(state, future_seed=seed)[0]
            self._ended[number] = self._autoreset_envs[number] = env._incidents.is_over(0)
            self._restarted[number] = False
        info: dict[str, Any] = {}
        for number, env in enumerate(self.envs):
            info = self._add_info(info, env._said[1], number)
        return tuple(self._env_obs), info

    def make_policy(self, name: str) -> "Policy":
        """One of `policy_names`. It takes the batch's observation and info, and acts for all."""
        return _Each([env.make_policy(name) for env in self.envs])


class _Each:
    def __init__(self, policies: Sequence["Policy"]) -> None:
        self._policies = policies

    def reset(self, seed: int | None = None) -> None:
        for number, policy in enumerate(self._policies):
            policy.reset(None if seed is None else seed + number)

    def __call__(self, observation: Any, info: Any = None) -> tuple[str, ...]:
        witnesses = [
            n for n in ("minute", "area_burned") if isinstance(info, Mapping) and n in info
        ]
        return tuple(
            policy(briefing, {name: info[name][number] for name in witnesses})
            for number, (policy, briefing) in enumerate(
                zip(self._policies, observation, strict=True)
            )
        )
