import pickle
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest

from backburn.wildfire.land.scenario import STANDARD_CLASSES
from backburn.wildfire.task.snapshot import StructureView, UnitView
from backburn.wildfire.view import colours
from backburn.wildfire.view.framing import framed
from backburn.wildfire.view.render import MOST_ACROSS, picture
from tests.wildfire.view.scenes import (
    GRASS,
    LAKE,
    MAP,
    TIMBER,
    is_flame,
    meadow,
    patch,
    scene_of,
    wait,
)


@pytest.fixture(scope="module")
def scene():
    return scene_of(wait(meadow(), 40))


@pytest.mark.parametrize("preset", ["Easy", "Hard", "Large"])
def test_frames_have_one_shape_and_drawing_changes_nothing(preset):
    env = gym.make(f"backburn/Wildfire-{preset}-v0", render_mode="rgb_array")
    observation, info = env.reset(seed=3)
    policy, frames = env.unwrapped.make_policy("doctrine"), [env.render()]
    for _ in range(12):
        observation, _, terminated, _, info = env.step(policy(observation, info))
        if terminated:
            break
    before = pickle.dumps(env.unwrapped._incidents.memory)
    frames += [env.render(), env.render()]
    assert pickle.dumps(env.unwrapped._incidents.memory) == before
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {((640, 896, 3), "uint8")}
    assert np.array_equal(frames[1], frames[2]) and not np.shares_memory(frames[1], frames[2])
    assert not np.array_equal(frames[0], frames[1])


