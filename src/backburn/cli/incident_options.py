"""The options with which `run` and `play` describe an incident."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from backburn.kit.errors import InputError

if TYPE_CHECKING:
    from backburn.wildfire.report.inputs import Inputs

Landscape = Annotated[
    Path | None, typer.Option(help="A .lcp file, a GeoTIFF, or a folder of layers.")
]
Weather = Annotated[Path | None, typer.Option(help="A .wxs or CSV file.")]
Start = Annotated[
    str | None, typer.Option(help="When in the weather the fire starts: '2025-01-07 10:30'.")
]
Scenario = Annotated[Path | None, typer.Option(help="A scenario's TOML file.")]
Minutes = Annotated[int | None, typer.Option(help="The time limit.")]
Ignition = Annotated[
    list[str] | None, typer.Option(metavar="ROW,COL", help="Where fire starts. Repeat for more.")
]
Crop = Annotated[
    str | None, typer.Option(metavar="ROW,COL,ROWS,COLS", help="The part of the map to use.")
]
Coarsen = Annotated[int | None, typer.Option(help="Merge blocks of this many cells a side.")]
FuelModels = Annotated[
    Path | None, typer.Option(help="The landscape's custom fuel models, as .fmd or CSV.")
]


def inputs_of(options: dict[str, Any]) -> "Inputs":
    """From a command's parameters, by name."""
    from backburn.kit.core.loading import parse_arguments
    from backburn.wildfire.report.inputs import Inputs

    crop, ignitions = options["crop"], options["ignition"] or ()
    as_given = ("landscape", "coarsen", "fuel_models", "weather", "start", "scenario", "minutes")
    return Inputs(
        crop=None if crop is None else _numbers("--crop", crop, "ROW,COL,ROWS,COLS"),
        ignitions=[_numbers("--ignition", text, "ROW,COL") for text in ignitions] or None,
        arguments=parse_arguments(options["arg"]),
        **{name: options[name] for name in as_given},
    )


def is_wildfire(name: str) -> bool:
    return name.rpartition(":")[2].startswith("backburn/Wildfire")


def check_seed(seed: int | None) -> None:
    from backburn.kit.core.arguments import whole

    whole("--seed", seed or 0, 0)


@contextmanager
def without_log(name: str) -> Iterator[None]:
    log = logging.getLogger(name)
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


def _numbers(option: str, text: str, form: str) -> Any:
    try:
        numbers = tuple(int(part) for part in text.split(","))
    except ValueError:
        numbers = ()
    if len(numbers) != len(form.split(",")):
        raise InputError(f"{option} {text!r}: give whole numbers as {form}")
    return numbers
