"""Starting from what another policy does."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from gymnasium import spaces

from backburn.kit.core.actions import ActionSampler, allows, read_mask
from backburn.kit.core.episodes import Episode, Policy
from backburn.kit.network import layout
from backburn.kit.train.learner import actor_layers
from backburn.kit.train.normalise import Normalised

_BATCH = 256
_RATE = 3e-3


@dataclass(frozen=True)
class Decision:
    observation: np.ndarray
    mask: np.ndarray
    action: np.ndarray  # each axis's index, or a Box's values


def watch(teacher: Policy, name: str, env: gym.Env, seed: int) -> Iterator[Decision]:
    """The teacher's decisions, episode after episode."""
    space: Any = env.action_space
    unmasked = np.ones(layout.outputs(space), bool)
    for each in itertools.count(seed):
        episode = Episode(env, each, seeding=None)  # the run has seeded them
        for action in episode.decisions(teacher, name, leniently=True):
            (row,) = layout.flatten(env.observation_space, episode.observation)
            mask = read_mask(env, episode.observation, episode.info)
            # An order that the mask forbids is still the teacher's decision, and has to be fitted.
            masked = mask is not None and allows(space, mask, action)
            yield Decision(
                row,
                ActionSampler.flat_mask(mask) if masked else unmasked,
                np.ravel(action) - np.ravel(getattr(space, "start", 0)),
            )
            episode.take(action)


def clone(
    decisions: list[Decision], policy: Any, env: Normalised, should_stop: Callable[[], bool]
) -> None:
    """Fit the actor by cross-entropy. PPO's entropy bonus keeps it able to explore."""
    rows = np.stack([decision.observation for decision in decisions])
    env.fix(rows)
    layers = actor_layers(policy)
    (constant,) = np.nonzero(np.ptp(rows[:, : env.shared], axis=0) == 0)
    layers[0].weight.data[:, torch.as_tensor(constant)] = 0
    observations = torch.as_tensor(env.scaled(rows))
    masks = torch.as_tensor(np.stack([decision.mask for decision in decisions]))
    chosen = np.stack([decision.action for decision in decisions])
    continuous = isinstance(env.action_space, spaces.Box)
    if continuous:
        chosen = (chosen - env.adapter.middle) / env.adapter.reach
    actions = torch.as_tensor(chosen, dtype=torch.float32)
    optimiser = torch.optim.Adam([p for layer in layers for p in layer.parameters()], _RATE)
    for epoch in range(env.settings.clone_epochs):
        optimiser.param_groups[0]["lr"] = _RATE * (1 - epoch / env.settings.clone_epochs)
        for batch in torch.randperm(len(rows)).split(_BATCH):
            given = observations[batch], actions[batch], *([] if continuous else [masks[batch]])
            _, log_chance, entropy = policy.evaluate_actions(*given)
            policy.zero_grad()
            (-log_chance - env.settings.entropy * entropy).mean().backward()
            optimiser.step()
        if should_stop():
            return
