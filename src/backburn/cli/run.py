"""`backburn run`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from backburn.cli import incident_options as options
from backburn.cli.options import Arguments
from backburn.cli.output import (
    JsonFlag,
    as_bad_input,
    mention_v1,
    print_json,
    say,
    stdout_to_stderr,
)


def run(
    env: Annotated[
        str | None,
        typer.Argument(help="A registered id, module:id or file.py:name. By default, a wildfire."),
    ] = None,
    landscape: options.Landscape = None,
    weather: options.Weather = None,
    start: options.Start = None,
    scenario: options.Scenario = None,
    policy: Annotated[
        str | None,
        typer.Option(
            help="doctrine (a wildfire's default), planner, oracle, learned, blind, idle, random, "
            "a saved .npz or .zip, or file.py:name."
        ),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(help="It chooses all that is not given. 0, or an episode's seed from eval."),
    ] = None,
    transcript: Annotated[
        Path | None, typer.Option(help="Replay a language model's episode that eval saved.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The folder to write in.")] = Path("out"),
    minutes: options.Minutes = None,
    ignition: options.Ignition = None,
    crop: options.Crop = None,
    coarsen: options.Coarsen = None,
    fuel_models: options.FuelModels = None,
    fuel_map: options.FuelMap = None,
    roads: options.Roads = None,
    barriers: options.Barriers = None,
    water: options.Water = None,
    structures: options.Structures = None,
    moisture: options.Moisture = None,
    live_moisture: options.LiveMoisture = None,
    foliar_moisture: options.FoliarMoisture = None,
    units: options.Units = None,
    wind_grids: options.WindGrids = None,
    first_band: options.FirstBand = None,
    arg: Arguments = None,
    json: JsonFlag = False,
) -> None:
    """Fight one fire, and write its replay page, animation, summary and files for a GIS."""
    inputs = options.inputs_of(locals())
    from backburn.wildfire.report.run import run_incident

    options.check_seed(seed)
    quiet = options.without_log("backburn.chosen")  # the summary says it better
    with stdout_to_stderr(), quiet, as_bad_input():
        summary = run_incident(
            env, inputs, policy=policy, seed=seed, transcript=transcript, out=out.expanduser()
        )
    for note in summary["notes"]:
        say([f"warning: {note}"], stderr=True)
    if env is None and transcript is None and not json:
        mention_v1(summary["env"])
    if json:
        print_json(summary)
    else:
        say(_lines(summary))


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
