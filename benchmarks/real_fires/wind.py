"""The terrain's wind beside two surveys, and beside WindNinja's."""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import rasterio
from matplotlib.figure import Figure
from scipy.ndimage import map_coordinates

from backburn.wildfire import Landscape, terrain_wind
from benchmarks.pages import Table
from benchmarks.real_fires import pictures


class Survey(NamedTuple):
    terrain: str
    wind: float
    wind_from: float
    others: str  # the errors of a mass-consistent model and of CFD, by hgopalan/ablsteadyrans


SURVEYS = {
    "Askervein Hill": Survey("askervein.tif", 8.9, 210, "1.71, 0.97"),
    "Big Southern Butte": Survey("big_butte.tif", 8.3, 222, "3.34, 3.22"),
}


def bare_ground(path: Path) -> Landscape:
    with rasterio.open(path) as file:
        heights = file.read(1, masked=True)
        return Landscape(
            fuel=np.ones(heights.shape),
            elevation=heights,
            cell_size=file.res[0],
            transform=file.transform,
        )


def at_masts(shared: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Our speeds, and the measured ones."""
    folder, survey = shared / "observed/wind", SURVEYS[name]
    if survey.terrain == "askervein.tif":
        x, y, measured, _ = np.loadtxt(folder / "askervein_masts.txt").T
    else:
        x, y, measured = np.loadtxt(
            folder / "bsb_obs_1700.csv", delimiter=",", skiprows=4, usecols=(1, 2, 4)
        ).T
    land = bare_ground(folder / survey.terrain)
    speed, _ = terrain_wind(land, survey.wind, survey.wind_from)
    return map_coordinates(
        speed, land._grid().from_map(np.array([x, y]))[::-1] - 0.5, order=1
    ), measured


def rms(errors: np.ndarray) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def masts(shared: Path, scratch: Path) -> Table:
    table: Table = [
        ("RMS error of speed (m/s)", "Backburn", "a uniform wind", "others: mass-consistent, CFD")
    ]
    figure = Figure((9, 4.2), layout="constrained")
    for axes, (name, survey) in zip(figure.subplots(1, 2), SURVEYS.items(), strict=True):
        ours, measured = at_masts(shared, name)
        table.append(
            (
                name,
                f"{rms(ours - measured):.2f}",
                f"{rms(survey.wind - measured):.2f}",
                survey.others,
            )
        )
        axes.plot((0, 20), (0, 20), color="grey", linewidth=1)
        axes.axhline(survey.wind, color=pictures.OTHER, linestyle="--", label="a uniform wind")
        axes.plot(measured, ours, "o", color=pictures.OURS, label="Backburn, at each mast")
        axes.set(title=name, xlabel="measured (m/s)", ylabel="predicted (m/s)", aspect=1)
    axes.legend(frameon=False)
    pictures.save(figure, scratch, "wind")
    return table


def beside_windninja(shared: Path, bearing: int) -> tuple[float, float]:
    """The correlation of the speeds, and the mean angle between the directions."""
    folder, fields = shared / "observed/dogrib", []
    for kind in ("vel", "ang"):
        with rasterio.open(folder / f"windninja/windninja_{bearing}_30_100m_{kind}.tif") as file:
            fields.append(file.read(1))
    speed, direction = terrain_wind(bare_ground(folder / "elevation.tif"), 30 / 3.6, bearing)
    apart = np.abs((direction - fields[1] + 180) % 360 - 180).mean()
    return float(np.corrcoef(speed.ravel(), fields[0].ravel())[0, 1]), float(apart)


def windninja(shared: Path, _: Path) -> Table:
    found = {bearing: beside_windninja(shared, bearing) for bearing in (240, 270, 360)}
    land = Landscape.read(shared / "landscapes/bitterroot.tif", crop=(0, 0, 500, 500))
    began = time.perf_counter()
    terrain_wind(land, 5, 270)
    seconds = time.perf_counter() - began
    return [
        ("beside WindNinja 3.5, at Dogrib", *(f"from {bearing}°" for bearing in found)),
        ("correlation of speeds", *(f"{each[0]:.2f}" for each in found.values())),
        ("mean angle between directions", *(f"{each[1]:.1f}°" for each in found.values())),
        ("one solution for 500 × 500 cells of `bitterroot.tif`", f"{seconds:.1f} s", "", ""),
    ]
