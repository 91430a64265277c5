"""Whether the rule of the reward changed, when the runs have parted and cannot be set side by side.

A change is claimed only on positive evidence: a simple rule fits the locked steps, one fits the new
steps, and none fits both.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

import numpy as np

from backburn.kit.contract.records import Tolerance
from backburn.kit.contract.timelines import Difference
from backburn.kit.contract.transitions import Row, action_matrix, matrix, relations
from backburn.kit.contract.views import close, rounded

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
