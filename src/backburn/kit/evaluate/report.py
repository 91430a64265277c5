"""One result, or a comparison, as a page that needs no network and runs no script."""

import json
from collections.abc import Callable, Iterable, Mapping
from html import escape
from pathlib import Path
from typing import Any

from backburn.kit.evaluate.charts import Scale, action_map
from backburn.kit.evaluate.records import Episode, Result
from backburn.kit.evaluate.summary import (
    MEASURES,
    extremes,
    figure,
    replay_command,
    shown_pairs,
    summarise,
)

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_MOST_OPEN = 3

Results = Mapping[str, Result]
Figures = Mapping[str, Mapping[str, Any]]


def page(results: Results, comparison: Mapping[str, Any] | None) -> str:
    first = next(iter(results.values()))
    figures = {name: summarise(result) for name, result in results.items()}
    subject = f"{len(results)} policies" if comparison else first.policy
    title = escape(f"{subject} on {first.env}")
    notes = comparison["notes"] if comparison else first.notes
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{title}</title>",
            f"<style>{Path(__file__).with_name('report.css').read_text('utf-8')}</style>",
            f"<h1>{title}</h1>",
            f"<p class=soft>{len(first.per_episode):,} episodes from evaluation seed {first.seed}. "
            f"The score is {MEASURES[first.evaluator.measure]}. "
            "Brackets and bars are 95% bootstrap intervals.</p>",
            *(f"<p class=note>{escape(note)}</p>" for note in notes),
            _scores(figures),
            _differences(comparison) if comparison else "",
            _components(figures),
            _language_models(results),
            "<h2>Which actions are used when</h2>",
            "<p class=soft>The share of steps, by its square root, so that rare ones show.</p>",
            _each(results, lambda r: _scroll(action_map(r.actions, len(r.per_episode)))),
            "<h2>Best and worst episodes</h2>",
            "<p class=soft>Each with its last frame, if the environment draws one.</p>",
            _each(results, _episodes),
            _provenance(results),
            "</html>\n",
        ]
    )


def _scroll(table: str) -> str:
    return f"<div class=scroll>{table}</div>"


def _table(name: str, heads: Iterable[str], rows: Iterable[str], kind: str = "") -> str:
    head = "".join(f"<th>{escape(text)}" for text in heads)
    body = "".join(f"<tr>{row}" for row in rows)
    return _scroll(f'<table id="{name}" class="{kind}"><thead><tr>{head}<tbody>{body}</table>')


def _each(results: Results, section: Callable[[Result], str]) -> str:
    return "".join(
        f"<details{' open' * (rank < _MOST_OPEN)}><summary>{escape(name)}</summary>"
        f"{section(result)}</details>"
        for rank, (name, result) in enumerate(results.items())
    )


def _scale(rows: Iterable[Mapping[str, Any]]) -> Scale:
    return Scale([end for row in rows for end in row["score_interval"] or [row["score"]]])


def _scores(figures: Figures) -> str:
    scale = _scale(figures.values())
    has_success = any(row["success_rate"] is not None for row in figures.values())
    rows = [
        f"<th>{escape(name)}<td class=number>{figure(row['score'], row['score_interval'])}"
        f"<td class=plot>{scale.interval(row['score'], row['score_interval'])}"
        f"<td class=number>{figure(row['return'], row['return_interval'])}"
        f"<td class=number>{row['steps']:,.1f}"
        + (f"<td class=number>{row['success_rate'] or 0:.0%}" if has_success else "")
        for name, row in figures.items()
    ]
    heads = ["policy", "score", "", "return", "steps", *["success"] * has_success]
    return "<h2>Scores</h2>" + _table("scores", heads, rows)


