"""Training that rates each action from its own row."""

import pytest

pytest.importorskip("stable_baselines3")

import gymnasium as gym
import numpy as np
import torch
from gymnasium import spaces

from backburn.kit.errors import InputError
from backburn.kit.network import Network
from backburn.kit.train import export, train
from backburn.kit.train.groups import Dealer, Episode, baselines, discounted
from backburn.kit.train.normalise import Normalised
from backburn.kit.train.rating import Rating
from backburn.kit.train.settings import Settings
from backburn.kit.train.vectors import make_vector
from tests.kit.train.worlds import Echo

pytestmark = pytest.mark.slow

STALLS = 12
ROWS = {"rows": 2, "envs": 8, "group": 4, "rollout": 24, "batch": 64, "widths": 16}


class Market(gym.Env):
    """Buy three times. A stall's row has its worth and its price, and the seed adds a windfall.

    The windfall is hidden, and dwarfs any bargain. Each step takes ten minutes.
    """

    action_space = spaces.Discrete(STALLS)
    observation_space = spaces.Box(0, 2000, (1 + 2 * STALLS,))

    def __init__(self, seeds=None, pace=10):
        self.seeds, self.pace = [] if seeds is None else seeds, pace

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seeds.append(seed)
        self.steps, self.windfall = 0, self.np_random.normal(0, 1e4)
        return self.observe()

    def observe(self):
        self.stalls = self.np_random.uniform(1000, 1100, (STALLS, 2))
        self.mask = np.arange(STALLS) != self.np_random.integers(STALLS)
        info = {"action_mask": self.mask, "minute": self.pace * self.steps}
        return np.append(self.steps, self.stalls).astype(np.float32), info

    def step(self, action):
        assert self.mask[action]
        self.steps += 1
        reward = self.windfall + self.stalls[action] @ (1, -1)
        observation, info = self.observe()
        info["events"] = {"odd": action % 2}
        return observation, reward, self.steps == 3, False, info


def best_stall(observation, info):
    return int(np.where(info["action_mask"], observation[1::2] - observation[2::2], -1e9).argmax())


def regret(policy):
    """The mean worth that it passes up. A blind choice passes up about 64."""
    env, missed = Market(), []
    for seed in range(200):
        given = env.reset(seed=seed)
        bargains = env.stalls @ (1, -1)
        missed.append(bargains[best_stall(*given)] - bargains[policy(*given)])
    return np.mean(missed)


def test_it_learns_through_noise_that_defeats_plain_ppo():
    rated = train(Market, steps=6000, settings={**ROWS, "clock": "minute"}).network
    plain = train(Market, steps=6000).network
    assert regret(rated) < 5
    assert regret(plain) > 40


@pytest.mark.parametrize("rows", [{**ROWS, "clock": "minute"}, {}])
def test_a_charge_steers_the_learner_and_stays_out_of_the_curve(rows):
    result = train(Market, steps=4000, settings={**rows, "charges": {"odd": 1e6}})
    assert not any(result.network(*Market().reset(seed=seed)) % 2 for seed in range(50))
    assert abs(result.curve[0]["return"]) < 1e5


