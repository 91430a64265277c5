"""What people have put on the map: drops, lines, structures, bases and units."""

import math
from collections import defaultdict

import numpy as np
from PIL import Image, ImageDraw

from backburn.wildfire.land.landscape import Cell
from backburn.wildfire.task.snapshot import STRUCTURE_STATES, Snapshot, UnitView
from backburn.wildfire.view import colours
from backburn.wildfire.view.canvas import Canvas, Point, blurred, tint
from backburn.wildfire.view.icons import badge, icon, stamp

_UNIT_SIZE = 28  # pixels


def add_drops(image: Image.Image, canvas: Canvas, scene: Snapshot) -> None:
    """Each fades over its last minutes."""
    for colour, minutes, fading, opacity in (
        (colours.WATER, scene.wet_minutes * (scene.retardant_minutes == 0), 30.0, 0.7),
        (colours.RETARDANT, scene.retardant_minutes, 120.0, 0.8),
    ):
        if not (treated := minutes > 0).any():
            continue
        box = canvas.box_around(treated, 8)
        swath = canvas.stroke(treated, max(0.62 * canvas.scale, 3), box)
        share = canvas.ragged(np.asarray(blurred(swath, 0.07 * canvas.scale)), box) / 255
        strength = canvas.smooth(
            np.where(treated, 0.4 + 0.6 * np.minimum(minutes / fading, 1), 0), box
        )
        strength = strength / np.maximum(canvas.smooth(treated, box), 0.05)
        spray = 1 + 0.12 * canvas.noise(2)[box[1] : box[3], box[0] : box[2]]
        tint(image, colour, opacity * share * np.clip(strength, 0.4, 1) * spray, box)


def add_lines(image: Image.Image, canvas: Canvas, scene: Snapshot) -> None:
    if scene.line.any():
        box, width = canvas.box_around(scene.line, 6), min(1.5 + 0.08 * canvas.scale, 4.0)
        image.paste(colours.LINE_EDGE, box, canvas.stroke(scene.line, width + 4, box))
        image.paste(colours.LINE, box, canvas.stroke(scene.line, width, box))


def add_places(image: Image.Image, canvas: Canvas, scene: Snapshot) -> None:
    size = int(np.clip(0.9 * canvas.scale, 14 if len(scene.structures) < 300 else 8, 24))
    for structure in sorted(scene.structures, key=lambda each: STRUCTURE_STATES.index(each.state)):
        if scene.position(structure.cell):
            stamp(image, icon(structure.state, size), pixel_of(canvas, scene, structure.cell))
    for base in filter(scene.position, scene.bases):
        stamp(image, icon("base", 26), pixel_of(canvas, scene, base))


def add_units(image: Image.Image, canvas: Canvas, scene: Snapshot) -> None:
    """Units at a base are left to the panel. Those that share a cell stand round it."""
    sharing: defaultdict[Cell, list[UnitView]] = defaultdict(list)
    for unit in scene.units:
        if unit.phase == "travel":
            _add_course(
                image, pixel_of(canvas, scene, unit.cell), pixel_of(canvas, scene, unit.target)
            )
        at_base = unit.cell in scene.bases and unit.phase in ("ready", "prepare", "return")
        if not at_base and scene.position(unit.cell):
            sharing[unit.cell].append(unit)
    size = _UNIT_SIZE if canvas.scale > 12 else _UNIT_SIZE - 6
    for cell, units in sharing.items():
        x, y = pixel_of(canvas, scene, cell)
        apart = 0.7 * size if cell in scene.bases else 0.45 * size * (len(units) > 1)
        for number, unit in enumerate(units):
            angle = math.tau * number / len(units)
            centre = x + apart * math.cos(angle), y + apart * math.sin(angle)
            stamp(image, icon(badge(scene.classes, unit.kind), size, unit.phase == "lost"), centre)


def _add_course(image: Image.Image, start: Point, end: Point) -> None:
    """Dots from a unit to where it was sent."""
    pen = ImageDraw.Draw(image, "RGBA")
    for x, y in np.linspace(end, start, int(math.dist(start, end) / 9) + 1).round().tolist():
        pen.ellipse((x - 1, y - 1, x + 1, y + 1), (*colours.WHITE, 200))


def pixel_of(canvas: Canvas, scene: Snapshot, cell: Cell) -> Point:
    """In the whole frame, where symbols may overhang the edge of a narrow map."""
    rows, columns = scene.window
    scale = canvas.scale / rows.step
    left, top = canvas.corner
    return left + (cell[1] - columns.start + 0.5) * scale, top + (
        cell[0] - rows.start + 0.5
    ) * scale


def cell_at(canvas: Canvas, scene: Snapshot, point: Point) -> Cell | None:
    """The cell under a pixel of the frame, or None off the map."""
    rows, columns = scene.window
    scale = canvas.scale / rows.step
    row = rows.start + math.floor((point[1] - canvas.corner[1]) / scale)
    column = columns.start + math.floor((point[0] - canvas.corner[0]) / scale)
    return (row, column) if scene.position((row, column)) else None
