"""Naming an environment so that a clone of the project, anywhere, can make it again."""

import ast
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from backburn.kit.contract.lockfile import Target
from backburn.kit.core.frozen import thawed
from backburn.kit.core.identity.assets import relative_to
from backburn.kit.errors import InputError


def portable_target(env: str, arguments: Mapping[str, Any], home: Path) -> Target:
    literals, paths = {}, {}
    for name, value in arguments.items():
        if isinstance(value, os.PathLike):
            value = os.fsdecode(value)
        if isinstance(value, str) and os.path.isabs(value) and os.path.exists(value):
            paths[name] = relative_to(Path(value).resolve(), home)
            continue
        value = thawed(value)
        # A literal has no word for infinity, but this overflows to it.
        literals[name] = (
            repr(value).replace("inf", "1e999") if type(value) is float else repr(value)
        )
        _literal(name, literals[name])
    return Target(
        env=portable_name(env, home),
        arguments=literals,
        path_arguments=paths,
        working_folder=relative_to(Path.cwd(), home),
    )


def portable_name(name: str, home: Path) -> str:
    """`file.py:name` or `model.zip`, with its path from the lock's folder."""
    file, rest = _split(name)
    return relative_to(Path(file).expanduser().resolve(), home) + rest if file else name


def local_name(name: str, home: Path) -> str:
    file, rest = _split(name)
    return os.path.normpath(home / file) + rest if file else name


def _split(name: str) -> tuple[str, str]:
    file, colon, rest = name.rpartition(":")
    if name.endswith(".zip"):
        return name, ""
    return (file, colon + rest) if file.endswith(".py") else ("", name)


def local_arguments(target: Target, home: Path) -> dict[str, Any]:
    literals = {name: _literal(name, text) for name, text in target.arguments.items()}
    paths = {name: os.path.normpath(home / path) for name, path in target.path_arguments.items()}
    return literals | paths


def _literal(name: str, text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        raise InputError(
            f"argument {name}: a lock holds only literals, not {text[:60]}; "
            "pass it in a function that makes the environment, and lock file.py:function"
        ) from None
