"""Logged episodes, in memory."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.core.environment import declared_names
from backburn.kit.core.spaces import Keys, nested
from backburn.kit.errors import InputError, label
from backburn.kit.reward.spec import declared_spec


@dataclass(frozen=True, eq=False)
class Episode:
    """T decisions. `observations` and `masks` have one more row, for the end."""

    observations: Any  # arrays, nested like the space
    actions: Any
    rewards: np.ndarray
    terminated: bool  # or else it was cut short
    probability: np.ndarray  # of the action taken, or its density; NaN if unknown
    probabilities: np.ndarray | None = None  # of every action of a Discrete space
    masks: np.ndarray | None = None
    components: Mapping[str, np.ndarray] = field(default_factory=dict)
    seed: int | None = None
    closed: bool = True  # False if the last observation was not logged, and repeats the one before

    def __len__(self) -> int:
        return len(self.rewards)

    def without_probabilities(self) -> "Episode":
        return dataclasses.replace(self, probability=np.full(len(self), np.nan), probabilities=None)


@dataclass(frozen=True, eq=False)
class Log:
    """Episodes of one environment. Slice it, or add two together, to get another."""

    observation_space: spaces.Space
    action_space: spaces.Space
    episodes: Sequence[Episode] = field(repr=False)
    about: Mapping[str, Any] = field(default_factory=dict, repr=False)  # JSON

    @classmethod
    def of(cls, env: gym.Env, episodes: Sequence[Episode]) -> "Log":
        about: dict[str, Any] = declared_names(env)
        if spec := declared_spec(env):
            about["weights"] = {component.name: component.weight for component in spec.components}
        return cls(env.observation_space, env.action_space, list(episodes), about)

    def __len__(self) -> int:
        return len(self.episodes)

    def __getitem__(self, part: slice) -> "Log":
        if not isinstance(part, slice):
            raise TypeError("a log takes a slice; one episode is log.episodes[i]")
        return dataclasses.replace(self, episodes=self.episodes[part])

    def __add__(self, other: "Log") -> "Log":
        self.require_spaces(other)
        return dataclasses.replace(self, episodes=[*self.episodes, *other.episodes])

    @property
    def returns(self) -> np.ndarray:
        """Each episode's undiscounted return."""
        return np.array([episode.rewards.sum() for episode in self.episodes])

    @property
    def measures(self) -> list[dict[str, float]]:
        """Each episode's total of each reward component, before the environment's weighting."""
        return [
            {name: float(paid.sum()) for name, paid in unweighted(self, episode).items()}
            for episode in self.episodes
        ]

    def require_spaces(self, other: Any, where: str = "log") -> None:
        """Refuse an environment, or another log, whose observations or actions differ."""
        for kind in ("observation_space", "action_space"):
            if _outline(getattr(self, kind)) != _outline(getattr(other, kind)):
                raise InputError(
                    f"{where}: {kind}: logged for {label(getattr(self, kind))[:200]}, "
                    f"not {label(getattr(other, kind))[:200]}"
                )


def unweighted(log: Log, episode: Episode) -> dict[str, np.ndarray]:
    weights = log.about.get("weights", {})
    return {name: paid / (weights.get(name) or 1) for name, paid in episode.components.items()}


def action_names(log: Log) -> list[str]:
    """A name for each action of a Discrete space."""
    space: Any = log.action_space
    return _names(log.about.get("action_names"), [str(space.start + i) for i in range(space.n)])


def feature_names(log: Log, count: int) -> list[str]:
    return _names(log.about.get("feature_names"), [f"observation_{i}" for i in range(count)])


def _names(given: Any, numbered: list[str]) -> list[str]:
    names = [label(name) for name in given or ()]
    return names if len(set(names)) == len(names) == len(numbered) else numbered


def _outline(space: Any) -> Any:
    def sizes(_: Keys, leaf: Any) -> Any:
        counts = (np.ravel(getattr(leaf, name, 0)).tolist() for name in ("n", "nvec", "start"))
        return leaf.shape, *counts

    return nested(space, sizes)
