import io
import json
import sys
import threading

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.errors import InputError
from backburn.kit.experience import (
    Approval,
    BoundedExploration,
    DomainRandomisation,
    Shadow,
    estimate,
    record,
)
from tests.kit.experience.worlds import MASKS, Works, keen, rest, true_value


@pytest.mark.filterwarnings("ignore:.*WARN")
@pytest.mark.parametrize(
    ("name", "wrap"),
    [
        ("CartPole-v1", lambda env: Shadow(env, "random")),
        ("Pendulum-v1", lambda env: Shadow(env, "random")),
        ("CartPole-v1", lambda env: Approval(env, "random", lambda *_: False)),
        ("CartPole-v1", lambda env: BoundedExploration(env, "idle", rate=0.5, budget=2)),
        ("Pendulum-v1", lambda env: BoundedExploration(env, "idle", radius=0.3)),
        ("CartPole-v1", lambda env: DomainRandomisation(env, attributes={"gravity": (5, 15)})),
        ("Pendulum-v1", lambda env: DomainRandomisation(env, arguments={"g": (5, 15)})),
    ],
)
def test_check_env(name, wrap):
    env = wrap(gym.make(name))
    check_env(env, skip_render_check=True)
    assert type(gym.make(env.spec)) is type(env)


def test_shadow_logs_the_candidate_and_runs_the_incumbent(tmp_path):
    env = Shadow(Works(), lambda state: 2 * (state == 1), path=tmp_path / "shadow.jsonl")
    log = record(env, rest, episodes=20)
    assert (log.returns == record(Works(), rest, episodes=20).returns).all()
    states = np.concatenate([episode.observations[:-1] for episode in log.episodes])
    lines = [json.loads(line) for line in (tmp_path / "shadow.jsonl").read_text().splitlines()]
    assert [line["candidate_action"] for line in lines] == (2 * (states == 1)).tolist()
    assert env.summary()["changes"] == {"rest -> leap": np.sum(states == 1)}
    assert env.summary()["agreement"] == np.mean(states != 1)


def vandal(observation, info):
    observation[:] = 0
    info.clear()
    return 1 / 0


class BadStart:
    def reset(self):
        raise MemoryError

    def __call__(self, observation):
        return 0


@pytest.mark.parametrize(
    ("candidate", "failure"),
    [
        (vandal, "ZeroDivisionError"),
        (lambda observation: sys.exit(), "SystemExit"),
        (lambda observation: 7, "IllegalAction"),
        (lambda observation: None, "IllegalAction"),
        (BadStart, "MemoryError"),
    ],
)
def test_a_failing_candidate_changes_nothing(candidate, failure):
    env, plain = Shadow(gym.make("CartPole-v1"), candidate), gym.make("CartPole-v1")
    seen, wanted = [env.reset(seed=1)[0]], [plain.reset(seed=1)[0]]
    for action in (0, 1, 1):
        seen.append(env.step(action)[0])
        wanted.append(plain.step(action)[0])
    assert np.array_equal(seen, wanted) and env.summary()["failures"] == {failure: 3}


def test_a_candidate_that_hangs_is_left_behind():
    release = threading.Event()
    env = Shadow(gym.make("CartPole-v1"), lambda observation: release.wait(), timeout=0.05)
    env.reset(seed=0)
    rewards = [env.step(0)[1] for _ in range(3)]
    release.set()
    assert rewards == [1, 1, 1] and env.summary()["failures"] == {"Timeout": 3}


@pytest.mark.parametrize(("answer", "ran"), [(True, 2), (np.True_, 2), (False, 0), ("no", 0)])
def test_approval_is_asked_only_where_decisions_differ(answer, ran):
    asked = []
    env, plain = Approval(Works(), rest, lambda *request: asked.append(request) or answer), Works()
    env.reset(seed=3), plain.reset(seed=3)
    state, *_, info = env.step(0)
    assert info["approval"] == "same" and not asked and state == plain.step(0)[0]
    *outcome, info = env.step(2)
    assert asked == [(state, 2, 0)] and info["executed_action"] == ran
    assert outcome == list(plain.step(ran)[:4])


