"""The steps of many episodes as one table."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from backburn.kit.contract.columns import columns
from backburn.kit.contract.records import Episode, Step, View


@dataclass(frozen=True)
class Row:
    episode: int | None  # None: not a replay of the lock
    seed: int
    number: int
    before: View
    step: Step
    terminated: bool
    truncated: bool

    @property
    def arrival(self) -> Hashable:
        return str(self.step.observation), self.terminated, self.truncated

    @property
    def transition(self) -> Hashable:
        return str(self.before), str(self.step.action), self.arrival


def rows(episodes: Sequence[Episode], in_lock: bool = True) -> list[Row]:
    table = []
    for index, episode in enumerate(episodes):
        before = episode.start
        for number, step in enumerate(episode.steps, 1):
            ending = episode.ending if number == episode.length else ""
            flags = ending in ("terminated", "both"), ending in ("truncated", "both")
            table.append(
                Row(index if in_lock else None, episode.seed, number, before, step, *flags)
            )
            before = step.observation
    return table


def matrix(views: Sequence[View]) -> np.ndarray:
    """One row for each observation, of the elements that are finite in all of them."""
    numbers = [columns(parts) for parts in views]
    names = [name for name in numbers[0] if all(name in row for row in numbers)]
    table = np.array([[row[name] for name in names] for row in numbers], dtype=float)
    return table[:, np.isfinite(table).all(axis=0)]


def action_matrix(table: Sequence[Row]) -> np.ndarray:
    actions: list[Any] = [row.step.action for row in table]
    if all(isinstance(action, int) for action in actions):
        return np.equal.outer(actions, sorted(set(actions))[:16]).astype(float)
    try:
        return np.array(actions, dtype=float).reshape(len(table), -1)[:, :32]
    except (TypeError, ValueError):  # nested or text
        return np.zeros((len(table), 0))


def relations(state: np.ndarray) -> list[np.ndarray]:
    """Distances between elements, and between pairs of them."""
    size = state.shape[1]
    if size > 8:
        return []
    gaps = [state[:, i] - state[:, j] for i in range(size) for j in range(i)]
    terms = [*map(np.abs, gaps), *map(np.square, gaps), np.linalg.norm(state, axis=1)]
    for i in range(size - 1):
        point = state[:, i : i + 2]
        terms += [np.linalg.norm(point, axis=1), np.arctan2(point[:, 1], point[:, 0]) ** 2]
        terms += [np.linalg.norm(point - state[:, j : j + 2], axis=1) for j in range(i - 1)]
    return terms
