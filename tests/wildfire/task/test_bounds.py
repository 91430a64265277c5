import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_random_play_on_odd_maps_stays_inside_every_array():
    """Compiled code checks no bounds, so this compiles it once more, with the checks."""
    done = subprocess.run(
        [sys.executable, "-m", "tests.wildfire.task.random_play", "180"],
        cwd=Path(__file__).parents[3],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    checked, steps = done.stdout.split()
    assert checked == "True" and int(steps) > 5000
