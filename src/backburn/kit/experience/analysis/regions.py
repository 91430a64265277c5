"""Cutting the logged states into regions, wherever that best tells the logged actions apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

SMALLEST = 30  # decisions
DEEPEST = 6
_QUANTILES = np.linspace(0, 1, 33)[1:-1]


@dataclass(frozen=True)
class Region:
    """The states with `low < feature <= high`."""

    low: np.ndarray
    high: np.ndarray

    def holds(self, states: np.ndarray) -> np.ndarray:
        cut = np.isfinite(self.low) | np.isfinite(self.high)
        return ((states[:, cut] > self.low[cut]) & (states[:, cut] <= self.high[cut])).all(axis=1)

    def describe(self, names: Sequence[str]) -> str:
        parts = []
        for name, low, high in zip(names, self.low, self.high, strict=True):
            if np.isfinite(low) and np.isfinite(high):
                parts.append(f"{low:.3g} < {name} <= {high:.3g}")
            elif np.isfinite(low) or np.isfinite(high):
                parts.append(f"{name} > {low:.3g}" if np.isfinite(low) else f"{name} <= {high:.3g}")
        return " and ".join(parts) or "any state"


def regions(states: np.ndarray, actions: np.ndarray) -> list[Region]:
    """The leaves of a classification tree (Breiman et al. 1984). They cover every state."""
    everywhere = np.full(states.shape[1], np.inf)
    return list(_leaves(Region(-everywhere, everywhere), states, actions, DEEPEST))


def _leaves(whole: Region, states: np.ndarray, actions: np.ndarray, depth: int) -> Iterator[Region]:
    cut = _best_cut(states, actions) if depth else None
    if cut is None:
        yield whole
        return
    feature, value = cut
    below, is_cut = states[:, feature] <= value, np.arange(states.shape[1]) == feature
    lower = Region(whole.low, np.where(is_cut, value, whole.high))
    upper = Region(np.where(is_cut, value, whole.low), whole.high)
    yield from _leaves(lower, states[below], actions[below], depth - 1)
    yield from _leaves(upper, states[~below], actions[~below], depth - 1)


def _best_cut(states: np.ndarray, actions: np.ndarray) -> tuple[int, float] | None:
    totals = np.bincount(actions)
    # A cut must explain more than chance would, or every rare action would seem to have gaps.
    best, cut = _surprise(totals) - 10 - np.count_nonzero(totals), None
    for feature, column in enumerate(states.T):
        edges = np.unique(np.quantile(column, _QUANTILES, method="lower"))
        cells = edges.searchsorted(column) * len(totals) + actions
        counts = np.bincount(cells, minlength=(len(edges) + 1) * len(totals))
        below = counts.reshape(-1, len(totals)).cumsum(axis=0)[:-1]
        sizes = below.sum(axis=1)
        fits = np.minimum(sizes, len(actions) - sizes) >= SMALLEST
        costs = np.where(fits, _surprise(below) + _surprise(totals - below), np.inf)
        if costs.min() < best:
            edge = edges[costs.argmin()]
            best, cut = (
                costs.min(),
                (feature, (float(edge) + float(column[column > edge].min())) / 2),
            )
    return cut


def _surprise(counts: np.ndarray) -> np.ndarray:
    """The negative log-likelihood of actions, each at its own frequency."""
    shares = np.maximum(counts, 1) / np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return -(counts * np.log(shares)).sum(axis=-1)
