"""`backburn lesson`."""

from pathlib import Path
from typing import Annotated

import typer

from backburn.cli.output import JsonFlag, console, print_json, say, stdout_to_stderr


def lesson(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the lessons.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write in. By default, out/lesson/NAME.")
    ] = None,
    seed: Annotated[int, typer.Option(help="It fixes the training, and not the judging.")] = 0,
    json: JsonFlag = False,
) -> None:
    """Train on a flawed environment and on its fix, and plot the true outcome of each."""
    from backburn.lessons.catalogue import find
    from backburn.lessons.run import run_lesson

    if name is None:
        _list(json)
        return
    chosen = find(name)
    folder = (out or Path("out/lesson", chosen.name)).expanduser()
    with stdout_to_stderr():
        result = run_lesson(chosen, seed, folder, console(stderr=True).print)
    if json:
        print_json(result)
        return
    rows = {name: (a["score"], a["score_interval"]) for name, a in result["agents"].items()}
    rows["fixed - flawed"] = result["gap"], result["gap_interval"]
    audit = f"backburn audit {chosen.id('flawed')} reports {chosen.check}."
    lines = [
        f"True outcome: {chosen.outcome}. Mean of {result['episodes']} episodes, and 95% interval:",
        *(
            f"  {k:<15}{mean:7.2f}  ({low:.2f} to {high:.2f})"
            for k, (mean, (low, high)) in rows.items()
        ),
        audit if chosen.check else "No check of the audit can find this flaw.",
        f"Plot: {result['files']['plot']}",
    ]
    say(lines)


def _list(json: bool) -> None:
    from backburn.lessons.catalogue import LESSONS

    if not json:
        console().print("\n".join(f"{name:<11}{each.flaw}" for name, each in LESSONS.items()))
        return
    listed = {
        name: {"flaw": each.flaw, "check": each.check}
        | {side: each.id(side) for side in ("flawed", "fixed")}
        for name, each in LESSONS.items()
    }
    print_json({"format": 1, "lessons": listed})
