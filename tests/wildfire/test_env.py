import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from backburn.kit.errors import InputError
from tests.wildfire.incidents import assert_same, field, hidden, look, play, preset, wait

PRESETS = ("Easy", "Medium", "Hard", "Large")
VIEWS = [
    {"actions": actions, "observation": observation}
    for actions in ("tactical", "grid")
    for observation in ("map", "features")
]
each_view = pytest.mark.parametrize("view", VIEWS, ids=lambda view: "-".join(view.values()))


@each_view
@pytest.mark.parametrize("name", PRESETS)
def test_both_checkers_pass_with_no_warning(name, view):
    baselines = pytest.importorskip("stable_baselines3.common.env_checker")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        warnings.filterwarnings("ignore", ".*-v0 is out of date")  # as `import backburn` does
        check_env(preset(name, **view), skip_render_check=name != "Easy")
        baselines.check_env(preset(name, **view))
    assert [str(warning.message) for warning in caught] == []


@pytest.mark.slow
@each_view
@pytest.mark.parametrize("masked", [False, True])
def test_stock_ppo_learns_on_it(view, masked):
    library = pytest.importorskip("sb3_contrib" if masked else "stable_baselines3")
    algorithm = library.MaskablePPO if masked else library.PPO
    env = gym.make("backburn/Wildfire-Easy-v0", **view)
    policy = "MultiInputPolicy" if view["observation"] == "map" else "MlpPolicy"
    model = algorithm(policy, env, n_steps=32, batch_size=32, n_epochs=1, seed=0, device="cpu")
    refused = []

    def note(variables, _):
        refused.append(variables["infos"][0]["events"]["order_refused"])
        return True

    model.learn(32, callback=note)
    assert len(refused) == 32
    if view["actions"] == "tactical":
        assert any(refused) != masked


@each_view
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_identically_and_apart(view, duplicate):
    env = preset("Hard", **view)
    episode = play(env, "random", 3)
    for _ in range(40):
        next(episode)
    twin = duplicate(env)
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(80)]
    expected = [env.step(action) for action in actions], env.reset()
    assert_same(([twin.step(action) for action in actions], twin.reset()), expected)


MIXED = np.random.default_rng(0).choice(
    [1, 4, 10, 102, 98], (70, 50), p=[0.3, 0.3, 0.2, 0.15, 0.05]
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"spread": "alexandridis", "actions": "grid"},
        {"task": {"plume": True, "wind": (8, 25)}},
        {"landscape": field(MIXED, MIXED.shape)},
        {
            "landscape": field(4, (40, 40)),
            "ignitions": [(20, 20)],
            "structures": [(5, 5), (22, 25)],
        },
    ],
    ids=["generated", "automaton", "plume", "given land", "given places"],
)
def test_a_used_environment_equals_a_fresh_one(arguments):
    used = preset("Hard", wait_minutes=5, **arguments)
    for seed in range(5):
        fresh = preset("Hard", wait_minutes=5, **arguments)
        assert_same(list(play(used, "random", seed)), list(play(fresh, "random", seed)))
        assert hidden(used)["nodes"].tobytes() == hidden(fresh)["nodes"].tobytes()


def test_resets_differ_and_a_seed_repeats_them():
    env = preset("Easy")

    def maps(seed):
        return [env.reset(seed=None if n else seed)[0]["map"].tobytes() for n in range(5)]

    assert maps(1) == maps(1)
    assert len({*maps(1), *maps(2)}) == 10


def test_what_a_step_returned_is_not_changed_by_later_ones():
    env = preset("Hard")
    kept = [(step, copy.deepcopy(step)) for step in play(env, "doctrine", 0)]
    assert_same(*map(list, zip(*kept, strict=True)))


def test_scoring_changes_nothing():
    env = preset("Easy")
    plain = list(play(env, "doctrine", 2))
    scored = [(step, env.score())[0] for step in play(env, "doctrine", 2)]
    assert_same(scored, plain)


def test_a_long_wait_is_many_short_ones_and_an_order_takes_a_minute():
    short, long = (preset("Hard", wait_minutes=n, shaping=False) for n in (1, 7))
    for env in (short, long):
        env.reset(seed=1)
        assert env.step(env.action_names.index("crew attack heel"))[4]["minute"] == 1
    minutes, waits = wait(short), wait(long)
    assert [step[4]["minute"] for step in waits[:2]] == [8, 15]
    assert waits[-1][4]["minute"] == minutes[-1][4]["minute"]
    assert sum(step[1] for step in waits) == pytest.approx(sum(step[1] for step in minutes))
    assert_same(look(long).arrival, look(short).arrival)


def test_a_lower_difficulty_gives_milder_fires():
    env = preset("Hard", observation="features", wait_minutes=240)

    def mean_area(difficulty):
        episodes = (list(play(env, "idle", seed, {"difficulty": difficulty})) for seed in range(20))
        return np.mean([steps[-1][4]["area_burned"] for steps in episodes])

    assert 1.3 * mean_area(0) < mean_area(0.5) < mean_area(1) / 1.3


def test_difficulty_lasts_until_a_seed_is_given():
    env, other = preset("Hard"), preset("Hard")
    easy = env.reset(seed=1, options={"difficulty": 0})
    other.reset(seed=1)
    assert_same(env.reset(), other.reset(options={"difficulty": 0}))
    assert_same(env.reset(seed=1), other.reset(seed=1, options={"difficulty": 1}))
    assert (easy[0]["features"] != env.reset(seed=1)[0]["features"]).any()


@pytest.mark.parametrize(
    ("actions", "bad"),
    [("tactical", bad) for bad in (-1, 999, 1.0, "wait", None, [1, 2], 2**70)]
    + [("grid", bad) for bad in (0, [0, 0, 0], [1, 0, 15, 0], [1, 0, 0, -1], [0.0] * 4, [7] * 4)],
)
def test_an_action_outside_the_space_is_a_clear_error_that_changes_nothing(actions, bad):
    env = preset("Easy", actions=actions)
    env.reset(seed=0)
    with pytest.raises(InputError, match="outside the action space"):
        env.step(bad)
    assert wait(env, 1)[0][4]["minute"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"wait_minuts": 3}, "wait_minutes"),
        ({"wait_minutes": 0}, "wait_minutes"),
        ({"actions": "gird"}, "grid"),
        ({"spread": "fast"}, "spread"),
        ({"shaping": "no"}, "shaping"),
        ({"fleet": {"crews": 1}}, "crew"),
        ({"ignitions": [(15, 0)]}, "off the map"),
        ({"landscape": field(99)}, "no cell of it can burn"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        preset("Easy", **arguments)


@pytest.mark.parametrize("options", [{"difficulty": 2}, {"difficulty": np.nan}, {"dificulty": 0}])
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match="difficulty"):
        preset("Easy").reset(options=options)


def test_nothing_can_be_asked_before_a_reset():
    env = preset("Easy")
    for call in (lambda: env.step(0), env.action_masks, env.score):
        with pytest.raises(gym.error.ResetNeeded):
            call()
