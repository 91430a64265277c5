"""A run's output folder: its checkpoint, its logs and its results."""

import json
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from torch.utils.tensorboard import SummaryWriter

from backburn.kit.core.files import atomic_path
from backburn.kit.errors import InputError
from backburn.kit.network import Network
from backburn.kit.network.archive import read_archive, write_archive
from backburn.kit.train import curve as curves

FILES = {
    "policy": "policy.npz",
    "model": "model.zip",
    "curve": "curve.png",
    "table": "curve.csv",
    "tensorboard": "tensorboard",
    "checkpoint": "checkpoint.npz",
}


class Folder:
    """Holds one run, which `identity` tells from others. It is locked until `stack` closes."""

    def __init__(self, path: Path, identity: Mapping[str, Any], stack: ExitStack) -> None:
        self.path, self._stack = path, stack
        self.identity = json.loads(json.dumps(identity))
        self.files = {kind: path / name for kind, name in FILES.items()}
        self._board: Any = None
        try:
            path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path / ".lock", timeout=0))
        except Timeout as error:
            raise InputError(f"{path}: another run is training in it now") from error
        except OSError as error:
            raise InputError(f"{path}: cannot write in it: {error.strerror}") from error

    def read_checkpoint(self) -> tuple[dict[str, Any], dict[str, np.ndarray]] | None:
        if not self.files["checkpoint"].exists():
            if found := [path.name for path in self.files.values() if path.exists()]:
                raise InputError(
                    f"{self.path}: holds {found[0]} but no checkpoint to resume from; "
                    "choose another folder"
                )
            return None
        header, arrays = read_archive(self.files["checkpoint"], "checkpoint")
        if differences := list(_differences(header.get("run"), self.identity, "")):
            more = f", and {len(differences) - 3} more" if len(differences) > 3 else ""
            raise InputError(
                f"{self.path}: holds a different run ({'; '.join(differences[:3])}{more}); "
                "choose another folder, or delete it"
            )
        return header, arrays

    def write_checkpoint(
        self, curve: list[curves.Row], seconds: float, arrays: Mapping[str, Any], network: Network
    ) -> None:
        if self._board is not None:
            self._board.flush()
        header = {"run": self.identity, "seconds": seconds, "curve": curve}
        write_archive(self.files["checkpoint"], "checkpoint", header, arrays)
        network.save(self.files["policy"])
        curves.write_table(curve, self.files["table"])

    def log(self, row: curves.Row, diagnostics: Mapping[str, float]) -> None:
        steps = int(row["steps"])
        if self._board is None:  # a killed run may have logged past its checkpoint
            self._board = SummaryWriter(str(self.files["tensorboard"]), purge_step=steps)
            self._stack.callback(self._board.close)
        for name, value in {**row, **diagnostics}.items():
            if name != "steps":
                self._board.add_scalar(name if "/" in name else f"rollout/{name}", value, steps)

    def write_results(self, model: Any, curve: list[curves.Row]) -> None:
        if model is not None:
            with atomic_path(self.files["model"]) as scratch:
                model.save(scratch)
        curves.draw(curve, self.identity["env"], self.files["curve"])


def _differences(was: Any, now: Any, name: str) -> Iterator[str]:
    if isinstance(was, dict) and isinstance(now, dict):
        for key in {**was, **now}:
            yield from _differences(was.get(key), now.get(key), f"{name}.{key}".lstrip("."))
    elif was != now:
        yield f"{name or 'run'} was {json.dumps(was)[:80]}, now {json.dumps(now)[:80]}"
