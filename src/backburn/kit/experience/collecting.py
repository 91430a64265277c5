"""Collecting a dataset over many workers, in a run that can be stopped and taken up again."""

import dataclasses
import hashlib
import json
import time
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from backburn.kit.errors import InputError
from backburn.kit.experience.datasets import DatasetWriter, read_metadata, require_storable
from backburn.kit.experience.log import Episode, Log
from backburn.kit.experience.recording import Recorder, seeds
from backburn.kit.loading import env_factory
from backburn.kit.tables import quote
from backburn.kit.workers import spread

SAVE_SECONDS = 0.5  # between saves, unless the dataset is so large that they take long


@dataclasses.dataclass
class _Player:
    """Plays one seed. Each worker makes its own environment and policy, once."""

    env: str
    arguments: Mapping[str, Any]
    policy: str
    explore: float
    _recorder: Recorder | None = None

    def recorder(self) -> Recorder:
        if self._recorder is None:
            env = env_factory(self.env, self.arguments)()
            self._recorder = Recorder(env, self.policy, self.explore)
        return self._recorder

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_recorder": None}

    def __call__(self, seed: int) -> Episode:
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
    wanted = seeds(seed, episodes)
    player = _Player(env, arguments, policy, explore)
    with closing(player.recorder().env) as made:
        files = _files(made, env, policy)
        recipe = {
            "env": env,
            "arguments": dict(arguments),
            "revision": getattr(made.unwrapped, "revision", None),
            "weights": Log.of(made, []).about.get("weights"),
            "files": {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files},
            "policy": policy,
            "seed": seed,
            "explore": explore,
        }
        writer = DatasetWriter(out)
        require_storable(Log.of(made, []))
        with writer:
            saver = _Saver(writer, player.recorder(), json.loads(json.dumps(recipe, default=repr)))
            kept, _ = saver.stored()
            progress(kept)
            played = spread(player, wanted[kept:], workers=workers, ray=ray, files=files)
            try:
                with closing(played):
                    for episode in played:
                        saver.take(episode)
                        progress(1)
            finally:
                saver.save()
    metadata: Any = read_metadata(out)
    return {
        "dataset": str(out),
        "episodes": metadata["total_episodes"],
        "steps": metadata["total_steps"],
        "kept": kept,
        "probabilities": metadata["backburn"]["probabilities"],
    }


class _Saver:
    def __init__(self, writer: DatasetWriter, recorder: Recorder, recipe: dict[str, Any]) -> None:
        self.writer, self.recorder, self.recipe = writer, recorder, recipe
        self.waiting: list[Episode] = []
        self.due = 0.0
        _, self.basis = self.stored()

    def take(self, episode: Episode) -> None:
        self.waiting.append(episode)
        if time.monotonic() >= self.due:
            self.save()

    def save(self) -> None:
        # Ctrl-C may have come at any point of the last save, so ask the disk what is there.
        stored, stored_basis = self.stored()
        fresh = [each for each in self.waiting if each.seed >= self.recipe["seed"] + stored]
        if not fresh:
            return
        if any(map(self.recorder.is_unrepeatable, fresh)):
            self.basis = "unknown"
        if self.basis == "unknown":
            fresh = [episode.without_probabilities() for episode in fresh]
        self.writer.add(
            Log.of(self.recorder.env, fresh),
            notes={"recipe": self.recipe, "probabilities": self.basis},
            env_spec=self.recorder.env.spec,
            forget_probabilities=self.basis != stored_basis,
        )
        self.waiting = []
        megabytes = sum(f.stat().st_size for f in (self.writer.folder / "data").iterdir()) / 1e6
        self.due = time.monotonic() + max(SAVE_SECONDS, megabytes / 100)  # each save is a copy

    def stored(self) -> tuple[int, str]:
        """How many episodes the folder holds, and where their probabilities come from."""
        folder = self.writer.folder
        metadata = read_metadata(folder) or {}
        if "recipe" not in (notes := metadata.get("backburn", {})):
            self.writer.require_empty()
            return 0, self.recorder.basis
        for key, now in self.recipe.items():
            if (was := notes["recipe"].get(key)) != now:
                change = "have changed" if key == "files" else f"was {quote(was)}, not {quote(now)}"
                raise InputError(
                    f"{folder}: it holds another collection, whose {key} {change}; "
                    "choose another folder"
                )
        return metadata["total_episodes"], notes["probabilities"]


def _files(env: Any, *specs: str) -> list[Path]:
    """What the environment and the policy are read from."""
    named = [part for spec in specs for part in (spec, spec.rpartition(":")[0])]
    paths = map(Path, [*named, *getattr(env.unwrapped, "assets", ())])
    return [path for path in paths if path.is_file()]
