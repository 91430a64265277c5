"""What goes wrong while episodes are played."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from backburn.kit.errors import InputError


class RunError(InputError):
    """A policy, an environment or an endpoint failed, so there is no score. Exit 1."""


class CannotResumeError(InputError):
    """What was saved of an episode does not fit it: bad input, not a failure of play."""


def blame(culprit: str, doing: str, error: BaseException) -> RunError:
    """One line that says whose code failed, and where."""
    if isinstance(error, RunError):
        return RunError(f"{culprit}: {doing}: {error}")
    frames = traceback.extract_tb(error.__traceback__)
    named = Path(culprit.rpartition(":")[0]).name
    frame = ([frame for frame in frames if Path(frame.filename).name == named] or frames)[-1]
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    return RunError(f"{culprit}: {doing} raised {type(error).__name__}: {error} ({place})")


@contextmanager
def suspecting(env: str, policy: str | None, doing: str) -> Iterator[None]:
    """For work in which either may fail. The one whose file ran last is blamed, or else both."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        suspects = [name for name in (env, policy) if name]
        ran = [
            name
            for frame in traceback.extract_tb(error.__traceback__)
            for name in suspects
            if Path(name.rpartition(":")[0]).name == Path(frame.filename).name
        ]
        is_clear = ran and len({name.rpartition(":")[0] for name in suspects}) == len(suspects)
        raise blame(ran[-1] if is_clear else " with ".join(suspects), doing, error) from error
