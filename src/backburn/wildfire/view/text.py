"""The incident as plain text, for a terminal or a log."""

from collections.abc import Iterable
from string import ascii_uppercase

import numpy as np

from backburn.wildfire.land import fuels
from backburn.wildfire.land.scenario import STANDARD_CLASSES
from backburn.wildfire.task.snapshot import STRUCTURE_STATES, Snapshot
from backburn.wildfire.view import captions

MOST_ACROSS = 40  # characters of the map, which with a space after each fill 80 columns

_COVERS = np.array([".", ",", "^", "_"])
_STRUCTURES = dict(zip(STRUCTURE_STATES, "S!x", strict=True))
_STANDARD_LETTERS = "CEHTDJ"
_LEGEND = (
    ". grass  , brush  ^ timber  _ bare  ~ lake  = road  * burning  # burned",
    "+ line  w water  r retardant  B base  S structure  ! alight  x lost",
)


def letters(classes: Iterable[str]) -> dict[str, str]:
    """A class that a task adds takes the first letter of its name that is free."""
    marks = dict(zip(STANDARD_CLASSES, _STANDARD_LETTERS, strict=True))
    for kind in classes:
        free = set(ascii_uppercase) - {"B", "S", *marks.values()}
        marks.setdefault(kind, next(c for c in kind.upper() + ascii_uppercase if c in free))
    return marks


def meanings(classes: Iterable[str]) -> dict[str, str]:
    """Of each mark on the map."""
    of_ground = {entry[0]: entry[2:] for line in _LEGEND for entry in line.split("  ")}
    return of_ground | {letter: kind for kind, letter in letters(classes).items()}


def as_text(scene: Snapshot) -> str:
    rows, columns = scene.window
    fleet = [(kind, captions.fleet(scene, kind)) for kind in scene.classes]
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
        "  ".join(f"{letter} {kind}" for kind, letter in letters(scene.classes).items()),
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
    marks = letters(scene.classes)
    alight_last = sorted(scene.structures, key=lambda structure: structure.state == "alight")
    for character, cell in (
        *((marks[unit.kind], unit.cell) for unit in scene.units),
        *((_STRUCTURES[structure.state], structure.cell) for structure in alight_last),
        *(("B", base) for base in scene.bases),
    ):
        if position := scene.position(cell):
            grid[int(position[0]), int(position[1])] = character
    return grid
