"""The front: the unburned cells that fire is crossing, and when it will reach each one's centre."""

from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import STEP_X, STEP_Y, neighbour
from backburn.wildfire.physics import ellipse, queue
from backburn.wildfire.physics.changes import log_change
from backburn.wildfire.physics.rays import is_barrier
from backburn.wildfire.physics.rothermel import fireline_intensity
from backburn.wildfire.physics.state import (
    BACKFIRE,
    BURNED,
    NO_SOURCE,
    RENEWALS,
    ROTHERMEL,
    THREATENED,
    UNBURNED,
)
from backburn.wildfire.physics.wetting import burn_off_retardant, is_treated


@compiled
def is_stalled(cell: Record) -> bool:
    """Whether a rated cell is past its moisture of extinction."""
    return cell.heat <= ellipse.NO_HEAT


@compiled
def is_burning(world: World, index: int) -> bool:
    cell = world.cells[index]
    return cell.state == BURNED and cell.burns_until > world.fire.now


@compiled
def _stops_fire(world: World, index: int) -> bool:
    if is_barrier(world, index):
        return True
    treated = is_treated(world.cells[index], world.fire.now)
    return treated and is_stalled(ellipse.rated(world, index))


@inlined
def is_open(world: World, index: int, direction: int) -> bool:
    """Whether fire can pass to a neighbour: not between two corners that both stop it."""
    if direction & 1 == 0:
        return True
    return not (
        _stops_fire(world, neighbour(world, index, direction - 1))
        and _stops_fire(world, neighbour(world, index, direction + 1))
    )


@compiled
def threaten(
    world: World, index: int, time: float, source: int, origin: int, ray_x: float, ray_y: float
) -> None:
    """Put a rated cell on the front, or give it an earlier time."""
    cell, fire = world.cells[index], world.fire
    if cell.state == UNBURNED:
        cell.state, cell.dies_at = THREATENED, 0.0
        fire.threatened += 1
        log_change(world, index)
    if not cell.listed:
        cell.listed = True
        world.front[fire.front_count] = index
        fire.front_count += 1
    cell.time, cell.source, cell.origin = time, source, origin
    cell.ray_x, cell.ray_y = ray_x, ray_y
    ellipse.measure_intensity(world, cell, world.ground[index])
    schedule(world, index)


@compiled
def schedule(world: World, index: int) -> None:
    """A cell that a full heap drops is found by the next sweep, and keeps its time."""
    fire, time = world.fire, world.cells[index].time
    if time <= fire.due_until:
        fire.due_count = queue.push(world.due, fire.due_count, time, index)


@compiled
def source_of(world: World, index: int) -> int:
    """The burned cell that a threatened one is lit from. An ember or a torch is its own source."""
    source = world.cells[index].source
    return index if source == NO_SOURCE else neighbour(world, index, source)


@inlined
def step_minutes(world: World, start: int, end: int, direction: int) -> float:
    """From the centre of one cell straight to that of its neighbour."""
    x, y = 0.5 * STEP_X[direction & 7], 0.5 * STEP_Y[direction & 7]
    leaving = ellipse.crossing_minutes(ellipse.rated(world, start), world.ground[start], x, y)
    return leaving + ellipse.crossing_minutes(ellipse.rated(world, end), world.ground[end], x, y)


@compiled
def retime(world: World, index: int) -> None:
    """Carry a threatened cell's progress over to a new ellipse, after weather or water."""
    before = world.renewals[0]
    _note_front(world, index, before)
    ellipse.rate_cell(world, index)
    _carry_over(world, before)


@inlined
def _note_front(world: World, index: int, before: Record) -> None:
    cell = world.cells[index]
    before.cell, before.stalled, before.speed = index, is_stalled(cell), ellipse.front_speed(cell)
    before.gradient_x, before.gradient_y = ellipse.time_gradient(cell, world.ground[index])


@compiled
def _carry_over(world: World, before: Record) -> None:
    index, speed, now = before.cell, before.speed, world.fire.now
    cell = world.cells[index]
    slower = ellipse.refract(cell, world.ground[index], before.gradient_x, before.gradient_y)
    cell.intensity = fireline_intensity(cell.heat, speed / slower)
    stalled = is_stalled(cell)
    if world.options.spread == ROTHERMEL:
        cell.time = now + max(cell.time - now, 1e-3) * slower
        if (cell.time - now) * speed > 2.0 * world.site.cell_size * slower:
            stalled |= _catch_up(world, index)
        if slower < 1.0 and (cell.wet_until or cell.retardant_until):
            _hold_back(world, index)
    elif stalled != before.stalled:
        cell.time = now + (1e9 if stalled else world.options.automaton_minutes)
    if not stalled:
        cell.dies_at = 0.0
    elif cell.dies_at == 0.0:
        source = source_of(world, index)
        cell.dies_at = now + world.beds[world.ground[source].bed].burn_minutes
        cell.dies_at += holdover_minutes(world, source)


