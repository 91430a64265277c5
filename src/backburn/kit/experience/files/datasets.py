"""Logs as Minari datasets, which are whole and can be opened at every moment of their writing."""

import json
import os
import pickle
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.core.extras import require
from backburn.kit.core.files import write_text, writing
from backburn.kit.core.spaces import leaves
from backburn.kit.errors import InputError, label, quote
from backburn.kit.experience.log import Episode, Log

VERSION = 1
_ARRAY_OVERHEAD = 8192  # bytes that HDF5 may add to each array
_EPISODES, _METADATA, _NAMESPACE = "main_data.hdf5", "metadata.json", "namespace_metadata.json"


def dataset_folder(folder: Path) -> Path:
    """In Minari's own folder, one name with no version would break its list of all the others."""
    if _minari_id(folder) is None or (folder / "data").exists() or folder.name == "data":
        return folder
    return folder.parent / _versioned(folder.name) if folder.name else folder


def _minari_id(folder: Path) -> str | None:
    root = Path(os.environ.get("MINARI_DATASETS_PATH") or "~/.minari/datasets").expanduser()
    path, root = folder.resolve(), root.resolve()
    return path.relative_to(root).as_posix() if root in path.parents else None


def _versioned(name: str) -> str:
    name = re.sub(r"[^-\w]", "-", name)
    return name if re.fullmatch(r".+-v\d+", name) else f"{name}-v0"


def read_dataset(folder: Path) -> Log:
    """Any local Minari dataset. Minari's `env_spec`, which names code to run, is never used."""
    require("data", "A dataset", "minari", "h5py")
    from minari.dataset.minari_storage import MinariStorage

    folder = folder.parent if (folder / _METADATA).is_file() and folder.name == "data" else folder
    metadata = read_metadata(folder)
    if metadata is None:
        raise InputError(f"{folder}: not a Minari dataset: it has no data/{_METADATA}")
    try:
        storage = MinariStorage.read(folder / "data")
        indices = range(storage.total_episodes)
        stored = zip(
            storage.get_episodes(indices), storage.get_episode_metadata(indices), strict=True
        )
        episodes = [_episode(data, notes.get("seed")) for data, notes in stored]
    except Exception as error:  # whatever JSON, HDF5 or Arrow make of a damaged file
        raise InputError(f"{folder}: it is damaged: {label(repr(error))[:300]}") from error
    about = metadata.get("backburn", {}).get("about", {})
    return Log(storage.observation_space, storage.action_space, episodes, about)


def write_dataset(log: Log, folder: Path, env_spec: Any = None) -> None:
    with DatasetWriter(folder) as writer:
        writer.require_empty()
        writer.add(log, env_spec=env_spec)


def read_metadata(folder: Path) -> dict[str, Any] | None:
    """None if there is no dataset."""
    path = folder / "data" / _METADATA
    try:
        metadata = json.loads(path.read_bytes())
        version = metadata.get("backburn", {}).get("version", VERSION)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, AttributeError) as error:
        raise InputError(f"{path}: cannot read it: {error}") from error
    if version != VERSION:
        raise InputError(
            f"{path}: version: is {quote(version)}, and this Backburn reads {VERSION}; upgrade it"
        )
    for kind in ("observation_space", "action_space"):
        if kind not in metadata:
            raise InputError(f"{path}: {kind}: is missing; finding it would run code that it names")
    return metadata


class DatasetWriter:
    """Adds to a copy, which then replaces the dataset: a kill in mid-write would ruin HDF5."""

    def __init__(self, folder: Path) -> None:
        require("data", "A dataset", "minari", "h5py")
        from minari.dataset.minari_dataset import DATASET_ID_RE

        self.folder = folder = dataset_folder(folder)
        self._id = _minari_id(folder) or _versioned(folder.resolve().name)
        if not DATASET_ID_RE.fullmatch(self._id):
            raise InputError(
                f"{folder}: Minari could not list it: a namespace has two or more letters, "
                "digits, - or _"
            )
        self._scratch = folder.absolute() / ".writing"  # Minari cannot write to a relative path

    def __enter__(self) -> "DatasetWriter":
        with writing(self.folder):
            self.folder.mkdir(parents=True, exist_ok=True)
            self._lock = (self.folder / ".lock").open("w")
        for namespace in self.folder.resolve().parents[: self._id.count("/")]:
            if not (namespace / _NAMESPACE).exists():
                write_text(namespace / _NAMESPACE, "{}")
        try:
            if hasattr(os, "lockf"):  # the system lets go when the process dies
                os.lockf(self._lock.fileno(), os.F_TLOCK, 0)
        except OSError as error:
            self._lock.close()
            raise InputError(f"{self.folder}: another process is writing to it") from error
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.close()

    def require_empty(self) -> None:
        if (self.folder / "data").exists():
            raise InputError(f"{self.folder}: it already holds data; choose another folder")

    def add(
        self,
        log: Log,
        *,
        notes: Mapping[str, Any] | None = None,
        env_spec: Any = None,
        forget_probabilities: bool = False,
    ) -> None:
        """Append `log`'s episodes. `forget_probabilities` is for those that were there before."""
        data, scratch = self.folder / "data", self._scratch
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            if data.exists():
                shutil.copytree(data, scratch)
                storage = _reopen(scratch, forget_probabilities)
            else:
                storage = _create(scratch, log, self._id, env_spec)
            _require_room(scratch / _EPISODES, log)
            storage.update_episodes(map(_buffer, log.episodes))
            ours = {"version": VERSION, "about": dict(log.about), **(notes or {})}
            storage.update_metadata({"backburn": ours})
            if not data.exists():
                scratch.rename(data)
                return
            for name in (_EPISODES, _METADATA):  # in this order, as the metadata counts episodes
                os.replace(scratch / name, data / name)
        except (OSError, RuntimeError) as error:  # HDF5 raises either
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{self.folder}: cannot write it: {label(cause)[:200]}") from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def require_storable(log: Log) -> None:
    from minari.serialization import serialize_space

    for kind in ("observation_space", "action_space"):
        try:
            serialize_space(getattr(log, kind))
        except NotImplementedError as error:
            raise InputError(f"{kind}: Minari cannot store {quote(getattr(log, kind))}") from error


