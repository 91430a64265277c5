"""Whether the rule of the reward or of the ending changed, once the runs have parted.

A change is claimed only on positive evidence: a simple rule fits the locked steps, one fits the new
steps, and none fits both. For a reward that is a formula or a table. For an ending it is a
threshold on an element of the observation, on a distance between elements, or on the clock.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from backburn.kit.contract.drift.columns import columns
from backburn.kit.contract.drift.runs import Difference
from backburn.kit.contract.lockfile import Recording, Step
from backburn.kit.core.identity.views import Tolerance, View, close, rounded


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


def rows(episodes: Sequence[Recording], in_lock: bool = True) -> list[Row]:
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


_SPARE_ROWS = 8  # a fit counts only with so many more distinct steps than it has terms
_MOST_TERMS = 250


def changed_reward(old: list[Row], new: list[Row], tolerance: Tolerance) -> Difference | None:
    if not old or not new:
        return None
    steps = _Steps(old, new)
    names = sorted({name for row in old for name in row.step.components})
    for name in (None, *names):
        paid = np.array(
            [r.step.reward if name is None else r.step.components.get(name, 0.0) for r in steps.all]
        )
        if not np.isfinite(paid).all() or not paid.any():
            continue
        found = _by_state(steps, paid, tolerance)
        if not found and not any(_fit(terms, paid) is not None for terms in steps.families):
            found = _by_formula(steps, paid, tolerance) or _by_usual_value(steps, paid)
        if found:
            index, expected = found
            row, what = steps.all[index], f"the component {name!r}" if name else "the reward"
            what = f"{what} for such a step"
            amounts = rounded(expected), float(paid[index])
            return Difference("reward", row.number, what, *amounts, row.seed, row.episode)
    return None


class _Steps:
    def __init__(self, old: list[Row], new: list[Row]) -> None:
        self.all = old + new
        self.is_old = np.arange(len(self.all)) < len(old)
        self.terminated = np.array([row.terminated for row in self.all])
        self.truncated = np.array([row.truncated for row in self.all])

    @cached_property
    def families(self) -> list[np.ndarray]:
        """Sets of terms that rewards are commonly sums of, from few to many."""
        before = matrix([row.before for row in self.all])
        after = matrix([row.step.observation for row in self.all])
        action = action_matrix(self.all)
        clock = np.array([row.number for row in self.all], dtype=float)
        ends = [self.terminated, self.truncated, self.terminated * clock]
        linear = np.column_stack([np.ones(len(clock)), *ends, clock, action, before, after])
        each = np.column_stack([action, before, after])
        curved = np.column_stack([linear, np.abs(each), each**2])
        related = np.column_stack([curved, *relations(before), *relations(after)])
        families = [linear[:, :4], linear, curved, related]
        return [terms for terms in families if terms.shape[1] <= _MOST_TERMS]


def _fit(terms: np.ndarray, paid: np.ndarray, needs_support: bool = False) -> np.ndarray | None:
    """Weights that give every reward to within rounding, if there are any."""
    if not len(paid):
        return None
    scale = np.abs(terms).max(axis=0)
    scale[scale == 0] = 1
    weights, _, rank, _ = np.linalg.lstsq(terms / scale, paid, rcond=1e-6)
    if needs_support and len(np.unique(terms, axis=0)) < 1.5 * rank + _SPARE_ROWS:
        return None
    rounding = 2e-6 * (np.abs(terms / scale) @ np.abs(weights)).max() + 1e-12
    allowed = min(rounding, 1e-4 * np.abs(paid).max() + 1e-12)
    return weights / scale if np.abs(terms / scale @ weights - paid).max() <= allowed else None


def _by_formula(steps: _Steps, paid: np.ndarray, tolerance: Tolerance) -> tuple[int, float] | None:
    # Endings often pay by rules of their own, so try without them too.
    for among in (np.ones(len(paid), bool), ~steps.terminated):
        if any(_fit(terms[among], paid[among]) is not None for terms in steps.families):
            continue
        old, new = among & steps.is_old, among & ~steps.is_old
        for terms in steps.families:
            weights = _fit(terms[old], paid[old], needs_support=True)
            if weights is None or _fit(terms[new], paid[new], needs_support=True) is None:
                continue
            expected = terms @ weights
            gap = np.abs(paid - expected)
            allowed = tolerance.absolute + tolerance.relative * np.abs(expected).clip(_usual(paid))
            # A few rows can be fitted by accident, where the runs reach a corner of the rule.
            often = new & ~steps.terminated & (gap > allowed)
            ends = new & steps.terminated
            bonus = (old & steps.terminated).any() and np.all(gap[ends] > 0.04 * abs(paid[ends]))
            if often.sum() >= _SPARE_ROWS or (bonus and ends.any()):
                index = int(np.flatnonzero(often if often.sum() >= _SPARE_ROWS else ends)[0])
                return index, float(expected[index])
    return None


def _usual(paid: np.ndarray) -> float:
    return float(np.median(np.abs(paid)))


def _by_usual_value(steps: _Steps, paid: np.ndarray) -> tuple[int, float] | None:
    """A reward of few values has lost its usual one, and gained another."""
    running = ~steps.terminated & ~steps.truncated
    usual = []
    for side in (steps.is_old, ~steps.is_old):
        counts = Counter(paid[side & running].tolist())
        if not counts:
            return None
        value, count = counts.most_common(1)[0]
        states = {steps.all[i].arrival for i in np.flatnonzero(side & running & (paid == value))}
        if count < counts.total() / 2 or len(states) < 3:
            return None
        usual.append(value)
    if any(_fit(terms[running], paid[running]) is not None for terms in steps.families):
        among = steps.terminated
        bonuses = [set(paid[side & among].tolist()) for side in (steps.is_old, ~steps.is_old)]
        if len(bonuses[0]) != 1 or len(bonuses[1]) != 1:
            return None
        usual = [bonus.pop() for bonus in bonuses]
    was, now = usual
    if np.isclose(paid[steps.is_old], now).any() or np.isclose(paid[~steps.is_old], was).any():
        return None
    return int(np.flatnonzero(paid == now)[0]), was


def _by_state(steps: _Steps, paid: np.ndarray, tolerance: Tolerance) -> tuple[int, float] | None:
    """Each transition always pays the same in either set of runs, but not in both."""
    count = int(steps.is_old.sum())
    keys: list[Callable[[Row], Hashable]] = [lambda row: row.transition, lambda row: row.arrival]
    for key in keys:
        was = lookup([key(row) for row in steps.all[:count]], paid[:count].tolist())
        now = lookup([key(row) for row in steps.all[count:]], paid[count:].tolist())
        if was is None or now is None:
            continue
        for index in range(count, len(paid)):
            expected = was.get(key(steps.all[index]))
            if expected is not None and not close(expected, paid[index], tolerance):
                return index, expected
    return None


def lookup(keys: Sequence[Hashable], values: Sequence[float]) -> dict[Hashable, float] | None:
    """The value of each key, if it has only one and enough keys recur to show that."""
    seen: dict[Hashable, set[float]] = defaultdict(set)
    for key, value in zip(keys, values, strict=True):
        seen[key].add(value)
    if len(keys) < 1.5 * len(seen) + _SPARE_ROWS or any(len(v) > 1 for v in seen.values()):
        return None
    return {key: values.pop() for key, values in seen.items()}


_FEWEST_ENDINGS = 3


def changed_ending(old: list[Row], new: list[Row]) -> Difference | None:
    if not old or not new:
        return None
    table = old + new
    is_old = np.arange(len(table)) < len(old)
    clock = [row.number for row in table]
    observed = matrix([row.step.observation for row in table])
    state = np.column_stack([observed, clock])
    distances = np.column_stack([observed, *relations(observed), clock])
    for flag in ("terminated", "truncated"):
        ends = np.array([getattr(row, flag) for row in table])
        # A step that terminates says nothing of truncation, which many environments then omit.
        told = np.array([flag == "terminated" or row.truncated >= row.terminated for row in table])
        if _has_thresholds(state[told], ends[told]):
            continue
        index = _by_threshold(state, ends, is_old & told, ~is_old & told)
        if index is None and not _has_thresholds(distances[told], ends[told]):
            index = _by_threshold(distances, ends, is_old & told, ~is_old & told)
        if index is None and flag == "terminated":
            index = _by_last_state(table, ends, len(old))
        if index is not None:
            row = table[index]
            was, now = ("running", flag) if ends[index] else (flag, "running")
            what = "an episode in such a state"
            return Difference("termination", row.number, what, was, now, row.seed, row.episode)
    return None


def _beyond(state: np.ndarray, running: np.ndarray) -> np.ndarray:
    """For each step and each side of each element, whether no running step went so far."""
    return np.hstack([state > running.max(axis=0), state < running.min(axis=0)])


def _has_thresholds(state: np.ndarray, ends: np.ndarray) -> bool:
    return bool(ends.all() or _beyond(state[ends], state[~ends]).any(axis=1).all())


def _by_threshold(
    state: np.ndarray, ends: np.ndarray, old: np.ndarray, new: np.ndarray
) -> int | None:
    sides = []
    for runs in (old, new):
        if not (runs & ~ends).any():
            return None
        beyond = _beyond(state[runs & ends], state[runs & ~ends])
        if not beyond.any(axis=1).all():
            return None
        # Runs that never end may have a threshold anywhere further out. The clock, which comes
        # last, does not count then: it stands in for any hidden thing that runs out.
        anywhere = np.tile(np.arange(state.shape[1]) < state.shape[1] - 1, 2)
        sides.append(beyond.sum(axis=0) >= _FEWEST_ENDINGS if len(beyond) else anywhere)
    outward = np.hstack([state, -state])
    for side in np.flatnonzero(sides[0] & sides[1]):
        reach = outward[:, side]
        was, now = (_threshold(reach, ends, runs) for runs in (old, new))
        if now[1] <= was[0]:
            return int(np.flatnonzero(new & ends & (reach == now[1]))[0])
        if was[1] <= now[0]:
            return int(np.flatnonzero(new & ~ends & (reach >= was[1]))[0])
    return None


def _threshold(reach: np.ndarray, ends: np.ndarray, runs: np.ndarray) -> tuple[float, float]:
    """The furthest that a running step went, and the nearest ending beyond that."""
    furthest = reach[runs & ~ends].max()
    return furthest, reach[runs & (reach > furthest)].min(initial=np.inf)


def _by_last_state(table: list[Row], ends: np.ndarray, count: int) -> int | None:
    """A state that always ended an episode now never does, or the reverse."""
    states = [str(row.step.observation) for row in table]
    was = lookup(states[:count], ends[:count].tolist())
    now = lookup(states[count:], ends[count:].tolist())
    if was is None or now is None:
        return None
    well_seen = Counter(states[:count]) & Counter(states[count:])
    for index in range(count, len(table)):
        if well_seen[states[index]] >= 2 and was[states[index]] != ends[index]:
            return index
    return None
