"""How time and memory grow with the fire, the map, the town and the batch."""

import gc
import math
import tracemalloc
from collections.abc import Callable

import gymnasium as gym
import numpy as np

from backburn.wildfire import Landscape, Weather, simulate
from backburn.wildfire.bench.figures import Figure
from backburn.wildfire.bench.loops import HARD, batch_loop
from backburn.wildfire.bench.race import Loop, race


def grassland(side: int) -> Landscape:
    shape = (side, side)
    return Landscape(fuel=np.full(shape, 102), elevation=np.zeros(shape), cell_size=30.0)


def larger_fire(seconds: float) -> list[Figure]:
    """The map grows with the fire, so that no fixed cost hides how the fire's own cost grows."""
    figures = []
    for name, words, airflow in (("", "", False), ("_airflow", ", with airflow", True)):
        small, large = _free_burn(1.0, airflow), _free_burn(math.sqrt(10.0), airflow)
        cells = {"cells": large(), "in the small fire": small()}
        rates = race({"small": small, "large": large}, seconds / 2)
        measure = f"a free burn of ten times the area{words}: time"
        behind = {"cells/s": rates["large"], "in the small fire": rates["small"]}
        ratio = 10.0 * rates["small"] / rates["large"]
        figures.append(Figure(f"area_time{name}", measure, ratio, "×", None, 13.0, behind))
    each = _allocated(large)[1] / cells["cells"], _allocated(small)[1] / cells["in the small fire"]
    measure = "a free burn of ten times the area: memory"
    figures.append(Figure("area_memory", measure, 10.0 * each[0] / each[1], "×", None, 13.0, cells))
    return figures


def larger_map(seconds: float) -> list[Figure]:
    """In a batch, since in one environment Python's own time would hide the kernel's."""
    rates = race({"small": _small_fire(64), "large": _small_fire(640)}, seconds)
    measure = "the same small fire on 100 times the cells: time a step"
    behind = {"µs on 640²": 1e6 / rates["large"], "on 64²": 1e6 / rates["small"]}
    return [Figure("map_time", measure, rates["small"] / rates["large"], "×", None, 2.0, behind)]


def larger_town(seconds: float) -> list[Figure]:
    rates = race({"small": _town(3_000), "large": _town(30_000)}, seconds)
    measure = "ten times the structures on the same map: time a step"
    behind = {"µs with 30,000": 1e6 / rates["large"], "with 3,000": 1e6 / rates["small"]}
    return [Figure("town_time", measure, rates["small"] / rates["large"], "×", None, 10.0, behind)]


def memory_in_batch() -> list[Figure]:
    bare, with_map = _kib_an_environment("features"), _kib_an_environment("map")
    measure = "memory of one Hard environment in a batch, without its map observation"
    behind = {"KiB more with it and Gymnasium's bounds for it": with_map - bare}
    return [Figure("memory", measure, bare, "KiB", at_most=64.0, behind=behind)]


def _kib_an_environment(observation: str) -> float:
    """What one more environment allocates, whether it touches it or not."""

    def stepped(count: int) -> gym.vector.VectorEnv:
        envs = gym.make_vec(HARD, num_envs=count, observation=observation)
        batch_loop(envs)
        return envs

    stepped(1)  # loads the kernel
    few, many = _allocated(lambda: stepped(4))[0], _allocated(lambda: stepped(36))[0]
    return (many - few) / 32 / 1024


def _free_burn(scale: float, airflow: bool) -> Loop:
    side = round(260 * scale)
    land, sky = grassland(side), Weather.steady(wind=5.0, wind_from=250)
    ignition = (round(0.58 * side), round(0.2 * side))

    def loop() -> int:
        arrival = simulate(land, sky, [ignition], 600 * scale, airflow=airflow, spotting=False)
        return int(np.count_nonzero(np.isfinite(arrival)))

    return loop


def _small_fire(side: int) -> Loop:
    middle = side // 2
    envs = gym.make_vec(
        "backburn/Wildfire-v0",
        num_envs=16,
        observation="features",
        landscape=grassland(side),
        weather=Weather.steady(wind=4.0, wind_from=250),
        ignitions=[(middle, middle - 15)],
        bases=[(middle + 20, middle - 20)],
        structures=[(middle - 8, middle + 15)],
        minutes=120,
    )
    return batch_loop(envs)


def _town(structures: int, side: int = 200) -> Loop:
    cells = np.random.default_rng(0).choice(side * side, structures, replace=False)
    envs = gym.make_vec(
        "backburn/Wildfire-v0",
        num_envs=16,
        observation="features",
        landscape=grassland(side),
        weather=Weather.steady(wind=5.0, wind_from=270),
        ignitions=[(side // 2, side // 4)],
        bases=[(side - 20, 20)],
        structures=np.transpose(np.divmod(cells, side)),
        minutes=240,
    )
    return batch_loop(envs)


def _allocated(make: Callable[[], object]) -> tuple[int, int]:
    """The bytes that a result keeps, and the most at any time. The kernel itself allocates none."""
    gc.collect()
    tracemalloc.start()
    try:
        _kept = make()
        gc.collect()
        return tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
