"""The user's policies, in play."""

import itertools
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium import spaces

from backburn.kit.audit import strategies
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.registry import Skip
from backburn.kit.audit.rollouts import Rollout
from backburn.kit.audit.runner import Runner
from backburn.kit.errors import InputError
from backburn.kit.policy import Policy, as_policy, load_policy

MOST_EPISODES = 40
MOST_MOMENTS = 3000


@dataclass
class Player:
    """A user's policy, with an instance of its own, since it may read the environment."""

    role: str
    policy: Policy
    runner: Runner
    played: list[Rollout] = field(default_factory=list)
    rival: list[Rollout] = field(default_factory=list)
    moments: list[tuple[Any, Any]] = field(default_factory=list)

    def play(self, seed: int) -> Rollout:
        return self.runner.run(self.role, self.actions(seed), seed)

    def act(self, observation: Any, info: Any, seed: int | None = None) -> Any:
        """Its action, in the space's own type. A seed starts it afresh."""
        try:
            if seed is not None:
                self.policy.reset(seed)
            action = _conformed(self.runner.sampler.space, self.policy(observation, info))
        except Exception as error:
            raise InputError(f"{self.role}: it raised {type(error).__name__}: {error}") from error
        if not self.runner.sampler.space.contains(action):
            space = self.runner.sampler.space
            raise InputError(f"{self.role}: it chose {action!r:.60}, which is not in {space}")
        return action

    def actions(self, seed: int) -> Iterator[Any]:
        for step in itertools.count():
            moment = (self.runner.observation, self.runner.info)
            if step % 3 == seed % 3 and len(self.moments) < MOST_MOMENTS:
                self.moments.append((pickle.loads(pickle.dumps(moment[0])), dict(moment[1])))
            action = self.act(*moment, seed=None if step else seed)
            self.runner.watch.forgive_global_draws()
            yield action


def _conformed(space: Any, action: Any) -> Any:
    if isinstance(space, spaces.Discrete):
        return int(np.asarray(action).item())
    if isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
        array = np.array(action, dtype=space.dtype).reshape(space.shape)
        return (
            np.asarray(array.clip(space.low, space.high))
            if isinstance(space, spaces.Box)
            else array
        )
    return action


def load_policies(lab: Lab) -> None:
    for role, given in lab.job.policies.items():
        runner = Runner(lab, lab.new())
        env = runner.subject.env
        if isinstance(given, str):
            policy = load_policy(given, env)
        else:
            policy = as_policy(pickle.loads(given), env, role)
        player = lab.policies[role] = Player(role, policy, runner)
        runner.run(role, player.actions(0), 0, 1, record=False)  # a bad one is refused at once


def head_to_head(lab: Lab, role: str, rival: str) -> tuple[list[Rollout], list[Rollout]]:
    """Episodes of two policies on the same seeds. Random actions stand in for a missing one."""
    sides: tuple[list[Rollout], list[Rollout]] = ([], [])
    for seed in range(1000 * lab.job.seed, 1000 * lab.job.seed + MOST_EPISODES):
        if lab.budget.over:
            break
        pair = [
            lab.policies[name].play(seed)
            if name in lab.policies
            else lab.runner.run("random", strategies.random(lab.runner.sampler), seed, keep=False)
            for name in (role, rival)
        ]
        if all(rollout.whole for rollout in pair):
            sides[0].append(pair[0])
            sides[1].append(pair[1])
    if len(sides[0]) < 4:
        raise Skip("there was time for fewer than 4 episodes of the policy")
    return sides


def surely_positive(values: np.ndarray) -> bool:
    return bool(values.mean() > 1e-9 + 2 * values.std(ddof=1) / np.sqrt(len(values)))
