"""Units do as they are told, at any time, and say why when they cannot."""

from datetime import datetime

import numpy as np
import pytest

from backburn.wildfire import Weather
from backburn.wildfire.fleet.state import CUTTING
from tests.wildfire.command.scenes import ask, at_work, burned, give, now, run, told, unit
from tests.wildfire.incidents import (
    BARREN,
    BRUSH,
    GRASS,
    LAKE,
    LITTER,
    field,
    hidden,
    land_of,
    readings,
)

SLOW = 9  # timber litter, which creeps


def grown(fuel=SLOW, minutes=400, **arguments):
    env = told(field(fuel, (60, 60)), (30, 30), minutes=1500, **arguments)
    run(env, minutes)
    return env


def edge(env, side):
    rows, columns = np.nonzero(env.true_state().front)
    at = {"north": rows.argmin(), "south": rows.argmax()}[side]
    return int(rows[at]), int(columns[at])


@pytest.mark.parametrize("side", ["north", "south"])
def test_a_unit_starts_where_it_is_sent_and_builds_on_from_there(side):
    env = grown(minutes=700)
    target = edge(env, side)
    give(env, "attack", target)
    run(env, until=lambda env: env.true_state().lines.any())
    (first,) = np.argwhere(env.true_state().lines)
    assert np.hypot(*(first - target)) <= 2.5
    run(env, 60)
    line = np.argwhere(env.true_state().lines)
    gaps = np.abs(line[:, None] - line[None]).max(axis=2) + 99 * np.eye(len(line))
    assert len(line) >= 4 and gaps.min(axis=1).max() <= 2


def test_an_order_away_from_the_fire_is_refused_with_its_cause():
    env = grown()
    assert "no such work" in ask(env, "attack", (5, 55)).refusal
    assert give(env, "attack", (5, 55))["events"]["order_refused"]
    assert unit(env).phase == "ready"


def test_a_place_with_no_way_to_it_is_masked_for_wheels_and_not_for_wings():
    fuel = np.full((30, 30), SLOW)
    fuel[:, 8:11] = LAKE
    env = told(land_of(fuel), (15, 20), fleet={"engine": 1, "helicopter": 1})
    assert "no way" in ask(env, "attack", (15, 20)).refusal
    assert not ask(env, "attack", (15, 20), unit=1).refusal
    seen = dict(zip(env.feature_names, env._incidents.observation(0), strict=True))
    assert seen["unit_like_helicopter"] == 1  # the engine has no order to be asked about


@pytest.mark.parametrize("kind", ["crew", "engine", "dozer", "helicopter", "smokejumpers"])
def test_it_arrives_when_it_was_said_to(kind):
    roads = np.zeros((60, 60), bool)
    roads[1] = True
    env = told(field(LITTER, (60, 60), roads=roads), (40, 50), fleet={kind: 1})
    run(env, 30)
    promised = ask(env, "attack", (40, 50)).job.arrival
    give(env, "attack", (40, 50))
    run(env, until=at_work)
    assert promised - now(env) == pytest.approx(0, abs=4) and now(env) > 40


def test_a_unit_in_the_field_is_redirected_without_going_home():
    env = grown(minutes=700)
    give(env, "attack", edge(env, "north"))
    run(env, until=at_work)
    south, before = edge(env, "south"), now(env)
    assert not give(env, "attack", south)["events"]["order_refused"] and now(env) == before
    rows = [unit(env).row]
    run(env, until=lambda env: rows.append(unit(env).row) or at_work(env))
    assert min(rows) >= rows[0] - 1 and abs(rows[-1] - south[0]) <= 2


def test_a_route_goes_through_the_burn_when_that_has_cooled():
    env = grown(minutes=900)
    give(env, "attack", edge(env, "north"))
    run(env, until=at_work)
    give(env, "attack", edge(env, "south"))
    on_black = []
    run(
        env,
        until=lambda env: (
            on_black.append(burned(env)[unit(env).row, unit(env).column]) or at_work(env)
        ),
    )
    assert np.mean(on_black) > 0.5


def test_the_order_that_a_unit_is_at_loses_it_no_work():
    def line_after(nagging):
        env = grown()
        give(env, "attack", edge(env, "north"))
        run(env, until=at_work)
        for _ in range(40):
            run(env, 1)
            if nagging:
                give(env, "attack", (unit(env).row, unit(env).column))
        return env.true_state().lines.sum()

    assert line_after(True) >= line_after(False) - 1 >= 2


def test_a_unit_takes_one_order_a_minute():
    env = grown()
    give(env, "attack", edge(env, "north"))
    assert "this minute" in ask(env, "recall").refusal
    run(env, 1)
    assert not ask(env, "recall").refusal


def test_a_recall_and_a_new_order_skip_no_preparation():
    env = grown(fleet={"tanker": 1}, minutes=100)
    first = ask(env, "attack", edge(env, "north")).job.arrival
    give(env, "attack", edge(env, "north"))
    run(env, 1)
    give(env, "recall")
    run(env, 1)
    assert "standing down" in ask(env, "attack", edge(env, "north")).refusal
    run(env, until="available")
    assert ask(env, "attack", edge(env, "north")).job.arrival > first


