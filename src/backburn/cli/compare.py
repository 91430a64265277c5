"""`backburn compare`."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from backburn.cli import options as shared
from backburn.cli import output
from backburn.cli.evaluate import show_suite
from backburn.cli.output import JsonFlag, print_json
from backburn.kit.errors import InputError

_PLAYING = ("episodes", "seed", "arg", "max_steps", "workers", "ray")


def compare(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="RESULT... | ENV",
            help="Saved results, or an environment with --policy. NAME=A,B,C is a method's seeds.",
        ),
    ],
    policy: Annotated[
        list[str] | None, typer.Option(help="A policy to play on ENV. Give two or more.")
    ] = None,
    episodes: shared.Episodes = 100,
    seed: shared.Seed = 0,
    arg: shared.Arguments = None,
    max_steps: shared.MaxSteps = None,
    workers: shared.Workers = None,
    ray: shared.Ray = None,
    across_tasks: Annotated[
        bool, typer.Option("--across-tasks", help="Compare saved results of different tasks.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(help="A .json file, an .html report, an .svg figure, or a folder."),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Rank policies on the same seeds, and say which differences are clear."""
    from backburn.kit.core.loading import parse_arguments
    from backburn.kit.evaluate import comparing
    from backburn.suites.playing import compare_saved, is_suite_result

    if len(policy or sources) < 2 or (policy and len(sources) > 1):
        raise InputError("give two or more saved results, or ENV --policy A --policy B")
    if policy and "llm" in policy:
        raise InputError(
            "--policy llm: play it with `backburn eval --out`, and compare the results"
        )
    if policy and across_tasks:
        raise InputError("--across-tasks: it is for saved results; play each with `backburn eval`")
    methods = [comparing.Method(*_method(text)) for text in policy or sources]
    if policy:
        with output.playing(episodes * sum(len(each.runs) for each in methods)) as progress:
            report = comparing.compare_policies(
                sources[0],
                methods,
                arguments=parse_arguments(arg),
                episodes=episodes,
                seed=seed,
                max_steps=max_steps,
                workers=workers,
                ray=ray,
                out=out,
                progress=progress,
            )
    else:
        for name in _PLAYING:
            if shared.was_given(context, name):
                raise InputError(f"--{name.replace('_', '-')}: saved results are not played again")
        if is_suite_result(sources[0]):
            if out is not None:
                raise InputError(
                    "--out: results on a suite are compared only in print, or with --json"
                )
            return show_suite(compare_saved(sources), json)
        report = comparing.compare(_named(sources, methods), out=out, across_tasks=across_tasks)
    output.warn(report)
    if json:
        print_json(report)
    else:
        output.say(_lines(report))


def _method(text: str) -> tuple[str | None, list[str]]:
    name, _, runs = text.partition("=")
    return (
        (name, runs.split(","))
        if runs and not os.path.exists(text.partition(":")[0])
        else (None, [text])
    )


def _named(sources: list[str], methods: list[Any]) -> Any:
    if not any(method.name for method in methods):
        return sources
    named = {method.name or method.runs[0]: method.runs for method in methods}
    if len(named) < len(methods):
        raise InputError("give each method a name of its own")
    return named


def _lines(report: dict[str, Any]) -> list[str]:
    from backburn.kit.evaluate.summary import figure, shown_pairs

    scores = [
        (
            row["policy"],
            *(figure(row[name], row[f"{name}_interval"]) for name in ("score", "return")),
        )
        for row in report["policies"]
    ]
    pairs = [
        (
            f"{pair['first']} - {pair['second']}",
            figure(pair["score"], pair["score_interval"], signed=True),
            pair["verdict"],
        )
        for pair in shown_pairs(report)
    ]
    return [
        f"{report['env']}: {report['episodes']:,} episodes from seed {report['seed']}",
        *output.aligned([("policy", "score", "return"), *scores]),
        "Paired differences of score",
        *output.aligned(pairs),
        *output.written(report),
    ]
