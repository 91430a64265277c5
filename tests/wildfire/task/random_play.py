"""Random orders on odd maps and fleets. A script, so that it can run with bounds checks."""

import logging
import sys

import gymnasium as gym
import numba
import numpy as np

from backburn.wildfire import Weather
from backburn.wildfire.land.scenario import STANDARD_CLASSES
from tests.wildfire.incidents import GRASS, land_of, play, readings

SHAPES = [(1, 1), (1, 9), (9, 1), (2, 2), (3, 50), (50, 3), (12, 13), (37, 36), (40, 90)]
FUELS = [0, 91, 98, 99, 1, 3, 4, 8, 10, 102, 145, 165]


def odd_land(random, shape):
    fuel = random.choice(random.choice(FUELS, 3).tolist() + [GRASS] * 2, shape)
    ignition = tuple(random.integers(shape).tolist())
    fuel[ignition] = random.choice([1, 4, 102])
    cell_size = random.choice([2.0, 30.0, 120.0, 1000.0])
    elevation = random.random(shape) * min(cell_size, 200) * random.choice([0, 0.5, 3])
    canopy = {
        "canopy_cover": 0.6,
        "canopy_height": 20.0,
        "canopy_base_height": 0.5,
        "canopy_bulk_density": 0.2,
    }
    layers = {"roads": random.random(shape) < 0.1} | (canopy if random.random() < 0.3 else {})
    return land_of(fuel, cell_size, elevation, **layers), ignition


def odd_arguments(random, shape):
    land, ignition = odd_land(random, shape)
    storm = readings(
        [0, 20, 40, 60],
        wind=random.uniform(0, 30, 4),
        wind_from=random.uniform(0, 360, 4),
        humidity=random.uniform(0.02, 1, 4),
        rain=[0, 0, 0, random.choice([0, 20])],
    )
    counts = random.integers(0, random.choice([1, 2, 4, 11]), len(STANDARD_CLASSES)).tolist()
    return {
        "landscape": land,
        "weather": [None, storm, Weather.steady(), Weather.steady(midflame_wind=4)][
            random.integers(4)
        ],
        "ignitions": [None, [ignition]][random.integers(2)],
        "structures": [None, random.integers(shape, size=(5, 2))][random.integers(2)],
        "bases": [None, [ignition]][random.integers(2)],
        "fleet": dict(zip(STANDARD_CLASSES, counts, strict=True)),
        "minutes": int(random.choice([1, 90, 150])),
        "actions": str(random.choice(["tactical", "grid"])),
        "spread": str(random.choice(["rothermel", "rothermel", "alexandridis"])),
        "wait_minutes": int(random.choice([1, 1, 7])),
    }


def check(env, seed, policy="random"):
    steps = 0
    for observation, reward, _, _, info in play(env, policy, seed):
        assert observation in env.observation_space
        assert np.isfinite(reward)
        assert env.action_space.shape or not info["events"]["order_refused"]
        steps += 1
    assert np.isfinite(env.score().score)
    return steps


def main(rounds):
    logging.disable(logging.WARNING)
    steps = 0
    for seed in range(rounds):
        print("seed", seed, file=sys.stderr)
        arguments = odd_arguments(np.random.default_rng(seed), SHAPES[seed % len(SHAPES)])
        env = gym.make("backburn/Wildfire-v0", **arguments).unwrapped
        steps += check(env, seed) + check(env, seed + 1)
        steps += check(env, seed, "learned" if seed % 10 else "planner")
    for name in ("Easy", "Hard", "Large"):
        for actions in ("tactical", "grid"):
            steps += check(gym.make(f"backburn/Wildfire-{name}-v0", actions=actions).unwrapped, 0)
    print(bool(numba.config.BOUNDSCHECK), steps)


if __name__ == "__main__":
    main(int(sys.argv[1]))
