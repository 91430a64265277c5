"""The kit's trainer, with a look at its network as it goes."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from typing import Any

import gymnasium as gym

from backburn.kit.core.progress import Bar
from backburn.kit.network import Network
from backburn.kit.train import adapter, normalise, process, vectors
from backburn.kit.train.settings import Budget
from backburn.kit.train.task import Task
from backburn.kit.train.trainer import Trainer


class _Watched(Trainer):
    stages: int
    networks: list[Network]

    def _report(self) -> None:
        super()._report()
        if self.spent >= len(self.networks) / self.stages:
            self.networks.append(self.network())


def snapshots(
    make_env: Callable[[], gym.Env], steps: int, seed: int, settings: Mapping[str, Any], stages: int
) -> list[Network]:
    """The untrained network, then one after each stage. The last is what `train` gives."""
    task = Task(make_env)
    chosen = task.settings(settings, None, False)
    with ExitStack() as stack:
        stack.enter_context(process.training_mode(1))
        envs = stack.enter_context(closing(vectors.make_vector(task.make, chosen.envs)))
        env = normalise.Normalised(adapter.Adapter(envs), chosen)
        trainer = _Watched(task, env, Budget(steps, None), seed, Bar(shown=False))
        trainer.stages, trainer.networks = stages, [trainer.network()]
        trainer.learn(None, warm=False)
    return trainer.networks
