"""Random orders on odd maps, fleets and tasks. A script, so that it can run with bounds checks."""

import dataclasses
import logging
import re
import sys
import warnings
from contextlib import suppress

import gymnasium as gym
import numba
import numpy as np

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire import Task, Weather
from backburn.wildfire.land.scenario import STANDARD_CLASSES
from backburn.wildfire.task.presets import PRESETS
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
        "task": odd_physics(random),
    }


def odd_physics(random):
    return {name: bool(random.integers(2)) for name in ("plume", "breaching", "holdover")}


def odd_task(random, task):
    """Each number is the preset's, or one of its limits, or near one."""

    def changes(record, share):
        found = {}
        for each in dataclasses.fields(record):
            limits = re.search(r"from (\S+) to ([\d,.e+]*\d)", each.metadata["wanted"])
            usual = record[each.name]
            if limits and each.name not in ("size", "minutes", "count") and random.random() < share:
                ends = [float(end.replace(",", "")) for end in limits.groups()]
                value = random.choice([*ends, ends[0] + 0.01])
                value = (
                    (value,) * len(usual)
                    if isinstance(usual, tuple)
                    else type(0.0 if usual is None else usual)(value)
                )
                with suppress(InputError):  # a class may have no such field, nor may a version
                    changed = dataclasses.replace(record, **{each.name: value})
                    if record is not task and hasattr(record, "like"):
                        dataclasses.replace(task, classes={record.like: changed})
                    found[each.name] = changed[each.name]
        return found

    classes = {}
    for name in [*STANDARD_CLASSES, *"abcdef"[: random.integers(7)]]:
        like = name if name in STANDARD_CLASSES else str(random.choice(STANDARD_CLASSES))
        classes[name] = {"like": like, **changes(task.classes[like], 0.2)}
    return changes(task, 0.2) | {
        "size": int(random.choice([8, 9, 20, 37])),
        "minutes": int(random.choice([1, 60, 120])),
        "fuels": random.choice(FUELS[4:], random.integers(1, 5)).tolist(),
        "classes": classes,
        "weights": changes(task.weights, 0.2),
        "budgets": changes(task.budgets, 0.2),
        "planes": random.permutation(task.planes)[: random.integers(1, 11)].tolist(),
        **odd_physics(random),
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


def check_v1(arguments, view, seed):
    random = np.random.default_rng(seed)
    task = arguments["task"] | {
        "lightning": random.choice([0, 6]),
        "report_hour": random.uniform(0, 24),
    }
    env = gym.make("backburn/Wildfire-v1", **arguments | {"task": task}).unwrapped
    steps = check(env, seed) + check(env, seed + 1, "doctrine" if seed % 20 else "planner")
    env = gym.make(
        "backburn/Wildfire-v1", task=odd_task(random, PRESETS["Custom-v1"]), **view
    ).unwrapped
    steps += check(env, seed)
    env.restore_state(env.clone_state(), future_seed=seed)
    assert np.isfinite(env.score().score)
    return steps


def main(rounds):
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore", InputWarning)
    steps = 0
    for seed in range(rounds):
        print("seed", seed, file=sys.stderr)
        arguments = odd_arguments(np.random.default_rng(seed), SHAPES[seed % len(SHAPES)])
        env = gym.make("backburn/Wildfire-v0", **arguments).unwrapped
        steps += check(env, seed) + check(env, seed + 1)
        steps += check(env, seed, "learned" if seed % 10 else "planner")
        view = {name: arguments[name] for name in ("actions", "spread")}
        task = odd_task(np.random.default_rng(seed), Task())
        env = gym.make("backburn/Wildfire-v0", task=task, **view).unwrapped
        steps += check(env, seed) + check(env, seed, "learned" if seed % 2 else "doctrine")
        env.restore_state(env.clone_state(), future_seed=seed)
        assert np.isfinite(env.score().score)
        steps += check_v1(arguments, view, seed)
    for name in ("Easy", "Hard", "Large"):
        for actions in ("tactical", "grid"):
            steps += check(gym.make(f"backburn/Wildfire-{name}-v0", actions=actions).unwrapped, 0)
    print(bool(numba.config.BOUNDSCHECK), steps)


if __name__ == "__main__":
    main(int(sys.argv[1]))
