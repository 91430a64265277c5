import multiprocessing
import pickle

import gymnasium as gym
import numpy as np
import pytest

from backburn.kit.errors import InputError
from tests.wildfire.incidents import assert_same, field, preset

HARD = "backburn/Wildfire-Hard-v0"
SHORT = {"minutes": 60, "wait_minutes": 4}
START_METHODS = sorted({"fork", "spawn"} & {*multiprocessing.get_all_start_methods()})


def batch(count, **arguments):
    return gym.make_vec(HARD, num_envs=count, **SHORT | arguments)


def pick(value, index):
    """One environment's part of what a batch returned."""
    if isinstance(value, dict):
        return {key: pick(part, index) for key, part in value.items() if key[0] != "_"}
    return [pick(part, index) for part in value] if isinstance(value, tuple) else value[index]


def random_actions(envs, steps):
    envs.action_space.seed(0)
    return [np.asarray(envs.action_space.sample()) for _ in range(steps)]


def run(envs, actions):
    return [envs.reset(seed=5), *map(envs.step, actions)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "threads", "arguments"),
    [
        (1, 1, {}),
        (5, 1, {"observation": "features"}),
        (5, 2, {}),
        (3, 8, {"actions": "grid", "spread": "alexandridis"}),
        (4, 3, {"landscape": field(102, (50, 40))}),
    ],
)
def test_seed_for_seed_a_batch_equals_single_environments(count, threads, arguments):
    envs = batch(count, threads=threads, **arguments)
    actions = random_actions(envs, 100)
    first, *steps = run(envs, actions)
    for index in range(count):
        env, ended, episodes = preset("Hard", **SHORT | arguments), False, 0
        assert_same(pick(first, index), env.reset(seed=5 + index))
        for action, step in zip(actions, steps, strict=True):
            if ended:
                observation, info = env.reset()
                alone = observation, 0.0, False, False, info
            else:
                alone = env.step(action[index])
            assert_same(pick(step, index), alone)
            ended = alone[2] or alone[3]
            episodes += ended
        assert episodes >= 1
        if alone[4]["minute"]:  # else it has just been reset
            assert envs.score(index) == env.score()


def test_it_is_native_and_keeps_to_its_spaces():
    envs = batch(3)
    assert not isinstance(envs.unwrapped, gym.vector.SyncVectorEnv)
    assert envs.metadata["autoreset_mode"] == gym.vector.AutoresetMode.NEXT_STEP
    for step in run(envs, random_actions(envs, 5)):
        assert step[0] in envs.observation_space
    assert_same(envs.action_masks(), step[-1]["action_mask"])


def test_a_pickled_batch_goes_on_identically():
    envs = batch(4, threads=2)
    actions = random_actions(envs, 80)
    run(envs, actions[:20])
    twin = pickle.loads(pickle.dumps(envs))
    assert_same(list(map(twin.step, actions)), list(map(envs.step, actions)))


def test_a_reset_mask_leaves_the_others_alone():
    envs, untouched = batch(3), batch(3)
    actions = random_actions(envs, 10)
    run(envs, actions), run(untouched, actions)
    envs.reset(options={"reset_mask": np.array([False, True, False])})
    step, expected = envs.step(actions[0]), untouched.step(actions[0])
    for index in (0, 2):
        assert_same(pick(step, index), pick(expected, index))
    assert step[4]["minute"][1] < expected[4]["minute"][1]


def test_difficulty_lasts_through_autoreset():
    envs, env = batch(1, wait_minutes=60), preset("Hard", minutes=60)
    envs.reset(seed=[9], options={"difficulty": 0.2})
    env.reset(seed=9, options={"difficulty": 0.2})
    envs.step([0])
    assert_same(pick(envs.step([0])[0], 0), env.reset(options={"difficulty": 0.2})[0])


def test_episode_statistics_can_be_recorded():
    envs = gym.wrappers.vector.RecordEpisodeStatistics(batch(2, wait_minutes=60))
    envs.reset(seed=0)
    _, rewards, _, _, info = envs.step(np.zeros(2, int))
    assert info["episode"]["r"] == pytest.approx(rewards)


@pytest.mark.parametrize("bad", [[0], [0, -1], [0, 999], [0.0, 1.0], [[0], [0]]])
def test_bad_actions_are_a_clear_error(bad):
    envs = batch(2)
    envs.reset(seed=0)
    with pytest.raises(InputError, match="actions"):
        envs.step(bad)


def test_bad_sizes_and_seeds_are_named():
    with pytest.raises(InputError, match="threads"):
        batch(2, threads=0)
    with pytest.raises(InputError, match="seed"):
        batch(2).reset(seed=[1, 2, 3])
    with pytest.raises(gym.error.ResetNeeded):
        batch(2).step([0, 0])


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
@pytest.mark.parametrize("method", START_METHODS)
def test_a_worker_goes_on_with_threads_after_its_parent_used_them(method):
    envs = batch(4, threads=2)
    actions = random_actions(envs, 10)
    run(envs, actions)
    with multiprocessing.get_context(method).Pool(1) as pool:
        in_worker = pool.apply_async(envs.step, [actions[0]]).get(timeout=300)
    assert_same(in_worker, envs.step(actions[0]))
