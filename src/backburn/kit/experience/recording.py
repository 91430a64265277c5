"""Playing episodes, and noting how likely each action was."""

import copy
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.core import episodes as core
from backburn.kit.core.actions import read_mask
from backburn.kit.core.arguments import share
from backburn.kit.core.episodes import Policy
from backburn.kit.core.seeds import (
    keeping_globals,
    policy_seed,
    seed_globals,
    training_seeds,
)
from backburn.kit.core.spaces import row, stack
from backburn.kit.experience import behaviour
from backburn.kit.experience.log import Episode, Log
from backburn.kit.experience.second_policy import second_policies


def record(
    env: gym.Env, policy: Any, *, episodes: int = 100, seed: int = 0, explore: float = 0.0
) -> Log:
    """Play episodes with the seeds from `seed` on. `policy` is a name, or the policy itself."""
    recorder = Recorder(env, policy, explore)
    with keeping_globals():
        played = [recorder.play(each) for each in training_seeds(seed, episodes)]
    if any(map(recorder.is_unrepeatable, played)):
        played = [episode.without_probabilities() for episode in played]
    return Log.of(env, played)


class Recorder:
    """With the `names` of the environment and the policy, a failure of either is blamed on it."""

    def __init__(
        self, env: gym.Env, policy: Any, explore: float, names: tuple[str, str] = ("", "")
    ) -> None:
        self._env_name, self._policy_name = names
        self.env, self.space = env, env.action_space
        self.policy: Policy = behaviour.open_policy(policy, env)
        self.explore = share("explore", explore)
        if self.explore:
            behaviour.require_explorable(self.space)
        is_discrete = isinstance(self.space, spaces.Discrete)
        self._watchers = second_policies(env)
        if any(watcher.overrules for watcher in self._watchers):
            self.basis = "wrapper"
        elif is_discrete and behaviour.states_chances(self.policy):
            self.basis = "stated"
        elif self.explore:
            self.basis = "explored"
        else:
            self.basis = "repeated" if is_discrete else "unknown"

    def is_unrepeatable(self, episode: Episode) -> bool:
        """Whether the policy has shown a chance of its own, which taints all of its episodes."""
        return self.basis == "repeated" and episode.probabilities is None

    def play(self, seed: int) -> Episode:
        episode = self.play_once(seed)
        if self.basis == "repeated" and not self._repeats(episode, seed):
            return episode.without_probabilities()
        return episode

    def play_once(self, seed: int) -> Episode:
        env, drawn = self.env, _Exploring(self.policy, self.env, self.explore, seed)
        episode = core.Episode(env, seed, self._env_name)
        # Many environments reuse one buffer.
        observations = [copy.deepcopy(episode.observation)]
        decisions, rewards, paid = [], [], []
        for action in episode.decisions(drawn, self._policy_name, core.STEP_CAP, leniently=True):
            decision = action, *drawn.chances
            episode.take(copy.deepcopy(action))
            if self.basis == "wrapper":
                info = episode.info
                probability = info.get("action_probability", np.nan)
                decision = info["executed_action"], probability, info.get("action_probabilities")
            observations.append(copy.deepcopy(episode.observation))
            decisions.append(copy.deepcopy(decision))
            rewards.append(episode.reward)
            paid.append(episode.components)
        actions, probability, probabilities = zip(*decisions, strict=True)
        names = dict.fromkeys(name for step in paid for name in step)
        return Episode(
            stack(env.observation_space, observations),
            stack(self.space, actions),
            np.array(rewards),
            episode.terminated,
            np.array(probability, float),
            None if probabilities[0] is None else np.array(probabilities),
            _stacked_masks([*drawn.masks, read_mask(env, episode.observation, episode.info)]),
            {name: np.array([step.get(name, 0.0) for step in paid]) for name in names},
            seed,
        )

    def answers_alike(self, episode: Episode, own_seed: int) -> bool:
        """Whether the policy decides the same from the episode's observations and masks alone."""
        self.policy.reset(own_seed)
        for step in range(len(episode)):
            before = row(episode.probabilities, step)
            mask = np.ones(len(before)) if episode.masks is None else episode.masks[step]
            seen = row(episode.observations, step), {"action_mask": mask.astype(np.int8)}
            try:
                again = behaviour.chances(self.policy, self.space, *seen)
            except Exception:  # it has just worked, so it misses the simulator or more of `info`
                return False
            if np.abs(again - before).max() > 1e-6:
                return False
        return True

    def _repeats(self, episode: Episode, seed: int) -> bool:
        """Whether the policy makes every decision again, under another seed of its own."""
        other_seed = policy_seed(seed) ^ 1
        if self.answers_alike(episode, other_seed):
            return True
        if self._watchers:  # they would count the episode twice
            return False
        # The policy may read the simulator. The global generators may be its own, so they differ.
        again = core.Episode(self.env, seed, self._env_name)
        self.policy.reset(other_seed)
        for action in episode.actions:
            with keeping_globals():
                seed_globals(other_seed + again.length)
                if again.is_over or self.policy(again.observation, again.info) != action:
                    return False
            again.take(int(action))
        return True


class _Exploring:
    """A policy with its exploration, for one episode. It keeps each mask, and the last chances."""

    def __init__(self, policy: Policy, env: gym.Env, explore: float, seed: int) -> None:
        self._policy, self._env, self._explore = policy, env, explore
        self._rng = behaviour.generator(seed, 0)
        self.masks: list[Any] = []
        self.chances: tuple[float, np.ndarray | None] = np.nan, None  # of its action, and of each

    def reset(self, seed: int | None = None) -> None:
        self._policy.reset(seed)

    def __call__(self, observation: Any, info: dict[str, Any]) -> Any:
        space: Any = self._env.action_space
        self.masks.append(read_mask(self._env, observation, info))
        if isinstance(space, spaces.Discrete):
            stated = behaviour.chances(self._policy, space, observation, info)
            probabilities = behaviour.explored(stated, self.masks[-1], self._explore)
            index = behaviour.draw(probabilities, self._rng)
            self.chances = probabilities[index], probabilities
            return int(space.start) + index
        action = self._policy(observation, info)
        if self._explore:
            action, density = behaviour.jitter(
                action, space.low, space.high, self._explore, self._rng
            )
            self.chances = density, None
        return action


def _stacked_masks(masks: list[Any]) -> np.ndarray | None:
    """One row of flags a step. A step with no mask, as the last may be, allows everything."""
    rows = [_flags(mask) for mask in masks]
    width = max(map(len, rows))
    if not width:
        return None
    return np.array([flags if len(flags) == width else [True] * width for flags in rows], bool)


def _flags(mask: Any) -> list[bool]:
    if isinstance(mask, dict | tuple):
        parts = mask.values() if isinstance(mask, dict) else mask
        return [flag for part in parts for flag in _flags(part)]
    return [] if mask is None else mask.tolist()
