"""The kernel's ellipse in every cell, with no fire spreading."""

import numpy as np

from backburn.wildfire.kernel.compiler import Entry
from backburn.wildfire.kernel.memory import Memory, world_at
from backburn.wildfire.land.state import BURNABLE, RISE_STEPS, length
from backburn.wildfire.physics import burn, ellipse, moisture, rothermel
from benchmarks.truth.search import Ellipses


def _rate_all(addresses: np.ndarray, start: int, stop: int) -> None:
    """Leaves in each cell its uphill rate as `time`, and whether that crowns as `listed`."""
    world = world_at(addresses, start)
    burn.clear_fire(world, world.fire.seed)
    moisture.condition_fuel(world)
    burn.refresh(world)
    for index in range((world.site.rows + 2) * world.site.stride):
        cell, ground = world.cells[index], world.ground[index]
        if ground.flags & BURNABLE:
            ellipse.rate_cell(world, index)
            # In calm air the head runs uphill, and on the flat any way will do.
            x, y = ground.rise_x + 1e-6, float(ground.rise_y)
            x, y = x / length(x, y), y / length(x, y)
            metres = world.site.cell_size * ellipse.ground_length(ground, x, y)
            cell.time = metres / ellipse.crossing_minutes(cell, ground, x, y)
            cell.intensity = rothermel.fireline_intensity(cell.heat, cell.time)
            cell.listed = ellipse.is_crowning(world, ground, cell.intensity)


_RATE_ALL = Entry(_rate_all)


def rate_everywhere(memory: Memory) -> np.ndarray:
    """The map of rated cells, for a memory from `free_burn.prepare`, which this uses up."""
    _RATE_ALL.run(memory.addresses, 0, 1)
    return as_map(memory, memory.own["cells"])


def ellipses_of(memory: Memory) -> Ellipses:
    cells, ground = rate_everywhere(memory), as_map(memory, memory.shared["ground"])
    pace = np.where(ground["flags"] & BURNABLE, cells["pace"], np.inf)
    rise_x, rise_y = ground["rise_x"] / RISE_STEPS, ground["rise_y"] / RISE_STEPS
    return Ellipses(pace, cells["push_x"], cells["push_y"], rise_x, rise_y)


def as_map(memory: Memory, records: np.ndarray) -> np.ndarray:
    """A view of one of the kernel's arrays of cells, without its border."""
    return records.reshape(-1, memory.shared["site"][0].stride)[1:-1, 1:-1]
