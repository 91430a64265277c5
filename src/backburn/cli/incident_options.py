"""The options with which `run`, `play` and `burn` describe an incident."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from backburn.kit.errors import InputError

if TYPE_CHECKING:
    from backburn.wildfire.report.inputs import Inputs

Landscape = Annotated[
    Path | None, typer.Option(help="A .lcp file, a GeoTIFF, or a folder of layers.")
]
Weather = Annotated[
    Path | None, typer.Option(help="A station's CSV, FARSITE's weather, or a folder of grids.")
]
Start = Annotated[
    str | None, typer.Option(help="When in the weather the fire starts: '2025-01-07 10:30'.")
]
Scenario = Annotated[Path | None, typer.Option(help="A scenario's TOML file.")]
Minutes = Annotated[int | None, typer.Option(help="The time limit.")]
Ignition = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ROW,COL|FILE", help="Where fire starts: a cell, or a vector file. Repeat for more."
    ),
]
Crop = Annotated[
    str | None, typer.Option(metavar="ROW,COL,ROWS,COLS", help="The part of the map to use.")
]
Coarsen = Annotated[int | None, typer.Option(help="Merge blocks of this many cells a side.")]
FuelModels = Annotated[
    Path | None, typer.Option(help="The landscape's custom fuel models, as .fmd or CSV.")
]
FuelMap = Annotated[
    str | None,
    typer.Option(metavar="CODE=MODEL,...|FILE", help="Fuel models for the landscape's own codes."),
]
Roads = Annotated[Path | None, typer.Option(help="A vector file of roads.")]
Barriers = Annotated[
    Path | None, typer.Option(help="A vector file of fuel breaks, with a width in m.")
]
Water = Annotated[Path | None, typer.Option(help="A vector file of lakes and rivers.")]
Structures = Annotated[
    Path | None, typer.Option(help="A vector file, or a CSV of longitude and latitude.")
]
Moisture = Annotated[
    str | None,
    typer.Option(
        metavar="1H,10H,100H,HERB,WOODY|FILE",
        help="Fuel moisture at the start, as fractions or a .fms.",
    ),
]
LiveMoisture = Annotated[
    str | None, typer.Option(metavar="HERB,WOODY", help="Live fuel's alone, as fractions.")
]
FoliarMoisture = Annotated[
    float | None, typer.Option(help="That of the crowns, as a fraction. By default, 1.")
]
Units = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=UNIT", help="What the weather does not state: wind=km/h, time=UTC."),
]
WindGrids = Annotated[
    Path | None, typer.Option(help="WindNinja's fields, to steer the weather's wind.")
]
FirstBand = Annotated[str | None, typer.Option(help="The time of the first of hourly grids.")]


def inputs_of(options: dict[str, Any]) -> "Inputs":
    """From a command's parameters, by name."""
    from backburn.kit.core.loading import parse_arguments
    from backburn.wildfire.report.inputs import Inputs

    parsers = {
        "crop": _crop,
        "fuel_map": _fuel_map,
        "moisture": _moisture,
        "live_moisture": _live_moisture,
        "units": partial(_pairs, "--units"),
    }
    given = {each.name: options.get(each.name) for each in fields(Inputs)}
    given |= {name: parse(given[name]) for name, parse in parsers.items() if given[name]}  # type: ignore[operator]
    given["ignitions"] = list(map(_ignition, options["ignition"] or ())) or None
    given["arguments"] = parse_arguments(options.get("arg"))
    return Inputs(**given)  # type: ignore[arg-type]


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


def _numbers(option: str, text: str, form: str, kind: type = int) -> Any:
    try:
        numbers = tuple(kind(part) for part in text.split(","))
    except ValueError:
        numbers = ()
    if len(numbers) != len(form.split(",")):
        raise InputError(
            f"{option} {text!r}: give {'whole numbers' if kind is int else 'fractions'} as {form}"
        )
    return numbers


def _crop(text: str) -> Any:
    return _numbers("--crop", text, "ROW,COL,ROWS,COLS")


def _is_file(text: str) -> bool:
    from backburn.wildfire.land.landscape import names_a_file

    return names_a_file(text)


def _ignition(text: str) -> Any:
    return Path(text) if _is_file(text) else _numbers("--ignition", text, "ROW,COL")


def _fuel_map(text: str) -> Any:
    return Path(text) if _is_file(text) else _pairs("--fuel-map", text.split(","))


def _moisture(text: str) -> Any:
    return (
        Path(text)
        if _is_file(text)
        else _numbers("--moisture", text, "1H,10H,100H,HERB,WOODY", float)
    )


def _live_moisture(text: str) -> Any:
    return _numbers("--live-moisture", text, "HERB,WOODY", float)


def _pairs(option: str, texts: list[str]) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise InputError(f"{option} {text!r}: it needs an =, as in its --help")
    return {
        name.strip(): value.strip() for name, _, value in (text.partition("=") for text in texts)
    }
