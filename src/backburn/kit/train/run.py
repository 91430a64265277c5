"""`train`."""

import hashlib
import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import gymnasium as gym

from backburn.kit.core.arguments import whole
from backburn.kit.core.extras import require
from backburn.kit.core.seeds import seed_globals
from backburn.kit.errors import InputError
from backburn.kit.network import Network
from backburn.kit.train.curve import Row
from backburn.kit.train.settings import ONLY_WITH_ROWS, Budget, Settings
from backburn.kit.train.task import Task


@dataclass(frozen=True)
class Result:
    network: Network
    curve: list[Row]  # a row for each update, as in curve.csv
    steps: int
    seconds: float
    resumed_from: int  # steps that the folder already held
    settings: dict[str, Any]
    files: dict[str, Path]


def train(
    make_env: str | Callable[[], gym.Env],
    *,
    steps: int | None = None,
    minutes: float | None = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    warm_start: Any = None,
    start: Network | None = None,
    progress: bool = False,
) -> Result:
    """Train PPO, masked where actions are discrete, for `steps` or for `minutes`.

    `make_env` is what the command takes as ENV, or a function that makes a new environment.
    With `out`, the run is written there, and resumed if it is there already.
    `warm_start` is a policy, or its name, to imitate first. `start` is a network to fine-tune.
    """
    require("train", "training", "stable_baselines3", "sb3_contrib", "tensorboard", "matplotlib")
    seed, task = whole("seed", seed, 0), Task(make_env)
    budget = Budget.of(steps, minutes, task.default_steps)
    if isinstance(warm_start, os.PathLike):
        warm_start = os.fspath(warm_start)
    _check_start(task, start, warm_start)
    warm = start is not None or warm_start is not None
    chosen = task.settings(settings or {}, start, warm)

    from backburn.kit.core.progress import Bar
    from backburn.kit.train import adapter, export, groups, normalise, process, vectors
    from backburn.kit.train.folder import Folder
    from backburn.kit.train.trainer import Trainer

    with ExitStack() as stack:
        folder = saved = None
        if out is not None:
            identity = _identity(task, seed, chosen, start, warm_start)
            folder = Folder(Path(out).expanduser(), identity, stack)
            saved = folder.read_checkpoint()
        threads = min(chosen.threads, os.cpu_count() or 1)
        # A rater is too small to gain from threads, and torch's would spin while the batch steps.
        stack.enter_context(process.training_mode(1 if chosen.rows else threads))
        seed_globals(seed % 2**32)
        charges = chosen.charges or {}
        envs = vectors.make_vector(task.make, chosen.envs, threads, chosen.clock, charges)
        stack.enter_context(closing(envs))
        adapted = groups.Dealer(envs, chosen) if chosen.rows else adapter.Adapter(envs, charges)
        env = normalise.Normalised(adapted, chosen)
        bar = stack.enter_context(Bar(lines=10, shown=progress))
        trainer = Trainer(task, env, budget, seed, bar)
        if saved is not None:
            trainer.restore(*saved)
            trainer.bar.say(f"Resuming from {trainer.steps:,} steps.")
        elif start is not None:
            trainer.start_from(start)
        elif warm_start is not None:
            trainer.imitate(warm_start)
        resumed_from = trainer.steps
        if folder is not None:
            stack.enter_context(process.deferred_interrupt(trainer.interrupted))
            trainer.save(folder)
        trainer.learn(folder, warm=warm)
        seconds = trainer.seconds
        if folder is not None:
            trainer.save(folder)
            stock = None if chosen.rows else export.to_stock_model(trainer.policy, env)
            folder.write_results(stock, trainer.curve)
        return Result(
            network=trainer.network(),
            curve=trainer.curve,
            steps=trainer.steps,
            seconds=seconds,
            resumed_from=resumed_from,
            settings=asdict(chosen),
            files={} if folder is None else {k: p for k, p in folder.files.items() if p.exists()},
        )


def _check_start(task: Task, start: Any, warm_start: Any) -> None:
    if start is None:
        return
    if warm_start is not None:
        raise InputError("give start or warm_start, not both")
    if not isinstance(start, Network):
        raise InputError(f"start: give a Network, not a {type(start).__name__}")
    with closing(task.make()) as env:
        start.on(env)
    if gym.spaces.flatdim(start.observation_space) != gym.spaces.flatdim(task.observation_space):
        raise InputError('start: it reads only "features", so train on those alone')


def _identity(
    task: Task, seed: int, settings: Settings, start: Network | None, warm_start: Any
) -> dict[str, Any]:
    """All that a resumed run must share with the first. Its budget may differ."""
    free = ("threads", "checkpoint_seconds", *(() if settings.rows else ONLY_WITH_ROWS))
    tuned = {name: value for name, value in asdict(settings).items() if name not in free}
    if not isinstance(warm_start, str | Network | None):
        warm_start = getattr(warm_start, "__qualname__", type(warm_start).__qualname__)
    origins = {
        name: _digest(origin) if isinstance(origin, Network) else origin
        for name, origin in (("start", start), ("warm_start", warm_start))
    }
    return {**task.about, "seed": seed, **origins, **tuned, **task.world}


def _digest(network: Network) -> str:
    numbers = b"".join(array.tobytes() for layer in network.layers for array in layer)
    return f"network {hashlib.sha256(numbers).hexdigest()[:12]}"
