"""Helicopters and air tankers at the fire."""

import math

from backburn.wildfire.fleet import aiming, lines, suppression
from backburn.wildfire.fleet.aiming import NOWHERE
from backburn.wildfire.fleet.orders import start_return, start_shift
from backburn.wildfire.fleet.reports import report
from backburn.wildfire.fleet.state import (
    ATTACK,
    CUT_LINE,
    NO_NEWS,
    NO_WORK,
    OPERATE,
    OUT_OF_WATER,
    PROTECT,
    READY,
    RELEASED,
    RETURN,
    TANKER,
    TIMED_OUT,
)
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import INSIDE, LAKE, cell_near, length, locate, metres_between
from backburn.wildfire.physics import structures
from backburn.wildfire.physics.state import ALIGHT, THREATENED

BUCKET_STRIP = (60.0, 12.0)  # m, the length and width of a helicopter's drop; our assumption
RETARDANT_WIDTH = 20.0  # m; our assumption
RETARDANT_DEPTH = 1.22  # L/m², coverage level 3; US Forest Service drop guides
DIP_MINUTES = 2.0  # min to fill a bucket at a lake; our assumption
BASE_FILL_MINUTES = 5.0  # min to fill it at base; our assumption
DROP_MINUTES = 2.0  # min to line up and drop; our assumption
CIRCLING_MINUTES = 10.0  # min that an aircraft with no work waits for orders; our assumption

_DROPS_PER_CHOICE = 8


@compiled
def flight_minutes(world: World, unit: Record, start: int, end: int) -> float:
    return metres_between(world, start, end) / world.resources[unit.kind].air_speed


@compiled
def act(world: World, unit: Record) -> None:
    if unit.phase == RETURN:
        _fly_home(world, unit)
    elif unit.phase != OPERATE:
        start_shift(world, unit)
        unit.cell = unit.target
        unit.due += DROP_MINUTES
    elif world.conduct.as_told:
        _work_as_told(world, unit)
    elif unit.role == TANKER:
        _lay_retardant(world, unit)
        start_return(world, unit, unit.due)
    elif _drop_water(world, unit) and unit.due < unit.phase_ends:
        unit.due += refill_minutes(world, unit) + DROP_MINUTES
    else:
        start_return(world, unit, unit.due)


@compiled
def _work_as_told(world: World, unit: Record) -> None:
    """With nothing to drop on, it circles for a while in case there are new orders."""
    if unit.mission == ATTACK:
        aiming.keep_up(world, unit)
    news = NO_NEWS
    if aim_of(world, unit) == NOWHERE:
        report(world, unit, NO_WORK)
        unit.due += DROP_MINUTES
        news = RELEASED if unit.due - unit.idle_since > CIRCLING_MINUTES else NO_NEWS
    elif unit.role == TANKER:
        _lay_retardant(world, unit)
        news = OUT_OF_WATER
    else:
        _drop_water(world, unit)
        unit.report, unit.aimed_at = NO_NEWS, unit.due
        if unit.due < unit.phase_ends:
            unit.idle_since = unit.due = unit.due + refill_minutes(world, unit) + DROP_MINUTES
        else:
            news = TIMED_OUT
    if news != NO_NEWS:
        start_return(world, unit, unit.due)
        report(world, unit, news)


@compiled
def aim_of(world: World, unit: Record) -> int:
    """Where an aircraft that does as it is told would drop next, or NOWHERE."""
    if unit.mission == CUT_LINE:
        return lines.next_work(world, unit)[0]
    if unit.mission == PROTECT:
        number = world.cells[unit.target].structure
        if unit.role == TANKER or (number and world.structures[number - 1].state == ALIGHT):
            return unit.target
    return aiming.front_to_drop_on(world, unit)


@compiled
def _fly_home(world: World, unit: Record) -> None:
    unit.phase_ends = max(
        unit.phase_ends, unit.due + flight_minutes(world, unit, unit.cell, unit.home)
    )
    unit.cell = unit.home
    if unit.due < unit.phase_ends:
        unit.due = unit.phase_ends
    else:
        unit.phase, unit.due = READY, math.inf


@compiled
def refill_minutes(world: World, unit: Record) -> float:
    """There and back. A pilot chooses where to fill on the first drop, and again now and then."""
    if unit.drops % _DROPS_PER_CHOICE == 1:
        unit.water = _nearest_water(world, unit)
    filling = BASE_FILL_MINUTES if unit.water == unit.home else DIP_MINUTES
    return filling + 2.0 * flight_minutes(world, unit, unit.cell, unit.water)


