"""Giving any environment a reward of named components."""

import copy
from typing import Any

import gymnasium as gym

from backburn.kit.reward.batches import AlsoForBatches
from backburn.kit.reward.ledger import Ledger
from backburn.kit.reward.spec import RewardSpec, Transition


class ComposedReward(AlsoForBatches, gym.Wrapper, gym.utils.RecordConstructorArgs):
    """Pays what `spec` says in place of the environment's reward.

    Each term goes in `info["reward_components"]`, and they sum to the reward.
    """

    def __init__(self, env: gym.Env, spec: RewardSpec) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, spec=spec, _disable_deepcopy=True)
        gym.Wrapper.__init__(self, env)
        self._ledger = Ledger(spec)
        self._observation: Any = None
        self.reward_spec = spec

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._ledger = Ledger(self.reward_spec)
        self._observation = copy.deepcopy(observation)  # many environments reuse one buffer
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        transition = Transition(
            observation=self._observation,
            action=action,
            next_observation=observation,
            reward=float(reward),
            terminated=terminated,
            truncated=truncated,
            info=info,
        )
        paid = self._ledger.pay(transition)
        self._observation = copy.deepcopy(observation)
        info = {**info, "reward_components": paid}
        return observation, sum(paid.values()), terminated, truncated, info
