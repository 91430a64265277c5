import threading

import pytest

pytest.importorskip("pygame")

import gymnasium as gym
import numpy as np
import pygame
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.core.seeds import policy_seed
from backburn.wildfire.fleet.orders import NO_ORDER
from backburn.wildfire.fleet.state import ATTACK, MISSION_NAMES, RECALL
from backburn.wildfire.play import layout
from backburn.wildfire.play.game import Game
from tests.wildfire.play.table import Table, wildfire


@pytest.fixture
def sit(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    tables = []
    yield lambda *given: tables.append(Table(*given)) or tables[-1]
    for table in tables:
        table.session.close()


def state_of(game):
    return {name: game.incidents.memory.own[name].tobytes() for name in ("cells", "units", "fire")}


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "minutes"), [("Hard", 90), ("Large", 6)])
def test_clicking_doctrines_orders_gets_doctrines_score(sit, preset, minutes):
    table, env = sit(wildfire(preset, minutes=minutes), 3), wildfire(preset, minutes=minutes)
    observation, info = env.reset(seed=3)
    doctrine, ended, waits, clicked = env.make_policy("doctrine"), False, [], 0
    while not ended:
        action = doctrine(observation, info)
        unit, mission, target = env._incidents.order_for(0, action)
        observation, _, terminated, truncated, info = env.step(action)
        ended = terminated or truncated
        if unit < 0:
            waits.append("w")
            continue
        table.press(*waits)
        waits, clicked = [], clicked + 1
        table.click_unit(unit)
        table.click_button(MISSION_NAMES[mission])
        if mission != RECALL:
            table.click_cell(env._incidents.place(target))
        assert table.game.minute == info["minute"]
    table.press(*waits)
    table.finish()

    score = env.score().score
    assert clicked >= 3 and score != 0
    assert table.session.scores == [{"seed": 3, "score": score, "doctrine_score": score}]


def test_time_passes_only_when_playing_and_at_the_chosen_speed(sit):
    table = sit(wildfire())
    table.session.tick(5)
    assert table.game.minute == 0
    table.press("space")
    table.session.tick(2)
    assert table.game.minute == 4
    table.press("=", "+")
    table.session.tick(1)
    assert table.game.minute == 12
    table.press(*"-" * 9)
    table.session.tick(2)
    table.click_button("pause")
    table.session.tick(9)
    assert table.game.minute == 13


@pytest.mark.slow
def test_looking_changes_the_picture_and_not_the_fire(sit):
    table = sit(wildfire("Large"))
    before, pictures = state_of(table.game), [table.pixels()]
    for key in "123z":
        table.press(key)
        pictures.append(table.pixels())
    maps = [picture[100:600, layout.MAP[0] : layout.MAP[2]] for picture in pictures]
    assert len({each.tobytes() for each in maps}) == 5
    assert table.scene.fuel.shape == (128, 128)
    table.press("3", "z")
    assert np.array_equal(table.pixels(), pictures[0])
    assert state_of(table.game) == before


def test_a_refusal_says_why_and_costs_no_time(sit):
    table = sit(wildfire(fleet={"engine": 1, "crew": 1}))
    engine = table.game.labels.index("Engine 1")
    table.click_cell((7, 7))
    assert "Pick a unit" in table.desk.refusal
    table.click_unit(engine)
    quiet = table.pixels()
    table.press("b")
    assert 'Engine 1 has no "burn out" mission' in table.desk.refusal
    assert (table.pixels()[10:42] != quiet[10:42]).any()
    table.press("r")
    assert (table.desk.refusal, table.game.minute) == ("Engine 1 is at its base already", 0)

    table.click_cell((7, 7))
    table.click_unit(engine)
    table.click_cell((7, 7))
    assert (table.desk.refusal, table.game.minute) == ("Engine 1 is preparing; recall it first", 1)
    table.press("r")
    assert (table.scene.units[engine].phase, table.game.minute) == ("return", 2)


def test_a_unit_in_the_field_is_picked_on_the_map(sit):
    table = sit(wildfire(fleet={"crew": 1, "helicopter": 1}))
    table.press("tab", "tab")
    table.click_cell(tuple(np.argwhere(table.scene.front_flame)[0]))
    table.press(*"w" * 16)
    assert table.desk.unit is None and table.scene.units[1].phase == "operate"
    table.click_cell(table.scene.units[1].cell)
    assert table.desk.unit == 1
    table.click((0, 0), button=3)
    assert table.desk.unit is None


