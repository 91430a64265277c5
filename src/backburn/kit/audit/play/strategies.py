"""Ways to choose actions without looking. Each is an endless iterator; the runner applies masks."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from backburn.kit.audit.replays.scripts import literal
from backburn.kit.core.actions import ActionSampler

Strategy = Callable[[ActionSampler], Iterator[Any]]


def random(sampler: ActionSampler) -> Iterator[Any]:
    while True:
        yield sampler.random()


def extreme(sampler: ActionSampler) -> Iterator[Any]:
    while True:
        yield from itertools.repeat(sampler.extreme(), sampler.dice.choice([1, 1, 2, 8]))


def sticky(sampler: ActionSampler) -> Iterator[Any]:
    mean = sampler.dice.choice([3, 8, 30])
    while True:
        yield from itertools.repeat(_any(sampler), 1 + int(sampler.dice.expovariate(1 / mean)))


def cyclic(sampler: ActionSampler) -> Iterator[Any]:
    return itertools.cycle([_any(sampler) for _ in range(sampler.dice.randint(2, 5))])


def biased(sampler: ActionSampler) -> Iterator[Any]:
    """A few actions only, which drifts to far states that even odds never reach."""
    few = [_any(sampler) for _ in range(sampler.dice.randint(2, 4))]
    weights = [sampler.dice.random() for _ in few]
    while True:
        yield from sampler.dice.choices(few, weights, k=16)


BLIND: tuple[Strategy, ...] = (random, sticky, extreme, cyclic, biased)


def describe(action: Any) -> str:
    if isinstance(action, np.ndarray):
        return np.array2string(action, precision=3, separator=", ", threshold=12).replace("\n", "")
    return literal(action)[:80]


def _any(sampler: ActionSampler) -> Any:
    is_choice = hasattr(sampler.space, "n") or sampler.examples
    return sampler.random() if is_choice or sampler.dice.random() < 0.5 else sampler.extreme()
