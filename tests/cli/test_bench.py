import json
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

from backburn.wildfire.bench import Figure, Report
from backburn.wildfire.bench.loops import HARD, HARD_V1, batch_loop, single_loop
from backburn.wildfire.bench.race import race

pytestmark = pytest.mark.slow


def backburn(*words):
    command = [sys.executable, "-m", "backburn", *words]
    return subprocess.run(command, capture_output=True, text=True)


def test_json_has_every_figure_and_what_it_comes_from():
    done = backburn("bench", "--seconds", "0.1", "--json")
    assert done.returncode == 0, done.stderr
    figures = {figure["name"]: figure for figure in json.loads(done.stdout)["figures"]}
    assert set(figures) == {
        *("batch_map", "batch_features", "single", "copy_limit", "threads", "area_time"),
        *("area_time_airflow", "area_memory", "map_time", "memory", "warm_start"),
        *("town_time", "clone", "clone_future", "v1_minutes"),
    }
    steps, cartpole = figures["batch_map"]["behind"].values()
    assert figures["batch_map"]["value"] == pytest.approx(steps / cartpole)
    # Memory does not depend on how busy the machine is, so its targets can be held here.
    large, small = figures["area_memory"]["behind"].values()
    assert large / small == pytest.approx(10, rel=0.02)
    assert figures["area_memory"]["met"] and figures["memory"]["met"]
    assert figures["memory"]["value"] > 25 * 25 * 4 / 1024  # an arrival time for each cell


@pytest.mark.parametrize("seconds", ["0", "nan"])
def test_a_senseless_time_is_one_line_of_error(seconds):
    done = backburn("bench", "--seconds", seconds)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.strip().startswith("error: seconds:")


def test_a_race_divides_all_work_by_all_time_in_turns():
    now, calls = [0.0], []

    def loop(name, work, seconds):
        def run():
            now[0] += seconds
            calls.append(name)
            return work

        return run

    loops = {"quick": loop("quick", 3, 0.01), "slow": loop("slow", 50, 2.0)}
    assert race(loops, 10.0, lambda: now[0]) == pytest.approx({"quick": 300, "slow": 25})
    assert calls.count("slow") == 3 and "quick" in calls[calls.index("slow") :]


class Watched(gym.Wrapper):
    def reset(self, **arguments):
        self.resets = getattr(self, "resets", 0) + 1
        return super().reset(**arguments)

    def step(self, action):
        assert self.unwrapped.action_masks()[action]
        self.orders = [*getattr(self, "orders", ()), action]
        return super().step(action)


def test_the_single_loop_gives_a_legal_order_on_one_step_in_ten():
    env = Watched(gym.make(HARD))
    loop = single_loop(env)
    env.orders = []
    assert sum(loop() for _ in range(15)) == len(env.orders)
    assert np.mean(np.array(env.orders) > 0) == pytest.approx(0.1, abs=0.02)
    assert len(set(env.orders)) > 20 and env.resets > 5


def test_the_batch_loop_gives_legal_orders_and_does_not_count_resets():
    envs = gym.make_vec(HARD, num_envs=16, observation="features")
    loop, step, orders, minutes = batch_loop(envs), envs.step, [], []

    def watched(actions):
        assert envs.action_masks()[np.arange(16), actions].all()
        result = step(actions)
        orders.append(actions > 0)
        minutes.append(result[-1]["minute"])
        return result

    envs.step = watched
    counted = sum(loop() for _ in range(400))
    assert counted == np.count_nonzero(minutes) < 16 * 400
    assert np.mean(orders) == pytest.approx(0.1, abs=0.02)


def test_the_table_says_when_a_target_is_missed():
    slow = Figure("a", "speed", 1.996, "×", at_least=2.0, behind={"steps/s": 123_456})
    small = Figure("b", "size", 55.56, "KiB", at_most=64.0)
    assert Report((slow, small), "A machine").to_markdown().splitlines()[2:4] == [
        "| speed | 2× | ≥ 2× | no | 123,000 steps/s |",
        "| size | 55.6 KiB | ≤ 64 KiB | yes |  |",
    ]


def test_the_batch_loop_counts_the_minutes_that_episodes_last():
    envs = gym.make_vec(HARD_V1, num_envs=2, observation="features")
    loop, step, finished, now = batch_loop(envs, by_minutes=True), envs.step, [], []

    def watched(actions):
        *_, terminated, truncated, info = result = step(actions)
        finished.extend(info["minute"][terminated | truncated])
        now.append(info["minute"][~(terminated | truncated)].sum())
        return result

    envs.step = watched
    loop()
    finished.clear()
    counted = sum(loop() for _ in range(400))
    assert len(finished) > 3 and counted == sum(finished) + now[-1] - now[0]
