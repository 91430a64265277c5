"""Predicted against measured rates of spread: heath, crown and grass fires."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from backburn.wildfire import Landscape, Weather, free_burn
from backburn.wildfire.land.fuels import FuelModel
from backburn.wildfire.land.units import BTU, FOOT, POUND, TON_PER_ACRE
from backburn.wildfire.physics.crown import crown_rate
from benchmarks.pages import Table
from benchmarks.real_fires import pictures

ALONE = {"airflow": False, "spotting": False}
# Wind (m/s), moisture, height (m), bulk density (kg/m³), surface to volume (1/m, from NIST's input
# files), and the length of the line that was lit (m).
GRASS = {"C064": (4.6, 0.063, 0.21, 1.35, 9770, 50), "F19": (4.8, 0.058, 0.51, 0.61, 12240, 174)}
# The crown fires' records have no surface fuel or crown base (m), so we try several.
STANDS = ((165, 1.0), (165, 1.5), (165, 2.0), (165, 3.0), (10, 1.0), (10, 1.5), (10, 3.0))
_CELL = 2.0  # m, of a grass plot


def _head_rate(land: Landscape, sky: Weather, **physics: bool) -> float:
    return float(free_burn(land, sky, [(1, 1)], 0.01, **ALONE, **physics).spread_rate[1, 1])


def heath(shared: Path) -> tuple[np.ndarray, np.ndarray]:
    """Ours and the measured, in m/min. The wind is taken to blow upslope."""
    rows = np.loadtxt(shared / "observed/rates/firexp_heath.csv", delimiter=",", skiprows=1)
    ours = []
    for row in rows:
        loads, sav, heat = row[:5] / 10 / TON_PER_ACRE, row[5:10] * FOOT, row[12:17] * POUND / BTU
        live_heat = float(np.average(heat[3:], weights=loads[3:] * sav[3:]))
        # We take their herbs to cure as they dry.
        model = FuelModel(
            20,
            "heath",
            True,
            row[10] / 100 / FOOT,
            row[11] / 100,
            heat[0],
            *loads,
            *sav[[0, 3, 4]],
            live_heat,
        )
        rising = np.tile(np.arange(3) * 0.3 * row[23], (3, 1))
        land = Landscape(
            fuel=np.full((3, 3), 20), elevation=rising, cell_size=30, fuel_models={20: model}
        )
        ours.append(
            _head_rate(land, Weather.steady(midflame_wind=row[22] / 3.6, moisture=row[17:22] / 100))
        )
    return np.array(ours), rows[:, 24]


def _crown_fires(shared: Path) -> np.ndarray:
    """Rows of moisture, bulk density, wind (m/s) and rate."""
    path = shared / "observed/rates/crown_fires_alexander_cruz_2006.csv"
    return np.loadtxt(path, delimiter=",", skiprows=2)[:, 2:] / (100, 1, 3.6, 1)


def crowns(shared: Path) -> tuple[np.ndarray, np.ndarray]:
    fires = _crown_fires(shared)
    return np.array([crown_rate(wind, density, dry) for dry, density, wind, _ in fires]), fires[
        :, 3
    ]


def _grass_arrival(name: str, height: str) -> np.ndarray:
    """Seconds, with the line along column 5 and its middle at row 100."""
    wind, dry, depth, density, sav, line = GRASS[name]
    load = depth * density / TON_PER_ACRE
    # The moisture of extinction and the heat are those of Anderson's short grass.
    model = FuelModel(
        20, name, False, depth / FOOT, 0.12, 8000, load, 0, 0, 0, 0, sav * FOOT, 1500, 1500
    )
    land = Landscape(
        fuel=np.full((201, 300), 20), elevation=0, cell_size=_CELL, fuel_models={20: model}
    )  # type: ignore[arg-type]
    sky = Weather.steady(**{height: wind}, moisture=(dry, dry, dry, 0.3, 0.6))
    half = round(line / 2 / _CELL)
    return (
        60
        * free_burn(
            land, sky, [(row, 5) for row in range(100 - half, 101 + half)], 3, **ALONE
        ).arrival
    )


def grass(shared: Path, height: str) -> tuple[np.ndarray, np.ndarray]:
    """The head's rate between the first and the last of the timed fronts."""
    ours, measured = [], []
    for name in GRASS:
        seconds, metres = np.loadtxt(
            shared / f"observed/grass/Case_{name}_exp.csv", delimiter=",", skiprows=2
        ).T
        measured.append(60 * np.ptp(metres) / np.ptp(seconds))
        along = _grass_arrival(name, height)[100]
        ours.append(60 * 20 * _CELL / (along[30] - along[10]))
    return np.array(ours), np.array(measured)


