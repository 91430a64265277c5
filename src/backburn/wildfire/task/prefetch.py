"""Fetching the next worlds' memory while this one is stepped. It changes nothing but the time.

A batch does not fit the processor's cache, and a world would otherwise wait for each line in turn.
"""

from backburn.wildfire.kernel.bulk import prefetch, prefetch_item, prefetch_record
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.physics.changes import fetch_block
from backburn.wildfire.task.state import AHEAD, NO_TARGET

_MOST = 128  # cells of a list; a larger fire keeps the processor busy by itself


@compiled
def fetch_records(world: World) -> None:
    """What every step reads."""
    prefetch_record(world.command)
    prefetch_record(world.fire)
    prefetch_record(world.air)
    prefetch_record(world.fleet)
    prefetch_record(world.episode)
    prefetch_record(world.outcome)
    prefetch_record(world.survey)
    prefetch(world.units, 0, len(world.units))
    prefetch(world.targets, 0, NO_TARGET)
    prefetch(world.features, 0, len(world.features))
    prefetch(world.mask, 0, len(world.mask))
    prefetch(world.changed, 0, 8)
    prefetch(world.due, 0, 12)
    prefetch(world.front, 0, 48)


@compiled
def fetch_cells(world: World) -> None:
    """What the coming minute will read, by the records."""
    fire, end = world.fire, world.fire.now + 1.0
    igniting, refreshing = fire.due_count > 0 and world.due[0].key <= end, fire.next_refresh <= end
    if igniting or refreshing:
        prefetch(world.nodes, 0, min(world.options.node_rows * world.options.node_columns, _MOST))
        for position in range(min(fire.front_count, _MOST)):
            prefetch_item(world.cells, world.front[position])
            prefetch_item(world.cells, world.front[position] + 1)  # where it may end
    if igniting:
        fetch_block(world, world.due[0].cell, 2)
        prefetch_item(world.burning, fire.burning_count)
    if refreshing:
        for position in range(min(fire.front_count, _MOST)):
            prefetch_item(world.ground, world.front[position])
        for position in range(min(fire.burning_count, _MOST)):
            fetch_block(world, world.burning[position], 0)
    for which in range(AHEAD):
        prefetch_item(world.cells, world.targets[which].cell)
    for unit in world.units:
        if unit.due <= end:
            fetch_block(world, unit.cell, 1)
        elif unit.holding or igniting:
            prefetch_item(world.cells, unit.cell)
