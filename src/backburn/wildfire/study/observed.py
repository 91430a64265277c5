"""A burn beside timed perimeters: its scores, and the factors that would have made it fit."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from backburn.kit.errors import InputError, warn
from backburn.wildfire.files.vectors.fires import When
from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.land.places import burned_behind, fire_within
from backburn.wildfire.land.scenario import zone_of
from backburn.wildfire.study.burner import AS_THEY_ARE, Burner, Factors

# A calibration moves in steps, and each must earn its place. The numbers are our assumptions.
_STEPS = Factors(surface_spread=2**0.5, wind_speed=2**0.25, wind_turn=10.0)
_MOST_STEPS = 4
_PRICE_OF_A_STEP = 0.005  # of the mean score


class Interval(NamedTuple):
    begin: float  # minutes since the weather's start
    end: float
    fire: tuple[Cell, ...]  # at its beginning
    before: np.ndarray  # what had burned then
    after: np.ndarray


class Trial(NamedTuple):
    interval: Interval
    burned: np.ndarray

    @property
    def new_growth(self) -> float:
        """A fire that stands still scores 0 here, and well on the whole."""
        new = ~self.interval.before
        return sorensen(self.burned & new, self.interval.after & new)

    @property
    def whole(self) -> float:
        return sorensen(self.burned, self.interval.after)

    @property
    def standing_still(self) -> float:
        return sorensen(self.interval.before, self.interval.after)


def sorensen(first: np.ndarray, second: np.ndarray) -> float:
    """Two empty areas agree."""
    both = np.count_nonzero(first) + np.count_nonzero(second)
    return float(2 * np.count_nonzero(first & second) / both) if both else 1.0


def minutes_since(start: datetime, when: When, land: Landscape, path: Path) -> float:
    if not isinstance(when, datetime):
        return when
    if when.tzinfo is not None:
        if (zone := zone_of(land)) is None:
            raise InputError(f"{path}: its times have a zone, and the landscape has no projection")
        warn(f"{path}: its times are put on the map's clock, {zone}, as weather in UTC is")
        when = when.astimezone(zone).replace(tzinfo=None)
    return (when - start).total_seconds() / 60


def intervals_of(
    land: Landscape,
    perimeters: Sequence[tuple[float, np.ndarray]],
    ignitions: tuple[Cell, ...] | None = None,
) -> list[Interval]:
    """Each starts from the perimeter before it. With `ignitions`, the first starts from those."""
    intervals = [
        Interval(begin, end, fire_within(land, before), before, after)
        for (begin, before), (end, after) in pairwise(perimeters)
    ]
    if ignitions is not None and perimeters[0][0] > 0:
        before = np.zeros(land.shape, bool)
        before[*np.vstack([ignitions, burned_behind(ignitions)]).T] = True
        end, after = perimeters[0]
        intervals.insert(0, Interval(0.0, end, ignitions, before, after))
    return intervals


def attempt(burner: Burner, interval: Interval, seed: int, factors: Factors = AS_THEY_ARE) -> Trial:
    begin, end, fire, before, _ = interval
    burner.burn(fire, end - begin, begin=begin, seed=seed, factors=factors)
    return Trial(interval, burner.burned() | before)


def calibrations(burner: Burner, intervals: Sequence[Interval], seed: int) -> Iterator[Factors]:
    """After each interval, the factors to use next, by the new growth of it and those before it.

    Some of one interval's error is that hour's alone. So "as they are" counts as one interval more.
    """

    @cache
    def score(steps: tuple[int, ...], number: int) -> float:
        return attempt(burner, intervals[number], seed, _factors(steps)).new_growth

    best: tuple[int, ...] = (0,) * len(_STEPS)
    for count in range(1, len(intervals) + 1):

        def merit(steps: tuple[int, ...], count: int = count) -> float:
            mean = sum(score(steps, number) for number in range(count)) / count
            return mean - _PRICE_OF_A_STEP * sum(map(abs, steps))

        while (better := max((best, *_next_to(best)), key=merit)) != best:
            best = better
        yield _factors([step * count / (count + 1) for step in best])


def _next_to(steps: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    for axis, step in enumerate(steps):
        for moved in (step - 1, step + 1):
            if abs(moved) <= _MOST_STEPS:
                yield (*steps[:axis], moved, *steps[axis + 1 :])


def _factors(steps: Sequence[float]) -> Factors:
    spread, speed, turn = steps
    return Factors(_STEPS.surface_spread**spread, _STEPS.wind_speed**speed, _STEPS.wind_turn * turn)
