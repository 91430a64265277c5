"""Who the commander is asked about, and when the clock stops for it.

A unit is asked about when it reports and when there is a new fire. One that is free also comes up
at each outlook and with other news, and one that is busy at every second outlook.
"""

import numpy as np

from backburn.wildfire.fleet import duty, tasking
from backburn.wildfire.fleet.orders import NO_SUCH_UNIT, NO_UNIT, Order
from backburn.wildfire.fleet.state import OVERRUN, READY, flies
from backburn.wildfire.kernel.bulk import erase, erase_record
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.task import planes, survey
from backburn.wildfire.task.command import (
    facts,
    forecast,
    lightning,
    outlook,
    pixels,
    places,
    situation,
)
from backburn.wildfire.task.command.menu import HOMES, MISSION_OF, PLACE_OF

NEWS_MINUTES = (
    15.0  # min since it was last asked about, for news to bring a unit up; our assumption
)


@compiled
def open_desk(world: World) -> None:
    """At the report."""
    desk = world.desk
    erase_record(desk)
    erase(world.named_homes, 0, HOMES)
    desk.asked, desk.sized_up_at = NO_UNIT, -1.0
    follow_events(world, True)


@compiled
def follow_events(world: World, attended: bool) -> bool:
    """After each minute. Returns whether the commander is wanted."""
    fire, desk = world.fire, world.desk
    refreshed, desk.refreshes = desk.refreshes != fire.refreshes, fire.refreshes
    if refreshed:
        if fire.now > world.episode.reported_at:
            lightning.strike(world)
        duty.note_the_light(world)
    if not attended and not _is_anyone_out(world):
        return False
    if refreshed:
        forecast.issue(world)
    news = fire.spot_fires + fire.breaches + fire.structures_caught + world.fleet.overruns
    is_news, desk.news = news != desk.news, news
    is_new_fire, desk.new_fires = fire.new_fires != desk.new_fires, fire.new_fires
    interval = world.rules.outlook_minutes / outlook.OUTLOOKS_IN_SPAN
    is_due = is_new_fire or (refreshed and fire.now >= desk.next_outlook)
    if is_due or ((refreshed or is_news) and outlook.is_overtaken(world)):
        outlook.renew(world)
    if is_due:
        desk.next_outlook = fire.now + interval
    duty.keep_watch(world)
    wanted = is_news or is_new_fire
    for unit in world.units:
        since, is_free = fire.now - unit.asked_at, not tasking.is_busy(unit)
        if is_due:
            unit.asks |= is_free or is_new_fire or since > 1.2 * interval
        unit.asks |= is_news and since >= NEWS_MINUTES and (is_free or flies(unit))
        wanted |= unit.asks and unit.phase != OVERRUN
    return wanted


@compiled
def _is_anyone_out(world: World) -> bool:
    for unit in world.units:
        if unit.phase != READY and unit.phase != OVERRUN:
            return True
    return False


@compiled
def read_order(world: World, action: np.ndarray, by_cell: bool, by_pixel: bool) -> Order:
    if action[0] == 0:
        return Order(NO_UNIT, 0, 0)
    if by_cell:
        return Order(action[0] - 1, action[1], (action[2] + 1) * world.site.stride + action[3] + 1)
    if by_pixel:
        return Order(
            action[0] - 1, action[1], pixels.cell_in(world, action[1], action[2], action[3])
        )
    if not world.mask[action[0]]:
        return Order(NO_SUCH_UNIT, 0, 0)
    target = int(np.int64(world.places[PLACE_OF[action[0]]]))
    return Order(world.desk.asked, MISSION_OF[action[0]], target)


@compiled
def take(world: World, order: Order, is_vetted: bool) -> bool:
    """Give an order. With none, or one that is refused, pass over the unit asked about."""
    desk = world.desk
    desk.refusal = tasking.NONE
    if order.unit >= 0 and not is_vetted:
        desk.refusal = tasking.refusal(world, order)
    given = order.unit >= 0 and desk.refusal == tasking.NONE
    if given:
        tasking.give(world, order)
        world.units[order.unit].asked_at = world.fire.now
    elif desk.asked >= 0:
        world.units[desk.asked].asks = False
    return given


@compiled
def pass_over_all(world: World) -> None:
    for unit in world.units:
        if unit.asks and unit.next_order <= world.fire.now:
            unit.asks, unit.asked_at = False, world.fire.now


@compiled
def answer(world: World) -> None:
    """Size up the order in `world.action`, and the others of its unit."""
    order = read_order(world, world.action, True, False)
    world.desk.refusal = tasking.refusal(world, order)
    facts.gather(world, world.units[order.unit])


@compiled
def ask_next(world: World) -> bool:
    """Bring up the next unit that wants orders and can take one. Returns whether there is one."""
    desk = world.desk
    for number in range(len(world.units)):
        unit = world.units[number]
        if not unit.asks or unit.next_order > world.fire.now:
            continue
        unit.asked_at = world.fire.now
        if tasking.hindrance(world, unit) == tasking.NONE or tasking.may_recall(world, unit):
            size_up(world)
            if facts.gather(world, unit):
                desk.asked = number
                return True
        unit.asks = False
    ask_nobody(world)
    return False


@compiled
def ask_nobody(world: World) -> None:
    world.desk.asked = NO_UNIT
    facts.clear(world)


@compiled
def size_up(world: World) -> None:
    """Once in a minute, as no order changes the fire at once."""
    if world.desk.sized_up_at != world.fire.now:
        world.desk.sized_up_at = world.fire.now
        world.desk.moved |= planes.follow_fire(world)
        survey.measure_front(world)
        places.find(world)
        situation.write_weather(world)
        situation.write_fire(world)


@compiled
def observe(world: World) -> None:
    fire, desk = world.fire, world.desk
    size_up(world)
    situation.write_fleet(world)
    if world.rules.grid_actions:
        pixels.write_mask(world)
    if world.rules.draws_map:
        planes.paint(world, desk.moved, world.episode.surveyed != fire.refreshes)
    world.episode.surveyed, fire.changed_count, desk.moved = fire.refreshes, 0, False
