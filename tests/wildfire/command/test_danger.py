"""A unit is overrun when its time runs out, and the commander can see that coming."""

import numpy as np
import pytest

from backburn.wildfire import Weather
from backburn.wildfire.fleet.danger import BUILD_UP_MINUTES
from backburn.wildfire.task.enquiry import options
from tests.wildfire.command.scenes import ask, at_work, give, now, run, told, unit, v1
from tests.wildfire.incidents import BRUSH, CHAPARRAL, field, hidden, play, readings

TALL_GRASS = 3
GALE = Weather.steady(midflame_wind=1.3, wind_from=270)


def before_the_head(**arguments):
    """A crew that is sent to a house in the fire's way."""
    house = (30, 60)
    given = {"weather": GALE, "structures": [house], "bases": [(22, 62)]} | arguments
    env = told(field(CHAPARRAL, (60, 90)), (30, 5), **given)
    return env, house


def test_a_unit_left_in_the_fire_s_way_is_overrun_soon_after_its_margin_ends():
    env, house = before_the_head(task={"classes": {"crew": {"line_rate": 0.2}}})
    job = ask(env, "protect", house).job
    give(env, "protect", house)
    assert run(env, until="in_danger")["overrun"] == 0
    assert job.arrival < now(env) <= job.arrival + job.margin - 20 + 3
    assert run(env, until="overrun")["overrun"] == 1
    assert 0 < now(env) - (job.arrival + job.margin) < 40
    assert env.score().loss > env.task.overrun_dollars


def test_a_recall_at_the_alarm_saves_it():
    env, house = before_the_head(task={"classes": {"crew": {"line_rate": 0.2}}})
    give(env, "protect", house)
    run(env, until="in_danger")
    give(env, "recall")
    assert run(env)["overrun"] == 0


def on_the_flank(seed, **task):
    """The wind backs from west to south after two hours, and the north flank becomes a head."""
    sky = readings([0, 120, 130, 600], wind=[1, 1, 9, 9], wind_from=[270, 270, 180, 180])
    given = {"weather": sky, "bases": [(58, 2)], "fleet": {"dozer": 1}, "task": task}
    env = told(field(147, (90, 90)), (60, 15), seed, **given)
    run(env, 100)
    rows, columns = np.nonzero(env.true_state().front)
    return env, (int(rows.min()), int(columns[rows.argmin()]))


@pytest.mark.parametrize("seed", range(5))
def test_the_forecast_warns_of_a_flank_that_will_become_a_head(seed):
    env, flank = on_the_flank(seed)
    job = ask(env, "attack", flank).job
    assert job.arrival + job.margin < 120
    blind, _ = on_the_flank(seed, wind_forecast=False)
    assert ask(blind, "attack", flank).job.margin > job.margin + 30


def test_a_turn_of_the_wind_renews_the_outlook():
    sky = readings([0, 10, 20, 600], wind=[2, 2, 2, 2], wind_from=[270, 270, 180, 180])
    env = told(field(BRUSH, (60, 60)), (45, 15), weather=sky, task={"wind_forecast": False})
    to_the_north = hidden(env)["outlook"]["arrival"].reshape(62, 62)[:36]
    run(env, 19)
    assert not to_the_north.any()
    run(env, 2)  # the next is not due until minute 30
    assert to_the_north.any()


@pytest.mark.parametrize("kind", ["crew", "engine", "dozer"])
def test_a_unit_s_margin_is_its_order_s_once_it_is_given(kind):
    """It is greater only where the order's was that of its route."""
    env, gains = v1("Hard", observation="features", fleet={kind: 1}), []
    for seed in range(30):
        env.reset(seed=seed)
        jobs = options(env._incidents, 0, 0)
        action = min(jobs.keys() - {0}, key=lambda action: jobs[action].margin, default=0)
        if action and np.isfinite(jobs[action].margin):
            env.step(action)
            run(env, 1)
            gains.append(options(env._incidents, 0, 0)[0].margin - jobs[action].margin)
    assert len(gains) > 10 and min(gains) > -2
    assert np.mean(np.abs(gains) < 2) > 0.8


