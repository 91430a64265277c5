"""Playing evaluation episodes."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium as gym

from backburn.kit.core.actions import (
    MaskError,
    allows,
    fit_mask,
    given_mask,
    mask_method,
)
from backburn.kit.core.environment import EnvFactory, judge, name_of
from backburn.kit.core.episodes import Episode, Policy
from backburn.kit.core.failure import FAILURES, RunError, blame, blaming
from backburn.kit.evaluate.usage import Usage
from backburn.kit.policy import open_policy

Played = tuple[list[dict[str, Any]], Usage]


@dataclass(frozen=True)
class Match:
    """A policy against an environment. Call it with seeds to play them."""

    factory: EnvFactory
    policy: Any
    max_steps: int

    @property
    def policy_name(self) -> str:
        return name_of(self.policy)

    def __call__(self, seeds: Sequence[int]) -> Played:
        """Each call starts afresh, so nothing depends on what else its worker has played."""
        usage = Usage()
        with self.factory.opened() as env:
            return [*map(self.player(env, usage), seeds)], usage

    def player(self, env: gym.Env, usage: Usage) -> Callable[[int], dict[str, Any]]:
        policy = open_policy(self.policy, env)
        return lambda seed: self.play(env, policy, seed, usage)[0]

    def play(
        self, env: gym.Env, policy: Policy, seed: int, usage: Usage
    ) -> tuple[dict[str, Any], Episode]:
        """The episode's record, and its last state."""
        name, masks = self.factory.name, mask_method(env)
        components: dict[str, float] = defaultdict(float)
        actions, masked, episode = [], 0, Episode(env, seed, name)
        with blaming(f"on seed {seed}, action_masks()", name):
            for action in episode.decisions(policy, self.policy_name, self.max_steps):
                mask = given_mask(episode.observation, episode.info, masks)
                masked += _is_masked(env.action_space, mask, action)
                actions.append(action)
                episode.take(action)
                if not math.isfinite(episode.total):
                    when = f"on seed {seed} at step {episode.length}"
                    raise RunError(f"{name}: {when}: the reward was {episode.given_reward}")
                for term, value in episode.components.items():
                    components[term] += value
        try:
            judged = judge(env) or {"score": episode.total}
        except FAILURES as error:
            raise blame(name, f"on seed {seed}, score()", error) from error
        usage.note(env, actions)
        record = {
            "seed": seed,
            **judged,
            "return": episode.total,
            "steps": episode.length,
            "ending": episode.ending,
            "is_success": episode.success,
            "masked_actions": masked,
            "reward_components": {k: v for k, v in components.items() if math.isfinite(v)},
        }
        return record, episode


def _is_masked(space: Any, mask: Any, action: Any) -> bool:
    if mask is None:
        return False
    if type(action) is int and getattr(mask, "shape", None) == (space.n,):  # the usual case, fast
        return not mask[action - space.start]
    try:
        return not allows(space, fit_mask(space, mask), action)
    except MaskError:
        return False
