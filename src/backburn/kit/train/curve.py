"""The learning curve: a row for each update, as a table and a picture."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from backburn.kit.core.files import atomic_path

Row = dict[str, float]
_RECENT = 100  # episodes


def recent(curve: Sequence[Row], name: str = "return") -> float | None:
    """The mean of the last hundred episodes or so. None if none has ended."""
    episodes = total = 0.0
    for row in reversed(curve):
        episodes += row["episodes"]
        total += row["episodes"] * row.get(name, 0.0)
        if episodes >= _RECENT:
            break
    return total / episodes if episodes else None


def write_table(curve: Sequence[Row], path: Path) -> None:
    names = {"steps": 0, "seconds": 0, "episodes": 0, "return": 0, "length": 0}
    names |= {name: 0 for row in curve for name in row}
    with atomic_path(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(names))
        writer.writeheader()
        writer.writerows(curve)


def draw(curve: Sequence[Row], title: str, path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import EngFormatter

    rows = [row for row in curve if row["episodes"]]
    steps = [row["steps"] for row in rows]
    parts = list({name: 0 for row in rows for name in row if name.startswith("reward/")})
    figure = Figure(figsize=(8, 6.5 if parts else 4), layout="constrained")
    panels = figure.subplots(2 if parts else 1, sharex=True, squeeze=False)[:, 0]
    panels[0].plot(steps, [row["return"] for row in rows], ".", color="#e5b89f", markersize=3)
    panels[0].plot(steps, _smooth(rows, "return"), color="#b8430f")
    panels[0].set_title(title, parse_math=False)
    panels[0].set_ylabel("return of training episodes")
    if not rows:
        panels[0].text(0.5, 0.5, "no episode has ended", ha="center", transform=panels[0].transAxes)
    if ramp := [row["steps"] for row in curve if row.get("difficulty", 1) < 1]:
        panels[0].axvspan(0, max(ramp), color="0.93", zorder=0, label="difficulty rising")
        panels[0].legend(frameon=False)
    if parts:
        styles = ("-", "--", ":")  # there are ten colours
        lines = [
            panels[1].plot(steps, _smooth(rows, name), styles[i // 10 % 3])[0]
            for i, name in enumerate(parts)
        ]
        labels = [name.removeprefix("reward/").replace("$", r"\$") for name in parts]
        panels[1].legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        panels[1].set_ylabel("reward components")
    panels[-1].set_xlabel("steps")
    panels[-1].xaxis.set_major_formatter(EngFormatter(sep=""))
    with atomic_path(path) as scratch:
        figure.savefig(scratch, dpi=100)


def _smooth(rows: Sequence[Row], name: str) -> np.ndarray:
    if not rows:
        return np.zeros(0)
    episodes = np.array([row["episodes"] for row in rows])
    totals = episodes * [row.get(name, 0.0) for row in rows]
    trailing = np.ones(1 + len(rows) // 20)
    return (np.convolve(totals, trailing) / np.convolve(episodes, trailing))[: len(rows)]