@compiled
def holdover_minutes(world: World, index: int) -> float:
    """How long after a cell has burned its embers can still wake a stalled front."""
    return world.beds[world.ground[index].bed].holdover_minutes if world.options.holdover else 0.0


@compiled
def _catch_up(world: World, index: int) -> bool:
    """Hurry a front that is held up in its source cell, whose changes `retime` does not see.

    Returns whether it is stalled there.
    """
    cell, source = world.cells[index], source_of(world, index)
    if source == index:
        return False
    cell.time = min(cell.time, world.fire.now + step_minutes(world, source, index, cell.source + 4))
    return is_stalled(world.cells[source])


@compiled
def _hold_back(world: World, index: int) -> None:
    """A cell that dries hurries its whole front on, but the fire must still cross its source."""
    cell, source = world.cells[index], source_of(world, index)
    if source != index and not is_stalled(ellipse.rated(world, source)):
        x, y = -0.5 * STEP_X[cell.source], -0.5 * STEP_Y[cell.source]
        leaving = ellipse.crossing_minutes(world.cells[source], world.ground[source], x, y)
        onward = ellipse.crossing_minutes(cell, world.ground[index], x, y)
        cell.time = max(cell.time, world.cells[source].time + leaving + onward)


@compiled
def drop(world: World, index: int, by_hand: bool) -> None:
    """Take a cell off the front."""
    cell, fire = world.cells[index], world.fire
    cell.state = UNBURNED
    fire.threatened -= 1
    if not by_hand:
        fire.stops_natural += 1
    elif cell.origin != BACKFIRE:
        fire.stops_by_hand += 1
    log_change(world, index)


@compiled
def close_corners(world: World, index: int) -> None:
    """After a cell has come to stop fire, cut off what was slipping past it on a diagonal."""
    for side in range(0, 8, 2):
        other = neighbour(world, index, side)
        cell = world.cells[other]
        if cell.state != THREATENED or is_open(world, other, cell.source):
            continue
        cell.state = UNBURNED
        world.fire.threatened -= 1
        log_change(world, other)
        earliest = cell.time
        for direction in range(8):
            source = neighbour(world, other, direction)
            if world.cells[source].state == BURNED and is_open(world, other, direction):
                time = world.cells[source].time + step_minutes(world, source, other, direction + 4)
                if cell.state == UNBURNED or time < cell.time:
                    x, y = float(-STEP_X[direction]), float(-STEP_Y[direction])
                    threaten(world, other, max(time, earliest), direction, cell.origin, x, y)


@compiled
def refresh_front(world: World, minutes: float) -> None:
    """Bring the front up to date with the weather. A stalled stretch dies with its embers."""
    count = 0
    for position in range(world.fire.front_count):
        index = world.front[position]
        cell = world.cells[index]
        if cell.state != THREATENED:
            continue
        if cell.retardant_until > world.fire.now:
            burn_off_retardant(cell, world.cells[source_of(world, index)].intensity, minutes)
        _note_front(world, index, world.renewals[count])
        count += 1
        if count == RENEWALS:
            _renew(world, count)
            count = 0
    _renew(world, count)


@compiled
def _renew(world: World, count: int) -> None:
    """`retime` for many cells, a stage at a time.

    One cell is a long chain of roots and quotients. In short stages a processor overlaps several.
    """
    renewals, now = world.renewals, world.fire.now
    for number in range(count):
        each = renewals[number]
        each.wind_x, each.wind_y = ellipse.open_wind(world, each.cell)
    for number in range(count):
        each = renewals[number]
        each.head_x, each.head_y = ellipse.drive(world, each.cell, each.wind_x, each.wind_y)
    for number in range(count):
        each = renewals[number]
        ellipse.shape_cell(world, each.cell, each.wind_x, each.wind_y, each.head_x, each.head_y)
    for number in range(count):
        each = renewals[number]
        _carry_over(world, each)
        cell = world.cells[each.cell]
        if 0.0 < cell.dies_at <= now:
            drop(world, each.cell, is_treated(cell, now))


@compiled
def sweep_front(world: World, until: float) -> None:
    """Keep in the list only the cells that are still threatened, and queue those due by `until`."""
    front, fire, kept = world.front, world.fire, 0
    fire.due_count, fire.due_until = 0, until
    for position in range(fire.front_count):
        index = front[position]
        cell = world.cells[index]
        cell.listed = cell.state == THREATENED
        if cell.listed:
            front[kept] = index
            kept += 1
            schedule(world, index)
    fire.front_count = kept
