"""`simulate`, from its arguments to its result, beside pyretechnics."""

from pathlib import Path

import numpy as np

from backburn.wildfire import Landscape, Weather, simulate
from backburn.wildfire.bench import Figure
from backburn.wildfire.bench.race import race
from backburn.wildfire.bench.scaling import grassland
from benchmarks import level_set


def measure(shared: Path, seconds: float) -> list[Figure]:
    salmon = Landscape.read(shared / "landscapes/salmon.lcp")
    return [
        _compare("uniform ground", grassland(400), (230, 80), 900, seconds / 2),
        _compare("salmon.lcp", salmon, (229, 275), 1440, seconds / 2),
    ]


def _compare(
    name: str, land: Landscape, ignition: tuple[int, int], minutes: float, seconds: float
) -> Figure:
    sky = Weather.steady(wind=5.0, wind_from=250)
    burn_peer = level_set.prepare(land, sky, ignition, minutes)

    def ours() -> int:
        return _burned(simulate(land, sky, [ignition], minutes, airflow=False, spotting=False))

    ours()
    rates = race({"ours": ours, "peer": lambda: _burned(burn_peer())}, seconds)
    return Figure(
        f"pyretechnics_{name.replace('.', ' ').split()[0]}",
        f"a free burn against pyretechnics: {name}",
        rates["ours"] / rates["peer"],
        "×",
        at_least=40.0,
        behind={"cells/s": rates["ours"], "for pyretechnics": rates["peer"]},
    )


def _burned(arrival: np.ndarray) -> int:
    return int(np.count_nonzero(np.isfinite(arrival)))
