"""An evaluation of doctrine, beside the time that it spends in the kernel."""

import subprocess
import sys
from typing import Any
from unittest.mock import patch

from backburn.kit.evaluate import evaluate
from backburn.wildfire.bench import Figure
from backburn.wildfire.bench.loops import HARD, HARD_V1
from backburn.wildfire.task.step import BY_DECISIONS, BY_MINUTES
from benchmarks.stopwatch import Stopwatch

INCIDENTS = 1000


def measure() -> list[Figure]:
    return [*_compare("v0", HARD, BY_MINUTES), *_compare("v1", HARD_V1, BY_DECISIONS)]


def _compare(version: str, env: str, entry: Any) -> list[Figure]:
    evaluate(env, "doctrine", episodes=2, workers=1)  # which loads the kernel
    kernel, call, command = Stopwatch(), Stopwatch(), Stopwatch()
    with patch.object(entry, "run", kernel(entry.run)):
        call(evaluate)(env, "doctrine", episodes=INCIDENTS, workers=1)
    words = f"-m backburn eval {env} --policy doctrine --episodes {INCIDENTS} --workers 1".split()
    command(subprocess.run)([sys.executable, *words], capture_output=True, check=True)
    return [
        Figure(
            f"{name}_{version}",
            f"{way} of doctrine on {INCIDENTS:,} of Hard-{version}, against the kernel's time",
            watch.seconds / kernel.seconds,
            "×",
            at_most=2.0,
            behind={"s": watch.seconds, "in the kernel": kernel.seconds},
        )
        for name, way, watch in (("call", "`evaluate`", call), ("eval", "`backburn eval`", command))
    ]
