from dataclasses import replace
from functools import partial

import pytest

pytest.importorskip("stable_baselines3")

import numpy as np

from backburn.kit.evaluate import evaluate
from backburn.kit.train import train
from backburn.lessons import experiment
from backburn.lessons.catalogue import LESSONS
from backburn.lessons.training import snapshots

pytestmark = pytest.mark.slow


def test_watching_gives_the_network_that_train_gives():
    make = partial(LESSONS["robot"].make, "flawed", 6)
    watched = snapshots(make, 4096, 3, experiment.SETTINGS, stages=2)
    plain = train(make, steps=4096, seed=3, settings=experiment.SETTINGS).network
    assert [network.about["steps"] for network in watched] == [0, 2048, 4096]
    for ours, theirs in zip(watched[-1].layers, plain.layers, strict=True):
        np.testing.assert_array_equal(ours[0], theirs[0])
    assert not np.array_equal(watched[1].layers[0][0], watched[2].layers[0][0])


def test_a_remedy_is_a_third_agent_on_the_flawed_side(monkeypatch):
    monkeypatch.setattr(experiment, "STAGES", 1)
    flawed, fixed, history = experiment.agents(replace(LESSONS["robot"], steps=1024), seed=0)
    shapes = [agent.network.observation_space.shape for agent in (flawed, fixed, history)]
    assert shapes == [(2,), (3,), (6, 2)]


def test_scores_are_those_of_eval():
    def choosy(observation):
        return int(observation[0] > 0.6)

    lesson = LESSONS["recruiter"]
    judged = evaluate(lesson.id("flawed"), choosy, episodes=10, workers=1)
    ours = experiment.scores(lesson.make("flawed"), choosy, 10)
    assert np.mean(ours) == pytest.approx(judged["score"])


def test_every_budget_divides_into_whole_stages():
    update = experiment.SETTINGS["envs"] * experiment.SETTINGS["rollout"]
    assert not any(lesson.steps % (update * experiment.STAGES) for lesson in LESSONS.values())
