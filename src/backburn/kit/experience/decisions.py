"""A log's decisions laid end to end, as the arrays that fitting and estimating need."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from backburn.kit.core.seeds import policy_seed
from backburn.kit.core.spaces import row
from backburn.kit.errors import InputError, quote
from backburn.kit.experience import behaviour
from backburn.kit.experience.log import Log
from backburn.kit.network import layout


class Decisions:
    """Entry i of each array is one decision. Actions are Discrete, and counted from 0."""

    def __init__(self, log: Log, purpose: str) -> None:
        space = log.action_space
        if not isinstance(space, spaces.Discrete):
            raise InputError(f"action_space: {purpose} needs Discrete actions, not {quote(space)}")
        if not log.episodes:
            raise InputError("log: it has no episodes")
        self.log, self.choices = log, int(space.n)
        episodes = log.episodes
        self.lengths = np.array([len(episode) for episode in episodes])
        self.episode = np.repeat(np.arange(len(episodes)), self.lengths)
        self.time = np.concatenate([np.arange(length) for length in self.lengths])
        self.is_last = self.time == self.lengths[self.episode] - 1
        self.actions = np.concatenate([np.ravel(each.actions) for each in episodes]) - space.start
        self.rewards = np.concatenate([episode.rewards for episode in episodes])
        if not np.isfinite(self.rewards).all():
            number = self.episode[np.isfinite(self.rewards).argmin()]
            raise InputError(f"log: episode {number}: a reward is not a finite number")
        self.probability = np.concatenate([episode.probability for episode in episodes])
        # The rows of `all_features` and `all_masks` at each decision; the next row follows it.
        self.rows = np.arange(len(self.time)) + self.episode
        self.all_masks = np.concatenate(
            [
                np.ones((len(each) + 1, self.choices), bool) if each.masks is None else each.masks
                for each in episodes
            ]
        )
        self.masks = self.all_masks[self.rows]

    def __len__(self) -> int:
        return len(self.rewards)

    @cached_property
    def all_features(self) -> np.ndarray:
        space, observations = features_of(self.log)
        layout.describe(space, "observation_space")
        features = np.concatenate([layout.flatten(space, each) for each in observations])
        if not np.isfinite(features).all():
            raise InputError("log: an observation holds NaN or infinity")
        return features

    def taken(self, table: np.ndarray) -> np.ndarray:
        """From a row of values for each decision, that of the action taken."""
        return table[np.arange(len(self)), self.actions]

    def chances_of(self, policy: Any) -> np.ndarray:
        """What `policy` would have done at each decision, shown only the observation and mask."""
        policy, space = behaviour.open_policy(policy, self.log), self.log.action_space
        masks, chances = iter(self.masks.astype(np.int8)), []
        for number, episode in enumerate(self.log.episodes):
            # Its own chance must be unrelated to that of the policy which was logged.
            policy.reset(policy_seed(number) ^ 4)
            for step in range(len(episode)):
                observation, info = row(episode.observations, step), {"action_mask": next(masks)}
                chances.append(behaviour.chances(policy, space, observation, info))
        return np.array(chances)


def features_of(log: Log) -> tuple[spaces.Space, list[Any]]:
    """The space and each episode's observations: only `features`, if there is such a key."""
    space, observations = log.observation_space, [each.observations for each in log.episodes]
    if isinstance(space, spaces.Dict) and "features" in space.spaces:
        return space["features"], [each["features"] for each in observations]
    return space, observations


def standard_scale(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, or 1 where it never varies."""
    spread = features.std(axis=0, dtype=float)
    return features.mean(axis=0, dtype=float), np.where(spread > 1e-6, spread, 1.0)
