"""The wildfire as a Gymnasium environment."""

import copy
import logging
import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorEnv

from backburn.kit.errors import InputError, did_you_mean
from backburn.kit.reward import RewardSpec
from backburn.wildfire.policies import POLICY_NAMES, make_policy
from backburn.wildfire.task.command.vector import FACTS
from backburn.wildfire.task.incidents import REVISION, Incidents, SavedState, difficulty_of
from backburn.wildfire.task.score import Judge, Score, as_reward
from backburn.wildfire.task.state import COMPONENTS
from backburn.wildfire.task.task import Task
from backburn.wildfire.task.truth import TrueState, true_state

if TYPE_CHECKING:
    from backburn.kit.core.episodes import Policy
    from backburn.wildfire.view.window import Viewer

METADATA: dict[str, Any] = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 15}
_ONLY = slice(1)
_UNSEEDED = ("idle", "blind", "doctrine", "learned")
_BATCH_BYTES = 1 << 26
_TRAINING = {
    "arguments": {"observation": "features", "wait_minutes": 8},
    "steps": 3_000_000,
    "envs": 256,
    "rollout": 32,
    "batch": 1024,
    "epochs": 2,
    "widths": (128, 128),
    "activation": "relu",
    "bootstrap": False,
    "curriculum": 0.1,
    "easiest": 0.5,
}
_RATING = {
    "arguments": {"observation": "features", "wait_minutes": 60},
    "steps": 2_000_000,
    "rows": FACTS,
    "learning_rate": 3e-3,
    "clock": "minute",
    "bootstrap": False,
    "normalise_observations": False,
    "threads": 2,
}
# Overruns are too rare to learn from, and futile orders too cheap, so their signs are charged for.
_SHARES_OF_AN_OVERRUN = {"overstay": 1 / 300, "in_danger": 1 / 1500}
_DOLLARS_A_REPORT = dict.fromkeys(("too_hot", "no_work", "cut_off"), 1200.0)


@cache  # once, as a server or a trainer makes many copies
def _mention_chosen(names: str) -> None:
    logging.getLogger("backburn.chosen").warning(
        "backburn: not given, so chosen by each episode's seed: %s.", names
    )


class Declared:
    """What every wildfire says of itself, in any view, alone or in a batch."""

    revision = REVISION
    policy_names = POLICY_NAMES
    # They change neither the world nor the score.
    view_arguments = ("actions", "observation", "shaping", "wait_minutes", "reward", "judge")
    _incidents: Incidents

    @property
    def task(self) -> Task:
        """With every change that the arguments and the scenario made."""
        return self._incidents.task

    @task.setter
    def task(self, _: object) -> None:
        raise AttributeError("task: it is fixed; make a new environment with task=")

    @property
    def reward_spec(self) -> RewardSpec:
        return self._incidents.reward_spec

    @reward_spec.setter
    def reward_spec(self, _: object) -> None:
        raise AttributeError(
            "reward_spec: it follows from the task; make a new environment with "
            'task={"weights": ...}, or wrap this one in ComposedReward'
        )

    @property
    def assets(self) -> tuple[Path, ...]:
        return self._incidents.assets

    @property
    def unit_names(self) -> tuple[str, ...]:
        return self._incidents.unit_names


class Native(Declared):
    """What the single and the vector environment share."""

    _viewer: "Viewer | None" = None  # Gymnasium 1.0 closes even a batch that was never made

    def _open(
        self, count: int, threads: int, render_mode: str | None, arguments: Mapping[str, Any]
    ) -> None:
        modes = METADATA["render_modes"]
        if render_mode is not None and render_mode not in modes:
            hint = did_you_mean(render_mode, modes)
            raise InputError(f"render_mode: {render_mode!r} is unknown; {hint}")
        self.render_mode = render_mode
        self._incidents = incidents = Incidents(count, threads, arguments)
        self._judge = Judge(incidents)
        self.action_names, self.feature_names = incidents.action_names, incidents.feature_names
        self.plane_names = incidents.task.planes
        if incidents.landscape is not None and incidents.chosen:
            _mention_chosen(", ".join(incidents.chosen))

    def _draw(self, world: int) -> Any:
        from backburn.wildfire.view import render  # Pillow is slow to import

        if self.render_mode == "human":
            self._viewer = self._viewer or render.viewer(METADATA["render_fps"])
            render.show(self._incidents, world, self._viewer)
        elif self.render_mode is not None:
            return render.draw(self._incidents, world, self.render_mode)
        return None

    def _close_window(self) -> None:
        if self._viewer is not None:
            self._viewer.close()
        self._viewer = None


