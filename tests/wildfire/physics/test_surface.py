import csv

import numpy as np
import pytest

from backburn.kit.errors import InputError
from backburn.wildfire import Weather, simulate, surface_fire
from backburn.wildfire.land.fuels import standard_models
from tests.wildfire.incidents import field

DRY = (0.04, 0.05, 0.06, 0.5, 0.8)
CHAINS_PER_HOUR = 20.1168 / 60


def test_every_reference_row_is_matched_to_a_thousandth(shared):
    with open(shared / "fire" / "rothermel_reference.csv") as file:
        rows = np.array(list(csv.reader(file))[1:], float)
    assert len(rows) > 500
    fires = [surface_fire(int(row[0]), row[1:6], row[6], row[7]) for row in rows.tolist()]
    found = [(f.spread_rate, f.intensity, f.flame_length, f.length_to_breadth) for f in fires]
    np.testing.assert_allclose(found, rows[:, 8:], rtol=1e-3, atol=1e-9)


@pytest.mark.parametrize(
    ("model", "chains_per_hour", "flame_feet"), [(1, 78, 4), (3, 104, 12), (4, 75, 19), (6, 32, 6)]
)
def test_the_rates_and_flames_are_those_that_anderson_published(model, chains_per_hour, flame_feet):
    """Anderson (1982): a wind of 5 mph, dead fuel at 8% and live fuel at 100%."""
    fire = surface_fire(model, (0.08, 0.08, 0.08, 1.0, 1.0), midflame_wind=5 * 0.44704)
    assert fire.spread_rate == pytest.approx(chains_per_hour * CHAINS_PER_HOUR, rel=0.1)
    assert fire.flame_length == pytest.approx(flame_feet * 0.3048, rel=0.12)


def test_moisture_damps_unevenly_and_stops_the_fire_at_extinction():
    moistures = (0.02, 0.05, 0.08, 0.11, 0.12)  # short grass goes out at 12%
    rates = [surface_fire(1, (m, m, m, 0.6, 0.9), 2.0).spread_rate for m in moistures]
    falls = -np.diff(rates[:4])
    assert falls[2] > 2 * falls[1] > 0
    assert rates[4] == pytest.approx(0, abs=1e-9)


def test_a_fuel_is_named_by_number_or_code_and_some_do_not_burn():
    assert surface_fire("GR2") == surface_fire(102)
    assert surface_fire(98, midflame_wind=5).spread_rate == 0


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"fuel_model": 77}, "77"),
        ({"fuel_model": 1, "midflame_wind": -1}, "midflame_wind"),
        ({"fuel_model": 1, "slope": float("nan")}, "slope"),
        ({"fuel_model": 1, "moisture": (6, 7, 8, 60, 90)}, "fraction"),
    ],
)
def test_bad_input_is_named(arguments, named):
    with pytest.raises(InputError, match=named):
        surface_fire(**arguments)


@pytest.mark.slow
@pytest.mark.parametrize(("wind", "slope"), [(0, 0), (0.3, 0), (0, 0.5), (2.2, 0.3), (9, 0.8)])
def test_the_kernel_spreads_every_fuel_at_the_rate_of_surface_fire(wind, slope):
    sky = Weather.steady(midflame_wind=wind, wind_from=270, moisture=DRY)
    for model in standard_models():
        land = field(model, (3, 12), cell_size=10.0, elevation=np.arange(12) * 10.0 * slope)
        arrival = simulate(land, sky, [(1, 1)], 50_000, airflow=False, spotting=False)
        rate = 80.0 * np.hypot(1, slope) / arrival[1, 9]
        assert rate == pytest.approx(surface_fire(model, DRY, wind, slope).spread_rate, rel=2e-3)
