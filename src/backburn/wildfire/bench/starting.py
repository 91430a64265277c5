"""From starting Python to the end of the first step, in a new process."""

import statistics
import time

from backburn.kit.core.children import Child, scratch_folder
from backburn.kit.core.failure import RunError
from backburn.wildfire.bench.figures import Figure
from backburn.wildfire.bench.loops import HARD, HARD_V1

_FIRST_STEP = """
import time, gymnasium, backburn
env = gymnasium.make({!r})
env.reset(seed=0)
env.step(0)
print(time.time(), flush=True)
"""


def warm_start(runs: int) -> list[Figure]:
    """The kernel must have been compiled by now."""
    seconds = statistics.median(_first_step(HARD) for _ in range(runs))
    return [Figure("warm_start", "warm start to first step", seconds, "s", at_most=2.0)]


def cold_start() -> list[Figure]:
    figures = []
    for name, version, env in (("cold_start", "v0", HARD), ("cold_start_v1", "v1", HARD_V1)):
        with scratch_folder() as empty:
            seconds = _first_step(env, NUMBA_CACHE_DIR=str(empty))
        measure = f"cold compile, to first step: {version}"
        figures.append(Figure(name, measure, seconds, "s", at_most=45.0))
    return figures


def _first_step(env: str, **variables: str) -> float:
    start = time.time()
    with Child(["-c", _FIRST_STEP.format(env)], variables) as child:
        code = child.process.wait()
    if code:
        raise RunError(f"the first step failed: {child.tail.strip().splitlines()[-1:]}")
    return float(child.tail.split()[-1]) - start
