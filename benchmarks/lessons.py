"""Each lesson's gap over several training seeds, and the picture in docs/guide/lessons.md.

Run `python -m benchmarks.lessons [SEEDS]`. The picture is of seed 0.
"""

import sys
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from backburn.lessons.catalogue import LESSONS
from backburn.lessons.experiment import agents
from backburn.lessons.plot import draw_on

PICTURE = Path(__file__).parents[1] / "docs/images/lessons.png"


def spread(values):
    return f"{np.mean(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def main(seeds=3):
    figure = Figure(figsize=(10.5, 10), layout="constrained")
    for axes, lesson in zip(figure.subplots(3, 2).flat, LESSONS.values(), strict=True):
        began = time.process_time()
        runs = [list(agents(lesson, seed)) for seed in range(seeds)]
        seconds = (time.process_time() - began) / seeds
        draw_on(axes, lesson, runs[0])
        final = np.array([[agent.scores[-1].mean() for agent in run] for run in runs])
        columns = {agent.name: final[:, i] for i, agent in enumerate(runs[0])}
        columns["gap"] = columns["fixed"] - columns["flawed"]
        cells = "; ".join(f"{name} {spread(values)}" for name, values in columns.items())
        print(f"{lesson.name}: {cells}; {seconds:.0f} CPU-seconds a seed", flush=True)
    figure.savefig(PICTURE, dpi=80)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
