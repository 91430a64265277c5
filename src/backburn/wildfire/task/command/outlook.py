"""The outlook: the fire, burned on under the forecast with no more work done, and put back.

Margins, routes, the worth behind a place and the reward's shaping all come from it.
"""

import math

from backburn.wildfire.fleet import danger, reach
from backburn.wildfire.kernel.bulk import erase
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import BURNABLE, cell_near, locate
from backburn.wildfire.physics import burn, front, rewind
from backburn.wildfire.physics.state import INTACT, THREATENED
from backburn.wildfire.task import reward
from backburn.wildfire.task.command import forecast

OUTLOOKS_IN_SPAN = 4  # times that it is renewed in the time that it looks ahead; our assumption
CAUTION = 0.7  # of a deadly front's heat and speed, at which it is marked; our assumption
DANGER_REACH = 90.0  # m round such a front that are marked too, or else one cell; our assumption
SURPRISE_MINUTES = 10.0  # min by which fire must beat the outlook to renew it; our assumption
SURPRISE_TURN = 0.45  # rad that the wind must have turned since, to renew it; our assumption


@compiled
def is_overtaken(world: World) -> bool:
    """Whether the wind has turned, or a deadly front is coming that was not expected so soon."""
    if abs(world.forecast[0].wind_from - world.desk.outlook_wind_from) > SURPRISE_TURN:
        return True
    for position in range(world.fire.front_count):
        index = world.front[position]
        cell = world.cells[index]
        is_deadly = cell.state == THREATENED and danger.deadliness(cell) > 1.0
        if is_deadly and danger.expected_at(world, index) > cell.time + SURPRISE_MINUTES:
            return True
    return False


@compiled
def wipe(world: World) -> None:
    box = world.fleet.marked
    for row in range(box.top, box.bottom + 1):
        start = (row + 1) * world.site.stride + 1
        erase(world.outlook, start + box.left, start + box.right + 1)


@compiled
def renew(world: World) -> None:
    fire, desk, minutes = world.fire, world.desk, world.rules.outlook_minutes
    desk.outlook_wind_from = world.forecast[0].wind_from
    wipe(world)
    rewind.keep(world)
    forecast.take_as_true(world, 1.5 * minutes)
    fire.projected, fire.projected_from, first = True, fire.now, fire.burning_count
    burn.burn_until(world, fire.now + minutes)
    for position in range(fire.burning_count - 1, first - 1, -1):  # each after all that it lit
        _note(world, world.burning[position])
    desk.expected_damage = reward.damage(world)
    box, (top, bottom, left, right) = world.fleet.marked, burn.used_cells(world, fire.touched)
    box.top, box.bottom, box.left, box.right = top - 1, bottom - 2, left - 1, right - 2
    rewind.rewind(world)
    for unit in world.units:
        unit.looks_at = min(unit.looks_at, max(fire.now, unit.asked_at + 5.0))
        reach.reconsider(world, unit)


@compiled
def _note(world: World, index: int) -> None:
    cell, expected, rules = world.cells[index], world.outlook[index], world.rules
    expected.arrival = max(cell.time, 1e-3)
    expected.worth += rules.land_dollars * reward.hectares(world, 1.0)
    if cell.structure and world.kept_structures[cell.structure - 1].state == INTACT:
        expected.worth += rules.house_dollars * world.structures[cell.structure - 1].value
    source = front.source_of(world, index)
    if source != index and world.cells[source].time > world.kept_fire.now:
        world.outlook[source].worth += expected.worth
    if danger.deadliness(cell) > CAUTION:
        _mark_danger(world, index, expected.arrival)


@compiled
def _mark_danger(world: World, index: int, minute: float) -> None:
    span = min(math.ceil(DANGER_REACH / world.site.cell_size - 0.01), 6)  # within what is cleared
    column, row = locate(world, index)
    for y in range(row - span, row + span + 1):
        for x in range(column - span, column + span + 1):
            other = cell_near(world, x, y)
            expected = world.outlook[other]
            if world.ground[other].flags & BURNABLE and not 0.0 < expected.danger < minute:
                expected.danger = minute
