"""The user's policies, in play."""

import itertools
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from backburn.kit.audit.play.rollouts import Rollout
from backburn.kit.audit.play.runner import Runner
from backburn.kit.core.actions import action_reader
from backburn.kit.core.episodes import Policy
from backburn.kit.core.failure import FAILURES, blame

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
            read = action_reader(self.runner.sampler.space, leniently=True)
            return read(self.policy(observation, info))
        except FAILURES as error:
            raise blame(self.role, "choosing an action", error) from error

    def actions(self, seed: int) -> Iterator[Any]:
        for step in itertools.count():
            moment = (self.runner.episode.observation, self.runner.episode.info)
            if step % 3 == seed % 3 and len(self.moments) < MOST_MOMENTS:
                self.moments.append((pickle.loads(pickle.dumps(moment[0])), dict(moment[1])))
            action = self.act(*moment, seed=None if step else seed)
            self.runner.watch.forgive_global_draws()
            yield action


def surely_positive(values: np.ndarray) -> bool:
    return bool(values.mean() > 1e-9 + 2 * values.std(ddof=1) / np.sqrt(len(values)))
