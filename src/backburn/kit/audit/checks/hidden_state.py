"""Whether the observation is all that the agent needs to know."""

import pickle
from typing import Any

import numpy as np

from backburn.kit.audit.checks import trees
from backburn.kit.audit.checks.episodes import timed_out
from backburn.kit.audit.checks.history import MOST_COLUMNS, Steps, tabulate
from backburn.kit.audit.checks.repeatability import steps_draw
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.rollouts import Rollout, Rollouts
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import show_steps
from backburn.kit.audit.replays.scripts import Case

HIDDEN_STATE = Check(
    "hidden-state",
    "warning",
    fault="History predicts reward or ending better than the observation and action do: state is "
    "missing or aliased.",
    method="Where steps draw no random numbers, two ways to one observation with one "
    "seed must have one outcome, and an outcome that never varies on one seed must not vary "
    "between seeds. Besides, steps with the same observation and action, or nearly, "
    "are paired. Trees that see the history, fitted on other seeds, must explain how a pair's "
    "outcomes differ, and trees that do not see it must not. Plain noise is explained by neither. "
    "It is skipped where observations never come close to repeating.",
    why="Two situations that look the same need different actions, so a policy without memory "
    "cannot do well in both.",
    fix="Add what is missing to the observation. If it is hidden on purpose, stack frames or use a "
    "recurrent policy.",
    lacks="state",
)

MOST_STEPS = 40_000
MOST_FITTED_STEPS = 12_000
LEAST_PAIRS = 60
NEAR = 0.25  # in standard deviations, as the root mean square over columns


@HIDDEN_STATE.runs(Phase.DESIGN, 0.04)
def paired_steps(lab: Lab) -> None:
    lab.data.rows(at_least=300)
    if not lab.unrepeatable and (_twins_part(lab) or _seeds_part(lab)):
        return
    steps = tabulate(lab, MOST_STEPS)
    pairs = _equal_pairs(steps)
    exact = pairs is not None
    if pairs is None:
        steps = tabulate(lab, MOST_FITTED_STEPS)
        pairs = _near_pairs(steps)
    by_clock = set(timed_out(lab.data))
    endings = [
        (np.arange(len(r)) == len(r) - 1) * (r.terminated and r not in by_clock)
        for r in steps.rollouts
    ]
    rewards = np.concatenate([rollout.rewards for rollout in steps.rollouts])
    targets = [("reward", rewards), ("ending", np.concatenate(endings).astype(float))]
    # A rare prize can hide what the everyday reward shows.
    everyday = np.clip(rewards, *np.percentile(rewards, [2, 98]))
    if 0 < everyday.var() < rewards.var() / 2:
        targets.append(("reward", everyday))
    for name, target in targets:
        if _explained_by_history(steps, pairs, exact, name, target):
            return


def _twins_part(lab: Lab) -> bool:
    """With one seed and no dice thrown in a step, only history can change an outcome."""
    for same_step in (True, False):
        conflicts, share = _conflicts(lab.data, same_step)
        # Noise that was drawn in advance for each step number would show nearly everywhere.
        if len(conflicts) >= 2 and (same_step or share < 0.1):
            break
    else:
        return False
    if steps_draw(lab):
        return False
    name, *pair = min(conflicts, key=lambda conflict: conflict[1][1] + conflict[2][1])
    message = (
        f"the {name} of a step depends on the way taken there, though the seed, the observation "
        f"and the action are the same ({len(conflicts):,} such pairs)"
    )
    case = Case(show_steps, [rollout.episode(step + 1) for rollout, step in pair], {"last": 2})
    lab.warn(HIDDEN_STATE, message, case, pairs=len(conflicts))
    return True