def test_each_seed_is_played_by_one_whole_group():
    seeds = []
    train(lambda: Market(seeds), steps=192, settings=ROWS)
    _, counts = np.unique([seed for seed in seeds if seed is not None], return_counts=True)
    assert counts.tolist() == [4] * (8 * 9 // 4)  # eight members start nine episodes each


def episode(clocks, rewards):
    return Episode(*[None] * 4, np.array(clocks, float), np.array(rewards, float))


def test_a_baseline_is_what_the_others_still_had_to_come_at_that_time():
    group = [episode([0, 5, 30], [1, 2, 4]), episode([0, 10], [8, 16]), episode([0], [32])]
    first, second, _ = baselines([group], gamma=1)
    assert first.expected.tolist() == [(24 + 32) / 2, (24 + 0) / 2, 0]
    assert second.expected.tolist() == [(7 + 32) / 2, (6 + 0) / 2]


def test_credit_fades_by_each_step_s_own_factor():
    values = np.array([1.0, 2.0, 4.0])
    assert discounted(values, np.array([1, 0.5, 0.1])).tolist() == [1 + 2 + 2, 2 + 2, 4]
    assert discounted(values, 0.5).tolist() == [1 + 1 + 1, 2 + 2, 4]


@pytest.mark.parametrize("widths", [(8,), (8, 5)])
def test_the_saved_network_gives_the_learners_chances(widths, tmp_path):
    settings = Settings.of({**ROWS, "widths": widths})
    env = Normalised(Dealer(make_vector(Market, 8), settings), settings)
    rating = Rating(env, [f"{'buy' if n % 2 else 'hire'} {n}" for n in range(STALLS)])
    rating.improve(0.05, lambda: False)
    export.to_network(rating.policy, env, {}).save(tmp_path / "policy.npz")
    network = Network.load(tmp_path / "policy.npz", Market())
    observation, info = Market().reset(seed=0)
    given = torch.tensor(env.scaled(observation[None])), torch.tensor(info["action_mask"][None])
    chances = rating.policy(*given).exp().detach().numpy()[0]
    assert chances.max() > 1.5 * np.median(chances)
    assert network.probabilities(observation, info) == pytest.approx(chances, abs=1e-4)


def test_it_imitates_and_is_fine_tuned():
    cloning = {**ROWS, "clone_steps": 2000}
    cloned = train(Market, steps=1, settings=cloning, warm_start=best_stall).network
    assert regret(cloned) < 2
    tuned = train(Market, steps=1, settings={"envs": 2, "rollout": 3}, start=cloned).network
    given = Market().reset(seed=0)
    assert tuned.probabilities(*given) == pytest.approx(cloned.probabilities(*given), abs=1e-3)


def test_a_run_resumes_and_one_seed_gives_one_network(tmp_path):
    first = train(Market, steps=384, settings=ROWS, out=tmp_path)
    assert first.files.keys() == {"policy", "curve", "table", "tensorboard", "checkpoint"}
    for same in (train(Market, steps=384, settings=ROWS, out=out) for out in (None, tmp_path)):
        assert np.array_equal(same.network.layers[0][0], first.network.layers[0][0])
    assert train(Market, steps=768, settings=ROWS, out=tmp_path).resumed_from == 384
    with pytest.raises(InputError, match="group was 4, now 2"):
        train(Market, steps=768, settings={**ROWS, "group": 2}, out=tmp_path)


@pytest.mark.parametrize(
    ("make", "settings", "message"),
    [
        (Echo, {}, "rows: they need a Box observation and Discrete actions, not Dict and"),
        (Market, {"rows": 3}, "rows: 12 rows of 3 do not fit an observation of 25"),
        (Market, {"group": 1}, "group: "),
        (Market, {"widths": []}, "widths: with rows"),
        (Market, {"bootstrap": True}, "bootstrap: with rows"),
        (Market, {"clock": "hour"}, "clock: the environment's info has no 'hour'"),
        (Market, {"charges": {"even": 1}}, r"charges: .*'events'] has no 'even'"),
        (Market, {"charges": {"odd": "much"}}, "charges: odd: give a finite number"),
        (Market, {"charges": 1}, "charges: must map the names of events"),
        (Market, {"clock": 3}, "clock: give a name"),
        (lambda: Market(pace=-1), {"clock": "minute"}, "fell within an episode"),
    ],
)
def test_what_does_not_fit_is_named(make, settings, message):
    with pytest.raises(InputError, match=message):
        train(make, steps=192, settings={**ROWS, **settings})


def test_the_wildfire_offers_its_rows():
    name = "backburn/Wildfire-Easy-v1"
    result = train(name, steps=600, settings={"envs": 2, "group": 2, "rollout": 300})
    names = result.network.about["feature_names"][-result.network.rows :]
    assert (names[0], names[-1]) == ("recall_legal", "recall_y")
    env = gym.make(name)
    observation, info = env.reset(seed=0)
    assert info["action_mask"][result.network.on(env)(observation, info)]
