import numpy as np
import pytest

from backburn.wildfire import Weather
from backburn.wildfire.land.scenario import STANDARD_CLASSES
from tests.wildfire.incidents import (
    BARREN,
    GRASS,
    LAKE,
    field,
    incident,
    land_of,
    look,
    order,
    play,
    preset,
    wait,
)

PHASES = ("ready", "prepare", "travel", "operate", "return")
REPAINT_MINUTES = 10  # by which what only fades may lag


def named(env, features):
    return dict(zip(env.feature_names, features.tolist(), strict=True))


def cell_of(seen, part):
    """On a map that fits the view."""
    return round((seen[f"{part}_y"] + 1) * 18), round((seen[f"{part}_x"] + 1) * 18)


def as_pixels(layer, seen):
    """Whether any cell of each pixel is set, in the view that the features state."""
    zoom = round(2 ** (3 * seen["view_zoom"]))
    top, left = round(seen["view_top"] * len(layer)), round(seen["view_left"] * layer.shape[1])
    shown = np.pad(layer, (0, 36 * zoom))[top : top + 36 * zoom, left : left + 36 * zoom]
    return shown.reshape(36, zoom, 36, zoom).any(axis=(1, 3))


def marked(shape, cells):
    layer = np.zeros(shape, bool)
    for cell in cells:
        layer[cell] = True
    return layer


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "wait_minutes", "seeds"), [("Hard", 1, 3), ("Hard", 45, 6), ("Large", 8, 2)]
)
def test_the_map_agrees_with_the_state_at_every_step(name, wait_minutes, seeds):
    env, zooms = preset(name, wait_minutes=wait_minutes), set()
    for seed in range(seeds):
        for observation, *_ in play(env, "random" if seed % 2 else "doctrine", seed):
            scene, seen = look(env), named(env, observation["features"])
            plane = dict(zip(env.plane_names, observation["map"], strict=True))
            standing = [house.cell for house in scene.structures if house.state != "lost"]
            alight = [house.cell for house in scene.structures if house.state == "alight"]
            units = [unit.cell for unit in scene.units if unit.phase != "lost"]
            for what, shown, truth in (
                ("burned", plane["burned"] > 0, np.isfinite(scene.arrival)),
                ("front", plane["front"] > 0, np.isfinite(scene.due)),
                ("line", plane["suppression"] == 255, scene.line),
                ("standing", plane["structures"] > 0, marked(scene.shape, standing)),
                ("alight", plane["structures"] == 255, marked(scene.shape, alight)),
                ("units", plane["units"] > 0, marked(scene.shape, units)),
            ):
                assert (shown == as_pixels(truth, seen)).all(), (what, seed, scene.minute)
            treated = scene.line | (scene.wet_minutes > 0) | (scene.retardant_minutes > 0)
            assert (plane["suppression"][as_pixels(treated, seen)] > 0).all()
            assert (plane["burned"][as_pixels(scene.burning, seen)] == 255).all()
            if scene.now % REPAINT_MINUTES == 0:
                assert ((plane["suppression"] > 0) == as_pixels(treated, seen)).all()
                assert ((plane["burned"] == 255) == as_pixels(scene.burning, seen)).all()
            assert as_pixels(np.isfinite(scene.arrival), seen).any()
            zooms.add(seen["view_zoom"])
    assert (len(zooms) > 1) == (name == "Large")


def test_the_land_is_painted_where_it_lies_and_padded_with_zeros():
    fuel, roads = np.full((10, 20), GRASS), np.zeros((10, 20), bool)
    fuel[2, 3], fuel[4, 15], roads[7] = LAKE, 10, True
    land = land_of(fuel, elevation=np.arange(20) * 3.0, roads=roads)
    env = incident(land, (5, 8), observation="map")
    picture = env.reset(seed=0)[0]["map"]
    plane = dict(zip(env.plane_names, picture.astype(int), strict=True))
    assert not picture[:, 10:].any() and not picture[:, :, 20:].any()
    assert plane["access"][2, 3] < plane["access"][0, 0] < plane["access"][7, 0]
    assert 0 == plane["fuel_speed"][2, 3] < plane["fuel_speed"][4, 15] < plane["fuel_speed"][0, 0]
    assert plane["fuel_load"][4, 15] > plane["fuel_load"][0, 0]
    assert (np.diff(plane["elevation"][5, :20]) > 0).all()


