"""Laying out the memory of an incident."""

from collections import Counter

import numpy as np

from backburn.kit.errors import InputError
from backburn.kit.reward import RewardSpec
from backburn.wildfire.fleet.resources import make_resources
from backburn.wildfire.fleet.state import MISSION_NAMES
from backburn.wildfire.kernel.memory import Memory
from backburn.wildfire.land import packing
from backburn.wildfire.land import state as land_state
from backburn.wildfire.land.fuels import BARREN, UNBURNABLE, WATER
from backburn.wildfire.land.landscape import Cell, Landscape
from backburn.wildfire.land.scenario import RESOURCE_NAMES, Scenario
from backburn.wildfire.land.terrain import VALLEY_FLOOR
from backburn.wildfire.physics import burn
from backburn.wildfire.physics.free_burn import share_landscape
from backburn.wildfire.physics.state import STRUCTURE
from backburn.wildfire.task import planes, state
from backburn.wildfire.task.actions import ACTION_NAMES
from backburn.wildfire.task.features import FORECAST_MINUTES, feature_names
from backburn.wildfire.task.presets import PALETTE, Preset
from backburn.wildfire.task.reward import LAND_DOLLARS
from backburn.wildfire.task.settings import SPREAD_MODELS, Settings
from backburn.wildfire.task.start import HORIZON_MINUTES


def build(settings: Settings, preset: Preset, scenario: Scenario, reward: RewardSpec) -> Memory:
    """One world, before its first reset."""
    memory = Memory(1)
    if settings.makes_land:
        _add_generated_land(memory, preset, scenario)
    else:
        share_landscape(memory, scenario.landscape, scenario.weather)
        packing.add_road_distances(
            memory.shared["ground"].reshape(-1, scenario.landscape.shape[1] + 2)
        )
    _add_weather(memory, settings, preset, scenario)
    _add_places(memory, scenario)
    burn.make_room(
        memory,
        spread_model=SPREAD_MODELS.index(settings.spread),
        with_airflow=settings.airflow,
        with_spotting=settings.spotting,
        structure_count=len(memory.shared["given_structures"]) + preset.structures,
    )
    units = _add_fleet(memory, scenario)
    _add_task(memory, settings, units)
    memory.share(rules=_rules(settings, preset, scenario, reward))
    return memory


def _add_generated_land(memory: Memory, preset: Preset, scenario: Scenario) -> None:
    """The generator copies its cells from a palette, which is packed like any landscape."""
    rows = np.array([*PALETTE, (WATER, 0, 0, 0, 0), (BARREN, 0, 0, 0, 0)])
    fuel, cover, height, base, density = rows.T[:, np.newaxis]
    swatches = Landscape(
        fuel=fuel.astype(int),
        elevation=np.zeros(fuel.shape),
        cell_size=preset.cell_size,
        canopy_cover=cover,
        canopy_height=height,
        canopy_base_height=base,
        canopy_bulk_density=density,
    )
    share_landscape(memory, swatches, scenario.weather)
    palette = memory.shared.pop("ground").reshape(3, -1)[1, 1:-1].copy()
    palette["flags"] &= ~np.uint8(land_state.EDGE)
    palette["cells_to_road"] = land_state.FARTHEST_ROAD
    memory.share(
        palette=palette, site=packing.pack_site(preset.size, preset.size, preset.cell_size)
    )
    memory.share(country=np.array([(preset.relief, preset.lake_chance)], land_state.COUNTRY))
    memory.add(ground=(preset.size + 2) ** 2)
    memory.own["ground"]["cells_to_road"] = land_state.FARTHEST_ROAD
    area = preset.size**2
    memory.add_scratch(heights=area, plants=area, wave_field=area, wave_row=2 * preset.size)


