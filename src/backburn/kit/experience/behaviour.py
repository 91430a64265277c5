"""The chance of each action under a policy, with or without exploration."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit import policy as policies
from backburn.kit.core.actions import read_mask
from backburn.kit.core.episodes import Policy
from backburn.kit.core.failure import RunError
from backburn.kit.core.spaces import NO_BOUND, is_continuous
from backburn.kit.errors import InputError, quote
from backburn.kit.network import Network
from backburn.kit.policy import as_policy


def open_policy(source: Any, env: Any) -> Policy:
    """A policy from its name or itself. A log will do for `env`, unless it is named."""
    if not isinstance(source, str):
        return as_policy(source, env)
    if source == "random" and isinstance(env.action_space, spaces.Discrete):
        return _Uniform(env)
    if not isinstance(env, gym.Env):
        raise InputError(f"policy {source!r}: a name needs an environment; give the policy itself")
    return policies.open_policy(source, env)


def states_chances(policy: Any) -> bool:
    """Whether `chances` is the whole truth, rather than the action that came up this time."""
    return callable(getattr(_author(policy), "probabilities", None))


def chances(policy: Any, space: Any, observation: Any, info: dict[str, Any]) -> np.ndarray:
    """What a policy states for a Discrete space, or else certainty of the action that it takes."""
    author = _author(policy)
    # A network acts on its likeliest action, here as in `backburn eval`.
    if isinstance(author, Network) or not states_chances(author):
        return certain(space, policy(observation, info))
    stated = np.asarray(author.probabilities(observation, info), float)
    if stated.shape != (space.n,) or not (stated.min() >= 0 and abs(stated.sum() - 1) < 1e-4):
        raise InputError(
            f"policy: probabilities: must be {space.n} numbers of 0 or more that sum to 1, "
            f"not {quote(stated.tolist())}"
        )
    return stated / stated.sum()


def certain(space: Any, action: Any) -> np.ndarray:
    flags = np.arange(space.start, space.start + space.n) == _scalar(action)
    if not flags.any():
        raise RunError(f"the action {quote(action)} is outside the action space, {space}")
    return flags.astype(float)


def explored(stated: np.ndarray, mask: np.ndarray | None, explore: float) -> np.ndarray:
    """With chance `explore`, any legal action instead."""
    legal = np.ones(len(stated)) if mask is None else mask
    return (1 - explore) * stated + explore * legal / legal.sum()


def draw(probabilities: np.ndarray, rng: np.random.Generator) -> int:
    totals = probabilities.cumsum()
    return int(totals.searchsorted(rng.random() * totals[-1], side="right"))


def jitter(
    action: Any, low: np.ndarray, high: np.ndarray, explore: float, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """A uniform draw within `explore` of each axis's range of `action`, and its density."""
    low, high = np.asarray(low, float), np.asarray(high, float)
    centre = np.clip(np.reshape(action, low.shape), low, high)
    reach = explore * (high - low)
    least, most = np.maximum(centre - reach, low), np.minimum(centre + reach, high)
    widths = np.ravel(most - least)
    density = float(np.prod(1 / widths[widths > 0])) if explore else np.nan
    return np.asarray(least + rng.random(low.shape) * (most - least)), density


def require_explorable(space: Any) -> None:
    bounded = is_continuous(space) and np.abs([space.low, space.high]).max() < NO_BOUND
    if not (bounded or isinstance(space, spaces.Discrete)):
        raise InputError(f"explore: needs Discrete actions or a bounded Box, not {quote(space)}")


def generator(seed: int | None, purpose: int) -> np.random.Generator:
    """Numbers of their own: a generator with the episode's very seed would echo the world's."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(7, purpose)))


def _author(policy: Any) -> Any:
    while hasattr(policy, "source") and hasattr(policy, "choose"):  # as `as_policy` wraps it
        policy = policy.source
    return policy


def _scalar(action: Any) -> Any:
    value = np.asarray(action)
    return value.item() if value.size == 1 and value.dtype.kind in "iufb" else np.nan


class _Uniform:
    def __init__(self, env: gym.Env) -> None:
        self.env, self.space = env, env.action_space
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self.rng = np.random.default_rng(seed)

    def probabilities(self, observation: Any, info: dict[str, Any]) -> np.ndarray:
        mask = read_mask(self.env, observation, info)
        return explored(np.zeros(spaces.flatdim(self.space)), mask, 1.0)

    def __call__(self, observation: Any, info: dict[str, Any]) -> int:
        first = getattr(self.space, "start", 0)
        return int(first) + draw(self.probabilities(observation, info), self.rng)
