"""`backburn train`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from backburn.cli import options as shared
from backburn.cli import output
from backburn.cli.output import JsonFlag, console, print_json
from backburn.kit.errors import InputError


def train(
    env: Annotated[str, typer.Argument(help="A registered id, module:id or file.py:name.")],
    steps: Annotated[
        float | None, typer.Option(metavar="N", help="How many steps to train for, such as 2e6.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Or how long to train for.")] = None,
    seed: Annotated[int, typer.Option(help="It fixes the first weights and the episodes.")] = 0,
    out: Annotated[
        Path | None,
        typer.Option(help="The folder to write in, or resume from. By default, out/train/ENV."),
    ] = None,
    arg: shared.Arguments = None,
    envs: Annotated[int | None, typer.Option(help="How many environments run at once.")] = None,
    set_: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="A setting, such as learning_rate=3e-4 or widths=128,128. Repeat for more.",
        ),
    ] = None,
    warm_start: Annotated[
        str | None, typer.Option(metavar="POLICY", help="A policy to imitate before PPO begins.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Train a policy with PPO. The same command resumes a run that was stopped."""
    from backburn.kit import train as training
    from backburn.kit.core.environment import env_factory
    from backburn.kit.core.failure import blaming
    from backburn.kit.core.loading import parse_arguments
    from backburn.kit.train.curve import recent

    settings = parse_arguments(set_, "--set")
    if envs is not None and settings.setdefault("envs", envs) != envs:
        raise InputError("--envs and --set envs: they disagree")
    out = out or Path("out/train", re.sub(r"[^\w-]+", "-", re.split("[/:]", env)[-1]))
    try:
        with output.stdout_to_stderr(), blaming("training", env, warm_start):
            result = training.train(
                env_factory(env, parse_arguments(arg)),
                steps=steps,  # type: ignore[arg-type]
                minutes=minutes,
                seed=seed,
                out=out,
                settings=settings,
                warm_start=warm_start,
                progress=True,
            )
    except KeyboardInterrupt:
        console(stderr=True).print("Stopped. The same command resumes.")
        raise typer.Exit(130) from None
    name, mean = result.network.about["env"], recent(result.curve)
    if json:
        print_json(
            {
                "env": name,
                "arguments": result.network.about["arguments"],
                "seed": seed,
                "steps": result.steps,
                "seconds": result.seconds,
                "resumed_from": result.resumed_from,
                "episodes": sum(row["episodes"] for row in result.curve),
                "return": mean,
                "settings": result.settings,
                "files": {kind: str(path) for kind, path in result.files.items()},
            }
        )
        return
    lines = [
        f"{name}: {result.steps:,} steps in {result.seconds:,.0f} s",
        "No episode ended." if mean is None else f"The last training episodes returned {mean:.4g}.",
        "Wrote",
        *(f"  {path}" for path in result.files.values()),
    ]
    output.say(lines)
