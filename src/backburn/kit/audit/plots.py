"""The figures behind the report's plots. Each is, for each label, a low, middle and high value."""

from typing import Any

import numpy as np

from backburn.kit.audit.play.rollouts import Rollouts

MOST_ROWS = 24


def measure(data: Rollouts) -> dict[str, Any]:
    returns: dict[str, list[float]] = {}
    lengths: dict[str, list[float]] = {}
    components: dict[str, list[float]] = {}
    for rollout in data.whole():
        returns.setdefault(rollout.strategy, []).append(rollout.total)
        lengths.setdefault(rollout.strategy, []).append(len(rollout))
        for name, values in rollout.components.items():
            components.setdefault(name, []).append(sum(values))
    observations: dict[str, Any] = {}
    if data.kept and data.layout.fits:
        rows = np.concatenate([r.rows for r in data.kept[:: 1 + len(data.kept) // 200]])
        for column, values in zip(data.layout.columns, rows.T, strict=True):
            if column.kind in ("number", "category") and not column.on_grid:
                observations[column.name] = values
    plots = {
        "Return of an episode, by strategy": returns,
        "Length of an episode, by strategy": lengths,
        "Reward components, summed over an episode": components,
        "Observations": observations,
    }
    return {title: _summarise(groups) for title, groups in plots.items() if groups}


def _summarise(groups: dict[str, Any]) -> list[tuple[str, list[float]]]:
    labels = sorted(groups, key=lambda label: label.startswith("constant"))[:MOST_ROWS]
    finite = {label: np.asarray(groups[label], dtype=float) for label in labels}
    return [
        (label, np.percentile(values[np.isfinite(values)], [1, 25, 50, 75, 99]).tolist())
        for label, values in finite.items()
        if np.isfinite(values).any()
    ]


class Chart:
    """Where the template draws each value."""

    left, right = 230, 820

    def __init__(self, rows: list[tuple[str, list[float]]]) -> None:
        self.rows = rows
        self.ticks = _ticks(min(row[0] for _, row in rows), max(row[-1] for _, row in rows))

    def x(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.left + (self.right - self.left) * share, 1)


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that span the values."""
    low, high = max(low, -1e300), min(high, 1e300)
    if high - low <= 1e-9 * max(abs(low), 1e-200):
        low, high = low - max(1, abs(low)), high + max(1, abs(high))
    unit = 10 ** np.floor(np.log10((high - low) / 6))
    step = next(unit * size for size in (1, 2, 5, 10) if (high - low) / (unit * size) <= 7)
    return [
        float(n * step) for n in range(int(np.floor(low / step)), int(np.ceil(high / step)) + 1)
    ]
