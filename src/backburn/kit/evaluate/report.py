"""One result, or a comparison, as a page that needs no network and runs no script."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from backburn.kit.core.pages import render
from backburn.kit.core.statistics import round_step
from backburn.kit.errors import label
from backburn.kit.evaluate import summary
from backburn.kit.evaluate.results import Result

_MOST_ACTIONS = 80


def page(results: Mapping[str, Result], comparison: Mapping[str, Any] | None) -> str:
    first = next(iter(results.values()))
    figures = {name: summary.summarise(result) for name, result in results.items()}
    means = [row["reward_components"] for row in figures.values()]
    return render(
        Path(__file__).with_name("report.html.jinja"),
        title=f"{f'{len(results)} policies' if comparison else first.policy} on {first.env}",
        first=first,
        results=results,
        figures=figures,
        comparison=comparison,
        pairs=comparison and summary.shown_pairs(comparison),
        notes=comparison["notes"] if comparison else first.notes,
        measure=summary.MEASURES[first.evaluator.measure],
        components=dict.fromkeys(name for each in means for name in each),
        component_scale=_scale([mean for each in means for mean in each.values()]),
        score_scale=_score_scale,
        commonest=_commonest,
        arguments=_arguments,
        figure=summary.figure,
        extremes=summary.extremes,
        replay_command=summary.replay_command,
        zip=zip,
    )


def _scale(values: list[float]) -> Callable[[float], float]:
    """Where a number lies along a table's cell, in percent, with zero in view."""
    low, high = min([0, *values]), max([0, *values])
    return lambda value: round(100 * (value - low) / (high - low or 1), 2)


def _score_scale(rows: Iterable[Mapping[str, Any]]) -> Callable[[float], float]:
    return _scale([end for row in rows for end in row["score_interval"] or [row["score"]]])


def _commonest(counts: Mapping[str, list[int]]) -> list[str]:
    return sorted(counts, key=lambda label: -sum(counts[label]))[:_MOST_ACTIONS]


def _arguments(result: Result) -> str:
    return ", ".join(f"{k}={json.dumps(v)}" for k, v in result.arguments.items()) or "none"


def scores_figure(comparison: Mapping[str, Any]) -> str:
    """Each score with its interval, and a mark for each training seed, as SVG."""
    rows = comparison["policies"]
    values = [
        v
        for row in rows
        for v in (row["score"], *(row["score_interval"] or ()), *row.get("run_scores", ()))
    ]
    span = max(values) - min(values) or 1.0
    step = round_step(span / 6)
    ticks = [
        step * n for n in range(math.floor(min(values) / step), math.floor(max(values) / step) + 2)
    ]
    return render(
        Path(__file__).with_name("scores.svg.jinja"),
        comparison=comparison,
        rows=rows,
        ticks=ticks,
        at=lambda value: round(240 + 440 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1),
        label=label,
    )
