"""Running a function on many items, over this machine's cores or a Ray cluster."""

import os
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import TypeVar

from backburn.kit.core.arguments import whole

__all__ = ["core_count", "spread"]

Item = TypeVar("Item")
Result = TypeVar("Result")


def spread(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    workers: int | None = None,
    ray: str | None = None,
    files: Iterable[str | Path] = (),
) -> Generator[Result, None, None]:
    """Yield `function(item)` for each item, in order.

    `workers` is how many run at once: by default every core, or the whole cluster at the address
    `ray`. One local worker is this process. Each other worker unpickles `function` once, and may
    be lost: its item is then run again. What `function` raises is raised here.

    A Ray node that lacks them gets copies of the user's imported modules and of `files`. It finds
    those by paths relative to the working folder.
    """
    if workers is not None:
        workers = whole("workers", workers, 1)
    items = list(items)
    count = min(workers or core_count(), len(items))
    if not items or (ray is None and count == 1):
        return (function(item) for item in items)

    from backburn.kit.core.workers.parcel import pack

    if ray is None:
        from backburn.kit.core.workers.processes import over_processes

        return over_processes(pack(function), items, count)

    from backburn.kit.core.workers.cluster import over_cluster

    return over_cluster(pack(function, [Path(file) for file in files]), items, ray, workers)


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
