"""`backburn verify`."""

from pathlib import Path
from typing import Annotated

import typer

from backburn.cli.output import JsonFlag, console, print_json


def verify(
    file: Annotated[Path, typer.Argument(help="The lock.")] = Path("backburn.lock"),
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on a refactor or an upgrade too.")
    ] = False,
    update: Annotated[
        bool, typer.Option("--update", help="Accept the changes, and rewrite the lock.")
    ] = False,
    env: Annotated[
        str | None, typer.Option(help="The environment's new name, if it was renamed or moved.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Say what has drifted since an environment was locked."""
    from backburn.kit import contract

    with console(stderr=True).status("Replaying the golden episodes"):
        report = contract.verify(file, strict=strict, update=update, env=env)
    if json:
        print_json(report.to_json())
    else:
        console().print(str(report))
    if not report.ok:
        raise typer.Exit(1)