def _differences(comparison: Mapping[str, Any]) -> str:
    pairs = shown_pairs(comparison)
    about = "Each pair met the same seeds. A difference is clear if its interval leaves out 0."
    if len(pairs) < len(comparison["differences"]):
        about += " Each policy is set against the next; the JSON has every pair."
    scale = _scale(pairs)
    rows = [
        f"<th>{escape(pair['first'])} − {escape(pair['second'])}"
        f"<td class=number>{figure(pair['score'], pair['score_interval'], signed=True)}"
        "<td class=plot>"
        + scale.interval(pair["score"], pair["score_interval"], "" if pair["clear"] else "unclear")
        + f"<td class=number>{pair['wins']:,} · {pair['ties']:,} · {pair['losses']:,}"
        f"<td{'' if pair['clear'] else ' class=soft'}>{escape(pair['verdict'])}"
        for pair in pairs
    ]
    heads = ["pair", "difference of score", "", "won · tied · lost", "verdict"]
    table = _table("differences", heads, rows)
    return f"<h2>Paired differences</h2><p class=soft>{about}</p>{table}"


def _components(figures: Figures) -> str:
    parts = {name: row["reward_components"] for name, row in figures.items()}
    names = dict.fromkeys(name for means in parts.values() for name in means)
    if not names:
        return ""
    scale = Scale([mean for means in parts.values() for mean in means.values()])

    def cell(mean: float | None) -> str:
        if mean is None:
            return "<td>"
        return f"<td class=number><div><span>{figure(mean)}</span>{scale.bar(mean)}</div>"

    rows = [
        f"<th>{escape(name)}" + "".join(cell(means.get(name)) for means in parts.values())
        for name in names
    ]
    table = _table("components", ["component", *parts], rows, "parts")
    return f"<h2>Reward components</h2><p class=soft>The mean for an episode.</p>{table}"


def _language_models(results: Results) -> str:
    counts = {name: result.llm for name, result in results.items() if result.llm}
    heads = [
        "turns",
        "prompt_tokens",
        "completion_tokens",
        "refused",
        "empty_replies",
        "cut_replies",
    ]
    rows = [
        f"<th>{escape(name)}" + "".join(f"<td>{escape(str(row.get(head)))}" for head in heads)
        for name, row in counts.items()
    ]
    table = _table("llm", ["policy", *(head.replace("_", " ") for head in heads)], rows)
    return f"<h2>Language models</h2>{table}" if rows else ""


def _episodes(result: Result) -> str:
    return "".join(
        f"<div class=cards>{''.join(_card(result, episode, label) for episode in episodes)}</div>"
        for label, episodes in zip(("Best", "Worst"), extremes(result), strict=True)
    )


def _card(result: Result, episode: Episode, label: str) -> str:
    frame, command = result.frames.get(episode.seed), replay_command(result, episode)
    words = (
        " ".join(f"<span>{escape(word)}</span>" for word in command.split(" ")) if command else ""
    )
    share = ""
    if episode.numerator is not None and episode.denominator is not None:
        share = f" ({figure(episode.numerator)} of {figure(episode.denominator)})"
    return (
        f'<figure class="{label.lower()}">'
        + (f'<img alt="The last frame" src="{escape(frame)}">' if frame else "")
        + f"<figcaption><b>{label}: score {figure(episode.score)}</b>{share}<br>"
        f"return {figure(episode.total)}, {escape(episode.ending)} at step {episode.steps:,}<br>"
        f"<span class=soft>reset(seed={episode.seed})</span>"
        + (f"<code>{words}</code>" if words else "")
        + "</figcaption></figure>"
    )


def _provenance(results: Results) -> str:
    rows = []
    for name, result in results.items():
        lock, evaluator = result.lock, result.evaluator
        cells = [
            lock.id + ("" if lock.revision is None else f", revision {lock.revision}"),
            ", ".join(f"{k}={json.dumps(v)}" for k, v in result.arguments.items()) or "none",
            result.reward.version or "not declared",
            f"{evaluator.measure}, version {evaluator.version}",
        ]
        rows.append(f"<th>{escape(name)}" + "".join(f"<td>{escape(text)}" for text in cells))
    heads = ["policy", "world", "arguments", "reward version", "evaluator"]
    return "<h2>What was judged</h2>" + _table("provenance", heads, rows)
