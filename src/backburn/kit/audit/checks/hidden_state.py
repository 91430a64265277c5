"""Whether the observation is all that the agent needs to know."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces

from backburn.kit.audit import trees
from backburn.kit.audit.checks.episodes import timed_out
from backburn.kit.audit.features import Layout
from backburn.kit.audit.lab import Lab
from backburn.kit.audit.playback import show_steps
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replay import Case
from backburn.kit.audit.rollouts import Rollout

HIDDEN_STATE = Check(
    "hidden-state",
    "warning",
    fault="History predicts reward or ending better than the observation and action do: state is "
    "missing or aliased.",
    method="Steps with the same observation and action, or nearly, are paired. Trees that see the "
    "history, fitted on other seeds, must explain how a pair's outcomes differ, and trees that do "
    "not see it must not. Plain noise is explained by neither. It is skipped where observations "
    "never come close to repeating.",
    why="Two situations that look the same need different actions, so a policy without memory "
    "cannot do well in both.",
    fix="Add what is missing to the observation. If it is hidden on purpose, stack frames or use a "
    "recurrent policy.",
    lacks="state",
)

MOST_STEPS = 12_000
MOST_COLUMNS = 12
LEAST_PAIRS = 60
NEAR = 0.25  # in standard deviations, as the root mean square over columns


@dataclass
class Steps:
    """One row for each step of some episodes."""

    rollouts: list[Rollout]
    owner: np.ndarray
    number: np.ndarray
    present: np.ndarray  # the observation and the action
    history: dict[str, np.ndarray]
    choice: np.ndarray
    fold: np.ndarray


@HIDDEN_STATE.runs(Phase.DESIGN, 0.04)
def paired_steps(lab: Lab) -> None:
    lab.data.rows(at_least=300)
    steps = _tabulate(lab)
    pairs, exact = _pairs(steps, lab.data.layout)
    by_clock = set(timed_out(lab.data))
    endings = [
        (np.arange(len(r)) == len(r) - 1) * (r.terminated and r not in by_clock)
        for r in steps.rollouts
    ]
    targets = {
        "reward": np.concatenate([rollout.rewards for rollout in steps.rollouts]),
        "ending": np.concatenate(endings).astype(float),
    }
    for name, target in targets.items():
        if _explained_by_history(lab, steps, pairs, exact, name, target):
            return


def _tabulate(lab: Lab) -> Steps:
    """Searched episodes share their seeds and prefixes, so they come last."""
    data, chosen, room = lab.data, [], MOST_STEPS
    rank = {"random": 0, "sticky": 1, "biased": 1, "extreme": 1, "search": 3}
    for rollout in sorted(data.kept, key=lambda r: rank.get(r.strategy, 2)):
        if room > 0 and rollout.seed is not None and not rollout.crashed:
            chosen.append(rollout)
            room -= len(rollout)
    seeds = list(dict.fromkeys(rollout.seed for rollout in chosen))
    if len(seeds) < 6:
        raise Skip("fewer than 6 seeds were played")
    space = lab.runner.sampler.space
    action_row = Layout(space).row
    rows = np.nan_to_num(np.concatenate([rollout.rows[:-1] for rollout in chosen]))
    varying = np.flatnonzero(rows.std(axis=0) > 0)
    recalled = [i for i in varying if data.layout.columns[i].kind != "digest"][:MOST_COLUMNS]
    actions = [np.array([action_row(a) for a in r.actions[: len(r)]]) for r in chosen]
    names = [data.layout.columns[i].name for i in recalled]
    pasts = [_history(r, a[:, :4], recalled, names) for r, a in zip(chosen, actions, strict=True)]
    acted = np.concatenate(actions)
    few = isinstance(space, spaces.Discrete) and space.n <= 32
    owner = np.repeat(np.arange(len(chosen)), [len(rollout) for rollout in chosen])
    return Steps(
        rollouts=chosen,
        owner=owner,
        number=np.concatenate([np.arange(len(rollout)) for rollout in chosen]),
        present=np.hstack([rows[:, varying], acted]),
        history={name: np.concatenate([past[name] for past in pasts]) for name in pasts[0]},
        choice=_labels(acted if few else acted[:, :1] > np.median(acted[:, 0])),
        fold=np.array([seeds.index(rollout.seed) % 2 for rollout in chosen])[owner],
    )


def _history(
    rollout: Rollout, actions: np.ndarray, columns: list[int], names: list[str]
) -> dict[str, np.ndarray]:
    """What an agent with a memory could know before each step."""

    def before(values: np.ndarray, lag: int = 1) -> np.ndarray:
        return np.concatenate([np.full(lag, -0.123), values])[: len(values)]

    rewards, rows = np.array(rollout.rewards), np.nan_to_num(rollout.rows[:-1])
    past = {
        "the step number": np.arange(len(rewards), dtype=float),
        "the last reward": before(rewards),
        "the reward so far": before(rewards.cumsum()),
        "the best reward so far": before(np.maximum.accumulate(rewards)),
    }
    for axis, action in enumerate(actions.T):
        name = "action" if actions.shape[1] == 1 else f"action[{axis}]"
        past |= {f"the {name} {lag} steps ago": before(action, lag) for lag in (2, 3)}
        past[f"the last {name}"] = before(action)
        past[f"the sum of each earlier {name}"] = before(action.cumsum())
    for name, values in zip(names, rows[:, columns].T, strict=True):
        past[f"the last change in {name}"] = np.diff(values, prepend=values[0])
        past[f"the first {name}"] = np.full(len(values), values[0])
        past[f"the highest {name} so far"] = before(np.maximum.accumulate(values))
        past[f"the lowest {name} so far"] = before(np.minimum.accumulate(values))
    for what, keys in (("action", actions), ("observation", rows)):
        visits: dict[bytes, tuple[int, int, float]] = {}
        recalled = []
        for number, (key, reward) in enumerate(zip(map(bytes, keys), rewards, strict=True)):
            count, when, paid = visits.get(key, (0, -1000, -0.123))
            recalled.append((count, min(number - when, 100), paid))
            visits[key] = (count + 1, number, reward)
        labels = (f"how often this {what} came before", f"the time since this {what} last came")
        labels += (f"what this {what} paid last time",)  # type: ignore[assignment]
        past |= dict(zip(labels, np.array(recalled, dtype=float).T, strict=True))
    return past


def _labels(rows: np.ndarray) -> np.ndarray:
    seen: dict[bytes, int] = {}
    return np.array([seen.setdefault(row.tobytes(), len(seen)) for row in rows])


def _pairs(steps: Steps, layout: Layout) -> tuple[np.ndarray, bool]:
    """Pairs of steps from different episodes, the closest first, and whether they are equal."""
    labels, rng = _labels(steps.present), np.random.default_rng(0)
    order = np.lexsort((rng.random(len(labels)), labels))
    first, second = order[:-1:2], order[1::2]
    equal = (labels[first] == labels[second]) & (steps.owner[first] != steps.owner[second])
    random = np.array([rollout.strategy == "random" for rollout in steps.rollouts])[steps.owner]
    if (
        equal.sum() >= LEAST_PAIRS
        and np.mean(np.bincount(labels[random])[labels[random]] > 1) > 0.4
    ):
        return np.stack([first[equal], second[equal]], axis=1), True

    points = steps.present / (steps.present.std(axis=0) + 1e-12)
    points = np.hstack([points - points.mean(axis=0), 10.0 * steps.choice[:, None]])
    asked = rng.permutation(len(points))[:2500]
    nearest, lengths = [], (points**2).sum(axis=1)
    for block in np.array_split(asked, 1 + len(asked) // 250):
        squares = lengths - 2 * points[block] @ points.T
        squares[steps.owner[block, None] == steps.owner] = np.inf
        nearest.append(squares.argmin(axis=1))
    pairs = np.stack([asked, np.concatenate(nearest)], axis=1)
    distance = np.sqrt(((points[pairs[:, 0]] - points[pairs[:, 1]]) ** 2).mean(axis=1))
    pairs = pairs[np.argsort(distance)][: np.sum(distance < NEAR)]
    if len(pairs) < 4 * LEAST_PAIRS:
        raise Skip("its observations never came close enough to repeating")
    return pairs, False


def _explained_by_history(
    lab: Lab, steps: Steps, pairs: np.ndarray, exact: bool, name: str, target: np.ndarray
) -> bool:
    def gaps(values: np.ndarray) -> np.ndarray:
        return values[pairs[:, 0]] - values[pairs[:, 1]]

    observed = gaps(target)
    if np.sum(np.abs(observed) > 1e-4 * target.std()) < 8:
        return False
    if not exact:
        # Where the outcome is a function of the observation, nearer pairs differ less.
        near, far = (np.mean(half**2) for half in np.array_split(observed, 2))
        if near < 0.4 * far or near < 0.002 * target.var():
            return False

    roots = _roots(steps, pairs, observed) if exact else steps.choice
    present = trees.binned(steps.present[:, -2 * MOST_COLUMNS :])
    both = np.hstack([present, trees.binned(np.stack(list(steps.history.values()), axis=1))])
    with_history, gains = _held_out(both, target, roots, steps.fold)
    without, _ = _held_out(present, target, roots, steps.fold)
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
    lab.warn(HIDDEN_STATE, message, Case(show_steps, episodes, {"last": 2}), **evidence)
    return True


def _roots(steps: Steps, pairs: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Trees of their own for the situations whose outcome varies most, and one set by action."""
    labels = _labels(steps.present)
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