def test_the_hint_is_the_planners_order_and_can_be_followed(sit):
    table, env = sit(wildfire(), 2), wildfire()
    observation, info = env.reset(seed=2)
    planner = env.make_policy("planner")
    planner.reset(policy_seed(2))
    action = planner(observation, info)
    before = state_of(table.game)
    table.press("h")
    table.finish()
    assert table.desk.hint == env._incidents.order_for(0, action)
    assert state_of(table.game) == before

    table.press("return")
    env.step(action)
    assert table.desk.hint is None
    assert state_of(table.game)["units"] == env._incidents.memory.own["units"].tobytes()


def test_the_window_answers_while_the_planner_thinks_and_a_late_hint_lapses(sit, monkeypatch):
    thought = threading.Event()
    monkeypatch.setattr(Game, "advice", lambda *_: thought.wait(600) and NO_ORDER)
    table = sit(wildfire())
    table.press("h")
    late = table.session._hint
    table.press("w")
    assert table.game.minute == 1
    thought.set()
    assert late.cancelled() or late.result() == NO_ORDER
    table.finish()
    assert table.desk.hint is None


def test_a_fire_can_be_played_again_or_left_for_the_next(sit):
    table = sit(wildfire(minutes=2), 5)
    first = table.pixels()
    for key, seed in (("s", 5), ("n", 6)):
        table.press("w", "w", "w")
        table.finish()
        table.press(key)
        assert (table.game.seed, table.game.minute) == (seed, 0)
        assert np.array_equal(table.pixels(), first) == (seed == 5)
    assert [(game["seed"], game["score"]) for game in table.session.scores] == [(5, 0), (5, 0)]


def test_clicks_land_in_a_window_of_another_size(sit):
    table = sit(wildfire())
    pygame.display.set_mode((layout.SIZE[0] // 2, layout.SIZE[1] // 2 + 100))
    table.press("tab")
    x, y = layout.point_of(table.scene, (3, 11))
    table.click((x / 2, y / 2 + 50))
    assert table.scene.units[0].target == (3, 11)


@pytest.mark.parametrize("count", [0, 10, 11, 22, 23, 64])
def test_every_unit_of_any_fleet_has_its_own_card(count):
    cards = layout.cards(count)
    for number, (left, top, right, bottom) in enumerate(cards):
        middle = (left + right) / 2, (top + bottom) / 2
        assert [n for n, box in enumerate(cards) if layout.holds(box, middle)] == [number]
        assert bottom - top >= 24 and bottom < layout.BRIEF_TOP and right <= layout.COLUMN


ORDERS = st.tuples(st.integers(0, 6), st.sampled_from([ATTACK, *range(5)]), st.integers(0, 25))


@given(st.integers(0, 40), st.lists(ORDERS, min_size=6, max_size=20))
def test_an_order_is_explained_away_exactly_when_the_world_would_refuse_it(seed, orders):
    game = Game(wildfire("Hard", observation="features"), seed)
    for unit, mission, pause in orders:
        order = game.order(unit % len(game.labels), mission, (pause % 25, 12))
        why = game.refusal(order)
        if game.ended:
            break
        game.give(order)
        assert bool(game.info["events"]["order_refused"]) == (why is not None), why
        for _ in range(pause):
            game.give(NO_ORDER)


@pytest.mark.slow
def test_in_v1_an_order_takes_no_time_and_a_unit_that_is_out_can_be_redirected(sit):
    table = sit(gym.make("backburn/Wildfire-Hard-v1", minutes=60).unwrapped)
    dozer, state = table.game.env.unit_names.index("dozer"), table.game.env.true_state()
    first, *_, last = map(tuple, np.argwhere(state.front).tolist())
    table.click_unit(dozer)
    table.click_cell(first)
    assert (table.game.minute, table.scene.units[dozer].target) == (0, first)
    table.press(*"w" * 17)
    table.click_unit(dozer)
    table.click_cell(last)
    assert table.desk.refusal is None and table.scene.units[dozer].target == last
    table.click_unit(dozer)
    table.press("r")
    assert "this minute" in table.desk.refusal
    table.press("w", "h")
    table.finish()
    table.press("return")
    assert table.desk.refusal is None and not table.game.info["events"]["order_refused"]
    table.press(*"w" * 60)
    table.finish()
    assert table.session.scores[0]["doctrine_score"] != 0
