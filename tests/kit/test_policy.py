import sys

import gymnasium as gym
import numpy as np
import pytest

from backburn.kit.errors import InputError
from backburn.kit.policy import load_policy

POLICIES = """
def plain(observation):
    return observation + 1

def informed(observation, info):
    return info["hint"]

class Acts:
    def __init__(self, action_space):
        self.last = action_space.n - 1
    def act(self, observation):
        return self.last

class Predicts:
    def predict(self, observation):
        return 4, None

class Seeded:
    def reset(self, seed):
        self.seed = seed
    def __call__(self, observation):
        return self.seed

class Needy:
    def __init__(self, path): ...

instance = Predicts()
three = lambda a, b, c: 0
number = 3
"""


@pytest.fixture
def taxi():
    return gym.make(next(name for name in gym.registry if name.startswith("Taxi-")))


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (path := tmp_path / "some_policies.py").write_text(POLICIES)
    return path


@pytest.mark.parametrize(
    ("name", "action"),
    [("plain", 1), ("informed", 3), ("Acts", 5), ("Predicts", 4), ("instance", 4), ("Seeded", 2)],
)
def test_each_form_of_policy(taxi, file, name, action):
    policy = load_policy(f"{file}:{name}", taxi)
    policy.reset(2)
    assert policy(0, {"hint": 3}) == action


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("{file}:Needy", "needs 'path'"),
        ("{file}:three", r"takes \(observation\)"),
        ("{file}:number", "is no policy"),
        ("randon", "did you mean 'random'"),
        ("missing.zip", "no such file"),
        ("{file}.zip", "not a model saved by"),
    ],
)
def test_a_bad_policy_is_explained(taxi, file, spec, words):
    file.with_suffix(".py.zip").write_text("not a zip")
    with pytest.raises(InputError, match=words):
        load_policy(spec.format(file=file), taxi)


def test_random_is_seeded_and_honours_the_mask(taxi):
    policy, info = load_policy("random", taxi), {"action_mask": np.array([0, 1, 0, 0, 1, 0])}
    runs = []
    for seed in (1, 1, 2):
        policy.reset(seed)
        runs.append([policy(0, info) for _ in range(40)])
    assert runs[0] == runs[1] != runs[2]
    assert set(runs[0]) == {1, 4}


def test_idle_is_the_action_nearest_zero():
    env = gym.wrappers.RescaleAction(gym.make("Pendulum-v1"), np.float32(1), np.float32(3))
    assert load_policy("idle", env)(None, {}).tolist() == [1.0]


def test_an_environment_offers_names_of_its_own(taxi):
    def make_policy(name):
        if name != "doctrine":
            raise InputError("only doctrine")
        return lambda observation, info: 5

    taxi.unwrapped.make_policy = make_policy
    assert load_policy("doctrine", taxi)(0, {}) == 5
    assert load_policy("idle", taxi)(0, {}) == 0
    with pytest.raises(InputError, match="only doctrine"):
        load_policy("planner", taxi)


def test_saved_models_act_as_their_own_library_says(taxi, tmp_path):
    ppo = pytest.importorskip("stable_baselines3").PPO("MlpPolicy", taxi, seed=0)
    masked = pytest.importorskip("sb3_contrib").MaskablePPO("MlpPolicy", taxi, seed=0)
    ppo.save(tmp_path / "ppo.zip")
    masked.save(tmp_path / "masked.zip")

    policy = load_policy(str(tmp_path / "ppo.zip"), taxi)
    expected = [int(ppo.predict(state, deterministic=True)[0]) for state in range(30)]
    assert [policy(state, {}) for state in range(30)] == expected
    policy = load_policy(str(tmp_path / "masked.zip"), taxi)
    assert [policy(0, {"action_mask": mask}) for mask in np.eye(6)] == list(range(6))
    with pytest.raises(InputError, match="trained for the observation_space"):
        load_policy(str(tmp_path / "ppo.zip"), gym.make("CartPole-v1"))


def test_an_environment_that_looks_its_policies_up_still_gets_the_built_in_ones():
    env = gym.make("CartPole-v1")
    env.unwrapped.make_policy = {"left": lambda observation: 0}.__getitem__
    observation, info = env.reset(seed=0)
    assert load_policy("random", env)(observation, info) in (0, 1)
    with pytest.raises(InputError, match=r"'lefty'.*KeyError"):
        load_policy("lefty", env)
