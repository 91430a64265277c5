"""Whether a network can make use of the observation."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from backburn.kit.audit.lab import Lab
from backburn.kit.audit.play.features import Column
from backburn.kit.audit.play.rollouts import Rollout
from backburn.kit.audit.play.search import Search
from backburn.kit.audit.registry import Check, Phase, Skip
from backburn.kit.audit.replays.playback import Episodes, MakeEnv, play
from backburn.kit.audit.replays.scripts import Case
from backburn.kit.core.spaces import indexed
from backburn.kit.errors import listing

OBSERVATION_SCALE = Check(
    "observation-scale",
    "warning",
    fault="Dimensions far outside [-3, 3] or orders of magnitude apart, a raw angle that wraps, or "
    "category codes in a `Box`.",
    method="From the 1st and 99th percentiles, which it suggests as bounds: beyond ±15, or ranges "
    "1,000 times apart. An angle jumps by a whole turn and otherwise moves little. Codes are a few "
    "whole numbers, about equally common, that change in no order. uint8 images are left alone.",
    why="A network starts out tuned to inputs of about unit size in which near values mean alike "
    "things. Large inputs saturate it, small ones are drowned, and a wrap or a code misleads it.",
    fix="Scale each dimension by its percentiles, give an angle as its sine and cosine, and give a "
    "category as Discrete or one-hot.",
    lacks="state",
)
CONSTANT_OBSERVATION = Check(
    "constant-observation",
    "warning",
    fault="A dimension never changes.",
    method="It has one value in all recorded steps. An image or grid counts as one dimension. "
    "Where every episode fails, a search first tries to survive, and if none does, the check "
    "is skipped.",
    why="It tells the agent nothing. Often it was meant to, and is never filled in.",
    fix="Update it in step, or remove it. If it changes only in states that the audit did not "
    "reach, ignore this.",
    lacks="state",
)

LARGE = 15
APART = 1000


def show_ranges(make_env: MakeEnv, episodes: Episodes, paths: list[tuple[Any, ...]]) -> None:
    """Print the values that some elements of the observation take."""
    seen: dict[Any, list[Any]] = {path: [] for path in paths}
    for _, result in play(make_env(), episodes):
        for path, values in seen.items():
            value = result[0]
            for key in path:
                value = value[key]
            values.append(np.asarray(value).tolist())
    for path, values in seen.items():
        print(f"observation{list(path)}: {min(values)!s:.99} to {max(values)!s:.99}")
        print(f"  its last values: {values[-12:]!s:.400}")


@OBSERVATION_SCALE.runs(Phase.DESIGN)
def scales(lab: Lab) -> None:
    data = lab.data
    numeric = data.layout.of_kind("number")
    rows = data.rows(at_least=30)[:, numeric]
    columns = [column for column in data.layout.columns if column.kind == "number"]
    if not columns:
        return
    rows = np.where(np.isfinite(rows), rows, 0)
    low, high = np.percentile(rows[:: 1 + len(rows) // 20_000], [1, 99], axis=0)
    size, span = np.maximum(-low, high), np.ptp(rows, axis=0)
    bounds = {c.name: [float(a), float(b)] for c, a, b in zip(columns, low, high, strict=True)}

    def warn(kind: str, chosen: Iterable[Any], text: str) -> None:
        if picked := [columns[index] for index in chosen]:
            ranges = (
                f"{c.name} ({bounds[c.name][0]:.3g} to {bounds[c.name][1]:.3g})" for c in picked
            )
            suggested = {column.name: bounds[column.name] for column in picked[:64]}
            message = f"{text}: {listing(ranges)}"
            lab.warn(OBSERVATION_SCALE, message, _case(lab, picked), kind=kind, bounds=suggested)

    large = np.flatnonzero(size > LARGE)
    warn(
        "size",
        large[np.argsort(-size[large])],
        "far outside [-3, 3], by the 1st and 99th percentiles",
    )
    tiny = (span > 0) & (np.abs(rows).max(axis=0) < max(1.0, min(size.max(), LARGE)) / APART)
    tiny &= np.array([not column.on_grid for column in columns])
    warn("size", np.flatnonzero(tiny), "orders of magnitude smaller than the rest, or than 1")

    changes = np.concatenate([np.diff(r.rows[:, numeric], axis=0) for r in data.kept])
    flat = [i for i, column in enumerate(columns) if not column.on_grid and span[i] > 0]
    angles = [i for i in flat if _wraps(changes[:, i], span[i])]
    warn("angle", angles, "a raw angle that jumps by a whole turn")

    random = data.whole("random") or data.kept
    rows = np.concatenate([r.rows[:, numeric] for r in random])
    changes = np.concatenate([np.diff(r.rows[:, numeric], axis=0) for r in random])
    ordered = {span[i] for i in flat if np.abs(changes[:, i]).max() == 1}
    codes = [
        i
        for i in flat
        if _is_code(rows[:, i], changes[:, i]) and (changes[:, i].any() or span[i] not in ordered)
    ]
    codes += _coded_grids(columns, rows, changes)
    warn("codes", codes, "whole numbers that look like category codes, in a Box")


def _wraps(changes: np.ndarray, span: float) -> bool:
    if not any(0.8 * turn < span < 1.02 * turn for turn in (math.tau, 360)):
        return False
    share = np.abs(changes[changes != 0]) / span
    jumps, middling = np.sum(share > 0.8), np.sum((share > 0.4) & (share < 0.6))
    return bool(jumps >= 2 and middling <= jumps / 10 and np.median(share) < 0.2)


def _is_code(values: np.ndarray, changes: np.ndarray) -> bool:
    codes, counts = np.unique(values, return_counts=True)
    if not 3 <= len(codes) <= 32 or (codes != np.round(codes)).any() or codes[0] < 0:
        return False
    moves = np.abs(changes[changes != 0])
    unordered = not len(moves) or np.mean(moves > np.diff(codes).min()) >= 0.25
    return bool(unordered and counts.min() >= 0.3 * counts.mean())


def _coded_grids(columns: list[Column], rows: np.ndarray, changes: np.ndarray) -> list[int]:
    """The busiest cell of each grid that holds a few whole numbers in no order."""
    coded = []
    for leaf in dict.fromkeys(column.leaf for column in columns if column.on_grid):
        cells = np.array([i for i, column in enumerate(columns) if column.leaf == leaf])
        codes = np.unique(rows[:2000, cells])
        whole = 3 <= len(codes) <= 16 and (codes == np.round(codes)).all() and codes[0] >= 0
        if whole and (np.abs(changes[:, cells]) > 1).any():
            coded.append(int(cells[rows[:, cells].std(axis=0).argmax()]))
    return coded


@CONSTANT_OBSERVATION.runs(Phase.DESIGN, 0.04)
def constants(lab: Lab) -> None:
    rows = lab.data.rows()
    if not _constant(lab, rows):
        return
    whole = lab.data.whole() or lab.data.kept
    failed = [r for r in whole if _failed(r)]
    best = max(whole, key=len)
    dies_young = len(failed) == len(whole) and np.median(list(map(len, whole))) < len(best)
    if dies_young:
        search = Search(lab.runner)
        while lab.runner.can_go_on and _failed(best):
            if len(tried := search.outlive(best)) > len(best):
                best, rows = tried, np.concatenate([rows, tried.rows])
    if not (names := _constant(lab, rows)):
        return
    if dies_young and _failed(best):
        raise Skip(
            f"{listing(names)} never changed, but no episode outlived step {len(best):,}; "
            "give a --policy that survives"
        )
    message = f"one value in all {len(rows):,} observations: {listing(names)}"
    lab.warn(CONSTANT_OBSERVATION, message, _case(lab, list(names.values())), steps=len(rows))


def _failed(rollout: Rollout) -> bool:
    return rollout.terminated and not (rollout.truncated or rollout.success)


def _constant(lab: Lab, rows: np.ndarray) -> dict[str, Column]:
    columns, still = lab.data.layout.columns, (rows == rows[0]).all(axis=0)
    moving_leaves = {column.leaf for column, fixed in zip(columns, still, strict=True) if not fixed}
    names: dict[str, Column] = {}
    for column, fixed, value in zip(columns, still, rows[0], strict=True):
        if fixed and not column.on_grid and column.kind != "digest":
            names[f"{column.name} (always {value:.6g})"] = column
        elif fixed and column.leaf not in moving_leaves:
            names[indexed("observation", column.leaf)] = column
    return names


def _case(lab: Lab, columns: list[Column]) -> Case:
    """The episode in which the first column moves furthest, up to that step."""
    index = lab.data.layout.columns.index(columns[0])
    rollout = max(lab.data.kept[:200], key=lambda r: np.abs(np.diff(r.rows[:, index])).max())
    steps = max(10, 1 + int(np.abs(np.diff(rollout.rows[:, index])).argmax()))
    paths = [(*column.leaf, *(column.index or ())) for column in columns[:5]]
    return Case(show_ranges, [rollout.episode(steps)], {"paths": paths})
