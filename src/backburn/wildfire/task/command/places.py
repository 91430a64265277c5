"""Finding the places: the parts of each fire, the homes in its way, and where it might be held."""

import math

from backburn.wildfire.fleet.aiming import NOWHERE, beyond, is_tame
from backburn.wildfire.fleet.ground import GUARD_REACH, is_cleared
from backburn.wildfire.kernel.bulk import erase
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Record, World
from backburn.wildfire.land.state import (
    BURNABLE,
    INSIDE,
    LAKE,
    ROAD,
    cell_near,
    length,
    locate,
    metres_between,
)
from backburn.wildfire.physics import ellipse, structures
from backburn.wildfire.physics.rays import is_barrier
from backburn.wildfire.physics.state import ALIGHT, BURNED, INTACT, LINE, THREATENED
from backburn.wildfire.task.command.lightning import fire_of
from backburn.wildfire.task.command.menu import (
    FAR_ROAD,
    FIRES,
    FIRST_HOMES,
    FIRST_RIDGE,
    FIRST_ROAD,
    HOMES,
    PARTS,
    PLACES,
    SHORE,
)
from backburn.wildfire.task.state import HEAD, HEEL, LEFT, RIGHT
from backburn.wildfire.task.survey import THREAT_METRES

OPEN_COUNTRY = 400.0  # m of fuel before a front that is not in a pocket; our assumption
FARTHEST_HOLD = 3000.0  # m from a fire in which a road, ridge or lake is named; our assumption
NEAREST_HOLD = 300.0  # m, within which a ridge is not; our assumption
RIDGE_HEIGHT = 4.0  # m that the ground rises to a ridge and falls after it; our assumption
FLANK_BEARING = 1.2  # rad from the heading, of "left" and "right" for those; our assumption


@compiled
def find(world: World) -> None:
    erase(world.places, 0, PLACES + 1)
    largest = _size_up_fires(world)
    _find_parts(world)
    _find_homes(world)
    if world.blazes[largest].growth > 0.0:
        _find_holds(world, world.blazes[largest], largest)


@compiled
def _size_up_fires(world: World) -> int:
    """Returns the fire that grows fastest."""
    erase(world.blazes, 0, FIRES)
    for position in range(world.fire.front_count):
        index = world.front[position]
        cell = world.cells[index]
        if cell.state == THREATENED:
            blaze, speed = world.blazes[fire_of(cell.origin)], ellipse.front_speed(cell)
            blaze.cells += 1
            blaze.growth += speed * world.site.cell_size * (not is_tame(cell))
            blaze.fastest = max(blaze.fastest, speed)
            blaze.worth += world.outlook[index].worth
            blaze.heading_x += cell.push_x / cell.pace
            blaze.heading_y += cell.push_y / cell.pace
    largest = 0
    for number in range(FIRES):
        blaze = world.blazes[number]
        size = length(blaze.heading_x + 1e-6, blaze.heading_y)
        blaze.heading_x, blaze.heading_y = (blaze.heading_x + 1e-6) / size, blaze.heading_y / size
        if blaze.growth > world.blazes[largest].growth:
            largest = number
    return largest


@compiled
def _find_parts(world: World) -> None:
    """The head and the heel are the ends of the open edge, and a flank is named at its rear.

    So as line is built up a flank, its place moves on with the line's end.
    """
    for position in range(world.fire.front_count):
        index = world.front[position]
        cell = world.cells[index]
        if cell.state != THREATENED:
            continue
        number = fire_of(cell.origin)
        blaze, (x, y) = world.blazes[number], locate(world, index)
        along = x * blaze.heading_x + y * blaze.heading_y
        out_x, out_y = ellipse.time_gradient(cell, world.ground[index])
        sideways = (out_y * blaze.heading_x - out_x * blaze.heading_y) / length(out_x, out_y)
        standing = 1 + (not is_tame(cell)) * (1 + 2 * _faces_open_country(world, index))
        rank = 1e4 * standing - 0.7 * (cell.source & 1)
        _offer(world, number, HEAD, index, rank + along + 5e3 * (cell.dies_at <= 0.0))
        _offer(world, number, HEEL, index, rank - along)
        if abs(sideways) > 0.7:
            _offer(world, number, RIGHT if sideways > 0.0 else LEFT, index, rank - along)