class WildfireEnv(Native, gym.Env):
    """Command the response to one wildfire, a minute at a time.

    Observation: `map` (uint8 planes, named in `plane_names`) and `features` (`feature_names`).
    Action: one order or "wait"; `action_masks()` says which can be given.
    Reward: the components of `reward_spec`. `score()` judges the episode.
    Ending: terminated when the fire is contained or out; truncated at the time limit.
    """

    metadata = METADATA
    _before_advance: Callable[[Incidents], None] | None = None  # a replay notes each order here

    def __init__(self, *, render_mode: str | None = None, **arguments: Any) -> None:
        self._open(1, 1, render_mode, arguments)
        self.action_space = self._incidents.action_space()
        self.observation_space = self._incidents.observation_space()
        self._difficulty = 1.0
        self._started = self._over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """`options={"difficulty": 0..1}` lasts until it is given again, or a seed is."""
        self._difficulty = difficulty_of(options, self._difficulty if seed is None else 1.0)
        super().reset(seed=seed)
        self._incidents.order_reset(0, self.np_random, self._difficulty)
        self._started, self._over = True, False
        observation, _, _, _, info = self._advance()
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._require_reset()
        self._incidents.memory.own["action"][0] = self._checked(action)
        return self._advance()

    def action_masks(self) -> Any:
        """int8, 1 where an action is legal. In the grid view, a tuple with one mask an axis."""
        self._require_reset()
        return self._incidents.masks(0)

    def score(self) -> Score:
        """Judge the episode against its twin, as if no more orders came. It changes nothing."""
        self._require_reset()
        return self._judge.scores([0])[0]

    def true_state(self) -> TrueState:
        """The incident as it is, in named arrays. It holds nothing of the future."""
        self._require_reset()
        return true_state(self._incidents, 0)

    def clone_state(self) -> SavedState:
        self._require_reset()
        return self._incidents.save(0)

    def restore_state(
        self, state: SavedState, *, future_seed: int | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Go back to a cloned state, and return its observation and info.

        With `future_seed`, the weather and embers to come are drawn anew round the forecast.
        """
        self._incidents.restore(_ONLY, state, future_seed)
        self._started, self._over = True, self._incidents.is_over(0)
        observation, _, _, _, info = self._report()
        return observation, info

    @property
    def training_defaults(self) -> dict[str, Any]:
        """For `backburn train`; docs/guide/train.md gives the reasons."""
        if self.task.decisions:
            grid = {**_TRAINING, "arguments": {"observation": "features"}}
            return grid if self._incidents.grid else {**_RATING, "charges": self._charges()}
        recalls = [n for n, name in enumerate(self.action_names) if name.endswith("recall")]
        return {**_TRAINING, "rare_actions": [] if self._incidents.grid else recalls}

    def _charges(self) -> dict[str, float]:
        overrun = self.task.overrun_dollars
        dollars = {name: share * overrun for name, share in _SHARES_OF_AN_OVERRUN.items()}
        unit = self._incidents.memory.shared["rules"]["map_dollars"].item()
        return {event: price / unit for event, price in (dollars | _DOLLARS_A_REPORT).items()}

    def make_policy(self, name: str) -> "Policy":
        """One of `policy_names`, to call as `policy(observation, info)`."""
        return make_policy(name, self._incidents)

    def batch_for(self, policy: str, episodes: int, threads: int) -> VectorEnv | None:
        """For `backburn eval`: a batch in which a policy that needs no seed plays as here."""
        spec, own = self.spec, self._incidents.memory.own
        if (
            policy not in _UNSEEDED
            or self._incidents.grid
            or not (spec and spec.vector_entry_point)
        ):
            return None
        most = np.clip(_BATCH_BYTES // sum(array.nbytes for array in own.values()), threads, 256)
        count = math.ceil(episodes / math.ceil(episodes / most))
        unseen = {"observation": "features", "render_mode": None}
        arguments = {**spec.kwargs, **unseen, "autoreset_mode": "Disabled", "threads": threads}
        return gym.make_vec(spec.id, count, "vector_entry_point", **arguments)

    def render(self) -> Any:
        self._require_reset()
        return self._draw(0)

    def close(self) -> None:
        self._close_window()

    def _require_reset(self) -> None:
        if not self._started:
            raise gym.error.ResetNeeded("call reset() first")

    def _checked(self, action: Any) -> Any:
        space: Any = self.action_space
        with suppress(TypeError, ValueError):
            if not self._incidents.grid:
                if 0 <= operator.index(action) < len(self.action_names):
                    return action
            else:
                order = np.asarray(action)
                whole = order.dtype.kind in "iu" and order.shape == (4,)
                if whole and (order.astype(np.uint64) < space.nvec).all():
                    return order
        raise InputError(f"action: {action!r} is outside the action space, {space}")

    def _advance(self) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        incidents = self._incidents
        if self._before_advance is not None:
            self._before_advance(incidents)
        incidents.advance()
        if self.render_mode == "human":
            self._draw(0)
        return self._report()

    def _cut_short(self) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """End the episode here, as a step that pays only what an ending does."""
        self._incidents.memory.own["outcome"]["truncated"] = True
        self._incidents.advance()
        return self._report()

    def _unseen_copy(self) -> "WildfireEnv":
        """The incident as it is now, to play on with no window, log or judging. It shares land."""
        other = copy.copy(self)
        other._incidents = incidents = self._incidents.alone(0)
        other._judge, incidents.judges = Judge(incidents), False
        other.render_mode = other._viewer = other._before_advance = None
        return other

    def _report(self) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        incidents = self._incidents
        (
            reward,
            terminated,
            truncated,
            success,
            minute,
            area,
            lost,
            cost,
            _,
            components,
            events,
        ) = incidents.memory.own["outcome"].item(0)
        info = {
            "action_mask": incidents.masks(0),
            "reward_components": dict(zip(COMPONENTS, components.tolist(), strict=False)),
            "events": dict(zip(incidents.event_names, events.tolist(), strict=False)),
            "is_success": success,
            "minute": minute,
            "area_burned": area,
            "structures_lost": lost,
            "cost": cost,
        }
        if incidents.judges:
            was_over, self._over = self._over, terminated or truncated
            if self._over:
                info |= self.score().as_info()
            if incidents.pays_score:
                reward = float(as_reward(info["score"])) if self._over and not was_over else 0.0
                info["reward_components"] = {"score": reward}
        return incidents.observation(0), reward, terminated, truncated, info
