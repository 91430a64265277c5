import os
import signal
import subprocess
import sys
import threading

import gymnasium as gym
import pytest

from backburn.kit.core.workers import spread
from backburn.kit.errors import InputError

pytestmark = pytest.mark.slow


def test_results_come_in_order_past_noise_and_a_lost_worker(tmp_path):
    def square(number):
        os.write(1, b"noise")
        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2, os.getpid()

    squares, workers = zip(*spread(square, range(40), workers=2), strict=True)
    assert squares == tuple(number**2 for number in range(40))
    assert (tmp_path / "died").exists()
    for worker in set(workers):
        with pytest.raises(ProcessLookupError):
            os.kill(worker, 0)


def test_an_error_is_raised_here_and_stops_the_rest():
    def fail_or_hang(number):
        if number:
            threading.Event().wait()
        raise KeyError("first")

    with pytest.raises(KeyError, match="first"):
        list(spread(fail_or_hang, range(2), workers=2))


def test_work_that_always_kills_its_worker_is_an_error():
    with pytest.raises(InputError, match=r"4 workers in a row died.*exit code 7"):
        list(spread(lambda code: code and os._exit(code), [7, 0], workers=2))


def test_an_id_that_was_registered_here_is_known_there(monkeypatch):
    spec = gym.envs.registration.EnvSpec("Spread-v0", lambda: gym.make("CartPole-v1").unwrapped)
    monkeypatch.setitem(gym.registry, spec.id, spec)
    assert list(spread(lambda _: gym.make("Spread-v0").action_space.n, "ab", workers=2)) == [2, 2]


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(
        "from backburn.kit.core.workers import spread\n"
        "def twice(x): return 2 * x\n"
        "print(list(spread(twice, [1, 2], workers=2)))"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"[2, 4]"
