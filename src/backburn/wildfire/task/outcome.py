"""The start and the end of a step: what is asked of a world, and what comes of it."""

import numpy as np

from backburn.wildfire.kernel.bulk import erase_record
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.physics import front
from backburn.wildfire.task import reward, survey
from backburn.wildfire.task.command import outlook
from backburn.wildfire.task.start import start_incident
from backburn.wildfire.task.state import COMPONENTS, EVENTS, MORE_EVENTS, ORDER, RESET, REST, STEP

_EVENT_COUNT, _MORE_EVENT_COUNT, _COMPONENT_COUNT = len(EVENTS), len(MORE_EVENTS), len(COMPONENTS)
_REFUSED = EVENTS.index("order_refused")


@compiled
def open_step(world: World) -> int:
    """Returns the kind of command, or REST if there is nothing more to do."""
    command, outcome = world.command, world.outcome
    kind, command.kind = command.kind, STEP
    if kind == RESET:
        if world.rules.decisions:
            outlook.wipe(world)
        start_incident(world, command.seed, command.difficulty)
        erase_record(world.window)
        erase_record(outcome)
    elif kind == STEP or kind == ORDER:
        if outcome.terminated or outcome.truncated:
            _stand_still(world)
            return REST
        world.episode.steps += 1
    return kind


@compiled
def close_step(world: World, kind: int, refused: bool) -> None:
    episode, outcome = world.episode, world.outcome
    contained = kind != RESET and survey.is_contained(world)
    out = contained and _is_out(world)
    if kind == RESET:
        episode.potential = reward.potential(world)
    else:
        reward.pay(world, contained, out)
    outcome.terminated = contained
    outcome.truncated = not contained and world.fire.now >= episode.limit
    _report(world, refused, contained, out)


@compiled
def _is_out(world: World) -> bool:
    for position in range(world.fire.burning_count):
        if front.is_burning(world, world.burning[position]):
            return False
    return True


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
    for which in range(_MORE_EVENT_COUNT if world.rules.decisions else 0):
        if which < 4:
            total = (fleet.call_outs, fire.breaches, fire.new_fires, fleet.overstays)[which]
        else:
            total = np.int64(fleet.reports[which - 3])
        outcome.events[_EVENT_COUNT + which] = total - world.desk.counted[which]
        world.desk.counted[which] = total


@compiled
def _stand_still(world: World) -> None:
    """A step after the end changes nothing, and pays nothing."""
    outcome = world.outcome
    outcome.reward = 0.0
    for which in range(_COMPONENT_COUNT):
        outcome.components[which] = 0.0
    for which in range(_EVENT_COUNT + _MORE_EVENT_COUNT):
        outcome.events[which] = 0
