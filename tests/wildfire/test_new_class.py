"""A class is one row: all that the standard ones have, an added one has too."""

import numpy as np
import pytest

from backburn.wildfire.land.scenario import STANDARD_CLASSES
from tests.wildfire.incidents import assert_same, play, preset, total

HOTSHOTS = {"classes": {"hotshots": {"like": "crew", "prepare_minutes": 6}}}


def test_it_adds_its_own_actions_and_features_and_leaves_other_tasks_alone():
    usual, env = preset("Hard"), preset("Hard", task=HOTSHOTS)
    for names in ("action_names", "feature_names"):
        was, now = getattr(usual, names), getattr(env, names)
        added = [name.replace("crew", "hotshots") for name in was if "crew" in name]
        assert added and now == (*was, *added)
    assert preset("Hard").action_space == usual.action_space
    assert env.unit_names == (*usual.unit_names, "hotshots")


@pytest.mark.slow
@pytest.mark.parametrize("model", STANDARD_CLASSES)
@pytest.mark.parametrize("policy", ["doctrine", "planner"])
def test_a_copy_of_a_class_is_commanded_and_works_as_the_class_does(model, policy):
    def game(name):
        copied = {"classes": {"copy": {"like": model}}}
        env = preset("Medium", task=copied, fleet={"copy": 0, name: 2}, minutes=90)
        return [([s[1] for s in play(env, policy, seed)], env.score()) for seed in range(3)]

    copy = game("copy")
    assert copy == game(model)
    assert any(score.score for _, score in copy)


def test_it_keeps_to_its_own_numbers():
    env = preset("Hard", task=HOTSHOTS)

    def minutes_to_leave(name):
        env.reset(seed=0)
        action = next(n for n, label in enumerate(env.action_names) if label.startswith(name))
        unit, info = env.unit_names.index(name), env.step(action)[4]
        while env.true_state().units[unit].phase == "prepare":
            info = env.step(0)[4]
        return info["minute"]

    assert (minutes_to_leave("hotshots"), minutes_to_leave("crew")) == (6, 10)


@pytest.mark.parametrize("policy", ["doctrine", "learned", "planner", "oracle"])
def test_each_policy_sends_it_and_plays_alike_in_every_view(policy):
    scores = []
    for actions in ("tactical", "grid", "text"):
        env = preset("Hard", task=HOTSHOTS, actions=actions, minutes=40)
        phases = {env.true_state().units[-1].phase for _ in play(env, policy, 1)}
        assert phases != {"ready"}
        scores.append(env.score())
    assert scores[0] == scores[1] == scores[2]


def test_the_text_view_tells_of_it_and_takes_its_orders():
    env = preset("Hard", task=HOTSHOTS, actions="text")
    briefing, _ = env.reset(seed=0)
    assert "hotshots" in briefing and "hotshots" in env.instructions
    assert "hotshots" in str(env.tools)
    step = env.step('dispatch("hotshots", "attack", "heel")')
    assert step[4]["refused"] == 0 and total([step], "events", "order_refused") == 0
    assert env.true_state().units[-1].phase == "prepare"


@pytest.mark.parametrize("mode", ["rgb_array", "ansi"])
def test_it_is_drawn_apart_from_its_model(mode):
    def picture(name):
        task = {"classes": {"hotshots": {"like": "crew"}}}
        env = preset("Easy", task=task, fleet={"hotshots": 0, name: 1}, render_mode=mode)
        for step in play(env, "doctrine", 0):
            if step[4]["minute"] == 30:
                return env.render()

    assert_same(picture("crew"), picture("crew"))
    assert not np.array_equal(picture("hotshots"), picture("crew"))
