"""`backburn collect`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from backburn.cli import options as shared
from backburn.cli import output
from backburn.cli.output import JsonFlag, print_json
from backburn.kit.errors import InputError

Columns = Annotated[
    list[str] | None, typer.Option(help="The log's own name for a column, as episode=user.")
]

_PROBABILITIES = {
    "stated": "as the policy states them",
    "explored": "of the exploration around the policy's action",
    "repeated": "all 1, as the policy repeated every decision under another seed",
    "wrapper": "as the environment's wrapper states them",
    "logged": "as logged",
    "unknown": "unknown, so it can give no off-policy estimate",
}


def collect(
    env: Annotated[str, typer.Argument(help="A registered id, module:id or file.py:name.")],
    out: Annotated[Path, typer.Option(help="The dataset's folder.")],
    policy: Annotated[
        str | None, typer.Option(help="A built-in name, a saved policy or file.py:name.")
    ] = None,
    episodes: Annotated[int | None, typer.Option(help="How many it should hold: 100.")] = None,
    seed: Annotated[int | None, typer.Option(help="The first episode's seed: 0.")] = None,
    explore: Annotated[
        float | None, typer.Option(help="The chance of a random action; for a Box, its reach: 0.")
    ] = None,
    arg: shared.Arguments = None,
    workers: Annotated[
        int | None, typer.Option(help="How many play at once. By default every core.")
    ] = None,
    ray: shared.Ray = None,
    log: Annotated[
        Path | None, typer.Option(help="A CSV or Parquet log to import, in place of a policy.")
    ] = None,
    column: Columns = None,
    json: JsonFlag = False,
) -> None:
    """Write a Minari dataset, from a policy's episodes or from a production log."""
    from backburn.kit.core.loading import parse_arguments

    out = out.expanduser()
    if out.suffix.lower() in (".csv", ".parquet"):
        raise InputError(f"--out {out}: a dataset is a folder; for a table, use write_log")
    given = dict(episodes=episodes, seed=seed, explore=explore, workers=workers, ray=ray)  # noqa: C408
    playing = {name: value for name, value in given.items() if value is not None}
    if policy is not None and log is None:
        if column:
            raise InputError("--column needs --log")
        report = _play(env, policy, out, parse_arguments(arg), playing)
    elif log is not None and policy is None:
        if playing:
            raise InputError(f"--{next(iter(playing))} needs --policy")
        report = _import(env, log, out, parse_arguments(arg), parse_columns(column))
    else:
        raise InputError("give either --policy, to play, or --log, to import")
    if json:
        print_json(report)
        return
    kept = f" ({report['kept']:,} were there already)" if report["kept"] else ""
    output.say(
        [
            f"{report['dataset']} holds {report['episodes']:,} episodes{kept}, "
            f"{report['steps']:,} steps",
            f"Action probabilities: {_PROBABILITIES[report['probabilities']]}",
        ]
    )


def parse_columns(pairs: list[str] | None) -> dict[str, str]:
    columns = {}
    for pair in pairs or ():
        ours, equals, theirs = pair.partition("=")
        if not equals:
            raise InputError(f"--column {pair}: expected ours=theirs, such as episode=user")
        columns[ours.strip()] = theirs.strip()
    return columns


def _play(
    env: str, policy: str, out: Path, arguments: dict[str, Any], options: dict[str, Any]
) -> dict[str, Any]:
    from backburn.kit.experience import collecting

    options = {"episodes": 100, **options}
    try:
        with output.playing(options["episodes"]) as progress:
            return collecting.collect(
                env, policy, out, arguments=arguments, progress=progress, **options
            )
    except KeyboardInterrupt:
        output.say(
            [f"Stopped. Finished episodes are in {out}; run it again to go on."], stderr=True
        )
        raise typer.Exit(130) from None


def _import(
    env: str, path: Path, out: Path, arguments: dict[str, Any], columns: dict[str, str]
) -> dict[str, Any]:
    from backburn.kit.core.environment import env_factory
    from backburn.kit.core.failure import blaming
    from backburn.kit.experience import read_log
    from backburn.kit.experience.files.datasets import dataset_folder, write_dataset

    with (
        output.stdout_to_stderr(),
        blaming("importing", env),
        env_factory(env, arguments)() as made,
    ):
        log = read_log(path, made, columns=columns)
        write_dataset(log, out, made.spec)
    known = all((episode.probability > 0).all() for episode in log.episodes)
    return {
        "dataset": str(dataset_folder(out)),
        "episodes": len(log),
        "steps": sum(map(len, log.episodes)),
        "kept": 0,
        "probabilities": "logged" if known else "unknown",
    }
