"""The observation's map: uint8 planes of 36 × 36 pixels.

It is kept between steps and repainted only where something changed. On a large landscape it is a
window that follows the fire and zooms out with it; a pixel then shows the most that its cells hold.
"""

import math

import numpy as np

from backburn.wildfire.fleet.state import OPERATE, RETURN, TRAVEL
from backburn.wildfire.kernel.bulk import erase, prefetch, stream
from backburn.wildfire.kernel.compiler import compiled, inlined
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import INSIDE, LAKE, ROAD, cell_near, locate
from backburn.wildfire.physics import rothermel
from backburn.wildfire.physics.moisture import dead_moisture
from backburn.wildfire.physics.state import ALIGHT, BARE, BURNED, INTACT, LINE, THREATENED
from backburn.wildfire.task.state import MAP_SIZE

PLANE_NAMES = (
    *("fuel_speed", "fuel_load", "elevation", "access", "moisture", "structures"),
    *("front", "burned", "suppression", "units"),
)
PIXELS = MAP_SIZE * MAP_SIZE
(
    _FUEL_SPEED,
    _FUEL_LOAD,
    _ELEVATION,
    _ACCESS,
    _MOISTURE,
    _STRUCTURES,
    _FRONT,
    _BURNED,
    _SUPPRESSION,
    _UNITS,
) = range(0, len(PLANE_NAMES) * PIXELS, PIXELS)

SMALLEST_VIEW = 2000.0  # m across the window on a large landscape; our assumption

_ALL_PIXELS = len(PLANE_NAMES) * PIXELS
_MARGIN = 4  # pixels kept between the fire and the window's edge
_MOISTURE_REFRESHES = 3
_TREATED_SHADE = 180
_CLASS_SHADES, _AT_BASE_SHADE = 240.5, 16


def bed_shades(beds: np.ndarray) -> np.ndarray:
    """For each fuel, the shades of its spread rate in a dry breeze and of its load."""
    shades = np.zeros((len(beds), 2), np.uint8)
    for shade, bed in zip(shades, beds, strict=True):
        if bed.cover != BARE:
            rate = rothermel.calm_fire(bed, 0.05, 0.06, 0.07)[0]
            rate *= 1.0 + rothermel.wind_factor(bed, 2.0)
            shade[:] = np.clip([60.0 * math.log1p(rate), 100.0 * math.sqrt(bed.load)], 1, 255)
    return shades


