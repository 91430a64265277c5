"""Naming a new project, and writing it: all of it, or nothing."""

import importlib.util
import keyword
import os
import re
import sys
from contextlib import chdir
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from string import Template

from backburn.kit.contract import lock
from backburn.kit.core.children import scratch_folder
from backburn.kit.core.files import writing
from backburn.kit.errors import InputError

LONGEST = 28  # characters; the template's lines stay within its width
# The project's own folders, and what it needs but may not be installed yet.
_RESERVED = {
    *("build", "conftest", "dist", "out", "setup", "test", "tests"),
    *("backburn", "pip", "pygame", "pygame_ce", "pytest", "setuptools"),
}
_WORD_BREAK = re.compile(r"[-_. ]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])")


@dataclass(frozen=True)
class Names:
    distribution: str  # my-game
    package: str  # my_game
    id: str  # my_game/MyGame-v0
    spec: str  # my_game:my_game/MyGame-v0, which imports the package first


def names_for(name: str) -> Names:
    """`my-game`, `my_game`, `MyGame` and `My Game` all give the same names."""
    if not re.fullmatch(r"[A-Za-z0-9_. -]*", name):
        raise InputError(
            f"name {name!r}: pip takes only the letters a to z, digits, '-' and '_' in a name"
        )
    words = [word for word in _WORD_BREAK.split(name) if word]
    if not words or not name[0].isalpha():
        example = "-".join(words).lower() if words else "game"
        raise InputError(f"name {name!r}: must start with a letter; try 'my-{example}'")
    package = "_".join(words).lower()
    distribution = package.replace("_", "-")
    if len(package) > LONGEST:
        raise InputError(f"name {name!r}: too long; keep it to {LONGEST} characters")
    if owner := _owner(package):
        raise InputError(f"name {name!r}: {package!r} is {owner}; try 'my-{distribution}'")
    env_id = f"{package}/{''.join(word[0].upper() + word[1:] for word in words)}-v0"
    return Names(distribution, package, env_id, f"{package}:{env_id}")


def _owner(package: str) -> str | None:
    if keyword.iskeyword(package):
        return "a Python keyword"
    if package in sys.stdlib_module_names:
        return "a module of Python's own"
    if package in _RESERVED:
        return "a name that the project needs for something else"
    found = importlib.util.find_spec(package)
    if found and found.origin:  # with no origin it is only a folder, which a package outranks
        return f"already a module, at {found.origin}"
    if any(metadata.distributions(name=package)):
        return "an installed package, which installing the project would replace"
    return None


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
