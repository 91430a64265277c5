"""Running the slices of a batch on several threads."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from backburn.wildfire.kernel.compiler import Entry
from backburn.wildfire.kernel.memory import Memory


@cache
def _pool(process: int, workers: int) -> ThreadPoolExecutor:
    """Keyed by process, as a forked child inherits a pool but not its threads."""
    return ThreadPoolExecutor(workers, thread_name_prefix="backburn")


def run_lanes(entry: Entry, memory: Memory) -> None:
    addresses = memory.addresses
    if memory.lanes == 1:
        entry.run(addresses, 0, memory.worlds)
        return
    own, *others = memory.lane_bounds()
    pool = _pool(os.getpid(), len(others))
    running = [pool.submit(entry.run, addresses, *bounds) for bounds in others]
    try:
        entry.run(addresses, *own)
    finally:
        for lane in running:  # even after Ctrl-C: they write to this memory
            lane.result()
