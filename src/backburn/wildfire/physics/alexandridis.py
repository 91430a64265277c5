"""The stochastic automaton of Alexandridis et al. (2008).

A cell that catches has one chance to light each neighbour, one step later. The paper gives a step
no length, so here it is the time to cross a cell at a fixed speed.
"""

import math

from backburn.wildfire.kernel import chance
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import RISE_STEPS, STEP_X, STEP_Y, length, neighbour
from backburn.wildfire.physics.ellipse import open_wind

AUTOMATON_SPEED = 3.0  # m/min; our assumption
AUTOMATON_BASE_CHANCE = 0.58  # probability; Alexandridis et al. (2008)
AUTOMATON_WIND = (0.045, 0.131)  # s/m, c1 and c2; Alexandridis et al. (2008)
AUTOMATON_SLOPE = 0.078  # 1/degree; Alexandridis et al. (2008)
AUTOMATON_COVER = (0.0, 0.0, 0.4, 0.0)  # p_veg of grass, brush, timber, bare; our assumption
AUTOMATON_DENSITY = (-0.4, 0.3)  # p_den of sparse and dense fuel; our assumption
AUTOMATON_LOADS = (0.15, 1.5)  # kg/m², sparse below and dense above; our assumption


@compiled
def burn_probability(
    vegetation: float, density: float, wind: float, downwind: float, slope_degrees: float
) -> float:
    """`wind` is in m/s, and `downwind` is its part along the step: V cos θ."""
    by_wind = AUTOMATON_WIND[0] * wind + AUTOMATON_WIND[1] * (downwind - wind)
    by_fuel = (1.0 + vegetation) * (1.0 + density)
    return AUTOMATON_BASE_CHANCE * by_fuel * math.exp(by_wind + AUTOMATON_SLOPE * slope_degrees)


@compiled
def lights(world: World, index: int, direction: int) -> bool:
    """Whether a burning cell lights its neighbour."""
    here, there = world.ground[index], world.ground[neighbour(world, index, direction)]
    bed = world.beds[there.bed]
    density = AUTOMATON_DENSITY[0] if bed.load < AUTOMATON_LOADS[0] else 0.0
    density = AUTOMATON_DENSITY[1] if bed.load > AUTOMATON_LOADS[1] else density
    run = length(STEP_X[direction], STEP_Y[direction])
    x, y = STEP_X[direction] / run, STEP_Y[direction] / run
    rise = (here.rise_x * x + there.rise_x * x + here.rise_y * y + there.rise_y * y) / 2.0
    wind_x, wind_y = open_wind(world, index)
    probability = burn_probability(
        AUTOMATON_COVER[bed.cover],
        density,
        length(wind_x, wind_y),
        wind_x * x + wind_y * y,
        math.degrees(math.atan(rise / RISE_STEPS)),
    )
    return chance.uniform(world.fire.seed, chance.AUTOMATON, direction, index) < probability
