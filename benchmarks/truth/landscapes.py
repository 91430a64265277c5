"""Free burns on real landscapes beside pyretechnics, taking away one difference at a time."""

import hashlib
import pickle
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from backburn.wildfire import Landscape, Weather
from backburn.wildfire.kernel.memory import Memory
from backburn.wildfire.land import packing
from backburn.wildfire.land.shelter import CROWN_FILL_PER_COVER
from backburn.wildfire.physics import free_burn
from benchmarks import level_set
from benchmarks.truth import fires, rating
from benchmarks.truth.patches import Pair
from benchmarks.truth.search import least_time

# Where each fire starts, as shares of the map; the wind at 10 m (m/s); where it blows from.
FIRES = (
    ((0.5, 0.5), 5.0, 250.0),
    ((0.3, 0.4), 2.0, 20.0),
    ((0.7, 0.6), 8.0, 140.0),
    ((0.4, 0.65), 5.0, 310.0),
)
HOURS = {"salmon.lcp": (16, 32, 16, 16), "bitterroot.tif": (4, 8, 4, 4), "worcester": (128,) * 4}
AIM = 0.85  # Sørensen index
_PEER_FILL_PER_COVER = 1 / 3


@dataclass(frozen=True)
class Burn:
    land: Landscape
    sky: Weather
    ignition: tuple[int, int]
    minutes: float
    peer_shelter: bool = False
    full_crown_rate: bool = False

    def without_crown_fire(self) -> "Burn":
        return replace(self, land=replace(self.land, canopy_bulk_density=None))

    def by_backburn(self) -> np.ndarray:
        return free_burn.run(self._memory())

    def by_search(self) -> np.ndarray:
        """Brute force over the kernel's own ellipses, so that only the way of spreading differs."""
        return least_time(rating.ellipses_of(self._memory()), self.ignition, self.minutes)

    def by_peer(self, cache: Path, finer: int = 1) -> np.ndarray:
        """With an odd `finer`, it runs on smaller cells, and is read at our cells' centres."""
        land = fires.subdivide(self.land, finer)
        ignition = (finer * self.ignition[0] + finer // 2, finer * self.ignition[1] + finer // 2)
        layers = level_set.layers_of(land, self.sky)
        inputs = (version("pyretechnics"), layers, land.cell_size, ignition, self.minutes)
        file = cache / f"{hashlib.sha256(pickle.dumps(inputs)).hexdigest()[:16]}.npy"
        if not file.exists():
            arrival = level_set.prepare(land, self.sky, ignition, self.minutes)()
            cache.mkdir(parents=True, exist_ok=True)
            np.save(file, arrival[finer // 2 :: finer, finer // 2 :: finer])
        return np.load(file)

    def _memory(self) -> Memory:
        land = self.land
        memory = free_burn.prepare(
            land,
            self.sky,
            [self.ignition],
            self.minutes,
            airflow=False,
            spotting=False,
            full_crown_rate=self.full_crown_rate,
        )
        if self.peer_shelter:
            assert land.canopy_cover is not None
            # Only the wind sees this cover, which may pass 1.
            denser = replace(land)
            denser.canopy_cover[:] *= _PEER_FILL_PER_COVER / CROWN_FILL_PER_COVER  # type: ignore
            ground = packing.pack_ground(denser, packing.beds_of(land)).ravel()
            memory.shared["ground"]["wind_reaching"] = ground["wind_reaching"]
        return memory


def burns(shared: Path, name: str) -> list[Burn]:
    land, found = Landscape.read(shared / "landscapes" / name), []
    for (place, wind, wind_from), hours in zip(FIRES, HOURS[name], strict=True):
        sky = Weather.steady(wind=wind, wind_from=wind_from)
        found.append(Burn(land, sky, fires.ignition_near(land, *place), 60.0 * hours))
    return found


def comparisons(burn: Burn, cache: Path) -> dict[str, Pair | None]:
    """All but the first use the peer's shelter. Finer cells are slow, so run only where needed."""
    sheltered = replace(burn, peer_shelter=True)
    surface = sheltered.without_crown_fire()
    ours, peer = sheltered.by_backburn(), burn.by_peer(cache)
    same_shelter, at_surface = Pair(ours, peer), surface.by_backburn()
    finer = Pair(ours, burn.by_peer(cache, 3)) if same_shelter.sorensen < AIM else None
    both = Pair(at_surface, surface.by_peer(cache, 3)) if finer and finer.sorensen < AIM else None
    return {
        "as they are": Pair(burn.by_backburn(), peer),
        "same shelter": same_shelter,
        "no crown fire": Pair(at_surface, surface.by_peer(cache)),
        "pyretechnics at 10 m": finer,
        "10 m, no crown fire": both,
        "brute force": Pair(ours, sheltered.by_search()),
    }