def test_calling_a_unit_out_is_paid_for_once():
    env = grown(fleet={"engine": 1})
    row = env.task.classes["engine"]
    assert give(env, "attack", edge(env, "north"))["cost"] == row.dollars_per_call > 0
    assert run(env, until="available")["out_of_water"] == 1
    before = env._report()[4]["cost"]
    info = give(env, "attack", edge(env, "south"))
    assert info["cost"] == before and not info["events"]["call_out"]


def test_a_unit_with_no_work_says_so_and_in_the_end_goes_home():
    fuel = np.full((30, 30), BARREN)
    fuel[3:6, 3:6] = fuel[15:29, 15:29] = LITTER
    env = told(land_of(fuel), (4, 4), ignitions=[(4, 4), (22, 22)], fleet={"dozer": 1})
    give(env, "attack", (4, 4))
    run(env, until="no_work")
    idle_from = now(env)
    assert unit(env).phase == "operate"
    assert run(env, until="released")["no_work"] == 0
    assert unit(env).phase == "return" and now(env) - idle_from == pytest.approx(20, abs=4)


@pytest.mark.parametrize("seed", range(4))
def test_work_that_a_unit_must_drop_does_not_count_as_waiting(seed):
    """A cell of brush takes a crew over 20 minutes, and the fire comes first."""
    env = told(
        field(BRUSH, (60, 60)), (30, 30), seed, task={"classes": {"crew": {"line_rate": 0.5}}}
    )
    run(env, 30)
    give(env, "attack", edge(env, "north"))
    worked = []

    def is_released(env):
        worked.extend([now(env)] * int(hidden(env)["units"]["activity"][0] == CUTTING))
        return unit(env).phase == "return"

    run(env, 300, until=is_released)
    assert worked and (unit(env).phase != "return" or now(env) - worked[-1] >= 19)


def flying(start_hour, minutes):
    sky = readings([0, 3000], start=datetime(2025, 6, 21, start_hour))
    fleet = {"helicopter": 1}
    return told(field(10, (90, 90)), (45, 45), weather=sky, fleet=fleet, minutes=minutes)


def keep_flying(env, until):
    """Returns the minutes that it was aloft."""
    aloft, events = 0, {}
    while not (until in events or env._incidents.is_over(0)):
        if unit(env).phase == "ready" and not ask(env, "attack", edge(env, "north")).refusal:
            give(env, "attack", edge(env, "north"))
        events = run(env, 1)
        aloft += unit(env).phase in ("travel", "operate")
    return aloft


def test_aircraft_go_home_at_sunset_and_fly_again_at_sunrise():
    env = flying(18, 900)
    run(env, 60)
    keep_flying(env, "dusk")
    # At 45° north the sun of midsummer is up for 15 h 26 min.
    assert 18 * 60 + now(env) == pytest.approx(720 + 463, abs=11)
    run(env, 60)
    assert "night" in ask(env, "attack", edge(env, "north")).refusal
    run(env, until="available")
    assert 18 * 60 + now(env) - 1440 == pytest.approx(720 - 463, abs=11)


def test_a_pilot_flies_eight_hours_in_a_day():
    env = flying(4, 930)
    run(env, 120)
    assert keep_flying(env, "never") == pytest.approx(480, abs=2)
    assert "rest" in ask(env, "attack", edge(env, "north")).refusal


def test_a_crew_slows_as_it_tires_and_then_must_rest():
    fuel = np.full((70, 70), BRUSH)
    fuel[-5:, -5:], fuel[-4:-1, -4:-1] = BARREN, LITTER
    fuel[:, :] = np.where(fuel == BRUSH, GRASS, fuel)
    sky = Weather.steady(moisture=(0.25, 0.25, 0.25, 0.6, 0.9))
    env = told(land_of(fuel, 100.0), (67, 67), weather=sky, minutes=2000)
    paces = []
    for row in range(3, 60):
        if "rest" in (answer := ask(env, "line", (row, 10))).refusal:
            break
        paces.append(answer.job.pace)
        give(env, "line", (row, 10))
        run(env, 60)
    tiring = env.task.classes["crew"].tiring
    assert len(paces) == 17 and paces[0] / paces[-1] == pytest.approx(1 + 16 * tiring, rel=0.02)
    run(env, until=lambda env: unit(env).phase == "ready")
    home_at = now(env)
    run(env, until="available")
    assert now(env) - home_at == pytest.approx(480, abs=30)


def test_an_aircraft_at_work_is_told_how_far_off_another_fire_is():
    near, far = (10, 10), (10, 290)
    env = told(field(LITTER, (20, 300)), near, ignitions=[near, far], fleet={"helicopter": 1})
    give(env, "attack", near)
    run(env, until=at_work)
    flight = 280 * 30 / env.task.classes["helicopter"].air_speed
    assert ask(env, "attack", far).job.arrival - now(env) >= flight > 2
