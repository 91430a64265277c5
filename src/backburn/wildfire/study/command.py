"""What `backburn burn` does: one fire, many, or one beside its perimeters, and their files."""

import csv
import json
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from backburn import __version__
from backburn.kit.core.arguments import one_of, whole
from backburn.kit.core.files import atomic_path, require_writable, write_text
from backburn.kit.errors import InputError, warn
from backburn.kit.run import noting
from backburn.kit.tables.text import never_a_formula
from backburn.wildfire.files.vectors.fires import covered, read_perimeters, read_shapes
from backburn.wildfire.land.fuels import UNBURNABLE
from backburn.wildfire.land.landscape import Cell
from backburn.wildfire.land.quantities import SUMMER_AFTERNOON
from backburn.wildfire.land.scenario import Scenario
from backburn.wildfire.physics import free_burn
from backburn.wildfire.study import maps, observed, runs
from backburn.wildfire.study.burner import Burner
from backburn.wildfire.view import gis

FORMAT, VERSION = "backburn burn", 1
SUMMARY = "summary.json"
_OF_A_BURN = {
    "arrival": ("arrival time", "minutes"),
    "flame_length": ("flame length", "m"),
    "spread_rate": ("spread rate", "m/min"),
    "intensity": ("fireline intensity", "kW/m"),
    "crowned": ("crown fire", "1 in the crowns, 0 on the surface"),
}

Progress = Callable[[float, str], None]


@dataclass(frozen=True, kw_only=True)
class Options:
    out: Path
    seed: int = 0
    without: tuple[str, ...] = ()
    runs: int | None = None
    starts_in: Path | None = None
    has_start: bool = False  # so runs do not draw one
    workers: int | None = None
    ray: str | None = None
    observed: Path | None = None
    calibrate: bool = False

    def __post_init__(self) -> None:
        whole("--seed", self.seed, 0, 2**63)
        for name in self.without:
            one_of("--without", name, free_burn.ALL_PHYSICS)
        if self.runs is not None:
            whole("--runs", self.runs, 1, runs.MAX_RUNS)
            if self.observed is not None:
                raise InputError("--observed: it scores one burn, so leave out --runs")
        for name, owner in (
            ("calibrate", "observed"),
            *((n, "runs") for n in ("starts_in", "workers", "ray")),
        ):
            if getattr(self, name) and getattr(self, owner) is None:
                raise InputError(
                    f"--{name.replace('_', '-')}: it applies to --{owner}; give that too"
                )


def study(read: Callable[[], Scenario], options: Options, progress: Progress) -> dict[str, Any]:
    """Write the files in `options.out`, and return the summary."""
    require_writable(options.out / SUMMARY)
    with noting() as notes:
        work = _Study(read(), options, progress)
        facts = (
            work.many() if options.runs else work.scored() if options.observed else work.single()
        )
    summary = {"format": FORMAT, "version": VERSION, "backburn": __version__, "seed": options.seed}
    path = work.file(SUMMARY)
    summary |= {"without": options.without, **facts, "notes": notes, "files": work.files}
    write_text(path, json.dumps(summary, indent=2, allow_nan=False) + "\n")
    return summary


