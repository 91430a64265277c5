import copy
import os
import pickle
import subprocess
import sys

import pytest

pytest.importorskip("pygame")

import gymnasium as gym
import numpy as np
import pygame

import backburn  # noqa: F401  (registers the ids)

EASY = "backburn/Wildfire-Easy-v0"
CHECK = f"""
import sys, warnings
import gymnasium as gym
from gymnasium.utils.env_checker import check_env
warnings.simplefilter("error")
import backburn  # last, as under -W error
if sys.argv[1] == "pygame":
    sys.modules["pygame"] = None
check_env(gym.make("{EASY}").unwrapped)
"""


@pytest.fixture
def watched(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with gym.make(EASY, render_mode="human") as env:
        yield env


def on_screen():
    return np.swapaxes(pygame.surfarray.array3d(pygame.display.get_surface()), 0, 1)


def test_reset_and_step_show_the_frame_of_rgb_array_by_themselves(watched):
    drawn = gym.make(EASY, render_mode="rgb_array")
    for call in (lambda env: env.reset(seed=1), lambda env: env.step(0)):
        call(watched), call(drawn)
        assert np.array_equal(on_screen(), drawn.render())
    assert watched.render() is None
    watched.close()
    assert pygame.display.get_surface() is None


def test_the_episode_goes_on_unseen_once_the_window_is_closed(watched):
    watched.reset(seed=1)
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    assert [watched.step(0)[4]["minute"] for _ in range(3)] == [1, 2, 3]
    watched.reset()
    assert pygame.display.get_surface() is None


def test_it_can_be_copied_and_outlives_the_closing_of_a_copy(watched):
    watched.reset(seed=1)
    pickle.loads(pickle.dumps(watched)).close()
    copy.deepcopy(watched).close()
    watched.step(0)
    assert on_screen().any()


def test_a_vector_environment_shows_its_first(watched):
    watched.reset(seed=1)
    first = on_screen()
    watched.close()
    envs = gym.make_vec(EASY, 2, render_mode="human")
    envs.reset(seed=1)
    assert np.array_equal(on_screen(), first)
    envs.close()
    assert pygame.display.get_surface() is None


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
@pytest.mark.parametrize("missing", ["a display", "pygame"])
def test_gymnasiums_checker_passes_on_a_server_and_is_told_why_nothing_shows(missing):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "XDG_RUNTIME_DIR")
    bare = {name: value for name, value in os.environ.items() if name not in hidden}
    done = subprocess.run(
        [sys.executable, "-c", CHECK, missing], env=bare, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert done.stderr.count(f'render_mode="human" needs {missing}') == 1
