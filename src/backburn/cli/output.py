"""How every command prints: one JSON object or text on stdout, and all else on stderr."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import Annotated, Any

import typer
from rich.console import Console

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def console(*, stderr: bool = False) -> Console:
    """A console that never reads users' text as markup, nor breaks a path across lines."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def bar_console() -> Console:
    """Silent but on a terminal. Elsewhere, an old rich ends even a disabled bar with a new line."""
    screen = console(stderr=True)
    screen.quiet = not screen.is_terminal
    return screen


def mention_v1(default: str) -> None:
    """A default is a promise, so a command that is given no wildfire stays on v0."""
    newer = default.removesuffix("-v0") + "-v1"
    console(stderr=True).print(f"This is {default}. For version 1, name {newer}.")


def print_json(report: Mapping[str, Any]) -> None:
    sys.stdout.write(json.dumps(report, indent=2, allow_nan=False) + "\n")


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """A user's code may print, from Python or from below it."""
    stdout = sys.stdout
    stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
