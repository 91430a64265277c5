"""`backburn burn`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from backburn.cli import incident_options as options
from backburn.cli.options import Ray
from backburn.cli.output import JsonFlag, print_json, say, stdout_to_stderr, warn


def burn(
    landscape: options.Landscape = None,
    weather: options.Weather = None,
    start: options.Start = None,
    scenario: options.Scenario = None,
    ignition: options.Ignition = None,
    minutes: Annotated[int | None, typer.Option(help="How long a fire burns.")] = None,
    out: Annotated[Path, typer.Option(help="The folder to write in.")] = Path("out"),
    runs: Annotated[
        int | None, typer.Option(help="Burn this many fires, for burn probability.")
    ] = None,
    starts_in: Annotated[
        Path | None,
        typer.Option(help="A vector file of where those may start. By default, anywhere."),
    ] = None,
    observed: Annotated[
        Path | None, typer.Option(help="Timed perimeters to score the burn against.")
    ] = None,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Fit to the earlier ones, and score on the later.")
    ] = False,
    without: Annotated[
        list[str] | None,
        typer.Option(help="A mechanism to leave off, such as spotting. Repeat for more."),
    ] = None,
    seed: Annotated[int, typer.Option(help="It chooses the embers, and all that runs draw.")] = 0,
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
    workers: Annotated[
        int | None, typer.Option(help="How many burn at once. By default every core.")
    ] = None,
    ray: Ray = None,
    json: JsonFlag = False,
) -> None:
    """Burn a fire that nobody fights, and write its rasters, perimeters and map."""
    inputs = options.inputs_of(locals())
    from backburn.kit.core.progress import Bar
    from backburn.wildfire.study.command import Options, study

    asked = Options(
        out=out.expanduser(),
        seed=seed,
        without=tuple(name.replace("-", "_") for name in without or ()),
        runs=runs,
        starts_in=starts_in,
        has_start=start is not None or weather is None,
        workers=workers,
        ray=ray,
        observed=observed,
        calibrate=calibrate,
    )
    with stdout_to_stderr(), Bar() as bar:
        summary = study(inputs.as_scenario, asked, bar.show)
    warn(summary)
    if json:
        print_json(summary)
    else:
        lines = _of_runs(summary) if runs else _of_one(summary)
        say([*lines, "Wrote", *(f"  {path}" for path in summary["files"].values())])


def _of_runs(summary: dict[str, Any]) -> list[str]:
    lines = [
        f"{summary['runs']:,} fires of {summary['minutes']:,} minutes burn "
        f"{summary['mean_hectares']:,.1f} ha each, on average. "
        f"The greatest burn probability is {summary['greatest_probability']:.2%}."
    ]
    if summary["structures"]:
        lines.append(
            f"Each reaches {summary['mean_structures_reached']:,.2f} "
            f"of {summary['structures']:,} structures."
        )
    return lines


def _of_one(summary: dict[str, Any]) -> list[str]:
    lines = [
        f"In {summary['minutes']:,.0f} minutes the fire covers {summary['hectares']:,.1f} ha, "
        f"{summary['crowned_hectares']:,.1f} of them in the crowns. "
        f"Its longest flame is {summary['longest_flame']:.1f} m."
    ]
    if "intervals" in summary:
        lines += _scores(summary)
    return lines


def _scores(summary: dict[str, Any]) -> list[str]:
    tuned = summary.get("calibrated")
    lines = [
        f"{'':<20}{'growth (ha)':>19}   Sørensen index",
        f"{'interval':<20}{'seen':>9}{'ours':>10}   whole  standing still  new growth"
        + "  calibrated" * bool(tuned),
    ]
    for row in summary["intervals"]:
        lines.append(
            f"{row['span']:<20}{row['observed_hectares']:>9,.0f}{row['simulated_hectares']:>10,.0f}"
            f"{row['whole']:>8.2f}{row['standing_still']:>16.2f}{row['new_growth']:>12.2f}"
            + (f"{row['calibrated']['new_growth']:>12.2f}" if "calibrated" in row else "")
        )
    lines.append(
        f"New growth scores {summary['new_growth']:.2f} on average, and a standing fire 0."
    )
    if tuned:
        factors = tuned["factors"]
        lines += [
            f"After the first interval: {tuned['untuned_new_growth']:.2f} untuned, and "
            f"{tuned['new_growth']:.2f} with each fitted to those before it.",
            f"Fitted to all: surface spread × {factors['surface_spread']:.2f}, wind speed × "
            f"{factors['wind_speed']:.2f}, wind turned {factors['wind_turn']:+.0f}°.",
        ]
    return lines
