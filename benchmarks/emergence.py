"""Paired runs that show what emerges from the fire's rules: `python -m benchmarks.emergence`."""

import math
from datetime import datetime
from functools import cache

import gymnasium as gym
import numpy as np

from backburn.wildfire import Landscape, Weather, free_burn, simulate
from backburn.wildfire.fleet.state import ATTACK, CUT_LINE
from backburn.wildfire.task.snapshot import snapshot

GRASS, CHAPARRAL, TIMBER, LAKE, LOW_GRASS = 1, 4, 10, 98, 102
CELL = 30.0  # m
WAIT = np.zeros(4, np.int64)


def _land(fuel: np.ndarray, elevation: np.ndarray | float = 0.0, **more: float) -> Landscape:
    return Landscape(fuel=fuel, elevation=elevation + np.zeros(fuel.shape), cell_size=CELL, **more)


def _incident(land: Landscape, weather: Weather, ignitions: list, **more: object) -> gym.Env:
    arguments = {"structures": [], "bases": [(0, 0)], "fleet": {}, "minutes": 300} | more
    env = gym.make(
        "backburn/Wildfire-v0",
        landscape=land,
        weather=weather,
        ignitions=ignitions,
        actions="grid",
        observation="features",
        **arguments,
    ).unwrapped
    env.reset(seed=0)
    return env


def slope_rates(fuel: int, degrees: float = 15.0) -> tuple[float, float]:
    """m/min uphill and downhill, in calm air."""
    rise = np.arange(61) * CELL * math.tan(math.radians(degrees))
    land = _land(np.full((61, 61), fuel), rise)
    arrival = simulate(land, Weather.steady(), [(30, 30)], 50_000, airflow=False, spotting=False)
    metres = 20 * CELL / math.cos(math.radians(degrees))
    return metres / arrival[30, 50], metres / arrival[30, 10]


def face_areas(latitude: float = 45.0) -> tuple[float, float]:
    """Hectares burned on the south and the north face of a ridge, from its crest, on a calm day."""
    ridge = -0.45 * CELL * np.abs(np.arange(81) - 40)[:, np.newaxis]
    land = _land(np.full((81, 81), GRASS), ridge, latitude=latitude)
    sky = Weather(
        minutes=[0],
        start=datetime(2025, 3, 21, 11),  # an equinox, so the hemispheres are alike
        temperature=20,
        humidity=0.5,
        wind=0,
        wind_from=0,
        rain=0,
        cloud=0,
    )
    burned = np.isfinite(simulate(land, sky, [(40, 40)], 240, airflow=False, spotting=False))
    return burned[41:].sum() * CELL**2 / 1e4, burned[:40].sum() * CELL**2 / 1e4


def _disc(row: int, column: int, radius: int) -> list[tuple[int, int]]:
    span = range(-radius, radius + 1)
    return [(row + y, column + x) for y in span for x in span if math.hypot(x, y) <= radius]


@cache
def large_fire(airflow: bool, radius: int = 15) -> tuple[float, float]:
    """The mean power in MW of a chaparral fire in its second half hour, and its hectares then."""
    land = _land(np.full((121, 121), CHAPARRAL))
    env = _incident(land, Weather.steady(), _disc(60, 60, radius), airflow=airflow)
    powers = []
    for _ in range(60):
        info = env.step(WAIT)[4]
        powers.append(env._incidents.memory.of(0)["fire"].power / 1000)
    return float(np.mean(powers[30:])), info["area_burned"]


def neighbour_runs(airflow: bool) -> tuple[float, float]:
    """Minutes for a small fire to run 150 m toward a large one 600 m off, and 150 m away."""
    land = _land(np.full((121, 161), CHAPARRAL))
    ignitions = [*_disc(60, 60, 15), (60, 95)]
    arrival = simulate(land, Weather.steady(), ignitions, 200, airflow=airflow, spotting=False)
    return arrival[60, 90], arrival[60, 100]


