"""Which entry of a full cache to give up.

The requests come from your trace, or from objects of unequal and shifting popularity, with bursts
of repeats and scans that never return. Every number here is our assumption.
"""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from backburn.kit.core.arguments import amount, one_of, positive, share, whole
from backburn.kit.errors import InputError
from backburn.kit.reward import Component, RewardSpec
from backburn.shapes.files.columns import file_path
from backburn.shapes.files.trace import read_trace
from backburn.shapes.shape import Shape, ppo, unit_box

if TYPE_CHECKING:
    from backburn.shapes.canvas import Canvas

ENTRY_FEATURES = ("recency", "frequency", "size", "pinned")
MEDIAN_SIZE = 100  # kB
ROOM = 0.75  # the default capacity, as a share of what `entries` objects of the mean size take
REPEAT_SHARE, REPEAT_REACH = 0.15, 5  # of requests, and how many requests back at most
SCAN_SHARE, SCAN_LENGTH = 0.15, 10  # of requests, and requests in a row
SHIFT_EVERY = 50  # requests between two objects trading their popularity
PIN_LENGTH = 20  # requests for which a reader holds an entry
WARM_UP = 4  # requests an entry, served by LRU before a generated episode starts


@dataclass(slots=True)
class Entry:
    key: int
    size: float
    uses: int = 0  # since it was let in
    last_use: int = 0  # the index of a request
    pinned_until: float = 0.0  # likewise


