"""The reward, which trains, and the loss, by which the score judges.

Each component is paid on the change in a running total, so an event pays once.
"""

from backburn.kit.reward import Component, RewardSpec
from backburn.wildfire.kernel.compiler import compiled
from backburn.wildfire.kernel.memory import World
from backburn.wildfire.land.state import BURNABLE, neighbour
from backburn.wildfire.physics import burn, rewind
from backburn.wildfire.physics.state import BURNED
from backburn.wildfire.task.state import COMPONENTS
from backburn.wildfire.task.survey import is_contained
from backburn.wildfire.task.task import Task

ROOM_TO_GROW = 0.2  # of the map, that the fire could reach, for a whole bonus; our assumption
REAL_THREAT = 5.0  # m/min, summed over the front stopped, for a whole bonus; our assumption

MOST_PRESSURE = 1.0  # of the map, the cap on the potential; our assumption

_PRESSURE = COMPONENTS.index("pressure")
_DESCRIPTIONS = {
    "land": "land as it burns",
    "structures": "a structure, when it is lost",
    "cost": "units at work, and retardant",
    "overrun": "a unit that the fire overruns",
    "land_beyond": "land past the edge",
    "escape": "the fire first reaches the edge",
    "contained": "suppression has stopped the fire",
    "out": "and nothing is left burning",
    "pressure": "shaping by the fire's threat",
}
_PAID_ONCE = ("escape", "contained", "out")

SCORE_REWARD = RewardSpec(
    "score 1", [Component("score", cap=1.0, once=True, description="the score, at the end")], 1.0
)


def reward_spec(task: Task) -> RewardSpec:
    components = [
        Component(
            name,
            task.weights[name],
            budget=task.budgets.get(name),
            once=name in _PAID_ONCE,
            description=_DESCRIPTIONS[name],
        )
        for name in COMPONENTS
    ]
    return RewardSpec("2" if task.decisions else "1", components, task.discount)


@compiled
def hectares(world: World, cells: float) -> float:
    return cells * world.site.cell_size**2 / 10_000.0


@compiled
def losses(world: World) -> tuple[float, float, float, float, float]:
    """Dollars since the report: land, structures, cost, overruns, and land beyond the edge."""
    land, structures, beyond = _damages(world)
    if world.rules.decisions:
        later = world.desk.after_limit
        land, structures, beyond = land + later[0], structures + later[1], beyond + later[2]
    overrun = world.rules.overrun_dollars * world.fleet.overruns
    return land, structures, world.fleet.dollars, overrun, beyond


@compiled
def _damages(world: World) -> tuple[float, float, float]:
    fire, rules = world.fire, world.rules
    return (
        rules.land_dollars * hectares(world, fire.burned_cells - world.episode.cells_at_report),
        rules.house_dollars * fire.value_lost,
        rules.land_dollars * hectares(world, fire.cells_beyond + fire.edge_cells),
    )


@compiled
def damage(world: World) -> float:
    """Dollars that the fire itself has cost since the report."""
    land, structures, beyond = _damages(world)
    return land + structures + beyond


@compiled
def at_stake(world: World) -> float:
    """Dollars that the outlook has the fire cost from now."""
    return max(world.desk.expected_damage - damage(world), 0.0)


@compiled
def settle(world: World) -> None:
    """At the limit the fleet stands down. Charge now what the fire then burns by the horizon."""
    before, later = _damages(world), world.desk.after_limit
    rewind.keep(world)
    burn.burn_until(world, world.fire.horizon)
    after = _damages(world)
    rewind.rewind(world)
    for which in range(3):
        later[which] = after[which] - before[which]


@compiled
def potential(world: World) -> float:
    """What the fire is about to cost, as a share of the map's worth. It is 0 once contained.

    It looks as far ahead as the score does past the time limit, so that a loss does not go unpaid
    for being put off until then.
    """
    if is_contained(world):
        return 0.0
    rules = world.rules
    if rules.decisions:
        return at_stake(world) / rules.map_dollars if world.fire.now < world.episode.limit else 0.0
    dollars = rules.land_dollars * world.survey.growth * rules.horizon_minutes / 10_000.0
    dollars += rules.house_dollars * world.survey.value_at_risk
    return min(dollars / rules.map_dollars, MOST_PRESSURE)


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
    found, extent, site = world.frontier, world.fire.extent, world.site
    enough = min(int(ROOM_TO_GROW * site.rows * site.columns) + 1, 500)
    world.searches.count += 1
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
    search = world.searches.count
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
