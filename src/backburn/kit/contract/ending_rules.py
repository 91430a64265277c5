"""Whether the rule that ends an episode changed, when the runs have parted.

The rule looked for is the common one: an episode ends when an element of the observation, a
distance between elements, or the clock passes a threshold.
"""

from collections import Counter

import numpy as np

from backburn.kit.contract.reward_rules import lookup
from backburn.kit.contract.timelines import Difference
from backburn.kit.contract.transitions import Row, matrix, relations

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
            index = _by_state(table, ends, len(old))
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


def _by_state(table: list[Row], ends: np.ndarray, count: int) -> int | None:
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
