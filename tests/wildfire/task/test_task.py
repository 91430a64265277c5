import dataclasses
import json
import pickle
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.kit.core.frozen import thawed
from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire import Landscape, Scenario, Task, Weather
from backburn.wildfire.task.presets import PRESETS
from tests.wildfire.incidents import assert_same, field, play, preset, total

HARD = PRESETS["Hard"]
CHANGES = {
    "size": 31,
    "cell_size": 90,
    "relief": 10,
    "valley_spacing": 9000,
    "road_spacing": 900,
    "lake_chance": 0,
    "fuels": [1, 4],
    "road_width": 0.1,
    "structures": 11,
    "settlements": 5,
    "settlement_distance": 500,
    "scattered": True,
    "lively_rate": 0,
    "base_distance": 400,
    "head_start": 20,
    "wind": (10, 12),
    "humidity": (0.5, 0.6),
    "temperature": 5,
    "shift_chance": 0,
    "report_hour": 9,
    "lightning": 2,
    "lightning_minutes": 20,
    "live_moisture": (1.1, 1.4),
    "classes": {"dozer": {"prepare_minutes": 1}},
    "decisions": True,
    "attack_reach": 200,
    "land_dollars": 100,
    "house_dollars": 10,
    "overrun_dollars": 1,
    "loss_floor": 1e9,
    "weights": {"cost": -50},
    "budgets": {"land": 0.001},
    "discount": 0.9,
    "spread": "alexandridis",
    "airflow": False,
    "plume": True,
    "spotting": False,
    "breaching": True,
    "holdover": True,
    "full_crown_rate": True,
    "terrain_wind": True,
    "true_north": True,
    "rain_memory": True,
    "planes": ["burned"],
    "wind_forecast": False,
    "outlook_minutes": 40,
    "minutes": 30,
    "horizon_minutes": 5,
}

ONLY_IN_V1 = ("road_width", "lightning", "lightning_minutes", "wind_forecast", "outlook_minutes")


# On given land and weather, which are steep, turned on their grid, timbered and once soaked.
ON_GIVEN_LAND = ("full_crown_rate", "terrain_wind", "true_north", "rain_memory")
CANOPY = {
    "canopy_cover": 0.6,
    "canopy_height": 20,
    "canopy_base_height": 1.5,
    "canopy_bulk_density": 0.15,
}


def given_land():
    heights = 60 * np.sin(np.indices((40, 40)).sum(axis=0) / 6)
    place = {"crs": "EPSG:5070", "transform": (30, 0, -2_084_000, 0, -30, 1_504_000)}
    land = Landscape(
        fuel=np.full((40, 40), 165), elevation=heights, cell_size=30, **CANOPY, **place
    )
    sky = Weather.read(
        Path(__file__).parents[1] / "land/cases/soaked_76mm.wxs", start="2025-08-12 13:00"
    )
    return {"landscape": land, "weather": sky}


def outcomes(changes, in_v1=False, given=dict):
    name = "backburn/Wildfire-" + ("Outbreak-v1" if in_v1 else "Hard-v0")
    env = gym.make(name, task=changes, wait_minutes=5, **given()).unwrapped
    for seed in range(200):
        steps = list(play(env, "doctrine", seed))
        yield pickle.dumps((steps[0][0], [step[1] for step in steps], env.score().score))


def test_every_key_is_tried():
    assert list(CHANGES) == list(Task())


@pytest.mark.slow
@pytest.mark.parametrize("key", CHANGES)
def test_each_key_changes_what_happens(key):
    given = given_land if key in ON_GIVEN_LAND else dict
    pairs = zip(
        *(outcomes(c, key in ONLY_IN_V1, given) for c in ({}, {key: CHANGES[key]})), strict=True
    )
    assert any(usual != changed for usual, changed in pairs)


@pytest.mark.parametrize("name", ["Easy", "Medium", "Large"])
def test_a_preset_is_nothing_but_its_task(name):
    own = preset(name, minutes=40)
    stored = json.loads(json.dumps(thawed(own.task)))
    for given_as in (own.task, stored):
        other = preset("Hard", task=given_as)
        assert other.task == own.task and hash(other.task) == hash(own.task)
        assert_same(list(play(other, "doctrine", 1)), list(play(own, "doctrine", 1)))


