"""The v1 ids as an agent meets them: steps, masks, rows of facts, views and the reward."""

import itertools
import json
import re

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire.fleet.state import CUTTING, NO_WORK, OPERATE, WAITING
from backburn.wildfire.physics.state import ALIGHT, BURNED, INTACT
from backburn.wildfire.task.command.menu import FIRST_HOMES, HOMES
from backburn.wildfire.task.enquiry import options, prospect
from backburn.wildfire.text import outlook
from backburn.wildfire.text.fleet import status
from backburn.wildfire.text.situation import Situation
from tests.wildfire.command.scenes import told, v1
from tests.wildfire.incidents import assert_same, field, hidden, play, preset, total

NAMES = ("Easy", "Medium", "Hard", "Large", "Outbreak")
LOSSES = ("land", "structures", "cost", "overrun", "land_beyond")


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("actions", ["tactical", "grid"])
def test_gymnasium_accepts_it(name, actions):
    check_env(v1(name, actions=actions), skip_render_check=True)


def test_its_info_has_the_keys_of_v0():
    new, old = v1("Easy").reset(seed=0)[1], preset("Easy").reset(seed=0)[1]
    assert new.keys() == old.keys() and new["events"].keys() > old["events"].keys()


@pytest.mark.parametrize("name", ["Hard", "Outbreak"])
def test_orders_take_no_time_and_a_wait_takes_ten_minutes_at_most(name):
    env = v1(name, observation="features")
    policy, waits = env.make_policy("random"), set()
    for seed in range(3):
        (observation, info), ended = env.reset(seed=seed), False
        policy.reset(seed)
        while not ended:
            action, before = policy(observation, info), info["minute"]
            assert info["action_mask"][0]
            observation, _, terminated, truncated, info = env.step(action)
            assert not info["events"]["order_refused"] and (not action or info["minute"] == before)
            waits.add(info["minute"] - before)
            ended = terminated or truncated
    assert max(waits) == 10 and len(waits) > 5


@pytest.mark.parametrize("actions", ["tactical", "grid"])
def test_no_loop_of_orders_stops_the_clock(actions):
    env = v1("Hard", actions=actions, observation="features")
    env.action_space.seed(0)
    _, info = env.reset(seed=0)
    minutes = []
    for _ in range(300):
        mask = info["action_mask"]
        first = mask[0] if actions == "grid" else mask
        first[0] = not first[1:].any()  # it never waits if it can help it
        info = env.step(env.action_space.sample(mask))[4]
        minutes.append(info["minute"])
    in_play = [minute for minute in minutes if minute < minutes[-1]]
    # In the grid view a refused order passes over one unit, which may yet be given another.
    assert np.bincount(in_play).max() <= len(env.unit_names) * (1 + (actions == "grid")) + 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Hard", "Large", "Outbreak"])
def test_the_mask_is_exact(name):
    """By the other way in, which searches for each order's route by itself."""
    env = v1(name, observation="features")
    incidents, checked = env._incidents, 0
    for step in itertools.islice(play(env, "doctrine", 1), 0, 150, 4):
        mask = step[4]["action_mask"]
        for action in range(1, len(mask) if hidden(env)["desk"].asked >= 0 else 0):
            hidden(env)["mask"][action] = 1
            order = incidents.order_for(0, action)
            hidden(env)["mask"][action] = mask[action]
            if order.target or env.action_names[action] == "recall":
                assert bool(prospect(incidents, 0, order).refusal) != mask[action]
                checked += 1
    assert checked > 200


def test_each_legal_order_has_its_row_and_no_other_has():
    env = v1("Hard", observation="features")
    rows = [
        [
            n
            for n, name in enumerate(env.feature_names)
            if name == f"{action.replace(' ', '_')}_{fact}"
        ]
        for action in env.action_names
        for fact in ("legal", "arrival", "margin", "flames", "rate", "worth")
    ]
    rows = np.reshape(rows, (len(env.action_names), -1))
    for observation, *_, info in play(env, "doctrine", 2):
        assert_same(observation[rows[:, 0]], info["action_mask"])
        assert not observation[rows[info["action_mask"] == 0]].any()


@pytest.mark.parametrize("name", ["Hard", "Outbreak"])
def test_a_group_of_homes_keeps_its_number(name):
    env, kept = v1(name, observation="features"), 0
    for seed in range(3):
        before = {}
        for _ in play(env, "idle", seed):
            places = hidden(env)["places"][FIRST_HOMES : FIRST_HOMES + HOMES].tolist()
            numbers = {place: number for number, place in enumerate(places) if place}
            for place in numbers.keys() & before.keys():
                assert numbers[place] == before[place]
                kept += 1
            before = numbers
    assert kept > 100


def test_an_enquiry_changes_nothing():
    env = v1("Hard")
    for _ in itertools.islice(play(env, "doctrine", 0), 30):
        before = env.clone_state().arrays
        assert all(0 in options(env._incidents, 0, unit) for unit in range(len(env.unit_names)))
        assert_same(dict(env.clone_state().arrays), dict(before))


