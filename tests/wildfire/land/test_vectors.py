"""Ignitions, perimeters, roads, barriers, water and structures from vector files; and fuel maps."""

import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import backburn  # noqa: F401
from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire import Landscape, Scenario, Weather, free_burn, simulate, surface_fire
from tests.wildfire.land.features import SHAPE, box, line, point, write
from tests.wildfire.land.maps import PLACE, UTM

pytestmark = pytest.mark.filterwarnings("ignore::backburn.kit.errors.InputWarning")

CASES = Path(__file__).parent / "cases"
VALLEY = Path(__file__).parents[3] / "examples/incident/valley.tif"
LAND = Landscape(fuel=np.full(SHAPE, 102), elevation=0, cell_size=30, crs=UTM, transform=PLACE)
WEST_WIND = Weather.steady(midflame_wind=3)
STILL = {"airflow": False, "spotting": False}
FORMATS = [
    ("geojson", "EPSG:4326"),
    ("geojson", "EPSG:5070"),
    ("shp", "EPSG:3857"),
    ("gpkg", "EPSG:5070"),
    ("kml", "EPSG:4326"),
]


@pytest.fixture(params=FORMATS, ids=str)
def save(request, tmp_path):
    suffix, crs = request.param
    if suffix != "geojson":
        pytest.importorskip("pyogrio")
    return lambda name, *shapes: write(tmp_path / f"{name}.{suffix}", *shapes, crs=crs)


def test_every_format_and_projection_gives_the_same_cells(save):
    roads = save("roads", line((0.5, 3.5), (39.5, 3.5), kind="track"))
    land = replace(
        LAND, roads=roads, barriers=save("break", line((20.5, 0.5), (20.5, 39.5), width=4.5))
    )
    assert np.argwhere(land.roads).tolist() == [[3, column] for column in range(40)]
    assert (
        (land.barriers[:, 20] == 4.5).all() and land.barriers.sum() == 180 and roads in land.files
    )
    scenario = Scenario(
        landscape=land,
        ignitions=[save("spark", point(7.5, 30.5, id=1)), (1, 1)],
        structures=save("homes", box(4.2, 5.2, 4.8, 5.8, value=2.0, name="Mill")),
    )
    assert set(scenario.ignitions) == {(30, 7), (1, 1)}
    assert [vars(each) for each in scenario.structures] == [
        {"cell": (5, 4), "value": 2, "name": "Mill"}
    ]


def test_a_perimeter_is_burned_within_and_spreads_from_its_edge(save):
    fire = free_burn(LAND, WEST_WIND, save("fire", box(5, 10, 15, 30, id=1)), 40, **STILL)
    assert (fire.arrival == 0).sum() == 200 and (fire.arrival[10:30, 5:15] == 0).all()
    assert not fire.flame_length[10:30, 5:15].any()
    rate = surface_fire(102, midflame_wind=3).spread_rate
    assert fire.arrival[12:28, 24] == pytest.approx(300 / rate, rel=1e-3)


def test_a_cold_edge_does_not_spread(tmp_path):
    held = line((10, 10), (15, 10), (15, 30), (10, 30), status="Contained")
    path = write(tmp_path / "fire.geojson", box(5, 10, 15, 30), held, box(30, 2, 36, 6, cold=True))
    arrival = free_burn(LAND, Weather.steady(), path, 200, **STILL).arrival
    assert np.isfinite(arrival[20, 3]) and np.isinf(arrival[20, 15])
    assert (arrival[2:6, 30:36] == 0).all() and np.isfinite(arrival[:8, 28:]).sum() == 24


def test_a_perimeter_stays_with_its_ignitions(tmp_path):
    scenario = Scenario(
        landscape=LAND, ignitions=write(tmp_path / "fire.geojson", box(5, 5, 10, 10))
    )
    copy = pickle.loads(pickle.dumps(replace(scenario, minutes=5)))
    assert (len(copy.ignitions), len(copy.ignitions.burned)) == (16, 9)
    assert (
        simulate(LAND, WEST_WIND, replace(scenario, ignitions=[(7, 7)]).ignitions, 1) == 0
    ).sum() == 1


