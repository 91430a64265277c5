"""Cells catch in the order of their arrival times, and each passes the fire to its neighbours."""

from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import (
    BURNABLE,
    EDGE,
    INSIDE,
    STEP_X,
    STEP_Y,
    length,
    locate,
    neighbour,
)
from backburn.wildfire.physics import alexandridis, changes, ellipse, front, queue, rays, structures
from backburn.wildfire.physics.breaching import cross
from backburn.wildfire.physics.spotting import throw_embers
from backburn.wildfire.physics.state import (
    ALEXANDRIDIS,
    BACKFIRE,
    BURNED,
    LINE,
    MAIN,
    NO_SOURCE,
    SPOT,
    THREATENED,
    UNBURNED,
)
from backburn.wildfire.physics.wetting import is_treated


@compiled
def light(world: World, index: int, origin: int) -> None:
    """Put a torch to a cell. It catches at once, unless it is too wet."""
    cell = world.cells[index]
    if cell.state >= BURNED or not world.ground[index].flags & BURNABLE:
        return
    changes.touch(world, index)
    if not front.is_stalled(ellipse.rated(world, index)):
        # Any ray will do for its intensity; this one is too short to move the ignition.
        ahead = 1e-6 / max(length(cell.push_x, cell.push_y), 1e-9)
        x, y = cell.push_x * ahead + 1e-9, cell.push_y * ahead
        front.threaten(world, index, world.fire.now, NO_SOURCE, origin, x, y)


@compiled
def light_given(world: World) -> None:
    """What the user says has burned is cold, and what they say is alight catches at once."""
    fire = world.fire
    for index in world.given_burned:
        changes.touch(world, index)
        ellipse.rated(world, index).state = BURNED
        world.cells[index].source = NO_SOURCE
        column, row = locate(world, index)
        changes.widen(fire.extent, column, row)
    fire.burned_cells += len(world.given_burned)
    for index in world.given_ignitions:
        light(world, index, MAIN)


@compiled
def takes_a_torch(cell: Record) -> bool:
    """Not where the wildfire's front already is, or a torch would turn a head into a backfire."""
    return cell.state == UNBURNED or (cell.state == THREATENED and cell.origin == BACKFIRE)


@compiled
def light_away(world: World, index: int, x: float, y: float) -> None:
    """Light a backfire at a break's edge. Its front moves off along (x, y), at that way's heat."""
    cell = world.cells[index]
    if takes_a_torch(cell):
        light(world, index, BACKFIRE)
    if cell.state == THREATENED and cell.origin == BACKFIRE:
        cell.ray_x, cell.ray_y = 1e-6 * x, 1e-6 * y
        ellipse.measure_intensity(world, cell, world.ground[index])


@compiled
def spread_until(world: World, end: float) -> None:
    """Burn every cell that the fire reaches by `end`, which is no later than the heap reaches."""
    fire = world.fire
    while fire.due_count > 0 and world.due[0].key <= end:
        key = world.due[0].key
        index = queue.pop(world.due, fire.due_count)
        fire.due_count -= 1
        if world.cells[index].state != THREATENED:
            continue
        if world.cells[index].time > key:
            front.schedule(world, index)  # it was held up after it was queued
        else:
            _ignite(world, index)
            _pass_on(world, index)


@compiled
def _ignite(world: World, index: int) -> None:
    cell, ground, fire = world.cells[index], world.ground[index], world.fire
    if is_treated(cell, fire.now):
        cell.wet_until = cell.retardant_until = 0
        ellipse.rate_cell(world, index)
    cell.state, cell.burns_until = BURNED, cell.time + world.beds[ground.bed].burn_minutes
    world.burning[fire.burning_count] = index
    fire.burning_count += 1
    fire.burned_cells += 1
    fire.threatened -= 1
    column, row = locate(world, index)
    changes.widen(fire.extent, column, row)
    changes.widen(fire.touched, column, row)
    changes.log_change(world, index)
    if world.options.records:
        ellipse.record_behaviour(world, index)
    if cell.structure:
        structures.catch(world, index, cell.time)
    if ground.flags & EDGE:
        _leave_map(world, index)
    if world.options.spotting and not fire.projected:
        throw_embers(world, index)


