"""Burn probability on salmon.lcp: what a fuel break spares, and what the runs cost."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
import rasterio

from backburn.wildfire import Landscape, Scenario, Weather
from backburn.wildfire.kernel.memory import Memory
from backburn.wildfire.land.grid import LONGITUDE_LATITUDE, project
from backburn.wildfire.physics import free_burn
from backburn.wildfire.study import maps
from backburn.wildfire.study.command import Options, study
from benchmarks.pages import DOCS, Table
from benchmarks.real_fires import pictures

RUNS, MINUTES = 1000, 360
WEATHER = DOCS.parent / "examples/incident/weather.csv"
# All invented, in columns and rows: a hamlet, a break upwind of it, and where fires start.
HAMLET = [(row, column) for row in range(222, 240, 4) for column in range(296, 310, 4)]
BREAK = [(300, 175), (284, 205), (280, 235), (288, 265), (305, 285)]
STARTS = [(200, 190), (276, 190), (276, 290), (200, 290), (200, 190)]
WIDTHS = (2, 10)  # m


def _write(
    path: Path, land: Landscape, kind: str, places: list[tuple[int, int]], **properties: float
) -> Path:
    assert land.crs is not None
    x, y, _ = land._grid().matrix @ np.c_[places, np.ones(len(places))].T
    line = project(land.crs, LONGITUDE_LATITUDE, x, y).T.tolist()
    geometry = {"type": kind, "coordinates": [line] if kind == "Polygon" else line}
    path.write_text(json.dumps({"type": "Feature", "properties": properties, "geometry": geometry}))
    return path


def effect(shared: Path, scratch: Path) -> Table:
    path, sky = shared / "landscapes/salmon.lcp", Weather.read(WEATHER, live_moisture=(0.3, 0.6))
    lands = {"no break": Landscape.read(path)}
    starts = _write(scratch / "starts.geojson", lands["no break"], "Polygon", STARTS)
    for width in WIDTHS:
        line = _write(
            scratch / "break.geojson", lands["no break"], "LineString", BREAK, width=width
        )
        lands[f"a break of {width} m"] = Landscape.read(path, barriers=line)
    results, panels = {}, []
    for name, land in lands.items():
        scenario = Scenario(landscape=land, weather=sky, structures=HAMLET, minutes=MINUTES)  # type: ignore[arg-type]
        study(
            lambda s=scenario: s, Options(out=scratch, runs=RUNS, starts_in=starts), lambda *_: None
        )  # type: ignore[misc]
        results[name] = np.loadtxt(scratch / "runs.csv", delimiter=",", skiprows=1, usecols=(4, 5))
        with rasterio.open(scratch / "burn_probability.tif") as file:
            panels.append((name, land, file.read(1)))
    subtitle = (
        f"The same {RUNS:,} six-hour fires on each map. The wind is from the west-south-west."
    )
    maps.write_probability(
        scratch / "map.png", "Burn probability near Salmon, Idaho", subtitle, panels, HAMLET
    )
    pictures.keep(scratch / "map.png", "break")

    table: Table = [
        ("a fire", "burns (ha)", "change", f"reaches, of {len(HAMLET)} structures", "change")
    ]
    for name, found in results.items():
        change = found - results["no break"]
        errors = 1.96 * change.std(axis=0, ddof=1) / np.sqrt(RUNS)
        shown = [
            f"{mean:+.2f} ± {error:.2f}".replace("-", "−") if change.any() else ""
            for mean, error in zip(change.mean(axis=0), errors, strict=True)
        ]
        table.append(
            (name, f"{found[:, 0].mean():.0f}", shown[0], f"{found[:, 1].mean():.2f}", shown[1])
        )
    return table


def _times(land: Path, weather: Path, scratch: Path) -> dict[str, float]:
    burn_out, spans = free_burn.burn_out, []

    def timed(memory: Memory) -> None:
        began = time.perf_counter()
        burn_out(memory)
        spans.append((began, time.perf_counter()))

    scenario = Scenario(landscape=land, weather=weather, minutes=MINUTES)  # type: ignore[arg-type]
    study(lambda: scenario, Options(out=scratch, runs=1), lambda *_: None)  # it loads the kernel
    with mock.patch.object(free_burn, "burn_out", timed):
        study(lambda: scenario, Options(out=scratch, runs=RUNS, workers=1), lambda *_: None)
    return {
        "in the kernel": sum(end - began for began, end in spans),
        "from the first fire to the last, on one core": spans[-1][1] - spans[0][0],
        "the whole command, on one core": _command(land, weather, scratch, RUNS, MINUTES, 1)[0],
        "the whole command, on two cores": _command(land, weather, scratch, RUNS, MINUTES, 2)[0],
    }


def overhead(shared: Path, scratch: Path) -> Table:
    weathers = {"a mild day": WEATHER, "a Santa Ana wind": shared / "weather/palisades.wxs"}
    columns = [
        _times(shared / "landscapes/salmon.lcp", each, scratch) for each in weathers.values()
    ]
    rows = [
        (
            name,
            *(
                f"{times[name]:.1f} s ({times[name] / times['in the kernel']:.2f}×)"
                for times in columns
            ),
        )
        for name in columns[0]
    ]
    return [(f"{RUNS:,} six-hour fires, anywhere on `salmon.lcp`", *weathers), *rows]


def _command(
    land: Path, weather: Path, out: Path, runs: int, minutes: int, workers: int
) -> tuple[float, float]:
    """Its seconds, and its peak memory in MB."""
    words = [
        "--landscape",
        land,
        "--weather",
        weather,
        "--out",
        out,
        "--runs",
        runs,
        "--minutes",
        minutes,
        "--workers",
        workers,
    ]
    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen([sys.executable, "-m", "backburn", "burn", *map(str, words)], **quiet)  # type: ignore[call-overload]
    _, child.returncode, usage = os.wait4(child.pid, 0)
    assert child.returncode == 0
    return time.perf_counter() - began, usage.ru_maxrss / 1024


def memory(shared: Path, scratch: Path) -> Table:
    counts = (1000, 20_000)
    peaks = [
        _command(shared / "landscapes/salmon.lcp", WEATHER, scratch, runs, 30, 1)[1]
        for runs in counts
    ]
    return [
        ("half-hour fires", *(f"{runs:,}" for runs in counts)),
        ("peak memory (MB)", *(f"{peak:.0f}" for peak in peaks)),
    ]
