"""Run as a script, it waits for its parent to end, and then clears up what that left.

Each line of its input lists all that there is: process groups by number, and folders by name.
"""

import json
import os
import shutil
import signal
import sys
from contextlib import suppress


def dispose_of(thing: int | str) -> None:
    if isinstance(thing, str):
        shutil.rmtree(thing, ignore_errors=True)
        return
    with suppress(OSError):
        if sys.platform == "win32":
            os.kill(thing, signal.SIGTERM)
        else:
            os.killpg(thing, signal.SIGKILL)


if __name__ == "__main__":
    remains = []
    for line in sys.stdin:
        with suppress(ValueError):  # the last may be cut short
            remains = json.loads(line)
    for thing in sorted(remains, key=lambda thing: isinstance(thing, str)):  # writers first
        dispose_of(thing)
