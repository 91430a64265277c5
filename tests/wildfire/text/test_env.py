import copy
import json
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from backburn.kit.core.environment import env_factory
from backburn.kit.errors import InputError
from backburn.wildfire.env import WildfireEnv
from backburn.wildfire.text.tools import DAWDLING_MINUTES, FREE_TURNS, MOST_CALLS
from tests.wildfire import incidents
from tests.wildfire.text.crowded import WEST_WIND, call, meadow, preset, turn

HARD = "backburn/Wildfire-Hard-v0"


def test_a_turn_is_the_same_minutes_as_in_the_grid_view():
    text = meadow(structures=[(15, 20)])
    grid = incidents.incident(
        incidents.field(shape=(30, 40)),
        (15, 8),
        weather=WEST_WIND,
        fleet={"crew": 2, "engine": 1},
        minutes=60,
        structures=[(15, 20)],
    )
    _, reward, _, _, info = turn(
        text,
        call("dispatch", unit="crew 2", mission="line", target="r15c30"),
        call("forecast"),
        call("wait", minutes=3),
        call("dispatch", unit="engine", mission="protect", target="S1"),
        call("wait", minutes=20),
        call("recall", unit="crew 2"),
    )
    steps = [incidents.order(grid, "line", (15, 30), unit=2), *incidents.wait(grid, 3)]
    steps += [incidents.order(grid, "protect", (15, 20), unit=3), *incidents.wait(grid, 20)]
    steps += [incidents.order(grid, "recall", unit=2)]
    assert (
        info["refused"] == 0 and info["minute"] == 26 and info["cost"] == steps[-1][4]["cost"] > 0
    )
    assert text.score() == grid.score()
    assert reward == pytest.approx(sum(step[1] for step in steps), abs=1e-12)
    assert reward == pytest.approx(sum(info["reward_components"].values()), abs=1e-12)
    for group in ("reward_components", "events"):
        assert info[group] == pytest.approx(
            {n: incidents.total(steps, group, n) for n in info[group]}
        )


def test_of_a_class_the_unit_with_the_nearest_base_goes():
    env = meadow(bases=[(1, 1), (28, 38)])
    for target, unit in (("r2c2", "crew 1"), ("r27c37", "crew 2")):
        env.reset(seed=0)
        assert unit in turn(env, call("dispatch", unit="crew", target=target))[4]["replies"][0]


