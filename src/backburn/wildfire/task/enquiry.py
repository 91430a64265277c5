"""Asking, between steps, what an order would come to for any unit. It changes nothing."""

from typing import Any, NamedTuple

import numpy as np

from backburn.wildfire.fleet.orders import Order
from backburn.wildfire.fleet.state import RECALL
from backburn.wildfire.fleet.tasking import REFUSALS
from backburn.wildfire.task import state
from backburn.wildfire.task.command.menu import MISSION_OF, PLACE_OF
from backburn.wildfire.task.incidents import Incidents

_WRITTEN = ("action", "command", "desk", "features", "jobs", "mask", "places")


class Prospect(NamedTuple):
    refusal: str  # why the order would be refused, or ""
    job: np.record  # its facts, if it would not


def options(incidents: Incidents, world: int, unit: int) -> dict[int, np.record]:
    """The facts of each action that a unit could be given. Action 0's are of what it is at."""
    found = _ask(incidents, world, Order(unit, RECALL, 0))
    return {action: found["jobs"][action] for action in found["mask"].nonzero()[0].tolist()}


def prospect(incidents: Incidents, world: int, order: Order) -> Prospect:
    found = _ask(incidents, world, order)
    return Prospect(REFUSALS[found["desk"].refusal], found["jobs"][_first_action(order)])


def _first_action(order: Order) -> int:
    return MISSION_OF.tolist().index(order.mission)


def _ask(incidents: Incidents, world: int, order: Order) -> dict[str, Any]:
    own = incidents.memory.own
    before = {name: own[name][world].copy() for name in _WRITTEN}
    incidents.give(world, order)
    own["command"]["kind"][world] = state.ASK
    if order.mission != RECALL:  # its target stands in for the mission's first place
        own["places"][world, PLACE_OF[_first_action(order)]] = order.target
    incidents.advance_one(world)
    found = {name: own[name][world].copy() for name in ("desk", "jobs", "mask")}
    for name, value in before.items():
        own[name][world] = value
    return found