@cache
def head_run(
    fuel: int, wind: float, radius: int = 15, wind_from: float = 270, **physics: bool
) -> float:
    """Metres that the head runs in two hours, from a burning disc of this many cells' radius."""
    land, sky = _land(np.full((401, 401), fuel)), Weather.steady(wind=wind, wind_from=wind_from)
    fire = free_burn(land, sky, _disc(200, 200, radius), 120, spotting=False, **physics)
    rows, columns = np.isfinite(fire.arrival).nonzero()
    return CELL * (np.hypot(rows - 200, columns - 200).max() - radius)


def hectares_past_a_line(spotting: bool) -> float:
    """A dozer closes a valley in calm air. Then a gale drives the fire at its line."""
    fuel = np.full((20, 80), CHAPARRAL)
    fuel[:, 39:42] = GRASS
    gale = Weather(
        minutes=[0, 90, 100],
        start=datetime(2025, 8, 1, 12),
        temperature=32,
        humidity=0.1,
        wind=[0, 0, 12],
        wind_from=270,
        rain=0,
        cloud=0,
    )
    env = _incident(
        _land(fuel),
        gale,
        [(10, 5)],
        bases=[(0, 41)],
        fleet={"dozer": 1},
        spotting=spotting,
        airflow=False,
        wait_minutes=300,
    )
    env.step(np.array([1, CUT_LINE, 10, 40]))
    env.step(WAIT)
    scene = snapshot(env._incidents, 0)
    if not scene.line[:, 40].all():
        raise RuntimeError("the dozer did not close its line")
    return np.isfinite(scene.arrival[:, 41:]).sum() * CELL**2 / 1e4


def helicopter_cycle(lake: bool) -> float:
    """Minutes between drops on a fire 6 km from base, with or without a lake 600 m from it."""
    fuel = np.full((60, 240), GRASS)
    fuel[28:32, 178:181] = LAKE if lake else GRASS
    env = _incident(
        _land(fuel), Weather.steady(), _disc(30, 200, 8), bases=[(30, 0)], fleet={"helicopter": 1}
    )
    env.step(np.array([1, ATTACK, 30, 192]))
    drops = [minute for minute in range(90) if env.step(WAIT)[4]["events"]["drop"]]
    return float(np.diff(drops).mean())


def table() -> str:
    def both(run):
        return run(True), run(False)

    power, area = zip(*both(large_fire), strict=True)
    toward, away = zip(*both(neighbour_runs), strict=True)
    rows = [
        *(
            (f"Spread at 15° in calm air, model {fuel}, m/min", "up, downhill", slope_rates(fuel))
            for fuel in (LOW_GRASS, CHAPARRAL, TIMBER, GRASS)
        ),
        ("Burned from a ridge at 45° N, ha", "south face, north face", face_areas(45)),
        ("Burned from a ridge at 45° S, ha", "south face, north face", face_areas(-45)),
        ("Power of a large fire, MW", "airflow on, off", power),
        ("Its area after an hour, ha", "airflow on, off", area),
        ("A neighbour's 150 m toward it, min", "airflow on, off", toward),
        ("A neighbour's 150 m away from it, min", "airflow on, off", away),
        *(
            (
                f"The head's run, {name}, m",
                f"{pair}, no airflow",
                (head_run(*fire, plume=plume), head_run(*fire, airflow=False)),
            )
            for name, fire, pair, plume in (
                ("large chaparral fire, 3 m/s", (CHAPARRAL, 3), "airflow alone", False),
                ("large chaparral fire, 3 m/s", (CHAPARRAL, 3), "plume", True),
                ("large chaparral fire, 6 m/s", (CHAPARRAL, 6), "plume", True),
                ("small grass fire, 3 m/s", (LOW_GRASS, 3, 0), "plume", True),
            )
        ),
        ("Burned past a dozer line in a gale, ha", "spotting on, off", both(hectares_past_a_line)),
        ("Between a helicopter's drops, min", "lake near, none", both(helicopter_cycle)),
    ]
    lines = ["| measure | pair | first | second | ratio |", "|---|---|--:|--:|--:|"]
    for measure, pair, (first, second) in rows:
        ratio = f"{first / second:.2f}" if second else "–"
        lines.append(f"| {measure} | {pair} | {first:,.2f} | {second:,.2f} | {ratio} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table())
