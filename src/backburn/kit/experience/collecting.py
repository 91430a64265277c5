"""Collecting a dataset over many workers, in a run that can be stopped and taken up again."""

import dataclasses
import hashlib
import json
import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from backburn.kit.core.environment import EnvFactory, declared_assets, relative, revision_of
from backburn.kit.core.failure import blaming
from backburn.kit.core.seeds import seed_globals, training_seeds
from backburn.kit.core.workers import spread
from backburn.kit.errors import InputError, quote
from backburn.kit.experience.files.datasets import DatasetWriter, read_metadata, require_storable
from backburn.kit.experience.log import Episode, Log
from backburn.kit.experience.recording import Recorder

SAVE_SECONDS = 1.0  # between saves
BYTES_A_SECOND = 100e6  # each save copies the dataset, so a larger one is saved less often


@dataclasses.dataclass
class _Player:
    """Plays one seed. Each worker makes its own environment and policy, once."""

    factory: EnvFactory
    policy: str
    explore: float
    _recorder: Recorder | None = None

    def recorder(self) -> Recorder:
        if self._recorder is None:
            names = self.factory.name, self.policy
            with blaming("starting", *names):
                seed_globals(0)  # so that every worker makes the same one
                self._recorder = Recorder(self.factory(), self.policy, self.explore, names)
        return self._recorder

    def portable(self) -> "_Player":
        return _Player(self.factory.portable(), relative(self.policy), self.explore)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_recorder": None}

    def __call__(self, seed: int) -> Episode:
        with blaming(f"on seed {seed}, play", self.factory.name, self.policy):
            return self.recorder().play(seed)


def collect(
    env: str,
    policy: str,
    out: Path,
    *,
    arguments: Mapping[str, Any],
    episodes: int,
    seed: int = 0,
    explore: float = 0.0,
    workers: int | None = None,
    ray: str | None = None,
    progress: Callable[[int], None] = lambda more: None,
) -> dict[str, Any]:
    """Bring the dataset in `out` up to `episodes`, and say what it holds."""
    wanted = training_seeds(seed, episodes)
    player = _Player(EnvFactory(env, arguments), policy, explore)
    with closing(player.recorder().env) as made:
        files = _files(made, arguments, env, policy)
        recipe = {
            "env": env,
            "arguments": dict(arguments),
            "revision": revision_of(made),
            "weights": Log.of(made, []).about.get("weights"),
            "files": {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files},
            "policy": policy,
            "seed": seed,
            "explore": explore,
        }
        writer = DatasetWriter(out)
        require_storable(Log.of(made, []))
        with writer:
            recipe = json.loads(json.dumps(recipe, default=repr))
            kept, basis = _stored(writer, recipe) or (0, player.recorder().basis)
            progress(kept)
            sent = player.portable() if ray else player
            played = spread(sent, wanted[kept:], workers=workers, ray=ray, files=files)
            with _Saver(writer, player.recorder(), recipe, basis) as saver, closing(played):
                for episode in played:
                    saver.take(episode)
                    progress(1)
    metadata: Any = read_metadata(writer.folder)
    return {
        "dataset": str(writer.folder),
        "episodes": metadata["total_episodes"],
        "steps": metadata["total_steps"],
        "kept": kept,
        "probabilities": metadata["backburn"]["probabilities"],
    }


class _Saver:
    """Saves from a thread, which neither a slow episode holds up nor Ctrl-C breaks into."""

    def __init__(
        self, writer: DatasetWriter, recorder: Recorder, recipe: dict[str, Any], basis: str
    ) -> None:
        self.writer, self.recorder, self.recipe, self.basis = writer, recorder, recipe, basis
        self._waiting: list[Episode] = []
        self._lock, self._is_over = threading.Lock(), threading.Event()

    def __enter__(self) -> "_Saver":
        thread = ThreadPoolExecutor(1)
        self._saving = thread.submit(self._keep_saving)
        thread.shutdown(wait=False)
        return self

    def __exit__(self, *_: object) -> None:
        self._is_over.set()
        self._saving.result()

    def take(self, episode: Episode) -> None:
        with self._lock:  # play waits for a save, so that episodes cannot pile up
            self._waiting.append(episode)
        if self._saving.done():
            self._saving.result()

    def _keep_saving(self) -> None:
        pause, is_over = SAVE_SECONDS, False
        while not is_over:
            is_over = self._is_over.wait(pause)
            with self._lock:
                if self._waiting:
                    self._save(self._waiting)
                    self._waiting = []
                    size = sum(f.stat().st_size for f in (self.writer.folder / "data").iterdir())
                    pause = max(SAVE_SECONDS, size / BYTES_A_SECOND)

    def _save(self, episodes: list[Episode]) -> None:
        is_tainted = any(map(self.recorder.is_unrepeatable, episodes))
        was, self.basis = self.basis, "unknown" if is_tainted else self.basis
        if self.basis == "unknown":
            episodes = [episode.without_probabilities() for episode in episodes]
        self.writer.add(
            Log.of(self.recorder.env, episodes),
            notes={"recipe": self.recipe, "probabilities": self.basis},
            env_spec=self.recorder.env.spec,
            forget_probabilities=self.basis != was,
        )


def _stored(writer: DatasetWriter, recipe: dict[str, Any]) -> tuple[int, str] | None:
    """How many of these episodes the folder holds, and where their probabilities come from."""
    metadata = read_metadata(writer.folder) or {}
    if "recipe" not in (notes := metadata.get("backburn", {})):
        writer.require_empty()
        return None
    for key, now in recipe.items():
        if (was := notes["recipe"].get(key)) != now:
            change = "have changed" if key == "files" else f"was {quote(was)}, not {quote(now)}"
            raise InputError(
                f"{writer.folder}: it holds another collection, whose {key} {change}; "
                "choose another folder"
            )
    return metadata["total_episodes"], notes["probabilities"]


def _files(env: Any, arguments: Mapping[str, Any], *specs: str) -> list[Path]:
    """What the environment and the policy are read from."""
    named = [part for spec in specs for part in (spec, spec.rpartition(":")[0])]
    named += [value for value in arguments.values() if isinstance(value, str)]
    named += map(str, declared_assets(env))
    return [Path(name) for name in named if os.path.isfile(name)]
