"""Laying out the memory of an incident."""

from collections import Counter

import numpy as np

from backburn.kit.errors import InputError
from backburn.wildfire.fleet.resources import pack_resources
from backburn.wildfire.fleet.state import CONDUCT, COURSE_REACH, MISSION_NAMES
from backburn.wildfire.fleet.travel import FLAMING_MINUTES
from backburn.wildfire.kernel.memory import Memory
from backburn.wildfire.land import packing
from backburn.wildfire.land import state as land_state
from backburn.wildfire.land.fuels import BARREN, UNBURNABLE, WATER
from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.land.scenario import Scenario
from backburn.wildfire.land.terrain import VALLEY_FLOOR
from backburn.wildfire.physics import burn, rewind, setting
from backburn.wildfire.physics.state import STRUCTURE
from backburn.wildfire.task import planes, state
from backburn.wildfire.task.actions import tactics
from backburn.wildfire.task.command import forecast, menu, vector
from backburn.wildfire.task.command.menu import HOMES
from backburn.wildfire.task.features import FORECAST_MINUTES, feature_names
from backburn.wildfire.task.settings import Settings
from backburn.wildfire.task.task import SPREAD_MODELS, Task

_FEW_STRUCTURES = 32  # that are quicker to look through than to search
_CELLS_IN_REACH = 2.3  # at least, so that a unit can follow an edge round a corner


def build(settings: Settings, task: Task, scenario: Scenario) -> Memory:
    """One world, before its first reset."""
    memory = Memory(1)
    memory.share(country=_packed(task, land_state.COUNTRY))
    physics = burn.Physics(*(task[name] for name in burn.Physics._fields))
    if settings.makes_land:
        _add_generated_land(memory, task, scenario)
    else:
        setting.share_landscape(
            memory, scenario.landscape, scenario.weather, physics, task.live_moisture
        )
        packing.add_road_distances(
            memory.shared["ground"].reshape(-1, scenario.landscape.shape[1] + 2)
        )
    _add_weather(memory, settings, task, scenario, physics)
    _add_places(memory, scenario)
    memory.share(rules=_rules(settings, task, scenario))
    placed = int(memory.shared["rules"][0].structures)
    structure_count = len(memory.shared["given_structures"]) + placed
    burn.make_room(
        memory, physics, SPREAD_MODELS.index(task.spread), structure_count, scenario.weather
    )
    units = _add_fleet(memory, task)
    _add_view(memory, settings, task, units)
    if task.decisions:
        _add_desk(memory, settings, units)
    return memory


def _packed(task: Task, dtype: np.dtype) -> np.ndarray:
    """A record with the task's values in the fields of their names. A range has two fields."""
    values = dict(task)
    for name, value in task.items():
        if f"{name}_low" in (dtype.names or ()):
            values[f"{name}_low"], values[f"{name}_high"] = value
    table = np.zeros(1, dtype)
    for name in values.keys() & set(dtype.names or ()) - {"weights", "budgets"}:
        table[name] = values[name]
    return table


def _add_generated_land(memory: Memory, task: Task, scenario: Scenario) -> None:
    """The generator copies its cells from a palette, which is packed like any landscape."""
    rows = np.array([*task.fuels, (WATER, 0, 0, 0, 0), (BARREN, 0, 0, 0, 0)])
    fuel, cover, height, base, density = rows.T[:, np.newaxis]
    swatches = Landscape(
        fuel=fuel.astype(int),
        elevation=np.zeros(fuel.shape),
        cell_size=task.cell_size,
        canopy_cover=cover,
        canopy_height=height,
        canopy_base_height=base,
        canopy_bulk_density=density,
    )
    if scenario.weather is not None and scenario.weather._grids is not None:
        raise InputError(f"{scenario.weather._grids.name}: its grids need your own landscape")
    fuels = setting.share_fuels(memory, swatches, scenario.weather, task.live_moisture)
    palette = packing.pack_ground(swatches, fuels)[1, 1:-1].copy()
    palette["flags"] &= ~np.uint8(land_state.EDGE)
    palette["cells_to_road"] = land_state.FARTHEST_ROAD
    memory.share(palette=palette, site=packing.pack_site(task.size, task.size, task.cell_size))
    memory.add(ground=(task.size + 2) ** 2)
    memory.own["ground"]["cells_to_road"] = land_state.FARTHEST_ROAD
    area = task.size**2
    memory.add_scratch(heights=area, plants=area, wave_field=area, wave_row=2 * task.size)


def _add_weather(
    memory: Memory, settings: Settings, task: Task, scenario: Scenario, physics: burn.Physics
) -> None:
    land, weather = scenario.landscape, scenario.weather
    minutes = task.head_start[1] + task.minutes + max(task.horizon_minutes, *FORECAST_MINUTES)
    if task.decisions:
        minutes += max(*forecast.LEAD_MINUTES, task.outlook_minutes)
    memory.add(sky=packing.sky_rows(minutes), day=1)
    north = setting.north_for(land, weather, physics)
    level = VALLEY_FLOOR + task.relief if settings.makes_land else land.elevation.mean()
    memory.own["day"][:] = packing.pack_day(weather, land.latitude, level, north)
    if weather is None:
        memory.share(climate=_packed(task, land_state.CLIMATE))
    else:
        memory.share(given_sky=packing.pack_sky(weather, packing.sky_minutes(minutes), north))
        if physics.rain_memory:
            setting.share_past(memory, memory.own["day"], weather)


