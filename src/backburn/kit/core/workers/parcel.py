"""A function with all that another interpreter needs to run it, on this machine or another."""

import os
import pickle
import sys
import traceback
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle
import gymnasium as gym

import backburn
from backburn.kit.core.identity.source import is_installed, is_standard, loaded_files
from backburn.kit.core.workers.shipping import registrations, ship

AHEAD = 8  # results for each worker that may wait for a slower one before them
ATTEMPTS = 4  # at an item whose worker is lost each time


@dataclass(frozen=True)
class Parcel:
    function: bytes
    registrations: bytes
    folder: Path
    import_from: list[Path]
    files: dict[Path, bytes]
    key: str = field(default_factory=lambda: uuid.uuid4().hex)

    def is_at_home(self) -> bool:
        """Whether this machine has the working folder, and the very same files."""
        return self.folder.is_dir() and all(
            path.is_file() and path.read_bytes() == content for path, content in self.files.items()
        )

    def open(self, root: Path | None = None) -> Callable[[Any], Any]:
        """Move into the sender's folder, or into a copy of it under `root`."""

        def here(path: Path) -> Path:
            return path if root is None else root / path.relative_to(path.anchor)

        if root is not None:
            here(self.folder).mkdir(parents=True, exist_ok=True)
            for path, content in self.files.items():
                here(path).parent.mkdir(parents=True, exist_ok=True)
                here(path).write_bytes(content)
        os.chdir(here(self.folder))
        sys.path[:0] = [str(here(path)) for path in self.import_from]
        for spec in pickle.loads(self.registrations):
            gym.registry.setdefault(spec.id, spec)
        return pickle.loads(self.function)


def pack(function: Callable[[Any], Any], files: Sequence[Path] | None = None) -> Parcel:
    """With `files`, it is for another machine, and holds the user's modules too."""

    shipped = ship(function, "the environment or policy")
    # `module:id` registers itself when the worker imports it.
    specs = [spec for spec in registrations(shipped) if f":{spec.id}".encode() not in shipped]
    folders = [Path(entry).resolve() for entry in sys.path]
    contents = {}
    if files is not None:
        package = Path(backburn.__file__).resolve().parent

        def is_users(path: Path) -> bool:
            return not (is_installed(path) or is_standard(path) or path.is_relative_to(package))

        folders = [folder for folder in folders if is_users(folder)]
        named = [Path(os.path.abspath(file)) for file in files]
        named += [part for folder in named if folder.is_dir() for part in folder.iterdir()]
        named += filter(is_users, loaded_files().values())
        contents = {path: path.read_bytes() for path in named if path.is_file()}
    return Parcel(shipped, ship(specs, "a registered id"), Path.cwd(), folders, contents)


def attempt(call: Callable[[], Any]) -> bytes:
    """What `call` returns or raises, for `outcome`."""
    try:
        return cloudpickle.dumps((True, call()))
    except (Exception, SystemExit) as error:
        trace = traceback.format_exc()
        try:
            error.add_note(f"In the worker:\n{trace}")
            pickled = cloudpickle.dumps((False, error))
            pickle.loads(pickled)
        except Exception:
            return pickle.dumps((False, RuntimeError(trace)))
        return pickled


def outcome(pickled: bytes) -> Any:
    succeeded, value = pickle.loads(pickled)
    if not succeeded:
        raise value
    return value
