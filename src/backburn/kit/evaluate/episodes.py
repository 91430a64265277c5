"""Playing evaluation episodes."""

import inspect
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.actions import MaskError, allows, fit_mask, given_mask, mask_method
from backburn.kit.evaluate.failure import CannotResumeError, RunError, blame
from backburn.kit.evaluate.legality import action_reader
from backburn.kit.evaluate.seeds import policy_seed
from backburn.kit.evaluate.target import Target, name_of, open_policy
from backburn.kit.evaluate.usage import Usage
from backburn.kit.policy import Policy
from backburn.kit.seeding import seed_globals

Played = tuple[list[dict[str, Any]], Usage]


@dataclass(frozen=True)
class Match:
    """A policy against an environment. Call it with seeds to play them."""

    target: Target
    policy: Any
    max_steps: int

    @property
    def policy_name(self) -> str:
        return name_of(self.policy)

    def __call__(self, seeds: Sequence[int]) -> Played:
        """Each call starts afresh, so nothing depends on what else its worker has played."""
        usage = Usage()
        with self.target.opened() as env:
            return [*map(self.player(env, usage), seeds)], usage

    def player(self, env: gym.Env, usage: Usage) -> Callable[[int], dict[str, Any]]:
        policy = open_policy(self.policy, env)
        return lambda seed: self.play(env, policy, seed, usage)[0]

    def play(
        self, env: gym.Env, policy: Policy, seed: int, usage: Usage
    ) -> tuple[dict[str, Any], Any, dict[str, Any]]:
        """The episode's record, its last observation and its last `info`."""
        space, masks = env.action_space, mask_method(env)
        read = action_reader(space)
        components: dict[str, float] = defaultdict(float)
        actions: list[Any] = []
        total, masked, ending = 0.0, 0, "stopped"
        culprit, doing, step = self.target.name, "reset", 0
        names = self.target.name, self.policy_name
        try:
            seed_globals(policy_seed(policy_seed(seed)))
            observation, info = env.reset(seed=seed)
            culprit, doing = names[1], "resetting the policy"
            policy.reset(policy_seed(seed))
            while step < self.max_steps:
                step += 1
                culprit, doing = names[1], "the policy"
                action = read(policy(observation, info))
                actions.append(action)
                culprit, doing = names[0], "step"
                masked += _is_masked(space, given_mask(observation, info, masks), action)
                observation, reward, terminated, truncated, info = env.step(action)
                total += float(reward if isinstance(reward, Real) else np.asarray(reward).sum())
                if not math.isfinite(total):
                    raise RunError(f"the reward was {reward}")
                _add(components, info.get("reward_components"))
                if terminated or truncated:
                    ending = "terminated" if terminated else "truncated"
                    break
            doing = "score()"
            judged = judge(env) or {"score": total}
        except CannotResumeError:
            raise
        except (Exception, SystemExit) as error:
            when = f"on seed {seed}{f' at step {step}' if step else ''}"
            what = when if isinstance(error, RunError) else f"{when}, {doing}"
            raise blame(culprit, what, error) from error
        usage.note(env, actions)
        success = info.get("is_success")
        record = {
            "seed": seed,
            **judged,
            "return": total,
            "steps": step,
            "ending": ending,
            "is_success": bool(success) if isinstance(success, Real | np.bool_) else None,
            "masked_actions": masked,
            "reward_components": {str(k): v for k, v in components.items() if math.isfinite(v)},
        }
        return record, observation, info


def has_score(env: gym.Env) -> bool:
    """Whether it has a method `score()`. In many games, `score` is a counter."""
    try:
        inspect.signature(getattr(env.unwrapped, "score", None)).bind()  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return False
    return True


def judge(env: gym.Env) -> dict[str, float] | None:
    if not has_score(env):
        return None
    verdict = env.unwrapped.score()  # type: ignore[attr-defined]
    if isinstance(verdict, Real) or not hasattr(verdict, "denominator"):  # an int has one too
        parts = {"score": getattr(verdict, "score", verdict)}
    else:
        parts = {name: getattr(verdict, name) for name in ("score", "numerator", "denominator")}
    is_finite = all(isinstance(part, Real) and math.isfinite(part) for part in parts.values())
    if not is_finite or parts.get("denominator", 1) <= 0:
        raise RunError(f"score() gave {verdict!r:.80}, not finite numbers over a positive one")
    return {name: float(part) for name, part in parts.items()}


def _add(sums: dict[str, float], terms: Any) -> None:
    if type(terms) is dict or isinstance(terms, Mapping):
        for name, value in terms.items():
            if type(value) is float or isinstance(value, Real):
                sums[name] += float(value)


def _is_masked(space: Any, mask: Any, action: Any) -> bool:
    if mask is None:
        return False
    if type(action) is int and getattr(mask, "shape", None) == (space.n,):  # the usual case, fast
        return not mask[action - space.start]
    try:
        return not allows(space, fit_mask(space, mask), action)
    except MaskError:
        return False
