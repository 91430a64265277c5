"""`backburn transcripts`."""

from pathlib import Path
from typing import Annotated

import typer

from backburn.cli import judging
from backburn.cli.output import JsonFlag, console, print_json


def transcripts(
    env: Annotated[str, typer.Argument(help="A wildfire id.")] = "backburn/Wildfire-Hard-v0",
    policy: Annotated[
        str, typer.Option(help="A built-in name, or file.py:name that answers in text.")
    ] = "planner",
    episodes: Annotated[int, typer.Option(help="How many games.")] = 100,
    seed: Annotated[int, typer.Option(help="The first seed; none is used in evaluation.")] = 0,
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("transcripts.jsonl"),
    arg: judging.Arguments = None,
    workers: Annotated[int | None, typer.Option(help="Processes; by default one a core.")] = None,
    json: JsonFlag = False,
) -> None:
    """Export a policy's games as chat transcripts with tool calls, for fine-tuning."""
    from backburn.kit.loading import parse_arguments
    from backburn.kit.tables import label
    from backburn.wildfire.text.transcripts import export

    with judging.running(), console(stderr=True).status("Playing"):
        summary = export(
            env,
            out.expanduser(),
            policy=policy,
            episodes=episodes,
            seed=seed,
            arguments=parse_arguments(arg),
            workers=workers,
        )
    if json:
        print_json(summary)
        return
    console().print(
        f"Wrote {label(out)}: {episodes:,} game{'s' * (episodes != 1)} of {label(policy)}, "
        f"{summary['turns']:,} turns, score {summary['score']:.2f}"
    )
