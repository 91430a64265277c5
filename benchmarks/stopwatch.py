"""Timing a part of a program from outside it."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any


class Stopwatch:
    """Adds up the time spent in the functions that it wraps."""

    seconds = 0.0

    def __call__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def timed(*arguments: Any, **keywords: Any) -> Any:
            began = time.perf_counter()
            try:
                return function(*arguments, **keywords)
            finally:
                self.seconds += time.perf_counter() - began

        return timed
