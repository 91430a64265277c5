import copy
import json
import re
import statistics

import pytest

from backburn.wildfire.text.commander import check_in_minutes
from tests.wildfire import incidents
from tests.wildfire.incidents import play
from tests.wildfire.text.crowded import preset, turn


def game(env, name, seed):
    """The briefing, the info and the calls of each turn."""
    policy, turns = env.make_policy(name), []
    briefing, info = env.reset(seed=seed)
    policy.reset(seed)
    while True:
        calls = json.loads(policy(briefing, info))
        turns.append((briefing, info, calls))
        briefing, _, terminated, truncated, info = turn(env, *calls)
        assert not info["refused"]
        if terminated or truncated:
            return turns


@pytest.mark.parametrize("name", preset("Easy").policy_names)
def test_every_built_in_policy_scores_as_in_the_tactical_view(name):
    text, tactical = preset("Easy", minutes=70), incidents.preset("Easy", minutes=70)
    game(text, name, 3)
    list(play(tactical, name, 3))
    assert text.score() == tactical.score()


@pytest.fixture(scope="module")
def doctrine():
    env = preset("Hard")
    return [(game(env, "doctrine", seed), env.score()) for seed in range(5)]


@pytest.mark.slow
def test_doctrine_scores_the_same_to_the_bit_in_15_to_40_turns(doctrine):
    tactical = incidents.preset("Hard")
    for seed, (_, score) in enumerate(doctrine):
        list(play(tactical, "doctrine", seed))
        assert score == tactical.score() and score.loss != score.twin_loss
    assert 15 <= statistics.median(len(turns) for turns, _ in doctrine) <= 40


def test_one_call_a_step_gives_the_same_game(doctrine):
    env = preset("Hard")
    for seed, (turns, score) in enumerate(doctrine[:3]):
        env.reset(seed=seed)
        steps = [turn(env, each) for _, _, calls in turns for each in calls]
        assert any(steps[-1][2:4]) and env.score() == score


def test_a_turn_names_only_what_its_briefing_shows(doctrine):
    turns = [each for turns, _ in doctrine for each in turns] + game(preset("Easy"), "random", 0)
    orders = [
        (b, c["arguments"]) for b, _, calls in turns for c in calls if c["name"] == "dispatch"
    ]
    assert len(orders) > 50
    for briefing, order in orders:
        assert re.search(rf"^- {order['unit']}.*: ready$", briefing, re.M)
        assert f"\n- {order['target']} " in briefing or order["target"].startswith("S")


def test_doctrines_waits_seldom_tell_the_future(doctrine):
    waits = [
        calls[-1]["arguments"]["minutes"] == check_in_minutes(info["minute"])
        for turns, _ in doctrine
        for _, info, calls in turns
        if calls[-1]["name"] == "wait"
    ]
    assert sum(waits) > 0.8 * len(waits)


def test_the_policy_is_asked_once_a_minute():
    env = preset("Easy")
    commander, asked = env.make_policy("idle"), []

    def now_and_then(observation, info):
        asked.append(info["minute"])
        return int(info["action_mask"].nonzero()[0][-1]) if info["minute"] % 7 == 1 else 0

    commander._policy = now_and_then
    step = (*env.reset(seed=0), False, False)
    while not any(step[2:4]):
        step = env.step(commander(step[0], step[-1]))
    assert asked == list(range(step[4]["minute"])) and step[4]["cost"] > 0


def test_it_takes_over_from_someone_else_and_leaves_the_incident_alone():
    env = preset("Medium")
    policy, watched = env.make_policy("doctrine"), []
    policy(*env.reset(seed=1))  # advice that is not taken
    step = env.step("send tanker to attack heel; wait 25")
    untouched = copy.deepcopy(env)
    env._world._before_advance = watched.append
    assert policy(step[0], step[4]) == env.make_policy("doctrine")(step[0], step[4])
    assert not watched and env.step("wait(9)") == untouched.step("wait(9)")
