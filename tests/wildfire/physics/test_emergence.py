import pytest

from benchmarks import emergence


@pytest.mark.parametrize("fuel", [emergence.LOW_GRASS, emergence.CHAPARRAL, emergence.TIMBER])
def test_fire_runs_uphill_two_to_three_times_as_fast_as_downhill(fuel):
    uphill, downhill = emergence.slope_rates(fuel)
    assert 2 < uphill / downhill < 3


def test_the_sunny_face_burns_first_in_each_hemisphere():
    south, north = emergence.face_areas(latitude=45)
    assert south > 1.1 * north
    assert emergence.face_areas(latitude=-45) == pytest.approx((north, south), rel=0.03)


def test_airflow_makes_a_large_fire_burn_harder_but_not_a_small_one():
    def gain(radius):
        return emergence.large_fire(True, radius)[0] / emergence.large_fire(False, radius)[0]

    assert gain(radius=20) > 1.1
    assert gain(radius=3) == pytest.approx(1, abs=0.05)


def test_a_large_fire_draws_its_neighbour_in():
    toward, away = emergence.neighbour_runs(airflow=False)
    assert toward == pytest.approx(away, rel=0.01)
    drawn, held_back = emergence.neighbour_runs(airflow=True)
    assert drawn < 0.8 * toward
    assert drawn < 0.8 * held_back


def test_only_embers_cross_a_line():
    assert emergence.hectares_past_a_line(spotting=False) == 0
    assert emergence.hectares_past_a_line(spotting=True) > 1


def test_a_lake_near_the_fire_shortens_the_helicopter_cycle():
    assert emergence.helicopter_cycle(lake=True) < 0.6 * emergence.helicopter_cycle(lake=False)
