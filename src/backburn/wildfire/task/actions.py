"""The tactical and grid views of an order, and their masks."""

import math

import numpy as np

from backburn.wildfire.fleet import orders
from backburn.wildfire.fleet.orders import NO_SUCH_UNIT, NO_UNIT, Order
from backburn.wildfire.fleet.resources import Classes, missions_of
from backburn.wildfire.fleet.state import (
    ATTACK,
    BURN_OUT,
    CUT_LINE,
    MISSION_NAMES,
    MOST_CLASSES,
    PROTECT,
    RECALL,
)
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import metres_between
from backburn.wildfire.physics.state import THREATENED
from backburn.wildfire.task import state
from backburn.wildfire.task.state import NO_TARGET, TARGET_NAMES

_MISSION_COUNT = len(MISSION_NAMES)

_TARGETS_OF = {
    ATTACK: (state.HEAD, state.LEFT, state.RIGHT, state.HEEL, state.SPOT_FIRE),
    PROTECT: (state.STRUCTURE_1, state.STRUCTURE_2),
    CUT_LINE: (state.AHEAD,),
    BURN_OUT: (state.AHEAD,),
    RECALL: (NO_TARGET,),
}


def tactics(classes: Classes) -> list[tuple[int, int, int]]:
    """The class, mission and target of each tactical action but the first, which is "wait"."""
    return [
        (kind, mission, target)
        for kind, row in enumerate(classes.values())
        for mission in missions_of(row)
        for target in _TARGETS_OF[mission]
    ]


def action_names(classes: Classes) -> tuple[str, ...]:
    names, targets = tuple(classes), (*TARGET_NAMES, "")
    said = (f"{names[k]} {MISSION_NAMES[m]} {targets[t]}".strip() for k, m, t in tactics(classes))
    return ("wait", *said)


@compiled
def read_order(world: World, action: np.ndarray, by_cell: bool) -> Order:
    """The order that an action stands for."""
    if action[0] == 0:
        return Order(NO_UNIT, 0, 0)
    if by_cell:
        return Order(action[0] - 1, action[1], (action[2] + 1) * world.site.stride + action[3] + 1)
    if not world.mask[action[0]]:
        return Order(NO_SUCH_UNIT, 0, 0)
    return tactical_order(world, action[0])


@compiled
def tactical_order(world: World, action: int) -> Order:
    """The order that a legal tactical action, other than "wait", stands for."""
    tactic = world.tactics[action - 1]
    kind, mission = tactic.kind, int(np.int64(tactic.mission))  # numba's `int` keeps a width
    target = 0 if mission == RECALL else int(world.targets[tactic.target].cell)
    best, least = NO_SUCH_UNIT, math.inf
    for number in range(len(world.units)):
        unit, cost = world.units[number], math.inf
        if unit.kind != kind:
            continue
        if mission == RECALL and orders.can_recall(unit):
            # The one among the tallest flames, or else the one that has been idle longest.
            cell = world.cells[unit.cell]
            cost = unit.idle_since - 1e3 * cell.intensity * (cell.state == THREATENED)
        elif mission != RECALL and orders.can_send(world, unit):
            cost = metres_between(world, unit.home, target)
        if cost < least:
            best, least = number, cost
    return Order(best, mission, target)


@compiled
def write_masks(world: World) -> None:
    """The tactical mask is kept in every view, as the built-in policies think in it."""
    mask, tactics = world.mask, world.tactics
    sendable = recallable = present = 0
    for unit in world.units:
        sendable |= orders.can_send(world, unit) << unit.kind
        recallable |= orders.can_recall(unit) << unit.kind
    for which in range(NO_TARGET):
        present |= (world.targets[which].cell != 0) << which
    basis = ((1 << MOST_CLASSES | sendable) << MOST_CLASSES | recallable) << NO_TARGET | present
    if basis != world.episode.mask_basis:
        world.episode.mask_basis, mask[0] = basis, 1
        for row in range(len(tactics)):
            kind, target = tactics[row].kind, tactics[row].target
            sent = sendable >> kind & present >> target
            mask[1 + row] = (recallable >> kind if target == NO_TARGET else sent) & 1
    if world.rules.grid_actions:
        _write_grid_mask(world)


@compiled
def _write_grid_mask(world: World) -> None:
    """The axes of units and of missions. Any cell is allowed."""
    mask, units, missions = world.grid_mask, world.units, 0
    mask[0] = 1
    for number in range(len(units)):
        unit = units[number]
        send, recall = orders.can_send(world, unit), orders.can_recall(unit)
        mask[1 + number] = send or recall
        missions |= send * (world.resources[unit.kind].missions & ~(1 << RECALL)) | recall << RECALL
    for mission in range(_MISSION_COUNT):
        # No axis may be empty, so "attack" stands in when only "wait" is left.
        mask[1 + len(units) + mission] = (missions or 1 << ATTACK) >> mission & 1
