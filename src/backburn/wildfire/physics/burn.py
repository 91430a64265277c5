"""The fire as a whole: starting it, and letting it burn."""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from backburn.wildfire.kernel.bulk import erase, erase_record
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import Memory, Record, World
from backburn.wildfire.land.state import BREAK, ROAD
from backburn.wildfire.land.weather import Weather
from backburn.wildfire.physics import airflow, front, moisture, spread, structures
from backburn.wildfire.physics.alexandridis import AUTOMATON_SPEED
from backburn.wildfire.physics.crown import FOLIAR_MOISTURE
from backburn.wildfire.physics.ellipse import ambient_wind
from backburn.wildfire.physics.rays import ANCHOR_REACH
from backburn.wildfire.physics.state import OPTIONS, RENEWALS

REFRESH_MINUTES = 10.0  # min between updates of weather, moisture, airflow and rates; numerical
PROJECTED_REFRESH = 0.4  # of the time looked ahead so far, between them in a projection; numerical
LIVE_MOISTURE = (0.6, 0.9)  # fractions, herbaceous and woody, unless given; our assumption
ROAD_WIDTH = 4.0  # m without fuel, of a forest road; our assumption

_NOWHERE = 1 << 30


class Physics(NamedTuple):
    """Which of the fire's mechanisms are on. A task has a key of each name."""

    airflow: bool
    spotting: bool
    plume: bool = False
    breaching: bool = False
    holdover: bool = False
    terrain_wind: bool = False
    true_north: bool = False
    rain_memory: bool = False
    full_crown_rate: bool = False
    road_width: float = ROAD_WIDTH


def make_room(
    memory: Memory, physics: Physics, spread_model: int, structure_count: int, sky: Weather | None
) -> None:
    """Add the fire's arrays to a memory that already has its land and weather."""
    site = memory.shared["site"][0]
    rows, columns, cell_size = int(site.rows), int(site.columns), float(site.cell_size)
    options = np.zeros(1, OPTIONS)
    option = options[0]
    for name in set(physics._fields) & set(OPTIONS.names or ()):
        option[name] = getattr(physics, name)
    beds = memory.shared["beds"]
    option.steered = "steering" in memory.shared
    option.local_moisture = "mapped_moisture" in memory.shared or any(
        beds[f"extra_{lag}"].any() for lag in ("1h", "10h", "100h")
    )
    option.spread = spread_model
    option.refresh_minutes, option.foliar_moisture = REFRESH_MINUTES, FOLIAR_MOISTURE
    if sky is not None and sky.foliar_moisture is not None:
        option.foliar_moisture = 100 * sky.foliar_moisture
    option.automaton_minutes = cell_size / AUTOMATON_SPEED
    option.node_cells = node_cells = max(round(airflow.NODE_SPACING / cell_size), 1)
    option.nodes_per_cell = 1 / node_cells
    option.plume = physics.airflow and physics.plume
    option.node_margin = margin = airflow.node_margin(node_cells * cell_size, option.plume)
    option.node_rows = math.ceil(rows / node_cells) + 2 * margin
    option.node_columns = math.ceil(columns / node_cells) + 2 * margin
    memory.share(options=options)
    if physics.breaching and "ground" in memory.shared:
        flags = memory.shared["ground"]["flags"]
        flags[flags & ROAD > 0] |= BREAK
    area = rows * columns
    memory.add(air=1, fire=1, cells=(rows + 2) * (columns + 2), front=area, burning=area)
    memory.add(nodes=option.node_rows * option.node_columns, structures=structure_count)
    memory.add(alight=structure_count)
    memory.add_scratch(nearby=structure_count, renewals=RENEWALS)
    memory.add(changed=64 + area // 64, due=min(8 * area, 128 + area // 4))


@compiled
def _empty(box: Record) -> None:
    box.top = box.left = _NOWHERE
    box.bottom = box.right = -_NOWHERE


@compiled
def used_cells(world: World, touched: Record) -> tuple[int, int, int, int]:
    """Two half-open ranges, counted from the border, outside which a cell holds no fire's work."""
    site, margin = world.site, int(ANCHOR_REACH) + 2  # rays rate the cells that they cross
    return (
        max(touched.top - margin, 0) + 1,
        min(touched.bottom + margin, site.rows - 1) + 2,
        max(touched.left - margin, 0) + 1,
        min(touched.right + margin, site.columns - 1) + 2,
    )


@compiled
def clear_fire(world: World, seed: uint64) -> None:
    """Undo the last fire. The work goes with its size, not with the map's."""
    fire, site = world.fire, world.site
    top, bottom, left, right = used_cells(world, fire.touched)
    for row in range(top, bottom):
        erase(world.cells, row * site.stride + left, row * site.stride + right)
    for number in range(fire.structure_count):
        world.cells[world.structures[number].cell].structure = 0
    top, bottom, left, right = airflow.active_nodes(world)
    width = world.options.node_columns
    erase(world.nodes, top * width, bottom * width)
    erase_record(fire)
    fire.seed = seed
    _empty(fire.extent)
    _empty(fire.touched)


@compiled
def _wind_on_plume(world: World) -> tuple[float, float]:
    """m/min: the open wind over what burns, or none if the field is to stand over the fire."""
    if not world.options.plume:
        return 0.0, 0.0
    count = world.fire.burning_count
    if not count or not (world.day.midflame or world.options.steered):
        return 60.0 * world.air.wind_x, 60.0 * world.air.wind_y
    total_x = total_y = 0.0
    for position in range(count):
        wind_x, wind_y = ambient_wind(world, world.burning[position])
        total_x, total_y = total_x + wind_x, total_y + wind_y
    return 60.0 * total_x / count, 60.0 * total_y / count


@compiled
def refresh(world: World) -> None:
    """Update all that changes slowly, for the minutes until the next refresh."""
    fire, minutes = world.fire, world.options.refresh_minutes
    if fire.projected:
        minutes = max(minutes, PROJECTED_REFRESH * (fire.now - fire.projected_from))
    fire.refreshes += 1
    fire.next_refresh = fire.now + minutes
    moisture.advance_weather(world, minutes)
    if not fire.projected:
        wind_x, wind_y = _wind_on_plume(world)
        airflow.consume_fuel(world, minutes, wind_x, wind_y)
        if world.options.airflow:
            airflow.advance_airflow(world, minutes, wind_x, wind_y)
    front.refresh_front(world, minutes)
    front.sweep_front(world, fire.next_refresh)


@compiled
def burn_until(world: World, end: float) -> None:
    fire = world.fire
    while True:
        stop = min(end, fire.next_refresh)
        spread.spread_until(world, stop)
        fire.now = stop
        if stop >= fire.next_refresh:
            refresh(world)
        if stop >= end:
            break
    structures.burn_structures(world)