@compiled
def _leave_map(world: World, index: int) -> None:
    """Count what lies beyond an edge cell: its own fuel, as far as it burns by the horizon."""
    cell, fire = world.cells[index], world.fire
    fire.edge_cells += 1
    for side in range(0, 8, 2):
        if not world.ground[neighbour(world, index, side)].flags & INSIDE:
            speed = ellipse.speed_toward(cell, float(STEP_X[side]), float(STEP_Y[side]))
            depth = speed * max(fire.horizon - cell.time, 0.0)
            fire.cells_beyond += min(depth, max(world.site.rows, world.site.columns))


@compiled
def _pass_on(world: World, index: int) -> None:
    """Offer a newly burned cell's fire to its neighbours."""
    cell, fire = world.cells[index], world.fire
    automaton = world.options.spread == ALEXANDRIDIS
    ellipse.rated(world, index)
    anchor = (0.0, 0.0, -1.0)  # found when it is first needed
    for direction in range(8):
        target = neighbour(world, index, direction)
        other = world.cells[target]
        if other.structure:
            structures.expose(world, target, cell.intensity, cell.time)
        if other.state == BURNED:
            if cell.origin == SPOT and other.origin != BACKFIRE:
                cell.origin = other.origin
            continue
        if rays.is_barrier(world, target):
            if direction & 1 or (world.options.breaching and cross(world, index, direction)):
                continue
            if cell.origin != BACKFIRE:
                fire.stops_natural += other.state != LINE
                fire.stops_by_hand += other.state == LINE
                fire.speed_stopped += ellipse.front_speed(cell) * (other.state == LINE)
            continue
        if not front.is_open(world, index, direction):
            continue
        ellipse.rated(world, target)
        x, y = float(STEP_X[direction]), float(STEP_Y[direction])
        if automaton:
            if not alexandridis.lights(world, index, direction):
                continue
            minutes = 1e9 if front.is_stalled(other) else world.options.automaton_minutes
        else:
            try_ray = _ray_may_win(world, index, target, x, y)
            if not try_ray and _is_sooner_than_any_step(cell, other, direction):
                continue
            minutes = front.step_minutes(world, index, target, direction)
            if try_ray:
                if anchor[2] < 0.0:
                    anchor = rays.anchor_of(world, index)
                by_ray = rays.by_ray(world, index, target, x, y, anchor)
                if by_ray[0] < minutes + 1e-5:
                    minutes, x, y = by_ray
            if minutes < 0.0 and not rays.is_steady(world):
                # Under old weather the ray took another time, so it cannot outrun its own end.
                minutes = 0.0
        time = cell.time + minutes
        if other.state != THREATENED or time < other.time:
            front.threaten(world, target, time, (direction + 4) & 7, cell.origin, x, y)
        if front.is_stalled(other):
            embers = cell.burns_until + front.holdover_minutes(world, index)
            other.dies_at = max(other.dies_at, embers)


@inlined
def _ray_may_win(world: World, index: int, target: int, x: float, y: float) -> bool:
    """Whether a ray is worth tracing: on ground like the target's, would it beat its time?"""
    cell, other, ground = world.cells[index], world.cells[target], world.ground[target]
    if is_treated(other, world.fire.now) or front.is_stalled(other):
        return False
    if other.state != THREATENED:
        return True
    minutes = rays.lag_on_even_ground(other, ground, cell.ray_x, cell.ray_y, x, y)
    return cell.time + minutes < other.time - 1e-3 * other.pace


@inlined
def _is_sooner_than_any_step(cell: Record, other: Record, direction: int) -> bool:
    """Whether a live neighbour is due before a step could reach it, even over level ground."""
    pace = (cell.pace + other.pace) * (1.4142 if direction & 1 else 0.9999)
    push = (cell.push_x + other.push_x) * STEP_X[direction]
    push += (cell.push_y + other.push_y) * STEP_Y[direction]
    live = other.state == THREATENED and not front.is_stalled(other)
    return live and other.time < cell.time + 0.5 * (pace - push)
