"""The maps of a study."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from backburn.kit.core.statistics import round_step
from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.land.places import widened
from backburn.wildfire.study.observed import Trial
from backburn.wildfire.view import atlas
from backburn.wildfire.view.atlas import Chart, Key

_MOST_ISOCHRONES, _MOST_PANELS = 9, 12
_ISOCHRONE_MINUTES = (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720, 1440)
_BEFORE, _BOTH, _ONLY_SIMULATED, _ONLY_OBSERVED = (
    (150, 146, 142),
    (120, 70, 140),
    (246, 160, 60),
    (80, 150, 226),
)
_AGREEMENT = (
    Key("burned before", _BEFORE),
    Key("simulated and observed", _BOTH),
    Key("only simulated", _ONLY_SIMULATED),
    Key("only observed", _ONLY_OBSERVED),
)


def isochrones(minutes: float) -> list[float]:
    least = minutes / _MOST_ISOCHRONES
    step = next(
        (each for each in _ISOCHRONE_MINUTES if each >= least), 1440 * math.ceil(least / 1440)
    )
    return [*range(step, math.ceil(minutes - step / 5), step), minutes]


def clock(start: datetime | None, minute: float, with_day: bool = False) -> str:
    """Steady weather has no date, so its times are lengths."""
    if start is None:
        return f"{minute:g} min" if minute % 60 else f"{minute / 60:g} h"
    moment = start + timedelta(minutes=round(minute))
    return f"{moment.day} {moment:%b %H:%M}" if with_day else f"{moment:%H:%M}"


def period(start: datetime | None, minutes: float) -> str:
    if start is None:
        return f"{clock(None, minutes)} in steady weather"
    end = clock(start, minutes, (start + timedelta(minutes=minutes)).date() != start.date())
    return f"{start.day} {start:%B %Y, %H:%M} to {end} local time"


def hectares(land: Landscape, cells: float) -> float:
    return cells * land.cell_size**2 / 10_000


def write_progress(
    path: Path,
    title: str,
    land: Landscape,
    arrival: np.ndarray,
    start: datetime | None,
    minutes: float,
    houses: Sequence[Cell] = (),
    observed: Mapping[str, np.ndarray] | None = None,
) -> None:
    burned, times = np.isfinite(arrival), isochrones(minutes)
    chart = Chart(land, atlas.frame_of(np.any([burned, *(observed or {}).values()], axis=0)))
    keys = [
        Key(f"by {clock(start, time, minutes > 1440)}", colour)
        for time, colour in zip(times, atlas.ramp(len(times)), strict=True)
    ]
    for time, key in reversed([*zip(times, keys, strict=True)]):
        chart.fill(arrival <= time, key.colour)
    is_perimeter = (arrival <= 0).sum() > 9
    keys.insert(0, Key("at the start", _BEFORE) if is_perimeter else Key("ignition", atlas.INK))
    chart.fill(arrival <= 0 if is_perimeter else widened(arrival <= 0), keys[0].colour)
    for time, key in zip(times, keys[1:], strict=True):
        chart.outline(arrival <= time, atlas.INK, label=key.label.removeprefix("by "))
    for label, cells in (observed or {}).items():
        chart.outline(cells, atlas.OBSERVED, 3)
        keys.append(Key(label, atlas.OBSERVED, is_line=True))
    chart.mark_houses(houses)
    subtitle = (
        f"{period(start, minutes)}. {hectares(land, burned.sum()):,.0f} ha, with no suppression."
    )
    atlas.write_page(path, title, subtitle, [("", chart)], keys)


def write_probability(
    path: Path,
    title: str,
    subtitle: str,
    panels: Sequence[tuple[str, Landscape, np.ndarray]],
    houses: Sequence[Cell] = (),
) -> None:
    """Each panel has its caption, land and probabilities. They share their classes."""
    greatest = np.max([chance for *_, chance in panels], axis=0)
    step = round_step(max(float(greatest.max()), 1e-6) / 8)
    floors = np.arange(0, max(greatest.max(), step) - step / 100, step)
    colours = atlas.ramp(len(floors))
    charts = []
    for caption, land, chance in panels:
        chart = Chart(land, atlas.frame_of(greatest > 0), atlas.panel_width(len(panels)))
        for floor, colour in zip(floors, colours, strict=True):
            chart.fill(chance > floor * (1 + 1e-9), colour)
        chart.mark_houses(houses)
        charts.append((caption, chart))
    keys = [
        Key(f"up to {100 * (floor + step):.3g}%", colour)
        for floor, colour in zip(floors, colours, strict=True)
    ]
    atlas.write_page(path, title, subtitle, charts, keys, len(panels))


def write_agreement(
    path: Path,
    title: str,
    subtitle: str,
    land: Landscape,
    trials: Sequence[tuple[str, Trial]],
    across: int = 3,
) -> None:
    """A panel for each captioned trial, or for the first twelve."""
    trials, across = trials[:_MOST_PANELS], min(across, len(trials))
    window = atlas.frame_of(
        np.any([trial.burned | trial.interval.after for _, trial in trials], axis=0)
    )
    charts = []
    for caption, trial in trials:
        chart, observed = Chart(land, window, atlas.panel_width(across)), trial.interval.after
        chart.fill(trial.burned | observed, _ONLY_OBSERVED)
        chart.fill(trial.burned, _ONLY_SIMULATED)
        chart.fill(trial.burned & observed, _BOTH)
        chart.fill(trial.interval.before, _BEFORE)
        charts.append((caption, chart))
    atlas.write_page(path, title, subtitle, charts, _AGREEMENT, across)
