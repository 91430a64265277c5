import numpy as np
import pytest

from backburn.wildfire import Structure, Weather
from tests.wildfire.incidents import (
    BARREN,
    GRASS,
    LITTER,
    field,
    hidden,
    incident,
    land_of,
    look,
    order,
    play,
    preset,
    readings,
    total,
    wait,
)


def paid(steps, component):
    return total(steps, "reward_components", component)


def fought(ignition, delay=0):
    """A grass fire that three dozers attack after some minutes."""
    env = incident(field(), ignition, fleet={"dozer": 3}, bases=[(ignition[0] + 8, 15)])
    steps = wait(env, delay) + [order(env, "attack", ignition, unit) for unit in (1, 2, 3)]
    return env, steps + wait(env)


@pytest.fixture(scope="module")
def episodes():
    env = preset("Medium", observation="features")
    return [
        list(play(env, policy, seed)) for policy in ("random", "doctrine") for seed in range(12)
    ]


def test_the_components_sum_to_the_reward_and_keep_their_signs(episodes):
    for steps in episodes:
        for _, reward, _, _, info in steps:
            parts = info["reward_components"]
            assert sum(parts.values()) == pytest.approx(reward, abs=1e-12)
            assert all(parts[name] <= 0 for name in ("land", "structures", "cost", "escape"))


def test_land_and_cost_are_paid_as_they_are_spent(episodes):
    for component, measure in (("land", "area_burned"), ("cost", "cost")):
        prices = []
        for steps in episodes:
            spent = np.diff([step[4][measure] for step in steps])
            amounts = np.array([step[4]["reward_components"][component] for step in steps[1:]])
            np.testing.assert_array_equal(amounts < 0, spent > 0)
            prices.extend(amounts[spent > 0] / spent[spent > 0])
        np.testing.assert_allclose(prices, prices[0])


def test_each_ending_is_reported_and_paid_once(episodes):
    for steps in episodes:
        *_, terminated, truncated, info = steps[-1]
        escapes = total(steps, "events", "escaped")
        assert terminated != truncated
        assert total(steps, "events", "contained") == terminated
        assert total(steps, "events", "structure_lost") == info["structures_lost"]
        assert escapes in (0, 1)
        assert info["is_success"] == (terminated and not escapes)
        assert paid(steps[:-1], "contained") == paid(steps[:-1], "out") == 0
    assert {steps[-1][2] for steps in episodes} == {True, False}


def test_shaping_telescopes_to_the_first_potential_whatever_the_orders():
    sums, lengths = [], set()
    for delay in (0, 15, 40):
        env, steps = fought((15, 15), delay)
        assert steps[-1][2]
        shaping = [step[4]["reward_components"]["pressure"] for step in steps]
        sums.append(np.polyval(shaping[::-1], env.reward_spec.discount))
        lengths.add(len(steps))
    assert len(lengths) == 3 and sums[0] > 0
    assert sums == pytest.approx([sums[0]] * 3)


def test_turning_shaping_off_changes_nothing_else():
    shaped, plain = (list(play(preset("Easy", shaping=on), "doctrine", 1)) for on in (True, False))
    assert any(step[4]["reward_components"]["pressure"] for step in shaped)
    for with_it, without in zip(shaped, plain, strict=True):
        assert without[4]["reward_components"] == with_it[4]["reward_components"] | {"pressure": 0}


def test_a_structure_that_is_alight_at_the_limit_is_charged_as_if_it_were_lost():
    def unpaid(structures):
        env = incident(field(shape=(100, 100)), (50, 50), structures=structures, minutes=15)
        steps = wait(env)
        assert steps[-1][4]["structures_lost"] == 0
        return hidden(env)["episode"]["potential"]

    whole_map = 4000 * 100 * 100 * 0.09
    assert unpaid([Structure((50, 50), 1)]) - unpaid([]) == pytest.approx(250_000 / whole_map)


def test_a_penalty_stops_at_its_budget():
    mansions = [Structure((15, column), 10_000) for column in (12, 14)]
    env = incident(field(), (15, 10), structures=mansions)
    steps = wait(env, 150)
    budgets = {component.name: component.budget for component in env.reward_spec.components}
    assert steps[-1][4]["structures_lost"] == 2
    assert paid(steps, "structures") == pytest.approx(-budgets["structures"])


def test_the_same_fire_costs_less_on_a_larger_map():
    small, large = (wait(incident(field(shape=(n, n)), (15, 15)), 100) for n in (30, 60))
    assert paid(small, "land") == pytest.approx(4 * paid(large, "land"))
    assert paid(small, "land") < 0


def test_weather_is_never_a_penalty():
    gale = readings([0, 10, 20], wind=[0, 15, 15], temperature=[20, 45, 45])
    steps = wait(
        incident(field(LITTER, cell_size=200.0), (15, 15), weather=gale, shaping=False), 40
    )
    assert [step[1] for step in steps] == [0] * 40


def island(size):
    fuel = np.full((60, 30), BARREN)
    fuel[10 : 10 + size, 10 : 10 + size], fuel[:, :3] = GRASS, GRASS
    return land_of(fuel)


@pytest.mark.parametrize("token", [None, ("dozer", "line"), ("helicopter", "protect")])
def test_a_fire_that_dies_by_itself_earns_no_bonus(token):
    kind, mission = token or ("crew", None)
    env = incident(island(4), (11, 11), fleet={kind: 1})
    steps = [order(env, mission, (59, 1))] if mission else []
    steps += wait(env)
    assert steps[-1][2]
    assert paid(steps, "contained") + paid(steps, "out") == 0
    assert env.score().score < 0 if token else env.score().score == 0


def test_drops_on_a_fire_that_has_nowhere_to_go_earn_little():
    env = incident(island(4), (11, 11), fleet={"helicopter": 1})
    steps = [order(env, "attack", (11, 11)), *wait(env)]
    assert steps[-1][2] and total(steps, "events", "drop") > 0
    assert paid(steps, "contained") < 0.02


def test_a_fire_that_suppression_stops_earns_the_bonus():
    env, steps = fought((15, 15))
    assert steps[-1][2] and steps[-1][4]["is_success"]
    assert 0.1 < paid(steps, "contained") <= 0.2
    assert (paid(steps, "out") > 0) == (not look(env).burning.any())
    assert not env.step(np.zeros(4, int))[1]


def test_letting_a_fire_grow_never_raises_the_return():
    returns = [sum(step[1] for step in fought((15, 15), delay)[1]) for delay in (0, 10, 20, 40)]
    assert returns == sorted(returns, reverse=True)


def test_a_fire_that_has_escaped_goes_on_but_is_no_success():
    _, steps = fought((1, 15), delay=25)
    escaped_at = [step[4]["events"]["escaped"] for step in steps].index(1)
    assert escaped_at < len(steps) - 1 and steps[-1][2]
    assert not steps[-1][4]["is_success"]
    assert paid(steps, "land_beyond") < 0 == paid(steps, "contained")
    assert paid(steps, "escape") == -0.05


def test_the_time_limit_truncates():
    steps = wait(incident(field(), (15, 15), minutes=25, wait_minutes=10))
    assert [(step[4]["minute"], *step[2:4]) for step in steps] == [
        (10, False, False),
        (20, False, False),
        (25, False, True),
    ]


def test_a_fire_driven_off_the_map_is_charged_for_what_lies_beyond():
    def twin_loss(column):
        env = incident(field(), (15, column), weather=Weather.steady(wind=3), minutes=30)
        return env.score().twin_loss

    assert twin_loss(27) > 0.5 * twin_loss(2)
