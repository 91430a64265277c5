"""The tactical and grid views of an order, and their masks."""

import math

import numpy as np

from backburn.wildfire.fleet import orders
from backburn.wildfire.fleet.orders import Order
from backburn.wildfire.fleet.resources import MISSIONS
from backburn.wildfire.fleet.state import (
    ATTACK,
    BURN_OUT,
    CUT_LINE,
    KINDS,
    MISSION_NAMES,
    PROTECT,
    RECALL,
)
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.scenario import RESOURCE_NAMES
from backburn.wildfire.land.state import metres_between
from backburn.wildfire.physics.state import THREATENED
from backburn.wildfire.task import state
from backburn.wildfire.task.state import TARGET_NAMES

NO_TARGET = len(TARGET_NAMES)
_MISSION_COUNT = len(MISSION_NAMES)

_TARGETS_OF = {
    ATTACK: (state.HEAD, state.LEFT, state.RIGHT, state.HEEL, state.SPOT_FIRE),
    PROTECT: (state.STRUCTURE_1, state.STRUCTURE_2),
    CUT_LINE: (state.AHEAD,),
    BURN_OUT: (state.AHEAD,),
    RECALL: (NO_TARGET,),
}
# Tactical action 1 + i is (class, mission, target) in row i.
TACTICS = np.array(
    [
        (kind, mission, target)
        for kind in range(KINDS)
        for mission in sorted(MISSIONS[kind])
        for target in _TARGETS_OF[mission]
    ]
)
ACTION_NAMES = (
    "wait",
    *(
        " ".join(
            (RESOURCE_NAMES[kind], MISSION_NAMES[mission], (*TARGET_NAMES, "")[target])
        ).strip()
        for kind, mission, target in TACTICS
    ),
)


@compiled
def read_order(world: World, by_cell: bool) -> Order:
    """The order that the action stands for. Its unit is -1 for "wait", and -2 if there is none."""
    action = world.action
    if action[0] == 0:
        return Order(-1, 0, 0)
    if by_cell:
        return Order(action[0] - 1, action[1], (action[2] + 1) * world.site.stride + action[3] + 1)
    if not world.mask[action[0]]:
        return Order(-2, 0, 0)
    return tactical_order(world, action[0])


@compiled
def tactical_order(world: World, action: int) -> Order:
    """The order that a legal tactical action, other than "wait", stands for."""
    row = action - 1
    kind, mission = TACTICS[row, 0], TACTICS[row, 1]
    target = 0 if mission == RECALL else int(world.targets[TACTICS[row, 2]].cell)
    best, least = -2, math.inf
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
def write_mask(world: World) -> None:
    mask, units = world.mask, world.units
    mask[0] = 1
    sendable = recallable = missions = 0
    for number in range(len(units)):
        unit = units[number]
        send, recall = orders.can_send(world, unit), orders.can_recall(unit)
        sendable |= send << unit.kind
        recallable |= recall << unit.kind
        if world.rules.grid_actions:
            mask[1 + number] = send or recall
            missions |= send * (world.resources[unit.kind].missions & ~(1 << RECALL))
    if world.rules.grid_actions:
        missions |= (recallable > 0) << RECALL
        for mission in range(_MISSION_COUNT):
            # No axis may be empty, so "attack" stands in when only "wait" is left.
            mask[1 + len(units) + mission] = (missions or 1 << ATTACK) >> mission & 1
        return
    present = 0
    for which in range(NO_TARGET):
        present |= (world.targets[which].cell != 0) << which
    for row in range(len(TACTICS)):
        kind, target = TACTICS[row, 0], TACTICS[row, 2]
        legal = recallable >> kind if target == NO_TARGET else sendable >> kind & present >> target
        mask[1 + row] = legal & 1