def _seeds_part(lab: Lab) -> bool:
    """Something drawn at the reset, such as a goal, decides the outcome for a whole episode.

    Noise that was drawn in advance would differ from one step number to the next as well.
    """
    data = lab.data
    visits: dict[Any, dict[Any, dict[Any, dict[int, Rollout]]]] = {}
    for rollout in (r for r in data.kept if r.seed is not None and not r.crashed):
        for step, action in enumerate(rollout.actions[: min(len(rollout), data.longest - 1)]):
            situation = rollout.rows[step].tobytes(), pickle.dumps(action)
            ends = rollout.terminated and len(rollout) == step + 1
            outcomes = visits.setdefault(situation, {}).setdefault(rollout.seed, {})
            outcomes.setdefault((round(rollout.rewards[step], 4), ends), {})[step] = rollout
    parted, unsteady = [], 0
    for by_seed in visits.values():
        unsteady += any(len(outcomes) > 1 for outcomes in by_seed.values())
        steady = {
            outcome: min(steps.items())
            for outcomes in by_seed.values()
            for outcome, steps in outcomes.items()
            if len(outcomes) == 1 and len(steps) >= 3
        }
        parted += [list(steady.values())[:2]] * (len(steady) > 1)
    if len(parted) < 2 + 4 * unsteady or steps_draw(lab):
        return False
    pair = min(parted, key=lambda pair: pair[0][0] + pair[1][0])
    message = (
        f"one observation and action always have one outcome on seed {pair[0][1].seed}, and always "
        f"another on seed {pair[1][1].seed}, so something that reset draws, such as a goal, is not "
        f"observed ({len(parted):,} such situations)"
    )
    case = Case(show_steps, [rollout.episode(step + 1) for step, rollout in pair], {"last": 2})
    lab.warn(HIDDEN_STATE, message, case, situations=len(parted))
    return True


def _conflicts(data: Rollouts, same_step: bool) -> tuple[list[Any], float]:
    """Equal steps with unequal outcomes, and their share of the situations that came again."""
    tolerance = 1e-3 * np.std(np.concatenate([rollout.rewards for rollout in data.kept])) + 1e-6
    first: dict[Any, tuple[Rollout, int]] = {}
    conflicts, repeated, conflicting = [], set(), set()
    for rollout in (r for r in data.kept if r.seed in data.searched_seeds and not r.crashed):
        for step, action in enumerate(rollout.actions[: data.longest - 1]):
            choice = action if type(action) is int else pickle.dumps(action)
            key = (rollout.seed, step * same_step, rollout.rows[step].tobytes(), choice)
            other, then = first.setdefault(key, (rollout, step))
            if other is rollout and then == step:
                continue
            repeated.add(key)
            paid_alike = abs(other.rewards[then] - rollout.rewards[step]) <= tolerance
            ends = [r.terminated and len(r) == t + 1 for r, t in ((other, then), (rollout, step))]
            if not paid_alike or ends[0] != ends[1]:
                conflicts.append(
                    ("ending" if paid_alike else "reward", (other, then), (rollout, step))
                )
                conflicting.add(key)
    return conflicts, len(conflicting) / max(1, len(repeated))


def _equal_pairs(steps: Steps) -> np.ndarray | None:
    """Pairs of equal steps from different episodes, if random play mostly repeats itself."""
    labels = steps.situation
    order = np.lexsort((np.random.default_rng(0).random(len(labels)), labels))
    first, second = order[:-1:2], order[1::2]
    equal = (labels[first] == labels[second]) & (steps.owner[first] != steps.owner[second])
    random = labels[np.array([r.strategy == "random" for r in steps.rollouts])[steps.owner]]
    if (
        equal.sum() < LEAST_PAIRS
        or not len(random)
        or np.mean(np.bincount(random)[random] > 1) < 0.4
    ):
        return None
    return np.stack([first[equal], second[equal]], axis=1)


