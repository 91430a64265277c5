import pytest

pytest.importorskip("stable_baselines3")

import gymnasium as gym
import numpy as np
import torch
from gymnasium import spaces
from gymnasium.vector import SyncVectorEnv
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv

from backburn.kit.core.environment import env_factory
from backburn.kit.errors import InputError
from backburn.kit.train import train
from backburn.kit.train.adapter import Adapter
from backburn.kit.train.learner import MaskedPolicy, improve, make_model
from backburn.kit.train.normalise import Normalised
from backburn.kit.train.settings import Settings
from backburn.kit.train.vectors import make_vector
from tests.kit.train.worlds import Noise, Steady

pytestmark = pytest.mark.slow

EASY = "backburn/Wildfire-Easy-v0"


def against_dummy(make, choose, steps, *, masked):
    """Step both alike, and count the terminations and the truncations."""
    ours, theirs = Adapter(make_vector(make, 3)), make_vec_env(make, 3, vec_env_cls=DummyVecEnv)
    ours.seed(7), theirs.seed(7)
    observations = theirs.reset()
    np.testing.assert_array_equal(ours.reset(), observations)
    endings, episodes = [0, 0], []
    for _ in range(steps):
        masks = get_action_masks(theirs) if masked else None
        if masked:
            np.testing.assert_array_equal(get_action_masks(ours), masks)
        actions = choose(theirs, observations, masks)
        *got, got_infos = ours.step(actions)
        *wanted, infos = theirs.step(actions)
        np.testing.assert_equal(got, wanted)
        observations = wanted[0]
        for ended, got_info, info in zip(wanted[2], got_infos, infos, strict=True):
            keys = ("terminal_observation", "TimeLimit.truncated") if ended else ()
            np.testing.assert_equal(got_info, {key: info[key] for key in keys})
            if ended:
                endings[info["TimeLimit.truncated"]] += 1
                episodes.append([info["episode"]["r"], info["episode"]["l"]])
    tally = ours.tally.take()
    assert tally["episodes"] == len(episodes)
    assert [tally["return"], tally["length"]] == pytest.approx(np.mean(episodes, 0), abs=1e-5)
    return ours, endings


def test_the_native_wildfire_gives_the_transitions_of_dummy_vec_env():
    def choose(envs, observations, masks):  # one fights, and so ends out of step with the others
        doctrine = envs.envs[0].unwrapped.make_policy("doctrine")
        return np.array([doctrine(observations[0], {"action_mask": masks[0]}), 0, 0])

    make = env_factory(EASY, {"observation": "features"})
    ours, endings = against_dummy(make, choose, 500, masked=True)
    assert not isinstance(ours.envs, SyncVectorEnv)
    assert min(endings) > 0


@pytest.mark.parametrize("name", ["Easy-v1", "Hard-v1", "Outbreak-v1", "Hard-v0"])
def test_the_wildfire_trains_on_its_own_batch_and_threads(name):
    envs = make_vector(env_factory(f"backburn/Wildfire-{name}", {}), 4, threads=2)
    assert envs._incidents.memory.lanes == 2


def test_the_grid_views_masks_are_those_of_dummy_vec_env():
    make = env_factory(EASY, {"observation": "features", "actions": "grid", "minutes": 9})
    rng = np.random.default_rng(0)
    against_dummy(
        make, lambda e, *_: rng.integers(e.action_space.nvec, size=(3, 4)), 30, masked=True
    )


@pytest.mark.parametrize("arguments", [{}, {"max_episode_steps": 15}])
def test_cartpoles_native_vector_ignores_reset_mask_and_is_not_used(arguments):
    rng = np.random.default_rng(0)
    make = env_factory("CartPole-v1", arguments)
    ours, endings = against_dummy(make, lambda *_: rng.integers(2, size=3), 200, masked=False)
    assert isinstance(ours.envs, SyncVectorEnv)
    assert endings[0] > 0
    assert (endings[1] > 0) == bool(arguments)


def test_a_wrapper_is_never_dropped_for_the_native_vector():
    def make():
        return gym.wrappers.TransformReward(gym.make(EASY, observation="features"), lambda _: 3.0)

    envs = Adapter(make_vector(make, 2))
    envs.reset()
    assert envs.step(np.zeros(2, int))[1].tolist() == [3, 3]


