"""Embers: lofted by a hot fire, carried by a strong wind over whatever lies between."""

import math

from backburn.wildfire.kernel import chance
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.shelter import WIND_10M_PER_20FT
from backburn.wildfire.land.state import cell_near, length, locate
from backburn.wildfire.land.units import BTU, FOOT, MILE, MILE_PER_HOUR
from backburn.wildfire.physics import ellipse
from backburn.wildfire.physics.changes import touch
from backburn.wildfire.physics.front import is_stalled, threaten
from backburn.wildfire.physics.moisture import dead_moisture
from backburn.wildfire.physics.rays import is_barrier
from backburn.wildfire.physics.state import NO_SOURCE, SPOT, UNBURNED
from backburn.wildfire.physics.wetting import added_moisture

SPOTTING_WIND = 28.8 / 3.6  # m/s in the open at 10 m; our assumption
SPOTTING_INTENSITY = 1000.0  # kW/m; our assumption
EMBERS_PER_HEAT = 1e-8  # live landings per kJ of the flaming front; our assumption
EMBER_SCATTER = 0.15  # across the wind over along it, one deviation; our assumption
SPOT_DELAY = 5.0  # min from landing to a spreading fire; our assumption

_MOST_EMBERS = 16


@compiled
def farthest_spot(intensity: float, wind_10m: float) -> float:
    """Albini (1983), for a surface fire on open, level ground: m, from kW/m and m/s."""
    mph = wind_10m / WIND_10M_PER_20FT / MILE_PER_HOUR
    lofted = 1.055 * math.sqrt(322.0 * (0.474 * mph) ** -1.01 * intensity * FOOT / BTU)
    cover = 2.2 * lofted**0.337 - 4.0
    glide = math.sqrt(cover) * (0.362 + 0.5 * math.sqrt(lofted / cover) * math.log(lofted / cover))
    return MILE * mph * (0.000718 * glide + 0.000278 * lofted**0.643)


@compiled
def ignition_probability(temperature: float, moisture: float) -> float:
    """Schroeder (1969): that an ember lights fuel at this °C and moisture (a fraction)."""
    heat = 144.51 - temperature * (0.266 + 0.00058 * temperature + moisture)
    heat += 18.54 * (1.0 - math.exp(-15.1 * moisture)) + 640.0 * moisture
    return min(0.000048 * (max(400.0 - heat, 0.0) / 10.0) ** 4.3 / 50.0, 1.0)


@compiled
def _ambient_speed(world: World, index: int) -> float:
    if world.options.steered:
        return length(*ellipse.ambient_wind(world, index))
    return world.air.wind * ellipse.to_open_wind(world, index)


@compiled
def throw_embers(world: World, index: int) -> None:
    """From a cell that has just caught. Its embers are the same whenever it catches."""
    cell, fire, site = world.cells[index], world.fire, world.site
    if cell.intensity <= SPOTTING_INTENSITY or _ambient_speed(world, index) <= SPOTTING_WIND:
        return
    wind_x, wind_y = ellipse.open_wind(world, index)
    wind = length(wind_x, wind_y)
    farthest = farthest_spot(cell.intensity, wind)
    expected = EMBERS_PER_HEAT * cell.heat * site.cell_size**2
    count = int(expected + chance.uniform(fire.seed, chance.EMBER, 0, index))
    column, row = locate(world, index)
    for ember in range(min(count, _MOST_EMBERS)):
        # Most fall short: the square of a uniform number is our assumption.
        distance = farthest * chance.uniform(fire.seed, chance.EMBER, 3 * ember + 1, index) ** 2
        aside = EMBER_SCATTER * chance.normal(fire.seed, chance.EMBER, 3 * ember + 2, index)
        cells = distance / site.cell_size / wind
        x, y = column + cells * (wind_x - aside * wind_y), row + cells * (wind_y + aside * wind_x)
        if -0.5 < x < site.columns - 0.5 and -0.5 < y < site.rows - 0.5:
            landed = cell.time + distance / (60.0 * wind)
            luck = chance.uniform(fire.seed, chance.EMBER, 3 * ember + 3, index)
            _land(world, cell_near(world, x, y), landed, luck, wind_x / wind, wind_y / wind)


@compiled
def _land(world: World, index: int, time: float, luck: float, x: float, y: float) -> None:
    cell, ground = world.cells[index], world.ground[index]
    if cell.state != UNBURNED or is_barrier(world, index):
        return
    moisture = dead_moisture(world, index)[0]
    moisture += added_moisture(cell, world.beds[ground.bed], world.fire.now)
    if luck < ignition_probability(world.air.temperature, moisture):
        touch(world, index)
        if not is_stalled(ellipse.rated(world, index)):
            threaten(world, index, time + SPOT_DELAY, NO_SOURCE, SPOT, 0.01 * x, 0.01 * y)
            world.fire.spot_fires += 1
