import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from backburn.wildfire.physics.state import LINE
from backburn.wildfire.view.framing import framed
from tests.wildfire.view.scenes import MAP, is_flame, meadow, wait

CELLS = st.tuples(st.integers(1, 118), st.integers(1, 88))


def test_a_small_fire_on_a_large_map_is_seen_close_up_with_its_neighbours():
    near, far = (410, 290), (20, 20)
    env = wait(meadow(600, 600, ignitions=[(400, 280)], structures=[near, far]), 20)
    scene = framed(env.unwrapped._incidents, 0, 256)
    assert scene.fuel.shape == (40, 40)
    assert scene.position(near) and not scene.position(far)
    assert is_flame(env.render()[:, :MAP]).sum() > 300


@given(st.lists(CELLS, min_size=1, max_size=3, unique=True), st.sampled_from([12, 40, 256]))
def test_no_fire_is_lost_however_far_off_the_view(ignitions, most_across):
    env = meadow(120, 90, ignitions=ignitions)
    scene = framed(env.unwrapped._incidents, 0, most_across)
    assert max(scene.burning.shape) <= most_across
    expected = {tuple(map(int, scene.position(cell))) for cell in ignitions}
    assert set(map(tuple, np.argwhere(scene.burning).tolist())) == expected


def test_a_thin_line_survives_in_blocks():
    incidents = meadow(100, 100, ignitions=[(2, 2), (97, 97)]).unwrapped._incidents
    incidents.memory.own["cells"][0].reshape(102, 102)["state"][1 + 57, 1:-1] = LINE
    scene = framed(incidents, 0, 10)
    assert scene.line[5].all() and scene.line.sum() == 10
