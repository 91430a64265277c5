"""Exploration that stays near the incumbent."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.core.actions import read_mask
from backburn.kit.core.arguments import share, whole
from backburn.kit.core.spaces import is_continuous
from backburn.kit.errors import InputError, quote
from backburn.kit.experience import behaviour
from backburn.kit.experience.second_policy import WithSecondPolicy


class BoundedExploration(WithSecondPolicy, gym.utils.RecordConstructorArgs):
    """Lets the agent depart from `incumbent`, within a bound that holds whatever it proposes.

    Discrete: it has its way with chance `rate` at each decision, and at most `budget` actions of an
    episode differ from the incumbent's. Box: each axis stays within `radius` of the incumbent's.
    `explore` adds chance inside the bound, as it does in `record`.

    `info` gains `executed_action` and its `action_probability` (for a Box, its density), given
    what both policies proposed; and for Discrete actions, all the `action_probabilities`.
    """

    overrules = True

    def __init__(
        self,
        env: gym.Env,
        incumbent: Any,
        *,
        rate: float | None = None,
        budget: int | None = None,
        radius: Any = None,
        explore: float = 0.1,
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self,
            incumbent=incumbent,
            rate=rate,
            budget=budget,
            radius=radius,
            explore=explore,
            _disable_deepcopy=True,
        )
        WithSecondPolicy.__init__(self, env, incumbent)
        self._explore = share("explore", explore)
        self._rng, self._departures = behaviour.generator(None, 1), 0
        space = env.action_space
        if isinstance(space, spaces.Discrete):
            if radius is not None or (rate is None and budget is None):
                raise InputError("bound Discrete actions with rate, budget or both, and no radius")
            self._rate = 1.0 if rate is None else share("rate", rate)
            self._budget = np.inf if budget is None else whole("budget", budget, 0)
        elif is_continuous(space):
            if radius is None or rate is not None or budget is not None:
                raise InputError("bound a Box's actions with radius, and no rate or budget")
            self._radius = _radius(radius, space)
        else:
            raise InputError(f"action_space: must be Discrete or a float Box, not {quote(space)}")

    def _begin(self, seed: int | None) -> None:
        super()._begin(seed)
        self._departures = 0
        if seed is not None:
            self._rng = behaviour.generator(seed, 1)

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, info = self._seen()
        usual = self._policy(observation, info)
        if isinstance(self.action_space, spaces.Discrete):
            notes = self._choose(action, usual, read_mask(self.env, observation, info))
        else:
            notes = self._confine(action, usual)
        return self._run(notes["executed_action"], incumbent_action=usual, **notes)

    def _choose(self, action: Any, usual: Any, mask: np.ndarray | None) -> dict[str, Any]:
        space: Any = self.action_space
        kept, proposed = behaviour.certain(space, usual), behaviour.certain(space, action)
        if mask is not None and not proposed @ mask:
            proposed = kept
        rate = self._rate if self._departures < self._budget else 0.0
        probabilities = (1 - rate) * kept + rate * behaviour.explored(proposed, mask, self._explore)
        index = behaviour.draw(probabilities, self._rng)
        self._departures += not kept[index]
        return {
            "executed_action": int(space.start) + index,
            "action_probability": float(probabilities[index]),
            "action_probabilities": probabilities,
        }

    def _confine(self, action: Any, usual: Any) -> dict[str, Any]:
        space: Any = self.action_space
        usual = np.clip(np.asarray(usual, float).reshape(space.shape), space.low, space.high)
        low = np.maximum(usual - self._radius, space.low)
        high = np.minimum(usual + self._radius, space.high)
        proposed = np.asarray(action, float).reshape(space.shape)
        proposed = np.where(np.isnan(proposed), usual, proposed)
        drawn, density = behaviour.jitter(proposed, low, high, self._explore, self._rng)
        executed = drawn.astype(space.dtype)
        # Rounding to the space's type must not cross the bound.
        inward = np.nextafter(executed, usual.astype(space.dtype))
        executed = np.where(np.abs(executed - usual) > self._radius, inward, executed)
        return {"executed_action": executed, "action_probability": density}


def _radius(radius: Any, space: Any) -> np.ndarray:
    try:
        reach = np.broadcast_to(np.asarray(radius, float), space.shape)
        if (np.isfinite(reach) & (reach >= 0)).all():
            return reach
    except (TypeError, ValueError):
        pass
    raise InputError(f"radius: give a number of 0 or more, or one an axis, not {quote(radius)}")
