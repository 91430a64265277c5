"""Sensible places for an ignition, a base and structures, on generated and on real land.

Each is the best of a few random cells, so the work does not grow with the map.
"""

import math

from numpy import uint64

from backburn.wildfire.kernel import chance
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import (
    INSIDE,
    LAKE,
    ROAD,
    cell_near,
    length,
    locate,
    metres_between,
)

SETTLEMENT_RADIUS = 180.0  # m; our assumption
STRUCTURE_VALUES = (0.5, 1.0, 1.0, 2.0)  # houses: a cabin, two homes and a ranch; our assumption

_CANDIDATES = 24


@compiled
def _around(world: World, seed: uint64, draw: int, x: float, y: float, reach: float) -> int:
    """A random cell in the square that reaches this many cells from a point."""
    x += reach * (2.0 * chance.uniform(seed, chance.SITE, draw, 0) - 1.0)
    y += reach * (2.0 * chance.uniform(seed, chance.SITE, draw, 1) - 1.0)
    return cell_near(world, x, y)


@compiled
def _unfit_to_build(world: World, index: int) -> float:
    """In metres that one would go to avoid it: water, steep ground, and distance from a road."""
    ground = world.ground[index]
    if ground.flags & (INSIDE | LAKE) != INSIDE:
        return 1e9
    from_road = min(ground.cells_to_road * world.site.cell_size, 1500.0)
    return from_road + 10.0 * ground.slope_percent


@compiled
def propose_ignition(world: World, seed: uint64, attempt: int) -> int:
    """A cell upwind of the middle, so that the fire has room. Later attempts roam further."""
    site, air = world.site, world.air
    side = min(site.rows, site.columns)
    upwind = 0.2 * side / max(air.wind, 0.1)
    x = 0.5 * (site.columns - 1) - upwind * air.wind_x
    y = 0.5 * (site.rows - 1) - upwind * air.wind_y
    return _around(world, seed, 10_000 + attempt, x, y, side * (0.12 + 0.002 * attempt))


@compiled
def choose_base(world: World, seed: uint64, ignition: int) -> int:
    """On a road if there is one, at a distance, and not in the fire's way."""
    column, row = locate(world, ignition)
    side = min(world.site.rows, world.site.columns)
    reach = min(world.country.base_distance / world.site.cell_size, 0.7 * side)
    best, least = ignition, math.inf
    for draw in range(4 * _CANDIDATES):
        index = _around(world, seed, draw, column, row, 1.2 * reach)
        x, y = locate(world, index)
        away = length(x - column, y - row)
        downwind = (x - column) * world.air.wind_x + (y - row) * world.air.wind_y
        cost = abs(away - reach) + 0.8 * max(downwind / max(world.air.wind, 0.1), 0.0)
        cost = cost * world.site.cell_size + 3.0 * _unfit_to_build(world, index)
        cost += 500.0 * (not world.ground[index].flags & ROAD)
        if cost < least and index != ignition:
            best, least = index, cost
    return best


@compiled
def choose_settlement(world: World, seed: uint64, number: int, ignition: int) -> int:
    """Near a road, and somewhere that the fire may go."""
    if world.country.scattered and number > 0:
        return _anywhere(world, seed, number, ignition)
    column, row = locate(world, ignition)
    side = min(world.site.rows, world.site.columns)
    metres = world.country.settlement_distance * (1.0 + 0.4 * number)
    reach = min(metres / world.site.cell_size, 0.42 * side)
    heading = math.atan2(world.air.wind_y, world.air.wind_x)
    heading += (0.5 + 0.4 * number) * chance.normal(seed, chance.SITE, 200 + number, 2)
    x, y = column + reach * math.cos(heading), row + reach * math.sin(heading)
    best, least = cell_near(world, x, y), math.inf
    for draw in range(_CANDIDATES // 2):
        index = _around(world, seed, 200 + 100 * number + draw, x, y, 0.3 * reach)
        cost = _unfit_to_build(world, index) - metres_between(world, index, ignition)
        if cost < least:
            best, least = index, cost
    return best


@compiled
def _anywhere(world: World, seed: uint64, number: int, ignition: int) -> int:
    """Anywhere on the map, but apart from the ignition and from what is built."""
    site, best, least = world.site, ignition, math.inf
    for draw in range(_CANDIDATES // 4):
        x, y, reach = 0.5 * site.columns, 0.5 * site.rows, 0.45 * min(site.rows, site.columns)
        index = _around(world, seed, 200 + 100 * number + draw, x, y, reach)
        cost = 0.3 * _unfit_to_build(world, index)
        cost += 3.0 * max(
            world.country.settlement_distance - metres_between(world, index, ignition), 0
        )
        for built in range(0, world.fire.structure_count, 3):
            cost += max(
                4.0 * SETTLEMENT_RADIUS
                - metres_between(world, index, world.structures[built].cell),
                0.0,
            )
        if cost < least:
            best, least = index, cost
    return best


@compiled
def propose_plot(
    world: World, seed: uint64, draw: int, settlement: int, plots: int
) -> tuple[int, float]:
    """A cell for a structure and its value, or 0 if that cell cannot be built on."""
    column, row = locate(world, settlement)
    reach = max(SETTLEMENT_RADIUS / world.site.cell_size, 1.5, 0.6 * math.sqrt(plots))
    index = _around(world, seed, 5000 + draw, column, row, reach)
    kind = int(len(STRUCTURE_VALUES) * chance.uniform(seed, chance.SITE, 5000 + draw, 2))
    return index if _unfit_to_build(world, index) < 1e8 else 0, STRUCTURE_VALUES[kind]