class CacheEvictionEnv(Shape):
    """A cache that holds at most `entries` objects, of at most `capacity` in all.

    A step is one request, so that every policy is paid over the same stretch of time. A large
    object may need several evictions, and then takes a step for each.

    Observation: the recency, frequency, size and pin of each entry, from the least recently used
        to the most, with zeros for empty places; then the free room, and the room still needed.
    Action: the entry to evict if the next request needs room. Pinned ones are masked, and choosing
        one evicts the least recently used instead.
    Reward: 1 for a hit or, with `reward="latency"`, minus the request's milliseconds.
    Ending: none. It is truncated after `requests`, or at the end of the trace.
    """

    baselines = "backburn.shapes.baselines.cache_eviction"
    training_defaults = ppo(steps=250_000, gae_lambda=0.9)

    def __init__(
        self,
        *,
        entries: int = 16,
        capacity: float | None = None,  # in the unit of the sizes
        reward: str = "hits",
        trace: str | os.PathLike[str] | None = None,  # a CSV file of requests to replay
        columns: Mapping[str, str | None] | None = None,
        requests: int | None = None,  # 500, or the whole trace
        objects: int = 200,
        skew: float = 0.9,  # Zipf's exponent
        size_spread: float = 0.7,  # of the logarithm of size; a standard deviation
        pin_share: float = 0.05,  # of requests
        hit_ms: float = 0.5,
        miss_ms: float = 5.0,  # more, to reach the origin
        transfer_ms: float = 2.0,  # more again, for an object of the mean size
        render_mode: str | None = None,
    ) -> None:
        super().__init__(render_mode)
        self.entries = whole("entries", entries, 2, 10_000)
        self.objects = whole("objects", objects, 2, 1_000_000)
        self.skew = amount("skew", skew, 0, 10)
        self.size_spread = amount("size_spread", size_spread, 0, 3)
        self.pin_share = share("pin_share", pin_share)
        self.hit_ms, self.miss_ms = amount("hit_ms", hit_ms), amount("miss_ms", miss_ms)
        self.transfer_ms = amount("transfer_ms", transfer_ms)
        self.trace, longest, usual = None, 1_000_000, 500
        self.mean_size, equal = MEDIAN_SIZE * math.exp(self.size_spread**2 / 2), not size_spread
        if trace is not None:
            path = file_path("trace", trace)
            self.trace, self.assets = read_trace(path, columns), (str(path.resolve()),)
            longest = usual = len(self.trace.keys)
            self.mean_size, equal = float(self.trace.sizes.mean()), not np.ptp(self.trace.sizes)
        elif columns is not None:
            raise InputError("columns: these belong to a file, and trace names none")
        self.requests = whole("requests", usual if requests is None else requests, 1, longest)
        self.capacity = self.entries * self.mean_size * (1 if equal else ROOM)
        if capacity is not None:
            self.capacity = positive("capacity", capacity, 1e18)
            if self.capacity < self.mean_size:
                raise InputError(
                    f"capacity: {capacity:g} is less than the mean object, {self.mean_size:,.0f}; "
                    "it is a sum of sizes, and entries is the number of objects"
                )

        paid = one_of("reward", reward, ("hits", "latency"))
        component = Component(paid, 1 if paid == "hits" else -1)
        self.reward_spec = RewardSpec("1", [component], discount=0.97)
        places = range(self.entries)
        self.action_names = tuple(f"evict {place}" for place in places)
        names = (f"{name}_{place}" for place in places for name in ENTRY_FEATURES)
        self.feature_names = (*names, "free_room", "room_needed")
        self.action_space = gym.spaces.Discrete(self.entries)
        self.observation_space = unit_box(self.feature_names)

    def _start(self) -> None:
        warm_up = 0
        if self.trace is None:
            warm_up = WARM_UP * self.entries
            keys, sizes, pins = self._generate(warm_up + self.requests)
        else:
            first = self.np_random.integers(len(self.trace.keys) - self.requests + 1)
            keys, sizes, pinned = (part[first : first + self.requests] for part in self.trace)
            pins = np.where(pinned, np.inf, 0)
        self.keys, self._sizes, self._pins = keys.tolist(), sizes.tolist(), pins.tolist()
        self.cache: dict[int, Entry] = {}  # from the least recently used to the most
        self.now, self.used, self.needed = 0, 0.0, 0.0
        self._history: list[bool] = []
        while self.now < warm_up:
            self._advance(0)
        self._history.clear()
        self._events = dict.fromkeys(("hit", "miss", "eviction"), 0)

    def _generate(self, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        rng = self.np_random
        popularity = np.arange(1.0, self.objects + 1) ** -self.skew
        keys = rng.choice(self.objects, count, p=popularity / popularity.sum())
        ranking = rng.permutation(self.objects)
        for start in range(0, count, SHIFT_EVERY):
            fading, rising = keys[start], rng.integers(self.objects)
            keys[start : start + SHIFT_EVERY] = ranking[keys[start : start + SHIFT_EVERY]]
            ranking[[fading, rising]] = ranking[[rising, fading]]
        back = rng.integers(1, REPEAT_REACH + 1, count)
        for index in np.flatnonzero(rng.random(count) < REPEAT_SHARE):
            keys[index] = keys[max(index - back[index], 0)]
        scanning = (rng.random(count // SCAN_LENGTH + 1) < SCAN_SHARE).repeat(SCAN_LENGTH)[:count]
        keys[scanning] = self.objects + np.arange(scanning.sum())
        sizes = np.ceil(MEDIAN_SIZE * rng.lognormal(0, self.size_spread, keys.max() + 1))
        return keys, sizes[keys], PIN_LENGTH * (rng.random(count) < self.pin_share)

    def _advance(self, action: int) -> dict[str, float]:
        key, size = self.keys[self.now], self._sizes[self.now]
        hit, evicts, admits = key in self.cache, False, True
        if not hit and not self._has_room(size):
            loose = [entry for entry in self.cache.values() if entry.pinned_until <= self.now]
            # An object that no evictions could make room for is served without being kept.
            evicts = admits = size <= self.capacity - self.used + sum(e.size for e in loose)
            if evicts:
                chosen = list(self.cache.values())[action : action + 1]
                victim = chosen[0] if chosen and chosen[0].pinned_until <= self.now else loose[0]
                self.used -= self.cache.pop(victim.key).size
        served = not evicts or self._has_room(size)
        self.needed = 0.0 if served else self.used + size - self.capacity
        self._events = {"hit": int(hit), "miss": int(served and not hit), "eviction": int(evicts)}
        if not served:
            return {"hits": 0, "latency": 0}
        if admits:
            self._use(key, size)
        self._history.append(hit)
        self.now += 1
        fetch = 0 if hit else self.miss_ms + self.transfer_ms * size / self.mean_size
        return {"hits": hit, "latency": self.hit_ms + fetch}

    def _has_room(self, size: float) -> bool:
        return len(self.cache) < self.entries and self.used + size <= self.capacity

    def _use(self, key: int, size: float) -> None:
        entry = self.cache.pop(key, None) or Entry(key, size)
        self.used += size * (entry.uses == 0)
        entry.uses, entry.last_use = entry.uses + 1, self.now
        pin = self._pins[self.now]
        # Pins never take every place, or no action would be legal.
        if pin and sum(e.pinned_until > self.now for e in self.cache.values()) < self.entries - 1:
            entry.pinned_until = self.now + pin
        elif self.trace is not None:  # a trace's pin lasts until a request without one
            entry.pinned_until = 0
        self.cache[key] = entry

    def action_masks(self) -> np.ndarray:
        mask = np.zeros(self.entries, np.int8)
        mask[: len(self.cache)] = [entry.pinned_until <= self.now for entry in self.cache.values()]
        if not mask.any():  # nothing can be evicted, so name an empty place
            mask[len(self.cache)] = 1
        return mask

    def _observe(self) -> np.ndarray:
        features: list[float] = []
        now, usual_age, usual_size = self.now, 2 * self.entries, self.mean_size
        for entry in self.cache.values():
            features += (
                usual_age / (usual_age + now - entry.last_use),
                1 - entry.uses**-0.5,
                entry.size / (entry.size + usual_size),
                entry.pinned_until > now,
            )
        features += [0.0] * (len(ENTRY_FEATURES) * self.entries - len(features))
        features += 1 - self.used / self.capacity, self.needed / (self.needed + usual_size)
        return np.array(features, np.float32)

    def _ending(self) -> tuple[bool, bool]:
        return False, self.now == len(self.keys)

    def _info(self) -> dict[str, Any]:
        info = {"action_mask": self.action_masks(), "events": dict(self._events)}
        if self._ending()[1]:
            hit_rate = sum(self._history) / self.requests
            return {**info, "hit_rate": hit_rate, "ending": "out of requests"}
        return info

    def _draw(self, canvas: "Canvas") -> None:
        served = np.arange(1, len(self._history) + 1)
        canvas.title(f"CacheEviction: {sum(self._history):,} hits in {len(served):,} requests")
        most = max((entry.uses for entry in self.cache.values()), default=1)
        name = "uses of each entry, oldest first; as wide as its size"
        chart = canvas.chart(0, name, (0, self.capacity), (0, most), orange="pinned")
        start = 0.0
        for entry in self.cache.values():
            colour = "orange" if entry.pinned_until > self.now else "blue"
            chart.bar(start, start + entry.size, entry.uses, colour)
            start += entry.size
        shown = slice(None, None, 1 + len(served) // 1_000)
        chart = canvas.chart(1, "hit rate so far, by request", (0, self.requests), (0, 1))
        chart.line(served[shown], (np.cumsum(self._history) / served)[shown], "green")
