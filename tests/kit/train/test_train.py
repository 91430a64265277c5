import csv
import random
import runpy
import sys
from pathlib import Path

import pytest

pytest.importorskip("stable_baselines3")

import gymnasium as gym
import numpy as np
import torch
from filelock import FileLock
from gymnasium import spaces
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from backburn.kit.core.environment import env_factory
from backburn.kit.core.seeds import NARROW_BASE
from backburn.kit.errors import InputError
from backburn.kit.policy import load_policy
from backburn.kit.train import export, train
from backburn.kit.train.adapter import Adapter
from backburn.kit.train.learner import improve, make_model
from backburn.kit.train.normalise import Normalised
from backburn.kit.train.settings import Settings
from backburn.kit.train.vectors import make_vector
from tests.kit.train.worlds import QUICK, Aim, Echo, Graded, Noise, Steady

pytestmark = pytest.mark.slow

EASY = "backburn/Wildfire-Easy-v0"
BOX = spaces.Box(2, 9, (2, 3))
EAGER = {**QUICK, "epochs": 4, "learning_rate": 0.01}


def one_step_rewards(policy, env):
    return [env.step(policy(*env.reset(seed=seed)))[1] for seed in range(30)]


@pytest.mark.parametrize("masks_by", ["info", "method", "observation"])
def test_it_learns_under_a_mask_however_that_is_given(masks_by):
    network = train(lambda: Echo(masks_by), steps=1000, settings=EAGER).network
    env = Echo(masks_by)
    assert one_step_rewards(network.on(env), env) == [1] * 30


def test_it_learns_continuous_actions_far_from_zero():
    network = train(Aim, steps=5000, settings={**EAGER, "epochs": 8, "gamma": 0}).network
    assert np.mean(one_step_rewards(network, Aim())) > -1.5  # the best constant gets -4


def test_the_defaults_learn_cartpole():
    network, env = train("CartPole-v1", steps=8000).network, gym.make("CartPole-v1")
    (observation, info), ended, length = env.reset(seed=0), False, 0
    while not ended and length < 100:
        observation, _, ended, _, info = env.step(network(observation, info))
        length += 1
    assert length == 100  # chance lasts 22 steps


@pytest.mark.parametrize(
    ("observed", "acted", "stock"),
    [
        (BOX, spaces.Discrete(5), True),
        (spaces.Discrete(6), spaces.MultiDiscrete([3, 4]), True),
        (spaces.Dict(b=BOX, a=spaces.MultiDiscrete([2, 3])), spaces.MultiBinary(3), True),
        (BOX, spaces.Box(np.float32([[3, -np.inf]]), np.float32([[4, np.inf]])), True),
        (spaces.Tuple([spaces.Discrete(3, start=-1), BOX]), spaces.Discrete(3, start=-5), False),
        (spaces.MultiBinary([2, 2]), spaces.MultiDiscrete([[2], [3]], start=[[1], [7]]), False),
        (spaces.Box(0, 255, (4, 4, 3), np.uint8), spaces.Box(0, 90, (2,), np.int64), False),
        (spaces.Box(0, 1, ()), spaces.Box(-1, 1, (), np.float64), False),
    ],
)
def test_what_is_exported_acts_as_the_torch_policy_did(observed, acted, stock, tmp_path):
    torch.manual_seed(0)
    settings, env = Settings.of({**QUICK, "value_widths": [4, 4]}), Noise(observed, acted)
    scaled = Normalised(Adapter(make_vector(lambda: Noise(observed, acted), 4)), settings)
    scaled.seed(0)
    model = make_model(scaled, settings)
    improve(model, 0.05, lambda: False)
    export.to_network(model.policy, scaled, {}).save(tmp_path / "policy.npz")
    export.to_stock_model(model.policy, scaled).save(tmp_path / "model.zip")
    names = ["policy.npz", "model.zip"] if stock else ["policy.npz"]
    policies = [load_policy(str(tmp_path / name), env) for name in names]
    for seed in range(10):
        observation, info = env.reset(seed=seed)
        row = scaled.scaled(np.float32([spaces.flatten(observed, observation)]))
        scaled.step_async(model.predict(row, deterministic=True)[0])
        for policy in policies:
            np.testing.assert_allclose(
                policy(observation, info), scaled.adapter._actions[0], atol=1e-4
            )
        assert acted.contains(policies[0](observation, info))
        if isinstance(acted, spaces.Discrete):
            chances = model.policy.get_distribution(torch.tensor(row)).distribution.probs
            np.testing.assert_allclose(
                policies[0].probabilities(observation), chances.detach()[0], atol=1e-5
            )


