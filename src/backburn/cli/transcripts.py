"""`backburn transcripts`."""

from pathlib import Path
from typing import Annotated

import typer

from backburn.cli import options as shared
from backburn.cli import output
from backburn.cli.output import JsonFlag, console, mention_v1, print_json

_DEFAULT = "backburn/Wildfire-Hard-v0"


def transcripts(
    env: Annotated[
        str | None, typer.Argument(help=f"A wildfire id. By default, {_DEFAULT}.")
    ] = None,
    policy: Annotated[
        str, typer.Option(help="A built-in name, or file.py:name that answers in text.")
    ] = "planner",
    episodes: Annotated[int, typer.Option(help="How many games.")] = 100,
    seed: Annotated[int, typer.Option(help="The first seed; none is used in evaluation.")] = 0,
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("transcripts.jsonl"),
    form: Annotated[
        str,
        typer.Option("--format", help="openai, or transformers for its chat templates and TRL."),
    ] = "openai",
    one_call: Annotated[
        bool,
        typer.Option("--one-call", help="One tool call in each message, as some templates demand."),
    ] = False,
    max_tokens: Annotated[
        int | None, typer.Option(help="Cut each game into samples that fit this length.")
    ] = None,
    arg: shared.Arguments = None,
    workers: Annotated[int | None, typer.Option(help="Processes; by default one a core.")] = None,
    json: JsonFlag = False,
) -> None:
    """Export a policy's games as chat transcripts with tool calls, for fine-tuning."""
    from backburn.kit.core.loading import parse_arguments
    from backburn.kit.errors import label
    from backburn.wildfire.text.samples import Layout
    from backburn.wildfire.text.transcripts import export

    with output.stdout_to_stderr(), console(stderr=True).status("Playing"):
        summary = export(
            env or _DEFAULT,
            out.expanduser(),
            policy=policy,
            episodes=episodes,
            seed=seed,
            arguments=parse_arguments(arg),
            workers=workers,
            layout=Layout(form, one_call, max_tokens),
        )
    if env is None and not json:
        mention_v1(_DEFAULT)
    if json:
        print_json(summary)
        return
    console().print(
        f"Wrote {label(out)}: {episodes:,} game{'s' * (episodes != 1)} of {label(policy)}, "
        f"{summary['turns']:,} turns, score {summary['score']:.2f}"
        + f", in {summary['samples']:,} samples"
        * (max_tokens is not None)
    )
