"""Peak resident memory on 2,000 × 2,000 cells, each case in a new process."""

import multiprocessing
import re
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from backburn.wildfire import Landscape, Weather, simulate
from backburn.wildfire.bench import Figure
from backburn.wildfire.bench.loops import single_loop

SIDE = 2000
_LAYERS = ("fuel", "elevation", "canopy_cover", "canopy_height")
_CROWN_LAYERS = ("canopy_base_height", "canopy_bulk_density")


def measure(shared: Path) -> list[Figure]:
    figures = []
    for name, case in (("a free burn", _burn_all), ("an environment", _fight)):
        with multiprocessing.get_context("spawn").Pool(1) as process:
            behind = process.apply(case, (shared,))
            peak = process.apply(_peak_gib)
        measure = f"peak memory on {SIDE:,} × {SIDE:,} cells: {name}"
        figures.append(Figure(f"large{case.__name__}", measure, peak, "GiB", None, 2.0, behind))
    return figures


def _mirrored_salmon(shared: Path) -> Landscape:
    salmon = Landscape.read(shared / "landscapes/salmon.lcp")
    more = [(0, SIDE - side) for side in salmon.shape]
    layers: dict[str, Any] = {
        name: np.pad(getattr(salmon, name), more, mode="reflect")
        for name in _LAYERS + _CROWN_LAYERS
    }
    return Landscape(**layers, cell_size=salmon.cell_size)


def _burn_all(shared: Path) -> dict[str, float]:
    """Lit all over, and for long enough that nearly every cell's memory is touched."""
    land = _mirrored_salmon(shared)
    lattice = range(50, SIDE, 100)
    ignitions = [(r, c) for r in lattice for c in lattice if land.fuel[r, c] > 100]
    arrival = simulate(land, Weather.steady(wind=9.0, wind_from=250), ignitions, 600)
    return {"cells burned": int(np.isfinite(arrival).sum())}


def _fight(shared: Path) -> dict[str, float]:
    loop = single_loop(gym.make("backburn/Wildfire-v0", landscape=_mirrored_salmon(shared)))
    return {"steps": sum(loop() for _ in range(10))}


def _peak_gib() -> float:
    """Linux only. `getrusage` would start from the parent's peak."""
    peak = re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(peak[0]) / 2**20
