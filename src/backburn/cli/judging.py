"""What the commands that play many episodes share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from backburn.cli.output import bar_console, console, stdout_to_stderr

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


@contextmanager
def running() -> Iterator[None]:
    """Keep stdout for the result, and exit with 1 if an environment or a policy fails."""
    from backburn.kit.evaluate.failure import RunError

    try:
        with stdout_to_stderr():
            yield
    except RunError as error:
        say([f"error: {' '.join(str(error).splitlines())}"], stderr=True)
        raise typer.Exit(1) from error


@contextmanager
def playing(episodes: int) -> Iterator[Callable[[int], None]]:
    """As `running`, with a progress bar."""
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=bar_console(), transient=True)
    with running(), bar:
        task = bar.add_task("Playing", total=episodes)
        yield lambda count: bar.advance(task, count)


def say(lines: Iterable[str], *, stderr: bool = False) -> None:
    from backburn.kit.contract.report import printable

    for line in lines:
        console(stderr=stderr).print(printable(line))


def warn(report: Mapping[str, Any]) -> None:
    say((f"warning: {note}" for note in report["notes"]), stderr=True)


def written(report: Mapping[str, Any]) -> list[str]:
    return [f"Wrote {path}" for path in report.get("files", {}).values()]