def _add_weather(memory: Memory, settings: Settings, preset: Preset, scenario: Scenario) -> None:
    assert scenario.minutes is not None
    land, weather = scenario.landscape, scenario.weather
    minutes = preset.head_start[1] + scenario.minutes + max(HORIZON_MINUTES, *FORECAST_MINUTES)
    if weather is None:
        climate = (*preset.wind, *preset.humidity, preset.shift_chance, scenario.minutes)
        memory.share(climate=np.array([climate], land_state.CLIMATE))
        memory.add(sky=packing.sky_rows(minutes))
    else:
        memory.share(sky=packing.pack_sky(weather, minutes))
    level = VALLEY_FLOOR + preset.relief if settings.makes_land else land.elevation.mean()
    memory.add(day=1)
    memory.own["day"][:] = packing.pack_day(weather, land.latitude, level)


def _add_places(memory: Memory, scenario: Scenario) -> None:
    shape = scenario.landscape.shape
    ignitions = scenario.ignitions or [_spare_ignition(scenario.landscape)]
    bases = scenario.bases or ()
    values: Counter[int] = Counter()
    for structure in scenario.structures or ():
        values[packing.cell_index(structure.cell, shape)] += structure.value  # type: ignore
    structures = np.zeros(len(values), STRUCTURE)
    structures["cell"], structures["value"] = list(values), list(values.values())
    memory.share(
        given_ignitions=np.array([packing.cell_index(cell, shape) for cell in ignitions]),
        given_bases=np.array([packing.cell_index(cell, shape) for cell in bases]),
        given_structures=structures,
    )
    memory.add(bases=max(len(bases), 1))


def _spare_ignition(land: Landscape) -> Cell:
    """A cell that burns, halfway through all of them."""
    burnable = np.flatnonzero(~np.isin(land.fuel, UNBURNABLE))
    if not len(burnable):
        where = land.files[0] if land.files else "landscape"
        raise InputError(f"{where}: fuel: no cell of it can burn, so there is no fire to fight")
    return divmod(int(burnable[len(burnable) // 2]), land.shape[1])


def _add_fleet(memory: Memory, scenario: Scenario) -> int:
    assert scenario.fleet is not None
    counts = [scenario.fleet.get(name, 0) for name in RESOURCE_NAMES]
    memory.share(resources=make_resources())
    memory.add(fleet=1, units=sum(counts))
    memory.own["units"]["kind"] = np.repeat(np.arange(len(counts)), counts)
    cells = memory.own["cells"].shape[1]
    memory.add_scratch(visits=cells, frontier=2 * cells)
    return sum(counts)


def _add_task(memory: Memory, settings: Settings, units: int) -> None:
    grid = settings.actions == "grid"
    memory.add(command=1, episode=1, outcome=1, survey=1, window=1, targets=len(state.TARGET_NAMES))
    memory.share(delivery=np.zeros(1, state.DELIVERY))
    memory.add(action=4, features=len(feature_names(units if grid else 0)))
    memory.add(mask=1 + units + len(MISSION_NAMES) if grid else len(ACTION_NAMES))
    if settings.observation == "map":
        memory.add(planes=len(planes.PLANE_NAMES) * planes.PIXELS, unit_pixels=units)
        memory.share(bed_shades=planes.bed_shades(memory.shared["beds"]))


def _rules(
    settings: Settings, preset: Preset, scenario: Scenario, reward: RewardSpec
) -> np.ndarray:
    table = np.zeros(1, state.RULES)
    rules, land = table[0], scenario.landscape
    rules.grid_actions = settings.actions == "grid"
    rules.draws_map = settings.observation == "map"
    rules.makes_land, rules.makes_weather = settings.makes_land, scenario.weather is None
    rules.makes_ignition, rules.makes_base = scenario.ignitions is None, scenario.bases is None
    rules.wait_minutes, rules.minutes = settings.wait_minutes, scenario.minutes
    if scenario.ignitions is None:
        rules.head_start_low, rules.head_start_high = preset.head_start
    if scenario.structures is None:
        rules.structures, rules.settlements = preset.structures, preset.settlements
    rules.map_dollars = LAND_DOLLARS * land.fuel.size * land.cell_size**2 / 10_000.0
    rules.discount = reward.discount
    rules.weights = [component.weight for component in reward.components]
    rules.budgets = [component.budget or np.inf for component in reward.components]
    return table
