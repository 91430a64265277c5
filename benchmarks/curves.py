"""The learning curves of docs/reference/v0.md.

python -m benchmarks.curves out/medium/curve.csv out/commander.csv
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from backburn.kit.core.files import atomic_path

PICTURE = Path(__file__).parents[1] / "docs" / "images" / "learning.png"


def draw(axes, minutes: np.ndarray, values: np.ndarray, title: str, label: str) -> None:
    known = np.isfinite(values)
    minutes, values = minutes[known], values[known]
    bins = np.array_split(np.arange(len(values)), 30)
    axes.plot(minutes, values, color="#d9622b", alpha=0.15, linewidth=0.6)
    axes.plot(
        *([each[some].mean() for some in bins] for each in (minutes, values)), color="#d9622b"
    )
    axes.set(title=title, xlabel="minutes on one core", ylabel=label)
    axes.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ppo")
    parser.add_argument("commander")
    options = parser.parse_args()
    ppo, commander = (
        np.genfromtxt(path, delimiter=",", names=True, excludelist=[])
        for path in (options.ppo, options.commander)
    )
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    draw(left, ppo["seconds"] / 60, ppo["return_"], "PPO on Medium", "return in training")
    ramp = ppo["seconds"][ppo["difficulty"] < 1].max() / 60
    left.axvspan(0, ramp, color="0.93", zorder=0)
    left.text(ramp, 0.95, " ← the curriculum's milder fires", transform=left.get_xaxis_transform())
    minutes, loss = commander["cpu_seconds"] / 60, commander["mean_loss"] / 1e6
    draw(right, minutes, loss, "The shipped commander on Hard", "loss in training, million dollars")
    with atomic_path(PICTURE) as scratch:
        figure.savefig(scratch, dpi=90)


if __name__ == "__main__":
    main()
