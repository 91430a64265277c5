"""The error for what a user got wrong, the warning for what we assumed, and their wording."""

import difflib
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# A terminal's colour codes, and Markdown's code fences.
PASTED = re.compile(r"\x1b\[[0-9;]*m|^```\w*(?=\r|$)", re.MULTILINE)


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


def label(name: object) -> str:
    """A name as one line that is safe to print."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", PASTED.sub("", str(name)))
    return " ".join(unicodedata.normalize("NFC", text).split())


def quote(value: object) -> str:
    """A value as an error message shows it: short, and on one line."""
    text = " ".join(repr(value).split())
    return text if len(text) <= 60 else f"{text[:56]}…{text[-1]}"


def printable(text: str) -> str:
    """A file's or an environment's words must not steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def listing(names: Iterable[str], most: int = 5) -> str:
    names = list(names)
    more = f", and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)
