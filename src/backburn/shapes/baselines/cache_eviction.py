"""Policies for `CacheEviction`. Of equal entries, each evicts the least recently used."""

from functools import partial
from typing import Any

import numpy as np

from backburn.shapes.baselines.rule import rule
from backburn.shapes.cache_eviction import ENTRY_FEATURES, CacheEvictionEnv


def _entries(observation: np.ndarray) -> dict[str, np.ndarray]:
    columns = observation[:-2].reshape(-1, len(ENTRY_FEATURES)).T
    return dict(zip(ENTRY_FEATURES, columns, strict=True))


def _lowest(entries: dict[str, np.ndarray], worth: Any) -> int:
    loose = (entries["size"] > 0) & (entries["pinned"] == 0)
    if not loose.any():
        return int(entries["size"].argmin())  # an empty place
    return int(np.where(loose, worth, np.inf).argmin())


def lru(env: CacheEvictionEnv, observation: np.ndarray) -> int:
    return _lowest(_entries(observation), 0)


def lfu(env: CacheEvictionEnv, observation: np.ndarray) -> int:
    """The fewest uses since it was let in."""
    entries = _entries(observation)
    return _lowest(entries, entries["frequency"])


def mfu(env: CacheEvictionEnv, observation: np.ndarray) -> int:
    entries = _entries(observation)
    return _lowest(entries, -entries["frequency"])


class Belady:
    """Sees the coming requests, and evicts the entry that is needed last.

    That is the best possible with equal sizes and no pins. With sizes the problem is NP-hard, and
    the oracle weighs the wait by the room that an entry takes, which is strong but no bound.
    """

    def __init__(self, env: CacheEvictionEnv, by_size: bool = False) -> None:
        self.env, self.by_size = env, by_size
        self._planned_for: list[int] | None = None

    def reset(self, seed: int | None = None) -> None:
        self._planned_for = None

    def __call__(self, observation: np.ndarray, info: dict[str, Any]) -> int:
        env = self.env
        if self._planned_for is not env.keys:
            self._plan()
        worth = np.zeros(env.entries)
        for place, entry in enumerate(env.cache.values()):
            # Even a tiny object takes one of the places.
            room = max(entry.size, env.capacity / env.entries / 2) if self.by_size else 1
            worth[place] = (env.now - self.next_use[entry.last_use]) * room
        return _lowest(_entries(observation), worth)

    def _plan(self) -> None:
        keys = self._planned_for = self.env.keys
        self.next_use, coming = [np.inf] * len(keys), dict[int, float]()
        for index in reversed(range(len(keys))):
            self.next_use[index], coming[keys[index]] = coming.get(keys[index], np.inf), index


POLICIES = {
    "bad": rule(mfu),
    "good": rule(lfu),
    "oracle": partial(Belady, by_size=True),
    "lru": rule(lru),
    "lfu": rule(lfu),
    "belady": Belady,
}
