"""Five minutes of training on Hard-v1, for docs/results/command.md. It needs two idle cores.

python -m benchmarks.learning [ours] [stock] [--minutes 5] [--seeds 1 2 3]
"""

import argparse
import time
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import gymnasium as gym
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from backburn.kit.evaluate import evaluate
from backburn.kit.train import train
from backburn.wildfire.bench.loops import HARD_V1
from backburn.wildfire.env import WildfireEnv
from backburn.wildfire.vector import WildfireVectorEnv
from benchmarks.command import INCIDENTS, scored
from benchmarks.commanders import table
from benchmarks.stopwatch import Stopwatch

Trained = tuple[Any, int, float]  # a policy, its steps and their seconds


def ours(minutes: float, seed: int) -> Trained:
    result = train(HARD_V1, minutes=minutes, seed=seed)
    return result.network, result.steps, result.seconds


def stock(minutes: float, seed: int) -> Trained:
    """With every default, on the features. It is quickest with one thread."""
    torch.set_num_threads(1)
    envs = make_vec_env(lambda: gym.make(HARD_V1, observation="features"), seed=seed)
    model, began = MaskablePPO("MlpPolicy", envs, seed=seed), time.monotonic()
    model.learn(10**9, lambda *_: time.monotonic() - began < 60 * minutes)

    def policy(observation: Any, info: Any) -> int:
        masks = info["action_mask"]
        return int(model.predict(observation, action_masks=masks, deterministic=True)[0])

    return policy, model.num_timesteps, time.monotonic() - began


def _played(policy: Any) -> Any:
    given = {"arguments": {"observation": "features"}, "episodes": INCIDENTS["Hard"], "workers": 1}
    episodes = evaluate(HARD_V1, policy, **given)["per_episode"]
    return np.array(
        [
            (e["numerator"], e["denominator"], e["reward_components"]["overrun"] < 0)
            for e in episodes
        ]
    ).T


def _row(learner: Callable[[float, int], Trained], minutes: float, seed: int, rival: Any) -> Any:
    kind, in_env = WildfireVectorEnv if learner is ours else WildfireEnv, Stopwatch()
    with patch.multiple(kind, step=in_env(kind.step), reset=in_env(kind.reset)):
        policy, steps, seconds = learner(minutes, seed)
    played = _played(policy)
    speed = f"{round(steps / seconds, -1):,.0f}", f"{in_env.seconds / seconds:.0%}"
    return [scored(played), scored(played, rival), f"{played[2].mean():.1%}", *speed]


def main() -> None:
    learners = {learner.__name__: learner for learner in (ours, stock)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learners", nargs="*", default=list(learners))
    parser.add_argument("--minutes", type=float, default=5.0)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    options, doctrine = parser.parse_args(), _played("doctrine")
    rows = {
        f"{name}, seed {seed}": _row(learners[name], options.minutes, seed, doctrine)
        for name in options.learners
        for seed in options.seeds
    }
    columns = "score", "lead over doctrine", "loses a unit", "steps/s", "time in the environment"
    table(f"{options.minutes:g} minutes", columns, rows)


if __name__ == "__main__":
    main()