def test_the_climate_is_the_one_asked_for():
    def winds(low, high):
        env = preset("Hard", task={"wind": (low, high)}, observation="features")
        at = env.feature_names.index("wind_speed")
        return np.array([env.reset(seed=seed)[0][at] for seed in range(20)])

    # Some differ, as a fire that dies or escapes before its report is drawn again.
    assert np.median(winds(8, 12) / winds(4, 6)) == pytest.approx(2)
    assert not winds(0, 0).any()


def test_dollars_reach_the_score_as_arithmetic_says():
    def loss(**dollars):
        env = preset("Hard", task=dollars, wait_minutes=60)
        return [(list(play(env, "idle", seed)), env.score().twin_loss)[1] for seed in range(12)]

    land = np.array(loss(house_dollars=0))
    houses = loss() - land
    assert houses.any()
    assert loss(house_dollars=2_500_000, land_dollars=8000) == pytest.approx(2 * land + 10 * houses)


def test_a_weight_scales_its_component_and_shows_in_the_spec():
    usual, dearer = preset("Hard"), preset("Hard", task={"weights": {"cost": -15}})
    paid = [
        total(list(play(env, "doctrine", 0)), "reward_components", "cost")
        for env in (usual, dearer)
    ]
    assert paid[0] < 0 and paid[1] == pytest.approx(3 * paid[0])
    assert {c.name: c.weight for c in dearer.reward_spec.components}["cost"] == -15


def test_chosen_planes_are_those_of_the_whole_map():
    names = ["units", "burned"]
    whole, some = preset("Hard"), preset("Hard", task={"planes": names})
    envs = gym.make_vec("backburn/Wildfire-Hard-v0", 1, task={"planes": names})
    expected = whole.reset(seed=2)[0]["map"][[whole.plane_names.index(name) for name in names]]
    assert_same(some.reset(seed=2)[0]["map"], expected)
    assert_same(envs.reset(seed=2)[0]["map"][0], expected)
    assert some.observation_space["map"].shape == expected.shape


def test_it_is_frozen():
    env = preset("Easy")
    with pytest.raises(dataclasses.FrozenInstanceError):
        env.task.size = 9
    with pytest.raises(TypeError):
        env.task.classes["crew"] = None
    assert dataclasses.replace(env.task, size=9).size == 9
    assert pickle.loads(pickle.dumps(env.task)) == env.task


@pytest.mark.parametrize("actions", ["tactical", "text"])
@pytest.mark.parametrize("name", ["task", "reward_spec"])
def test_assigning_what_the_task_decides_is_refused(name, actions):
    envs = gym.make_vec("backburn/Wildfire-Easy-v0", 1, actions=actions)
    for env in (preset("Easy", actions=actions), envs):
        with pytest.raises(AttributeError, match="task="):
            setattr(env, name, getattr(env, name))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"winds": 3}, "task: unknown key 'winds'; did you mean 'wind'"),
        ({"dozer": {}}, "it belongs under classes"),
        ({"weights": {"lands": 1}}, "weights: unknown key 'lands'; did you mean 'land'"),
        ({"classes": {"dozzer": {"count": 1}}}, "did you mean 'dozer'"),
        ({"classes": {"dozer": {"prepare": 1}}}, "dozer: unknown key .* 'prepare_minutes'"),
        ({"classes": {"dozer": {"speed": 0}}}, "dozer: speed: .* needs 0.01 or more"),
        ({"classes": {"dozer": {"litres": 5}}}, "a class like dozer has none"),
        ({"classes": {"dozer": {"like": "crew"}}}, "a standard class keeps its own ways"),
        ({"classes": {"crews": {"like": "crew"}}}, "mistaken for another word"),
        ({"classes": {"<b>": {"like": "crew"}}}, "a name is up to 20 of a to z"),
        ({"classes": {"crew": {"count": 60}, "dozer": {"count": 60}}}, "past the limit"),
        ({"classes": {name * 2: {"like": "crew"} for name in "abcdefg"}}, "12 at most"),
        ({"size": 10**6}, "size: give a whole number from 8 to 2,000"),
        ({"size": 20.5}, "size: give a whole number"),
        ({"size": True}, "size: give a whole number"),
        ({"wind": (9, 3)}, r"wind: give the least and then the most, from 0 to 30 \(m/s"),
        ({"humidity": (10, 25)}, "humidity: .*a fraction"),
        ({"house_dollars": float("nan")}, "house_dollars: give a number"),
        ({"fuels": [77]}, "fuels: "),
        ({"planes": ["burnd"]}, "did you mean 'burned'"),
        (7, "task: "),
    ],
)
def test_a_wrong_task_is_refused_with_its_key_and_cause(changes, message):
    with pytest.raises(InputError, match=message):
        preset("Hard", task=changes)


