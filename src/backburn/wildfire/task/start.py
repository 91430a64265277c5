"""Starting an incident: land, weather, places, and the fire as it is when it is reported."""

import math

from numpy import uint64

from backburn.wildfire.kernel import chance
from backburn.wildfire.kernel.bulk import erase, erase_record
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land import sites
from backburn.wildfire.land.climate import generate_weather
from backburn.wildfire.land.state import EDGE, length, metres_between, neighbour
from backburn.wildfire.land.terrain import generate_terrain
from backburn.wildfire.physics import burn, ellipse, moisture, spread
from backburn.wildfire.physics.rays import is_barrier
from backburn.wildfire.physics.state import INTACT, MAIN, UNBURNED

_ATTEMPTS = 12
_PROPOSALS = 200


@compiled
def start_incident(world: World, seed: uint64, difficulty: float) -> None:
    """Try until the incident is valid. The last try has no head start, so nothing can spoil it."""
    rules, fire, episode = world.rules, world.fire, world.episode
    for row in range(len(world.given_sky)):  # the last episode may have had another future
        world.sky[row] = world.given_sky[row]
    for attempt in range(_ATTEMPTS):
        burn.clear_fire(world, seed)
        draw = chance.random_bits(seed, chance.RETRY, attempt, 0)
        minutes = rules.head_start_high - rules.head_start_low
        minutes = rules.head_start_low + minutes * chance.uniform(draw, chance.RETRY, 0, 0)
        report = math.floor(minutes * (0.5 + 0.5 * difficulty)) * (attempt < _ATTEMPTS - 1) * 1.0
        if rules.makes_weather:
            generate_weather(world, draw, difficulty, report)
        if rules.makes_land:
            generate_terrain(world, draw)
        fire.horizon = report + rules.minutes + rules.horizon_minutes
        moisture.condition_fuel(world)
        burn.refresh(world)
        ignition = _ignite(world, draw)
        _place_bases(world, draw, ignition)
        _place_structures(world, draw, ignition)
        burn.burn_until(world, float(report))
        if _is_valid(world):
            break
    erase_record(episode)
    erase_record(world.fleet)
    episode.reported_at, episode.limit = fire.now, fire.now + rules.minutes
    episode.coast_until = fire.horizon
    episode.cells_at_report = fire.burned_cells
    fire.spot_fires = fire.breaches = fire.stops_natural = 0
    _station_units(world, ignition)


@compiled
def _is_valid(world: World) -> bool:
    fire = world.fire
    if fire.threatened == 0 or fire.burned_cells == 0:
        return False
    spoiled = fire.edge_cells > 0 or fire.structures_caught > 0
    return fire.now == 0.0 or not (spoiled or world.cells[world.bases[0]].state != UNBURNED)


@compiled
def _ignite(world: World, seed: uint64) -> int:
    """Returns the first ignition."""
    if not world.rules.makes_ignition:
        spread.light_given(world)
        return world.given_ignitions[0]
    best, fastest = world.given_ignitions[0], 0.0  # a spare, for land on which little burns
    for proposal in range(_PROPOSALS):
        index = sites.propose_ignition(world, seed, proposal)
        open_sides = 0
        for direction in range(8):
            open_sides += not is_barrier(world, neighbour(world, index, direction))
        if is_barrier(world, index) or world.ground[index].flags & EDGE or open_sides < 6:
            continue
        cell = ellipse.rated(world, index)
        rate = world.site.cell_size / max(cell.pace - length(cell.push_x, cell.push_y), 1e-3)
        cell.rated = 0
        if rate > fastest:
            best, fastest = index, rate
        if fastest > world.rules.lively_rate:
            break
    spread.light(world, best, MAIN)
    return best


@compiled
def _place_bases(world: World, seed: uint64, ignition: int) -> None:
    if world.rules.makes_base:
        world.bases[0] = sites.choose_base(world, seed, ignition)
    for number in range(len(world.given_bases)):
        world.bases[number] = world.given_bases[number]


@compiled
def _build(world: World, index: int, value: float) -> None:
    fire = world.fire
    structure = world.structures[fire.structure_count]
    structure.cell, structure.value, structure.state = index, value, INTACT
    fire.structure_count += 1
    world.cells[index].structure = fire.structure_count


@compiled
def _place_structures(world: World, seed: uint64, ignition: int) -> None:
    rules = world.rules
    for given in world.given_structures:
        _build(world, given.cell, given.value)
    for settlement in range(rules.settlements):
        centre = sites.choose_settlement(world, seed, settlement, ignition)
        wanted = rules.structures * (settlement + 1) // rules.settlements
        plots = rules.structures // rules.settlements
        first_draw = max(100, 10 * plots) * settlement
        for draw in range(first_draw, first_draw + max(60, 10 * plots)):
            if world.fire.structure_count >= wanted:
                break
            index, value = sites.propose_plot(world, seed, draw, centre, plots)
            taken = index == ignition or index == world.bases[0] or world.cells[index].structure
            if index and not taken:
                _build(world, index, value)


@compiled
def _station_units(world: World, ignition: int) -> None:
    """Each class is dealt round the bases, starting with the one nearest to the fire."""
    bases, nearest = world.bases, 0
    for number in range(len(bases)):
        away = metres_between(world, bases[number], ignition)
        if away < metres_between(world, bases[nearest], ignition):
            nearest = number
    last_kind, turn = -1, 0
    for number in range(len(world.units)):
        unit = world.units[number]
        kind = int(unit.kind)
        turn = turn + 1 if kind == last_kind else nearest
        erase(world.units, number, number + 1)
        unit.kind, unit.role, last_kind = kind, world.resources[kind].role, kind
        unit.due = math.inf
        unit.cell = unit.home = bases[turn % len(bases)]
