"""The error for anything that a user got wrong, and the warning for what we had to assume."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message is one line that names the file or argument, the field and the cause.

    The command line prints it without a traceback and exits with 2.
    """


class InputWarning(UserWarning):
    """Input that works, though part of it was left out or had to be assumed."""


@contextmanager
def within(place: object) -> Iterator[None]:
    """Put the name of a file or a field before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def did_you_mean(word: object, known: Iterable[str]) -> str:
    """The end of an error message: the nearest known word, or else all of them."""
    choices = {choice.lower(): choice for choice in known}
    nearest = difflib.get_close_matches(str(word).lower(), choices, n=1)
    if nearest:
        return f"did you mean {choices[nearest[0]]!r}?"
    return f"choose from {', '.join(choices.values())}"
