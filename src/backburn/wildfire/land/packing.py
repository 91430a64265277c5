"""Turning a `Landscape` and a `Weather` into the kernel's records."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from backburn.kit.errors import InputError
from backburn.wildfire.land import state
from backburn.wildfire.land.fuels import (
    NO_DATA,
    UNBURNABLE,
    URBAN,
    WATER,
    FuelModel,
    standard_models,
)
from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.land.shelter import sheltered_wind, unsheltered_wind
from backburn.wildfire.land.weather import Weather

EARTH_TILT = 23.44  # degrees; Cooper (1969)
_MAX_BEDS = 256
_BYTES = np.dtype(f"V{state.GROUND.itemsize}")  # numpy copies these faster than records

Bed = FuelModel | int  # a model, or the code of ground that does not burn


def pack_site(rows: int, columns: int, cell_size: float) -> np.ndarray:
    return np.array([(rows, columns, columns + 2, 1 / (columns + 2), cell_size)], state.SITE)


def beds_of(land: Landscape) -> list[Bed]:
    """The fuels on a landscape, in the order that its ground numbers them."""
    models = {**standard_models(), **land.fuel_models}
    counts = np.bincount(_as_unsigned(land.fuel).ravel())
    codes = sorted({NO_DATA, *np.flatnonzero(counts).tolist()})
    if len(codes) > _MAX_BEDS:
        raise InputError(f"landscape: fuel: {len(codes)} fuel models, above the limit of 255")
    for code in codes:  # a landscape checks its codes, but its layers can be edited afterwards
        if code not in models and code not in UNBURNABLE:
            raise InputError(f"landscape: fuel: {np.uint16(code).view(np.int16)} is no fuel model")
    return [code if code in UNBURNABLE else models[code] for code in codes]


def _as_unsigned(fuel: np.ndarray) -> np.ndarray:
    return fuel.view(np.uint16)


def pack_ground(land: Landscape, beds: Sequence[Bed], aspect_turn: float = 0.0) -> np.ndarray:
    """The ground with its border, as a 2-D array."""
    padded = np.zeros((land.shape[0] + 2, land.shape[1] + 2), state.GROUND)
    ground = padded[1:-1, 1:-1]
    ground.view(_BYTES)[:] = _by_code(beds).view(_BYTES).take(_as_unsigned(land.fuel))
    _mark_edges_and_roads(ground["flags"], land)
    if land.slope.any():
        facing = np.radians(land.aspect + aspect_turn)
        ground["rise_x"] = _whole(-land.slope * np.sin(facing) * state.RISE_STEPS, np.int16)
        ground["rise_y"] = _whole(land.slope * np.cos(facing) * state.RISE_STEPS, np.int16)
        ground["slope_percent"] = _whole(land.slope * 100, np.uint8)
    ground["elevation"] = _whole(land.elevation, np.int16)

    cover, height = land.canopy_cover, land.canopy_height
    base, density = land.canopy_base_height, land.canopy_bulk_density
    if cover is not None and height is not None:
        sheltered = _whole(sheltered_wind(cover, height) * state.WIND_STEPS, np.uint16)
        ground["wind_reaching"] = np.minimum(ground["wind_reaching"], sheltered)
    if cover is not None:
        ground["canopy_percent"] = _whole(cover * 100, np.uint8)
    if base is not None and density is not None:
        ground["crown_base_dm"] = _whole(base * 10, np.uint8)
        ground["crown_density"] = _whole(density * 100, np.uint8)
        if height is not None:
            ground["crown_depth_m"] = _whole(height - base, np.uint8)
    return padded


def add_road_distances(padded: np.ndarray) -> None:
    """Steps to the nearest road, which guide the search for routes. Only a fleet needs them."""
    near = padded["flags"] & state.ROAD > 0
    distance = (~near).astype(np.uint8)
    for _ in range(state.FARTHEST_ROAD - 1):
        near[1:] |= near[:-1].copy()
        near[:-1] |= near[1:].copy()
        near[:, 1:] |= near[:, :-1].copy()
        near[:, :-1] |= near[:, 1:].copy()
        distance += ~near
    padded["cells_to_road"] = distance


def _whole(values: np.ndarray, dtype: type[np.integer]) -> np.ndarray:
    rounded = np.rint(values)
    return rounded.clip(np.iinfo(dtype).min, np.iinfo(dtype).max, out=rounded).astype(dtype)


def _by_code(beds: Sequence[Bed]) -> np.ndarray:
    """Level, open ground of each fuel code."""
    codes = [bed if isinstance(bed, int) else bed.number for bed in beds]
    table = np.zeros(max(codes) + 1, state.GROUND)
    for number, (code, bed) in enumerate(zip(codes, beds, strict=True)):
        ground, burns = table[code], isinstance(bed, FuelModel)
        ground.bed = number
        ground["flags"] = state.INSIDE * (code != NO_DATA) | state.BURNABLE * burns
        ground["flags"] |= state.LAKE * (code == WATER)
        depth = 1.0 if isinstance(bed, int) else bed.depth_ft
        ground.wind_reaching = round(min(unsheltered_wind(depth), 1.0) * state.WIND_STEPS)
    return table


def _mark_edges_and_roads(flags: np.ndarray, land: Landscape) -> None:
    known = land.fuel != NO_DATA
    flags[known & _reaches_border(~known)] |= state.EDGE
    # LANDFIRE maps roads as urban ground.
    flags[land.fuel == URBAN if land.roads is None else land.roads] |= state.ROAD
    if land.barriers is not None:
        flags[land.barriers > 0] |= state.BREAK


def _reaches_border(unknown: np.ndarray) -> np.ndarray:
    """Cells with only no-data between them and the border: a hole in the map is not its edge."""
    outermost = np.zeros(unknown.shape, bool)
    for known, marks in ((~unknown, outermost), (~unknown.T, outermost.T)):
        lines = np.arange(len(known))
        marks[lines, known.argmax(axis=1)] = True
        marks[lines, -1 - known[:, ::-1].argmax(axis=1)] = True
    return outermost


def sky_rows(minutes: float) -> int:
    return state.HISTORY_ROWS + math.ceil(minutes / state.SKY_ROW_MINUTES) + 2


def sky_minutes(minutes: float) -> np.ndarray:
    """The time of each row of a sky that lasts this long."""
    even = np.arange(sky_rows(minutes) - state.HISTORY_ROWS) * state.SKY_ROW_MINUTES
    return np.concatenate([state.HISTORY_MINUTES, even]).astype(float)


def pack_sky(weather: Weather, times: np.ndarray, north: float = 0.0) -> np.ndarray:
    """`north` is the degrees by which true north is clockwise of the grid's."""
    sampled = weather.at(times)
    sky = np.zeros(len(times), state.SKY)
    for name in ("temperature", "humidity", "wind", "rain", "cloud"):
        sky[name] = getattr(sampled, name)
    sky["wind_from"] = np.unwrap(np.radians(sampled.wind_from + north))
    return sky


