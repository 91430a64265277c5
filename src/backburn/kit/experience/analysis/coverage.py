"""The coverage report: what a log never saw, and how much of a policy's behaviour falls there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from backburn.kit.core.seeds import keeping_globals, training_seeds
from backburn.kit.experience.decisions import Decisions, features_of, standard_scale
from backburn.kit.experience.files.columns import Axis, axes, to_columns
from backburn.kit.experience.log import Log, action_names, feature_names
from backburn.kit.experience.recording import Recorder

BANDS = 10  # a gap in a feature counts if it is wider than its range over this
FEW_VALUES = 25  # a feature with no more is a category, and has no gaps between its values
MOST_NEIGHBOURS, MOST_PROBES = 20_000, 1_000
FAR = 0.99  # a state is far if this share of logged states are nearer to another episode's
SHOWN = 8
_SEED = 2**31  # of the policy's episodes: clear of a log's own, and of evaluation's


@dataclass(frozen=True)
class Gap:
    """States, or an `action` in them, of which the log has no example."""

    states: str
    action: str | None
    share: float | None  # of the policy's decisions


@dataclass(frozen=True)
class Coverage:
    episodes: int
    decisions: int
    actions: dict[str, int]  # how often each was taken
    gaps: list[Gap]  # those where the policy goes most come first
    # Shares of the policy's decisions: in states unlike any logged, which needs an environment;
    # and either there, or with an action that the log never took in such a state.
    unseen_states: float | None = None
    unseen: float | None = None

    def __str__(self) -> str:
        counts = [f"{name} {count:,}" for name, count in self.actions.items() if count]
        lines = [f"{self.episodes:,} episodes, {self.decisions:,} decisions"]
        lines += [f"Actions: {', '.join(counts)}"] if counts else []
        lines.append("Never seen:" if self.gaps else "No gaps.")
        for gap in self.gaps[:SHOWN]:
            what = gap.states if gap.action is None else f"{gap.action!r} in {gap.states}"
            lines.append(f"  {what}" + (f" ({gap.share:.1%} of the policy)" if gap.share else ""))
        lines += [f"  and {len(self.gaps) - SHOWN} more"] if len(self.gaps) > SHOWN else []
        if self.unseen is not None:
            lines.append(f"The log has nothing like {self.unseen:.1%} of the policy's decisions.")
        if self.unseen_states is not None:
            lines.append(f"{self.unseen_states:.1%} are in states unlike those that it saw.")
        return "\n".join(lines)


def coverage(
    log: Log, policy: Any = None, env: gym.Env | None = None, *, episodes: int = 100
) -> Coverage:
    """Given `env`, the policy plays `episodes` of its own. If not, it sees the logged states."""
    steps = Decisions(log, "a coverage report")
    names, states = _states(steps)
    visited, chances = states[:0], np.zeros((0, steps.choices))
    if policy is not None and env is not None:
        log.require_spaces(env)
        recorder = Recorder(env, policy, 0.0)
        with keeping_globals():
            played = [recorder.play_once(seed) for seed in training_seeds(_SEED, episodes)]
        own = Decisions(Log.of(env, played), "a coverage report")
        visited, chances = _states(own)[1], np.eye(steps.choices)[own.actions]
    elif policy is not None:
        visited, chances = states, steps.chances_of(policy)

    def gap(where: str, action: str | None, amounts: np.ndarray) -> Gap:
        return Gap(where, action, float(amounts.sum() / len(visited)) if len(visited) else None)

    titles, counts = action_names(log), np.bincount(steps.actions, minlength=steps.choices)
    untried = np.tile(counts == 0, (len(visited), 1))
    gaps = [gap("any state", titles[a], chances[:, a]) for a in np.flatnonzero(counts == 0)]
    for region in regions(states, steps.actions):
        logged, inside = region.holds(states), region.holds(visited)
        never = np.bincount(steps.actions[logged], minlength=steps.choices) == 0
        untried[inside] = never
        possible = steps.masks[logged].any(axis=0) | chances[inside].any(axis=0)
        for a in np.flatnonzero(never & possible & (counts > 0)):
            gaps.append(
                gap(region.describe([n.name for n in names]), titles[a], chances[inside, a])
            )

    novel = np.zeros(len(visited), bool)
    for axis, seen, values in zip(names, states.T, visited.T, strict=True):
        for where, low, high in _unseen_values(axis, seen):
            novel |= (inside := (values > low) & (values < high))
            gaps.append(gap(where, None, inside))
    if env is not None and len(visited):
        novel |= _is_far(states, steps.episode, visited, all(axis.is_whole for axis in names))
    unseen = np.where(novel, 1, (chances * untried).sum(axis=1))
    return Coverage(
        len(log),
        len(steps),
        dict(zip(titles, counts.tolist(), strict=True)),
        sorted(gaps, key=lambda gap: -(gap.share or 0)),
        float(novel.mean()) if env is not None and len(visited) else None,
        float(unseen.mean()) if len(visited) else None,
    )


def _states(steps: Decisions) -> tuple[Sequence[Axis], np.ndarray]:
    """A column for each number of the observation, in its own units."""
    space, observations = features_of(steps.log)
    found = list(axes(space, "observation"))
    if "feature_names" in steps.log.about and isinstance(space, spaces.Box):
        names = feature_names(steps.log, len(found))
        found = [axis._replace(name=name) for axis, name in zip(found, names, strict=True)]
    rows = np.concatenate([np.column_stack(to_columns(space, each)) for each in observations])
    return found, rows[steps.rows].astype(float)


def _unseen_values(axis: Axis, column: np.ndarray) -> Iterator[tuple[str, float, float]]:
    """Open intervals of one feature that hold no logged value."""
    seen = np.unique(column)
    ends = np.concatenate([[axis.low - axis.is_whole], seen, [axis.high + axis.is_whole]])
    declared = axis.high - axis.low
    width = (declared if declared < 1e30 else np.ptp(seen)) / BANDS
    is_counted = axis.is_whole and declared < len(column) / BANDS
    for i in np.flatnonzero(np.diff(ends) > (1 if is_counted else max(width, axis.is_whole))):
        low, high = ends[i], ends[i + 1]
        if high == 0 and axis.low < 0 and i == 0 and np.ptp(seen) <= 1:
            continue  # a flag or a share, in a box that is wider than it needs
        if is_counted:
            span = f"{low + 1:g}" + (f" to {high - 1:g}" if high - low > 2 else "")
            yield f"{axis.name} = {span}", low, high
        elif i == 0:
            yield f"{axis.name} < {high:.3g}", -np.inf, high
        elif i == len(seen):
            yield f"{axis.name} > {low:.3g}", low, np.inf
        elif len(seen) > FEW_VALUES:
            yield f"{low:.3g} < {axis.name} < {high:.3g}", low, high


def _is_far(
    states: np.ndarray, episode: np.ndarray, visited: np.ndarray, is_exact: bool
) -> np.ndarray:
    """Catches new combinations of values that were each seen."""
    if is_exact:
        known = set(map(bytes, states))
        return np.array([bytes(state) not in known for state in visited])
    rng, (mean, spread) = np.random.default_rng(0), standard_scale(states)
    kept = rng.permutation(len(states))[:MOST_NEIGHBOURS]
    logged, episode = ((states[kept] - mean) / spread).astype(np.float32), episode[kept]
    lengths = (logged**2).sum(axis=1)
    if len(np.unique(episode)) == 1:
        episode = np.arange(len(kept))

    def nearest(points: np.ndarray, own: np.ndarray) -> np.ndarray:
        found = []
        for start in range(0, len(points), 256):
            some = points[start : start + 256].astype(np.float32)
            squares = lengths - 2 * some @ logged.T
            squares[own[start : start + 256, None] == episode] = np.finfo(np.float32).max / 2
            found.append(squares.min(axis=1) + (some**2).sum(axis=1))
        return np.concatenate(found)

    usual = np.quantile(nearest(logged[:MOST_PROBES], episode[:MOST_PROBES]), FAR)
    return nearest((visited - mean) / spread, np.full(len(visited), -1)) > usual + 1e-3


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
