"""`backburn run`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from backburn.cli.output import JsonFlag, console, print_json, stdout_to_stderr
from backburn.kit.errors import InputError


def run(
    env: Annotated[
        str | None,
        typer.Argument(help="A registered id, module:id or file.py:name. By default, a wildfire."),
    ] = None,
    landscape: Annotated[
        Path | None, typer.Option(help="A .lcp file, a GeoTIFF, or a folder of layers.")
    ] = None,
    weather: Annotated[Path | None, typer.Option(help="A .wxs or CSV file.")] = None,
    start: Annotated[
        str | None, typer.Option(help="When in the weather the fire starts: '2025-01-07 10:30'.")
    ] = None,
    scenario: Annotated[Path | None, typer.Option(help="A scenario's TOML file.")] = None,
    policy: Annotated[
        str | None,
        typer.Option(help="doctrine (a wildfire's default), idle, random, a .zip or file.py:name."),
    ] = None,
    seed: Annotated[int, typer.Option(help="It chooses all that is not given.")] = 0,
    out: Annotated[Path, typer.Option(help="The folder to write in.")] = Path("out"),
    minutes: Annotated[int | None, typer.Option(help="The time limit.")] = None,
    ignition: Annotated[
        list[str] | None,
        typer.Option(metavar="ROW,COL", help="Where fire starts. Repeat for more."),
    ] = None,
    crop: Annotated[
        str | None, typer.Option(metavar="ROW,COL,ROWS,COLS", help="The part of the map to use.")
    ] = None,
    coarsen: Annotated[
        int | None, typer.Option(help="Merge blocks of this many cells a side.")
    ] = None,
    fuel_models: Annotated[
        Path | None, typer.Option(help="The landscape's custom fuel models, as .fmd or CSV.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Fight one fire, and write its animation, its summary and files for a GIS."""
    from backburn.kit.contract.report import printable
    from backburn.wildfire.report.inputs import Inputs
    from backburn.wildfire.report.run import run_incident

    inputs = Inputs(
        landscape=landscape,
        crop=None if crop is None else _numbers("--crop", crop, "ROW,COL,ROWS,COLS"),
        coarsen=coarsen,
        fuel_models=fuel_models,
        weather=weather,
        start=start,
        scenario=scenario,
        ignitions=[_numbers("--ignition", text, "ROW,COL") for text in ignition or ()] or None,
        minutes=minutes,
    )
    with stdout_to_stderr(), _without_log("backburn.chosen"):  # the summary says it better
        summary = run_incident(env, inputs, policy=policy, seed=seed, out=out.expanduser())
    for note in summary["notes"]:
        console(stderr=True).print(printable(f"warning: {note}"))
    if json:
        print_json(summary)
    else:
        console().print("\n".join(map(printable, _lines(summary))))


def _numbers(option: str, text: str, form: str) -> Any:
    try:
        numbers = tuple(int(part) for part in text.split(","))
    except ValueError:
        numbers = ()
    if len(numbers) != len(form.split(",")):
        raise InputError(f"{option} {text!r}: give whole numbers as {form}")
    return numbers


@contextmanager
def _without_log(name: str) -> Iterator[None]:
    log = logging.getLogger(name)
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    finally:
        log.disabled = was_disabled


def _lines(summary: dict[str, Any]) -> list[str]:
    total = summary["return"]
    rows = {"return": "not a finite number" if total is None else f"{total:.3f}"}
    ending = f"{summary['ending']} after {summary['steps']:,} steps"
    if summary["score"] is not None:
        ending, rows = _fire_ending(summary), _fire_rows(summary, rows["return"])
    lines = [f"{summary['env']}, policy {summary['policy']}, seed {summary['seed']}: {ending}"]
    lines += [f"  {label:<11} {text}" for label, text in rows.items()]
    if summary["chosen"] and not summary["generated_land"]:
        lines.append("Not given, so chosen by the seed (places are row,column):")
        lines += [f"  {name:<11} {_choice(value)}" for name, value in summary["chosen"].items()]
    return [*lines, "Wrote", *(f"  {path}" for path in summary["files"].values())]


def _fire_ending(summary: dict[str, Any]) -> str:
    state = "contained" if summary["contained"] else "not contained"
    escape = "escaped the map, and " if summary["escaped"] else ""
    return f"{escape}{state} after {summary['minutes']:,} minutes"


def _fire_rows(summary: dict[str, Any], total: str) -> dict[str, str]:
    losses = f"a loss of ${summary['loss']:,.0f}, against ${summary['twin_loss']:,.0f} unfought"
    rows = {
        "score": f"{summary['score']:.3f} ({losses})",
        "return": total,
        "burned": f"{summary['area_burned']:,.1f} ha",
        "structures": f"{summary['structures_lost']:,} of {summary['structures']:,} lost",
        "cost": f"${summary['cost']:,.0f}",
    }
    if summary["units_overrun"]:
        rows["overrun"] = f"{summary['units_overrun']} of the units"
    return rows


def _choice(value: Any) -> str:
    if isinstance(value, list):
        return "  ".join(f"{row},{column}" for row, column in value) or "none"
    return (
        f"generated; at the report {value['temperature']:.0f} °C, "
        f"humidity {value['humidity']:.0%}, wind {3.6 * value['wind']:.0f} km/h "
        f"from {value['wind_from']:.0f}°"
    )