# With a discount of 0.8, an endless 1 a step is worth 5, and five steps (1 - 0.8**5) / 0.2.
@pytest.mark.parametrize(
    ("ending", "bootstrap", "value"),
    [
        ("truncated", True, 5.0),
        ("truncated", False, 3.3616),
        ("terminated", True, 3.3616),
        ("both", True, 3.3616),
    ],
)
def test_the_value_of_the_first_state_has_its_closed_form(ending, bootstrap, value, tmp_path):
    settings = {"envs": 4, "rollout": 20, "epochs": 4, "gamma": 0.8, "gae_lambda": 1.0}
    settings |= {
        "normalise_rewards": False,
        "learning_rate": 0.03,
        "widths": 8,
        "bootstrap": bootstrap,
    }
    train(lambda: Steady(ending), steps=3200, settings=settings, out=tmp_path)
    policy = MaskablePPO.load(tmp_path / "model.zip").policy
    assert policy.predict_values(torch.zeros(1, 1)).item() == pytest.approx(value, abs=0.1)


def test_a_new_policy_seldom_tries_its_rare_actions():
    settings = {"envs": 2, "rollout": 4, "learning_rate": 1e-9, "rare_actions": [1]}
    network = train("CartPole-v1", steps=8, settings=settings).network
    assert network.probabilities(np.zeros(4, np.float32))[1] == pytest.approx(0.0067, abs=0.001)
    with pytest.raises(InputError, match="rare_actions"):
        train("CartPole-v1", steps=8, settings={"rare_actions": 2})


def test_batched_bootstrapping_fills_the_buffer_as_sb3_does():
    settings, buffers = Settings(envs=3, rollout=12, epochs=1), []
    for batched in (True, False):
        torch.manual_seed(0)
        model = make_model(Normalised(Adapter(make_vector(Steady, 3)), settings), settings)
        model.policy.value_net.bias.data.fill_(7)
        improve(model, 0.001, lambda: False) if batched else model.learn(1, log_interval=None)
        buffers.append(model.rollout_buffer.rewards)
    assert buffers[0].max() > 5
    np.testing.assert_allclose(*buffers, rtol=1e-5)


@pytest.mark.parametrize("space", [spaces.Discrete(7), spaces.MultiDiscrete([3, 4])])
def test_the_quick_policy_equals_sb3_contribs(space):
    torch.manual_seed(0)
    given = spaces.Box(-1, 1, (5,)), space, lambda _: 0.0
    ours, theirs = MaskedPolicy(*given, ortho_init=False), MaskableActorCriticPolicy(*given)
    theirs.load_state_dict(ours.state_dict())
    seen = torch.randn(1, 5).repeat(20_000, 1)
    masks = np.tile([0, 1, 1, 1, 0, 1, 0], (20_000, 1))
    actions, values, log_chances = ours(seen, action_masks=masks)
    wanted = theirs.evaluate_actions(seen, actions, masks)
    torch.testing.assert_close(ours.evaluate_actions(seen, actions, masks), wanted)
    torch.testing.assert_close((values, log_chances), wanted[:2])
    _, first, counts = np.unique(actions, axis=0, return_index=True, return_counts=True)
    chances = log_chances.exp().detach().numpy()[first]
    assert chances.min() > 0
    np.testing.assert_allclose(counts / 20_000, chances, atol=0.015)


def test_the_running_scales_are_the_mean_and_deviation_of_all_that_was_seen():
    env = Normalised(
        Adapter(make_vector(lambda: Noise(spaces.Box(0, 1, (3,)), spaces.Discrete(2)), 1)),
        Settings(),
    )
    rows = np.random.default_rng(0).normal(50, 4, (3000, 3)).astype(np.float32)
    rows[:, 1], rows[:, 2] = 9, np.arange(3000) == 17  # a constant, and a rare flag
    for part in np.split(rows, [1, 40, 2000]):
        env._observe(part)
    scaled = env.scaled(rows)
    assert [scaled[:, 0].mean(), scaled[:, 0].std()] == pytest.approx([0, 1], abs=1e-3)
    assert env.scaled(rows + 5)[:, 1].tolist() == [0] * 3000
    assert scaled[:, 2].max() == pytest.approx(10)