def test_the_features_agree_with_the_state_at_every_step():
    env = preset("Hard", observation="features")
    for seed in range(4):
        for features, *_ in play(env, "random", seed):
            scene, seen = look(env), named(env, features)
            assert features in env.observation_space
            for kind in STANDARD_CLASSES:
                phases = [unit.phase for unit in scene.units if unit.kind == kind]
                assert [4 * seen[f"{kind}_{p}"] for p in PHASES] == list(map(phases.count, PHASES))
            for part in ("head", "left", "right", "heel", "spot"):
                assert not seen[f"{part}_present"] or np.isfinite(scene.due[cell_of(seen, part)])
            assert seen["head_present"] == np.isfinite(scene.due).any()
            states = [house.state for house in scene.structures]
            assert 4 * seen["structures_alight"] == states.count("alight")
            assert seen["structures_lost"] == pytest.approx(states.count("lost") / len(states))
            assert seen["escaped"] == scene.escaped
            assert cell_of(seen, "base") == scene.bases[0]
            assert 120 * seen["time_left"] == pytest.approx(scene.limit - scene.minute)


def test_each_feature_varies_and_few_sit_at_their_bounds():
    env = preset("Large", observation="features", wait_minutes=5)
    rows = np.array([step[0] for seed in range(6) for step in play(env, "random", seed)])
    constant = np.compress(rows.std(axis=0) == 0, env.feature_names).tolist()
    assert constant == []
    assert (np.abs(rows) == 3).mean() < 0.03


@pytest.mark.parametrize(("wind_from", "east", "south"), [(270, 1, 0), (0, 0, 1), (135, -1, -1)])
def test_the_parts_of_the_fire_are_named_by_the_way_that_it_runs(wind_from, east, south):
    env = incident(field(), (15, 15), weather=Weather.steady(wind=2, wind_from=wind_from))
    seen = named(env, wait(env, 50)[-1][0])
    assert np.degrees(np.arctan2(seen["wind_sin"], seen["wind_cos"])) % 360 == pytest.approx(
        wind_from, abs=1e-3
    )
    parts = {
        part: np.subtract(cell_of(seen, part), 15)
        for part in ("head", "heel", "left", "right", "ahead")
    }
    along = {part: cell @ (south, east) for part, cell in parts.items()}
    assert along["heel"] < 0 < along["head"] < along["ahead"]
    assert parts["left"] @ (east, -south) < 0 < parts["right"] @ (east, -south)
    assert seen["head_speed"] > seen["left_speed"] > 0


def test_the_most_threatened_structure_is_the_one_that_fire_reaches_first():
    upwind, downwind = (15, 5), (15, 20)
    env = incident(field(), (15, 9), structures=[upwind, downwind], weather=Weather.steady(wind=6))
    seen = named(env, wait(env, 1)[0][0])
    wait(env, 200)
    assert cell_of(seen, "structure_1") == downwind
    assert 120 * seen["structure_1_minutes"] == pytest.approx(look(env).arrival[downwind], rel=0.2)


def test_a_timer_counts_down_to_the_change_of_phase():
    env = incident(field(8), (25, 25), fleet={"crew": 1})
    steps = [order(env, "attack", (25, 25)), *wait(env, 60)]
    seen = [named(env, step[0]) for step in steps]
    assert [30 * each["unit_1_timer"] for each in seen[:3]] == pytest.approx([9, 8, 7])
    arrives = [each["unit_1_operate"] for each in seen].index(1)
    assert 15 + 30 * seen[15]["crew_next_arrival"] == pytest.approx(arrives, abs=3)


def test_a_backfire_that_runs_away_downwind_is_the_head():
    fuel = np.full((36, 36), GRASS)
    fuel[:, 4], fuel[:, :4] = BARREN, 8
    sky = Weather.steady(midflame_wind=0.8)
    env = incident(land_of(fuel, 60.0), (18, 1), weather=sky, fleet={"crew": 1}, bases=[(12, 13)])
    order(env, "burn out", (18, 12))
    seen = named(env, wait(env, 330)[-1][0])
    assert np.isfinite(look(env).arrival[:, 16:]).any()
    assert cell_of(seen, "head")[1] > 16
