"""Writing a new project: all of it, or nothing."""

import os
import tempfile
from dataclasses import asdict
from pathlib import Path
from string import Template

from backburn.kit.contract.lockfile import DEFAULT_PATH, write_lock
from backburn.kit.contract.locking import draw_up
from backburn.kit.contract.records import Search, Target, Tolerance
from backburn.kit.errors import InputError
from backburn.kit.project.names import Names, names_for

TEMPLATE = Path(__file__).with_name("template")


def write_project(path: str) -> tuple[Path, Names]:
    """Make the folder `path`, whose last part names the project."""
    if not path.strip():
        raise InputError("name: it is empty; try 'my-game'")
    folder = Path(os.path.expanduser(path))
    if os.path.lexists(folder):
        raise InputError(f"{folder}: already exists; choose another name")
    names = names_for(folder.name)
    try:
        nearest = next(parent for parent in folder.absolute().parents if parent.exists())
        with tempfile.TemporaryDirectory(prefix=".backburn-new-", dir=nearest) as scratch:
            draft = Path(scratch, folder.name).resolve()
            fill_in(draft, names)
            _lock(draft, names)
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(folder)  # fails if anything has been put there meanwhile
    except OSError as error:
        raise InputError(f"{folder}: cannot write it: {error.strerror or error}") from error
    return folder, names


def fill_in(folder: Path, names: Names) -> None:
    renamed = {"package": names.package, "gitignore": ".gitignore"}
    for source in TEMPLATE.rglob("*.tmpl"):
        parts = source.relative_to(TEMPLATE).with_suffix("").parts
        target = folder.joinpath(*(renamed.get(part, part) for part in parts))
        target.parent.mkdir(parents=True, exist_ok=True)
        text = Template(source.read_text(encoding="utf-8")).substitute(asdict(names))
        target.write_text(text, encoding="utf-8", newline="\n")


def _lock(folder: Path, names: Names) -> None:
    """Made here and now, so that it holds this machine's versions."""
    target = Target(env=names.spec)
    autopilot = f"{names.package}/autopilot.py:autopilot"
    search = Search(seed=0, max_steps=1000, seconds=20.0, policies=[autopilot])
    tolerance = Tolerance(relative=1e-4, absolute=1e-6)
    write_lock(folder / DEFAULT_PATH, draw_up(target, folder, search, tolerance))
