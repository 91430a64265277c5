"""Training an agent on each side of a lesson, and judging all of them alike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.kit.core.episodes import Episode
from backburn.kit.core.seeds import evaluation_seed
from backburn.kit.core.statistics import interval, paired_interval
from backburn.kit.network import Network
from backburn.kit.policy import as_policy
from backburn.lessons.catalogue import Lesson

EPISODES = 100
STAGES = 8
SETTINGS: dict[str, Any] = {
    "envs": 32,
    "rollout": 32,
    "epochs": 4,
    "learning_rate": 3e-3,
    "entropy": 0.01,
    "normalise_observations": False,  # it would mend part of the arm's flaw unasked
}


@dataclass(frozen=True)
class Agent:
    name: str
    label: str
    network: Network
    steps: list[int]
    scores: np.ndarray  # a row for each of `steps`, and a column for each evaluation episode


def agents(lesson: Lesson, seed: int) -> Iterator[Agent]:
    """The flawed agent, the fixed one, and the remedy's if there is one."""
    from backburn.lessons.training import snapshots

    def trained(name: str, label: str, side: str, frames: int = 1, **settings: Any) -> Agent:
        make = partial(lesson.make, side, frames)
        networks = snapshots(make, lesson.steps, seed, SETTINGS | settings, STAGES)
        deployed = make(deployed=True)
        judged = np.array([scores(deployed, network) for network in networks])
        return Agent(name, label, networks[-1], [n.about["steps"] for n in networks], judged)

    for side in ("flawed", "fixed"):
        yield trained(side, side, side)
    if remedy := lesson.remedy:
        yield trained(remedy.name, remedy.label, "flawed", remedy.frames, **remedy.settings)


def scores(env: gym.Env, policy: Callable[[Any], Any], episodes: int = EPISODES) -> list[float]:
    """The true outcome on the first evaluation seeds, which training never meets."""
    found, player = [], as_policy(policy, env)
    for number in range(episodes):
        episode = Episode(env, evaluation_seed(0, number), seeding=None)
        for action in episode.decisions(player, leniently=True):
            episode.take(action)
        found.append(env.unwrapped.score())  # type: ignore[attr-defined]
    return found


def summary(lesson: Lesson, seed: int, trained: list[Agent]) -> dict[str, Any]:
    flawed, fixed = (agent.scores[-1] for agent in trained[:2])
    return {
        "format": 1,
        "lesson": lesson.name,
        "outcome": lesson.outcome,
        "check": lesson.check,
        "seed": seed,
        "steps": lesson.steps,
        "episodes": EPISODES,
        "gap": float(np.mean(fixed - flawed)),
        "gap_interval": list(paired_interval(fixed, flawed)),
        "agents": {
            agent.name: {
                "score": float(agent.scores[-1].mean()),
                "score_interval": list(interval(agent.scores[-1])),
                "curve": {"steps": agent.steps, "score": agent.scores.mean(axis=1).tolist()},
            }
            for agent in trained
        },
    }
