"""One lesson, from training to its files."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from backburn.kit.core.arguments import whole
from backburn.kit.core.extras import require
from backburn.kit.core.files import require_writable, write_text
from backburn.lessons import experiment
from backburn.lessons.catalogue import Lesson


def run_lesson(lesson: Lesson, seed: int, out: Path, say: Callable[[str], None]) -> dict[str, Any]:
    """Write the plot, each agent's network and the result in `out`, and return the result."""
    whole("seed", seed, 0)
    require("train", "a lesson", "stable_baselines3", "sb3_contrib", "tensorboard", "matplotlib")
    from backburn.lessons.plot import draw

    files = {"plot": out / "outcome.png", "result": out / "lesson.json"}
    require_writable(*files.values())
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