def _add_places(memory: Memory, scenario: Scenario) -> None:
    shape = scenario.landscape.shape
    ignitions = scenario.ignitions or (_spare_ignition(scenario.landscape),)
    setting.share_ignitions(memory, ignitions, shape)
    bases = scenario.bases or ()
    values: Counter[int] = Counter()
    for structure in scenario.structures or ():
        values[packing.cell_index(structure.cell, shape)] += structure.value  # type: ignore
    structures = np.zeros(len(values), STRUCTURE)
    structures["cell"], structures["value"] = list(values), list(values.values())
    memory.share(
        given_bases=packing.cell_indexes(bases, shape),
        given_structures=structures,
    )
    if len(structures) > _FEW_STRUCTURES:
        memory.share(structure_cells=np.sort(structures["cell"]))
    memory.add(bases=max(len(bases), 1))


def _spare_ignition(land: Landscape) -> Cell:
    """A cell that burns, halfway through all of them."""
    burnable = np.flatnonzero(~np.isin(land.fuel, UNBURNABLE))
    if not len(burnable):
        where = land.files[0] if land.files else "landscape"
        raise InputError(f"{where}: fuel: no cell of it can burn, so there is no fire to fight")
    return divmod(int(burnable[len(burnable) // 2]), land.shape[1])


def _add_fleet(memory: Memory, task: Task) -> int:
    counts = [row.count for row in task.classes.values()]
    memory.share(resources=pack_resources(task.classes, task.decisions))
    conduct = task.decisions, task.attack_reach, np.inf, False
    if task.decisions:
        next_door = _CELLS_IN_REACH * memory.shared["site"][0].cell_size
        conduct = True, max(task.attack_reach, next_door), FLAMING_MINUTES, False
    memory.share(conduct=np.array([conduct], CONDUCT))
    memory.add(fleet=1, units=sum(counts))
    memory.own["units"]["kind"] = np.repeat(np.arange(len(counts)), counts)
    cells = memory.own["cells"].shape[1]
    memory.add_scratch(visits=cells, frontier=2 * cells, searches=1)
    return sum(counts)


def _add_view(memory: Memory, settings: Settings, task: Task, units: int) -> None:
    grid = settings.actions == "grid"
    memory.add(command=1, episode=1, outcome=1, survey=1, window=1, targets=len(state.TARGET_NAMES))
    memory.add_scratch(probes=state.PROBES)
    memory.share(delivery=np.zeros(1, state.DELIVERY))
    memory.share(tactics=np.array(tactics(task.classes), state.TACTIC))
    memory.add(action=4, features=len(feature_names(task.classes, units if grid else 0)))
    memory.add(mask=1 + len(memory.shared["tactics"]))
    if grid:
        memory.add(grid_mask=1 + units + len(MISSION_NAMES))
    if settings.observation == "map":
        memory.add(planes=len(planes.PLANE_NAMES) * planes.PIXELS, unit_pixels=units)
        memory.share(bed_shades=planes.bed_shades(memory.shared["beds"]))
        memory.share(shown_planes=np.array([planes.PLANE_NAMES.index(n) for n in task.planes]))


def _add_desk(memory: Memory, settings: Settings, units: int) -> None:
    """What a step that is a decision needs besides, and in place of the other's mask and vector."""
    cells, grid = memory.own["cells"].shape[1], settings.actions == "grid"
    memory.add(desk=1, outlook=cells, forecast=len(forecast.LEADS), blazes=menu.FIRES)
    memory.add(places=menu.PLACES + 1, jobs=menu.ACTIONS, mask=menu.ACTIONS)
    memory.add(features=len(vector.feature_names((), units if grid else 0)))
    if grid:
        memory.add(grid_mask=1 + units + len(MISSION_NAMES) + 2 * state.MAP_SIZE)
    memory.add_scratch(ways=cells, course=2 * COURSE_REACH + 1, kept_unit=1, kept_cell=1, traced=1)
    memory.add(named_homes=HOMES)
    memory.add_scratch(house_ranks=memory.own["structures"].shape[1], groups=HOMES)
    rewind.make_room(memory)


def _rules(settings: Settings, task: Task, scenario: Scenario) -> np.ndarray:
    table = _packed(task, state.RULES)
    rules, land = table[0], scenario.landscape
    rules.grid_actions = settings.actions == "grid"
    rules.draws_map = settings.observation == "map"
    rules.makes_land, rules.makes_weather = settings.makes_land, scenario.weather is None
    rules.makes_ignition, rules.makes_base = scenario.ignitions is None, scenario.bases is None
    rules.wait_minutes = settings.longest_wait(task)
    if scenario.ignitions is not None:
        rules.head_start_low = rules.head_start_high = 0.0
    if scenario.structures is not None:
        rules.structures = rules.settlements = 0
    rules.map_dollars = task.land_dollars * land.fuel.size * land.cell_size**2 / 10_000.0
    rules.weights = [task.weights[name] for name in state.COMPONENTS]
    rules.budgets = [task.budgets.get(name, np.inf) for name in state.COMPONENTS]
    return table
