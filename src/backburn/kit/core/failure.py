"""Saying whose code failed, and where."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from backburn.kit.errors import InputError

FAILURES = (Exception, SystemExit)  # a user's code may call sys.exit
_LIBRARIES = (sys.prefix, sys.base_prefix, str(Path(__file__).parents[1]))


class RunError(InputError):
    """A policy, an environment or an endpoint failed, so there is no score. Exit 1."""


def files_run(error: BaseException) -> list[tuple[Path, int]]:
    """Each file and line on the way to an error."""
    frames = traceback.walk_tb(error.__traceback__)
    return [(Path(frame.f_code.co_filename), line) for frame, line in frames]


def place_of(error: BaseException, culprit: str = "") -> str:
    """The last line of the culprit's file, or else of the user's, though a library raised."""
    run = files_run(error)
    named = [each for each in run if each[0].name == _file_of(culprit)]
    own = [each for each in run if not str(each[0]).startswith(_LIBRARIES)]
    file, line = (named or own or run)[-1]
    return f"{file.name}, line {line}"


def explain(error: BaseException, culprit: str = "") -> str:
    """An exception as one line, with its place."""
    # `gym.make` adds all of its arguments.
    said = " ".join(str(error).partition(" was raised from the environment creator")[0].split())
    return f"{type(error).__name__}{': ' * bool(said)}{said[:300]} ({place_of(error, culprit)})"


def blame(culprit: str, doing: str, error: BaseException) -> InputError:
    """Bad input already names its cause, and stays as it is."""
    if isinstance(error, RunError):
        return RunError(f"{culprit}: {doing}: {error}")
    if isinstance(error, InputError):
        return error
    return RunError(f"{culprit}: {doing} raised {explain(error, culprit)}")


@contextmanager
def blaming(doing: str, *suspects: str | None) -> Iterator[None]:
    """Of several suspects, the one whose file ran last is blamed, or else all."""
    try:
        yield
    except InputError:
        raise
    except FAILURES as error:
        names = [name for name in suspects if name]
        ran = [n for file, _ in files_run(error) for n in names if _file_of(n) == file.name]
        is_clear = ran and len(set(map(_file_of, names))) == len(names)
        raise blame(ran[-1] if is_clear else " with ".join(names), doing, error) from error


def _file_of(name: str) -> str:
    return Path(name.rpartition(":")[0] or name).name
