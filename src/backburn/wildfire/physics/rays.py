"""Travel time along straight rays, at any angle to the grid.

A burned cell remembers the ray by which fire reached it. Its neighbours are tried on straight
rays from an anchor a few cells back along that one, so the front is not bent toward the grid's
axes. Where the ground is even and the way is clear, they keep the ray's far source too, which
makes a fire on uniform ground an exact ellipse.
"""

import math

from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import BREAK, BURNABLE, cell_near, length, locate
from backburn.wildfire.physics.ellipse import crossing_minutes, rated
from backburn.wildfire.physics.state import BURNED, LINE, UNBURNED
from backburn.wildfire.physics.wetting import is_treated

ANCHOR_REACH = 5.0  # cells back along a ray; numerical
RAY_MEMORY = 30.0  # min of travel that a ray looks back in changing weather; numerical
RAY_CONTRAST = 1.5  # times slower that a cell is, for a ray to end there; numerical
FAR_TRUST = 0.1  # ratio of the error risked to the curvature gained; numerical


@compiled
def is_barrier(world: World, index: int) -> bool:
    """No fuel, a line, or a road that flames have not crossed."""
    flags, state = world.ground[index].flags, world.cells[index].state
    if flags & (BURNABLE | BREAK) == BURNABLE:
        return state == LINE
    return not flags & BURNABLE or state == LINE or state == UNBURNED


@compiled
def is_steady(world: World) -> bool:
    return world.day.constant and not world.options.airflow


@compiled
def trace_back(
    world: World, index: int, x: float, y: float, slowest: float, longest: float
) -> tuple[float, float]:
    """Follow the ray (x, y) back from the centre of a cell, where it ends.

    It stops at a barrier, at treated fuel, at a cell in which the whole ray would take more than
    `slowest` minutes, and after `longest` minutes. Returns the share covered, and its minutes.
    """
    cells, ground = world.cells, world.ground
    across, down = (-1 if x > 0.0 else 1), (-world.site.stride if y > 0.0 else world.site.stride)
    per_column, per_row = 1.0 / max(abs(x), 1e-9), 1.0 / max(abs(y), 1e-9)
    next_column, next_row = 0.5 * per_column, 0.5 * per_row
    covered, minutes, level = 0.0, 0.0, length(x, y)
    whole = _whole_ray_minutes(rated(world, index), ground[index], x, y, level)
    while True:
        reached = min(next_column, next_row, 1.0)
        minutes += whole * (reached - covered)
        covered = reached
        if covered >= 1.0 or minutes > longest:
            return covered, minutes
        if abs(next_column - next_row) < 1e-6:
            if is_barrier(world, index + across) and is_barrier(world, index + down):
                return covered, minutes
            index += across + down
            next_column += per_column
            next_row += per_row
        elif next_column < next_row:
            index += across
            next_column += per_column
        else:
            index += down
            next_row += per_row
        if is_barrier(world, index) or is_treated(cells[index], world.fire.now):
            return covered, minutes
        whole = _whole_ray_minutes(rated(world, index), ground[index], x, y, level)
        if whole > slowest:
            return covered, minutes


@inlined
def _whole_ray_minutes(cell: Record, ground: Record, x: float, y: float, level: float) -> float:
    if ground.rise_x | ground.rise_y:
        return crossing_minutes(cell, ground, x, y)
    return cell.pace * level - cell.push_x * x - cell.push_y * y


@compiled
def anchor_of(world: World, index: int) -> tuple[float, float, float]:
    """The ray to a newly burned cell from the point that its neighbours are tried from.

    Returns that ray, and the minutes along it under the present weather.
    """
    cell = world.cells[index]
    x, y = float(cell.ray_x), float(cell.ray_y)
    if x == 0.0 and y == 0.0:
        return 0.0, 0.0, 0.0
    shorten = min(ANCHOR_REACH / length(x, y), 1.0)
    x, y = x * shorten, y * shorten
    own = crossing_minutes(cell, world.ground[index], x, y)
    longest = math.inf if is_steady(world) else RAY_MEMORY
    share, minutes = trace_back(world, index, x, y, RAY_CONTRAST * own, longest)
    if share < 1.0:
        column, row = locate(world, index)
        beyond = cell_near(world, column - x * (share + 1e-3), row - y * (share + 1e-3))
        if is_barrier(world, beyond):  # the fire bent round it, so no ray starts further back
            cell.ray_x, cell.ray_y = x * share, y * share
    return x * share, y * share, minutes


@compiled
def by_ray(
    world: World, index: int, target: int, x: float, y: float, anchor: tuple[float, float, float]
) -> tuple[float, float, float]:
    """The minutes by which fire reaches a neighbour, at (x, y), after a cell; and its ray there."""
    cell, ground = world.cells[index], world.ground[index]
    near_x, near_y, near_minutes = anchor
    share, minutes = trace_back(world, target, near_x + x, near_y + y, math.inf, math.inf)
    if share < 0.9999:  # not 1: an anchor often lies on a barrier's very edge
        return math.inf, x, y
    minutes = minutes / share - near_minutes
    near, whole = length(near_x, near_y), length(cell.ray_x, cell.ray_y)
    if whole < near + 0.01 or near < 0.4:
        return minutes, near_x + x, near_y + y

    # Going further back than the anchor gains on curvature, and is blind to the ground on the way.
    # Go only so far that what the ground differs between the two rays costs less than is gained.
    if_even = lag_on_even_ground(cell, ground, near_x, near_y, x, y)
    unevenness = abs(minutes - if_even) / near + 1e-12
    far = min(whole, near + FAR_TRUST * cell.pace / (near * unevenness))
    if far > near + 0.25 or far == whole:
        far = min(far, _clear_length(world, target, cell.ray_x + x, cell.ray_y + y))
    far = max(far, near)
    far_x, far_y = near_x * far / near, near_y * far / near
    minutes += lag_on_even_ground(cell, ground, far_x, far_y, x, y) - if_even
    return minutes, far_x + x, far_y + y


@compiled
def lag_on_even_ground(
    cell: Record, ground: Record, ray_x: float, ray_y: float, x: float, y: float
) -> float:
    """How much later a ray would end if it ended (x, y) further, on ground all like this cell's."""
    further = crossing_minutes(cell, ground, ray_x + x, ray_y + y)
    return further - crossing_minutes(cell, ground, ray_x, ray_y)


@inlined
def _clear_length(world: World, index: int, x: float, y: float) -> float:
    """How much of the ray (x, y) to a cell is clear, by the ray of a cell that lies on it."""
    whole = length(x, y)
    if whole <= ANCHOR_REACH + 1.5:
        return whole + 2.0
    column, row = locate(world, index)
    back = (ANCHOR_REACH + 1.0) / whole
    witness = cell_near(world, column - x * back, row - y * back)
    cell = world.cells[witness]
    if cell.state != BURNED:
        return 0.0
    witness_column, witness_row = locate(world, witness)
    x, y = x + witness_column - column, y + witness_row - row
    own = length(cell.ray_x, cell.ray_y)
    apart = abs(x * cell.ray_y - y * cell.ray_x) / (length(x, y) * own + 1e-12)
    return ANCHOR_REACH + 3.0 + min(own, 0.5 / (apart + 1e-12))
