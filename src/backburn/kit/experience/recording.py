"""Playing episodes, and noting how likely each action was."""

import copy
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.actions import read_mask
from backburn.kit.errors import InputError
from backburn.kit.evaluate.seeds import EVALUATION_BASE, policy_seed
from backburn.kit.experience import behaviour
from backburn.kit.experience.arguments import share, whole
from backburn.kit.experience.log import Episode, Log, row, stack
from backburn.kit.experience.watching import watchers
from backburn.kit.policy import Policy

MAX_STEPS = 10_000  # an episode that runs this long is cut short


def record(
    env: gym.Env, policy: Any, *, episodes: int = 100, seed: int = 0, explore: float = 0.0
) -> Log:
    """Play episodes with the seeds from `seed` on. `policy` is a name, or the policy itself."""
    recorder = Recorder(env, policy, explore)
    played = [recorder.play(each) for each in seeds(seed, episodes)]
    if any(map(recorder.is_unrepeatable, played)):
        played = [episode.without_probabilities() for episode in played]
    return Log.of(env, played)


def seeds(seed: int, episodes: int) -> range:
    last = whole("seed", seed, 0) + whole("episodes", episodes, 1)
    if last > EVALUATION_BASE:
        raise InputError(f"seed: those from {EVALUATION_BASE} on are kept for evaluation")
    return range(seed, last)


class Recorder:
    def __init__(self, env: gym.Env, policy: Any, explore: float) -> None:
        self.env, self.space = env, env.action_space
        self.policy: Policy = behaviour.open_policy(policy, env)
        self.explore = share("explore", explore)
        if self.explore:
            behaviour.require_explorable(self.space)
        is_discrete = isinstance(self.space, spaces.Discrete)
        self._watchers = watchers(env)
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
        env, rng = self.env, behaviour.generator(seed, 0)
        observation, info = env.reset(seed=seed)
        self.policy.reset(policy_seed(seed))
        observations, masks, decisions, paid = [], [], [], []
        rewards: list[float] = []
        terminated = truncated = False
        while True:
            observations.append(copy.deepcopy(observation))  # many environments reuse one buffer
            masks.append(read_mask(env, observation, info))
            if terminated or truncated or len(rewards) == MAX_STEPS:
                break
            decision = self._decide(observation, info, masks[-1], rng)
            observation, reward, terminated, truncated, info = env.step(copy.copy(decision[0]))
            if self.basis == "wrapper":
                probability = info.get("action_probability", np.nan)
                decision = info["executed_action"], probability, info.get("action_probabilities")
            decisions.append(copy.deepcopy(decision))
            rewards.append(float(reward))
            paid.append(dict(info.get("reward_components") or {}))
        actions, probability, probabilities = zip(*decisions, strict=True)
        names = dict.fromkeys(name for step in paid for name in step)
        return Episode(
            stack(env.observation_space, observations),
            stack(self.space, actions),
            np.array(rewards),
            bool(terminated),
            np.array(probability, float),
            None if probabilities[0] is None else np.array(probabilities),
            _stacked_masks(masks),
            {str(name): np.array([step.get(name, 0.0) for step in paid], float) for name in names},
            seed,
        )

    def _decide(
        self, observation: Any, info: dict[str, Any], mask: Any, rng: np.random.Generator
    ) -> tuple[Any, float, np.ndarray | None]:
        space: Any = self.space
        if isinstance(space, spaces.Discrete):
            stated = behaviour.chances(self.policy, space, observation, info)
            probabilities = behaviour.explored(stated, mask, self.explore)
            index = behaviour.draw(probabilities, rng)
            return int(space.start) + index, probabilities[index], probabilities
        action = self.policy(observation, info)
        if not self.explore:
            return action, np.nan, None
        action, density = behaviour.jitter(action, space.low, space.high, self.explore, rng)
        return action.astype(space.dtype), density, None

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
        observation, info = self.env.reset(seed=seed)  # the policy may read the simulator
        self.policy.reset(other_seed)
        for step, action in enumerate(episode.actions):
            if self.policy(observation, info) != action:
                return False
            observation, _, terminated, truncated, info = self.env.step(int(action))
            if terminated or truncated:
                return step == len(episode) - 1
        return True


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