@pytest.mark.parametrize(("share", "crossed"), [(0.9, True), (1.1, False)])
def test_flames_cross_a_barrier_that_is_too_narrow(tmp_path, share, crossed):
    width = share * 1.5 * surface_fire(102, midflame_wind=3).flame_length
    land = replace(
        LAND,
        barriers=write(
            tmp_path / "a.geojson", line((20.5, -1), (20.5, 41), width_ft=width / 0.3048)
        ),
    )
    assert (
        np.isfinite(free_burn(land, WEST_WIND, [(20, 5)], 200, **STILL).arrival[20, 30]) == crossed
    )
    assert np.isinf(simulate(land, WEST_WIND, [(20, 5)], 200, **STILL)[20, 30])


@settings(max_examples=15)
@given(st.lists(st.floats(12, 36), min_size=2, max_size=5), st.sampled_from([12, 29, 30, 100]))
def test_a_barrier_has_no_gaps_however_it_bends(tmp_path_factory, columns, width):
    places = zip(columns, np.linspace(-1, 41, len(columns)), strict=True)
    path = write(tmp_path_factory.mktemp("a") / "a.geojson", line(*places, width=width))
    arrival = free_burn(replace(LAND, barriers=path), WEST_WIND, [(20, 2)], 2000, **STILL).arrival
    assert np.isfinite(arrival[:, 0]).all() and np.isinf(arrival[:, -1]).all()


def test_a_wide_barrier_is_as_wide_as_it_says_and_one_with_no_width_is_a_cell(tmp_path):
    path = write(
        tmp_path / "a.geojson",
        line((10.5, -1), (10.5, 41), width="90 m"),
        line((30.5, -1), (30.5, 41)),
    )
    with pytest.warns(InputWarning, match="1 lines have no width"):
        land = replace(LAND, barriers=path)
    assert np.flatnonzero((land.fuel == 99).all(axis=0)).tolist() == [9, 10, 11, 30]
    assert land.coarsen(4).barriers[:, 2].tolist() == [90] * 10


def test_a_scenario_names_them_all(tmp_path):
    for name in ("perimeter.geojson", "roads.geojson", "farsite.fms"):
        shutil.copy(CASES / name, tmp_path)
    (tmp_path / "homes.csv").write_text("Name;Lat;Lon;Value\nMill;44,13548;-114,24355;3\nLost;;;\n")
    (tmp_path / "plan.toml").write_text(
        f"""version = 1
ignitions = "perimeter.geojson"
structures = "homes.csv"
weather = {{ wind = 3, moisture_file = "farsite.fms", foliar_moisture = 0.9 }}
[landscape]
file = '{VALLEY}'
water = "roads.geojson"
roads = "roads.geojson"
fuel_map = {{ 102 = "GR4" }}
"""
    )
    scenario = Scenario.read(tmp_path / "plan.toml")
    land = scenario.landscape
    assert (
        land.roads.sum() > 10
        and (land.fuel[land.roads] == 98).all()
        and 102 not in land.fuel
        and 104 in land.fuel
    )
    assert len(scenario.ignitions) > 4 and len(scenario.ignitions.burned) > 0
    assert [(each.cell, each.value, each.name) for each in scenario.structures] == [
        ((27, 16), 3, "Mill")
    ]
    assert scenario.weather.foliar_moisture == 0.9
    assert {file.name for file in tmp_path.iterdir()} < {file.name for file in scenario.files}


@pytest.mark.slow
@pytest.mark.parametrize("version", ["v0", "v1"])
def test_an_incident_may_start_from_a_perimeter(version):
    files = {"roads": CASES / "roads.geojson", "ignitions": CASES / "perimeter.geojson"}
    env = gym.make(f"backburn/Wildfire-{version}", landscape=VALLEY, minutes=60, **files).unwrapped
    given = Scenario(landscape=VALLEY, ignitions=files["ignitions"]).ignitions
    for policy in (env.make_policy("doctrine"), env.make_policy("idle")):
        (observation, info), ended = env.reset(seed=0), False
        assert (env.true_state().arrival == 0).sum() == len(given) + len(given.burned)
        while not ended:
            observation, _, terminated, truncated, info = env.step(policy(observation, info))
            ended = terminated or truncated
    assert env.score().score == 0 < env.score().loss


