"""Writing a new project: all of it, or nothing."""

import os
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path
from string import Template

from backburn.kit.contract import lock
from backburn.kit.core.children import scratch_folder
from backburn.kit.core.files import writing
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
    nearest = next(filter(os.path.exists, folder.absolute().parents))
    with writing(folder), scratch_folder(".backburn-new-", nearest) as scratch:
        draft = Path(scratch, folder.name).resolve()
        fill_in(draft, names)
        _lock(draft, names)
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(folder)  # fails if anything has been put there meanwhile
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
    with chdir(folder):
        lock(names.spec, policies=[f"{names.package}/autopilot.py:autopilot"])
