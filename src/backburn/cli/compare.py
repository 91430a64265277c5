"""`backburn compare`."""

from typing import Annotated, Any

import typer

from backburn.cli import options as shared
from backburn.cli import output
from backburn.cli.output import JsonFlag, print_json
from backburn.kit.errors import InputError

_PLAYING = ("episodes", "seed", "arg", "max_steps", "workers", "ray")


def compare(
    context: typer.Context,
    sources: Annotated[
        list[str],
        typer.Argument(
            metavar="RESULT... | ENV", help="Saved results, or an environment with --policy."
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
    out: shared.Out = None,
    json: JsonFlag = False,
) -> None:
    """Rank policies on the same seeds, and say which differences are clear."""
    from backburn.kit.core.loading import parse_arguments
    from backburn.kit.evaluate import comparing

    if len(policy or sources) < 2 or (policy and len(sources) > 1):
        raise InputError("give two or more saved results, or ENV --policy A --policy B")
    if policy and "llm" in policy:
        raise InputError(
            "--policy llm: play it with `backburn eval --out`, and compare the results"
        )
    if policy:
        with output.playing(episodes * len(policy)) as progress:
            report = comparing.compare_policies(
                sources[0],
                policy,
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
            if getattr(context.get_parameter_source(name), "name", None) == "COMMANDLINE":
                raise InputError(f"--{name.replace('_', '-')}: saved results are not played again")
        report = comparing.compare(sources, out=out)
    output.warn(report)
    if json:
        print_json(report)
    else:
        output.say(_lines(report))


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
        *_aligned([("policy", "score", "return"), *scores]),
        "Paired differences of score",
        *_aligned(pairs),
        *output.written(report),
    ]


def _aligned(rows: list[Any]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [f"  {'  '.join(map(str.ljust, row, widths))}".rstrip() for row in rows]
