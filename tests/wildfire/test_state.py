import copy
import dataclasses
import pickle

import gymnasium as gym
import numpy as np
import pytest

from backburn.kit.errors import InputError
from backburn.wildfire import Weather, simulate
from tests.wildfire.incidents import assert_same, field, hidden, incident, play, preset, wait

VIEWS = ["tactical", "grid", "text"]


def midway(seed=0, steps=25, **arguments):
    """An incident under doctrine, and its last step."""
    env = preset("Hard", **arguments)
    steps = 4 if arguments.get("actions") == "text" else steps
    step = next(step for number, step in enumerate(play(env, "doctrine", seed)) if number == steps)
    return env, step


def rest(env, observation, info, policy="doctrine"):
    commander, steps = env.make_policy(policy), []
    while not (steps and any(steps[-1][2:4])):
        steps.append(env.step(commander(observation, info)))
        observation, info = steps[-1][0], steps[-1][4]
    return steps, env.score()


def test_the_true_state_of_an_unfought_fire_is_the_free_burn():
    land, sky = field(shape=(30, 40)), Weather.steady(wind=2)
    env = incident(land, (15, 8), weather=sky, structures=[(15, 10), (2, 2)], fleet={"crew": 1})
    info = wait(env, 40)[-1][4]
    state = env.true_state()
    free = simulate(land, sky, ignitions=[(15, 8)], minutes=40)
    assert state.arrival == pytest.approx(free, abs=0.01)
    burned = np.isfinite(state.arrival)
    assert burned.sum() * 0.09 == pytest.approx(info["area_burned"])
    assert state.now - state.reported_at == 40
    assert not (state.burning & ~burned).any() and not (state.front & burned).any()
    assert (state.flame_length[state.front] > 0).all()
    assert not state.flame_length[~burned & ~state.front].any()
    assert state.moisture == pytest.approx(sky.moisture[0])
    assert state.structures[["row", "column"]].tolist() == [(15, 10), (2, 2)]
    assert state.units[["name", "phase", "row", "column"]].tolist() == [("crew", "ready", 1, 1)]


def test_the_true_state_shows_the_response_and_is_a_read_only_copy():
    env, step = midway(steps=120)
    state = env.true_state()
    assert state.lines.any() and not np.isfinite(state.arrival[state.lines]).any()
    assert (state.structures.state == "lost").sum() == step[4]["structures_lost"]
    assert tuple(state.units.name) == env.unit_names
    before = copy.deepcopy(dataclasses.asdict(state))
    for value in vars(state).values():
        if isinstance(value, np.ndarray):
            with pytest.raises(ValueError, match="read-only"):
                value[0] = value[0]
    env.reset(seed=1)
    assert_same(dataclasses.asdict(state), before)


@pytest.mark.slow
@pytest.mark.parametrize("actions", VIEWS)
def test_a_restored_state_has_the_same_future_here_or_elsewhere(actions):
    env, step = midway(actions=actions)
    saved = env.clone_state()
    expected = rest(env, step[0], step[4])
    env.reset(seed=9)
    elsewhere = preset("Hard", actions=actions)
    for target, state in [
        (env, saved),
        (env, saved),
        (elsewhere, pickle.loads(pickle.dumps(saved))),
    ]:
        start = target.restore_state(state)
        assert_same(start, (step[0], step[4]))
        assert_same(rest(target, *start), expected)


@pytest.mark.parametrize("actions", VIEWS)
def test_a_future_seed_keeps_the_past_and_draws_the_future(actions):
    env, step = midway(actions=actions)
    saved, past = env.clone_state(), dataclasses.asdict(env.true_state())
    returns = []
    for seed in (1, 1, 2, None):
        start = env.restore_state(saved, future_seed=seed)
        assert_same(start[0], step[0])
        assert_same(dataclasses.asdict(env.true_state()), past)
        returns.append(sum(step[1] for step in rest(env, *start)[0]))
    assert returns[0] == returns[1] and len(set(returns)) == 3


