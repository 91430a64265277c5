"""Letting the fire burn on for a look, and then putting it back as it was."""

from backburn.wildfire.kernel.bulk import copy, copy_record, erase
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Memory, World
from backburn.wildfire.physics import airflow, burn, structures

_KEPT = ("fire", "air", "cells", "front", "burning", "due", "structures", "alight", "nodes", "sky")


def make_room(memory: Memory) -> None:
    memory.add_scratch(**{f"kept_{name}": memory.own[name][0].size for name in _KEPT})


@compiled
def keep(world: World) -> None:
    """The work goes with the fire's size, not with the map's."""
    fire, stride = world.fire, world.site.stride
    copy_record(world.kept_fire, fire)
    copy_record(world.kept_air, world.air)
    top, bottom, left, right = burn.used_cells(world, fire.touched)
    for row in range(top, bottom):
        copy(world.kept_cells, world.cells, row * stride + left, row * stride + right)
    copy(world.kept_front, world.front, 0, fire.front_count)
    copy(world.kept_burning, world.burning, 0, fire.burning_count)
    copy(world.kept_due, world.due, 0, fire.due_count)
    copy(world.kept_structures, world.structures, 0, fire.structure_count)
    copy(world.kept_alight, world.alight, 0, fire.alight_count)
    copy(world.kept_sky, world.sky, 0, len(world.sky))
    top, bottom, _, _ = airflow.active_nodes(world)
    width = world.options.node_columns
    copy(world.kept_nodes, world.nodes, top * width, bottom * width)


@compiled
def rewind(world: World) -> None:
    """Go back to the last `keep`, which was in this same call to the kernel."""
    fire, stride, width = world.fire, world.site.stride, world.options.node_columns
    top, bottom, left, right = burn.used_cells(world, fire.touched)
    houses = structures.gather(world, top - 1, bottom - 1, left - 1, right - 1)
    for row in range(top, bottom):
        erase(world.cells, row * stride + left, row * stride + right)
    for position in range(houses):
        number = world.nearby[position]
        world.cells[world.structures[number].cell].structure = number + 1
    top, bottom, _, _ = airflow.active_nodes(world)
    erase(world.nodes, top * width, bottom * width)

    copy_record(fire, world.kept_fire)
    copy_record(world.air, world.kept_air)
    top, bottom, left, right = burn.used_cells(world, fire.touched)
    for row in range(top, bottom):
        copy(world.cells, world.kept_cells, row * stride + left, row * stride + right)
    copy(world.front, world.kept_front, 0, fire.front_count)
    copy(world.burning, world.kept_burning, 0, fire.burning_count)
    copy(world.due, world.kept_due, 0, fire.due_count)
    copy(world.structures, world.kept_structures, 0, fire.structure_count)
    copy(world.alight, world.kept_alight, 0, fire.alight_count)
    copy(world.sky, world.kept_sky, 0, len(world.sky))
    top, bottom, _, _ = airflow.active_nodes(world)
    copy(world.nodes, world.kept_nodes, top * width, bottom * width)
