"""One run, from its start or its checkpoint to the end of its budget."""

import itertools
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import torch

from backburn.kit.core.progress import Bar
from backburn.kit.core.seeds import NARROW_BASE, seed_globals
from backburn.kit.errors import InputError
from backburn.kit.network import Network, layout
from backburn.kit.policy import open_policy
from backburn.kit.train import cloning, export, learner
from backburn.kit.train.curve import Row, recent
from backburn.kit.train.folder import Folder
from backburn.kit.train.normalise import Normalised
from backburn.kit.train.rating import Rating
from backburn.kit.train.settings import Budget
from backburn.kit.train.task import Task

_SAMPLE = 4096  # observations from which a fine-tuning measures its scales
_WARM_LOG_STD = -1.0  # continuous actions explore less around a policy that already works


class Trainer:
    def __init__(self, task: Task, env: Normalised, budget: Budget, seed: int, bar: Bar) -> None:
        self.task, self.env, self.budget, self.seed, self.bar = task, env, budget, seed, bar
        self.settings, self.interrupted = env.settings, threading.Event()
        self.curve: list[Row] = []
        seed_globals(self._seed(0))
        self.policy: Any
        self._improve: Callable[..., dict[str, float] | None]
        if env.settings.rows:
            names = task.about.get("action_names") or [""] * layout.outputs(env.action_space)
            rating = Rating(env, names)
            self.policy, self._improve = rating.policy, rating.improve
        else:
            model = learner.make_model(env, env.settings)
            self.policy = model.policy
            self._improve = partial(learner.improve, model, bootstrap=env.settings.bootstrap)
        self._began = time.monotonic()

    @property
    def steps(self) -> int:
        return int(self.curve[-1]["steps"]) if self.curve else 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def spent(self) -> float:
        return self.budget.spent(self.steps, self.seconds)

    def network(self) -> Network:
        about = {**self.task.about, "seed": self.seed, "steps": self.steps}
        return export.to_network(self.policy, self.env, about)

    def start_from(self, network: Network) -> None:
        with closing(self.task.make()) as env:
            decisions = cloning.watch(network.on(env), "start", env, self._seed(1))
            self.env.fix(np.stack([d.observation for d in itertools.islice(decisions, _SAMPLE)]))
        export.from_network(network, self.policy, self.env)
        self._explore_less()

    def imitate(self, source: Any) -> None:
        """Of a budget in minutes, watching the teacher takes half at most."""
        wanted, decisions = self.settings.clone_steps, []
        with closing(self.task.make()) as env:
            name = source if isinstance(source, str) else "warm_start"
            watched = cloning.watch(open_policy(source, env), name, env, self._seed(1))
            for decision in itertools.islice(watched, wanted):
                decisions.append(decision)
                self.bar.show(len(decisions) / wanted, f"watched {len(decisions):,} decisions")
                if self.spent >= 0.5:
                    break
        self._explore_less()
        cloning.clone(decisions, self.policy, self.env, lambda: self.spent >= 1)

    def learn(self, folder: Folder | None, *, warm: bool) -> None:
        settings, saved = self.settings, self.seconds
        seed_globals(self._seed(2))
        self.env.seed(self._seed(3))
        # A warm start has used part of a budget in minutes before the first row.
        first = self.budget.spent(0, self.curve[0]["seconds"] if self.curve else self.seconds)
        while (spent := self.spent) < 1 and not self.interrupted.is_set():
            options = self.env.adapter.options = self._curriculum(spent)
            diagnostics = self._improve(
                settings.learning_rate * (1 - spent),
                lambda: self.interrupted.is_set() or self.spent >= 1,
                critic_only=warm and spent - first < settings.critic_first,
            )
            if diagnostics is None:
                break
            if not all(parameter.isfinite().all() for parameter in self.policy.parameters()):
                raise InputError("training diverged; lower learning_rate, or normalise")
            steps = self.steps + settings.envs * settings.rollout
            row = {"steps": steps, "seconds": round(self.seconds, 3)}
            self.curve.append(row | self.env.adapter.tally.take() | options)
            self._report()
            if folder is not None:
                folder.log(self.curve[-1], diagnostics)
                if self.seconds - saved >= settings.checkpoint_seconds:
                    self.save(folder)
                    saved = self.seconds

    def save(self, folder: Folder) -> None:
        arrays = {f"scales/{name}": value for name, value in self.env.state.items()}
        arrays |= {f"policy/{name}": p.numpy() for name, p in self.policy.state_dict().items()}
        for index, moments in self.policy.optimizer.state_dict()["state"].items():
            arrays |= {f"optimiser/{index}/{name}": m.numpy() for name, m in moments.items()}
        folder.write_checkpoint(self.curve, self.seconds, arrays, self.network())

    def restore(self, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> None:
        self.curve, self._began = header["curve"], time.monotonic() - header["seconds"]
        self.env.state = {name: arrays[f"scales/{name}"] for name in self.env.state}
        names = self.policy.state_dict()
        self.policy.load_state_dict({n: torch.tensor(arrays[f"policy/{n}"]) for n in names})
        optimiser = self.policy.optimizer.state_dict()
        for key, value in arrays.items():
            if key.startswith("optimiser/"):
                _, index, name = key.split("/")
                optimiser["state"].setdefault(int(index), {})[name] = torch.tensor(value)
        self.policy.optimizer.load_state_dict(optimiser)

    def _curriculum(self, spent: float) -> dict[str, float]:
        ramp, easiest = self.settings.curriculum, self.settings.easiest
        if not ramp:
            return {}
        reached = self.curve[-1]["difficulty"] if self.curve else 0.0  # a budget can be extended
        return {"difficulty": max(reached, min(1.0, easiest + (1 - easiest) * spent / ramp))}

    def _explore_less(self) -> None:
        if hasattr(self.policy, "log_std"):
            self.policy.log_std.data.fill_(_WARM_LOG_STD)

    def _seed(self, purpose: int) -> int:
        """New after each resume, and far enough below evaluation's seeds to count up from."""
        (drawn,) = np.random.SeedSequence([self.seed, purpose, self.steps]).generate_state(1)
        return int(drawn) % (NARROW_BASE // 2)

    def _report(self) -> None:
        mean = recent(self.curve)
        text = f"{self.steps:,} steps, {self.steps / self.seconds:,.0f} a second"
        self.bar.show(self.spent, text if mean is None else f"{text}, return {mean:.4g}")
