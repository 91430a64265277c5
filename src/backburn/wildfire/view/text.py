"""The incident as plain text, for a terminal or a log."""

import numpy as np

from backburn.wildfire.land import fuels
from backburn.wildfire.land.scenario import RESOURCE_NAMES
from backburn.wildfire.task.snapshot import STRUCTURE_STATES, Snapshot
from backburn.wildfire.view import captions

MOST_ACROSS = 40  # characters of the map, which with a space after each fill 80 columns

_COVERS = np.array([".", ",", "^", "_"])
_STRUCTURES = dict(zip(STRUCTURE_STATES, "S!x", strict=True))
_UNITS = dict(zip(RESOURCE_NAMES, "CEHTDJ", strict=True))
_LEGEND = (
    ". grass  , brush  ^ timber  _ bare  ~ lake  = road  * burning  # burned",
    "+ line  w water  r retardant  B base  S structure  ! alight  x lost",
    "  ".join(f"{letter} {kind}" for kind, letter in _UNITS.items()),
)
MEANINGS = {entry[0]: entry[2:] for line in _LEGEND for entry in line.split("  ")}


def as_text(scene: Snapshot) -> str:
    rows, columns = scene.window
    fleet = [(kind, captions.fleet(scene, kind)) for kind in RESOURCE_NAMES]
    lines = [
        f"{captions.clock(scene)}, minute {scene.minute} of {scene.limit}: "
        f"{captions.status(scene)}",
        f"Wind {captions.wind(scene)}, {captions.air(scene)}",
        f"Burned {captions.hectares(scene.area_burned)}, "
        f"structures lost {captions.structures_lost(scene)}, cost ${scene.cost:,.0f}",
        f"Rows {rows.start} to {rows.stop - 1}, columns {columns.start} to {columns.stop - 1}; "
        f"north is up, and a character is {scene.cell_size * rows.step:.4g} m",
        *(" ".join(row) for row in characters(scene)),
        *_LEGEND,
        *(f"{kind}: {', '.join(doing)}" for kind, doing in fleet if doing),
    ]
    return "\n".join(lines) + "\n"


def characters(scene: Snapshot) -> np.ndarray:
    """Each mark covers those before it."""
    grid = _COVERS[scene.cover]
    for character, cells in (
        (" ", scene.fuel == fuels.NO_DATA),
        ("~", scene.fuel == fuels.WATER),
        ("=", scene.roads),
        ("w", scene.wet_minutes > 0),
        ("r", scene.retardant_minutes > 0),
        ("+", scene.line),
        ("#", np.isfinite(scene.arrival)),
        ("*", scene.burning),
    ):
        grid[cells] = character
    alight_last = sorted(scene.structures, key=lambda structure: structure.state == "alight")
    for character, cell in (
        *((_UNITS[unit.kind], unit.cell) for unit in scene.units),
        *((_STRUCTURES[structure.state], structure.cell) for structure in alight_last),
        *(("B", base) for base in scene.bases),
    ):
        if position := scene.position(cell):
            grid[int(position[0]), int(position[1])] = character
    return grid
