from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

from backburn.wildfire.physics.moisture import dead_moisture
from backburn.wildfire.task.snapshot import fine_moisture
from backburn.wildfire.view.overlays import overlay
from tests.wildfire.view.scenes import GRASS, LAKE, TIMBER, meadow, scene_of


def labels(name, env, cells):
    drawn = overlay(name, env.unwrapped._incidents, 0, scene_of(env))
    legend = {tuple(colour): label for colour, label in drawn.legend}
    return [legend[tuple(drawn.cells[cell])] for cell in cells]


def test_each_fuel_has_the_colour_that_the_legend_gives_it():
    fuel = np.full((20, 20), GRASS)
    fuel[1, 1], fuel[2, 2], fuel[3, 3] = TIMBER, LAKE, 104
    found = labels("fuel", meadow(fuel=fuel), [(n, n) for n in range(1, 5)])
    assert found == ["timber, TU5", "lake", "grass, GR4", "grass, GR2"]


@pytest.mark.parametrize(
    ("rise", "label"), [(0.05, "under 10%"), (0.4, "no engines"), (0.6, "no dozers")]
)
def test_a_plane_has_its_slope(rise, label):
    env = meadow(elevation=np.tile(30 * rise * np.arange(20), (20, 1)))
    assert label in labels("slope", env, [(9, 9)])[0]


def test_moisture_is_the_kernels_and_lies_in_its_band():
    env = gym.make("backburn/Wildfire-Easy-v0")
    env.reset(seed=1)
    incidents, scene = env.unwrapped._incidents, scene_of(env)
    world = SimpleNamespace(**incidents.memory.of(0))
    cells = np.arange(17 * 17).reshape(17, 17)[1:-1, 1:-1]
    truth = np.array([[dead_moisture(world, cell)[0] for cell in row] for row in cells])
    assert np.ptp(truth) > 0.005
    assert fine_moisture(incidents, 0, scene) == pytest.approx(truth, abs=1e-7)

    cells = list(map(tuple, np.argwhere(scene.fuel > 100)))
    for cell, label in zip(cells, labels("moisture", env, cells), strict=True):
        low, high = map(float, label.rstrip("%").split(" to "))
        assert low <= 100 * truth[cell] < high
