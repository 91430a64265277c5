"""`backburn audit`."""

import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backburn.cli.options import Arguments
from backburn.cli.output import JsonFlag, console, print_json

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
    arg: Arguments = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="CHECK", help="A check to leave out. Repeatable.")
    ] = None,
    policy: Annotated[
        str | None, typer.Option(help=f"A trained agent to check: {_POLICY}.")
    ] = None,
    good: Annotated[str | None, typer.Option(help="A policy that should earn much.")] = None,
    bad: Annotated[str | None, typer.Option(help="A policy that should earn little.")] = None,
    action: Annotated[
        list[str] | None,
        typer.Option(help="An example of an action, as for a text game. Repeatable."),
    ] = None,
    html: Annotated[Path | None, typer.Option(help="Write the report as one HTML file.")] = None,
    replays: Annotated[
        Path | None, typer.Option(help="Write each finding's replay script into this folder.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run an environment hard, and report its faults. Exits with 1 if one is an error."""
    from backburn.kit import audit as library
    from backburn.kit.core.environment import EnvFactory
    from backburn.kit.core.files import require_writable, write_text
    from backburn.kit.core.loading import parse_arguments
    from backburn.kit.core.progress import Bar

    factory = EnvFactory(env, parse_arguments(arg))
    require_writable(*filter(None, [html, replays and replays / "crash.py"]))
    with Bar(lines=0 if as_json else 4) as bar:
        report = library.audit(
            factory,
            seconds=seconds,
            steps=steps,
            seed=seed,
            ignore=ignore or (),
            policy=policy,
            good=good,
            bad=bad,
            progress=lambda spent, activity: bar.show(spent, f"auditing: {activity}"),
            actions=action or (),
        )

    paths = _replay_paths(report, replays) if replays else []
    try:
        if as_json:
            print_json(report.to_dict())
        else:
            _print(report, paths)
    finally:  # even if the reader of a pipe has left
        for path, finding in zip(paths, report.findings, strict=False):
            write_text(path, finding.replay)
        if html:
            write_text(html, report.to_html())
            console(stderr=True).print(f"wrote {html}")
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
    fill = textwrap.TextWrapper(width, subsequent_indent="  ", break_on_hyphens=False).fill
    for index, finding in enumerate(report.findings):
        head = f"{finding.severity}[{finding.check}]"
        text = fill(f"{head}: {finding.message}")
        out.print(head, style=_COLOURS[finding.severity], end="")
        out.print(text.removeprefix(head), style="bold")
        out.print("\n".join(advice(finding, width)))
        out.print(f"  replay: python {paths[index]}\n" if paths else "")
    for line in skips(report):
        out.print(fill(line), style="dim")
    if report.findings and not paths:
        out.print("Add --replays FOLDER for a script that shows each finding.", style="dim")
    for line in summary(report).splitlines():
        out.print(fill(line), style="bold")
