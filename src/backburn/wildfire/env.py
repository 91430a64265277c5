"""The wildfire as a Gymnasium environment."""

import logging
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from backburn.kit.errors import InputError, did_you_mean
from backburn.wildfire.policies import POLICY_NAMES, make_policy
from backburn.wildfire.task.actions import ACTION_NAMES
from backburn.wildfire.task.incidents import REVISION, Incidents, difficulty_of
from backburn.wildfire.task.planes import PLANE_NAMES
from backburn.wildfire.task.score import Score, judge
from backburn.wildfire.task.state import COMPONENTS, EVENTS

if TYPE_CHECKING:
    from backburn.kit.policy import Policy
    from backburn.wildfire.view.window import Viewer

METADATA: dict[str, Any] = {"render_modes": ["human", "rgb_array", "ansi"], "render_fps": 15}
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


class Described:
    """What the single and the vector environment both say of themselves."""

    revision = REVISION
    action_names = ACTION_NAMES
    plane_names = PLANE_NAMES
    # They change neither the world nor the score.
    view_arguments = ("actions", "observation", "shaping", "wait_minutes")

    def _open(
        self, count: int, threads: int, render_mode: str | None, arguments: Mapping[str, Any]
    ) -> None:
        modes = METADATA["render_modes"]
        if render_mode is not None and render_mode not in modes:
            hint = did_you_mean(render_mode, modes)
            raise InputError(f"render_mode: {render_mode!r} is unknown; {hint}")
        self.render_mode = render_mode
        self._viewer: Viewer | None = None
        self._incidents = incidents = Incidents(count, threads, arguments)
        self.feature_names, self.unit_names = incidents.feature_names, incidents.unit_names
        self.reward_spec, self.assets = incidents.reward_spec, incidents.assets
        if incidents.landscape is not None and incidents.chosen:
            logging.getLogger("backburn.chosen").warning(
                "backburn: not given, so chosen by each episode's seed: %s.",
                ", ".join(incidents.chosen),
            )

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


class WildfireEnv(Described, gym.Env):
    """Command the response to one wildfire, a minute at a time.

    Observation: `map` (uint8 planes, named in `plane_names`) and `features` (`feature_names`).
    Action: one order or "wait"; `action_masks()` says which can be given.
    Reward: the components of `reward_spec`. `score()` judges the episode.
    Ending: terminated when the fire is contained or out; truncated at the time limit.
    """

    metadata = METADATA
    policy_names = POLICY_NAMES
    _before_advance: Callable[[Incidents], None] | None = None  # a replay notes each order here

    def __init__(self, *, render_mode: str | None = None, **arguments: Any) -> None:
        self._open(1, 1, render_mode, arguments)
        self.action_space = self._incidents.action_space()
        self.observation_space = self._incidents.observation_space()
        self._difficulty = 1.0
        self._started = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """`options={"difficulty": 0..1}` lasts until it is given again, or a seed is."""
        self._difficulty = difficulty_of(options, self._difficulty if seed is None else 1.0)
        super().reset(seed=seed)
        self._incidents.order_reset(0, self.np_random, self._difficulty)
        self._started = True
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
        return judge(self._incidents, 0)

    @property
    def training_defaults(self) -> dict[str, Any]:
        """For `backburn train`; docs/learning.md gives the reasons."""
        recalls = [n for n, name in enumerate(ACTION_NAMES) if name.endswith("recall")]
        return {**_TRAINING, "rare_actions": [] if self._incidents.grid else recalls}

    def make_policy(self, name: str) -> "Policy":
        """One of `policy_names`, to call as `policy(observation, info)`."""
        return make_policy(name, self._incidents)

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
                if 0 <= operator.index(action) < len(ACTION_NAMES):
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
            "events": dict(zip(EVENTS, events.tolist(), strict=False)),
            "is_success": success,
            "minute": minute,
            "area_burned": area,
            "structures_lost": lost,
            "cost": cost,
        }
        return incidents.observation(0), reward, terminated, truncated, info
