"""Flames cross a break that is too narrow for them: a line, a road, or ground that cannot burn."""

import math

from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import (
    BREAK,
    BURNABLE,
    INSIDE,
    ROAD,
    STEP_X,
    STEP_Y,
    length,
    neighbour,
)
from backburn.wildfire.physics import changes, ellipse, front, rothermel
from backburn.wildfire.physics.rays import is_barrier
from backburn.wildfire.physics.state import BACKFIRE, LINE, NO_SOURCE, UNBURNED

BREAK_PER_FLAME = 1.5  # m of break that holds each m of flame; Alexander and others (2004)


@compiled
def break_width(world: World, index: int) -> float:
    """Metres without fuel across a cell. A line along a road adds to it."""
    cell, flags = world.cells[index], world.ground[index].flags
    if not flags & BURNABLE:
        return world.site.cell_size
    width = world.options.road_width if flags & (BREAK | ROAD) == BREAK | ROAD else 0.0
    if len(world.barrier_widths):
        width = max(width, world.barrier_widths[index])
    return width + (cell.line_width if cell.state == LINE else 0.0)


@compiled
def _intensity_toward(world: World, index: int, x: float, y: float) -> float:
    """A front that moves along a break, or away from it, throws nothing at it.

    One within 45° of the side counts whole, since a break may lie on the grid's diagonal.
    """
    cell = world.cells[index]
    out_x, out_y = ellipse.time_gradient(cell, world.ground[index])
    facing = math.sqrt(2.0) * (out_x * x + out_y * y) / (length(out_x, out_y) + 1e-12)
    speed = ellipse.speed_toward(cell, x, y) * world.site.cell_size
    most = rothermel.fireline_intensity(cell.heat, speed)
    return min(cell.intensity * min(max(facing, 0.0), 1.0), most)


@compiled
def cross(world: World, index: int, side: int) -> bool:
    """Carry a newly burned cell's fire over the break at its side, if its flames reach so far."""
    cell, x, y = world.cells[index], float(STEP_X[side]), float(STEP_Y[side])
    if cell.origin == BACKFIRE and cell.source == NO_SOURCE:  # lit at the edge, it has had no run
        return False
    reach = BREAK_PER_FLAME * rothermel.flame_length(_intensity_toward(world, index, x, y))
    landing, steps = neighbour(world, index, side), 1
    while world.ground[landing].flags & (INSIDE | BURNABLE) == INSIDE and reach > 0.0:
        reach -= world.site.cell_size
        landing, steps = neighbour(world, landing, side), steps + 1
    if not world.ground[landing].flags & BURNABLE:
        return False
    other = world.cells[landing]
    if is_barrier(world, landing):
        reach -= break_width(world, landing)
    elif other.state != UNBURNED:
        return False
    if reach <= 0.0 or front.is_stalled(_touched(world, landing)):
        return False
    other.state = UNBURNED
    minutes = front.step_minutes(world, index, landing, side) * steps
    source = (side + 4) & 7 if steps == 1 else NO_SOURCE
    front.threaten(world, landing, cell.time + minutes, source, cell.origin, x, y)
    world.fire.breaches += 1
    return True


@compiled
def _touched(world: World, index: int) -> Record:
    changes.touch(world, index)
    return ellipse.rated(world, index)