@compiled
def _nearest_water(world: World, unit: Record) -> int:
    """The nearest lake if it is closer than base, and else base."""
    site = world.site
    column, row = locate(world, unit.cell)
    best, nearest = unit.home, metres_between(world, unit.cell, unit.home) / site.cell_size
    ring = 0
    while ring < nearest:
        for y in range(max(row - ring, 0), min(row + ring + 1, site.rows)):
            for x in range(
                column - ring, column + ring + 1, 1 if abs(y - row) == ring else 2 * ring
            ):
                index = (y + 1) * site.stride + x + 1
                is_lake = 0 <= x < site.columns and world.ground[index].flags & LAKE
                if is_lake and length(x - column, y - row) < nearest:
                    best, nearest = index, length(x - column, y - row)
        ring += 1
    return best


@compiled
def _drop_water(world: World, unit: Record) -> bool:
    """Returns whether there was work. A first drop goes on the target even if nothing burns."""
    aim = aiming.front_to_drop_on(world, unit)
    number = world.cells[unit.target].structure
    if unit.mission == PROTECT and number:
        alight = world.structures[number - 1].state == ALIGHT
        if alight or world.cells[unit.target].state == THREATENED:
            aim = unit.target
    if aim == NOWHERE and unit.drops > 0:
        return False
    unit.cell = unit.target if aim == NOWHERE else aim
    if unit.mission == ATTACK:
        unit.target = unit.cell
    # A drop may be shorter than a cell's stretch of front, so what is left over is carried on.
    per_cell = aiming.LINE_PER_CELL * world.site.cell_size
    strip, width = BUCKET_STRIP
    before = int(unit.drops * strip / per_cell + 0.5)
    count = int((unit.drops + 1) * strip / per_cell + 0.5) - before
    unit.away_x, unit.away_y = 1.0, 0.0
    if count > 1:
        aiming.face_fire(world, unit, unit.cell)
    structures.douse(world, unit.cell)
    _drop(world, unit, count, world.resources[unit.kind].litres / (strip * width), False)
    return aim != NOWHERE


@compiled
def _lay_retardant(world: World, unit: Record) -> None:
    """Along the front, or just ahead of it where the flames are too tall."""
    metres = world.resources[unit.kind].litres / (RETARDANT_DEPTH * RETARDANT_WIDTH)
    if unit.mission == CUT_LINE and world.conduct.as_told:
        _lay_along_course(world, unit, aiming.cells_in_line(world, unit, metres))
        return
    aim = aiming.front_to_drop_on(world, unit) if unit.mission == ATTACK else NOWHERE
    unit.cell = unit.target if aim == NOWHERE else aim
    if unit.mission != CUT_LINE:
        aiming.face_fire(world, unit, unit.cell)
    if suppression.share_that_lands(world.cells[unit.cell]) < 0.5:
        column, row = locate(world, unit.cell)
        unit.cell = cell_near(world, column + 1.5 * unit.away_x, row + 1.5 * unit.away_y)
    _drop(world, unit, aiming.cells_in_line(world, unit, metres), RETARDANT_DEPTH, True)


@compiled
def _lay_along_course(world: World, unit: Record, count: int) -> None:
    """As near to the middle as earlier loads have left room."""
    for _ in range(count):
        unit.line_done = 0
        index = lines.next_work(world, unit)[0]
        if index != NOWHERE:
            unit.cell = index
            suppression.treat(world, index, RETARDANT_DEPTH, False, True)
    _count_drop(world, unit)


@compiled
def _drop(world: World, unit: Record, count: int, depth: float, retardant: bool) -> None:
    previous = NOWHERE
    for position in range(count):
        index = aiming.cell_of_line(world, unit, unit.cell, count, position)
        if index != previous and world.ground[index].flags & INSIDE:
            suppression.treat(world, index, depth, False, retardant)
            if not retardant:
                structures.douse(world, index)
        previous = index
    _count_drop(world, unit)


@compiled
def _count_drop(world: World, unit: Record) -> None:
    unit.drops += 1
    world.fleet.drops += 1
    world.fleet.dollars += world.resources[unit.kind].dollars_per_load
