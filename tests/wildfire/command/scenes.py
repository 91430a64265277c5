"""Small v1 incidents in which everything is given, and orders by the cell."""

import warnings
from collections import Counter

import gymnasium as gym
import numpy as np

from backburn.wildfire import Weather
from backburn.wildfire.fleet.orders import NO_ORDER, Order
from backburn.wildfire.fleet.state import MISSION_NAMES
from backburn.wildfire.land.packing import cell_index
from backburn.wildfire.task.enquiry import prospect
from tests.wildfire.incidents import CALM

WESTERLY = Weather.steady(wind=4, wind_from=270)


def v1(name, **arguments):
    return gym.make(f"backburn/Wildfire-{name}-v1", **arguments).unwrapped


def told(land, ignition, seed=0, **arguments):
    usual = {
        "landscape": land,
        "ignitions": [ignition],
        "weather": CALM,
        "structures": [],
        "bases": [(1, 1)],
        "fleet": {"crew": 1},
        "minutes": 600,
        "observation": "features",
        "airflow": False,
        "spotting": False,
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*it has no (roads|water)")
        env = gym.make("backburn/Wildfire-v1", **usual | arguments).unwrapped
    env.reset(seed=seed)
    return env


def order_of(env, mission, cell=(0, 0), unit=0):
    return Order(unit, MISSION_NAMES.index(mission), cell_index(cell, env._incidents.shape))


def ask(env, *order, **keywords):
    return prospect(env._incidents, 0, order_of(env, *order, **keywords))


def give(env, *order, **keywords):
    env._incidents.give(0, order_of(env, *order, **keywords))
    return env._advance()[4]


def run(env, minutes=10_000, until=lambda env: False):
    """The events of some minutes with no orders. `until` may also be the name of an event."""
    events = Counter()
    for _ in range(minutes):
        env._incidents.give(0, NO_ORDER)
        *_, terminated, truncated, info = env._advance()
        events.update(info["events"])
        if terminated or truncated or (events[until] if isinstance(until, str) else until(env)):
            break
    return +events


def unit(env, number=0):
    return env.true_state().units[number]


def now(env):
    return env.true_state().now


def at_work(env):
    return unit(env).phase == "operate"


def burned(env):
    return np.isfinite(env.true_state().arrival)
