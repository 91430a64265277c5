import numpy as np
import pytest

from backburn.wildfire import Structure, Weather
from backburn.wildfire.task import layout
from tests.wildfire.incidents import (
    BARREN,
    CHAPARRAL,
    GRASS,
    assert_same,
    field,
    hidden,
    incident,
    land_of,
    look,
    minute_when,
    order,
    play,
    preset,
    total,
    wait,
)

HOUSE = (15, 14)


def threatened_house(value=1.0, **arguments):
    house = Structure(HOUSE, value)
    return incident(field(), (15, 10), structures=[house], bases=[(15, 18)], **arguments)


def in_state(state):
    return lambda scene: scene.structures[0].state == state


def test_a_structure_catches_when_fire_reaches_it_and_is_lost_a_while_later():
    env = threatened_house()
    caught = minute_when(env, in_state("alight"))
    assert caught == np.ceil(look(env).arrival[HOUSE])
    assert 10 <= minute_when(env, in_state("lost")) - caught <= 60


def test_its_loss_is_paid_once_at_that_moment_and_by_value():
    def payments(value):
        infos = [step[4] for step in wait(threatened_house(value), 150)]
        assert infos[-1]["structures_lost"] == 1
        paid = [info for info in infos if info["reward_components"]["structures"]]
        assert [info["events"]["structure_lost"] for info in paid] == [1]
        return paid[0]["reward_components"]["structures"]

    assert payments(1.0) == pytest.approx(2 * payments(0.5))
    assert payments(1.0) < 0


@pytest.mark.parametrize("kind", ["engine", "helicopter"])
def test_one_that_has_caught_can_still_be_saved(kind):
    env = threatened_house(fleet={kind: 1})
    minute_when(env, in_state("alight"))
    order(env, "protect", HOUSE)
    steps = wait(env, 100)
    assert look(env).structures[0].state == "intact"
    assert total(steps, "reward_components", "structures") == 0


@pytest.mark.parametrize("kind", ["crew", "engine", "dozer", "smokejumpers", "tanker"])
def test_a_guard_sent_in_time_keeps_it(kind):
    env = threatened_house(fleet={kind: 1})
    wait(env, 25)
    order(env, "protect", HOUSE)
    wait(env, 200)
    scene = look(env)
    assert scene.structures[0].state == "intact"
    assert np.isfinite(scene.arrival[15, 13])


@pytest.mark.parametrize(("fuel", "catches"), [(GRASS, False), (CHAPARRAL, True)])
def test_only_tall_flames_light_a_structure_on_bare_ground(fuel, catches):
    codes = np.full((30, 30), fuel)
    codes[HOUSE] = BARREN
    env = incident(land_of(codes), (15, 10), structures=[HOUSE], weather=Weather.steady(wind=2))
    assert total(wait(env, 120), "events", "structure_caught") == catches
    assert np.isfinite(look(env).arrival[15, 15])


def test_a_fire_is_not_contained_while_a_structure_is_alight():
    codes = np.full((5, 5), BARREN)
    codes[2, 1:3] = GRASS
    steps = wait(incident(land_of(codes), (2, 1), structures=[(2, 2)]))
    assert steps[-1][2] and steps[-1][4]["events"]["structure_lost"] == 1


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["doctrine", "random"])
@pytest.mark.parametrize("seed", range(3))
def test_a_town_s_index_finds_what_looking_at_every_structure_does(policy, seed, monkeypatch):
    cells = np.random.default_rng(seed).integers(70, size=(900, 2)).tolist()

    def game():
        arguments = {
            "landscape": field(102, (70, 70)),
            "structures": cells,
            "task": {"minutes": 100, "wind": 9},
        }
        env = preset("Hard", **arguments)
        return len(hidden(env).get("structure_cells", ())), list(play(env, policy, seed))

    indexed, steps = game()
    monkeypatch.setattr(layout, "_FEW_STRUCTURES", 10_000)
    unindexed, expected = game()
    assert indexed and not unindexed and total(steps, "events", "structure_caught")
    assert_same(steps, expected)