@pytest.mark.parametrize("shape", [(3, 3), (3, 500), (300, 4)])
def test_a_map_of_any_shape_shows_its_fire(shape):
    env = wait(meadow(*shape, ignitions=[(shape[0] // 2, shape[1] // 2)]), 1)
    frame = env.render()
    assert frame.shape == (640, 896, 3)
    assert is_flame(frame[:, :MAP]).any()


def test_new_land_is_not_served_from_the_last_episode():
    env = gym.make("backburn/Wildfire-Easy-v0", render_mode="rgb_array")
    frames = []
    for seed in (1, 2, 1):
        env.reset(seed=seed)
        frames.append(env.render()[:, :MAP])
    assert np.array_equal(frames[0], frames[2])
    assert (frames[0] != frames[1]).any(axis=2).mean() > 0.8


def test_the_scar_covers_the_centres_of_burned_cells_and_no_others(scene):
    burned = np.random.default_rng(0).random((20, 20)) < 0.4
    nothing = np.zeros((20, 20))
    cold = replace(
        scene,
        arrival=np.where(burned, 1.0, np.inf),
        due=nothing + np.inf,
        burning=nothing > 0,
        front_flame=nothing,
        bases=(),
    )
    frame = picture(cold)
    dark = [[patch(frame, (row, column)).mean() < 70 for column in range(20)] for row in range(19)]
    assert np.array_equal(dark, burned[:19])  # the scale lies over the last row


def test_fire_runs_downwind_with_its_brightest_flames_at_the_head():
    frame = wait(meadow(), 40).render()[:, :MAP]
    rows, columns = np.nonzero(is_flame(frame))
    ignition_y, ignition_x = 10.5 * 32, 5.5 * 32
    assert abs(rows.mean() - ignition_y) < 16
    assert columns.max() - ignition_x > 3 * (ignition_x - columns.min()) > 0
    yellowness = frame[rows, columns, 1]
    head, heel = columns > columns.max() - 25, columns < columns.min() + 25
    assert np.percentile(yellowness[head], 90) > np.percentile(yellowness[heel], 90) + 15


def test_a_fire_that_is_out_has_no_flames():
    fuel = np.full((20, 20), LAKE)
    fuel[8:13, 4:7] = GRASS
    env = meadow(fuel=fuel, bases=[(8, 4)])
    assert is_flame(wait(env, 3).render()[:, :MAP]).any()
    scene = scene_of(env)
    out = replace(scene, burning=scene.burning & False, front_flame=0 * scene.front_flame)
    assert not is_flame(picture(out)[:, :MAP]).any()


def test_lakes_timber_and_roads_are_where_the_landscape_has_them():
    fuel, roads = np.full((20, 20), GRASS), np.zeros((20, 20), bool)
    fuel[1:5, 14:19], fuel[14:19, 12:19], roads[6] = LAKE, TIMBER, True
    frame = meadow(fuel=fuel, roads=roads).render()
    lake, timber, grass = (
        patch(frame, cell, reach=9).mean(axis=0) for cell in [(3, 16), (16, 15), (16, 3)]
    )
    assert lake.argmax() == 2 and timber.argmax() == 1 and grass.argmax() == 0
    assert patch(frame, (6, 12), reach=0).min() > 200 > patch(frame, (7, 12), reach=0).min()


def test_slopes_that_face_the_north_west_are_lit():
    rows, columns = np.indices((20, 20))
    hill = 200 - 8 * np.hypot(rows - 9.5, columns - 9.5)
    frame = meadow(elevation=hill).render()
    assert patch(frame, (5, 5), reach=9).mean() > patch(frame, (14, 14), reach=9).mean() + 30


@pytest.mark.parametrize(
    ("layer", "value", "colour"),
    [
        ("line", True, colours.LINE),
        ("wet_minutes", 40, colours.WATER),
        ("retardant_minutes", 250, colours.RETARDANT),
    ],
)
def test_work_on_a_diagonal_is_drawn_unbroken(scene, layer, value, colour):
    cells = getattr(scene, layer).copy()
    cells[[1, 2, 3], [14, 15, 16]] = value
    plain, worked = picture(scene), picture(replace(scene, **{layer: cells}))
    for place in [(1, 14), (1.5, 14.5), (2, 15), (2.5, 15.5)]:
        before, after = (np.abs(patch(f, place, reach=0) - colour).sum() for f in (plain, worked))
        assert after < before / 2
    assert np.array_equal(patch(plain, (3, 14)), patch(worked, (3, 14)))


def test_every_unit_and_every_state_of_a_structure_has_its_own_symbol(scene):
    cell = (3, 15)
    units = [UnitView(kind, "operate", "attack", cell, cell, 0) for kind in STANDARD_CLASSES]
    units.append(replace(units[0], phase="lost"))
    scenes = [scene, *(replace(scene, units=(unit,)) for unit in units)]
    scenes += [
        replace(scene, structures=(StructureView(cell, 1, state),))
        for state in ("intact", "alight", "lost")
    ]
    assert len({patch(picture(each), cell, reach=8).tobytes() for each in scenes}) == len(scenes)


@pytest.mark.parametrize(("wind_from", "axis", "tip"), [(0, 0, 1), (90, 1, -1), (270, 1, 1)])
def test_the_arrow_flies_with_the_wind(scene, wind_from, axis, tip):
    dial = picture(replace(scene, wind_from=wind_from))[102:142, MAP + 22 : MAP + 62]
    along = tip * np.nonzero(dial.min(axis=2) > 200)[axis]
    assert along.max() - along.mean() > along.mean() - along.min()  # its point is the thin end


@pytest.mark.slow
def test_record_video_writes_every_frame(tmp_path):
    clips = pytest.importorskip("moviepy")
    env = gym.make("backburn/Wildfire-Easy-v0", render_mode="rgb_array", minutes=4)
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "videos"), episode_trigger=lambda _: True)
    env.reset(seed=0)
    wait(env, 4).close()
    (video,) = (tmp_path / "videos").glob("*.mp4")
    with clips.VideoFileClip(video) as clip:
        assert tuple(clip.size) == (896, 640)
        assert round(clip.duration * clip.fps) == 5


def test_v1_shows_the_night_and_the_path_of_deadly_fire():
    env = gym.make("backburn/Wildfire-Large-v1", task={"report_hour": 14}).unwrapped
    env.reset(seed=4)
    scene = framed(env._incidents, 0, MOST_ACROSS)
    by_day = picture(scene).astype(int)
    unmarked = picture(replace(scene, danger=None))
    marked = (by_day != unmarked).any(axis=2)[:570]
    assert marked.sum() > 500 and (by_day - unmarked)[:570][marked][:, 1].mean() < 0  # less green
    by_night = picture(replace(scene, night=1.0))
    assert by_night[:, :640].mean() < 0.6 * by_day[:, :640].mean()