def _require_room(file: Path, log: Log) -> None:
    """HDF5 can kill the process when a write fails, so first write more than it will need."""
    arrays = sum(1 for space in (log.observation_space, log.action_space) for _ in leaves(space))
    size = file.stat().st_size
    with file.open("ab") as trial:
        for episode in log.episodes:
            overhead = _ARRAY_OVERHEAD * (arrays + len(episode.components) + 10)
            trial.write(bytes(3 * len(pickle.dumps(episode)) + overhead))
    os.truncate(file, size)


def _create(path: Path, log: Log, name: str, env_spec: Any) -> Any:
    import minari
    from minari.dataset.minari_storage import MinariStorage

    require_storable(log)
    storage = MinariStorage.new(path, log.observation_space, log.action_space, jpeg_encoding=False)
    identity = {"dataset_id": name, "minari_version": minari.__version__}
    with suppress(AttributeError, TypeError, ValueError):  # none, or one that JSON cannot hold
        identity["env_spec"] = env_spec.to_json()
    storage.update_metadata(identity)
    return storage


def _reopen(path: Path, forget_probabilities: bool) -> Any:
    import h5py
    from minari.dataset.minari_storage import MinariStorage

    storage = MinariStorage.read(path)
    counted = storage.total_episodes
    with h5py.File(path / _EPISODES, "a") as file:
        for index in range(counted, len(file)):  # from a run killed between the two replacements
            del file[f"episode_{index}"]
        for episode in file.values() if forget_probabilities else ():
            episode["infos/action_probability"][...] = np.nan
            episode["infos"].pop("action_probabilities", None)
    return storage


def _buffer(episode: Episode) -> Any:
    from minari.data_collector import EpisodeBuffer

    # Minari's infos have a row for each observation.
    infos: dict[str, Any] = {"action_probability": _padded(episode.probability)}
    if episode.probabilities is not None:
        infos["action_probabilities"] = _padded(episode.probabilities)
    if episode.masks is not None:
        infos["action_mask"] = episode.masks.astype(np.int8)
    if episode.components:
        infos["reward_components"] = {
            name.replace("/", "\u2215"): np.insert(paid, 0, 0)  # HDF5 reads a slash as a path
            for name, paid in episode.components.items()
        }
    if not episode.closed:
        infos["observed"] = np.arange(len(episode) + 1) < len(episode)
    last = np.arange(len(episode)) == len(episode) - 1
    return EpisodeBuffer(
        seed=episode.seed,
        observations=episode.observations,
        actions=episode.actions,
        rewards=episode.rewards,
        terminations=last & episode.terminated,
        truncations=last & (not episode.terminated),
        infos=infos,
    )


def _padded(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values, np.full_like(values[:1], np.nan)])


def _episode(data: Mapping[str, Any], seed: int | None) -> Episode:
    infos, count = data.get("infos") or {}, len(data["rewards"])
    every, masks = infos.get("action_probabilities"), infos.get("action_mask")
    components = infos.get("reward_components")
    paid: Sequence[Any] = list(components.items()) if isinstance(components, dict) else []
    return Episode(
        data["observations"],
        data["actions"],
        np.asarray(data["rewards"], float),
        bool(data["terminations"][-1]),
        np.asarray(infos.get("action_probability", np.full(count, np.nan))[:count], float),
        None if every is None else every[:count],
        masks.astype(bool) if isinstance(masks, np.ndarray) and len(masks) > count else None,
        {name.replace("\u2215", "/"): values[-count:] for name, values in paid},
        seed,
        bool(infos.get("observed", [True])[-1]),
    )