@pytest.mark.parametrize("name", ["Easy", "Hard", "Outbreak"])
@pytest.mark.parametrize("policy", ["idle", "random", "doctrine"])
def test_the_return_is_the_score_s_own_loss(name, policy):
    """So no policy can earn more but by losing less, even past the time limit."""
    env = v1(name, observation="features")
    for seed in range(2):
        steps = list(play(env, policy, seed))
        per_dollar = env.task.weights.land / hidden(env)["rules"].map_dollars
        paid = sum(total(steps, "reward_components", each) for each in LOSSES)
        assert paid == pytest.approx(per_dollar * env.score().loss)
        env.reset(seed=seed)
        head_start = -env.task.weights.pressure * hidden(env)["episode"].potential
        assert sum(step[1] for step in steps) == pytest.approx(paid + head_start)


def test_what_burns_after_the_limit_is_charged_at_the_limit():
    short, long = (
        told(field(1, (60, 60)), (30, 30), minutes=m, task={"horizon_minutes": 200 - m})
        for m in (20, 190)
    )
    returns = [sum(step[1] for step in play(env, "idle", 0)) for env in (short, long)]
    assert returns[0] == pytest.approx(returns[1]) and short.true_state().now == 20


def test_a_batch_plays_as_single_environments_do():
    envs = gym.make_vec("backburn/Wildfire-Outbreak-v1", 3, threads=2, judge=True)
    singles = [list(play(v1("Outbreak", judge=True), "doctrine", 5 + n)) for n in range(3)]
    policy, (observation, info) = envs.unwrapped.make_policy("doctrine"), envs.reset(seed=5)
    for number in range(1, min(map(len, singles))):
        observation, reward, *_, info = envs.step(policy(observation, info))
        for index, steps in enumerate(singles):
            assert reward[index] == steps[number][1]
            assert_same({k: v[index] for k, v in observation.items()}, steps[number][0])


def test_an_episode_owes_nothing_to_the_last():
    used = v1("Hard")
    list(play(used, "random", 3))
    assert_same(list(play(used, "doctrine", 4)), list(play(v1("Hard"), "doctrine", 4)))


@pytest.mark.parametrize("policy", ["doctrine", "blind"])
def test_the_policy_reads_only_what_it_is_given(policy):
    env = v1("Hard", observation="features")
    usual = [step[1] for step in play(env, policy, 0)]
    other, (observation, info) = (
        v1("Hard", observation="features").make_policy(policy),
        env.reset(seed=0),
    )
    for reward in usual[1:]:
        seen = (
            (observation, None)
            if policy == "doctrine"
            else (None, {"action_mask": info["action_mask"]})
        )
        observation, paid, *_, info = env.step(other(*seen))
        assert paid == reward


def test_the_grid_s_cells_are_the_map_s_pixels():
    env = v1("Large", actions="grid", task={"head_start": 400, "size": 100, "structures": 0})
    observation, _ = env.reset(seed=0)
    assert env.action_space.nvec[2:].tolist() == [36, 36] and hidden(env)["window"].zoom > 1
    pixels = np.argwhere(observation["map"][env.plane_names.index("front")])
    helicopter = 1 + env.unit_names.index("helicopter")
    for pixel in pixels:
        order = env._incidents.order_for(0, np.array([helicopter, 0, *pixel]))
        assert env.true_state().front[env._incidents.place(order.target)]
    assert len(pixels) > 10


def test_lightning_starts_fires_at_its_rate_and_only_in_the_storm():
    task = {"fuels": [8], "size": 30, "structures": 0, "relief": 0}  # steep land has bare rock
    env, minutes = v1("Outbreak", observation="features", task=task, fleet={}), []
    for seed in range(100):
        steps = list(play(env, "idle", seed))
        minutes += [info["minute"] for *_, info in steps if info["events"]["new_fire"]]
    expected = 100 * env.task.lightning * env.task.lightning_minutes / 60
    assert 0.8 * expected < len(minutes) < 1.05 * expected  # some strike what cannot burn
    assert max(minutes) <= env.task.lightning_minutes


def test_another_future_has_other_lightning():
    env = v1("Outbreak", observation="features")
    env.reset(seed=0)
    saved, strikes = env.clone_state(), set()
    for future in range(3):
        env.restore_state(saved, future_seed=future)
        infos = [env.step(0)[4] for _ in range(80)]
        strikes.add(tuple(info["minute"] for info in infos if info["events"]["new_fire"]))
    assert len(strikes) == 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Hard", "Outbreak"])
@pytest.mark.parametrize("policy", ["doctrine", "blind", "planner"])
def test_a_policy_scores_the_same_in_words(name, policy):
    tactical, text = v1(name, minutes=120), v1(name, minutes=120, actions="text")
    list(play(tactical, policy, 1))
    steps = list(play(text, policy, 1))
    assert text.score() == tactical.score() and not any(step[4]["refused"] for step in steps)