class _Study:
    def __init__(self, scenario: Scenario, options: Options, progress: Progress) -> None:
        if scenario.weather is None:
            raise InputError("--weather: a burn needs it, or a --scenario that has some")
        self.scenario, self.land, self.sky = scenario, scenario.landscape, scenario.weather
        self.options, self.progress = options, progress
        self.houses = [structure.cell for structure in scenario.structures or ()]
        self.name = scenario.name
        self.files: dict[str, str] = {}

    def file(self, name: str) -> Path:
        self.files[Path(name).stem] = str(path := self.options.out / name)
        return path

    @contextmanager
    def _table(self, name: str) -> Iterator[Any]:
        with (
            atomic_path(self.file(name)) as path,
            path.open("w", newline="", encoding="utf-8") as file,
        ):
            yield csv.writer(file)

    def single(self) -> dict[str, Any]:
        if (ignitions := self.scenario.ignitions) is None:
            raise InputError("--ignition: give ROW,COL or a file; or give --runs, to draw them")
        minutes = self._minutes()
        return self._one_burn(self._burner(ignitions, minutes), ignitions, 0.0, minutes)

    def many(self) -> dict[str, Any]:
        options, land, minutes, count = (
            self.options,
            self.land,
            self._minutes(),
            self.options.runs or 0,
        )
        burnable = ~np.isin(land.fuel, UNBURNABLE)
        candidates = np.flatnonzero(self._where_fires_start(burnable))
        latest = 0.0 if options.has_start else max(self.sky.minutes[-1] - minutes, 0.0)
        any_cell = divmod(int(burnable.argmax()), land.shape[1])
        plan = runs.Plan(
            self._burner((any_cell,), minutes, latest),
            minutes,
            options.seed,
            self.scenario.ignitions,
            candidates,
            burnable,
            latest,
            np.array(self.houses, int).reshape(-1, 2),
        )
        of_cells, of_structures = runs.Tally(burnable.size), runs.Tally(len(self.houses))
        with self._table("runs.csv") as table:
            table.writerow(("run", "row", "column", "start", "hectares", "structures_reached"))
            for run in runs.burn_runs(
                plan, count, of_cells, of_structures, options.workers, options.ray
            ):
                area = round(maps.hectares(land, run.cells), 4)
                table.writerow(
                    (run.number, *run.ignition, self._start(run.begin), area, run.structures)
                )
                self.progress((run.number + 1) / count, f"{run.number + 1:,} of {count:,} fires")

        chance, flames = (
            each.reshape(land.shape) for each in (of_cells.runs / count, of_cells.mean_flame())
        )
        gis.write_raster(
            self.file("burn_probability.tif"), land, chance, "burn probability", "share of runs"
        )
        gis.write_raster(
            self.file("flame_length.tif"), land, flames, "mean flame length, if it burns", "m"
        )
        if self.houses:
            self._write_exposure(of_structures, count)
        subtitle = f"{count:,} fires of {maps.clock(None, minutes)}, with no suppression"
        if (start := self._start(0)) is not None:
            subtitle += f", in the weather of {maps.period(start, latest + minutes)}"
        title = f"Burn probability: {self.name}"
        maps.write_probability(
            self.file("map.png"), title, f"{subtitle}.", [("", land, chance)], self.houses
        )
        return {
            "runs": count,
            "minutes": minutes,
            "mean_hectares": maps.hectares(land, chance.sum()),
            "greatest_probability": chance.max(),
            "structures": len(self.houses),
            "mean_structures_reached": of_structures.runs.sum() / count,
        }

    def scored(self) -> dict[str, Any]:
        intervals, seed = self._intervals(), self.options.seed
        begin, end = intervals[0].begin, intervals[-1].end
        fire = self.scenario.ignitions or intervals[0].fire
        begin *= self.scenario.ignitions is None
        burner = self._burner(fire, end - begin, intervals[-1].begin, end)
        last = {f"observed at {maps.clock(self._start(0), end)}": intervals[-1].after}
        facts = self._one_burn(burner, fire, begin, end - begin, last)

        trials = [observed.attempt(burner, interval, seed) for interval in intervals]
        facts["intervals"] = rows = [self._row(trial) for trial in trials]
        facts["new_growth"] = float(np.mean([trial.new_growth for trial in trials]))
        self._draw("observed.png", "untuned", trials)
        if self.options.calibrate:
            fitted, tuned = [], []
            for factors in observed.calibrations(burner, intervals, seed):
                fitted.append(factors)
                self.progress(
                    len(fitted) / len(intervals),
                    f"fitted {len(fitted)} of {len(intervals)} intervals",
                )
            for row, interval, factors in zip(rows[1:], intervals[1:], fitted, strict=False):
                tuned.append(observed.attempt(burner, interval, seed, factors))
                row["calibrated"] = {
                    "new_growth": tuned[-1].new_growth,
                    "whole": tuned[-1].whole,
                    **factors._asdict(),
                }
            facts["calibrated"] = {
                "new_growth": float(np.mean([trial.new_growth for trial in tuned])),
                "untuned_new_growth": float(np.mean([trial.new_growth for trial in trials[1:]])),
                "factors": fitted[-1]._asdict(),
            }
            self._draw("calibrated.png", "each fitted to the intervals before it", tuned)
        return facts

    def _minutes(self) -> int:
        if self.scenario.minutes is None:
            raise InputError("--minutes: say how long the fire burns")
        return self.scenario.minutes

    def _start(self, begin: float) -> datetime | None:
        is_undated = self.sky._is_steady and self.sky.start == SUMMER_AFTERNOON
        return None if is_undated else self.sky.start + timedelta(minutes=begin)

    def _burner(
        self,
        ignitions: tuple[Cell, ...],
        longest: float,
        latest: float = 0.0,
        end: float | None = None,
    ) -> Burner:
        sky, end = self.sky, latest + longest if end is None else end
        if not sky._is_steady and sky.minutes[-1] < end:
            warn(
                f"{sky.files[0] if sky.files else 'weather'}: the weather ends at minute "
                f"{sky.minutes[-1]:.0f} of {end:.0f}; its last reading holds from there"
            )
        return Burner(self.land, sky, ignitions, longest, latest, self.options.without)

    def _one_burn(
        self,
        burner: Burner,
        ignitions: tuple[Cell, ...],
        begin: float,
        minutes: float,
        seen: dict[str, np.ndarray] | None = None,
    ) -> dict[str, Any]:
        burner.burn(ignitions, minutes, begin=begin, seed=self.options.seed)
        land, fire, start = self.land, free_burn.burn_of(burner.memory), self._start(begin)
        burned = np.isfinite(fire.arrival)
        if not burned.any():
            warn("the fuel is too wet to catch")
        if burner.memory.own["fire"]["edge_cells"][0]:
            warn("the fire reaches the edge of the map, so its area is too small")
        for field, (name, unit) in _OF_A_BURN.items():
            known = burned if field == "arrival" else fire.spread_rate > 0
            file = self.file("crown_fire.tif" if field == "crowned" else f"{field}.tif")
            gis.write_raster(file, land, np.where(known, getattr(fire, field), np.nan), name, unit)
        gis.write_perimeters(
            self.file("perimeters.geojson"), land, fire.arrival, maps.isochrones(minutes)
        )
        title = f"Fire's arrival: {self.name}"
        maps.write_progress(
            self.file("map.png"), title, land, fire.arrival, start, minutes, self.houses, seen
        )
        return {
            "start": start and start.isoformat(),
            "minutes": minutes,
            "hectares": maps.hectares(land, burned.sum()),
            "crowned_hectares": maps.hectares(land, fire.crowned.sum()),
            "longest_flame": float(fire.flame_length.max()),
        }

    def _where_fires_start(self, burnable: np.ndarray) -> np.ndarray:
        path, cells = self.options.starts_in, np.ones(burnable.shape, bool)
        if path is not None:
            if self.scenario.ignitions is not None:
                raise InputError("--starts-in: the ignitions are given too; keep one of them")
            cells = covered(self.land, read_shapes(path, self.land, "ignitions", []))
        if not (cells & burnable).any():
            raise InputError(f"{path or self.name}: no cell of it can burn")
        return cells

    def _write_exposure(self, tally: runs.Tally, count: int) -> None:
        with self._table("structures.csv") as table:
            table.writerow(("name", "row", "column", "value", "probability", "flame_length_m"))
            for each, reached, flame in zip(
                self.scenario.structures or (), tally.runs, tally.mean_flame(), strict=True
            ):
                name = never_a_formula(each.name)
                table.writerow(
                    (
                        name,
                        *each.cell,
                        each.value,
                        reached / count,
                        "" if math.isnan(flame) else f"{flame:.2f}",
                    )
                )

    def _intervals(self) -> list[observed.Interval]:
        path, ignitions = self.options.observed or Path(), self.scenario.ignitions
        timed = read_perimeters(path, self.land)
        if self._start(0) is None and isinstance(first := timed[0][0], datetime):
            if ignitions is not None:
                raise InputError(
                    f"{path}: steady weather has no start to time it by; leave out the ignition"
                )
            shift = observed.minutes_since(self.sky.start, first, self.land, path)
            self.sky = replace(self.sky, start=self.sky.start + timedelta(minutes=shift))
        perimeters = [
            (observed.minutes_since(self.sky.start, when, self.land, path), cells)
            for when, cells in timed
        ]
        if not (perimeters := [each for each in perimeters if each[0] >= 0]):
            raise InputError(
                f"{path}: its perimeters are all from before the start, {self.sky.start}"
            )
        if len(perimeters) < len(timed):
            warn(
                f"{path}: left out {len(timed) - len(perimeters)} perimeters from before the start"
            )
        end = (perimeters[0][0] if ignitions is None else 0) + (self.scenario.minutes or math.inf)
        intervals = [
            i for i in observed.intervals_of(self.land, perimeters, ignitions) if i.end <= end
        ]
        if len(intervals) < (least := 1 + self.options.calibrate):
            raise InputError(
                f"{path}: it needs {least + 1} perimeters in the burn, or {least} and an ignition"
            )
        if not (ignitions or intervals[0].fire):
            raise InputError(f"{path}: the edge of its first perimeter has no fuel that can burn")
        if not self.sky._is_steady and intervals[0].begin > self.sky.minutes[-1]:
            raise InputError(
                f"{path}: its perimeters are all after the weather of {self.sky.start}"
            )
        return intervals

    def _span(self, interval: observed.Interval) -> str:
        return " to ".join(maps.clock(self._start(0), minute) for minute in interval[:2])

    def _row(self, trial: observed.Trial) -> dict[str, Any]:
        begin, end, _, before, after = trial.interval
        return {
            "span": self._span(trial.interval),
            "begin": begin,
            "end": end,
            "observed_hectares": maps.hectares(self.land, (after & ~before).sum()),
            "simulated_hectares": maps.hectares(self.land, (trial.burned & ~before).sum()),
            "new_growth": trial.new_growth,
            "whole": trial.whole,
            "standing_still": trial.standing_still,
        }

    def _draw(self, name: str, how: str, trials: list[observed.Trial]) -> None:
        panels = [(f"{self._span(t.interval)}: new growth {t.new_growth:.2f}", t) for t in trials]
        begin, end = trials[0].interval.begin, trials[-1].interval.end
        subtitle = f"{maps.period(self._start(begin), end - begin)}. Each starts as observed."
        across = 2 if len(trials) in (2, 4) else 3
        maps.write_agreement(
            self.file(name), f"{self.name}, {how}", subtitle, self.land, panels, across
        )
