import json
import random
import shlex

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

from backburn.kit.core.actions import action_reader
from backburn.kit.core.loading import parse_arguments
from backburn.kit.errors import InputError
from backburn.kit.evaluate import RunError, evaluate
from backburn.kit.evaluate.usage import Usage
from tests.kit.evaluate.worlds import Orchard, ScoredOrchard, choosy, crops, greedy


def judged(env, policy, episodes=8, **options):
    return evaluate(env, policy, episodes=episodes, workers=1, **options)


def test_the_figures_are_those_of_the_closed_form():
    result = judged(ScoredOrchard, choosy, 70, seed=5)
    offered = crops(70, 2**40 + 5)
    picks = offered > 0.5
    gained = (offered * picks).sum(axis=1)
    assert result["score"] == pytest.approx(gained.sum() / offered.sum())
    assert result["score_interval"][0] < 0.75 < result["score_interval"][1]
    assert [e["score"] for e in result["per_episode"]] == pytest.approx(gained / offered.sum(1))
    parts = {"crop": gained.mean(), "wage": -0.25 * picks.sum() / 70}
    assert result["reward_components"] == pytest.approx(parts)
    assert result["return"] == pytest.approx(sum(parts.values()))
    assert result["actions"]["counts"] == {
        "rest": (~picks).sum(axis=0).tolist(),
        "pick": picks.sum(axis=0).tolist(),
    }
    assert (result["evaluator"]["measure"], result["notes"]) == ("ratio", [])
    assert json.loads(json.dumps(result, allow_nan=False)) == result


@pytest.mark.parametrize(
    ("score", "measure"), [(7, "return"), (lambda self, a: 0, "return"), (lambda self: 3, "mean")]
)
def test_only_a_method_without_arguments_is_a_score(score, measure):
    result = judged(type("Game", (Orchard,), {"score": score}), greedy)
    assert result["evaluator"]["measure"] == measure
    assert result["score"] == (3 if measure == "mean" else result["return"])


def test_the_policy_cannot_draw_the_worlds_numbers():
    seeds = []

    class Listener:
        def reset(self, seed):
            seeds.append(seed)

        def act(self, observation):
            return 1

    result = judged(Orchard, Listener)
    assert len(set(seeds)) == 8
    assert not {e["seed"] % 2**31 for e in result["per_episode"]} & set(seeds)


def test_workers_change_nothing_even_with_global_chance_and_leaking_state():
    class Leaky(ScoredOrchard):
        def reset(self, **options):
            self.wage += random.random()
            return super().reset(**options)

    def dicey(observation):
        return np.random.randint(2)

    assert evaluate(Leaky, dicey, episodes=130, workers=2) == judged(Leaky, dicey, 130)


def test_the_callers_generators_are_left_as_they_were():
    np.random.seed(3)
    judged(Orchard, "random")
    assert np.random.random() == np.random.RandomState(3).random()


def test_an_endless_environment_is_stopped_aloud():
    class Endless(Orchard):
        def step(self, action):
            return self.crops[:1], 1.0, False, False, {}

    result = judged(Endless, "idle", 1)
    assert (result["return"], result["endings"]) == (10_000, {"stopped": 1})
    assert "stopped at 10,000 steps" in result["notes"][0]
    assert result["score_interval"] is None
    assert judged(lambda: gym.wrappers.TimeLimit(Endless(), 10_005), "idle", 1)["return"] == 10_005


def test_an_environment_of_32_bit_seeds_gets_others_aloud():
    class Legacy(Orchard):
        def reset(self, *, seed=None, options=None):
            np.random.seed(seed)
            return super().reset(seed=seed)

    result = judged(Legacy, greedy)
    assert result["return"] == pytest.approx(crops(8, 2**30).sum() / 8 - 1)
    assert "32 bits" in result["notes"][0]


def test_an_unrepeatable_environment_is_named_as_such():
    class Unseeded(Orchard):
        def reset(self, *, seed=None, options=None):
            return super().reset(seed=random.SystemRandom().randrange(2**60))

    assert "different runs" in judged(Unseeded, greedy)["notes"][0]


