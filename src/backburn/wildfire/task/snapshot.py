"""One incident at one moment, as plain arrays and numbers: all that drawing needs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from backburn.wildfire.fleet.orders import can_recall
from backburn.wildfire.fleet.resources import Classes
from backburn.wildfire.fleet.state import MISSION_NAMES, PHASE_NAMES, REPORTS
from backburn.wildfire.land import state as land
from backburn.wildfire.land.landscape import Cell
from backburn.wildfire.land.scenario import MAX_STRUCTURES
from backburn.wildfire.physics import state as physics
from backburn.wildfire.physics.moisture import DRIEST_MOISTURE, sun_direction
from backburn.wildfire.physics.rothermel import flame_length
from backburn.wildfire.task.command.menu import FIRE_NAMES, PARTS
from backburn.wildfire.task.incidents import Incidents
from backburn.wildfire.task.state import HEEL

STRUCTURE_STATES = ("intact", "alight", "lost")
_TWILIGHT = 0.1  # the sine of the sun's depth at its end

Window = tuple[slice, slice]  # rows and columns, with the same step


@dataclass(frozen=True)
class UnitView:
    kind: str  # the name of its class
    phase: str  # one of PHASE_NAMES
    mission: str
    cell: Cell
    target: Cell
    minutes_left: float  # in its phase
    margin: float = math.inf  # min that it can stay, if deadly fire is near
    report: str = ""  # one of REPORTS: the last thing that it said, if that still holds


@dataclass(frozen=True)
class StructureView:
    cell: Cell
    value: float
    state: str  # one of STRUCTURE_STATES


# An animation holds many snapshots, and a town's structures are much the same in each.
_structure_view = lru_cache(maxsize=2 * MAX_STRUCTURES)(StructureView)


@dataclass(frozen=True)
class Snapshot:
    """The layers cover `window` alone. Cells elsewhere are (row, column) of the whole map.

    Where the window has a step, each value stands for a block of cells: the one that matters most.
    """

    shape: Cell  # of the whole map
    window: Window  # with its start, stop and step all given
    cell_size: float  # m
    fuel: np.ndarray  # fuel model numbers; 0 is no data
    cover: np.ndarray  # GRASS, BRUSH, TIMBER or BARE
    canopy: np.ndarray  # fraction
    elevation: np.ndarray  # m
    rise_east: np.ndarray
    rise_south: np.ndarray
    roads: np.ndarray
    arrival: np.ndarray  # minutes since the ignition; inf where it has not burned
    due: np.ndarray  # the minute at which the front will reach a cell that it is crossing, or inf
    burning: np.ndarray
    burn_left: np.ndarray  # share of a burning cell's time that is still to come
    flame: np.ndarray  # m, as it was when the cell burned
    front_flame: np.ndarray  # m, in a cell that the front is crossing
    line: np.ndarray
    wet_minutes: np.ndarray  # left
    retardant_minutes: np.ndarray
    structures: tuple[StructureView, ...]
    bases: tuple[Cell, ...]
    classes: Classes
    units: tuple[UnitView, ...]
    now: float  # minutes since the ignition
    minute: int  # since the report
    limit: int
    clock: float  # minutes after midnight
    wind: float  # m/s
    wind_from: float  # degrees
    temperature: float  # °C
    humidity: float
    area_burned: float  # ha
    cost: float  # $
    escaped: bool
    contained: bool
    # When a step is a decision.
    night: float = 0.0  # from 0 at sunset to 1 at the end of twilight
    danger: np.ndarray | None = None  # min until the outlook brings deadly fire, or inf
    fires: tuple[tuple[str, Cell], ...] = ()  # the name and heel of each, if there are several

    def position(self, cell: Cell) -> tuple[float, float] | None:
        """The (row, column) of a cell's centre, from the layers' corner; None outside them."""
        rows, columns = self.window
        if not (rows.start <= cell[0] < rows.stop and columns.start <= cell[1] < columns.stop):
            return None
        return (cell[0] - rows.start + 0.5) / rows.step, (cell[1] - columns.start + 0.5) / rows.step


def fire_extent(incidents: Incidents, world: int) -> tuple[Cell, Cell]:
    """The first and last (row, column) of all that fire and suppression have touched."""
    box = incidents.memory.own["fire"][world].touched
    if box.top > box.bottom:
        return (0, 0), (incidents.shape[0] - 1, incidents.shape[1] - 1)
    return (int(box.top), int(box.left)), (int(box.bottom), int(box.right))


def snapshot(
    incidents: Incidents,
    world: int,
    window: Window = (slice(None), slice(None)),
    *,
    all_structures: bool = True,
) -> Snapshot:
    """Without `all_structures` it has only those in the window, which is quicker in a town."""
    state = incidents.memory.of(world)
    site, fire, air, outcome = state["site"], state["fire"], state["air"], state["outcome"]
    now = float(fire.now)
    rows, columns = (slice(*window[axis].indices(incidents.shape[axis])) for axis in (0, 1))
    ground = np.asarray(state["ground"]).reshape(-1, site.stride)[1:-1, 1:-1][rows, columns]
    cells = np.asarray(state["cells"]).reshape(-1, site.stride)[1:-1, 1:-1]
    cells = cells[rows.start : rows.stop, columns.start : columns.stop]
    front_intensity = np.where(cells["state"] == physics.THREATENED, cells["intensity"], 0.0)
    if rows.step > 1:
        front_intensity = _blocks(front_intensity, rows.step).max(axis=-1)
        cells = _most_telling(cells, rows.step, now)
    burned, threatened = cells["state"] == physics.BURNED, cells["state"] == physics.THREATENED
    burn_minutes = np.maximum(state["beds"]["burn_minutes"][ground["bed"]], 1.0)
    structures, stride = state["structures"][: fire.structure_count], int(site.stride)
    if not all_structures:
        down, across = np.divmod(structures["cell"] - stride - 1, stride)
        inside = (rows.start <= down) & (down < rows.stop)
        structures = structures[inside & (columns.start <= across) & (across < columns.stop)]

    def place(index: int) -> Cell:
        row, column = divmod(int(index), stride)
        return row - 1, column - 1

    return Snapshot(
        shape=incidents.shape,
        window=(rows, columns),
        cell_size=float(site.cell_size),
        fuel=state["beds"]["code"][ground["bed"]],
        cover=state["beds"]["cover"][ground["bed"]],
        canopy=ground["canopy_percent"] / 100.0,
        elevation=ground["elevation"].astype(float),
        rise_east=ground["rise_x"] / land.RISE_STEPS,
        rise_south=ground["rise_y"] / land.RISE_STEPS,
        roads=ground["flags"] & land.ROAD > 0,
        arrival=np.where(burned, cells["time"], np.inf),
        due=np.where(threatened, cells["time"], np.inf),
        burning=burned & (cells["burns_until"] > now),
        burn_left=np.clip(burned * (cells["burns_until"] - now) / burn_minutes, 0.0, 1.0),
        flame=_flames(np.where(burned, cells["intensity"], 0.0)),
        front_flame=_flames(front_intensity),
        line=cells["state"] == physics.LINE,
        wet_minutes=np.maximum(cells["wet_until"] - now, 0.0),
        retardant_minutes=np.maximum(cells["retardant_until"] - now, 0.0),
        structures=tuple(
            _structure_view(place(index), value, STRUCTURE_STATES[condition])
            for index, value, condition in structures[["cell", "value", "state"]].tolist()
        ),
        bases=tuple(map(place, state["bases"])),
        classes=incidents.task.classes,
        units=tuple(
            UnitView(
                name,
                PHASE_NAMES[unit.phase],
                MISSION_NAMES[unit.mission],
                place(unit.cell),
                place(unit.target or unit.cell),
                max(float(unit.phase_ends) - now, 0.0),
                unit.leave_by - now if unit.leave_by and can_recall(unit) else math.inf,
                ("", *REPORTS)[unit.report],
            )
            for name, unit in zip(incidents.unit_names, state["units"], strict=True)
        ),
        now=now,
        minute=int(outcome.minute),
        limit=int(state["rules"].minutes),
        clock=float(state["day"].clock + now) % 1440,
        wind=float(air.wind),
        wind_from=math.degrees(math.atan2(-air.wind_x, air.wind_y)) % 360,
        temperature=float(air.temperature),
        humidity=float(air.humidity),
        area_burned=float(outcome.area_burned),
        cost=float(outcome.cost),
        escaped=bool(fire.edge_cells),
        contained=bool(outcome.terminated),
        **(_of_decisions(incidents, state, (rows, columns)) if "desk" in state else {}),
    )


def _of_decisions(incidents: Incidents, state: Mapping[str, Any], window: Window) -> dict[str, Any]:
    now = float(state["fire"].now)
    danger = state["outlook"]["danger"].reshape(-1, incidents.shape[1] + 2)[1:-1, 1:-1][window]
    heels = zip(FIRE_NAMES, state["places"][HEEL::PARTS].tolist(), strict=False)
    fires = tuple((name, incidents.place(heel)) for name, heel in heels if heel and name != "spot")
    return {
        "night": darkness(state["day"], now),
        "danger": np.where(danger > 0, np.maximum(danger - now, 0.0), np.inf),
        "fires": fires if incidents.task.lightning else (),
    }


def darkness(day: Any, minute: float) -> float:
    return min(max(-sun_direction(day, minute)[2] / _TWILIGHT, 0.0), 1.0)


def fine_moisture(incidents: Incidents, world: int, scene: Snapshot) -> np.ndarray:
    """The kernel's `dead_moisture` of 1 h fuel, for a whole layer at once."""
    state = incidents.memory.of(world)
    fuel = state["air"].fine
    facing = fuel["sun_up"] - scene.rise_east * fuel["sun_x"] - scene.rise_south * fuel["sun_y"]
    sun = (
        np.maximum(facing, 0)
        * (1 - scene.canopy)
        / np.sqrt(1 + scene.rise_east**2 + scene.rise_south**2)
    )
    height = scene.elevation - state["day"].station_elevation
    driest = min(DRIEST_MOISTURE, fuel["shade"])
    modelled = np.maximum(fuel["shade"] - sun + fuel["per_metre"] * height, driest)
    if "mapped_moisture" in state:
        patches = state["patches"]
        bands = state["mapped_moisture"]["m_1h"].reshape(
            -1, patches["count"] // patches["columns"], patches["columns"]
        )
        cells = np.ix_(
            *(
                np.arange(n)[part] // patches["cells"]
                for n, part in zip(scene.shape, scene.window, strict=True)
            )
        )
        early, onward = divmod(float(state["air"].band), 1)
        first, second = (bands[int(band)][cells] for band in (early, early + (onward > 0)))
        return first + onward * (second - first)
    beds = state["ground"]["bed"].reshape(scene.shape[0] + 2, -1)[1:-1, 1:-1][scene.window]
    return np.maximum(modelled + state["beds"]["extra_1h"][beds] * fuel["kept"], 0)


def _flames(intensity: Any) -> Any:
    return flame_length(intensity)


def _blocks(layer: np.ndarray, step: int) -> np.ndarray:
    """The values of each block of `step` × `step` cells along a last axis, padded with zeros."""
    padded = np.pad(layer, [(0, -length % step) for length in layer.shape])
    rows, columns = padded.shape[0] // step, padded.shape[1] // step
    return padded.reshape(rows, step, columns, step).swapaxes(1, 2).reshape(rows, columns, -1)


def _most_telling(cells: np.ndarray, step: int, now: float) -> np.ndarray:
    """One cell of each block, so that a thin line or a spot fire does not vanish from afar."""
    state = cells["state"]
    rank = np.ones(cells.shape, np.uint8)
    rank[state == physics.THREATENED] = 2
    rank[state == physics.BURNED] = 3
    rank[(cells["wet_until"] > now) | (cells["retardant_until"] > now)] = 4
    rank[(state == physics.BURNED) & (cells["burns_until"] > now)] = 5
    rank[state == physics.LINE] = 6
    down, across = np.divmod(_blocks(rank, step).argmax(axis=-1), step)
    rows, columns = np.indices(down.shape) * step
    return cells[rows + down, columns + across]