@pytest.mark.parametrize(
    ("bad", "why", "what_works"),
    [
        (call("dispatch", unit="tanker", target="head"), "no unit", "crew, engine"),
        (call("dispatch", unit="crew 3", target="head"), 'no "crew 3"', "crew 1 to 2"),
        (call("dispatch", unit=["crew", "engine"], target="head"), "one unit", "crew 1"),
        (call("dispatch", unit="crew"), "needs a target", "head, left"),
        (call("dispatch", unit="crew", target="spot"), "no spot fire", "head, left"),
        (call("dispatch", unit="crew", target="r30c0"), "off the map", "0 to 29"),
        (call("dispatch", unit="crew", target="-1, 4"), "off the map", "0 to 39"),
        (call("dispatch", unit="crew", target="S2"), "S1 to S1", "such as S1"),
        (call("dispatch", unit="crew", target="Paris"), 'no place "Paris"', "a cell such as"),
        (call("dispatch", unit="crew", mission="pray", target="head"), '"pray"', "burn out"),
        (call("dispatch", unit="engine", mission="line", target="head"), "no mission", "protect"),
        (call("dispatch", unit="crew 1", target="head"), "leaves in 9 min", "Ready now: crew"),
        (call("recall", unit="engine"), "engine 1 is ready", "recall: crew"),
        (call("wait", minutes=0), "1 or more", "such as 10"),
        (call("wait", minutes=-5), "1 or more", "such as 10"),
        (call("wait", minutes=float("nan")), "a number", "such as 10"),
        (call("wait", minutes=True), "a number", "such as 10"),
        (call("pray"), 'no tool "pray"', "dispatch, recall"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_why_and_what_would_work_and_changes_nothing(bad, why, what_works):
    env = meadow(structures=[(15, 20)])
    turn(env, call("dispatch", unit="crew 1", target="heel"))
    before = env.score()
    briefing, reward, terminated, truncated, info = turn(env, bad)
    (reply,) = info["replies"]
    assert why in reply and what_works in reply and reply in briefing
    assert (reward, terminated, truncated, info["minute"]) == (0, False, False, 1)
    assert info["refused"] == info["events"]["order_refused"] == 1 and env.score() == before


def test_aircraft_in_a_gale_are_refused_and_shown_as_grounded():
    env = meadow(weather=incidents.Weather.steady(wind=17), fleet={"tanker": 1, "helicopter": 1})
    briefing, *_, info = turn(env, call("dispatch", unit="tanker", target="head"))
    assert "wind over 58 km/h" in info["replies"][0] and "Ready now: helicopter." in briefing
    assert "tanker 1: grounded by wind" in briefing


def test_the_calls_after_a_refusal_still_run():
    info = turn(meadow(), call("pray"), call("wait", minutes="half"), call("wait", minutes=2))[4]
    assert (info["refused"], info["minute"], len(info["replies"])) == (2, 2, 3)


def test_a_wait_for_an_event_ends_when_the_unit_is_ready():
    env = meadow()
    turn(env, call("dispatch", unit="crew", target="heel"), call("recall", unit="crew"))
    timed, worded = copy.deepcopy(env), copy.deepcopy(env)
    assert turn(worded, call("wait", minutes="until something happens"))[4]["minute"] == 11
    briefing, *_, info = turn(env, call("wait", minutes=40, until_event=True))
    assert info["minute"] == 11  # recalled at minute 1, it stands down for 10
    assert "Now ready: crew 1." in briefing and "until something happened" in briefing
    assert turn(timed, call("wait", minutes=40))[4]["minute"] == 42


def test_a_wait_for_an_event_ends_when_the_wind_turns():
    weather = incidents.readings([0, 30, 31, 600], wind=2, wind_from=[270, 270, 180, 180])
    briefing, *_, info = turn(meadow(weather=weather), call("wait", minutes=50, until="anything"))
    assert 30 <= info["minute"] <= 40 and "wind shifted; it was 7 km/h from W" in briefing


def test_calls_past_the_limit_of_a_turn_are_refused():
    info = turn(meadow(), *[call("wait", minutes=1)] * (MOST_CALLS + 3))[4]
    assert (info["minute"], info["refused"]) == (MOST_CALLS, 3)


@pytest.mark.parametrize("message", ["", "forecast()", "recall(crew)", "\0" * 2_000_000], ids=len)
def test_an_agent_that_loops_ends_soon_and_scores_nothing(message):
    env, minutes = meadow(), []
    while not any((step := env.step(message))[2:4]):
        minutes.append(step[4]["minute"])
    assert minutes == [0] * FREE_TURNS + list(range(DAWDLING_MINUTES, 60, DAWDLING_MINUTES))
    assert env.score().score == 0


def test_using_up_the_turns_earns_what_waiting_does():
    looper, waiter = meadow(), meadow()
    rewards = []
    for number in range(1, looper.turn_limit + 1):
        step = looper.step("forecast()" if number % FREE_TURNS else "wait(1)")
        rewards.append(step[1])
        assert any(step[2:4]) == (number == looper.turn_limit)
    _, reward, *ending, info = waiter.step("wait(1e9)")
    assert sum(rewards) == pytest.approx(reward) and reward < 0
    assert list(step[2:4]) == ending and step[4]["minute"] == info["minute"] == 60


def test_after_the_end_nothing_moves():
    env = meadow()
    *_, info = turn(env, call("wait", minutes=500), call("dispatch", unit="crew", target="head"))
    assert "over" in info["replies"][1] and info["cost"] == info["refused"] == 0
    briefing, reward, _, truncated, info = env.step("wait(5)")
    assert (reward, truncated, info["minute"]) == (0, True, 60) and "time is up" in briefing


def test_gymnasium_accepts_it():
    check_env(preset("Easy"), skip_render_check=True)


@pytest.mark.slow
def test_the_audit_finds_no_error(backburn):
    short = env_factory("backburn/Wildfire-Easy-v0", {"actions": "text", "minutes": 20})
    assert not backburn.audit(short, steps=300).errors


def test_the_schemas_are_valid_and_fit_the_calls_that_we_make():
    jsonschema = pytest.importorskip("jsonschema")
    env = preset("Easy")
    schemas = {tool["name"]: tool["parameters"] for tool in json.loads(json.dumps(env.tools))}
    assert list(schemas) == ["dispatch", "recall", "inspect", "forecast", "wait"]
    for schema in schemas.values():
        jsonschema.Draft202012Validator.check_schema(schema)
    env.action_space.seed(0)
    example = env.instructions[env.instructions.index("[{") : env.instructions.index("}]") + 2]
    for message in [example, *(env.action_space.sample() for _ in range(50))]:
        for each in json.loads(message):
            jsonschema.validate(each["arguments"], schemas[each["name"]])
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"unit": "crew", "mission": "x", "target": "S1"}, schemas["dispatch"])


def test_seeds_give_the_tactical_views_incidents_in_later_episodes_too():
    text, tactical = preset("Easy"), incidents.preset("Easy")
    for seed, options in ((4, {"difficulty": 0.3}), (None, None), (5, None), (None, None)):
        text.reset(seed=seed, options=options), tactical.reset(seed=seed, options=options)
        assert text.score() == tactical.score()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_alike_and_apart(clone):
    env = preset("Easy")
    env.reset(seed=2), env.step("send engine to attack heel; wait 9")
    twin = clone(env)
    assert env.step("wait()") == twin.step("wait()") and env.reset() == twin.reset()


def test_it_draws_as_the_other_views_do():
    for mode in ("ansi", "rgb_array_list"):
        envs = [gym.make(HARD, actions=view, render_mode=mode) for view in ("text", "tactical")]
        for env, action in zip(envs, ("wait(1)", 0), strict=True):
            env.reset(seed=1), env.step(action)
        np.testing.assert_equal(envs[0].render(), envs[1].render())


def test_a_batch_is_single_environments_side_by_side():
    envs, single = gym.make_vec(HARD, 2, actions="text"), gym.make(HARD, actions="text")
    assert envs.reset(seed=7)[0][1] == single.reset(seed=8)[0]
    assert envs.step(("", "wait(4)"))[0][1] == single.step("wait(4)")[0]
    with pytest.raises(InputError, match="async"):
        gym.make_vec(HARD, 2, actions="text", threads=2)
    with pytest.raises(ValueError, match="shared_memory=False"):
        gym.make_vec(HARD, 1, actions="text", vectorization_mode="async")


def test_the_other_views_are_made_as_before():
    assert type(gym.make(HARD, actions="grid").unwrapped) is WildfireEnv


def test_misuse_is_explained():
    with pytest.raises(InputError, match="did you mean 'text'"):
        gym.make(HARD, actions="txt")
    with pytest.raises(InputError, match="wait tool"):
        preset("Easy", wait_minutes=5)
    with pytest.raises(gym.error.ResetNeeded):
        preset("Easy").step("wait()")
    with pytest.raises(InputError, match="give a string"):
        meadow().step({"name": "wait"})
