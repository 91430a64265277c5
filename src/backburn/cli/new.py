"""`backburn new`."""

import shlex
from typing import Annotated

import typer

from backburn.cli.output import JsonFlag, console, print_json, say


def new(
    name: Annotated[str, typer.Argument(help="The folder to make, such as my-game or a/my-game.")],
    json: JsonFlag = False,
) -> None:
    """Start an environment of your own: a small game, with its lock and tests."""
    from backburn.kit.project.writer import write_project

    with console(stderr=True).status("Writing the project and its lock"):
        folder, names = write_project(name)
    if json:
        print_json(
            {"format": 1, "folder": str(folder), "package": names.package, "env": names.spec}
        )
        return
    lines = [
        f"Wrote {folder}, which registers {names.id}. Its README says what is where.",
        f"  cd {shlex.quote(str(folder))}",
        '  pip install -e ".[test]"',
        f"  python -m {names.package}",
        "  pytest",
        f"  backburn audit {names.spec}",
    ]
    say(lines)
