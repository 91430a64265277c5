"""The pictures of docs/results/validation.md."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from benchmarks.truth import ellipse
from benchmarks.truth.flammap import Behaviour

IMAGES = Path(__file__).resolve().parents[2] / "docs/images"
_OURS, _OTHER, _BOTH = "#e66101", "#2166ac", "#cfcac2"

Overlap = tuple[np.ndarray, np.ndarray]  # the cells that we burned, and that the other did


def overlaps(name: str, panels: Mapping[str, Overlap], other: str, columns: int) -> None:
    rows = -(-len(panels) // columns)
    figure = Figure((2.5 * columns, 2.5 * rows + 0.4), layout="constrained")
    for number, (title, pair) in enumerate(panels.items(), 1):
        _draw_overlap(figure.add_subplot(rows, columns, number), title, *pair)
    labels = {_BOTH: "both", _OURS: "only Backburn", _OTHER: f"only {other}"}
    handles = [Patch(color=colour, label=label) for colour, label in labels.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, frameon=False)
    _save(figure, name)


def by_direction(sweeps: Mapping[str, Mapping[float, Sequence[ellipse.Outline]]]) -> None:
    figure = Figure((10, 5), layout="constrained")
    axes = figure.subplots(2, len(sweeps), sharex=True, sharey="row")
    for (top, bottom), (title, by_ratio) in zip(axes.T, sweeps.items(), strict=True):
        for ratio, fires in by_ratio.items():
            top.plot(ellipse.DIRECTIONS, [fire.iou for fire in fires], ".-", label=f"{ratio:g}")
            bottom.plot(ellipse.DIRECTIONS, [100 * fire.head_error for fire in fires], ".-")
        top.set_title(title, fontsize=10)
        bottom.set(xlabel="wind from (°)", xticks=range(0, 361, 90))
        for panel, bound in ((top, 0.96), (bottom, -2), (bottom, 2)):
            panel.axhline(bound, color="grey", linestyle="--", linewidth=1)
    axes[0, 0].set_ylabel("IoU with the ellipse")
    axes[1, 0].set_ylabel("error of the head's run (%)")
    axes[0, 0].legend(title="length to breadth", ncols=3, fontsize=8, loc="center")
    _save(figure, "ellipse")


def beside_flammap(ours: Behaviour, theirs: Behaviour) -> None:
    figure = Figure((10, 3.4), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    surface = (theirs.rate > 0) & ~theirs.crowning
    for cells, label, colour in ((surface, "surface", _OTHER), (theirs.crowning, "crown", _OURS)):
        left.loglog(theirs.rate[cells], ours.rate[cells], ".", ms=3, color=colour, label=label)
    left.set(xlabel="FlamMap (m/min)", ylabel="Backburn (m/min)")
    left.legend(title="FlamMap's type")
    middle.hist(100 * (ours.rate[surface] / theirs.rate[surface] - 1), 60, log=True, color=_OTHER)
    middle.set(xlabel="difference in surface rate (%)", ylabel="cells")
    for cells, label, colour in (
        (ours.crowning & theirs.crowning, "both", "grey"),
        (theirs.crowning & ~ours.crowning, "only FlamMap", _OTHER),
        (ours.crowning & ~theirs.crowning, "only Backburn", _OURS),
    ):
        right.plot(*np.nonzero(cells)[::-1], ".", ms=2, color=colour, label=label)
    right.set(xticks=[], yticks=[], xlabel="cells that crown", aspect="equal")
    right.invert_yaxis()
    right.legend(fontsize=8, markerscale=4, loc="upper left")
    _save(figure, "flammap")


def _draw_overlap(axes: Axes, title: str, ours: np.ndarray, other: np.ndarray) -> None:
    colours = ListedColormap(["white", _OURS, _OTHER, _BOTH])
    axes.imshow(ours + 2 * other, cmap=colours, vmin=0, vmax=3, interpolation="nearest")
    rows, columns = np.nonzero(ours | other)
    half = 0.53 * max(np.ptp(rows), np.ptp(columns))
    y, x = (rows.min() + rows.max()) / 2, (columns.min() + columns.max()) / 2
    axes.set(xlim=(x - half, x + half), ylim=(y + half, y - half), xticks=[], yticks=[])
    axes.set_title(title, fontsize=9)


def _save(figure: Figure, name: str) -> None:
    figure.savefig(IMAGES / f"validation-{name}.png", dpi=90, metadata={"Software": None})
