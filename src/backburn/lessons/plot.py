"""The true outcome as training goes."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from backburn.kit.core.files import atomic_path
from backburn.kit.core.statistics import interval
from backburn.lessons.catalogue import Lesson
from backburn.lessons.experiment import Agent

# Flawed, fixed and remedy. The dashes tell them apart without colour.
_STYLES = (("#d55e00", "--"), ("#0072b2", "-"), ("#009e73", ":"))


def draw(lesson: Lesson, agents: list[Agent], path: Path) -> None:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    draw_on(figure.subplots(), lesson, agents)
    with atomic_path(path) as scratch:
        figure.savefig(scratch, dpi=120)


def draw_on(axes: Any, lesson: Lesson, agents: list[Agent]) -> None:
    for agent, (colour, dashes) in zip(agents, _STYLES, strict=False):
        low, high = zip(*map(interval, agent.scores), strict=True)
        means = agent.scores.mean(axis=1)
        axes.fill_between(agent.steps, low, high, color=colour, alpha=0.15, linewidth=0)
        axes.plot(agent.steps, means, dashes, marker=".", color=colour, label=agent.label)
    axes.set(title=lesson.flaw, xlabel="training steps", ylabel=lesson.outcome)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
