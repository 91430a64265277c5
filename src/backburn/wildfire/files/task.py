"""A task's TOML file: its version, and changes to a task."""

from pathlib import Path
from typing import Any

from backburn.kit.errors import InputError
from backburn.wildfire.files.toml import read_toml

VERSION = 1


def read_changes(path: Path) -> dict[str, Any]:
    """`Task` checks them."""
    changes = read_toml(path, VERSION)
    if changes.pop("version", None) is None:
        raise InputError(f"{path}: version: is missing; begin with the line 'version = {VERSION}'")
    return changes
