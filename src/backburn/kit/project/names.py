"""From the name that a user typed to the names that Python, pip and Gymnasium need."""

import importlib.util
import keyword
import re
import sys
from dataclasses import dataclass
from importlib import metadata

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
