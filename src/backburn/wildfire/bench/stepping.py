"""Steps a second."""

import time
from typing import Any

import gymnasium as gym

from backburn.wildfire.bench.figures import Figure
from backburn.wildfire.bench.loops import (
    HARD,
    HARD_V1,
    batch_loop,
    cartpole_loop,
    copy_loop,
    single_loop,
)
from backburn.wildfire.bench.race import race

BATCH = 256
THREADED_BATCH = 1024


def against_cartpole(seconds: float) -> list[Figure]:
    with_map = gym.make_vec(HARD, num_envs=BATCH)
    loops = {
        "cartpole": cartpole_loop(),
        "copy": copy_loop(with_map),
        "batch_map": batch_loop(with_map),
        "batch_features": batch_loop(gym.make_vec(HARD, num_envs=BATCH, observation="features")),
        "single": single_loop(gym.make(HARD)),
    }
    rates = race(loops, seconds)
    rows = (
        ("batch_map", f"Hard, batch of {BATCH}, map observations, against CartPole", 2.5),
        ("batch_features", f"Hard, batch of {BATCH}, features, against CartPole", 4.0),
        ("single", "one Hard environment against CartPole", 0.6),
    )
    figures = [
        Figure(
            name,
            measure,
            rates[name] / rates["cartpole"],
            "×",
            at_least=target,
            behind={"steps/s": rates[name], "for CartPole": rates["cartpole"]},
        )
        for name, measure, target in rows
    ]
    limit = Figure(
        "copy_limit",
        "the batched step's time against only copying its observations",
        rates["copy"] / rates["batch_map"],
        "×",
        behind={"µs a step": 1e6 / rates["batch_map"], "a copy": 1e6 / rates["copy"]},
    )
    return [*figures, limit]


def deciding(seconds: float) -> list[Figure]:
    envs = gym.make_vec(HARD_V1, num_envs=BATCH, observation="features")
    rates = race({"cartpole": cartpole_loop(), "v1": batch_loop(envs, by_minutes=True)}, seconds)
    measure = f"Hard-v1, batch of {BATCH}, features: simulated minutes against CartPole's steps"
    behind = {"minutes/s": rates["v1"], "for CartPole": rates["cartpole"]}
    return [Figure("v1_minutes", measure, rates["v1"] / rates["cartpole"], "×", 2.0, behind=behind)]


def cloning(seconds: float) -> list[Figure]:
    """A state has the same size at any minute, so any will do."""
    env: Any = gym.make(HARD).unwrapped
    env.reset(seed=0)

    def round_trips(future_seed: int | None) -> int:
        for _ in range(20):
            env.restore_state(env.clone_state(), future_seed=future_seed)
        return 20

    loops = {
        "step": single_loop(gym.make(HARD)),
        "clone": lambda: round_trips(None),
        "clone_future": lambda: round_trips(1),
    }
    rates = race(loops, seconds)
    rows = (
        ("clone", "clone_state and restore_state on Hard"),
        ("clone_future", "the same with future_seed"),
    )
    return [
        Figure(
            name,
            measure,
            rates["step"] / rates[name],
            "steps",
            at_most=10.0,
            behind={"µs": 1e6 / rates[name], "a step": 1e6 / rates["step"]},
        )
        for name, measure in rows
    ]


def two_threads(seconds: float) -> list[Figure]:
    loops = {
        name: batch_loop(
            gym.make_vec(HARD, num_envs=THREADED_BATCH, observation="features", threads=threads)
        )
        for name, threads in (("one", 1), ("two", 2))
    }
    rates = race(loops, seconds, time.perf_counter)
    measure = f"two threads against one, features, batch of {THREADED_BATCH:,}"
    behind = {"steps/s": rates["two"], "on one": rates["one"]}
    return [Figure("threads", measure, rates["two"] / rates["one"], "×", 1.8, behind=behind)]
