"""`backburn play`."""

from contextlib import closing
from typing import Annotated

import typer

from backburn.cli import incident_options as options
from backburn.cli.options import Arguments
from backburn.cli.output import JsonFlag, console, mention_v1, print_json, stdout_to_stderr
from backburn.kit.errors import InputError


def play(
    env: Annotated[
        str | None, typer.Argument(help="A wildfire's id. By default, backburn/Wildfire-Hard-v0.")
    ] = None,
    seed: Annotated[int, typer.Option(help="It chooses the first fire.")] = 0,
    landscape: options.Landscape = None,
    weather: options.Weather = None,
    start: options.Start = None,
    scenario: options.Scenario = None,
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
    """Take command of a fire yourself, in a window, and try to beat doctrine."""
    inputs = options.inputs_of(locals())
    from backburn.wildfire.play.session import Session, open_window
    from backburn.wildfire.report.environment import default_name, make_env, wildfire_in

    options.check_seed(seed)
    with stdout_to_stderr():
        arguments = inputs.read()
        arguments.pop("render_mode", None)
        name = env or default_name(arguments)
        with closing(make_env(name, arguments, inputs)) as made:
            if (wildfire := wildfire_in(made)) is None:
                raise InputError(f"{name}: only a wildfire can be played; try `backburn run`")
            session = Session(wildfire, seed, open_window())
            if env is None and not json:
                mention_v1(name)
            session.run()
    if json:
        print_json({"env": name, "games": session.scores})
        return
    for game in session.scores:
        scores = f"you scored {game['score']:.3f}, and doctrine {game['doctrine_score']:.3f}"
        console().print(f"seed {game['seed']}: {scores}")