def pack_day(
    weather: Weather | None, latitude: float, elevation: float, north: float = 0.0
) -> np.ndarray:
    """The facts of the day. Generated weather is that of high summer, in either hemisphere."""
    day = np.zeros(1, state.DAY).view(np.recarray)
    day.latitude = math.radians(latitude)
    day.station_elevation = elevation
    day_of_year = 220 if latitude >= 0 else 38
    if weather is not None:
        day_of_year = weather.start.timetuple().tm_yday
        day.clock = weather.start.hour * 60 + weather.start.minute
        day.moisture_held, day.constant = weather.constant, weather._is_steady
        day.midflame, day.north = weather.midflame, math.radians(north)
        if weather.elevation is not None:
            day.station_elevation = weather.elevation
        if weather.moisture is not None:
            day.moisture_given = True
            day.moisture_1h, day.moisture_10h, day.moisture_100h = weather.moisture[:3]
    day.declination = declination(day_of_year)
    return day


def declination(day_of_year: int) -> float:
    return math.radians(EARTH_TILT) * math.sin(2 * math.pi * (284 + day_of_year) / 365)


def cell_indexes(cells: ArrayLike, shape: Cell) -> np.ndarray:
    return (np.reshape(cells, (-1, 2)).astype(int) + 1) @ (shape[1] + 2, 1)


def cell_index(cell: Cell, shape: Cell) -> int:
    """A (row, column) as the kernel numbers it."""
    return (cell[0] + 1) * (shape[1] + 2) + cell[1] + 1
