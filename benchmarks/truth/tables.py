"""Each study in full: it draws its picture, and returns its table with the headings first."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from backburn.wildfire import Landscape
from benchmarks.pages import Table
from benchmarks.truth import crown, ellipse, flammap, halving, landscapes, patches, plots
from benchmarks.truth.patches import Pair


def of_ellipses() -> Table:
    skies: dict[str, dict] = {
        "steady": {},
        "the same as readings": {"as_readings": True},
        "steady, airflow on": {"airflow": True},
    }
    table: Table = [("weather", "fires", "least IoU", "mean IoU", "error of the head's run")]
    sweeps = {}
    for name, options in skies.items():
        by_ratio = {
            ratio: [ellipse.steady_wind(ratio, way, **options) for way in ellipse.DIRECTIONS]
            for ratio in ellipse.RATIOS
        }
        fires = [fire for sweep in by_ratio.values() for fire in sweep]
        ious, heads = [fire.iou for fire in fires], [fire.head_error for fire in fires]
        overlap = f"{min(ious):.3f}", f"{np.mean(ious):.3f}"
        table.append((name, str(len(fires)), *overlap, _span(heads)))
        sweeps[name] = by_ratio
    plots.by_direction(sweeps)
    return table


def of_turning_winds() -> Table:
    table: Table = [("length to breadth", "turn", "least IoU", "error of area")]
    panels = {}
    for ratio in (2.0, 4.0):
        for turn in (45.0, 90.0, 180.0):
            fires = [
                ellipse.turning_wind(ratio, wind_from, turn, fuel=fuel)
                for fuel in (ellipse.GRASS, ellipse.LITTER)
                for wind_from in (250.0, 15.0)
            ]
            worst = min(fires, key=lambda fire: fire.iou)
            areas = _span([fire.area_error for fire in fires])
            table.append((f"{ratio:g}", f"{turn:g}°", f"{worst.iou:.3f}", areas))
            panels[f"ratio {ratio:g}, turn {turn:g}°"] = worst.burned, worst.exact
    plots.overlaps("turning", panels, "the exact fire", columns=3)
    return table


def of_halving(shared: Path) -> Table:
    table: Table = [("ground", "weather", "area (ha)", "half the cell", "half the tick")]
    real = {name: halving.on_real_land(shared, name) for name in landscapes.HOURS}
    for ground, by_sky in ({"uniform grass": halving.on_grass()} | real).items():
        for sky, fire in by_sky.items():
            changes = fire.change_with_half_cell(), fire.change_with_half_tick()
            table.append((ground, sky, f"{fire.hectares():,.0f}", *map(_percent, changes)))
    return table


def of_patches() -> Table:
    table: Table = [("ground", "patch (cells)", "least Sørensen", "error of area", "of time")]
    panels = {}
    for patch in (1, 4):
        for name, mix in patches.MIXES.items():
            pairs = [patches.compare(mix, patch, seed, as_readings=seed > 1) for seed in range(4)]
            worst = min(pairs, key=lambda pair: pair.sorensen)
            errors = _span([p.area_ratio - 1 for p in pairs]), _span([p.lateness for p in pairs])
            table.append((name, str(patch), f"{worst.sorensen:.3f}", *errors))
            panels[f"{name}, patch {patch}"] = _burned(worst)
    plots.overlaps("patches", panels, "the search", columns=3)
    return table


def of_flammap(shared: Path) -> Table:
    ours, theirs = flammap.by_backburn(shared), flammap.by_flammap(shared)
    plots.beside_flammap(ours, theirs)
    cover = Landscape.read(shared / "landscapes/worcester").canopy_cover
    assert cover is not None
    headings = ("FlamMap's type", "cells", "same type", "rate within 0.3%", "rate", "flame length")
    table: Table = [headings]
    for name, cells in (
        ("surface", (theirs.rate > 0) & ~theirs.crowning),
        ("crown, cover above 40%", theirs.crowning & (cover > 0.4)),
        ("crown, less cover", theirs.crowning & (cover <= 0.4)),
    ):
        rate = ours.rate[cells] / theirs.rate[cells] - 1
        flame = ours.flame_length[cells] / theirs.flame_length[cells] - 1
        counts = cells, (ours.crowning == theirs.crowning)[cells], abs(rate) <= 0.003
        table.append((name, *(f"{c.sum():,}" for c in counts), _span(rate, 2), _span(flame, 2)))
    return table


def of_crown_fire(cache: Path) -> Table:
    table: Table = [("stand", "crown base (m)", "wind (m/s)", "Sørensen (area)")]
    for name, (base_height, _, wind, _) in crown.STANDS.items():
        burn = crown.burn(name)
        pair = Pair(burn.by_backburn(), burn.by_peer(cache))
        table.append((name, f"{base_height:g}", f"{wind:g}", _agreement(pair)))
    return table


def of_crowning(shared: Path, cache: Path) -> Table:
    """The fires that differ with `full_crown_rate`, in pyretechnics' shelter."""
    burns = {name: crown.burn(name) for name in crown.STANDS}
    for name in landscapes.HOURS:
        for burn in landscapes.burns(shared, name):
            wind = f"{burn.sky.wind[0]:g} m/s from {burn.sky.wind_from[0]:g}°"
            burns[f"{name}, {wind}"] = replace(burn, peer_shelter=True)
    table: Table = [("fire", "without", "with `full_crown_rate`")]
    for name, burn in burns.items():
        limited, full = burn.by_backburn(), replace(burn, full_crown_rate=True).by_backburn()
        if np.isfinite(full).sum() > 1.01 * np.isfinite(limited).sum():
            peer = burn.by_peer(cache)
            table.append((name, _agreement(Pair(limited, peer)), _agreement(Pair(full, peer))))
    return table


def of_landscapes(shared: Path, cache: Path) -> Table:
    rows: Table = []
    panels = {}
    for name in landscapes.HOURS:
        for burn in landscapes.burns(shared, name):
            pairs = landscapes.comparisons(burn, cache)
            first = pairs["as they are"]
            assert first is not None
            wind = f"{burn.sky.wind[0]:g} m/s from {burn.sky.wind_from[0]:g}°"
            size = f"{burn.minutes / 60:g}", f"{np.isfinite(first.ours).sum():,}"
            rows.append((name, wind, *size, *map(_agreement, pairs.values())))
            panels[f"{name}\n{wind}: {first.sorensen:.2f}"] = _burned(first)
    plots.overlaps("landscapes", panels, "pyretechnics", columns=len(landscapes.FIRES))
    return [("landscape", "wind", "hours", "cells", *pairs), *rows]


def _burned(pair: Pair) -> plots.Overlap:
    return np.isfinite(pair.ours), np.isfinite(pair.other)


def _agreement(pair: Pair | None) -> str:
    return "" if pair is None else f"{pair.sorensen:.2f} ({pair.area_ratio:.2f}×)"


def _percent(fraction: float, digits: int = 1) -> str:
    return f"{fraction:+z.{digits}%}".replace("-", "−")


def _span(fractions: list[float] | np.ndarray, digits: int = 1) -> str:
    return f"{_percent(min(fractions), digits)} to {_percent(max(fractions), digits)}"