def test_a_drawn_future_tells_nothing_of_the_true_one():
    env, _ = midway()
    other = copy.deepcopy(env)
    hidden(other)["fire"]["seed"] += np.uint64(1)
    hidden(other)["sky"]["wind_from"] += 2.0
    games = [
        [step[:4] for step in rest(each, *each.restore_state(each.clone_state(), future_seed=5))[0]]
        for each in (env, other)
    ]
    assert_same(*games)


def test_drawn_winds_centre_on_the_forecast():
    env, step = midway(observation="features", fleet={}, steps=1)
    saved, winds = env.clone_state(), []
    for seed in range(60):
        env.restore_state(saved, future_seed=seed)
        winds.append(wait(env, 60)[-1][0][env.feature_names.index("wind_speed")])
    forecast = step[0][env.feature_names.index("forecast_60_wind_speed")]
    assert np.median(winds) == pytest.approx(forecast, rel=0.1)
    assert np.std(winds) > 0.05 * forecast


@pytest.mark.parametrize("seed", range(4))
def test_the_twin_meets_the_same_futures_so_idling_still_scores_nothing(seed):
    env = preset("Hard", wait_minutes=7)
    env.reset(seed=seed)
    unchanged = env.score().twin_loss
    for future in range(3):
        env.restore_state(env.clone_state(), future_seed=future)
        wait(env, 3)
    assert env.score().score == 0 and env.score().twin_loss != unchanged
    env.reset(seed=seed)
    assert env.score().twin_loss == unchanged


@pytest.mark.parametrize(("actions", "idle"), [("tactical", 0), ("text", "wait(1)")])
def test_a_batch_plays_one_state_in_many_futures(actions, idle):
    env, step = midway(actions=actions)
    saved = env.clone_state()
    envs = gym.make_vec("backburn/Wildfire-Hard-v0", 3, actions=actions)
    envs.reset(seed=0)
    assert (envs.restore_state(saved, future_seed=10)[1]["minute"] == step[4]["minute"]).all()
    rewards = [envs.step((idle,) * 3)[1] for _ in range(30)]
    for index in range(3):
        env.restore_state(saved, future_seed=10 + index)
        assert [env.step(idle)[1] for _ in rewards] == [each[index] for each in rewards]
        assert env.score() == envs.score(index)
    before = envs.true_state(0).arrival
    envs.restore_state(envs.clone_state(2), 1)
    assert envs.score(1) == envs.score(2)
    assert_same(envs.true_state(0).arrival, before)


@pytest.mark.parametrize(
    "arguments", [{"task": {"wind": 1}}, {"task": {"size": 9}}, {"landscape": field()}]
)
def test_a_state_of_another_task_is_refused(arguments):
    with pytest.raises(InputError, match="another task"):
        preset("Hard", **arguments).restore_state(midway()[0].clone_state())


def test_wrong_calls_are_named():
    env = preset("Hard")
    for call in (env.clone_state, env.true_state):
        with pytest.raises(gym.error.ResetNeeded):
            call()
    env.reset(seed=0)
    with pytest.raises(InputError, match="state: give what clone_state"):
        env.restore_state({})
    with pytest.raises(InputError, match="future_seed"):
        env.restore_state(env.clone_state(), future_seed=-1)


@pytest.mark.parametrize("actions", VIEWS)
@pytest.mark.parametrize("seed", range(3))
def test_an_ended_episode_does_not_change(actions, seed):
    env = preset("Hard", actions=actions, minutes=20)
    last = list(play(env, "idle", seed))[-1]
    score, state = env.score(), dataclasses.asdict(env.true_state())
    env.action_space.seed(0)
    for _ in range(30):
        words = 'dispatch("helicopter", "attack", "head") wait(5)'
        step = env.step(words if actions == "text" else env.action_space.sample())
        assert step[1:4] == (0, *last[2:4])
    assert env.score() == score
    assert_same(dataclasses.asdict(env.true_state()), state)
