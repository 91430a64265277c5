"""Reading and writing logs: a folder is a Minari dataset, and a file is CSV or Parquet."""

import os
from collections.abc import Mapping
from pathlib import Path

import gymnasium as gym

from backburn.kit.errors import InputError
from backburn.kit.experience.files.datasets import dataset_folder, read_dataset, write_dataset
from backburn.kit.experience.files.exporting import export_table
from backburn.kit.experience.files.importing import import_table
from backburn.kit.experience.log import Log
from backburn.kit.tables.sheets import is_parquet


def read_log(
    path: str | os.PathLike[str],
    env: gym.Env | None = None,
    *,
    columns: Mapping[str, str] | None = None,
) -> Log:
    """A table needs `env`, for its spaces and names. `columns` maps our names to the table's."""
    path = Path(path).expanduser()
    path = path if os.path.exists(path) else dataset_folder(path)
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        if env is None:
            raise InputError(f"{path}: a table can be read only with its environment")
        return import_table(path, env, columns or {})
    log = read_dataset(path)
    if env is None:
        return log
    log.require_spaces(env, str(path))
    about = {**Log.of(env, []).about, **log.about}
    return Log(log.observation_space, log.action_space, log.episodes, about)


def write_log(log: Log, path: str | os.PathLike[str]) -> None:
    """To a .csv or .parquet file, or else to a new Minari dataset in the folder `path`."""
    path = Path(path).expanduser()
    if not log.episodes:
        raise InputError(f"{path}: the log has no episodes to write")
    if is_parquet(path) or path.suffix.lower() == ".csv":
        export_table(log, path)
    else:
        write_dataset(log, path)
