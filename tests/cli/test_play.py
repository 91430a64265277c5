import json
import os
import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

# A player who waits out the fire and then quits, however long doctrine's game takes.
PLAYER = """
from backburn.cli.main import main
from backburn.wildfire.play.session import Session
from backburn.wildfire.view.window import _pygame

tick = Session.tick

def with_keys(session, seconds):
    pygame, key = _pygame(), "q" if session.scores else "w"
    pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=ord(key), unicode=key))
    tick(session, seconds)

Session.tick = with_keys
main()
"""


def play(*words, **variables):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER", "PYGAME_HIDE_SUPPORT_PROMPT")
    bare = {name: value for name, value in os.environ.items() if name not in hidden}
    command = [sys.executable, "-c", PLAYER, "play", *words]
    done = subprocess.run(
        command, env=bare | variables, capture_output=True, text=True, timeout=900
    )
    said = re.sub("backburn: compiling.*\n", "", done.stderr)  # if no test has done so yet
    return done.returncode, done.stdout, said


def test_a_game_ends_with_both_scores_and_nothing_else_is_printed():
    pytest.importorskip("pygame")
    code, out, err = play("--seed", "3", "--minutes", "4", "--json", SDL_VIDEODRIVER="dummy")
    (game,) = json.loads(out)["games"]
    assert (code, err, game["seed"], game["score"]) == (0, "", 3, 0)
    assert game["doctrine_score"] != 0


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_says_so_though_sdl_would_go_on_unseen(tmp_path):
    pytest.importorskip("pygame")
    code, out, err = play(XDG_RUNTIME_DIR=str(tmp_path))
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert "backburn play needs a display" in err


def test_only_a_wildfire_can_be_played():
    code, _, err = play("CartPole-v1", SDL_VIDEODRIVER="dummy")
    assert code == 2 and "CartPole-v1: only a wildfire can be played" in err
