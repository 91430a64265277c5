"""The episodes that the audit has played, and what several checks want to know of them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from backburn.kit.audit.play.features import Layout
from backburn.kit.audit.registry import Skip
from backburn.kit.audit.replays.playback import Episodes

MOST_NUMBERS_KEPT = 12_000_000
MOST_TOURED = 200


@dataclass(eq=False)
class Rollout:
    """One episode. `rows` has one row more than there are steps: the first is from `reset`."""

    seed: int | None
    strategy: str
    actions: list[Any] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)
    rows: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    components: dict[str, list[float]] = field(default_factory=dict)
    terminated: bool = False
    truncated: bool = False
    whole: bool = False  # it ended or reached the horizon, rather than being interrupted
    crashed: bool = False
    first_win: int | None = None  # the index of the first step with `is_success`
    first_info: dict[str, Any] = field(default_factory=dict)
    last_info: dict[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rewards)

    @cached_property
    def total(self) -> float:
        return float(sum(self.rewards))

    @property
    def ended(self) -> bool:
        return self.terminated or self.truncated

    @property
    def success(self) -> bool | None:
        """What the last `info` says, if anything."""
        for key in ("is_success", "success"):
            if isinstance(self.last_info.get(key), int | float):
                return bool(self.last_info[key])
        return None

    def episode(self, steps: int | None = None) -> tuple[int | None, list[Any]]:
        return self.seed, self.actions[: len(self) if steps is None else min(steps, len(self))]


class Rollouts:
    def __init__(self, layout: Layout, limit: int | None) -> None:
        self.layout = layout
        self.limit = limit  # of a TimeLimit wrapper
        self.horizon = limit or 200  # where the audit cuts an episode
        self.kept: list[Rollout] = []
        self.starts: dict[int, np.ndarray] = {}
        self.searched_seeds: list[int] = []
        self.unswept_seeds = itertools.count()
        self.seeds: set[int | None] = set()
        self.first_steps: list[Rollout] = []  # one for each seed of the sweep
        self.compared_seeds = 0  # on a used instance and on a new one
        self.steps = self.endings = self.longest = 0
        self.saw_components = self.saw_mask = False
        self._numbers = 0

    @property
    def full(self) -> bool:
        return self._numbers > MOST_NUMBERS_KEPT

    def count(self, rollout: Rollout) -> None:
        self.seeds.add(rollout.seed)
        self.steps += len(rollout)
        self.endings += rollout.ended
        self.longest = max(self.longest, len(rollout))

    def keep(self, rollout: Rollout) -> None:
        if len(rollout) and not self.full:
            self.kept.append(rollout)
            self._numbers += rollout.rows.size + 20 * len(rollout)

    def whole(self, *strategies: str) -> list[Rollout]:
        """Seeded episodes that ran their course, of the strategies whose names start so."""
        return [
            rollout
            for rollout in self.kept
            if rollout.whole
            and rollout.seed is not None
            and rollout.strategy.startswith(strategies or "")
        ]

    def by_seed(self) -> dict[Any, list[Rollout]]:
        groups: dict[Any, list[Rollout]] = {}
        for rollout in self.whole():
            groups.setdefault(rollout.seed, []).append(rollout)
        return groups

    def rows(self, at_least: int = 100) -> np.ndarray:
        if not self.layout.fits or not self.layout.columns:
            raise Skip("the observations do not keep one shape")
        if sum(map(len, self.kept)) < at_least:
            raise Skip(f"fewer than {at_least} steps were played")
        return np.concatenate([rollout.rows for rollout in self.kept])

    def clock(self) -> np.ndarray:
        """Which columns change with the step number, and with nothing else."""
        if len(self.kept) < 3:
            return np.zeros(len(self.layout.columns), dtype=bool)
        longest = max(self.kept, key=len).rows
        is_clock = (longest != longest[0]).any(axis=0)
        for rollout in self.kept[:: max(1, len(self.kept) // 300)]:
            is_clock &= (rollout.rows == longest[: len(rollout.rows)]).all(axis=0)
        return is_clock

    def varied(self) -> list[Rollout]:
        """Seeded episodes, taking turns among the strategies and endings, the eventful first."""
        usable = [r for r in self.kept if r.seed is not None and not r.crashed]
        if not usable:
            return []
        groups: dict[Any, list[Rollout]] = {}
        for rollout in usable:
            key = (rollout.strategy.split()[0], rollout.terminated, rollout.success)
            groups.setdefault(key, []).append(rollout)
        eventful = [
            max(usable, key=lambda r: (r.strategy == "random", len(r))),
            max(usable, key=lambda r: (bool(r.success), r.terminated, r.total)),
            max(usable, key=lambda r: len(set(r.rewards))),
        ]
        turns = itertools.chain(eventful, *itertools.zip_longest(*groups.values()))
        return [rollout for rollout in dict.fromkeys(turns) if rollout is not None]

    def tour(self, count: int) -> Iterator[Rollout]:
        """Up to `count` episodes, each with the most states that the earlier ones did not visit."""
        usable = self.varied()[:MOST_TOURED]
        if not usable:
            return
        columns = ~self.clock()
        rows = [np.nan_to_num(r.rows[:, columns], posinf=0, neginf=0) for r in usable]
        # Coarse cells, or every state of a continuous space would be new.
        size = np.concatenate(rows).std(axis=0) / 3 + 1e-9
        mixer = np.random.default_rng(0).random(len(size))
        unseen = [set((np.round(part / size) * mixer).sum(axis=1).tolist()) for part in rows]
        for _ in range(count):
            best = max(range(len(usable)), key=lambda i: len(unseen[i]))
            if not (seen := unseen[best]):
                return
            yield usable[best]
            unseen = [cells - seen for cells in unseen]

    def batches(self, steps: int, count: int) -> Iterator[Episodes]:
        """Up to `count` lists of varied episodes, of about `steps` steps each."""
        rollouts = iter(self.varied())
        steps = max(steps, 6)
        for _ in range(count):
            batch: Episodes = []
            room = steps
            for rollout in rollouts:
                batch.append(rollout.episode(max(3, steps * 2 // 3 if not batch else room)))
                room -= len(batch[-1][1]) + 1
                if room <= 0 and len(batch) > 1:
                    break
            if not batch:
                return
            yield batch