def test_actions_against_the_mask_are_counted():
    masked = type("Masked", (Orchard,), {"action_masks": lambda self: np.array([1, 0])})
    assert [judged(masked, p)["masked_actions"] for p in (greedy, "random")] == [32, 0]


def broken(observation):
    return {}["key"]


class Unpaid(Orchard):
    def step(self, action):
        return self.crops[:1], float("nan"), True, False, {}


@pytest.mark.parametrize(
    ("env", "policy", "message"),
    [
        (Orchard, broken, rf"broken: on seed {2**40} at step 1, the policy raised KeyError.*line"),
        (
            Orchard,
            lambda _: 2,
            r"step 1, the policy: the action 2 is outside the action space, Discrete\(2\)",
        ),
        (Orchard, lambda _: None, "the action None is outside"),
        (Orchard, lambda _: exit(), "raised SystemExit"),
        (Unpaid, greedy, "Unpaid: .* the reward was nan"),
        (type("Vague", (Orchard,), {"score": lambda _: "good"}), greedy, r"score\(\) gave 'good'"),
    ],
)
def test_a_failure_names_its_culprit_and_gives_no_score(env, policy, message):
    with pytest.raises(RunError, match=message):
        judged(env, policy)


@pytest.mark.parametrize(
    "options", [{"episodes": 0}, {"seed": -1}, {"max_steps": 0}, {"workers": 0}, {"seed": 1.5}]
)
def test_bad_numbers_are_refused(options):
    with pytest.raises(InputError, match=f"{next(iter(options))}: give a whole number"):
        evaluate(Orchard, greedy, **options)


def test_a_bad_out_is_refused_before_any_play(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot write it"):
        judged(Orchard, broken, out=tmp_path / "file" / "run")


def test_the_command_gives_back_its_arguments_and_never_a_secret(tmp_path):
    (tmp_path / "any.py").write_text(
        "from tests.kit.evaluate.worlds import Orchard\ndef make(**_): return Orchard()"
    )
    given = {"name": "a b", "text": "1", "cells": [(1, 2)], "flag": False}
    words = shlex.split(judged(f"{tmp_path}/any.py:make", "idle", arguments=given)["command"])
    assert parse_arguments(words[6::2]) == given
    hidden = judged(f"{tmp_path}/any.py:make", "idle", arguments={"api_key": "swordfish"})
    assert "swordfish" not in json.dumps(hidden)


SPACES = [
    spaces.Discrete(3, start=-1),
    spaces.Discrete(1000),
    spaces.Box(-2, 2, (2, 2)),
    spaces.Box(-np.inf, np.inf, ()),
    spaces.MultiDiscrete([3, 40]),
    spaces.MultiBinary(2),
    spaces.Dict(a=spaces.Discrete(2), b=spaces.Tuple([spaces.Box(0, 1), spaces.Discrete(2)])),
]


@pytest.mark.parametrize("space", SPACES, ids=str)
def test_each_axis_of_any_space_is_counted_once_a_step(space):
    env, usage = Orchard(), Usage()
    env.action_space = space
    space.seed(0)
    usage.note(env, [action_reader(space)(space.sample()) for _ in range(65)])
    table = usage.table()
    axes = 3 if isinstance(space, spaces.Dict) else int(np.prod(space.shape))
    assert (table["width"], sum(table["steps"])) == (3, 65)
    assert np.sum([*table["counts"].values()], axis=0).tolist() == [
        axes * n for n in table["steps"]
    ]


def test_an_action_is_cast_but_never_changed():
    box, choices = action_reader(spaces.Box(-1, 1, (1,))), action_reader(spaces.MultiDiscrete([3]))
    assert box([0.5]).dtype == np.float32
    for read, action in ((box, [1.5]), (box, [np.nan]), (box, 0.5), (box, ["0"]), (choices, [0.5])):
        with pytest.raises(RunError, match="outside the action space"):
            read(action)


def test_a_server_s_secret_seed_can_be_replayed():
    result = evaluate("CartPole-v1", "random", episodes=1, seed=2**52 - 1, workers=1)
    assert result["per_episode"][0]["seed"] == 2**40 + 2**52 - 1
    with pytest.raises(InputError, match="seed"):
        evaluate("CartPole-v1", "random", seed=2**52)