@pytest.mark.parametrize(("safe_minutes_ago", "overruns"), [(1, 0), (20, 1)])
def test_only_a_front_that_has_had_time_to_build_up_overruns(safe_minutes_ago, overruns):
    slow = {"classes": {"crew": {"line_rate": 0.2}}}
    env, house = before_the_head(task=slow)
    give(env, "protect", house)
    run(env, until="overrun")
    caught = now(env)
    env, house = before_the_head(task=slow)
    give(env, "protect", house)
    run(env, until=lambda env: now(env) >= caught - 1)
    hidden(env)["units"]["spared_until"] = caught - safe_minutes_ago + BUILD_UP_MINUTES
    assert run(env, 1)["overrun"] == overruns


def test_a_route_keeps_out_of_the_fire_s_path():
    """The straight way crosses just before the head."""
    env = told(
        field(CHAPARRAL, (70, 90)), (35, 20), weather=GALE, bases=[(10, 27)], structures=[(60, 27)]
    )
    give(env, "protect", (60, 27))
    columns = []
    events = run(env, until=lambda env: columns.append(unit(env).column) or at_work(env))
    assert at_work(env) and not events["overrun"] and min(columns) < 20


@pytest.mark.parametrize("name", ["Hard", "Outbreak"])
def test_looking_ahead_leaves_the_fire_as_it_was(name):
    """The twin has no outlook, and nobody asks about its units."""
    env = v1(name, observation="features")
    for seed in range(3):
        list(play(env, "idle", seed))
        score = env.score()
        assert score.loss == score.twin_loss > 0


def test_in_steady_weather_the_outlook_is_what_happens():
    env = told(field(TALL_GRASS, (60, 90)), (30, 5), weather=Weather.steady(wind=2, wind_from=270))
    expected = hidden(env)["outlook"]["arrival"].reshape(62, 92)[1:-1, 1:-1].copy()
    run(env, env.task.outlook_minutes)
    arrival = env.true_state().arrival
    both = (expected > 0) & np.isfinite(arrival)
    assert both.sum() > 0.98 * np.isfinite(arrival).sum() > 100
    assert expected[both] == pytest.approx(arrival[both], abs=1.5)


def test_the_worth_behind_an_ignition_is_all_that_it_will_burn():
    house = (30, 12)
    env = told(
        field(TALL_GRASS, (60, 90)),
        (30, 5),
        weather=Weather.steady(wind=2, wind_from=270),
        structures=[house],
    )
    worth = hidden(env)["outlook"]["worth"].max()
    cells = (hidden(env)["outlook"]["arrival"] > 0).sum()
    task = env.task
    assert worth == pytest.approx(
        (cells - 1) * 0.09 * task.land_dollars + task.house_dollars, rel=0.5
    )


def test_the_alarm_comes_early_for_a_unit_that_is_slow_to_get_away():
    crawling = {"classes": {"crew": {"line_rate": 0.2, "speed": (0.7,) * 4, "road_speed": 1}}}
    env, house = before_the_head(bases=[(30, 61)], task=crawling | {"outlook_minutes": 360})
    give(env, "protect", house)
    assert run(env, until="in_danger")["in_danger"]
    alarm = now(env)
    assert run(env, until="overrun")["overrun"] and now(env) - alarm > 100


def test_the_forecast_s_errors_do_not_repeat():
    """If they did, the true wind could be solved for as one lead's truth became the next's."""
    sky = readings([0, 2000], wind=[4, 4], wind_from=[270, 270])
    env, told_of = told(field(CHAPARRAL, (20, 90)), (10, 5), weather=sky), set()
    give(env, "attack", (10, 5))
    for _ in range(6):
        told_of.add(float(hidden(env)["forecast"]["wind"][1]))
        run(env, 10)
    assert len(told_of) == 6


def test_each_minute_past_a_margin_is_an_overstay():
    env, house = before_the_head(task={"classes": {"crew": {"line_rate": 0.2}}})
    give(env, "protect", house)
    assert run(env, until="in_danger")["overstay"] == 0
    due = hidden(env)["units"]["leave_by"].max()
    assert run(env, until="overrun")["overstay"] == pytest.approx(now(env) - due, abs=3)
    assert now(env) - due > 6


def test_staying_at_base_and_going_there_read_as_safe():
    env = v1("Hard", observation="features")
    waits, recalls = map(env.feature_names.index, ("wait_margin", "recall_margin"))
    read = set()
    observation, info = env.reset(seed=0)
    policy = env.make_policy("doctrine")
    while info["minute"] < 120:
        is_out = bool(info["action_mask"][-1])
        read.add((is_out, float(observation[recalls if is_out else waits])))
        observation, *_, info = env.step(policy(observation, info))
    assert read == {(False, 3), (True, 3)}
