"""From starting Python to the end of the first step, in a new process."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from backburn.wildfire.bench.figures import Figure
from backburn.wildfire.bench.loops import HARD

_FIRST_STEP = f"""
import gymnasium, backburn
env = gymnasium.make({HARD!r})
env.reset(seed=0)
env.step(0)
print(flush=True)
"""


def warm_start(runs: int) -> list[Figure]:
    """The kernel must have been compiled by now."""
    seconds = statistics.median(_first_step() for _ in range(runs))
    return [Figure("warm_start", "warm start to first step", seconds, "s", at_most=2.0)]


def cold_start() -> list[Figure]:
    with tempfile.TemporaryDirectory() as empty:
        seconds = _first_step(NUMBA_CACHE_DIR=empty)
    return [Figure("cold_start", "cold compile, to first step", seconds, "s", at_most=60.0)]


def _first_step(**variables: str) -> float:
    command, start = [sys.executable, "-c", _FIRST_STEP], time.perf_counter()
    with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE) as child:
        assert child.stdout is not None
        child.stdout.readline()
        seconds = time.perf_counter() - start
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return seconds
