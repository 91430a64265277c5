"""Which part of the map to show."""

import math
from collections.abc import Sequence

from backburn.wildfire.land.landscape import Cell
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.snapshot import Snapshot, Window, fire_extent, snapshot

SMALLEST_SIDE = 40  # cells; a map no larger than this is shown whole
_NEARBY = 16  # cells from a young fire within which structures and bases are kept in view
_MARGIN = 3  # cells


def framed(incidents: Incidents, world: int, most_across: int) -> Snapshot:
    """The fire and its surroundings, in layers of at most `most_across` values on a side."""
    return snapshot(incidents, world, window_on([incidents], world, most_across))


def whole_map(shape: Cell, most_across: int) -> Window:
    return _stepped(slice(0, shape[0]), slice(0, shape[1]), most_across)


def window_on(runs: Sequence[Incidents], world: int, most_across: int) -> Window:
    """One window that holds the fire of each of several runs on the same land.

    It grows and moves in jumps, so that the picture holds still and its land stays cached.
    """
    shape = runs[0].shape
    if max(shape) <= SMALLEST_SIDE:
        return whole_map(shape, most_across)
    cells = [cell for incidents in runs for cell in _cells_to_show(incidents, world)]
    rows, columns = zip(*cells, strict=True)
    needed = max(max(rows) - min(rows), max(columns) - min(columns)) + 1 + 2 * _MARGIN
    side = SMALLEST_SIDE
    while side - side // 6 < needed:
        side = side * 4 // 3
    return _stepped(_span(rows, side, shape[0]), _span(columns, side, shape[1]), most_across)


def _stepped(rows: slice, columns: slice, most_across: int) -> Window:
    step = math.ceil(max(rows.stop - rows.start, columns.stop - columns.start) / most_across)
    return slice(rows.start, rows.stop, step), slice(columns.start, columns.stop, step)


def _cells_to_show(incidents: Incidents, world: int) -> list[Cell]:
    first, last = fire_extent(incidents, world)
    places = snapshot(incidents, world, (slice(1), slice(1)))
    reach = max(_NEARBY, (last[0] - first[0]) / 2, (last[1] - first[1]) / 2)
    nearby = [
        cell
        for cell in (*places.bases, *(structure.cell for structure in places.structures))
        if all(first[axis] - reach <= cell[axis] <= last[axis] + reach for axis in (0, 1))
    ]
    at_work = [unit.cell for unit in places.units if unit.phase == "operate"]
    return [first, last, *nearby, *at_work]


def _span(wanted: tuple[int, ...], side: int, length: int) -> slice:
    jump = side // 6
    start = round((min(wanted) + max(wanted) + 1 - side) / 2 / jump) * jump
    start = max(min(start, length - side), 0)
    return slice(start, min(start + side, length))
