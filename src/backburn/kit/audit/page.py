"""The report as one HTML page, with its plots as inline SVG."""

from html import escape
from typing import Any

import numpy as np

_STYLE = """
:root { color-scheme: light dark; --ink: #1d2329; --soft: #5b6670; --paper: #fff; --line: #d9dee3;
  --error: #b3261e; --warning: #935b00; --note: #2160a8; --code: #f4f6f8; }
@media (prefers-color-scheme: dark) { :root { --ink: #e4e8ec; --soft: #9aa5b0; --paper: #15191d;
  --line: #343c44; --error: #ff8a80; --warning: #ffc266; --note: #8ab8f5; --code: #1e242a; } }
body { font: 16px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
  max-width: 54rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; margin-bottom: 0; } h2 { margin-top: 2rem; font-size: 1.25rem; }
h3 { font-size: 1rem; margin: 0; } p { margin: .4rem 0; } .soft, summary { color: var(--soft); }
article { border-left: 4px solid var(--level); padding: .1rem 0 .1rem 1rem; margin: 1.4rem 0; }
article h3 { color: var(--level); font-family: ui-monospace, monospace; }
.error { --level: var(--error); } .warning { --level: var(--warning); }
.note { --level: var(--note); } summary { cursor: pointer; }
pre { background: var(--code); padding: .8rem; overflow: auto; max-height: 32rem; font-size: 13px; }
figure { margin: 1.4rem 0; } svg { width: 100%; font-size: 12px; } svg text { fill: var(--ink); }
.grid { stroke: var(--line); } .range { stroke: var(--note); }
.box { fill: var(--note); opacity: .4; }
.median { fill: var(--note); } table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .3rem 1rem .3rem 0;
  border-top: 1px solid var(--line); } th { white-space: nowrap; }
"""
_LEFT, _RIGHT, _ROW = 230, 820, 20


def page(report: dict[str, Any], plots: dict[str, Any], summary: str, lacks: dict[str, str]) -> str:
    title = f"Audit of {escape(report['env'])}"
    findings = "".join(_finding(finding, lacks) for finding in report["findings"])
    figures = "".join(_figure(name, rows) for name, rows in plots.items() if rows)
    key = "<p class=soft>Median, middle half, and the 1st to the 99th percentile.</p>"
    outcomes = [("passed", ", ".join(report["passed"])), ("ignored", ", ".join(report["ignored"]))]
    outcomes += [(name, f"skipped: {reason}") for name, reason in report["skipped"].items()]
    table = "".join(f"<tr><th>{escape(a)}<td>{escape(b)}" for a, b in outcomes if b)
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta name="format" content="{report["format"]}">'
        f"<title>{title}</title><style>{_STYLE}</style>\n<h1>{title}</h1>"
        f"<p class=soft>{escape(summary.removeprefix(report['env'] + ': '))}</p>\n"
        f"<h2>Findings</h2>{findings or '<p>None.</p>'}\n"
        f"{f'<h2>What was played</h2>{key}{figures}' if figures else ''}\n"
        f"<h2>The other checks</h2><table>{table}</table></html>\n"
    )


def _finding(finding: dict[str, Any], lacks: dict[str, str]) -> str:
    lack = f" The agent lacks {lacks[finding['lacks']]}." if finding["lacks"] else ""
    evidence = "\n".join(f"{key}: {value}" for key, value in finding["evidence"].items())
    folded = "".join(
        f"<details><summary>{label}</summary><pre>{escape(text)}</pre></details>"
        for label, text in (("Evidence", evidence), ("Replay", finding["replay"]))
        if text
    )
    return (
        f'<article class="{finding["severity"]}"><h3>{finding["severity"]}[{finding["check"]}]</h3>'
        f"<p>{escape(finding['message'])}</p><p><b>Why it matters.</b> {escape(finding['why'])}"
        f"{lack}</p><p><b>Fix.</b> {escape(finding['fix'])}</p>{folded}</article>\n"
    )


def _figure(title: str, rows: list[tuple[str, list[float]]]) -> str:
    ticks = _ticks(min(row[0] for _, row in rows), max(row[-1] for _, row in rows))
    bottom = _ROW * len(rows) + 4

    def x(value: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    marks = [
        f'<path class="grid" d="M{x(tick)} 0V{bottom}"/>'
        f'<text x="{x(tick)}" y="{bottom + 14}" text-anchor="middle">{tick:.6g}</text>'
        for tick in ticks
    ]
    for index, (label, (low, lower, median, upper, high)) in enumerate(rows):
        y, short = _ROW * index + 12, label if len(label) <= 34 else label[:33] + "…"
        marks.append(
            f"<g><title>{escape(label)}: median {median:.4g}, {low:.4g} to {high:.4g}</title>"
            f'<text x="{_LEFT - 12}" y="{y + 4}" text-anchor="end">{escape(short)}</text>'
            f'<path class="range" d="M{x(low)} {y}H{x(high)}"/>'
            f'<path class="box" d="M{x(lower)} {y - 6}H{x(upper)}v12H{x(lower)}z"/>'
            f'<circle class="median" cx="{x(median)}" cy="{y}" r="3.5"/></g>'
        )
    return (
        f'<figure><h3>{escape(title)}</h3><svg role="img" aria-label="{escape(title)}" '
        f'viewBox="0 0 {_RIGHT + 40} {bottom + 20}">{"".join(marks)}</svg></figure>\n'
    )


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that span the values."""
    low, high = max(low, -1e300), min(high, 1e300)
    if high - low <= 1e-9 * max(abs(low), 1e-200):
        low, high = low - max(1, abs(low)), high + max(1, abs(high))
    unit = 10 ** np.floor(np.log10((high - low) / 6))
    step = next(unit * size for size in (1, 2, 5, 10) if (high - low) / (unit * size) <= 7)
    return [
        float(n * step) for n in range(int(np.floor(low / step)), int(np.ceil(high / step)) + 1)
    ]
