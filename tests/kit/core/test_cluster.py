import os
import shutil
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest

from backburn.kit.core.workers import cluster as on_ray
from backburn.kit.core.workers import spread
from backburn.kit.errors import InputError
from backburn.kit.evaluate import evaluate
from tests.kit.core.local_cluster import two_nodes
from tests.kit.evaluate.endpoint import endpoint

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(find_spec("ray") is None, reason="needs the cluster extra"),
]

GAME = """
from pathlib import Path
import gymnasium as gym
from ray_game_rules import BONUS

def make(table):
    pay = float(Path(table).read_text()) + float(Path(__file__).with_name("tax.txt").read_text())
    return gym.wrappers.TransformReward(gym.make("CartPole-v1"), lambda r: r * pay + BONUS)

def lean(observation):
    return int(observation[2] > 0)
"""


@pytest.fixture(scope="module")
def nodes():
    with two_nodes() as started:
        yield started


def test_nodes_without_the_users_files_give_the_same_result(nodes, tmp_path, monkeypatch):
    project = tmp_path / "project"
    project.mkdir()
    files = {"ray_game.py": GAME, "ray_game_rules.py": "BONUS = 3", "pay.txt": "2", "tax.txt": "1"}
    for name, text in files.items():
        (project / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    names = f"{project}/ray_game.py:make", "project/ray_game.py:lean"
    options = {"episodes": 70, "arguments": {"table": str(project / "pay.txt")}}
    here = evaluate(*names, workers=1, **options)

    def after_removing_them(*given, over_cluster=on_ray.over_cluster):
        shutil.rmtree(project)
        return over_cluster(*given)

    monkeypatch.setattr(on_ray, "over_cluster", after_removing_them)
    assert evaluate(*names, ray=nodes[0].address, **options) == here
    assert here["return"] == pytest.approx(6 * here["steps"])


def test_a_lost_worker_and_a_lost_node_change_nothing(nodes, tmp_path):
    cluster, second = nodes
    doomed, folder = second.node_id, str(tmp_path)

    def wait_for(name):
        deadline = time.monotonic() + 240
        while not os.path.exists(f"{folder}/{name}"):
            assert time.monotonic() < deadline, f"never {name}"
            time.sleep(0.05)

    def policy(observation):
        import ray

        if ray.is_initialized():
            if ray.get_runtime_context().get_node_id() == doomed:
                open(f"{folder}/caught", "w").close()
                wait_for("removed")
                os._exit(1)
            if not os.path.exists(f"{folder}/killed"):
                open(f"{folder}/killed", "w").close()
                os.kill(os.getpid(), signal.SIGKILL)
        return int(observation[2] > 0)

    def remove_the_node():
        wait_for("caught")
        cluster.remove_node(second, allow_graceful=False)
        (tmp_path / "removed").touch()

    here = evaluate("CartPole-v1", policy, episodes=20, workers=1)
    with ThreadPoolExecutor(1) as thread:
        removal = thread.submit(remove_the_node)
        there = evaluate("CartPole-v1", policy, episodes=20, ray=cluster.address)
        removal.result()
    assert there == here
    assert (tmp_path / "killed").exists()


def test_a_bad_address_is_a_clear_error():
    with socket.socket() as closed, endpoint(None) as web:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        for given, message in (
            (address, "nothing answers"),
            (f"127.0.0.1:{web.server_port}", "what answers there is not Ray"),
            ("local", "give HOST:PORT"),
        ):
            with pytest.raises(InputError, match=f"--ray {given}: {message}"):
                list(spread(abs, [1], ray=given))
