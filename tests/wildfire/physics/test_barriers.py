"""Fire never leaks. The truth is a flood fill that knows nothing of rates or rays."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backburn.wildfire import Weather, simulate
from backburn.wildfire.task.task import SPREAD_MODELS
from tests.wildfire.incidents import (
    BARREN,
    GRASS,
    LAKE,
    incident,
    land_of,
    look,
    order,
    play,
    preset,
    readings,
    wait,
    within_reach,
)

SIZE, MIDDLE = 21, (10, 10)
DOWN, ACROSS = np.indices((SIZE, SIZE)) - 10
START = (DOWN == 0) & (ACROSS == 0)


@st.composite
def walled_land(draw):
    """A ring one cell thick, square or all diagonal, among scattered rocks and mixed fuels."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    distance = draw(st.sampled_from([np.add, np.maximum]))(abs(DOWN), abs(ACROSS))
    walls = distance == draw(st.integers(1, 9))
    walls |= (random.random(walls.shape) < draw(st.floats(0, 0.4))) & ~START
    fuel = random.choice(draw(st.sampled_from([[1], [4], [1, 3, 4, 9]])), walls.shape)
    fuel[walls] = draw(st.sampled_from([BARREN, LAKE]))
    return land_of(fuel, elevation=draw(st.floats(0, 20)) * (DOWN + np.sin(ACROSS))), walls


def three(low, high):
    return st.lists(st.floats(low, high), min_size=3, max_size=3)


steady_skies = st.builds(Weather.steady, wind=st.floats(0, 20), wind_from=st.floats(0, 360))
changing_skies = st.builds(
    readings, st.just([0, 25, 60]), wind=three(0, 20), wind_from=three(0, 360)
)
skies = steady_skies | changing_skies


@given(walled_land(), skies, st.booleans())
def test_a_free_burn_takes_all_that_is_within_reach_and_no_more(walled, sky, airflow):
    land, walls = walled
    arrival = simulate(land, sky, [MIDDLE], 20_000, airflow=airflow, spotting=False)
    np.testing.assert_array_equal(np.isfinite(arrival), within_reach(START, walls))


@given(walled_land(), skies, st.integers(0, 1000))
def test_the_automaton_stays_within_reach(walled, sky, seed):
    land, walls = walled
    env = incident(
        land, MIDDLE, seed, weather=sky, spread="alexandridis", bases=[MIDDLE], wait_minutes=600
    )
    wait(env)
    burned = np.isfinite(look(env).arrival)
    assert burned[MIDDLE]
    assert not (burned & ~within_reach(START, walls)).any()


def test_one_gap_in_a_diagonal_wall_lets_the_fire_through():
    fuel = np.where(abs(DOWN) + abs(ACROSS) == 6, BARREN, GRASS)
    fuel[7, 13] = GRASS
    arrival = simulate(land_of(fuel), Weather.steady(), [MIDDLE], 5000, spotting=False)
    assert np.isfinite(arrival[fuel == GRASS]).all()


@pytest.mark.parametrize("spread", SPREAD_MODELS)
def test_a_diagonal_line_that_a_dozer_builds_holds_in_a_wind(spread):
    """The fire comes down a diagonal valley, and the line crosses it from corner to corner."""
    rows, columns = np.indices((31, 31))
    valley, along = abs(rows - columns) <= 4, rows + columns
    env = incident(
        land_of(np.where(valley, 3, BARREN), cell_size=40.0),
        (4, 4),
        weather=readings([0, 80, 90], wind=[0, 0, 7], wind_from=315),
        fleet={"dozer": 1},
        bases=[(28, 20)],
        spread=spread,
    )
    order(env, "line", (24, 24))
    wait(env)
    scene = look(env)
    np.testing.assert_array_equal(scene.line, valley & (along == 48))
    assert np.isfinite(scene.arrival[along == 47]).any()
    assert np.isinf(scene.arrival[along >= 48]).all()


@pytest.mark.parametrize("spread", SPREAD_MODELS)
def test_a_front_is_cut_off_when_lines_close_the_corner_that_it_is_crossing(spread):
    env = preset("Easy", spread=spread, spotting=False, observation="features", wait_minutes=3)
    lines = 0
    for seed in range(12):
        built = 0
        for _ in play(env, "doctrine", seed):
            scene = look(env)
            if scene.line.sum() == built:
                continue
            built, burned = scene.line.sum(), np.isfinite(scene.arrival)
            barrier = scene.line | np.isin(scene.fuel, (LAKE, BARREN))
            for row, column in np.argwhere(np.isfinite(scene.due)):
                near = np.s_[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
                assert within_reach(burned[near], barrier[near])[min(row, 1), min(column, 1)]
        lines += built
    assert lines > 20
