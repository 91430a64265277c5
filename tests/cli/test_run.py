import json
import subprocess
import sys
import warnings

import gymnasium as gym
import numpy as np
import pytest
import rasterio
from PIL import Image
from rasterio.warp import transform

from backburn.cli.main import main
from backburn.kit.evaluate.evaluation import evaluate
from tests.wildfire.land.maps import PLACE, UTM, write_tif

pytestmark = pytest.mark.slow

EASY = "backburn/Wildfire-Easy-v0"
FILES = ["animation.gif", "arrival.tif", "perimeters.geojson", "replay.html", "summary.json"]
WEATHER = """RAWS_UNITS: METRIC
RAWS_ELEVATION: 1000
Year Mth Day Time Temp RH HrlyPcp WindSpd WindDir CloudCov
2025 8 1 1200 30 15 0 15 270 0
2025 8 1 1300 30 15 0 15 270 0
"""
USER_CODE = """
import os
import gymnasium as gym
import numpy as np

def chatty(observation):
    print("[red]thinking")
    os.write(1, b"raw")
    return 0

def broken(observation):
    return {}["lost\\nkey"]

def fickle(observation, info):
    return int(np.random.choice(np.flatnonzero(info["action_mask"])))

def lawless(observation):
    return 10_000

class Walk(gym.Env):
    metadata = {"render_modes": ["rgb_array"]}
    action_space = observation_space = gym.spaces.Discrete(8)

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def reset(self, *, seed=None, options=None):
        self.place = 0
        return 0, {}

    def step(self, action):
        self.place += 1
        return self.place, 0.5, self.place == 7, False, {}

    def render(self):
        return np.repeat(np.eye(8, dtype=np.uint8)[self.place] * 255, 3).reshape(1, 8, 3)

class Blind(Walk):
    def render(self):
        raise RuntimeError("no display")

class Endless(Walk):
    metadata = {"render_modes": []}

    def step(self, action):
        return 0, float("nan"), False, False, {}
"""


