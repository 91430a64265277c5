"""The reward, which trains, and the loss, by which the score judges.

Each component is paid on the change in a running total, so an event pays once.
"""

from backburn.kit.reward import Component, RewardSpec
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import BURNABLE, neighbour
from backburn.wildfire.physics.state import BURNED
from backburn.wildfire.task.start import HORIZON_MINUTES
from backburn.wildfire.task.state import COMPONENTS
from backburn.wildfire.task.survey import is_contained

LAND_DOLLARS = 4000.0  # $/ha burned; our assumption
HOUSE_DOLLARS = 250_000.0  # $ for a structure of value 1; our assumption
OVERRUN_DOLLARS = 2_000_000.0  # $ for a unit that is overrun; our assumption
ROOM_TO_GROW = 0.2  # of the map, that the fire could reach, for a whole bonus; our assumption
REAL_THREAT = 5.0  # m/min, summed over the front stopped, for a whole bonus; our assumption

REWARD_PER_MAP = -5.0  # for losing the worth of the whole map's land; our assumption
MOST_PRESSURE = 1.0  # of the map, the cap on the potential; our assumption

_PRESSURE = COMPONENTS.index("pressure")


def reward_spec(*, shaping: bool) -> RewardSpec:
    components = [
        Component("land", REWARD_PER_MAP, budget=5.0, description="land as it burns"),
        Component(
            "structures", REWARD_PER_MAP, budget=10.0, description="a structure, when it is lost"
        ),
        Component("cost", REWARD_PER_MAP, budget=5.0, description="units at work, and retardant"),
        Component(
            "overrun", REWARD_PER_MAP, budget=15.0, description="a unit that the fire overruns"
        ),
        Component("land_beyond", REWARD_PER_MAP, budget=10.0, description="land past the edge"),
        Component("escape", -0.05, once=True, description="the fire first reaches the edge"),
        Component("contained", 0.2, once=True, description="suppression has stopped the fire"),
        Component("out", 0.02, once=True, description="and nothing is left burning"),
        Component("pressure", REWARD_PER_MAP * shaping, description="shaping by the fire's threat"),
    ]
    assert tuple(component.name for component in components) == COMPONENTS
    # Discounted, a loss would cost less for being put off, and idle orders would buy that time.
    return RewardSpec("1", components, discount=1.0)


@compiled
def hectares(world: World, cells: float) -> float:
    return cells * world.site.cell_size**2 / 10_000.0


@compiled
def losses(world: World) -> tuple[float, float, float, float, float]:
    """Dollars since the report: land, structures, cost, overruns, and land beyond the edge."""
    fire, fleet = world.fire, world.fleet
    return (
        LAND_DOLLARS * hectares(world, fire.burned_cells - world.episode.cells_at_report),
        HOUSE_DOLLARS * fire.value_lost,
        fleet.dollars,
        OVERRUN_DOLLARS * fleet.overruns,
        LAND_DOLLARS * hectares(world, fire.cells_beyond + fire.edge_cells),
    )


@compiled
def potential(world: World) -> float:
    """What the fire is about to cost, as a share of the map's worth. It is 0 once contained.

    It looks as far ahead as the score does past the time limit, so that a loss does not go unpaid
    for being put off until then.
    """
    if is_contained(world):
        return 0.0
    dollars = LAND_DOLLARS * world.survey.growth * HORIZON_MINUTES / 10_000.0
    dollars += HOUSE_DOLLARS * world.survey.value_at_risk
    return min(dollars / world.rules.map_dollars, MOST_PRESSURE)


@compiled
def credit(world: World) -> float:
    """From 0 to 1: how much of the fire's end is the agent's doing, and how much that spared."""
    fire = world.fire
    if fire.edge_cells > 0:
        return 0.0
    share = fire.stops_by_hand / max(fire.stops_by_hand + fire.stops_natural, 1)
    lively = min(fire.speed_stopped / REAL_THREAT, 1.0)
    # It shrinks as time goes, or it would pay to let a feeble fire grow into a lively one.
    early = (fire.horizon - fire.now) / (fire.horizon - world.episode.reported_at)
    return min(2.0 * share, 1.0) * lively * early * _room_denied(world) if share > 0.0 else 0.0


@compiled
def _room_denied(world: World) -> float:
    """From 0 to 1: the fuel that joins the burn, lines aside. A fire on an island has little."""
    visits, found, extent, site = world.visits, world.frontier, world.fire.extent, world.site
    enough = min(int(ROOM_TO_GROW * site.rows * site.columns) + 1, 500)
    visits[0].search += 1
    count = followed = 0
    for row in range(extent.top, extent.bottom + 1):
        for column in range(extent.left, extent.right + 1):
            index = (row + 1) * site.stride + column + 1
            if world.cells[index].state == BURNED and count < enough:
                count = _find_fuel_beside(world, index, count)
    while followed < count < enough:
        count = _find_fuel_beside(world, found[followed].cell, count)
        followed += 1
    return min(count / enough, 1.0)


@compiled
def _find_fuel_beside(world: World, index: int, count: int) -> int:
    search = world.visits[0].search
    for side in range(0, 8, 2):
        other = neighbour(world, index, side)
        is_fuel = world.ground[other].flags & BURNABLE and world.cells[other].state != BURNED
        if is_fuel and world.visits[other].search != search:
            world.visits[other].search, world.frontier[count].cell = search, other
            count += 1
    return count


@compiled
def pay(world: World, contained: bool, out: bool) -> None:
    rules, episode, outcome = world.rules, world.episode, world.outcome
    land, structures, cost, overrun, beyond = losses(world)
    per_dollar, earned = 1.0 / rules.map_dollars, credit(world) if contained else 0.0
    totals = (
        land * per_dollar,
        structures * per_dollar,
        cost * per_dollar,
        overrun * per_dollar,
        beyond * per_dollar,
        1.0 if world.fire.edge_cells else 0.0,
        earned,
        earned * out,
    )
    outcome.reward = 0.0
    for which in range(_PRESSURE):
        amount = rules.weights[which] * (totals[which] - episode.paid[which])
        left = max(rules.budgets[which] - episode.spent[which], 0.0)
        amount = min(max(amount, -left), left) + 0.0
        episode.paid[which] = totals[which]
        episode.spent[which] += abs(amount)
        outcome.components[which] = amount
        outcome.reward += amount
    after = potential(world)
    shaping = rules.weights[_PRESSURE] * (rules.discount * after - episode.potential)
    episode.potential, outcome.components[_PRESSURE] = after, shaping
    outcome.reward += shaping
