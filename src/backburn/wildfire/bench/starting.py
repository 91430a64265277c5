"""From starting Python to the end of the first step, in a new process."""

import statistics
import time

from backburn.kit.core.children import Child, scratch_folder
from backburn.kit.core.failure import RunError
from backburn.wildfire.bench.figures import Figure
from backburn.wildfire.bench.loops import HARD

_FIRST_STEP = f"""
import time, gymnasium, backburn
env = gymnasium.make({HARD!r})
env.reset(seed=0)
env.step(0)
print(time.time(), flush=True)
"""


def warm_start(runs: int) -> list[Figure]:
    """The kernel must have been compiled by now."""
    seconds = statistics.median(_first_step() for _ in range(runs))
    return [Figure("warm_start", "warm start to first step", seconds, "s", at_most=2.0)]


def cold_start() -> list[Figure]:
    with scratch_folder() as empty:
        seconds = _first_step(NUMBA_CACHE_DIR=str(empty))
    return [Figure("cold_start", "cold compile, to first step", seconds, "s", at_most=60.0)]


def _first_step(**variables: str) -> float:
    start = time.time()
    with Child(["-c", _FIRST_STEP], variables) as child:
        code = child.process.wait()
    if code:
        raise RunError(f"the first step failed: {child.tail.strip().splitlines()[-1:]}")
    return float(child.tail.split()[-1]) - start
