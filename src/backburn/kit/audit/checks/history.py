"""Recorded steps as a table: what the agent saw and did, and what a memory could add."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.features import Layout
from backburn.kit.audit.play.rollouts import Rollout
from backburn.kit.audit.registry import Skip

MOST_EPISODES = 1500
MOST_COLUMNS = 12
MOST_PLACES = 32


@dataclass
class Steps:
    """One row for each step of some episodes."""

    lab: Lab
    rollouts: list[Rollout]
    owner: np.ndarray
    number: np.ndarray
    seen: np.ndarray  # the columns of the observation that vary
    names: list[str | None]  # None for a digest
    acted: np.ndarray
    choice: np.ndarray
    fold: np.ndarray

    @cached_property
    def present(self) -> np.ndarray:
        return np.hstack([self.seen, self.acted])

    @cached_property
    def situation(self) -> np.ndarray:
        return _labels(self.present)

    @cached_property
    def history(self) -> dict[str, np.ndarray]:
        recalled = [i for i, name in enumerate(self.names) if name][:MOST_COLUMNS]
        names = [str(self.names[i]) for i in recalled]
        places = _labels(self.seen)
        visits = np.bincount(places)
        common = [p for p in np.argsort(-visits)[:MOST_PLACES] if visits[p] > len(places) / 500]
        pasts = []
        for rows in np.split(np.arange(len(places)), np.flatnonzero(self.number == 0)[1:]):
            rewards = np.array(self.rollouts[self.owner[rows[0]]].rewards)
            columns = dict(zip(names, self.seen[rows][:, recalled].T, strict=True))
            pasts.append(_history(rewards, self.acted[rows, :4], columns, places[rows]))
            for place in common:
                pasts[-1][f"#{place}"] = np.maximum.accumulate(places[rows] == place)
        history = {name: np.concatenate([past[name] for past in pasts]) for name in pasts[0]}
        for place in common:
            where = np.array2string(self.seen[np.argmax(places == place)], precision=2, threshold=8)
            history[f"whether it has been at {where}"] = history.pop(f"#{place}")
        return history


def tabulate(lab: Lab, room: int) -> Steps:
    """Searched episodes share their seeds and prefixes, so they come last."""
    data, chosen = lab.data, list[Rollout]()
    rank = {"random": 0, "sticky": 1, "biased": 1, "extreme": 1, "search": 3}
    for rollout in sorted(data.kept, key=lambda r: rank.get(r.strategy, 2)):
        if (
            room > 0
            and len(chosen) < MOST_EPISODES
            and rollout.seed is not None
            and not rollout.crashed
        ):
            chosen.append(rollout)
            room -= len(rollout)
    folds = {seed: i % 2 for i, seed in enumerate(dict.fromkeys(r.seed for r in chosen))}
    if len(folds) < 6:
        raise Skip("fewer than 6 seeds were played")
    space = lab.runner.sampler.space
    rows = np.nan_to_num(np.concatenate([rollout.rows[:-1] for rollout in chosen]))
    varying = np.flatnonzero(np.ptp(rows, axis=0) > 0)
    columns = [data.layout.columns[i] for i in varying]
    actions = [action for rollout in chosen for action in rollout.actions]
    is_choice = isinstance(space, spaces.Discrete)
    acted = np.array(actions, float)[:, None] if is_choice else _rows_of(space, actions)
    owner = np.repeat(np.arange(len(chosen)), [len(rollout) for rollout in chosen])
    few = isinstance(space, spaces.Discrete) and space.n <= 32
    return Steps(
        lab=lab,
        rollouts=chosen,
        owner=owner,
        number=np.concatenate([np.arange(len(rollout)) for rollout in chosen]),
        seen=rows[:, varying],
        names=[None if column.kind == "digest" else column.name for column in columns],
        acted=acted,
        choice=_labels(acted if few else acted[:, :1] > np.median(acted[:, 0])),
        fold=np.array([folds[rollout.seed] for rollout in chosen])[owner],
    )


def _rows_of(space: Any, actions: list[Any]) -> np.ndarray:
    return np.array(list(map(Layout(space).row, actions)))


def _history(
    rewards: np.ndarray, actions: np.ndarray, columns: dict[str, np.ndarray], places: np.ndarray
) -> dict[str, np.ndarray]:
    """What an agent with a memory could know before each step."""

    def before(values: np.ndarray, lag: int = 1) -> np.ndarray:
        return np.concatenate([np.full(lag, -0.123), values])[: len(values)]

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
    for name, values in columns.items():
        past[f"the last change in {name}"] = np.diff(values, prepend=values[0])
        past[f"the first {name}"] = np.full(len(values), values[0])
        past[f"the highest {name} so far"] = before(np.maximum.accumulate(values))
        past[f"the lowest {name} so far"] = before(np.minimum.accumulate(values))
    for what, keys in (("action", _labels(actions)), ("observation", places)):
        visits: dict[int, tuple[int, int, float]] = {}
        recalled = []
        for number, (key, reward) in enumerate(zip(keys.tolist(), rewards, strict=True)):
            count, when, paid = visits.get(key, (0, -1000, -0.123))
            recalled.append((count, min(number - when, 100), paid))
            visits[key] = (count + 1, number, reward)
        counts, waits, pays = np.array(recalled, dtype=float).T
        past[f"how often this {what} came before"] = counts
        past[f"the time since this {what} last came"] = waits
        past[f"what this {what} paid last time"] = pays
    return past


def _labels(rows: np.ndarray) -> np.ndarray:
    seen: dict[bytes, int] = {}
    return np.array([seen.setdefault(row.tobytes(), len(seen)) for row in rows])