def test_a_key_given_as_an_argument_is_sent_to_the_task():
    with pytest.raises(InputError, match=r"give task=\{'wind'"):
        preset("Hard", wind=(1, 2))


_WORDS = st.sampled_from([*HARD.classes, *HARD.classes["crew"], *HARD.weights, "new"])
_ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | _WORDS,
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(_WORDS | st.integers(), inner),
    max_leaves=6,
)


@pytest.mark.slow
@pytest.mark.parametrize("key", CHANGES)
@given(value=_ANYTHING)
def test_any_value_is_kept_or_refused_by_name(key, value):
    try:
        task = Task(**{key: value})
    except InputError as error:
        assert str(error).startswith(key)
    else:
        assert Task(**json.loads(json.dumps(thawed(task), allow_nan=False))) == task


def test_a_file_gives_what_a_mapping_does(tmp_path):
    path = tmp_path / "windy.toml"
    path.write_text('version = 1\nwind = [6, 12]\n[classes.hotshots]\nlike = "crew"\n')
    env = preset("Hard", task=path)
    same = {"wind": (6, 12), "classes": {"hotshots": {"like": "crew"}}}
    assert env.task == preset("Hard", task=same).task == preset("Hard", task=str(path)).task
    assert path in env.assets


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wind = 3", "version"),
        ("version = 2", "version"),
        ("version = 1\nwnd = 3", "did you mean 'wind'"),
        ("version = 1\nwind = ", "line 2|end of document"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.toml.*({message})"):
        preset("Hard", task=tmp_path / "bad.toml")


def test_later_changes_go_over_earlier_ones():
    changes = {"land_dollars": 5, "house_dollars": 5, "minutes": 5}
    scenario = Scenario(landscape=field(), task=changes, minutes=50)
    assert preset("Hard", scenario=scenario).task.minutes == 50
    task = preset("Hard", scenario=scenario, task={"house_dollars": 6, "minutes": 60}).task
    assert (task.land_dollars, task.house_dollars, task.minutes, task.wind) == (5, 6, 60, HARD.wind)
    task = preset("Hard", task={"minutes": 60}, minutes=70, fleet={"dozer": 3}).task
    assert (task.minutes, task.classes["dozer"].count, task.classes["crew"].count) == (70, 3, 0)


@pytest.mark.parametrize("line", ['task = "more/task.toml"', "[task]\nhouse_dollars = 9"])
def test_a_scenario_file_holds_a_task_or_names_one(tmp_path, line):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/task.toml").write_text("version = 1\nhouse_dollars = 9")
    (tmp_path / "land").mkdir()
    header = "ncols 9\nnrows 9\nxllcorner 0\nyllcorner 0\ncellsize 30\n"
    for name, value in (("fuel", "102 "), ("elevation", "500 ")):
        (tmp_path / f"land/{name}.asc").write_text(header + (value * 9 + "\n") * 9)
    (tmp_path / "fire.toml").write_text(f'version = 1\nlandscape = "land"\n{line}')
    assert preset("Hard", scenario=tmp_path / "fire.toml").task.house_dollars == 9


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": {"size": 40}, "landscape": field()}, "size: of no effect"),
        ({"task": {"wind": 9}, "weather": Weather.steady()}, "wind: of no effect"),
        ({"task": {"classes": {"hotshots": {"like": "crew"}}}, "fleet": {}}, "leaves out hotshots"),
    ],
)
def test_a_change_that_can_do_nothing_is_a_warning(arguments, message):
    with pytest.warns(InputWarning, match=message):
        preset("Hard", **arguments)


@pytest.mark.slow
def test_a_changed_task_compiles_nothing():
    script = """
import gymnasium as gym, backburn
from numba.core import event
def play(task):
    env = gym.make("backburn/Wildfire-Hard-v0", task=task, judge=True).unwrapped
    env.step(env.make_policy("planner")(*env.reset(seed=0)))
    env.score()
play({})
play({"decisions": True})  # this has a way of its own into the kernel
with event.install_recorder("numba:compile") as compiled:
    play(CHANGES | {"classes": {"hotshots": {"like": "crew"}}})
print(len(compiled.buffer))
""".replace("CHANGES", repr(CHANGES))
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["0"], done.stderr
