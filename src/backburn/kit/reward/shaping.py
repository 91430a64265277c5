"""Potential-based shaping: a denser reward with the same best policy."""

import dataclasses
import warnings
from collections.abc import Callable
from typing import Any

import gymnasium as gym

from backburn.kit.core.arguments import share
from backburn.kit.errors import InputError, InputWarning
from backburn.kit.reward.batches import AlsoForBatches
from backburn.kit.reward.ledger import as_number
from backburn.kit.reward.spec import Component, declared_spec


class PotentialShaping(AlsoForBatches, gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Adds `discount * potential(next observation) - potential(observation)` to the reward.

    A terminal state has potential 0, as it has value 0. A truncated one keeps its potential, since
    the learner bootstraps from it. `discount` must be the learner's; by default it is that of the
    environment's `reward_spec`. The term is the component `name`.
    """

    def __init__(
        self,
        env: gym.Env,
        potential: Callable[[Any], float],
        discount: float | None = None,
        name: str = "shaping",
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self, potential=potential, discount=discount, name=name, _disable_deepcopy=True
        )
        gym.Wrapper.__init__(self, env)
        if not callable(potential):
            raise InputError("PotentialShaping: potential: must be a function of the observation")
        spec = declared_spec(env)
        if discount is None and spec is None:
            raise InputError("PotentialShaping: discount: give the one that the learner uses")
        given = spec.discount if spec and discount is None else discount
        self.discount = share("PotentialShaping: discount", given)
        self.potential, self.name = potential, name
        self._previous: float | None = None
        if spec:
            if spec.discount != self.discount:
                warnings.warn(
                    f"PotentialShaping: discount is {self.discount}, but the reward's is "
                    f"{spec.discount}; the best policy is kept only under {self.discount}",
                    InputWarning,
                    stacklevel=2,
                )
            term = Component(name, description="potential-based shaping")
            self.reward_spec = dataclasses.replace(spec, components=(*spec.components, term))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._previous = self._potential_of(observation)
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._previous is None:
            raise gym.error.ResetNeeded("call reset before step")
        observation, reward, terminated, truncated, info = self.env.step(action)
        potential = 0.0 if terminated else self._potential_of(observation)
        shaping = self.discount * potential - self._previous
        self._previous = potential
        paid = info.get("reward_components") or {"task": float(reward)}
        if self.name in paid:
            raise InputError(f"PotentialShaping: name: the reward already has {self.name!r}")
        info = {**info, "reward_components": {**paid, self.name: shaping}}
        return observation, float(reward) + shaping, terminated, truncated, info

    def _potential_of(self, observation: Any) -> float:
        return as_number(self.potential(observation), "PotentialShaping: potential")
