"""Small incidents in which everything is given, and ways to play and watch them."""

from datetime import datetime

import gymnasium as gym
import numpy as np

from backburn.wildfire import Landscape, Weather
from backburn.wildfire.fleet.state import MISSION_NAMES
from backburn.wildfire.task.snapshot import snapshot

GRASS, CHAPARRAL, BRUSH, LITTER, LAKE, BARREN = 1, 4, 5, 8, 98, 99
CALM = Weather.steady()
WAIT = np.zeros(4, np.int64)


def land_of(fuel, cell_size=30.0, elevation=0.0, **layers):
    fuel = np.asarray(fuel)
    elevation = np.broadcast_to(elevation, fuel.shape).astype(float)
    return Landscape(fuel=fuel, elevation=elevation, cell_size=cell_size, **layers)


def field(fuel=GRASS, shape=(30, 30), **layers):
    return land_of(np.full(shape, fuel), **layers)


def readings(minutes, *, start=datetime(2025, 8, 1, 12), moisture=None, **columns):
    usual = {"temperature": 30, "humidity": 0.2, "wind": 0, "wind_from": 270, "rain": 0, "cloud": 0}
    return Weather(minutes=minutes, start=start, moisture=moisture, **usual | columns)


def incident(land, ignition, seed=0, **arguments):
    """A started environment with grid actions, in which nothing is left to chance unless asked."""
    usual = {
        "landscape": land,
        "ignitions": [ignition],
        "weather": CALM,
        "structures": [],
        "bases": [(1, 1)],
        "fleet": {},
        "minutes": 600,
        "actions": "grid",
        "observation": "features",
        "airflow": False,
        "spotting": False,
    }
    env = gym.make("backburn/Wildfire-v0", **usual | arguments).unwrapped
    env.reset(seed=seed)
    return env


def smouldering(fuel, **arguments):
    """An incident kept open by a slow fire in the far corner, so that units work undisturbed."""
    fuel = np.array(fuel)
    fuel[-5:, -5:] = BARREN
    fuel[-4:-1, -4:-1] = LITTER
    layers = {name: arguments.pop(name) for name in ("roads", "elevation") if name in arguments}
    return incident(land_of(fuel, **layers), (len(fuel) - 3, fuel.shape[1] - 3), **arguments)


def preset(name, **arguments):
    return gym.make(f"backburn/Wildfire-{name}-v0", **arguments).unwrapped


def look(env):
    return snapshot(env._incidents, 0)


def hidden(env):
    """The kernel's own records, for what no snapshot shows."""
    return env._incidents.memory.of(0)


def order(env, mission, cell=(0, 0), unit=1):
    return env.step(np.array([unit, MISSION_NAMES.index(mission), *cell]))


def wait(env, minutes=10_000):
    """The steps of some minutes without orders, or of fewer if the episode ends."""
    action = WAIT if env.action_space.shape else 0
    steps = []
    while len(steps) < minutes and not (steps and any(steps[-1][2:4])):
        steps.append(env.step(action))
    return steps


def watch(env, minutes):
    """A snapshot after each of those steps."""
    for _ in range(minutes):
        (step,) = wait(env, 1)
        yield look(env)
        if any(step[2:4]):
            return


def minute_when(env, condition, within=600):
    """The first minute at which a snapshot meets the condition, or infinity."""
    return next((scene.minute for scene in watch(env, within) if condition(scene)), np.inf)


def in_phase(phase):
    return lambda scene: scene.units[0].phase == phase


def play(env, policy, seed, options=None):
    """The steps of one episode, after its reset as a step that pays nothing."""
    commander = env.make_policy(policy)
    commander.reset(seed)
    observation, info = env.reset(seed=seed, options=options)
    step = observation, 0.0, False, False, info
    yield step
    while not any(step[2:4]):
        step = env.step(commander(step[0], step[4]))
        yield step


def total(steps, group, name):
    return sum(step[4][group][name] for step in steps)


def assert_same(first, second):
    np.testing.assert_equal(first, second)


def within_reach(burned, barrier):
    """The cells that fire can get to from `burned`: never between two corners that both stop it."""
    stops = np.pad(barrier, 1, constant_values=True)
    reached = {(row + 1, column + 1) for row, column in np.argwhere(burned).tolist()}
    todo = list(reached)
    while todo:
        row, column = todo.pop()
        for y in (row - 1, row, row + 1):
            for x in (column - 1, column, column + 1):
                if not ((y, x) in reached or stops[y, x] or (stops[y, column] and stops[row, x])):
                    reached.add((y, x))
                    todo.append((y, x))
    result = np.zeros(stops.shape, bool)
    result[tuple(np.transpose(list(reached)))] = True
    return result[1:-1, 1:-1]
