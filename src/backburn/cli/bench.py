"""`backburn bench`."""

from typing import Annotated

import typer
from rich import box
from rich.table import Table

from backburn.cli.output import JsonFlag, console, print_json


def bench(
    seconds: Annotated[float, typer.Option(help="Time shared among the timed loops.")] = 25.0,
    cold: Annotated[
        bool, typer.Option("--cold", help="Also time a compile of the kernel from nothing.")
    ] = False,
    json: JsonFlag = False,
) -> None:
    """Measure the wildfire's speed and memory on this machine."""
    from backburn.wildfire.bench import measure
    from backburn.wildfire.bench.figures import HEADINGS

    with console(stderr=True).status("Starting") as status:
        report = measure(seconds, cold=cold, on_stage=status.update)
    if json:
        print_json(report.to_json())
        return
    table = Table(*HEADINGS, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in table.columns[1:4]:
        column.no_wrap = True
    for figure in report.figures:
        table.add_row(*figure.cells())
    console().print(table, soft_wrap=False)
    console().print(f"\n{report.machine}")