def test_the_folder_holds_the_curve_and_logs_with_reward_components(tmp_path):
    result = train(Steady, steps=300, settings=QUICK, out=tmp_path)
    assert result.steps == 384
    with result.files["table"].open() as file:
        rows = list(csv.DictReader(file))
    assert [int(row["steps"]) for row in rows] == [128, 256, 384]
    assert sum(int(row["episodes"]) for row in rows) == 4 * (96 // 5)
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    wanted = {"return": 5, "length": 5, "success": 1, "reward/wage": 7.5, "reward/tax": -2.5}
    for name, value in wanted.items():
        assert {float(row[name]) for row in rows} == {value}
        events = board.Scalars(name if "/" in name else f"rollout/{name}")
        assert [(e.step, e.value) for e in events] == [(128, value), (256, value), (384, value)]
    rates = [event.value for event in board.Scalars("train/learning_rate")]
    assert rates == pytest.approx([1e-3 * (1 - steps / 300) for steps in (0, 128, 256)])
    assert Image.open(result.files["curve"]).size == (800, 650)


def test_a_wildfire_policy_trained_on_features_runs_on_the_default_observation(tmp_path):
    make = env_factory(EASY, {"observation": "features", "minutes": 20})
    result = train(make, steps=256, settings=QUICK, out=tmp_path)
    env = gym.make(EASY)
    spec = env.unwrapped.reward_spec
    last = result.curve[-1]
    assert sum(last[f"reward/{name}"] for name in spec.names) == pytest.approx(last["return"])
    policy = load_policy(str(result.files["policy"]), env)
    assert policy.about["env"] == EASY
    assert policy.about["reward_version"] == spec.version
    assert policy.about["feature_names"] == list(env.unwrapped.feature_names)
    observation, info = env.reset(seed=0)
    chances = policy.probabilities(observation, info)
    np.testing.assert_array_equal(chances > 0, info["action_mask"])
    np.testing.assert_array_equal(
        chances, result.network.probabilities(observation["features"], info)
    )


def test_declared_defaults_give_the_arguments_the_budget_and_a_curriculum():
    resets = []
    result = train(env_factory(f"{Graded.__module__}:Graded", {"resets": resets}))
    assert result.network.about["arguments"]["ending"] == "terminated"
    ramp = [min(1, i / 9) for i in range(12)]
    assert [row["difficulty"] for row in result.curve] == pytest.approx(ramp)
    given = [options["difficulty"] for _, options in resets]
    assert given == sorted(given)
    assert sorted(set(given)) == pytest.approx(ramp[:10])
    seeds = {seed for seed, _ in resets if seed is not None}
    assert len(seeds) == 4
    assert max(seeds) < NARROW_BASE


def test_a_seed_fixes_the_run_and_the_callers_state_is_left_alone(capfd):
    def state():
        generators = random.getstate(), np.random.get_state(), torch.get_rng_state().numpy()
        return *generators, torch.get_num_threads(), torch.distributions.Distribution._validate_args

    before = state()
    runs = [train(Echo, steps=256, seed=seed, settings=QUICK) for seed in (2**50, 2**50, 1)]
    np.testing.assert_equal(state(), before)
    np.testing.assert_equal(runs[0].network.layers, runs[1].network.layers)
    assert not np.array_equal(runs[0].network.layers[0][0], runs[2].network.layers[0][0])
    assert capfd.readouterr() == ("", "")


def test_minutes_end_a_run():
    assert train(Steady, minutes=0.002, settings=QUICK).seconds >= 0.12


@pytest.mark.parametrize(
    ("make", "teacher", "least"),
    [(Echo, lambda seen: seen["shown"], 1), (Aim, lambda seen: seen / 10, -0.7)],
)
def test_a_warm_start_copies_its_teacher_and_then_fits_only_the_critic(make, teacher, least):
    settings = {**QUICK, "clone_steps": 2000, "clone_epochs": 20, "critic_first": 1}
    short, long = (
        train(make, steps=steps, warm_start=teacher, settings=settings).network
        for steps in (1, 500)
    )
    assert np.mean(one_step_rewards(short, make())) >= least
    np.testing.assert_equal(short.layers, long.layers)


def test_a_warm_starts_critic_learns_the_value_of_the_copy(tmp_path):
    settings = {**EAGER, "clone_steps": 50, "critic_first": 1, "gamma": 0.5}
    settings["normalise_rewards"] = False
    train(Steady, steps=2500, warm_start="idle", settings=settings, out=tmp_path)
    policy = load_policy(str(tmp_path / "model.zip"), Steady()).model.policy
    assert policy.predict_values(torch.zeros(1, 1)).item() == pytest.approx(2, abs=0.1)


def test_fine_tuning_begins_with_the_network_given_and_then_moves():
    first = train(Aim, steps=256, settings=QUICK).network
    quick = {name: value for name, value in QUICK.items() if name != "widths"}
    same, moved = (train(Aim, steps=n, start=first, settings=quick).network for n in (1, 512))
    seen = np.float32([1150])
    assert same(seen) == pytest.approx(first(seen), abs=1e-3)
    assert moved(seen) != pytest.approx(first(seen), abs=1e-3)
    with pytest.raises(InputError, match=r"widths: the network to start from has \(16,\)"):
        train(Aim, start=first, settings={"widths": 8})
    with pytest.raises(InputError, match="action_space: trained for Box"):
        train(Steady, start=first)


ONE = Steady()


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (
            lambda: Noise(spaces.Text(5), spaces.Discrete(2)),
            {},
            "observation_space: .* Text spaces",
        ),
        (
            lambda: Noise(spaces.Dict(a=spaces.Sequence(BOX)), BOX),
            {},
            "space.a: .* Sequence spaces",
        ),
        (lambda: Noise(BOX, spaces.Dict(a=BOX)), {}, "action_space: .* Dict spaces"),
        (lambda: Noise(BOX, BOX, np.nan), {}, "reward: holds NaN"),
        (lambda: ONE, {}, "a new environment each time"),
        (ONE, {}, "env: give an id"),
        (Steady, {"steps": 5, "minutes": 5}, "not both"),
        (Steady, {"steps": 0}, "steps: give a whole number"),
        (Steady, {"minutes": float("inf")}, "minutes: give a number above 0"),
        (Steady, {"seed": -1}, "seed: give a whole number of 0"),
        (Steady, {"settings": {"learningrate": 1}}, "did you mean 'learning_rate'"),
        (Steady, {"settings": {"gamma": 1.5}}, "gamma: give a number from 0 to 1"),
        (Steady, {"settings": {"widths": [8, "x"]}}, "widths: give a whole number"),
        (Steady, {"settings": {"normalise_rewards": "no"}}, "give true or false"),
        (Steady, {"settings": {"batch": 1}}, "2 or more"),
        (Steady, {"settings": {"curriculum": 0.5}}, "the environment declares none"),
        (Steady, {"warm_start": lambda seen: 9}, "the action 9 is outside the action space"),
    ],
)
def test_bad_input_is_named(make, arguments, message):
    with pytest.raises(InputError, match=message):
        train(make, **arguments)


