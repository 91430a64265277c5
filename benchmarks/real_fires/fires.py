"""Six real fires, burned with no default changed."""

import csv
import shutil
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
import rasterio

from backburn.wildfire import Landscape, Scenario, Weather, free_burn
from backburn.wildfire.files.vectors.fires import covered, read_perimeters, read_shapes
from backburn.wildfire.land.places import fire_within, widened
from backburn.wildfire.study import maps
from backburn.wildfire.study.burner import Burner, Factors
from backburn.wildfire.study.command import Options, study
from backburn.wildfire.study.observed import (
    Interval,
    Trial,
    attempt,
    intervals_of,
    minutes_since,
    sorensen,
)
from benchmarks.pages import Table
from benchmarks.real_fires import pictures

SEEDS = range(5)
MARIA_AS_RELEASED = (
    0.33,
    0.63,
    0.66,
    0.53,
    0.32,
)  # in a uniform steady wind, by version 0's physics
# Each one's name, the minutes of FARSITE's stored run, and the perimeter that it is scored on.
EUROPE = {"02": ("Portugal", 2880, -1), "04": ("Sardinia", 4980, -1), "07": ("Greece", 120, 1)}
# Canadian codes: the model, and the canopy's cover, height, base height and bulk density. The base
# heights are the FBP System's own. All else is our choice, made before the first burn.
DOGRIB_FUELS = {
    1: ("TU4", 0.45, 10, 2, 0.1),
    2: ("TU5", 0.6, 12, 3, 0.2),
    3: ("TU5", 0.6, 18, 8, 0.15),
    4: ("TU5", 0.7, 10, 4, 0.2),
    7: ("TU1", 0.35, 20, 10, 0.05),
    13: "TU1",
    33: "GR2",
    101: 99,
    102: 98,
    **dict.fromkeys((640, 650, 660), ("TU2", 0.5, 15, 6, 0.1)),
}
HINDSIGHT_TURN = 15  # degrees; the station reports only eight directions


def _trial(before: np.ndarray, observed: np.ndarray, burned: np.ndarray) -> Trial:
    return Trial(Interval(0, 0, (), before, observed | before), burned | before)


def _spanned(values: list[float], form: str) -> str:
    low, high = format(min(values), form), format(max(values), form)
    return low if low == high else f"{format(np.mean(values), form)} ({low} to {high})"


def _raster(path: Path) -> np.ndarray:
    with rasterio.open(path) as file:
        return file.read(1)


def maria_scenario(shared: Path, scratch: Path) -> Scenario:
    """Each of its winds holds until the next."""
    folder = shared / "observed/maria"
    _, *winds = csv.reader((folder / "wind.csv").read_text().splitlines())
    ends = [
        [str(datetime.fromisoformat(late[0]) - timedelta(minutes=1)), *early[1:]]
        for early, late in pairwise(winds)
    ]
    lines = ["local time,wind (mph at 20 ft),wind direction", *map(",".join, winds + ends)]
    (scratch / "wind.csv").write_text("\n".join(lines) + "\n")
    sky = Weather.read(scratch / "wind.csv", moisture=(0.03, 0.04, 0.06, 0.3, 0.6))
    return Scenario(landscape=folder / "landscape", weather=sky, minutes=234, name="Maria Fire")  # type: ignore[arg-type]


def _in_hindsight(scenario: Scenario, path: Any) -> list[float]:
    """The later intervals' scores, with the one set of factors that suits them best: a ceiling."""
    land, sky = scenario.landscape, scenario.weather
    assert sky is not None
    timed = [
        (minutes_since(sky.start, when, land, path), cells)
        for when, cells in read_perimeters(path, land)
    ]
    later = intervals_of(land, timed[1:6])
    burner = Burner(land, sky, later[0].fire, later[-1].end)
    tried = product(2 ** np.arange(-1, 2.1, 0.5), 2 ** np.arange(-1.5, 0.6, 0.5), (-15, 0, 15, 30))
    return max(
        (
            [attempt(burner, each, 0, Factors(*factors)).new_growth for each in later]
            for factors in tried
        ),
        key=sum,
    )