@pytest.fixture
def run(tmp_path, monkeypatch, capfd):
    """`backburn run` in a folder with a landscape, weather and a user's code."""
    level_grass = 1000, 0, 0, 102, 0, 0, 0, 0
    layers = (np.full((30, 40), value) for value in level_grass)
    write_tif(tmp_path / "land.tif", *layers)
    (tmp_path / "day.wxs").write_text(WEATHER)
    (tmp_path / "mine.py").write_text(USER_CODE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("warnings.formatwarning", warnings.formatwarning)

    def command(*words):
        monkeypatch.setattr(sys, "argv", ["backburn", "run", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capfd.readouterr()

    return command


def test_the_summary_is_that_of_the_same_episode_played_by_hand(run, tmp_path):
    code, out, _ = run(EASY, "--seed", 4, "--minutes", 15, "--json")
    summary = json.loads(out)

    env = gym.make(EASY, minutes=15)
    observation, info = env.reset(seed=4)
    policy, total, done = env.unwrapped.make_policy("doctrine"), 0.0, False
    while not done:
        observation, reward, terminated, truncated, info = env.step(policy(observation, info))
        total, done = total + reward, terminated or truncated

    assert code == 0 and summary["format"] == 1
    assert (summary["score"], summary["return"]) == (env.unwrapped.score().score, total)
    for key in ("is_success", "area_burned", "structures_lost", "cost"):
        assert summary[key] == info[key]
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == FILES
    assert json.loads((tmp_path / "out" / "summary.json").read_text()) == summary
    with Image.open(tmp_path / "out" / "animation.gif") as gif:
        assert (gif.size, gif.n_frames) == ((896, 640), info["minute"] + 1)


def test_version_1_is_mentioned_to_one_who_names_no_id(run):
    code, _, err = run("--minutes", 5, "--policy", "idle")
    assert code == 0 and "For version 1, name backburn/Wildfire-Hard-v1" in err


def test_the_fire_lands_in_the_right_place_after_a_crop_and_coarsening(run, tmp_path):
    land = "--landscape", "land.tif", "--crop", "4,6,24,32", "--coarsen", 2
    fire = "--weather", "day.wxs", "--ignition", "5,3", "--minutes", 35
    code, out, err = run(*land, *fire, "--policy", "idle", "--json")
    summary = json.loads(out)
    assert (code, err, summary["score"]) == (0, "", 0)
    assert sorted(summary["chosen"]) == ["bases", "structures"]

    x, y = PLACE[2] + 30 * (6 + 2 * 3.5), PLACE[5] - 30 * (4 + 2 * 5.5)
    with rasterio.open(tmp_path / "out" / "arrival.tif") as raster:
        arrival = raster.read(1)
        (lit,), (beside,) = raster.sample([(x, y), (x + 60, y)])
        assert lit == pytest.approx(0, abs=0.01)
        assert beside < 35 and np.isnan(arrival[5, 0])
    assert np.isfinite(arrival).sum() * 0.36 == pytest.approx(summary["area_burned"])

    features = json.loads((tmp_path / "out" / "perimeters.geojson").read_text())["features"]
    assert [feature["properties"]["minutes"] for feature in features] == [30, 35]
    ring = np.array(features[-1]["geometry"]["coordinates"][0][0])
    ignition = np.ravel(transform(UTM, "EPSG:4326", [x], [y]))
    assert (ring.min(axis=0) < ignition).all() and (ignition < ring.max(axis=0)).all()


def test_it_says_what_it_chose_on_a_real_landscape(run, shared, tmp_path):
    code, out, _ = run("--landscape", shared / "landscapes" / "salmon.lcp", "--minutes", 3)
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    ((row, column),) = summary["chosen"]["ignitions"]
    assert code == 0 and f"ignitions   {row},{column}\n" in out
    assert all(word in out for word in ("score", "bases", "structures", "km/h", *FILES))
    with rasterio.open(tmp_path / "out" / "arrival.tif") as raster:
        assert raster.read(1)[row, column] == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(("minutes", "count"), [(5, 0), (6, 1)])
def test_weather_that_ends_early_is_warned_of_once(run, tmp_path, minutes, count):
    (tmp_path / "fire.toml").write_text(
        'version = 1\nminutes = 500\nignitions = [[9, 9]]\n[landscape]\nfile = "land.tif"\n'
        '[weather]\nfile = "day.wxs"\nstart = 2025-08-01 12:55:00\n'
    )
    code, out, err = run("--scenario", "fire.toml", "--minutes", minutes, "--json")
    assert code == 0
    assert err.count("the weather ends 5 minutes after") == count
    assert len(json.loads(out)["notes"]) == count


def test_a_policy_that_prints_leaves_the_json_whole(run, tmp_path):
    words = "run", EASY, "--policy", "mine.py:chatty", "--minutes", "2", "--json"
    done = subprocess.run(
        [sys.executable, "-m", "backburn", *words], capture_output=True, text=True
    )
    assert json.loads(done.stdout)["score"] == 0
    assert done.stderr.count("[red]thinking") == done.stderr.count("raw") == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (
            "--policy mine.py:broken",
            "at step 1, the policy raised KeyError",
        ),
        ("--policy mine.py:lawless", "10000 is outside the action space"),
        ("--policy doctrin", "doctrin"),
        ("--ignition 3", "--ignition '3': give whole numbers as ROW,COL"),
        ("--landscape land.tif --ignition 30,2", "ignitions"),
        ("--landscape land.tif --crop 1,2,x,4", "ROW,COL,ROWS,COLS"),
        ("--landscape land.tif --coarsen 0", "coarsen: 0"),
        ("--landscape land.tif --fuel-models none.fmd", "none.fmd"),
        ("--landscape none.lcp", "none.lcp"),
        ("--coarsen 2", "--coarsen: it applies to --landscape"),
        ("--start 12:00", "--start: it applies to --weather"),
        ("--minutes 0", "minutes: 0"),
        ("--seed -1", "--seed"),
        ("--arg spread", "expected key=value"),
        ("--arg sprad=x", "did you mean 'spread'"),
        ("--arg minutes=3 --minutes 4", "--arg minutes: --minutes gives it too"),
        ("CartPole-v1 --arg size=3", "size"),
        ("--transcript none.json", "none.json: no such file"),
        ("--transcript day.wxs", "day.wxs, line 1"),
        ("--transcript day.wxs --seed 0", "leave out --policy and --seed"),
        ("CartPole-v1 --weather day.wxs", "leave out --weather"),
        ("backburn/Wildfire-Hrad-v0", "did you mean 'backburn/Wildfire-Hard-v0'"),
        # The folder is refused before the policy can fail.
        (
            "--out day.wxs/fire --policy mine.py:broken",
            "day.wxs/fire/summary.json: cannot write it",
        ),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(run, tmp_path, words, message):
    code, out, err = run(*words.split(), "--json")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert not (tmp_path / "out").exists()


def test_another_environment_gets_its_return_and_an_animation(run, tmp_path):
    code, out, _ = run("mine.py:Walk")
    assert code == 0 and "terminated after 7 steps" in out and "3.500" in out
    with Image.open(tmp_path / "out" / "animation.gif") as gif:
        gif.seek(7)
        assert np.array(gif.convert("L")).argmax() == 7


def test_an_environment_that_cannot_draw_still_gets_its_return(run):
    code, out, err = run("mine.py:Blind", "--json")
    summary = json.loads(out)
    assert (code, summary["return"], list(summary["files"])) == (0, 3.5, ["summary"])
    assert "RuntimeError: no display" in err


def test_an_endless_environment_is_stopped_and_its_json_stays_valid(run, monkeypatch):
    monkeypatch.setattr("backburn.kit.run.MOST_STEPS", 50)
    summary = json.loads(run("mine.py:Endless", "--json")[1])
    assert (summary["ending"], summary["steps"], summary["return"]) == ("stopped", 50, None)


@pytest.mark.parametrize("policy", ["random", "mine.py:fickle"])
def test_an_episode_of_an_evaluation_is_played_again_from_its_seed(run, monkeypatch, policy):
    monkeypatch.setattr("backburn.kit.core.animation.MOST_FRAMES", 2)
    episodes = evaluate(EASY, policy, episodes=2, arguments={"minutes": 12}, workers=1)[
        "per_episode"
    ]
    words = EASY, "--policy", policy, "--arg", "minutes=12", "--seed", episodes[1]["seed"]
    summary = json.loads(run(*words, "--json")[1])
    assert summary["seed"] >= 2**40 and summary["arguments"] == {"minutes": 12}
    assert (summary["score"], summary["return"]) == (episodes[1]["score"], episodes[1]["return"])