def _near_pairs(steps: Steps) -> np.ndarray:
    """Steps with their nearest neighbours in other episodes, the closest first."""
    points = steps.present / (steps.present.std(axis=0) + 1e-12)
    points = np.hstack([points - points.mean(axis=0), 10.0 * steps.choice[:, None]])
    asked = np.random.default_rng(0).permutation(len(points))[:4000]
    nearest, lengths = [], (points**2).sum(axis=1)
    for block in np.array_split(asked, 1 + len(asked) // 250):
        squares = lengths - 2 * points[block] @ points.T
        squares[steps.owner[block, None] == steps.owner] = np.inf
        nearest.append(squares.argmin(axis=1))
    pairs = np.stack([asked, np.concatenate(nearest)], axis=1)
    distance = np.sqrt(((points[pairs[:, 0]] - points[pairs[:, 1]]) ** 2).mean(axis=1))
    # Episodes that share a seed and a prefix share their history too, and so say nothing.
    seeds = np.array([rollout.seed for rollout in steps.rollouts])[steps.owner[pairs]]
    distance[(distance == 0) & (seeds[:, 0] == seeds[:, 1])] = np.inf
    pairs = pairs[np.argsort(distance)][: np.sum(distance < NEAR)]
    if len(pairs) < 4 * LEAST_PAIRS:
        raise Skip("its observations never came close enough to repeating")
    return pairs


def _explained_by_history(
    steps: Steps, pairs: np.ndarray, exact: bool, name: str, target: np.ndarray
) -> bool:
    def gaps(values: np.ndarray) -> np.ndarray:
        return values[pairs[:, 0]] - values[pairs[:, 1]]

    observed = gaps(target)
    if np.sum(np.abs(observed) > 1e-4 * target.std()) < 8:
        return False
    if not exact:
        # Where the outcome is a function of the observation, nearer pairs differ less.
        near, far = (np.mean(half**2) for half in np.array_split(observed, 2))
        if near < (0.2 if name == "ending" else 0.4) * far or near < 0.002 * target.var():
            return False

    # Where steps repeat exactly, only the situations whose outcome varies have anything to teach.
    varies = steps.situation[pairs[observed != 0, 0]]
    rows = np.flatnonzero(np.isin(steps.situation, varies) | (not exact))[:MOST_FITTED_STEPS]
    if len(set(steps.fold[rows])) < 2:
        return False
    roots = (_roots(steps, pairs, observed) if exact else steps.choice)[rows]
    present = trees.binned(steps.present[rows, -2 * MOST_COLUMNS :])
    past = trees.binned(np.stack([values[rows] for values in steps.history.values()], axis=1))
    without, with_history = np.zeros((2, len(target)))
    without[rows], _ = _held_out(present, target[rows], roots, steps.fold[rows])
    both = np.hstack([present, past])
    with_history[rows], gains = _held_out(both, target[rows], roots, steps.fold[rows])
    pairs = pairs[np.isin(pairs, rows).all(axis=1)]
    observed = gaps(target)
    misses = [(observed - gaps(prediction)) ** 2 for prediction in (without, with_history)]
    baseline = min(misses[0], observed**2, key=np.sum)
    saved = np.bincount(steps.owner[pairs[:, 0]], baseline - misses[1])
    share, z = saved.sum() / baseline.sum(), saved.sum() / np.sqrt(np.sum(saved**2) + 1e-300)
    if share < (0.1 if exact else 0.35) or z < 3:
        return False

    clue = list(steps.history)[gains[present.shape[1] :].argmax()]
    clear = np.flatnonzero(observed**2 - misses[1] >= 0.5 * np.max(observed**2 - misses[1]))
    witness = pairs[clear[steps.number[pairs[clear]].sum(axis=1).argmin()]]
    episodes = [steps.rollouts[steps.owner[i]].episode(int(steps.number[i]) + 1) for i in witness]
    message = (
        f"the {name} differs between steps with {'' if exact else 'nearly '}the same observation "
        f"and action, and history explains {share:.0%} of that, above all {clue}"
    )
    evidence: dict[str, Any] = {"pairs": len(pairs), "explained": round(share, 3), "z": round(z, 1)}
    steps.lab.warn(HIDDEN_STATE, message, Case(show_steps, episodes, {"last": 2}), **evidence)
    return True


def _roots(steps: Steps, pairs: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Trees of their own for the situations whose outcome varies most, and one set by action."""
    labels = steps.situation
    spread = np.bincount(labels[pairs[:, 0]], observed**2, labels.max() + 1)
    own = np.zeros(len(spread), dtype=int)
    top = [i for i in np.argsort(-spread)[:24] if spread[i] > spread.sum() / 30]
    own[top] = steps.choice.max() + 1 + np.arange(len(top))
    return np.where(own[labels] > 0, own[labels], steps.choice)


def _held_out(
    codes: np.ndarray, target: np.ndarray, roots: np.ndarray, fold: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    (even, even_gains), (odd, odd_gains) = (
        trees.predict(codes, target, roots, fold != side) for side in (0, 1)
    )
    return np.where(fold == 0, even, odd), even_gains + odd_gains