def measured(shared: Path, scratch: Path) -> Table:
    cases = {
        "heath": heath(shared),
        "crown": crowns(shared),
        "grass, the wind taken at midflame": grass(shared, "midflame_wind"),
        "grass, the wind taken at 10 m": grass(shared, "wind"),
    }
    table: Table = [
        (
            "fires",
            "count",
            "measured, mean (m/min)",
            "ours over measured, median",
            "mean error",
            "within 35%",
        )
    ]
    figure = Figure((12, 4.2), layout="constrained")
    scatter, *plots = figure.subplots(1, 3)
    for (name, (ours, truth)), mark in zip(cases.items(), "o^sx", strict=True):
        errors = np.abs(ours / truth - 1)
        figures = f"{truth.mean():.1f}", f"{np.median(ours / truth):.2f}", f"{errors.mean():.0%}"
        table.append((name, str(len(truth)), *figures, str((errors <= 0.35).sum())))
        scatter.loglog(truth, ours, mark, label=name, markersize=5)
    scatter.plot((0.7, 300), (0.7, 300), color="grey", linewidth=1)
    scatter.set(xlabel="measured (m/min)", ylabel="predicted (m/min)", title="Rates of spread")
    scatter.legend(frameon=False, fontsize=8)
    for axes, name in zip(plots, GRASS, strict=True):
        path = shared / f"observed/grass/Case_{name}_flame_position_data.csv"
        times = [float(heading.split()[0]) for heading in path.read_text().split(",")[:6:2]]
        fronts = np.genfromtxt(path, delimiter=",", skip_header=1)
        arrival = np.minimum(_grass_arrival(name, "midflame_wind"), 1e3)
        x, y = _CELL * (np.arange(300) - 5), _CELL * (np.arange(201) - 100)
        axes.contour(x, y, arrival, times, colors=pictures.OURS)
        axes.plot(fronts[:, 0::2], fronts[:, 1::2], ".-", color=pictures.OTHER)
        reach = 1.5 * np.nanmax(fronts)
        axes.set(
            title=f"{name}: ours in orange, measured in blue",
            xlabel=f"m, at {', '.join(f'{time:g}' for time in times)} s",
            xlim=(-10, reach),
            ylim=(-reach / 2, reach / 2),
            aspect=1,
        )
    pictures.save(figure, scratch, "rates")
    return table


def head_rates(shared: Path, fuel: int, base: float) -> tuple[np.ndarray, ...]:
    """For each crown fire in such a stand: with the limit, without it, and as measured."""
    fires, rates = _crown_fires(shared), []
    for dry, density, wind, _ in fires:
        canopy = {
            "canopy_cover": 0.6,
            "canopy_height": 15,
            "canopy_base_height": base,
            "canopy_bulk_density": density,
        }
        land = Landscape(fuel=np.full((3, 3), fuel), elevation=0, cell_size=30, **canopy)  # type: ignore[arg-type]
        sky = Weather.steady(wind=wind, moisture=(dry, dry + 0.01, dry + 0.02, 0.6, 0.9))
        rates.append([_head_rate(land, sky, full_crown_rate=full) for full in (False, True)])
    return *np.transpose(rates), fires[:, 3]


def partly_crowning(shared: Path, _: Path) -> Table:
    table: Table = [
        (
            "fuel",
            "crown base (m)",
            "fires that do not crown",
            "that crown in part",
            "ours over measured in those: without",
            "with `full_crown_rate`",
        )
    ]
    for fuel, base in STANDS:
        limited, full, truth = head_rates(shared, fuel, base)
        partly = full > 1.01 * limited
        ratios = (
            f"{np.median((ours / truth)[partly]):.2f}" if partly.any() else ""
            for ours in (limited, full)
        )
        on_ground = (full < 0.99 * crowns(shared)[0]).sum()
        table.append(
            (
                "TU5" if fuel == 165 else f"FM{fuel}",
                f"{base:g}",
                str(on_ground),
                str(partly.sum()),
                *ratios,
            )
        )
    return table
