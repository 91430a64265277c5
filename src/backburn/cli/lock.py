"""`backburn lock`."""

from pathlib import Path
from typing import Annotated

import typer

from backburn.cli.options import Arguments
from backburn.cli.output import JsonFlag, console, print_json, say


def lock(
    env: Annotated[str, typer.Argument(help="A registered id, module:id or file.py:name.")],
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("backburn.lock"),
    arg: Arguments = None,
    policy: Annotated[
        list[str] | None,
        typer.Option(help="A policy that reaches rare endings, in place of the environment's own."),
    ] = None,
    seed: Annotated[int, typer.Option(help="The first seed.")] = 0,
    max_steps: Annotated[int, typer.Option(help="The longest golden episode.")] = 1000,
    seconds: Annotated[float, typer.Option(help="The longest search for episodes.")] = 20.0,
    rtol: Annotated[float, typer.Option(help="The relative tolerance.")] = 1e-4,
    atol: Annotated[float, typer.Option(help="The absolute tolerance.")] = 1e-6,
    info: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help='A key of info to pin, besides "cost". Repeat for more.'),
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Pin an environment's setup and behaviour in a file to commit."""
    from backburn.kit import contract
    from backburn.kit.core.loading import parse_arguments

    with console(stderr=True).status("Searching for golden episodes"):
        pinned = contract.lock(
            env,
            out,
            arguments=parse_arguments(arg),
            policies=policy or None,
            seed=seed,
            max_steps=max_steps,
            seconds=seconds,
            rtol=rtol,
            atol=atol,
            info=info or (),
        )
    if json:
        print_json(pinned)
        return
    endings = ", ".join(f"{count} {ending}" for ending, count in pinned["endings"].items())
    lines = [
        f"Locked {env} in {out}",
        f"  episodes: {pinned['episodes']} ({endings}), {pinned['steps']} steps",
    ]
    kinds = ("events", "info", "assets", "wrappers")
    lines += [f"  {kind}: {', '.join(pinned[kind])}" for kind in kinds if pinned[kind]]
    if not {"terminated", "both"} & set(pinned["endings"]):
        lines.append("  No episode terminated. If one can, give a --policy that gets there.")
    lines.append(f"Commit it, and check it with: backburn verify {out}")
    say(lines)
