import numpy as np
import pytest

from backburn.wildfire import Weather, surface_fire
from tests.wildfire.incidents import (
    BARREN,
    BRUSH,
    CHAPARRAL,
    GRASS,
    LITTER,
    field,
    in_phase,
    incident,
    land_of,
    look,
    minute_when,
    order,
    readings,
    smouldering,
    total,
    wait,
    watch,
)

CHAIN = 20.1168


def chains_per_hour(kind, fuel):
    env = smouldering(np.full((30, 30), fuel), fleet={kind: 1})
    order(env, "line", (26, 12))
    first = minute_when(env, lambda scene: scene.line.sum() >= 1)
    ninth = minute_when(env, lambda scene: scene.line.sum() >= 9)
    return 8 * 30 / CHAIN / (ninth - first) * 60


@pytest.mark.parametrize(("fuel", "published"), [(GRASS, 17), (CHAPARRAL, 6.6), (LITTER, 10.5)])
def test_a_crew_builds_line_at_the_rates_of_broyles_and_no_faster(fuel, published):
    assert 0.8 * published < chains_per_hour("crew", fuel) <= published


def test_a_dozer_outworks_a_crew_and_is_slowed_by_heavy_fuel():
    assert chains_per_hour("dozer", GRASS) > 2 * chains_per_hour("dozer", BRUSH)
    assert chains_per_hour("dozer", BRUSH) > 2 * chains_per_hour("crew", BRUSH)


@pytest.mark.parametrize("kind", ["crew", "engine", "dozer", "smokejumpers", "helicopter"])
def test_each_class_can_contain_a_small_mild_fire_alone(kind):
    env = incident(field(9), (15, 15), fleet={kind: 1}, bases=[(12, 12)])
    for scene in watch(env, 600):
        if scene.units[0].phase == "ready":
            order(env, "attack", (15, 15))
    assert scene.contained and not scene.escaped
    assert env.score().score > 0.5


@pytest.mark.parametrize(
    ("kind", "wind", "flames", "works"),
    [
        ("crew", 0.0, (0, 1.2), True),
        ("crew", 0.9, (1.2, 2.4), False),
        ("dozer", 0.9, (1.2, 2.4), True),
        ("dozer", 2.3, (2.4, 9), False),
    ],
)
def test_direct_attack_fails_above_a_flame_length(kind, wind, flames, works):
    """The fire runs down a strip one cell wide, so its head is all that there is to attack."""
    assert flames[0] < surface_fire(12, midflame_wind=wind).flame_length < flames[1]
    fuel = np.full((5, 12), BARREN)
    fuel[2, 1:-1] = 12
    env = incident(
        land_of(fuel, cell_size=120.0),
        (2, 1),
        weather=Weather.steady(midflame_wind=wind),
        fleet={kind: 1},
    )
    order(env, "attack", (2, 2))
    wait(env, 200)
    assert look(env).line.any() == works


def long_fire(kind):
    """A slow fire from one side of the map to the other, and a unit to the north of it."""
    strip = [(15, column) for column in range(30)]
    return incident(field(LITTER), None, ignitions=strip, fleet={kind: 1}, bases=[(10, 15)])


def test_a_crew_that_cannot_reach_the_far_side_attacks_the_near_one():
    env = long_fire("crew")
    order(env, "attack", (16, 15))
    assert total(wait(env, 45), "events", "route_blocked") > 0
    assert look(env).line[14].any() and not look(env).line[16].any()


def test_an_engine_runs_dry_and_goes_back_for_more():
    env = long_fire("engine")
    order(env, "attack", (14, 15))
    wetted = np.zeros((30, 30), bool)
    for scene in watch(env, 400):
        wetted |= scene.wet_minutes > 0
        if scene.units[0].phase == "return":
            break
    assert scene.units[0].phase == "return"
    assert 5 < wetted.sum() < np.isfinite(scene.due).sum()


def test_burning_out_lights_the_side_of_the_line_that_faces_the_fire():
    land = field(shape=(40, 70))
    sky = Weather.steady(moisture=(0.1, 0.1, 0.1, 1, 1))
    env = incident(land, (20, 3), weather=sky, fleet={"crew": 1}, bases=[(10, 52)])
    order(env, "burn out", (20, 50))
    steps = wait(env, 175)
    scene = look(env)
    burned = np.isfinite(scene.arrival)
    assert total(steps, "events", "backfire") > 10
    assert scene.line[12:28, 50].all() and burned[12:28, 49].all()
    assert not burned[:, 50:].any() and not burned[:, 30].any()


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_crew_left_in_the_way_of_a_blow_up_is_overrun(withdrawn):
    gale = readings([0, 50, 55], wind=[0, 0, 18], humidity=0.08)
    land = field(CHAPARRAL, (40, 60))
    env = incident(land, (20, 10), weather=gale, fleet={"crew": 1}, bases=[(20, 45)])
    order(env, "line", (20, 40))
    wait(env, 15)
    if withdrawn:
        order(env, "recall")
    steps = wait(env, 150)
    assert total(steps, "events", "overrun") == (not withdrawn)
    assert (look(env).units[0].phase == "lost") == (not withdrawn)
    assert env.action_masks()[0][1] == withdrawn
    assert (total(steps, "reward_components", "overrun") < -1) == (not withdrawn)


def test_a_crew_steps_clear_of_low_flames():
    env = incident(field(), (15, 10), fleet={"crew": 1}, bases=[(15, 13)])
    order(env, "protect", (15, 12))
    steps = wait(env, 200)
    assert np.isfinite(look(env).arrival[15, 13])
    assert total(steps, "events", "overrun") == 0


def test_smokejumpers_are_first_in_and_last_out():
    def timeline(kind):
        env = smouldering(np.full((30, 90), GRASS), fleet={kind: 1})
        order(env, "protect", (15, 70))
        return [minute_when(env, in_phase(phase)) for phase in ("operate", "return", "ready")]

    jumpers, crew = timeline("smokejumpers"), timeline("crew")
    assert jumpers[0] < crew[0]
    assert jumpers[2] - jumpers[1] > crew[2] - crew[1]
