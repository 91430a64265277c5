"""The report's figures, as HTML. Every text that enters here is escaped here."""

from collections.abc import Sequence
from html import escape

from backburn.kit.evaluate.records import Actions

_MOST_ROWS = 80


class Scale:
    """Places numbers along a table's cell, with zero in view."""

    def __init__(self, values: Sequence[float]) -> None:
        self.low, high = min([0, *values]), max([0, *values])
        self.span = high - self.low or 1.0

    def interval(self, value: float, bounds: Sequence[float] | None, kind: str = "") -> str:
        low, high = bounds or (value, value)
        dot = f'<i class="dot" style="left:{self._at(value):.2f}%"></i>'
        return self._track(self._stretch("range", low, high) + dot, kind)

    def bar(self, value: float) -> str:
        kind = "loss" if value < 0 else ""
        return self._track(self._stretch("bar", min(value, 0), max(value, 0)), kind)

    def _at(self, value: float) -> float:
        return 100 * (value - self.low) / self.span

    def _stretch(self, kind: str, low: float, high: float) -> str:
        left, right = self._at(low), self._at(high)
        return f'<i class="{kind}" style="left:{left:.2f}%;width:{right - left:.2f}%"></i>'

    def _track(self, marks: str, kind: str) -> str:
        zero = f'<i class="zero" style="left:{self._at(0):.2f}%"></i>'
        return f'<div class="track {kind}" aria-hidden="true">{zero}{marks}</div>'


def action_map(actions: Actions, episodes: int) -> str:
    """A row for each action and a column for each stretch of steps, shaded by share."""
    width, steps = actions.width, actions.steps
    used = sorted(actions.counts, key=lambda label: -sum(actions.counts[label]))[:_MOST_ROWS]
    spans = [
        f"step {i + 1}" if width == 1 else f"steps {i * width + 1}–{(i + 1) * width}"
        for i in range(len(steps))
    ]

    def cells(shares: list[float], kind: str) -> str:
        return "".join(
            f'<td class="{kind}" style="--share:{min(share, 1) ** 0.5:.2f}" '
            f'title="{span}: {share:.1%}">'
            for span, share in zip(spans, shares, strict=False)
        )

    rows = [
        f"<tr><th>{escape(label)}"
        + cells([count / total for count, total in zip(counts, steps, strict=False)], "heat")
        + f"<td class=number>{sum(counts) / sum(steps):.1%}"
        for label, counts in actions.counts.items()
        if label in used
    ]
    running = cells([total / (width * episodes) for total in steps], "heat running")
    ticks = "".join(
        f'<td colspan="{min(5, len(steps) - i)}">{i * width + 1:,}' for i in range(0, len(steps), 5)
    )
    rest = len(actions.counts) - len(used)
    return (
        f"<table class=map>{''.join(rows)}<tr class=soft><th>episodes still running{running}<td>"
        f"<tr class='soft ticks'><th>step{ticks}<td class=number>all</table>"
        + (f"<p class=soft>{rest:,} rarer actions are left out.</p>" if rest else "")
    )
