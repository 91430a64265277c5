"""`backburn estimate`."""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from backburn.cli import options as shared
from backburn.cli import output
from backburn.cli.collect import Columns, parse_columns
from backburn.cli.output import JsonFlag, print_json


def estimate(
    env: Annotated[str, typer.Argument(help="A registered id, module:id or file.py:name.")],
    log: Annotated[Path, typer.Option(help="A Minari dataset's folder, or a CSV or Parquet log.")],
    policy: Annotated[str, typer.Option(help="A built-in name, a saved policy or file.py:name.")],
    rate: Annotated[
        float, typer.Option(help="Its share of the decisions; the logging policy makes the rest.")
    ] = 1.0,
    arg: shared.Arguments = None,
    column: Columns = None,
    json: JsonFlag = False,
) -> None:
    """Say how well a log covers a policy, and what the policy would have earned."""
    from backburn.kit.core.environment import env_factory
    from backburn.kit.core.failure import blaming
    from backburn.kit.core.loading import parse_arguments
    from backburn.kit.experience import read_log
    from backburn.kit.experience.analysis.estimates import appraise

    with (
        output.stdout_to_stderr(),
        blaming("estimating", env, policy),
        env_factory(env, parse_arguments(arg))() as made,
    ):
        logged = read_log(log, made, columns=parse_columns(column))
        covered, estimated = appraise(logged, policy, made, rate)
    if json:
        print_json({**dataclasses.asdict(estimated), "coverage": dataclasses.asdict(covered)})
    else:
        output.say(f"{covered}\n\n{estimated}".splitlines())
