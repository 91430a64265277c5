"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Episodes = Annotated[int, typer.Option(help="How many episodes each policy plays.")]
Seed = Annotated[int, typer.Option(help="The first evaluation seed.")]
Arguments = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="An argument of the environment. Repeat for more."),
]
MaxSteps = Annotated[
    int | None, typer.Option(help="Stop an episode here. By default its time limit, or 10,000.")
]
Workers = Annotated[
    int | None, typer.Option(help="How many play at once. By default every core; 4 for llm.")
]
Ray = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Ray cluster: HOST:PORT, or auto.")
]
Out = Annotated[Path | None, typer.Option(help="A .json file, an .html report, or a folder.")]


def was_given(context: typer.Context, name: str) -> bool:
    return getattr(context.get_parameter_source(name), "name", None) == "COMMANDLINE"
