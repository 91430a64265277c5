"""Timing several loops in turns, so that a busy spell of the machine slows them alike."""

import time
from collections.abc import Callable, Mapping

Loop = Callable[[], int]  # does a few milliseconds of work, and says how many steps or cells

_TURNS = 20


def race(
    loops: Mapping[str, Loop], seconds: float, clock: Callable[[], float] = time.process_time
) -> dict[str, float]:
    """Each loop's work a second: all that it did, over all the time that it took.

    The processor's clock suits one thread. Several need `time.perf_counter`.
    """
    work, spent = dict.fromkeys(loops, 0), dict.fromkeys(loops, 0.0)
    turn_seconds = seconds / len(loops) / _TURNS
    for turn in range(1, _TURNS + 1):
        for name, loop in loops.items():
            start, left = clock(), turn * turn_seconds - spent[name]
            while clock() - start < left:
                work[name] += loop()
            if left > 0:
                spent[name] += clock() - start
    return {name: work[name] / spent[name] for name in loops}
