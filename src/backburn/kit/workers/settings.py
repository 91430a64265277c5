"""Environment variables that a library reads, set only while it does."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager


@contextmanager
def variables(defaults: Mapping[str, str]) -> Iterator[None]:
    """Those that the user has set are left alone."""
    added = {name: value for name, value in defaults.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
