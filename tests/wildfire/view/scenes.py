"""Small incidents whose land and wind the tests know beforehand."""

import gymnasium as gym
import numpy as np

import backburn  # noqa: F401  (registers the ids)
from backburn.wildfire import Landscape, Weather
from backburn.wildfire.task.snapshot import snapshot

GRASS, TIMBER, LAKE = 102, 165, 98
MAP = 640  # pixels; the panel is to the right of it


def meadow(rows=20, columns=20, *, fuel=GRASS, elevation=0, roads=None, mode="rgb_array", **given):
    """Grass in a steady west wind, reset and ready to step."""
    land = Landscape(
        fuel=np.broadcast_to(fuel, (rows, columns)), elevation=elevation, roads=roads, cell_size=30
    )
    arguments = {
        "weather": Weather.steady(midflame_wind=1.0, wind_from=270),
        "ignitions": [(rows // 2, columns // 4)],
        "bases": [(0, 0)],
        "structures": [],
        "airflow": False,
        "spotting": False,
    }
    env = gym.make("backburn/Wildfire-v0", landscape=land, render_mode=mode, **arguments | given)
    env.reset(seed=0)
    return env


def wait(env, minutes):
    for _ in range(minutes):
        env.step(0)
    return env


def scene_of(env):
    return snapshot(env.unwrapped._incidents, 0)


def patch(frame, cell, side=20, reach=2):
    """The pixels about the centre of a cell, on a square map that is shown whole."""
    y, x = (int((index + 0.5) * MAP / side) for index in cell)
    return frame[y - reach : y + reach + 1, x - reach : x + reach + 1].reshape(-1, 3).astype(int)


def is_flame(pixels):
    red, _, blue = np.moveaxis(pixels.astype(int), -1, 0)
    return (red > 190) & (blue < 60)