def test_a_folder_of_something_else_is_refused_and_left_alone(tmp_path):
    same = {"steps": 1, "settings": QUICK, "out": tmp_path}
    train(Steady, **same)
    checkpoint = (tmp_path / "checkpoint.npz").read_bytes()
    for make, changed, message in (
        (Steady, {"seed": 3}, "seed was 0, now 3"),
        (Steady, {"settings": {**QUICK, "widths": 8}}, r"widths was \[16\], now \[8\]"),
        (Steady, {"warm_start": "idle"}, 'warm_start was null, now "idle"'),
        (lambda: gym.wrappers.TimeLimit(Steady(), 3), {}, "time_limit was null, now 3"),
        (Echo, {}, 'env was "Steady", now "Echo"'),
    ):
        with pytest.raises(InputError, match=message):
            train(make, **same | changed)
    with FileLock(tmp_path / ".lock"), pytest.raises(InputError, match="another run is training"):
        train(Steady, **same)
    assert (tmp_path / "checkpoint.npz").read_bytes() == checkpoint
    (tmp_path / "checkpoint.npz").write_bytes(checkpoint[:500])
    with pytest.raises(InputError, match=r"checkpoint\.npz: not a checkpoint"):
        train(Steady, **same)
    (tmp_path / "checkpoint.npz").unlink()
    with pytest.raises(InputError, match=r"holds policy\.npz but no checkpoint"):
        train(Steady, **same)


def test_the_stable_baselines3_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["example", "1"])
    runpy.run_path(str(Path(__file__).parents[3] / "examples" / "train_with_sb3.py"))
    assert float(capsys.readouterr().out.removeprefix("score ")) <= 1
    env = gym.make("backburn/Wildfire-Easy-v1", observation="features")
    assert load_policy("commander.zip", env)(*env.reset(seed=0)) in env.action_space


def test_the_one_file_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    small = ["--steps", "64", "--envs", "2", "--rollout", "16", "--episodes", "2"]
    monkeypatch.setattr(sys, "argv", ["example", *small])
    path = Path(__file__).parents[3] / "examples" / "masked_ppo.py"
    example = runpy.run_path(str(path), run_name="__main__")
    assert float(capsys.readouterr().out.split()[1]) <= 1
    assert torch.load("commander.pt")["actor.weight"].any()  # which start at 0
    rewards, ended = torch.tensor([1.0, 2, 4]), torch.tensor([False, True, False])
    values = torch.tensor([0.0, 1, 0, 8])
    assert example["advantages_of"](rewards, values, ended, 0.5, 1).tolist() == [2, 1, 8]


def test_a_run_whose_data_file_changed_is_not_resumed(tmp_path):
    def make():
        env = gym.make("CartPole-v1")
        env.unwrapped.assets = (tmp_path / "demand.csv",)
        return env

    options = {"steps": 8, "settings": {"envs": 2, "rollout": 4}, "out": tmp_path / "run"}
    (tmp_path / "demand.csv").write_text("1,2")
    train(make, **options)
    (tmp_path / "demand.csv").write_text("1,3")
    with pytest.raises(InputError, match=r"demand\.csv"):
        train(make, **options)


def test_a_vector_reward_is_summed():
    vector, number = (
        train(lambda r=reward: Noise(BOX, BOX, r), steps=300, settings=QUICK).network
        for reward in (np.array([1.0, 2.0]), 3.0)
    )
    assert np.array_equal(vector(BOX.low, {}), number(BOX.low, {}))