def test_a_geopackages_layer_is_chosen_by_its_name(tmp_path):
    pytest.importorskip("pyogrio")
    for name, row in (("rivers", 1.5), ("forest_roads", 8.5)):
        path = write(tmp_path / "all.gpkg", line((0.5, row), (9.5, row), id=1), layer=name)
    assert set(np.nonzero(replace(LAND, roads=path).roads)[0]) == {8}
    with pytest.raises(
        InputError, match="layers 'rivers', 'forest_roads'; name one of them 'barriers'"
    ):
        replace(LAND, barriers=path)


@pytest.mark.parametrize(
    ("role", "shape", "message"),
    [
        ("roads", line((900, 900), (990, 900)), "none of it is on the map"),
        ("roads", point(3, 3), "it has only points"),
        ("barriers", line((1, 1), (9, 9), width="wide"), "feature 1: width: 'wide' is not a width"),
        ("ignitions", box(1, 1, 9, 9, cold=1), "nothing in it is alight"),
    ],
)
def test_a_fault_is_named(tmp_path, role, shape, message):
    given = {role: write(tmp_path / "a.geojson", shape)}
    with pytest.raises(InputError, match=f"a.geojson: {message}"):
        Scenario(landscape=LAND, **given) if role == "ignitions" else replace(LAND, **given)


@pytest.mark.parametrize("suffix", ["shp", "gpkg", "kml"])
def test_a_damaged_or_disguised_file_is_refused(tmp_path, suffix):
    pytest.importorskip("pyogrio")
    path = write(tmp_path / f"a.{suffix}", *(line((1, row), (9, row), id=row) for row in range(9)))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cut off"):
        replace(LAND, roads=path)
    path.write_text("<OGRVRTDataSource></OGRVRTDataSource>")
    with pytest.raises(InputError, match=f"it is not a .{suffix} file"):
        replace(LAND, roads=path)


def test_canadian_codes_are_never_read_as_us_ones(tmp_path):
    for name in ("fuels.asc", "elevation.asc"):
        shutil.copy(CASES / "fbp" / name, tmp_path)
    for folder in (CASES / "fbp", tmp_path):
        with pytest.raises(InputError, match=r"Canadian FBP System.*fuel_map"):
            Landscape.read(folder)
    with pytest.raises(InputError, match="a US model for 7, 11, 101, 102"):
        Landscape.read(tmp_path, fuel_map=dict.fromkeys(range(1, 5), 165))


def test_a_fuel_map_is_a_mapping_or_a_table_and_may_bring_a_canopy(tmp_path):
    mapping = {1: 2, 2: ("TU5", 0.6, 12, 3, 0.2), 3: 1, 4: 4, 7: 7, 11: "tu1", 101: "NB9", 102: 98}
    rows = [f"{code},{','.join(map(str, np.atleast_1d(to)))}" for code, to in mapping.items()]
    (tmp_path / "map.csv").write_text(
        "code,model,canopy_cover,canopy_height,canopy_base_height,canopy_bulk_density\n"
        + "\n".join(rows)
        + "\n"
    )
    for fuel_map in (mapping, tmp_path / "map.csv"):
        land = Landscape.read(CASES / "fbp", fuel_map=fuel_map)
        assert land.fuel[[0, -1]].tolist() == [[165, 165, 98, 1, 1, 161], [165, 165, 99, 7, 2, 4]]
        assert land.canopy_base_height[0].tolist() == [3, 3, 0, 0, 0, 0]


def test_an_unknown_code_is_told_how_to_be_mapped():
    with pytest.raises(InputError, match=r"fuel_map=\{256: 91\}"):
        Landscape.read(CASES / "elmfire_256")
    assert Landscape.read(CASES / "elmfire_256", fuel_map={256: 91}).fuel[0].tolist() == [
        102,
        102,
        91,
        122,
    ]


def test_cell2fires_names_are_known(tmp_path):
    for name in ("Forest", "elevation", "hm"):
        shutil.copy(CASES / "elmfire_256/fbfm40.asc", tmp_path / f"{name}.asc")
    land = Landscape.read(tmp_path, fuel_map={256: 91})
    assert land.fuel[0, 0] == 102 and land.canopy_height[0, 0] == pytest.approx(10.2)
