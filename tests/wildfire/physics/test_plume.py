import numpy as np
import pytest

from backburn.wildfire import Weather, free_burn, simulate
from backburn.wildfire.physics import airflow
from backburn.wildfire.physics.free_burn import prepare, run
from benchmarks.emergence import CHAPARRAL, LOW_GRASS, TIMBER, head_run
from tests.wildfire.incidents import field, hidden, incident, watch

SHRUB, HEAVY_SLASH = 145, 13
BLOCK = [(row, column) for row in range(50, 70) for column in range(10, 30)]


@pytest.mark.slow
@pytest.mark.parametrize("wind_from", [270, 0, 135, 200])
@pytest.mark.parametrize("wind", [3, 6])
@pytest.mark.parametrize("fuel", [CHAPARRAL, SHRUB])
def test_a_large_brush_fire_runs_further_for_its_plume(fuel, wind, wind_from):
    fire = (fuel, wind, 15, wind_from)
    assert head_run(*fire) >= 1.05 * head_run(*fire, airflow=False)


@pytest.mark.parametrize("fuel", [LOW_GRASS, TIMBER])
def test_a_feeble_fire_is_unchanged(fuel):
    land, sky = field(fuel, (61, 121), cell_size=10.0), Weather.steady(wind=3, wind_from=270)
    drawn, still = (
        free_burn(land, sky, [(30, 10)], 120, airflow=on, spotting=False).arrival
        for on in (True, False)
    )
    both = np.isfinite(drawn) & np.isfinite(still)
    assert both.sum() > 20 and drawn[both] == pytest.approx(still[both], rel=0.02)


@pytest.mark.parametrize("wind", [0, 4, 30])
@pytest.mark.parametrize("cell_size", [50.0, 120.0, 1000.0])
def test_the_loop_is_bounded_when_the_whole_map_burns_at_once(cell_size, wind):
    everywhere = np.argwhere(np.ones((40, 40)))[::3]
    land, sky = field(HEAVY_SLASH, (40, 40), cell_size=cell_size), Weather.steady(wind=wind)
    more = {"airflow": True, "task": {"plume": True}, "wait_minutes": 10}
    env, strongest = incident(land, None, ignitions=everywhere, weather=sky, **more), 0.0
    for _ in watch(env, 30):
        nodes = hidden(env)["nodes"]
        assert np.isfinite(nodes["warmth"]).all() and nodes["warmth"].min() >= 0
        strongest = max(strongest, np.hypot(nodes["draft_x"], nodes["draft_y"]).max())
    assert 0 < strongest <= airflow.MAX_DRAFT * 1.0001


@pytest.mark.parametrize(("wind_from", "toward"), [(270, (0, 1)), (180, (-1, 0)), (45, (1, -1))])
def test_the_warmth_is_centred_where_the_wind_takes_it(wind_from, toward):
    """Fed evenly for t minutes, the mean age of the warmth is τ - t / (e^(t/τ) - 1)."""
    wind, minutes, lifetime = 1.5, 10.0, airflow.WARMTH_LIFETIME
    fuel = field(HEAVY_SLASH, (41, 41), cell_size=450.0)  # one cell burns, on a node
    sky = Weather.steady(wind=wind, wind_from=wind_from)
    memory = prepare(fuel, sky, [(20, 20)], minutes, airflow=True, plume=True, spotting=False)
    run(memory)
    options = memory.shared["options"][0]
    warmth = memory.own["nodes"][0]["warmth"].reshape(options.node_rows, -1)
    places = 450.0 * (np.indices(warmth.shape) - options.node_margin - 20)
    centre = (places * warmth).sum(axis=(1, 2)) / warmth.sum()
    age = airflow.RISE_MINUTES + lifetime - minutes / np.expm1(minutes / lifetime)
    expected = 60 * wind * age * np.divide(toward, np.hypot(*toward))
    assert centre == pytest.approx(expected, rel=0.02, abs=1)


def burned(columns=300, tick=10.0):
    land = field(CHAPARRAL, (120, columns), cell_size=30.0)
    sky = Weather.steady(wind=4, wind_from=270)
    memory = prepare(land, sky, BLOCK, 100, airflow=True, plume=True, spotting=False)
    memory.shared["options"][0].refresh_minutes = tick
    return run(memory)


def test_neither_the_tick_nor_a_near_edge_of_the_map_matters():
    usual = burned()
    assert np.isfinite(burned(tick=5.0)).sum() == pytest.approx(np.isfinite(usual).sum(), rel=0.03)
    head = np.isfinite(usual).nonzero()[1].max()
    np.testing.assert_allclose(burned(columns=head + 3), usual[:, : head + 3], rtol=1e-3)


def test_with_no_plume_it_is_simulate():
    fire = (field(CHAPARRAL, (120, 200)), Weather.steady(wind=5, wind_from=270), BLOCK, 60)
    np.testing.assert_array_equal(free_burn(*fire, plume=False).arrival, simulate(*fire))
    assert not np.array_equal(free_burn(*fire).arrival, simulate(*fire))


def test_wind_given_at_the_flames_carries_the_plume_as_the_open_wind_does():
    land = field(CHAPARRAL, (120, 300), cell_size=30.0)
    adjustment = 1.83 / np.log((20 + 0.36 * 6) / (0.13 * 6)) / 1.15  # Albini's, for a 6 ft bed
    high, low = (
        np.isfinite(free_burn(land, sky, BLOCK, 100, spotting=False).arrival).sum()
        for sky in (
            Weather.steady(wind=4, wind_from=270),
            Weather.steady(midflame_wind=4 * adjustment, wind_from=270),
        )
    )
    assert low == pytest.approx(high, rel=0.02)
