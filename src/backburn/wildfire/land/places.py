"""Places on a landscape, from the ways in which users give them."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from backburn.kit.core.arguments import whole
from backburn.kit.errors import InputError, did_you_mean, quote
from backburn.wildfire.land.fuels import NO_DATA, UNBURNABLE, WATER
from backburn.wildfire.land.grid import LONGITUDE_LATITUDE, Grid, project
from backburn.wildfire.land.landscape import Cell, Landscape

PLACE_KEYS = ("cell", "longitude", "latitude")
_NEARBY_CELLS = 50

Item = TypeVar("Item")


class Ignitions(tuple[Cell, ...]):
    """The cells that are alight, of a fire that has also burned others."""

    burned: np.ndarray  # rows of (row, column)

    @classmethod
    def behind(cls, cells: Iterable[Cell], burned: np.ndarray) -> "Ignitions":
        ignitions = cls(cells)
        ignitions.burned = burned
        return ignitions


def burned_behind(ignitions: object) -> np.ndarray:
    return getattr(ignitions, "burned", np.zeros((0, 2), int))


def fire_within(land: Landscape, inside: np.ndarray, cold: np.ndarray | bool = False) -> Ignitions:
    """A perimeter as a fire: burned within, and alight at its edge, but for where that is cold."""
    burns = ~np.isin(land.fuel, UNBURNABLE)
    alight = inside & burns & widened(~inside) & ~np.asarray(cold)
    cells = map(tuple, np.argwhere(alight).tolist())
    return Ignitions.behind(cells, np.argwhere(inside & burns & ~alight))  # type: ignore[arg-type]


def widened(cells: np.ndarray) -> np.ndarray:
    """A mask with the eight neighbours of each of its cells."""
    padded = np.pad(cells, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    return rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]


def each(field: str, given: object, check: Callable[[Any], Item], limit: int) -> tuple[Item, ...]:
    """Check every item of a list, or a lone place. An error says which one is wrong."""
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"{field}: needs a list such as [(row, column)], not {quote(given)}")
    items = [given] if isinstance(given, Mapping) else list(given)
    if len(items) == 2 and all(isinstance(item, Real) for item in items):
        items = [items]
    if len(items) > limit:
        raise InputError(f"{field}: {len(items):,} is past the limit of {limit:,}")
    checked = []
    for number, item in enumerate(items, 1):
        try:
            checked.append(check(item))
        except InputError as error:
            where = f"{field}, item {number}" if len(items) > 1 else field
            raise InputError(f"{where}: {error}") from None
    return tuple(checked)


def find_cell(land: Landscape, place: Any, other_keys: tuple[str, ...] = ()) -> Cell:
    """The cell of a (row, column), or of a mapping with a cell or a longitude and latitude."""
    if isinstance(place, Mapping):
        for key in place:
            if key not in (known := PLACE_KEYS + other_keys):
                raise InputError(f"unknown key {quote(key)}; {did_you_mean(key, known)}")
        keys = set(place) - set(other_keys)
        if keys == {"longitude", "latitude"}:
            return land.cell_at(place["longitude"], place["latitude"])
        if keys != {"cell"}:
            raise InputError("needs either a cell, or a longitude and a latitude")
        place = place["cell"]
    try:
        row, column = (whole("cell", number) for number in place)
    except (TypeError, ValueError):
        raise InputError(
            f"{quote(place)} is not two whole numbers, row and column; "
            "degrees go under the keys longitude and latitude"
        ) from None
    rows, columns = land.shape
    if not (0 <= row < rows and 0 <= column < columns):
        raise InputError(
            f"cell {quote((row, column))} is off the map, "
            f"which has rows 0 to {rows - 1} and columns 0 to {columns - 1}"
        )
    return row, column


def ignition_cell(land: Landscape, place: object) -> Cell:
    cell = find_cell(land, place)
    if (code := int(land.fuel[cell])) in UNBURNABLE:
        ground = {NO_DATA: "has no data", WATER: "is water"}.get(code, f"has fuel code {code}")
        raise InputError(f"cell {cell} {ground} and cannot burn{_nearest(land, cell, UNBURNABLE)}")
    return cell


def base_cell(land: Landscape, place: object) -> Cell:
    cell = find_cell(land, place)
    if land.fuel[cell] == WATER:
        raise InputError(f"cell {cell} is water{_nearest(land, cell, (WATER, NO_DATA))}")
    return cell


def centre_in_degrees(land: Landscape) -> np.ndarray:
    """The longitude and latitude of the map's centre; NaN if it has no projection."""
    if land.crs is None:
        return np.full(2, np.nan)
    x, y = Grid(land.shape, land.transform).centre
    return project(land.crs, LONGITUDE_LATITUDE, [x], [y])[:, 0]


def cells_at(land: Landscape, longitudes: np.ndarray, latitudes: np.ndarray) -> list[Cell | None]:
    """`Landscape.cell_at` for many points at once, with None for those off the map."""
    columns, rows = land._grid().positions(longitudes, latitudes)
    return [
        (int(row), int(column))
        if 0 <= row < land.shape[0] and 0 <= column < land.shape[1]
        else None
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
    ]


def _nearest(land: Landscape, cell: Cell, unfit: tuple[int, ...]) -> str:
    """The end of an error message: the closest cell whose fuel is none of `unfit`."""
    top, left = (max(index - _NEARBY_CELLS, 0) for index in cell)
    window = land.fuel[top : cell[0] + _NEARBY_CELLS + 1, left : cell[1] + _NEARBY_CELLS + 1]
    fit = np.argwhere(~np.isin(window, unfit)) + np.array([top, left])
    if not len(fit):
        return ""
    row, column = fit[np.argmin(((fit - cell) ** 2).sum(axis=1))]
    return f"; the nearest that will do is ({row}, {column})"