def maria(shared: Path, scratch: Path) -> Table:
    options = Options(
        out=scratch, observed=shared / "observed/maria/perimeters.geojson", calibrate=True
    )
    scenario = maria_scenario(shared, scratch)
    rows = study(lambda: scenario, options, lambda *_: None)["intervals"]
    for file, name in (
        ("map", "maria-map"),
        ("observed", "maria"),
        ("calibrated", "maria-calibrated"),
    ):
        pictures.keep(scratch / f"{file}.png", name)

    def line(name: str, values: list[float], form: str = ".2f") -> tuple[str, ...]:
        means = [
            np.mean(values) if len(values) == len(rows) else None,
            np.mean(values[1 - len(rows) :]),
        ]
        shown = [None] * (len(rows) - len(values)) + values + means
        return name, *("" if value is None else format(value, form) for value in shown)

    return [
        ("", *(row["span"] for row in rows), "mean", "mean after the first"),
        line("growth seen (ha)", [row["observed_hectares"] for row in rows], ",.0f"),
        line("growth simulated (ha)", [row["simulated_hectares"] for row in rows], ",.0f"),
        line("whole perimeter: standing still", [row["standing_still"] for row in rows]),
        line("whole perimeter: untuned", [row["whole"] for row in rows]),
        line("new growth: version 0's physics", list(MARIA_AS_RELEASED)),
        line("**new growth: untuned**", [row["new_growth"] for row in rows]),
        line("new growth: calibrated", [row["calibrated"]["new_growth"] for row in rows[1:]]),
        line(
            "new growth: the best factors in hindsight", _in_hindsight(scenario, options.observed)
        ),
    ]


def tubbs(shared: Path, scratch: Path) -> Table:
    folder, minutes = shared / "observed/tubbs", 330
    land = Landscape.read(folder / "landscape")
    sky = Weather.read(
        folder / "weather",
        first_band="2017-10-09 04:15Z",
        start="2017-10-09 04:45Z",
        live_moisture=(0.3, 0.6),
        foliar_moisture=0.9,
    )
    column, row = land._grid().from_map(np.array([[6938.0], [343607.0]]))[:, 0].astype(int).tolist()
    ((_, hull),) = read_perimeters(folder / "viirs_hull_5.5h.geojson", land)
    pixels = [
        each
        for each in read_shapes(folder / "viirs.csv", land, "", [])
        if (each.properties["acq_date"], each.properties["acq_time"]) == ("2017-10-09", "1015")
    ]
    hot = covered(land, pixels)

    def run(cells: np.ndarray) -> float:
        return float(
            np.hypot(*(np.argwhere(cells) - (row, column)).T).max() * land.cell_size / 1000
        )

    def near(cells: np.ndarray) -> np.ndarray:
        for _ in range(6):  # half of a VIIRS pixel
            cells = widened(cells)
        return cells

    table: Table = [
        ("at 5.5 hours", "run (km)", "area (ha)", "Sørensen with the hull", "hot pixels reached")
    ]
    table.append(
        (
            "the satellite's first pass",
            f"{run(hull):.1f}",
            f"{maps.hectares(land, hull.sum()):,.0f}",
            "",
            "",
        )
    )
    for name, physics in {"untuned": {}, "without spotting": {"spotting": False}}.items():
        burns = [
            free_burn(land, sky, [(row, column)], minutes, seed=seed, **physics) for seed in SEEDS
        ]
        masks = [np.isfinite(each.arrival) for each in burns]
        table.append(
            (
                name,
                _spanned([run(mask) for mask in masks], ".1f"),
                _spanned([maps.hectares(land, mask.sum()) for mask in masks], ",.0f"),
                _spanned([sorensen(mask, hull) for mask in masks], ".2f"),
                _spanned([near(mask)[hot].mean() for mask in masks], ".0%"),
            )
        )
        if not physics:
            start = Scenario(landscape=land, weather=sky).weather.start  # type: ignore[union-attr]
            seen = {"hull of the satellite's hot pixels": hull}
            maps.write_progress(
                scratch / "map.png",
                "Tubbs Fire, untuned",
                land,
                burns[0].arrival,
                start,
                minutes,
                observed=seen,
            )
            pictures.keep(scratch / "map.png", "tubbs")
    return table


def _with_hours(source: Path, scratch: Path) -> Path:
    """The inputs with 0003 as 03:00, as it seems to be meant."""
    text = source.read_text()
    for hour in "369":
        text = text.replace(f" 000{hour} ", f" 0{hour}00 ")
    (path := Path(shutil.copy(source, scratch))).write_text(text)
    return path


