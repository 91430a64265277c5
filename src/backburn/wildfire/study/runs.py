"""Burn probability: many fires, each with its own ignition, start, wind and embers.

A run's chance comes from the seed and its number alone, and the tallies are whole numbers. So the
result does not depend on who burns which run, and two landscapes on one seed meet the same fires.
"""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from backburn.kit.core.workers import spread
from backburn.wildfire.land import packing
from backburn.wildfire.land.landscape import Cell
from backburn.wildfire.land.state import SKY_ROW_MINUTES, STEP_X, STEP_Y
from backburn.wildfire.physics.rothermel import flame_length
from backburn.wildfire.physics.state import BURNED
from backburn.wildfire.study.burner import Burner

MAX_RUNS = 10_000_000
_RUNS_IN_A_BATCH = 50
_CENTIMETRES = 100


class Run(NamedTuple):
    number: int
    ignition: Cell
    begin: float  # minutes since the weather's start
    cells: int  # that burned
    structures: int  # that fire reached


class Tally:
    """For each cell or structure: the runs whose fire reached it, and their flames in all."""

    def __init__(self, size: int) -> None:
        self.runs, self._flames = np.zeros(size, np.int32), np.zeros(size, np.int64)

    def count(self, places: np.ndarray, intensities: np.ndarray) -> None:
        self.runs[places] += 1
        self._flames[places] += np.rint(_CENTIMETRES * flame_length(intensities)).astype(int)  # type: ignore[arg-type]

    def packed(self) -> tuple[np.ndarray, ...]:
        places = np.flatnonzero(self.runs)
        return places, self.runs[places], self._flames[places]

    def add(self, places: np.ndarray, runs: np.ndarray, flames: np.ndarray) -> None:
        self.runs[places] += runs
        self._flames[places] += flames

    def mean_flame(self) -> np.ndarray:
        """m, over the runs that reached it; NaN if none did."""
        return self._flames / np.where(self.runs > 0, _CENTIMETRES * self.runs, np.nan)


class _Batch(NamedTuple):
    runs: list[Run]
    of_cells: tuple[np.ndarray, ...]
    of_structures: tuple[np.ndarray, ...]


@dataclass(frozen=True, eq=False)
class Plan:
    burner: Burner
    minutes: float
    seed: int
    ignitions: tuple[Cell, ...] | None  # of every run; or else one is drawn from `candidates`
    candidates: np.ndarray  # flat indexes of the cells where a fire may start
    burnable: np.ndarray
    latest_begin: float
    structures: np.ndarray  # rows of (row, column)

    def __call__(self, numbers: range) -> _Batch:
        of_cells, of_structures = Tally(self.burnable.size), Tally(len(self.structures))
        runs = [self._run(number, of_cells, of_structures) for number in numbers]
        return _Batch(runs, of_cells.packed(), of_structures.packed())

    def _run(self, number: int, of_cells: Tally, of_structures: Tally) -> Run:
        generator = np.random.default_rng([self.seed, number])
        seed, place_seed = generator.bit_generator.random_raw(2).tolist()
        begin = SKY_ROW_MINUTES * int(
            generator.integers(int(self.latest_begin) // SKY_ROW_MINUTES + 1)
        )
        ignitions = self.ignitions or (self._ignition(np.random.default_rng(place_seed)),)
        self.burner.burn(ignitions, self.minutes, begin=begin, seed=seed, drift=generator)

        own, (_, columns) = self.burner.memory.own, self.burnable.shape
        box, states, intensities = (
            own["fire"][0].extent,
            own["cells"][0]["state"],
            own["behaviour"][0]["intensity"],
        )
        if box.top > box.bottom:  # too wet to catch
            return Run(number, ignitions[0], begin, 0, 0)
        window = np.s_[box.top + 1 : box.bottom + 2, box.left + 1 : box.right + 2]
        down, across = np.nonzero(states.reshape(-1, columns + 2)[window] == BURNED)
        places = (down + box.top) * columns + across + box.left
        of_cells.count(places, intensities.reshape(-1, columns + 2)[window][down, across])
        reached = (
            self._expose(of_structures, box, states, intensities) if len(self.structures) else 0
        )
        return Run(number, ignitions[0], begin, len(places), reached)

    def _ignition(self, generator: np.random.Generator) -> Cell:
        """Drawn again until it can burn, so that a new fuel break moves only the fires on it."""
        while not self.burnable.flat[
            place := self.candidates[generator.integers(len(self.candidates))]
        ]:
            pass
        return divmod(int(place), self.burnable.shape[1])

    def _expose(
        self, tally: Tally, box: np.record, states: np.ndarray, intensities: np.ndarray
    ) -> int:
        """Fire reaches a structure in its own cell or in one of the eight around it."""
        low, high = (box["top"] - 1, box["left"] - 1), (box["bottom"] + 1, box["right"] + 1)
        near = np.flatnonzero(((self.structures >= low) & (self.structures <= high)).all(axis=1))
        steps = np.r_[0, STEP_Y * (self.burnable.shape[1] + 2) + STEP_X]
        around = packing.cell_indexes(self.structures[near], self.burnable.shape)[:, None] + steps
        burned = states[around] == BURNED
        reached = burned.any(axis=1)
        tally.count(near[reached], (intensities[around] * burned).max(axis=1)[reached])
        return int(reached.sum())


def burn_runs(
    plan: Plan,
    count: int,
    of_cells: Tally,
    of_structures: Tally,
    workers: int | None = None,
    ray: str | None = None,
) -> Iterator[Run]:
    """Yield each run in order, and add to the tallies."""
    batches = [
        range(n, min(n + _RUNS_IN_A_BATCH, count)) for n in range(0, count, _RUNS_IN_A_BATCH)
    ]
    with closing(spread(plan, batches, workers=workers, ray=ray)) as burned:
        for batch in burned:
            of_cells.add(*batch.of_cells)
            of_structures.add(*batch.of_structures)
            yield from batch.runs
