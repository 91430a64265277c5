"""Thinking in tactical actions, whichever view an incident is played in."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from backburn.wildfire.fleet.orders import Order
from backburn.wildfire.task import actions
from backburn.wildfire.task.incidents import Incidents


def tactical_mask(incidents: Incidents) -> np.ndarray:
    world = _world(incidents)
    if incidents.grid:
        world.rules = SimpleNamespace(grid_actions=False)
        world.mask = np.zeros(len(actions.ACTION_NAMES), np.int8)
        actions.write_mask(world)
    return world.mask


def order_of(incidents: Incidents, action: int) -> Order:
    """What a legal tactical action orders now."""
    if action == 0:
        return Order(-1, 0, 0)
    return Order(*map(int, actions.tactical_order(_world(incidents), action)))


def in_view(incidents: Incidents, action: int) -> Any:
    """A legal tactical action, as an action of the incident's own view."""
    if not incidents.grid:
        return action
    return np.array(incidents.grid_action(order_of(incidents, action)), np.int64)


def _world(incidents: Incidents) -> Any:
    return SimpleNamespace(**incidents.memory.of(0))
