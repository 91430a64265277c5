"""Searched action sequences: climbing towards return, and going back to new states to explore."""

import heapq
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from backburn.kit.audit.play import strategies
from backburn.kit.audit.play.rollouts import Rollout
from backburn.kit.audit.play.runner import Runner

MOST_CELLS = 20_000


class Search:
    def __init__(self, runner: Runner) -> None:
        self.runner, data = runner, runner.data
        # The best episode for each seed and way of ending, so that no ending goes unimproved.
        self._elites: dict[Any, Rollout] = {}
        self._frontier: list[tuple[int, int, Rollout, int]] = []
        self._cells: set[int] = set()
        self._order = itertools.count()
        rows = np.nan_to_num(np.concatenate([rollout.rows for rollout in data.kept]))
        self._columns = ~data.clock()
        if data.layout.of_kind("number", "category").any():
            self._columns &= data.layout.of_kind("number", "category")
        few_values = [len(np.unique(column[:5000])) <= 40 for column in rows.T]
        self._cell_size = np.where(few_values, 1e-3, rows.std(axis=0) / 2 + 1e-9)[self._columns]
        self._mixer = np.random.default_rng(0).random(len(self._cell_size))
        for rollout in data.whole():
            if rollout.seed in data.searched_seeds:
                self._learn(rollout)

    def climb(self) -> None:
        """Play a mutation of one of the best episodes."""
        if not self._elites:
            return self.explore()
        dice = self.runner.sampler.dice
        parent = dice.choice(list(self._elites.values()))
        actions = parent.actions
        start = dice.randrange(len(parent))
        span = 1 + int(dice.expovariate(1 / max(1, len(parent) / dice.choice([4, 20]))))
        patch = list(itertools.islice(self._blind(), span))
        mutation = dice.choice(
            [
                actions[:start],
                actions[:start] + actions[start + span :],
                actions[:start] + patch + actions[start:],
                actions[:start] + patch + actions[start + span :],
                actions[:start] + patch[:1] + actions[start + 1 :],
            ]
        )
        self._learn(self.runner.run("search", self._then_blind(mutation), parent.seed))

    def explore(self, keep: bool = True) -> None:
        """Go back to the least tried state, the newest first, and carry on from there."""
        seed: int | None = self.runner.sampler.dice.getrandbits(20)
        prefix: list[Any] = []
        if self._frontier:
            tries, order, rollout, steps = heapq.heappop(self._frontier)
            heapq.heappush(self._frontier, (tries + 1, order, rollout, steps))
            seed, prefix = rollout.episode(steps)
        steps = min(self.runner.data.horizon, len(prefix) + 60)
        self._learn(self.runner.run("search", self._then_blind(prefix), seed, steps, keep=keep))

    def outlive(self, longest: Rollout) -> Rollout:
        """Take back the last few steps of an episode, and try others."""
        dice = self.runner.sampler.dice
        taken_back = 1 + int(dice.expovariate(dice.choice([3, 0.3, 0.05])))
        actions = self._then_blind(longest.actions[: max(0, len(longest) - taken_back)])
        return self.runner.run("search", actions, longest.seed, keep=False)

    def _blind(self) -> Iterator[Any]:
        sampler = self.runner.sampler
        return sampler.dice.choice([strategies.random, *strategies.BLIND])(sampler)

    def _then_blind(self, actions: list[Any]) -> Iterator[Any]:
        return itertools.chain(actions, self._blind())

    def _learn(self, rollout: Rollout) -> None:
        if not len(rollout) or rollout.crashed:
            return
        key = (rollout.seed, rollout.terminated, rollout.success, np.sign(rollout.rewards[-1]))
        if rollout.whole and rollout.total >= self._elites.get(key, rollout).total:
            self._elites[key] = rollout
        if len(self._cells) > MOST_CELLS:
            return
        live = np.nan_to_num(rollout.rows[: -1 if rollout.whole else None, self._columns])
        cells = np.round(live / self._cell_size) @ self._mixer
        new = []
        for steps, value in enumerate(cells.tolist()):
            if (cell := hash((rollout.seed, value))) not in self._cells:
                self._cells.add(cell)
                new.append(steps)
        path = Rollout(rollout.seed, "search", rollout.actions, rollout.rewards)
        for steps in new[:: 1 + len(new) // 8]:
            heapq.heappush(self._frontier, (0, -next(self._order), path, steps))
