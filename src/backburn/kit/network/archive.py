"""A versioned .npz file: a JSON header and arrays, with no pickle."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from backburn.kit.core.files import atomic_path
from backburn.kit.errors import InputError

_NEWEST = {"network": 2, "checkpoint": 1}


def write_archive(
    path: str | os.PathLike[str], kind: str, header: Mapping[str, Any], arrays: Mapping[str, Any]
) -> None:
    """It is of version 1, which every release reads, unless `header` gives another."""
    text = json.dumps({"format": f"backburn-{kind}", "version": 1, **header})
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        np.savez(file, header=np.frombuffer(text.encode(), np.uint8), **arrays)


def read_archive(
    path: str | os.PathLike[str], kind: str
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop("header").tobytes())
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror or error}") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        ValueError,
        AttributeError,
    ) as error:
        raise InputError(f"{path}: not a {kind} saved by Backburn, or damaged") from error
    if not isinstance(header, dict) or header.get("format") != f"backburn-{kind}":
        raise InputError(f"{path}: format: not a {kind} saved by Backburn")
    if header.get("version") not in range(1, _NEWEST[kind] + 1):
        raise InputError(
            f"{path}: version: is {header.get('version')!r}, and this Backburn reads "
            f"up to {_NEWEST[kind]}; upgrade Backburn"
        )
    return header, arrays
