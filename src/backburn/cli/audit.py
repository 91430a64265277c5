"""`backburn audit`."""

import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backburn.cli.output import JsonFlag, bar_console, console, print_json

if TYPE_CHECKING:
    from backburn.kit.audit import Report

_COLOURS = {"error": "bold red", "warning": "bold yellow", "note": "bold blue"}
_POLICY = "a built-in name, a saved .zip, or file.py:name"


def audit(
    env: Annotated[str, typer.Argument(help="A registered id, module:id, or file.py:name.")],
    seconds: Annotated[float, typer.Option(help="The time budget.")] = 30,
    steps: Annotated[
        int | None, typer.Option(help="A budget of calls in place of time, for a repeatable run.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the actions and the episodes.")] = 0,
    arg: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="An argument of the environment.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="A check to leave out. Repeatable.")
    ] = None,
    policy: Annotated[
        str | None, typer.Option(help=f"A trained agent to check: {_POLICY}.")
    ] = None,
    good: Annotated[str | None, typer.Option(help="A policy that should earn much.")] = None,
    bad: Annotated[str | None, typer.Option(help="A policy that should earn little.")] = None,
    html: Annotated[Path | None, typer.Option(help="Write the report as one HTML file.")] = None,
    replays: Annotated[
        Path | None, typer.Option(help="Write each finding's replay script into this folder.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run an environment hard, and report its faults. Exits with 1 if one is an error."""
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    from backburn.kit import audit as library
    from backburn.kit.files import write_text
    from backburn.kit.loading import EnvFactory, parse_arguments

    factory, errors = EnvFactory(env, parse_arguments(arg)), console(stderr=True)
    columns = (BarColumn(), TaskProgressColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=bar_console(), transient=True) as bar:
        task = bar.add_task("starting", total=1)
        quarters = {0, 1, 2, 3}

        def show(spent: float, activity: str) -> None:
            bar.update(task, completed=spent, description=activity)
            if not errors.is_terminal and not as_json and int(4 * spent) in quarters:
                quarters.remove(int(4 * spent))
                errors.print(f"auditing: {spent:.0%}, {activity}")

        report = library.audit(
            factory,
            seconds=seconds,
            steps=steps,
            seed=seed,
            ignore=ignore or (),
            policy=policy,
            good=good,
            bad=bad,
            progress=show,
        )

    paths = _replay_paths(report, replays) if replays else []
    if as_json:
        print_json(report.to_dict())
    else:
        _print(report, paths)
    for path, finding in zip(paths, report.findings, strict=False):
        write_text(path, finding.replay)
    if html:
        write_text(html, report.to_html())
        errors.print(f"wrote {html}")
    raise typer.Exit(1 if report.errors else 0)


def _replay_paths(report: "Report", folder: Path) -> list[Path]:
    counts: Counter[str] = Counter()
    paths = []
    for finding in report.findings:
        counts[finding.check] += 1
        number = f"-{counts[finding.check]}" if counts[finding.check] > 1 else ""
        paths.append(folder / f"{finding.check}{number}.py")
    return paths


def _print(report: "Report", paths: list[Path]) -> None:
    from backburn.kit.audit.report import advice, skips, summary

    out = console()
    width = min(100, max(60, out.width))
    for index, finding in enumerate(report.findings):
        head = f"{finding.severity}[{finding.check}]"
        text = textwrap.fill(f"{head}: {finding.message}", width, subsequent_indent="  ")
        out.print(head, style=_COLOURS[finding.severity], end="")
        out.print(text.removeprefix(head), style="bold")
        out.print("\n".join(advice(finding, width)))
        out.print(f"  replay: python {paths[index]}\n" if paths else "")
    for line in skips(report):
        out.print(textwrap.fill(line, width, subsequent_indent="  "), style="dim")
    if report.findings and not paths:
        out.print("Add --replays FOLDER for a script that shows each finding.", style="dim")
    out.print(summary(report), style="bold")