def test_words_give_margins_causes_and_redirection():
    env = v1("Hard", actions="text")
    briefing, _ = env.reset(seed=0)
    assert "fire_1" in briefing and "homes_1" in briefing
    calls = 'inspect("crew"); dispatch("crew 1", "attack", "heel"); recall("crew 1")'
    info = env.step(calls + '; dispatch("dozer", "attack", "fire_3_head")')[4]
    look, sent, recalled, astray = info["replies"]
    assert "attack heel" in look and "min away" in look and "arrives in" in sent
    assert "this minute" in recalled and "there is no fire_3_head" in astray
    assert info["minute"] == 0
    calls = [{"wait": 15}, {"name": "dispatch", "unit": "crew 1", "target": "homes 1"}]
    assert env.step(json.dumps(calls))[4]["replies"][1].startswith("Redirected crew 1: protect")


def test_words_say_why_a_wait_ended_and_when_a_redirected_unit_moves():
    env = v1("Easy", actions="text")
    env.reset(seed=3)
    briefing = env.step("dispatch(crew, attack, heel)\nwait(30)")[0]
    assert "crew 1: working" in briefing
    assert "sets out in 3 min" in env.step("dispatch(crew 1, attack, head)")[0]
    briefing = env.step("wait(120, true)")[0]
    assert "until something happened" in briefing and "Time to review: " in briefing


def test_words_number_the_columns_and_give_the_work_in_hand_and_the_score():
    env = v1("Easy", actions="text")
    briefing = env.reset(seed=3)[0]
    columns, row = re.search(r"Columns: (.*)\nr\d+ (.*)", briefing).groups()
    assert len(columns.split()) == len(row.split()) and "Your score" not in briefing
    briefing = env.step("dispatch(crew, attack, heel)\nwait(30)")[0]
    assert re.search(r"crew 1: working.*, at r\d+c\d+ for \d+ min more", briefing)
    briefings = [env.step("wait(120)")[0] for _ in range(2)]
    assert f"Your score is {env.score().score:.2f}." in briefings[-1]
    assert f"against ${env.score().twin_loss / 1000:.0f}k with no response" in briefings[-1]


def test_words_count_every_structure_that_the_outlook_burns():
    env, seen = v1("Large", actions="text"), set()
    for seed in range(3):
        policy, (briefing, info), ended = env.make_policy("doctrine"), env.reset(seed=seed), False
        while not ended:
            briefing, _, terminated, truncated, info = env.step(policy(briefing, info))
            ended, world = terminated or truncated, env._world._incidents.memory.world(0)
            at_risk = sum(
                house.state == ALIGHT
                or (
                    house.state == INTACT
                    and world.outlook[house.cell].arrival > 0
                    and world.cells[house.cell].state != BURNED
                )
                for house in world.structures
            )
            strays = "".join(re.findall(r"outside any group: (.*)", briefing))
            counts = re.findall(r"(\d+) (?:to burn|ALIGHT)", briefing.replace(strays, ""), re.M)
            counts += re.findall(r"and (\d+) more", strays)
            if "reached later" not in briefing:  # those have no counts
                assert sum(map(int, counts)) + strays.count("S") == at_risk, briefing
                seen |= {word for word in ("outside any", "cleared,") if word in briefing}
    assert len(seen) == 2


def test_groups_for_which_there_is_no_room_are_still_named_in_order():
    env, shortened = v1("Hard", actions="text"), 0
    for seed in range(10):
        env.reset(seed=seed)
        situation = Situation(env._world._incidents)
        whole, brief = ("\n".join(outlook.homes(situation, most)) for most in (HOMES, 1))
        assert re.findall(r"homes_\d+", brief) == re.findall(r"homes_\d+", whole)
        assert "reached later" not in whole
        shortened += "\n- reached later in the outlook: homes_" in brief
    assert shortened


def test_a_unit_that_is_at_work_again_no_longer_says_that_it_has_none():
    env = v1("Hard", actions="text")
    env.reset(seed=0)
    situation = Situation(env._world._incidents)
    crew = situation.units[0]
    crew.phase, crew.report, crew.due = OPERATE, NO_WORK, situation.now + 5
    crew.target = crew.goal = crew.cell
    for activity in (WAITING, CUTTING):
        crew.activity = activity
        assert ("has no more to do" in status(situation, 0)) == (activity == WAITING)


def test_every_look_is_answered_in_the_briefing():
    env = v1("Large", actions="text")
    env.reset(seed=0)
    briefing, *_, info = env.step("inspect(crew)\ninspect(engine)\ninspect(dozer)\nforecast()")
    assert all(reply in briefing for reply in info["replies"]) and info["refused"] == 0


def test_land_with_no_roads_or_water_is_said_to_have_none():
    with pytest.warns(InputWarning) as caught:
        gym.make("backburn/Wildfire-v1", landscape=field())
    assert ["no roads" in str(caught[0].message), "no water" in str(caught[1].message)] == [
        True
    ] * 2


@pytest.mark.parametrize("task", [{"lightning": 1}, {"classes": {"crew": {"tiring": 0.1}}}])
def test_a_key_that_v0_would_ignore_is_refused(task):
    with pytest.raises(InputError, match="needs decisions=True"):
        preset("Hard", task=task)