@compiled
def follow_fire(world: World) -> bool:
    """Move the window if the fire is near its edge. Returns whether it moved."""
    view, site, extent = world.window, world.site, world.fire.extent
    if max(site.rows, site.columns) <= MAP_SIZE or extent.top > extent.bottom:
        moved, view.zoom = view.zoom == 0, 1
        return moved
    span, margin = MAP_SIZE * view.zoom, _MARGIN * view.zoom
    if (
        view.zoom > 0
        and max(extent.top - margin, 0) >= view.top
        and max(extent.left - margin, 0) >= view.left
        and min(extent.bottom + margin, site.rows - 1) < view.top + span
        and min(extent.right + margin, site.columns - 1) < view.left + span
    ):
        return False
    size = max(extent.bottom - extent.top, extent.right - extent.left) + 1
    zoom = max(
        size // (MAP_SIZE - 3 * _MARGIN) + 1, int(SMALLEST_VIEW / site.cell_size) // MAP_SIZE + 1
    )
    view.zoom = min(zoom, (max(site.rows, site.columns) - 1) // MAP_SIZE + 1)
    span = MAP_SIZE * view.zoom
    view.top = max(min((extent.top + extent.bottom + 1 - span) // 2, site.rows - span), 0)
    view.left = max(min((extent.left + extent.right + 1 - span) // 2, site.columns - span), 0)
    return True


@inlined
def _pixel_of(world: World, index: int) -> int:
    """-1 outside the window."""
    view = world.window
    column, row = locate(world, index)
    scale = 1.0 / view.zoom
    x, y = (column - view.left + 0.5) * scale, (row - view.top + 0.5) * scale
    return int(y) * MAP_SIZE + int(x) if 0.0 <= x < MAP_SIZE and 0.0 <= y < MAP_SIZE else -1


@compiled
def _shade(value: float) -> int:
    return min(max(int(value), 1), 255)


@compiled
def _paint_land(world: World, only_moisture: bool) -> None:
    """Each pixel takes the cell at its middle, but shows a road wherever one crosses it."""
    planes, view, site = world.planes, world.window, world.site
    rows = min((site.rows - view.top - 1) // view.zoom + 1, MAP_SIZE)
    columns = min((site.columns - view.left - 1) // view.zoom + 1, MAP_SIZE)
    span = 0.5 * view.zoom
    level = world.ground[
        cell_near(world, view.left + columns * span, view.top + rows * span)
    ].elevation
    per_metre = 30.0 / (view.zoom * site.cell_size)
    for y in range(rows):
        row = min(view.top + y * view.zoom + view.zoom // 2, site.rows - 1)
        for x in range(columns):
            column = min(view.left + x * view.zoom + view.zoom // 2, site.columns - 1)
            index = (row + 1) * site.stride + column + 1
            ground, pixel = world.ground[index], y * MAP_SIZE + x
            if not ground.flags & INSIDE:
                continue
            planes[_MOISTURE + pixel] = _shade(1000.0 * dead_moisture(world, index)[0])
            if only_moisture:
                continue
            planes[_FUEL_SPEED + pixel] = world.bed_shades[2 * ground.bed]
            planes[_FUEL_LOAD + pixel] = world.bed_shades[2 * ground.bed + 1]
            planes[_ELEVATION + pixel] = _shade(128.0 + per_metre * (ground.elevation - level))
            road = ground.flags & ROAD or ground.cells_to_road <= view.zoom // 2
            planes[_ACCESS + pixel] = 255 if road else 64 if ground.flags & LAKE else 160


@compiled
def _paint_fire(world: World, x: int, y: int) -> None:
    planes, view, site, now = world.planes, world.window, world.site, world.fire.now
    front, treated = -1.0, 0.0
    burned = line = structure = 0
    top, left = view.top + y * view.zoom, view.left + x * view.zoom
    for row in range(top, min(top + view.zoom, site.rows)):
        for column in range(left, min(left + view.zoom, site.columns)):
            cell = world.cells[(row + 1) * site.stride + column + 1]
            if cell.state == BURNED:
                burned = max(burned, 255 if cell.burns_until > now else 128)
            elif cell.state == THREATENED:
                front = max(front, cell.intensity)
            elif cell.state == LINE:
                line = 255
            treated = max(treated, cell.wet_until - now, cell.retardant_until - now)
            if cell.structure:
                house = world.structures[cell.structure - 1]
                if house.state == INTACT:
                    structure = max(structure, min(64 + int(48.0 * house.value), 192))
                elif house.state == ALIGHT:
                    structure = 255
    pixel = y * MAP_SIZE + x
    planes[_STRUCTURES + pixel] = structure
    planes[_FRONT + pixel] = _shade(32.0 + 2.5 * math.sqrt(front)) if front >= 0.0 else 0
    planes[_BURNED + pixel] = burned
    planes[_SUPPRESSION + pixel] = max(line, min(math.ceil(0.6 * treated), _TREATED_SHADE))


@compiled
def _paint_cell(world: World, index: int) -> None:
    pixel = _pixel_of(world, index)
    if pixel >= 0:
        _paint_fire(world, pixel % MAP_SIZE, pixel // MAP_SIZE)


@compiled
def _paint_touched(world: World, only_treated: bool) -> None:
    view, box = world.window, world.fire.touched
    top = max((box.top - 1 - view.top) // view.zoom, 0)
    bottom = min((box.bottom + 1 - view.top) // view.zoom + 1, MAP_SIZE)
    left = max((box.left - 1 - view.left) // view.zoom, 0)
    right = min((box.right + 1 - view.left) // view.zoom + 1, MAP_SIZE)
    for y in range(top, bottom):
        for x in range(left, right):
            if (
                not only_treated
                or 0 < world.planes[_SUPPRESSION + y * MAP_SIZE + x] <= _TREATED_SHADE
            ):
                _paint_fire(world, x, y)


@compiled
def _paint_units(world: World) -> None:
    """Of six classes, each is 40 above the last, 15 more at work and 5 less on its way."""
    planes, step = world.planes, int(_CLASS_SHADES / len(world.resources))
    for pixel in world.unit_pixels:
        planes[_UNITS + pixel] = 0
    for number in range(len(world.units)):
        unit = world.units[number]
        pixel = _pixel_of(world, unit.cell)
        if pixel >= 0 and unit.phase <= RETURN:
            shade = step * (unit.kind + 1) + (
                3 * step >> 3 if unit.phase == OPERATE else -(step >> 3)
            )
            shade = shade if TRAVEL <= unit.phase <= RETURN else _AT_BASE_SHADE
            planes[_UNITS + pixel] = max(planes[_UNITS + pixel], shade)
            world.unit_pixels[number] = pixel


@compiled
def paint(world: World, moved: bool, refreshed: bool) -> None:
    fire = world.fire
    if moved:
        erase(world.planes, 0, _ALL_PIXELS)
        for number in range(fire.structure_count):
            _paint_cell(world, world.structures[number].cell)
    if moved or (refreshed and fire.refreshes % _MOISTURE_REFRESHES == 0):
        _paint_land(world, not moved)
    overflowed = fire.changed_count > len(world.changed)
    if moved or refreshed or overflowed:
        _paint_touched(world, not (moved or overflowed))
    for position in range(fire.front_count if refreshed else 0):
        _paint_cell(world, world.front[position])
    for position in range(min(fire.changed_count, len(world.changed))):
        _paint_cell(world, world.changed[position])
    _paint_units(world)


@compiled
def deliver(world: World, address: int) -> None:
    """Copy the task's planes out. The rows that pad a small landscape need not be read."""
    painted = (min(world.site.rows, MAP_SIZE) * MAP_SIZE + 15) // 16 * 16
    for number in range(len(world.shown_planes)):
        plane = world.shown_planes[number] * PIXELS
        following = plane + _ALL_PIXELS  # the next world's, which it will paint and copy
        prefetch(world.planes, following, following + painted)
        stream(address + number * PIXELS, world.planes, plane, painted, PIXELS)
