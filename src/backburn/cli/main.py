"""The `backburn` command. Exit 0: fine. Exit 1: a fault, a failure or drift. Exit 2: bad input."""

import logging
import sys
import warnings
from typing import Annotated

import typer

from backburn import __version__
from backburn.cli import (
    audit,
    bench,
    burn,
    collect,
    compare,
    estimate,
    evaluate,
    lesson,
    lock,
    new,
    play,
    run,
    serve,
    train,
    transcripts,
    verify,
)
from backburn.kit.core.failure import RunError
from backburn.kit.errors import InputError, InputWarning, printable

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

# Each command imports its library inside its function, so that `--help` is instant.
for command in (
    run.run,
    play.play,
    burn.burn,
    train.train,
    evaluate.evaluate,
    compare.compare,
    transcripts.transcripts,
    collect.collect,
    estimate.estimate,
    serve.serve,
    audit.audit,
    lock.lock,
    verify.verify,
    lesson.lesson,
    new.new,
    bench.bench,
):
    app.command("eval" if command is evaluate.evaluate else None)(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"backburn {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Fight simulated wildfires, and audit and pin any Gymnasium environment."""


def _one_line(message: object) -> str:
    """It may quote a file, whose words must not steer the terminal."""
    return printable(" ".join(str(message).splitlines()))


def main() -> None:
    format_as_usual = warnings.formatwarning

    def format_warning(
        message: Warning | str,
        category: type[Warning],
        filename: str,
        lineno: int,
        line: str | None = None,
    ) -> str:
        if issubclass(category, InputWarning):
            return f"warning: {_one_line(message)}\n"
        return format_as_usual(message, category, filename, lineno, line)

    warnings.formatwarning = format_warning
    logging.getLogger("rasterio").setLevel(logging.CRITICAL)  # GDAL repeats what we report
    try:
        app(prog_name="backburn")
    except InputError as error:
        print(f"error: {_one_line(error)}", file=sys.stderr)
        sys.exit(1 if isinstance(error, RunError) else 2)
