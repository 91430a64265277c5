"""One lesson, from training to its files."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from backburn.kit.errors import InputError
from backburn.kit.extras import require
from backburn.kit.files import write_text
from backburn.lessons import experiment
from backburn.lessons.catalogue import Lesson


def run_lesson(lesson: Lesson, seed: int, out: Path, say: Callable[[str], None]) -> dict[str, Any]:
    """Write the plot, each agent's network and the result in `out`, and return the result."""
    if seed < 0:
        raise InputError(f"seed: give a whole number of 0 or more, not {seed}")
    require("train", "a lesson", "stable_baselines3", "sb3_contrib", "tensorboard", "matplotlib")
    from backburn.lessons.plot import draw

    files = {"plot": out / "outcome.png", "result": out / "lesson.json"}
    _require_writable(out)
    say(f"{lesson.flaw}: training each agent for {lesson.steps:,} steps.")
    agents = []
    for agent in experiment.agents(lesson, seed):
        agents.append(agent)
        say(f"Trained and judged: {agent.label}.")

    for agent in agents:
        files[agent.name] = out / f"{agent.name}.npz"
        agent.network.save(files[agent.name])
    draw(lesson, agents, files["plot"])
    result = experiment.summary(lesson, seed, agents)
    write_text(files["result"], json.dumps(result, indent=2) + "\n")
    return result | {"files": {kind: str(path) for kind, path in files.items()}}


def _require_writable(out: Path) -> None:
    """Found out before the training, and not after it."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        cause = "it is a file" if out.is_file() else error.strerror
        raise InputError(f"{out}: cannot write in it: {cause}") from error
