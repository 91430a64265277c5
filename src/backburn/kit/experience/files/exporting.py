"""A log as a table that `importing` reads back."""

import csv
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.core.extras import require
from backburn.kit.core.files import atomic_path
from backburn.kit.experience.files.columns import Layout, to_columns
from backburn.kit.experience.log import Episode, Log
from backburn.kit.tables.sheets import is_parquet
from backburn.kit.tables.text import never_a_formula


def export_table(log: Log, path: Path) -> None:
    layout = Layout(log)
    parts = [_columns(log, layout, number, episode) for number, episode in enumerate(log.episodes)]
    table: dict[str, list[Any]] = {name: [] for part in parts for name in part}
    for part in parts:
        for name, cells in table.items():
            cells += [*part.get(name, ()), *[None] * len(part["step"])][: len(part["step"])]
    with atomic_path(path) as scratch:
        if is_parquet(path):
            require("data", "A Parquet file", "pyarrow")
            import pyarrow.parquet

            pyarrow.parquet.write_table(pyarrow.table(table), scratch)
            return
        with scratch.open("w", encoding="utf-8", newline="") as file:
            rows = [list(table), *zip(*table.values(), strict=True)]
            csv.writer(file, lineterminator="\n").writerows(map(_cell, row) for row in rows)


def _columns(log: Log, layout: Layout, number: int, episode: Episode) -> dict[str, Any]:
    """Some are a cell short, or long: the end has an observation and no decision."""
    count = len(episode) + episode.closed
    columns: dict[str, Any] = {"episode": [number] * count, "step": range(count)}
    for axes, space, values in (
        (layout.observation, log.observation_space, episode.observations),
        (layout.action, log.action_space, episode.actions),
    ):
        columns |= zip([axis.name for axis in axes], to_columns(space, values), strict=True)
    if layout.choices:
        first = int(layout.action[0].low)
        columns["action"] = [layout.choices[action - first] for action in episode.actions]
    last = np.arange(len(episode)) == len(episode) - 1
    columns |= {
        "probability": episode.probability,
        "reward": episode.rewards,
        "terminated": (last & episode.terminated).astype(int),
        "truncated": (last & (not episode.terminated)).astype(int),
    }
    if episode.probabilities is not None:
        columns |= zip(layout.each["probability"], episode.probabilities.T, strict=True)
    if layout.choices and episode.masks is not None:
        columns |= zip(layout.each["allowed"], episode.masks.T.astype(int), strict=True)
    return columns | {f"reward_{name}": paid for name, paid in episode.components.items()}


def _cell(value: Any) -> str:
    if isinstance(value, str):  # a spreadsheet would run what starts like a formula
        return never_a_formula(value)
    return "" if value is None or value != value else str(value).removesuffix(".0")
