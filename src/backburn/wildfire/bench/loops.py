"""The loops that are timed. Each uses only Gymnasium's public interface.

Random numbers are drawn beforehand, for CartPole too. Picking a legal order with them is timed.
A reset is timed, and is not counted as a step.
"""

import itertools
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.wildfire.bench.race import Loop

HARD = "backburn/Wildfire-Hard-v0"
HARD_V1 = "backburn/Wildfire-Hard-v1"
ORDER_CHANCE = 0.1
_STEPS_A_CALL = 200
_SETTLING_STEPS = 400  # so that the episodes of a batch are at all ages


def cartpole_loop() -> Loop:
    env = gym.make("CartPole-v1")
    env.reset(seed=0)
    actions = itertools.cycle(np.random.default_rng(0).integers(2, size=10_007).tolist())

    def loop() -> int:
        for action in itertools.islice(actions, _STEPS_A_CALL):
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return _STEPS_A_CALL

    return loop


def single_loop(env: gym.Env) -> Loop:
    _, info = env.reset(seed=0)
    random = np.random.default_rng(0)
    ordering = random.random(10_007) < ORDER_CHANCE
    choices = len(info["action_mask"])
    draws = itertools.cycle([_preferences(random, 1, choices)[0] if o else None for o in ordering])

    def loop() -> int:
        nonlocal info
        for liking in itertools.islice(draws, _STEPS_A_CALL):
            action = 0 if liking is None else int((info["action_mask"] * liking).argmax())
            _, _, terminated, truncated, info = env.step(action)
            if terminated or truncated:
                _, info = env.reset()
        return _STEPS_A_CALL

    loop()
    return loop


def batch_loop(envs: gym.vector.VectorEnv, *, by_minutes: bool = False) -> Loop:
    """It counts steps, or else the minutes that they simulate."""
    _, info = envs.reset(seed=0)
    count, choices = info["action_mask"].shape
    random = np.random.default_rng(0)
    ordering = [np.flatnonzero(random.random(count) < ORDER_CHANCE) for _ in range(251)]
    draws = itertools.cycle([(who, _preferences(random, len(who), choices)) for who in ordering])
    resetting = 0

    def loop() -> int:
        nonlocal info, resetting
        who, liking = next(draws)
        actions = np.zeros(count, np.int64)
        actions[who] = (info["action_mask"][who] * liking).argmax(axis=1)
        before = info["minute"]
        _, _, terminated, truncated, info = envs.step(actions)
        if by_minutes:
            return int((info["minute"] - before).clip(0).sum())
        stepped, resetting = count - resetting, int(np.count_nonzero(terminated | truncated))
        return stepped

    for _ in range(_SETTLING_STEPS):
        loop()
    return loop


def copy_loop(envs: gym.vector.VectorEnv) -> Loop:
    """Only copy a batch's observations, into arrays that already exist: no step can be faster."""
    observations: Any = envs.reset(seed=0)[0]
    pairs = [(part.copy(), part) for part in observations.values()]

    def loop() -> int:
        for destination, source in pairs:
            np.copyto(destination, source)
        return envs.num_envs

    return loop


def _preferences(random: np.random.Generator, rows: int, choices: int) -> np.ndarray:
    """The legal action that is liked best is a uniform pick of the orders, or else "wait"."""
    liking = 1.0 + random.random((rows, choices), np.float32)
    liking[:, 0] = 0.5
    return liking
