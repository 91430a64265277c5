"""A binary heap of cells in an array of QUEUED records. The caller keeps its size."""

import numpy as np

from backburn.wildfire.kernel.compiler import compiled


@compiled
def push(queue: np.ndarray, size: int, key: float, cell: int) -> int:
    """Returns the new size. A full heap drops the cell, so callers must cope with a loss."""
    if size == len(queue):
        return size
    at = size
    while at > 0 and queue[(at - 1) >> 1].key > key:
        parent = queue[(at - 1) >> 1]
        queue[at].key, queue[at].cell = parent.key, parent.cell
        at = (at - 1) >> 1
    queue[at].key, queue[at].cell = key, cell
    return size + 1


@compiled
def pop(queue: np.ndarray, size: int) -> int:
    """Returns the cell with the least key. The size is then one less."""
    least, size = queue[0].cell, size - 1
    key, cell = queue[size].key, queue[size].cell
    at, child = 0, 1
    while child < size:
        child += queue[child + 1].key < queue[child].key  # past the end lies the one that moves
        if queue[child].key >= key:
            break
        queue[at].key, queue[at].cell = queue[child].key, queue[child].cell
        at, child = child, 2 * child + 1
    queue[at].key, queue[at].cell = key, cell
    return least