@compiled
def _offer(world: World, number: int, part: int, index: int, rank: float) -> None:
    if rank > world.blazes[number].ranks[part]:
        world.blazes[number].ranks[part], world.places[number * PARTS + part] = rank, index


@compiled
def _faces_open_country(world: World, index: int) -> bool:
    """Not a pocket, nor the last strip before a break."""
    steps = max(OPEN_COUNTRY / world.site.cell_size, 2.0)
    for share in (0.35, 0.7, 1.0):
        other = beyond(world, index, share * steps)
        if world.cells[other].state == BURNED or is_barrier(world, other):
            return False
    return True


@compiled
def minutes_to_fire(world: World, index: int) -> float:
    """By the outlook; or beyond it, as if the fastest front came straight here."""
    expected = world.outlook[index].arrival
    if expected > 0.0:
        return max(expected - world.fire.now, 0.0)
    minutes = math.inf
    for place in range(FIRST_HOMES):
        if world.places[place]:
            speed = max(world.blazes[place // PARTS].fastest, 0.01)
            minutes = min(minutes, metres_between(world, index, world.places[place]) / speed)
    return max(minutes, world.rules.outlook_minutes)


@compiled
def _metres_to_fire(world: World, index: int) -> float:
    least = 1e5
    for place in range(FIRST_HOMES):
        if world.places[place]:
            least = min(least, metres_between(world, index, world.places[place]))
    return least


@compiled
def _find_homes(world: World) -> None:
    """The one nearest to fire, and then the same among those that are well apart from it."""
    box, span = world.fire.extent, int(0.5 * THREAT_METRES / world.site.cell_size)
    count = structures.gather(
        world, box.top - span, box.bottom + span, box.left - span, box.right + span
    )
    ranks = world.house_ranks
    for position in range(count):
        structure = world.structures[world.nearby[position]]
        index, ranks[position] = structure.cell, -1.0 if structure.state == ALIGHT else math.inf
        is_at_risk = structure.state == INTACT and world.cells[index].state != BURNED
        if is_at_risk and world.ground[index].flags & INSIDE:
            ranks[position] = _metres_to_fire(world, index) + 1e5 * is_cleared(world, index)
    for place in range(FIRST_HOMES, FIRST_HOMES + HOMES):
        least, last = math.inf, world.places[place - 1] if place > FIRST_HOMES else NOWHERE
        for position in range(count):
            if ranks[position] == math.inf:
                continue
            index = world.structures[world.nearby[position]].cell
            if last != NOWHERE and metres_between(world, index, last) <= 2.0 * GUARD_REACH:
                ranks[position] = math.inf
            if ranks[position] < least:
                world.places[place], least = index, ranks[position]
    _number_homes(world)


@compiled
def _number_homes(world: World) -> None:
    """A group keeps its number. New ones take those that are spare, from north to south."""
    groups, named, count = world.groups, world.named_homes, 0
    for place in range(FIRST_HOMES, FIRST_HOMES + HOMES):
        index, world.places[place] = world.places[place], NOWHERE
        if index != NOWHERE:
            position, count = count, count + 1
            while position > 0 and groups[position - 1] > index:
                groups[position], position = groups[position - 1], position - 1
            groups[position] = index
    for metres in (0.0, GUARD_REACH, 2.0 * GUARD_REACH, -1.0, math.inf):  # -1: a number never used
        left = 0
        for position in range(count):
            index = groups[position]
            number = _number_within(world, index, metres)
            if number < HOMES:
                world.places[FIRST_HOMES + number] = named[number] = index
            else:
                groups[left], left = index, left + 1
        count = left


@compiled
def _number_within(world: World, index: int, metres: float) -> int:
    """The first spare number that was last given so near to a cell, or HOMES."""
    for number in range(HOMES):
        last = world.named_homes[number]
        if world.places[FIRST_HOMES + number] != NOWHERE or (metres == 0.0 and last != index):
            continue
        if metres < 0.0 if last == NOWHERE else metres_between(world, index, last) <= metres:
            return number
    return HOMES


@compiled
def _find_holds(world: World, blaze: Record, number: int) -> None:
    """The first road and ridge on each of three bearings, and the next road and a lake ahead."""
    for bearing in range(3):
        x, y = _turned(blaze, (0.0, -FLANK_BEARING, FLANK_BEARING)[bearing])
        start = _outermost(world, number, x, y)
        road, ridge = _look_along(world, start, x, y)
        world.places[FIRST_ROAD + bearing], world.places[FIRST_RIDGE + bearing] = road, ridge
    if world.places[FIRST_ROAD]:
        (column, row), (x, y) = locate(world, world.places[FIRST_ROAD]), _turned(blaze, 0.0)
        past = NEAREST_HOLD / world.site.cell_size
        start = cell_near(world, column + past * x, row + past * y)
        world.places[FAR_ROAD] = _look_along(world, start, x, y)[0]
    for turn in (0.0, -0.3, 0.3, -0.6, 0.6, -0.9, 0.9):
        if not world.places[SHORE]:
            world.places[SHORE] = _shore(world, blaze, world.places[number * PARTS + HEAD], turn)


@compiled
def _turned(blaze: Record, turn: float) -> tuple[float, float]:
    """Clockwise on the map."""
    sine, cosine = math.sin(turn), math.cos(turn)
    x, y = blaze.heading_x, blaze.heading_y
    return x * cosine - y * sine, x * sine + y * cosine


@compiled
def _outermost(world: World, number: int, x: float, y: float) -> int:
    best, most = NOWHERE, -math.inf
    for position in range(world.fire.front_count):
        index = world.front[position]
        cell, (column, row) = world.cells[index], locate(world, index)
        is_its_own = cell.state == THREATENED and fire_of(cell.origin) == number
        if is_its_own and not is_tame(cell) and column * x + row * y > most:
            best, most = index, column * x + row * y
    return best


@compiled
def _look_along(world: World, index: int, x: float, y: float) -> tuple[int, int]:
    """The first road, and the first ridge or line. It steps by sides, so it slips through none."""
    road = ridge = NOWHERE
    top, low, across, down = index, world.ground[index].elevation + 0.0, 0, 0
    while length(across, down) * world.site.cell_size < FARTHEST_HOLD and not (road and ridge):
        if (across + 0.5) * abs(y) < (down + 0.5) * abs(x):
            index, across = index + (1 if x > 0.0 else -1), across + 1
        else:
            index, down = index + (1 if y > 0.0 else -1) * world.site.stride, down + 1
        ground, cell = world.ground[index], world.cells[index]
        if not ground.flags & INSIDE:
            break
        if ground.flags & ROAD:
            road = road or index
        elif cell.state == LINE and not cell.structure:
            ridge = ridge or index
        height = world.ground[top].elevation
        too_near = length(across, down) * world.site.cell_size <= NEAREST_HOLD
        if ground.elevation > height or too_near or height - low < RIDGE_HEIGHT:
            top, low = index, min(low, ground.elevation + 0.0)
        elif height - ground.elevation >= RIDGE_HEIGHT and world.ground[top].flags & BURNABLE:
            ridge = ridge or top
    return road, ridge


@compiled
def _shore(world: World, blaze: Record, head: int, turn: float) -> int:
    """The land at the end of a lake that lies on a bearing, on the side of the fire's way."""
    (column, row), (x, y) = locate(world, head), _turned(blaze, turn)
    inward_x, inward_y = _turned(blaze, math.copysign(0.5 * math.pi, -turn))
    cells = int(FARTHEST_HOLD / world.site.cell_size)
    for step in range(cells):
        at_x, at_y = column + step * x, row + step * y
        if not (0.0 <= at_x < world.site.columns and 0.0 <= at_y < world.site.rows):
            break
        if world.ground[cell_near(world, at_x, at_y)].flags & LAKE:
            for aside in range(1, cells):
                index = cell_near(world, at_x + aside * inward_x, at_y + aside * inward_y)
                if not world.ground[index].flags & LAKE:
                    return index if world.ground[index].flags & BURNABLE else NOWHERE
            break
    return NOWHERE
