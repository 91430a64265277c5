"""Burn probability on salmon.lcp: what a fuel break spares, and what the runs cost."""

import json
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import numpy as np
import rasterio

from backburn.wildfire import Landscape, Scenario, Weather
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


def overhead(shared: Path, scratch: Path) -> Table:
    """The command from start to exit, against the time that its fires spend in the kernel."""
    path, in_kernel, burn_out = shared / "landscapes/salmon.lcp", [], free_burn.burn_out

    def timed(memory: object) -> None:
        began = time.perf_counter()
        burn_out(memory)  # type: ignore[arg-type]
        in_kernel.append(time.perf_counter() - began)
        ends.append(time.perf_counter())

    ends: list[float] = []
    scenario = Scenario(landscape=path, weather=WEATHER, minutes=MINUTES)  # type: ignore[arg-type]
    free_burn.simulate(
        scenario.landscape,
        Weather.steady(),
        [divmod(int((scenario.landscape.fuel > 100).argmax()), scenario.landscape.shape[1])],
        1,
    )
    with mock.patch.object(free_burn, "burn_out", timed):
        study(lambda: scenario, Options(out=scratch, runs=RUNS, workers=1), lambda *_: None)
    kernel = sum(in_kernel)
    times = {
        "in the kernel": kernel,
        "from the first fire to the last, on one core": ends[-1] - ends[0] + in_kernel[0],
    }
    for workers in (1, 2):
        began = time.perf_counter()
        arguments = f"--runs {RUNS} --minutes {MINUTES} --workers {workers}".split()
        files = ["--landscape", path, "--weather", WEATHER, "--out", scratch]
        subprocess.run(
            [sys.executable, "-m", "backburn", "burn", *arguments, *files],
            check=True,
            capture_output=True,
        )
        times[f"the whole command, on {('one core', 'two cores')[workers - 1]}"] = (
            time.perf_counter() - began
        )
    rows = [(name, f"{seconds:.1f}", f"{seconds / kernel:.2f}") for name, seconds in times.items()]
    return [
        (f"{RUNS:,} six-hour fires, anywhere on `salmon.lcp`", "seconds", "over the kernel's"),
        *rows,
    ]
