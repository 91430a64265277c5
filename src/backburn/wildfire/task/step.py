"""What happens in a minute and in a step, and the kernel's ways in.

A step is a minute or a decision. Each has its own way in, so that neither waits for the other to
be compiled.
"""

import numpy as np

from backburn.wildfire.fleet import minute, orders
from backburn.wildfire.kernel.bulk import finish_streams, prefetch
from backburn.wildfire.kernel.compiler import Entry, compiled, inlined
from backburn.wildfire.kernel.memory import World, world_at
from backburn.wildfire.physics import burn
from backburn.wildfire.task import actions, features, planes, reward, survey
from backburn.wildfire.task.command import asking
from backburn.wildfire.task.outcome import close_step, open_step
from backburn.wildfire.task.prefetch import fetch_cells, fetch_records
from backburn.wildfire.task.state import ASK, COAST, ORDER, RESET, REST


@inlined
def _pass_minute(world: World) -> None:
    minute.work(world)
    burned = world.fire.burned_cells
    burn.burn_until(world, world.fire.now + 1.0)
    if world.fire.burned_cells > burned:
        minute.face_the_fire(world)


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
def _play_minute(world: World, kind: int) -> bool:
    """An order and a minute, or a wait. Returns whether the order was refused."""
    episode, refused = world.episode, False
    end = world.fire.now if kind == RESET else episode.coast_until
    if kind != RESET and kind != COAST:
        order = actions.read_order(world, world.action, world.rules.grid_actions or kind == ORDER)
        given = order.unit >= 0 and orders.give(world, order)
        refused = order.unit != orders.NO_UNIT and not given
        end = min(world.fire.now + (1 if given else world.rules.wait_minutes), episode.limit)
    while world.fire.now < end and not survey.is_contained(world):
        _pass_minute(world)
    _observe(world)
    return refused


@compiled
def _play_decision(world: World, kind: int) -> bool:
    """An order takes no time. Time passes at a wait, once nobody is left to ask about."""
    episode, rules, fire = world.episode, world.rules, world.fire
    refused, attended, end = False, kind != COAST, fire.now
    if kind == RESET:
        asking.open_desk(world)
    elif kind == COAST:
        end = min(episode.coast_until, episode.limit)
    else:
        order = asking.read_order(world, world.action, kind == ORDER, rules.grid_actions)
        given = asking.take(world, order, kind != ORDER and not rules.grid_actions)
        refused = order.unit != orders.NO_UNIT and not given
        end = end if given else min(fire.now + rules.wait_minutes, episode.limit)
        if kind == ORDER and not given:  # from a view that shows all units, and keeps its own clock
            asking.pass_over_all(world)
            end = fire.now + 1.0
    if not (attended and asking.ask_next(world)):
        while fire.now < end and not survey.is_contained(world):
            _pass_minute(world)
            if asking.follow_events(world, attended) and attended:
                break
        if attended and fire.now < episode.limit and not survey.is_contained(world):
            asking.ask_next(world)
        else:
            asking.ask_nobody(world)
    if fire.now >= episode.limit:
        reward.settle(world)
    asking.observe(world)
    return refused


@inlined
def _deliver(world: World, number: int) -> None:
    if world.delivery.address:
        size = len(world.shown_planes) * planes.PIXELS
        planes.deliver(world, world.delivery.address + number * size)


def _advance_by_minutes(addresses: np.ndarray, start: int, stop: int) -> None:
    for number in range(start, stop):
        if number + 2 < stop:
            prefetch(
                addresses, (number + 3) * addresses.shape[1], (number + 4) * addresses.shape[1]
            )
            fetch_records(world_at(addresses, number + 2))
            fetch_cells(world_at(addresses, number + 1))
        world = world_at(addresses, number)
        kind = open_step(world)
        if kind != REST:
            close_step(world, kind, _play_minute(world, kind))
        _deliver(world, number)
    finish_streams()


def _advance_by_decisions(addresses: np.ndarray, start: int, stop: int) -> None:
    for number in range(start, stop):
        world = world_at(addresses, number)
        kind = open_step(world)
        if kind == ASK:
            asking.answer(world)
        elif kind != REST:
            close_step(world, kind, _play_decision(world, kind))
        _deliver(world, number)
    finish_streams()


BY_MINUTES, BY_DECISIONS = Entry(_advance_by_minutes), Entry(_advance_by_decisions)
