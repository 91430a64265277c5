"""What happens in a minute, and the kernel's one way in."""

import numpy as np

from backburn.wildfire.fleet import minute, orders
from backburn.wildfire.kernel.bulk import erase_record, finish_streams, prefetch
from backburn.wildfire.kernel.compiler import Entry, compiled
from backburn.wildfire.kernel.memory import World, world_at
from backburn.wildfire.physics import burn, front
from backburn.wildfire.task import actions, features, planes, reward, survey
from backburn.wildfire.task.prefetch import fetch_cells, fetch_records
from backburn.wildfire.task.start import start_incident
from backburn.wildfire.task.state import COAST, COMPONENTS, EVENTS, ORDER, RESET, REST, STEP

_EVENT_COUNT, _COMPONENT_COUNT = len(EVENTS), len(COMPONENTS)
_REFUSED = EVENTS.index("order_refused")


@compiled
def _pass_time(world: World, end: float) -> None:
    while world.fire.now < end and not survey.is_contained(world):
        minute.work(world)
        burned = world.fire.burned_cells
        burn.burn_until(world, world.fire.now + 1.0)
        if world.fire.burned_cells > burned:
            minute.face_the_fire(world)


@compiled
def _is_out(world: World) -> bool:
    for position in range(world.fire.burning_count):
        if front.is_burning(world, world.burning[position]):
            return False
    return True


@compiled
def _observe(world: World) -> None:
    """Only what has changed is worked out again."""
    fire, episode = world.fire, world.episode
    refreshed, episode.surveyed = episode.surveyed != fire.refreshes, fire.refreshes
    moved = planes.follow_fire(world)
    if refreshed:
        features.write_weather(world)
    structure_events = 2 * fire.structures_caught - fire.alight_count
    threats_changed = refreshed or structure_events != episode.structure_events
    surveyed = threats_changed or moved or (fire.changed_count > 0 and survey.is_out_of_date(world))
    if surveyed:
        if refreshed:
            survey.measure_front(world)
        survey.find_targets(world)
        if threats_changed:
            episode.structure_events = structure_events
            survey.survey_structures(world)
        features.write_fire(world)
    if surveyed or world.fleet.changed or world.rules.grid_actions:
        world.fleet.changed = False
        features.write_fleet(world)
        actions.write_masks(world)
    features.write_progress(world)
    if world.rules.draws_map:
        planes.paint(world, moved, refreshed)
    fire.changed_count = 0


@compiled
def _report(world: World, refused: bool, contained: bool, out: bool) -> None:
    fire, fleet, episode, outcome = world.fire, world.fleet, world.episode, world.outcome
    outcome.minute = int(fire.now - episode.reported_at)
    outcome.area_burned = reward.hectares(world, fire.burned_cells)
    outcome.structures_lost, outcome.cost = fire.structures_lost, fleet.dollars
    land, structures, cost, overrun, beyond = reward.losses(world)
    outcome.loss = land + structures + cost + overrun + beyond
    outcome.is_success = contained and fire.edge_cells == 0
    totals = (
        episode.counted[_REFUSED] + refused,
        fleet.blocked,
        fleet.drops,
        fleet.backfires,
        fire.spot_fires,
        fire.structures_caught,
        fire.structures_lost,
        fleet.overruns,
        min(fire.edge_cells, 1),
        np.int64(contained),
        np.int64(out),
    )
    for which in range(_EVENT_COUNT):
        outcome.events[which] = totals[which] - episode.counted[which]
        episode.counted[which] = totals[which]


@compiled
def _stand_still(world: World) -> None:
    """A step after the end changes nothing, and pays nothing."""
    outcome = world.outcome
    outcome.reward = 0.0
    for which in range(_COMPONENT_COUNT):
        outcome.components[which] = 0.0
    for which in range(_EVENT_COUNT):
        outcome.events[which] = 0


@compiled
def _advance(world: World) -> None:
    command, episode, fire, outcome = world.command, world.episode, world.fire, world.outcome
    kind, command.kind = command.kind, STEP
    if kind == REST:
        return
    if kind != RESET and kind != COAST and (outcome.terminated or outcome.truncated):
        _stand_still(world)
        return
    refused = False
    if kind == RESET:
        start_incident(world, command.seed, command.difficulty)
        erase_record(world.window)
        erase_record(outcome)
    else:
        end = episode.coast_until
        if kind != COAST:
            episode.steps += 1
            by_cell = world.rules.grid_actions or kind == ORDER
            order = actions.read_order(world, world.action, by_cell)
            given = order.unit >= 0 and orders.give(world, order)
            refused = order.unit != orders.NO_UNIT and not given
            end = min(fire.now + (1 if given else world.rules.wait_minutes), episode.limit)
        _pass_time(world, end)
    _observe(world)
    contained = kind != RESET and survey.is_contained(world)
    out = contained and _is_out(world)
    if kind == RESET:
        episode.potential = reward.potential(world)
    else:
        reward.pay(world, contained, out)
    outcome.terminated = contained
    outcome.truncated = not contained and fire.now >= episode.limit
    _report(world, refused, contained, out)


def _advance_worlds(addresses: np.ndarray, start: int, stop: int) -> None:
    for number in range(start, stop):
        if number + 2 < stop:
            prefetch(
                addresses, (number + 3) * addresses.shape[1], (number + 4) * addresses.shape[1]
            )
            fetch_records(world_at(addresses, number + 2))
            fetch_cells(world_at(addresses, number + 1))
        world = world_at(addresses, number)
        _advance(world)
        if world.delivery.address:
            size = len(world.shown_planes) * planes.PIXELS
            planes.deliver(world, world.delivery.address + number * size)
    finish_streams()


ADVANCE = Entry(_advance_worlds)