def test_the_terminal_approves_only_on_yes(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Y\nmaybe\n"))
    env, answers = Approval(Works(), rest), []
    for _ in range(3):  # by the third, the input has ended
        env.reset(seed=0)
        answers.append(env.step(2)[4]["approval"])
    assert answers == ["approved", "refused", "refused"]
    assert "Run 'leap' in place of 'rest'?" in capsys.readouterr().err


def test_a_log_under_approval_has_what_ran_and_no_probabilities():
    log = record(Approval(Works(), rest, lambda *_: False), keen, episodes=5)
    assert all(not e.actions.any() and np.isnan(e.probability).all() for e in log.episodes)


@given(st.integers(0, 3), st.floats(0, 1), st.lists(st.integers(0, 2), min_size=8), st.integers(0))
def test_no_agent_passes_the_budget_the_rate_or_the_mask(budget, rate, proposals, seed):
    env = BoundedExploration(Works(), rest, rate=rate, budget=budget, explore=0.3)
    (state, _), departures = env.reset(seed=seed), 0
    for action in proposals:
        after, *_, info = env.step(action)
        assert MASKS[state, info["executed_action"]]
        assert info["action_probabilities"][0] >= 1 - rate - 1e-12
        state, departures = after, departures + (info["executed_action"] != 0)
    assert departures <= budget


@pytest.mark.slow
def test_a_bounded_log_gives_true_estimates():
    log = record(BoundedExploration(Works(), rest, rate=0.7, explore=0.7), "random", episodes=1500)
    taken = np.concatenate([np.eye(3)[episode.actions] for episode in log.episodes])
    stated = np.concatenate([episode.probabilities for episode in log.episodes])
    np.testing.assert_allclose(taken.mean(axis=0), stated.mean(axis=0), atol=0.02)
    low, high = estimate(log, rest).figures["doubly_robust"].interval
    assert log.returns.mean() < low < true_value([1, 0, 0]) < high


@given(st.floats(-2, 2, width=32), st.floats(0, 5), st.floats(width=32), st.sampled_from([0, 0.5]))
def test_no_proposal_passes_the_radius(usual, radius, proposal, explore):
    env = gym.make("Pendulum-v1")
    env = BoundedExploration(env, lambda observation: [usual], radius=radius, explore=explore)
    env.reset(seed=0)
    env.step(np.array([proposal], np.float32))
    assert abs(float(env.unwrapped.last_u) - usual) <= radius


def test_the_continuous_density_is_true():
    env = BoundedExploration(gym.make("Pendulum-v1"), "idle", radius=0.5, explore=0.25)
    (episode,) = record(env, lambda observation: [0.4], episodes=1).episodes
    np.testing.assert_allclose(episode.probability, 1 / 0.35)  # from 0.15 to 0.5
    assert 0.15 <= episode.actions.min() < 0.17 and 0.48 < episode.actions.max() <= 0.5


def test_randomisation_follows_the_seed_and_reaches_the_world():
    def run(seed):
        env = DomainRandomisation(
            gym.make("Pendulum-v1"),
            arguments={"g": (5, 15)},
            attributes={"m": [0.5, 2.0]},
            options={"x_init": lambda rng: rng.uniform(0.01, 0.02)},
        )
        drawn = []
        for each in (seed, None, None, None):
            observation, info = env.reset(seed=each)
            domain = info["domain"]
            assert (env.unwrapped.g, env.unwrapped.m) == (domain["g"], domain["m"])
            assert abs(observation[1]) <= domain["x_init"] and 5 <= domain["g"] <= 15
            drawn.append((domain["g"], *observation))
        return drawn

    assert run(1) == run(1) != run(2) and len({g for g, *_ in run(1)}) == 4


@pytest.mark.parametrize(
    ("wrapper", "options", "message"),
    [
        (BoundedExploration, {"incumbent": "idle"}, "with rate, budget or both"),
        (BoundedExploration, {"incumbent": "idle", "rate": 2}, "rate: give a number from 0 to 1"),
        (DomainRandomisation, {"attributes": {"gravty": (1, 2)}}, "did you mean 'gravity'"),
        (DomainRandomisation, {"attributes": {"gravity": (2, 1)}}, "gravity: give"),
        (DomainRandomisation, {"arguments": {"mass": (1, 2)}}, "arguments: .*'mass'"),
    ],
)
def test_bad_input(wrapper, options, message):
    with pytest.raises(InputError, match=message):
        wrapper(gym.make("CartPole-v1"), **options).reset()


@pytest.mark.parametrize("approval_is_inside", [False, True])
def test_stacked_wrappers_log_the_action_that_ran(approval_is_inside):
    ran = []

    def noted(action):
        ran.append(action)
        return action

    layers = [
        lambda env: BoundedExploration(env, rest, rate=0.5, explore=0),
        lambda env: Approval(env, rest, lambda observation, *_: observation % 2 == 0),
    ]
    env = gym.wrappers.TransformAction(Works(), noted, None)
    for wrap in layers[::-1] if approval_is_inside else layers:
        env = wrap(env)
    episodes = record(env, lambda observation: 2, episodes=20).episodes
    assert np.concatenate([e.actions for e in episodes]).tolist() == ran
    assert set(ran) == {0, 2}
    chances = np.concatenate([e.probability for e in episodes])
    # A person's answer has no known chance.
    assert np.isnan(chances).all() if approval_is_inside else set(chances) == {0.5, 1.0}