def europe(shared: Path, scratch: Path) -> Table:
    table: Table = [
        (
            "fire",
            "hours",
            "growth seen (ha)",
            "simulated by",
            "its growth (ha)",
            "whole",
            "new growth",
        )
    ]
    for number, (name, minutes, which) in EUROPE.items():
        folder = shared / f"observed/europe/case_{number}"
        land = Landscape.read(folder / "landscape.lcp")
        shapes = read_shapes(folder / "perimeters.geojson", land, "", [])
        seen = [
            covered(land, [s for s in shapes if s.number == n])
            for n in sorted({s.number for s in shapes})
        ]
        before, after, inputs = seen[0], seen[which], folder / "farsite.input"
        masks = {
            "standing still": before,
            "FARSITE": _raster(folder / "farsite_arrival_minutes.tif") >= 0,
        }
        for label, path in (
            ("Backburn", inputs),
            ("Backburn, 0003 as 03:00", _with_hours(inputs, scratch)),
        ):
            masks[label] = np.isfinite(
                free_burn(land, Weather.read(path), fire_within(land, before), minutes).arrival
            )
        trials = {label: _trial(before, after, mask) for label, mask in masks.items()}
        first = (name, f"{minutes / 60:g}", f"{maps.hectares(land, (after & ~before).sum()):,.0f}")
        for label, trial in trials.items():
            growth = maps.hectares(land, (trial.burned & ~before).sum())
            table.append(
                (*first, label, f"{growth:,.0f}", f"{trial.whole:.2f}", f"{trial.new_growth:.2f}")
            )
            first = ("", "", "")
        panels = [
            (f"{label}: new growth {trials[label].new_growth:.2f}", trials[label])
            for label in ("Backburn", "FARSITE")
        ]
        subtitle = f"{minutes / 60:g} hours from the first perimeter, on FARSITE's own inputs."
        maps.write_agreement(scratch / "map.png", f"{name}, untuned", subtitle, land, panels)
        pictures.keep(scratch / "map.png", name.lower())
    return table


def dogrib(shared: Path, scratch: Path) -> Table:
    folder, minutes = shared / "observed/dogrib", 660
    for name in ("fbp_fuel_type.tif", "elevation.tif"):
        shutil.copy(folder / name, scratch)
    land = Landscape.read(scratch, fuel_map=DOGRIB_FUELS)
    scar, nothing = _raster(folder / "real_scar_dogrib.tif") > 0, np.zeros(land.shape, bool)
    others = {
        "Prometheus": "prometheus_dogrib_full",
        "Cell2Fire": "cell2fire_dogrib_full",
        "Cell2Fire, tuned": "cell2fire_dogrib_full_BBO",
    }
    masks = {name: [_raster(folder / f"{file}.tif") > 0] for name, file in others.items()}
    turned = f"Backburn, the wind turned {HINDSIGHT_TURN}° in hindsight"
    for name, grids, turn in (
        ("Backburn", None, 0),
        ("Backburn, in WindNinja's fields", folder / "windninja", 0),
        (turned, None, HINDSIGHT_TURN),
    ):
        sky = Weather.read(
            folder / "weather_B3_hourly_20010925to1030.csv",
            start="2001-10-16 13:00",
            units={"temperature": "C", "wind": "km/h", "rain": "mm", "time": "local"},
            live_moisture=(0.3, 0.6),
            wind_grids=grids,
        )
        sky = replace(sky, wind_from=sky.wind_from + turn)
        ignition = folder / "ignition_point_20011016_1300.kml"
        masks[name] = [
            np.isfinite(free_burn(land, sky, ignition, minutes, seed=seed).arrival)
            for seed in SEEDS
        ]
    table: Table = [
        ("", "area (ha)", "Sørensen with the scar"),
        ("the scar", f"{scar.sum():,}", ""),
    ]
    for name, each in masks.items():
        areas, scores = [mask.sum() for mask in each], [sorensen(mask, scar) for mask in each]
        table.append((name, _spanned(areas, ",.0f"), _spanned(scores, ".2f")))
    trials = {
        name: _trial(nothing, scar, masks[name][0])
        for name in ("Backburn", turned, "Prometheus", "Cell2Fire")
    }
    panels = [(f"{name}: {trial.whole:.2f}", trial) for name, trial in trials.items()]
    subtitle = "16 October 2001, from 13:00. Ours burn until midnight."
    maps.write_agreement(scratch / "map.png", "Dogrib Fire", subtitle, land, panels, 2)
    pictures.keep(scratch / "map.png", "dogrib")
    return table
