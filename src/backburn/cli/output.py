"""How every command prints: one JSON object or text on stdout, and all else on stderr."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import Annotated, Any

import typer
from rich.console import Console

from backburn.kit.core.failure import RunError
from backburn.kit.errors import InputError, printable

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def console(*, stderr: bool = False) -> Console:
    """A console that never reads users' text as markup, nor breaks a path across lines."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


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


def say(lines: Iterable[str], *, stderr: bool = False) -> None:
    for line in lines:
        console(stderr=stderr).print(printable(line))


def warn(report: Mapping[str, Any]) -> None:
    say((f"warning: {note}" for note in report["notes"]), stderr=True)


def written(report: Mapping[str, Any]) -> list[str]:
    return [f"Wrote {path}" for path in report.get("files", {}).values()]


@contextmanager
def playing(episodes: int) -> Iterator[Callable[[int], None]]:
    """Keeps stdout for the result. Yields what to tell of each further number of episodes."""
    from backburn.kit.core.progress import Bar

    played = 0

    def advance(count: int) -> None:
        nonlocal played
        played += count
        bar.show(played / max(episodes, 1), f"{played:,} of {episodes:,} episodes")

    with stdout_to_stderr(), Bar() as bar:
        advance(0)
        yield advance


@contextmanager
def as_bad_input() -> Iterator[None]:
    """For the commands that promise exit code 2 when the user's code fails."""
    try:
        yield
    except RunError as error:
        raise InputError(str(error)) from error


def aligned(rows: list[Any]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in rows]
