"""Many wildfires at once, in one call to the kernel."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from backburn.kit.errors import InputError
from backburn.wildfire import batch
from backburn.wildfire.env import METADATA, Native
from backburn.wildfire.policies import make_policy
from backburn.wildfire.task.incidents import SavedState, difficulty_of
from backburn.wildfire.task.masks import GridInfo
from backburn.wildfire.task.score import Score, as_reward
from backburn.wildfire.task.settings import whole_number
from backburn.wildfire.task.state import COMPONENTS, OUTCOME, REST
from backburn.wildfire.task.truth import TrueState, true_state

if TYPE_CHECKING:
    from backburn.kit.core.episodes import Policy

_ALL, _NONE = slice(None), np.zeros(0, np.intp)
_TOTALS = ("is_success", "minute", "area_burned", "structures_lost", "cost")
_OUTCOME = np.dtype((np.void, OUTCOME))


def _keys(names: tuple[str, ...]) -> tuple[tuple[str, ...], list[str]]:
    return names, [f"_{name}" for name in names]


_INFO, _COMPONENTS, _SCORE, _VERDICT, _FINAL = (
    _keys(names)
    for names in (
        (*_TOTALS, "action_mask", "reward_components", "events"),
        COMPONENTS,
        ("score",),
        ("score", "loss", "twin_loss"),
        ("final_obs", "final_info"),
    )
)


class WildfireVectorEnv(Native, VectorEnv):
    """Environment i equals a single one reset with `seed + i`, whatever the number of threads.

    By default, one that has ended is reset by the next step, which ignores its action.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        *,
        threads: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **arguments: Any,
    ) -> None:
        self.num_envs = whole_number("num_envs", num_envs, batch.MOST_ENVIRONMENTS)
        self._mode = batch.autoreset_mode_of(autoreset_mode)
        self._step_limit = batch.step_limit_of(max_episode_steps)
        self.metadata = self.metadata | {"autoreset_mode": self._mode}
        self._open(self.num_envs, whole_number("threads", threads, 1024), render_mode, arguments)
        self.single_action_space = self._incidents.action_space()
        self.single_observation_space = self._incidents.observation_space()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        space: Any = self.single_action_space
        self._action_limits = np.array(space.nvec if self._incidents.grid else [space.n], np.uint64)
        self._generators: list[Any] = [None] * self.num_envs
        self._difficulties = [1.0] * self.num_envs
        self._ended: np.ndarray | None = None  # and not yet reset
        self._restarted = _NONE  # by the last step
        self._everyone = np.ones(self.num_envs, bool)
        self._events = _keys(self._incidents.event_names)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """`options` may hold `difficulty`, and Gymnasium's `reset_mask`."""
        options = dict(options or {})
        chosen = np.asarray(options.pop("reset_mask", self._everyone))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"options: reset_mask: give an array of {self.num_envs} booleans")
        if not chosen.all():
            self._require_reset()
        seeds = self._seeds(seed)
        difficulty_of(options, 1.0)
        self._incidents.memory.own["command"]["kind"] = REST
        for world in np.flatnonzero(chosen).tolist():
            if seeds[world] is not None or self._generators[world] is None:
                self._generators[world], self._difficulties[world] = (
                    seeding.np_random(seeds[world])[0],
                    1.0,
                )
            self._difficulties[world] = difficulty_of(options, self._difficulties[world])
            self._order_reset(world)
        self._restarted = self._restarted[~chosen[self._restarted]]
        return self._look()

    def step(self, actions: Any) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        incidents, ended = self._incidents, self._require_reset()
        incidents.memory.own["action"][:] = self._checked(actions)
        self._restarted = ended if self._mode is AutoresetMode.NEXT_STEP else _NONE
        for world in self._restarted.tolist():
            self._order_reset(world)
        observation = incidents.advance_and_observe_all()
        if self._step_limit is not None:
            own = incidents.memory.own
            own["outcome"]["truncated"] |= own["episode"]["steps"] >= self._step_limit
        if self.render_mode == "human":
            self._draw(0)
        reward, terminated, truncated, info = self._report()
        over = terminated | truncated
        self._ended = over.nonzero()[0]
        if incidents.judges:
            ending = over.copy()
            ending[ended] = False  # without autoreset, these were judged when they ended
            reward = self._judge_endings(ending, reward, info)
        if self._mode is AutoresetMode.SAME_STEP and len(self._ended):
            info = self._restart(over, observation, info)
        return observation, reward, terminated, truncated, info

    def action_masks(self) -> Any:
        self._require_reset()
        return self._incidents.masks(_ALL)

    def score(self, index: int) -> Score:
        """Judge one environment's episode. Call it before the step that resets it."""
        self._require_reset()
        return self._judge.scores([batch.to_score(index, self.num_envs, self._restarted)])[0]

    def scores(self) -> list[Score]:
        """The same for every environment, and quicker than one by one."""
        self._require_reset()
        count = self.num_envs
        return self._judge.scores([batch.to_score(n, count, self._restarted) for n in range(count)])

    def true_state(self, index: int) -> TrueState:
        self._require_reset()
        return true_state(self._incidents, batch.member(index, self.num_envs))

    def clone_state(self, index: int) -> SavedState:
        self._require_reset()
        return self._incidents.save(batch.member(index, self.num_envs))

    def restore_state(
        self, state: SavedState, index: int | None = None, *, future_seed: int | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Put a state in one environment, or in all. Returns the batch's observation and info.

        Given to all, environment i takes `future_seed + i`.
        """
        self._require_reset()
        worlds = batch.members(index, self.num_envs)
        self._incidents.restore(slice(worlds.start, worlds.stop), state, future_seed)
        self._restarted = np.setdiff1d(self._restarted, worlds)
        self._incidents.memory.own["command"]["kind"] = REST
        return self._look()

    def make_policy(self, name: str) -> "Policy":
        """One of `policy_names`. It takes the batch's observation and info, and acts for all."""
        return make_policy(name, self._incidents, batched=True)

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
        if np.count_nonzero(outside):  # which is quicker than `any`
            world = int(outside.any(axis=1).argmax())
            raise InputError(
                f"actions: {np.asarray(actions)[world]} for environment {world} is outside the "
                f"action space, {self.single_action_space}"
            )
        return given

    def _order_reset(self, world: int) -> None:
        self._incidents.order_reset(world, self._generators[world], self._difficulties[world])

    def _look(self) -> tuple[Any, dict[str, Any]]:
        """Carry out the resets that are ordered. The other worlds must have been told to rest."""
        observation = self._incidents.advance_and_observe_all()
        if self.render_mode == "human":
            self._draw(0)
        _, terminated, truncated, info = self._report()
        self._ended = (terminated | truncated).nonzero()[0]
        return observation, info

    def _report(
        self, among: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        incidents = self._incidents
        outcome = incidents.memory.own["outcome"].view(np.uint8).copy().view(_OUTCOME)
        # Gymnasium pairs each key with a mask of the environments that have it.
        among = self._everyone.copy() if among is None else among
        info = _with_masks(_INFO, (outcome[name] for name in _TOTALS), among)
        info["action_mask"] = incidents.masks(_ALL)
        if incidents.pays_score:
            info["reward_components"] = _with_masks(_SCORE, [np.zeros(self.num_envs)], among)
        else:
            info["reward_components"] = _with_masks(_COMPONENTS, outcome["components"].T, among)
        info["events"] = _with_masks(self._events, outcome["events"].T, among)
        flags = outcome["terminated"].copy(), outcome["truncated"].copy()
        return outcome["reward"].copy(), *flags, GridInfo(info) if incidents.grid else info

    def _judge_endings(
        self, ending: np.ndarray, reward: np.ndarray, info: dict[str, Any]
    ) -> np.ndarray:
        """Add the scores to `info`. Returns the reward."""
        verdicts = np.zeros((3, self.num_envs))
        if worlds := ending.nonzero()[0].tolist():
            scores = self._judge.scores(worlds)
            verdicts[:, worlds] = np.transpose([list(each.as_info().values()) for each in scores])
            info |= _with_masks(_VERDICT, verdicts, ending)
        if not self._incidents.pays_score:
            return reward
        info["reward_components"]["score"] = as_reward(verdicts[0])
        return as_reward(verdicts[0])

    def _restart(self, over: np.ndarray, observation: Any, last: dict[str, Any]) -> dict[str, Any]:
        """Reset those that have ended, within their last step. Returns that step's info."""
        incidents, final_obs = self._incidents, np.full(self.num_envs, None)
        final_info = self._report(over)[3]
        self._restarted, self._ended = over.nonzero()[0], _NONE
        for world in self._restarted.tolist():
            final_obs[world] = incidents.observation(world)
            self._order_reset(world)
            incidents.advance_one(world)
            first = incidents.observation(world)
            for name in first if incidents.with_map else ():
                observation[name][world] = first[name]
            if not incidents.with_map:
                observation[world] = first
        if incidents.judges:
            final_info |= _with_masks(_VERDICT, (last[name] for name in _VERDICT[0]), over)
        if incidents.pays_score:
            final_info["reward_components"]["score"] = last["reward_components"]["score"]
        info = self._report()[3]
        info |= _with_masks(_FINAL, (final_obs, final_info), over)
        return info


def _with_masks(
    keys: tuple[tuple[str, ...], list[str]], values: Iterable[Any], mask: np.ndarray
) -> dict[str, Any]:
    names, masks = keys
    return dict(zip(names, values, strict=False), **dict.fromkeys(masks, mask))
