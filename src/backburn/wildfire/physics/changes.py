"""Keeping track of what has changed, so that no one need look at the whole map."""

from backburn.wildfire.kernel.bulk import prefetch_item
from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import locate


@compiled
def widen(box: Record, column: int, row: int) -> None:
    box.top, box.bottom = min(box.top, row), max(box.bottom, row)
    box.left, box.right = min(box.left, column), max(box.right, column)


@compiled
def log_change(world: World, index: int) -> None:
    """Tell whoever draws the map. A count past the list's length means that it overflowed."""
    fire = world.fire
    if fire.changed_count < len(world.changed):
        world.changed[fire.changed_count] = index
    fire.changed_count += 1


@compiled
def touch(world: World, index: int) -> None:
    """Note a cell that was altered, so that it is drawn again, and cleared for the next episode."""
    column, row = locate(world, index)
    widen(world.fire.touched, column, row)
    log_change(world, index)


@inlined
def fetch_block(world: World, index: int, reach: int) -> None:
    """Start to bring the cells around one into the processor's cache. `reach` is a literal."""
    for row in range(-reach, reach + 1):
        middle = index + row * world.site.stride
        for column in range(-reach, reach + 1):
            prefetch_item(world.cells, middle + column)
        prefetch_item(world.ground, middle - reach)
        prefetch_item(world.ground, middle + reach)
