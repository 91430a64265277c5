"""A rough, quick model of the rewards still to come: fitted Q evaluation on random features."""

import numpy as np

from backburn.kit.experience.decisions import Decisions, standard_scale

RANDOM_FEATURES = 64
RIDGE = 10.0  # in decisions: an action seen less often than this stays near the state's mean
MAX_SWEEPS = 50


def basis(steps: Decisions) -> np.ndarray:
    """A row for each decision. It includes the time, since returns end with the logged episode."""
    raw = np.column_stack([steps.all_features[steps.rows], steps.time])
    mean, spread = standard_scale(raw)
    scaled = (raw - mean) / spread
    rng, width = np.random.default_rng(0), scaled.shape[1]
    mixed = scaled @ rng.normal(size=(width, RANDOM_FEATURES)) / np.sqrt(width)
    bent = np.maximum(mixed + rng.normal(size=RANDOM_FEATURES) / 2, 0)
    return np.column_stack([np.full(len(raw), 10.0), scaled, bent])  # the constant is hardly shrunk


def action_values(
    steps: Decisions,
    rows: np.ndarray,
    rewards: np.ndarray,
    chances: np.ndarray,
    discount: float,
    fit_on: np.ndarray,
) -> np.ndarray:
    """Q of every action at every decision, for a policy with `chances`.

    It learns only from `fit_on`, which flags the decisions of whole episodes.
    """
    x, paid, actions = rows[fit_on], rewards[fit_on], steps.actions[fit_on]
    goes_on, policy = discount * ~steps.is_last[fit_on], chances[fit_on]
    groups = [np.flatnonzero(actions == action) for action in range(steps.choices)]
    parts = [x[group] for group in groups]
    solvers = [_solver(part) for part in parts]
    shared_solver = _solver(x)

    targets = _to_come(paid, goes_on)
    limits = min(targets.min(), 0), max(targets.max(), 0)  # off-policy sweeps can run away
    for _ in range(min(int(steps.lengths.max()), MAX_SWEEPS)):
        shared = shared_solver @ (x.T @ targets)
        left = targets - x @ shared
        weights = shared[:, None] + np.column_stack(
            [s @ (part.T @ left[g]) for s, part, g in zip(solvers, parts, groups, strict=True)]
        )
        values = (np.clip(x @ weights, *limits) * policy).sum(axis=1)
        targets = paid + goes_on * np.roll(values, -1)
    return np.clip(rows @ weights, *limits)


def _solver(x: np.ndarray) -> np.ndarray:
    return np.linalg.inv(x.T @ x + RIDGE * np.eye(x.shape[1]))


def _to_come(rewards: np.ndarray, goes_on: np.ndarray) -> np.ndarray:
    total, totals = 0.0, []
    for reward, carried in zip(rewards[::-1].tolist(), goes_on[::-1].tolist(), strict=True):
        total = reward + carried * total
        totals.append(total)
    return np.array(totals[::-1])
