"""Formats, names and units."""

import numpy as np
import pytest
import rasterio
import rasterio.shutil

from tests.wildfire.land.maps import (
    PLACE,
    TRUTH,
    UTM,
    ascii_grid,
    assert_is_truth,
    esri_wkt,
    landfire,
    read,
    refusal,
    write_folder,
    write_lcp,
    write_tif,
)

FEET = 1 / 0.3048
POUNDS = 0.06242796  # lb/ft³ in a kg/m³
FIRST_FIVE = list(TRUTH)[:5]


@pytest.mark.parametrize(
    ("name", "shape", "latitude", "files"),
    [
        ("salmon.lcp", (459, 550), 45.1, 2),
        ("bitterroot.tif", (515, 502), 46.7, 1),
        ("worcester", (613, 549), 44.4, 8),
    ],
)
def test_real_landscapes_read_without_doubt(shared, name, shape, latitude, files):
    land, notes = read(shared / "landscapes" / name)
    assert (land.shape, land.cell_size, len(land.files), notes) == (shape, 30, files, "")
    assert land.latitude == pytest.approx(latitude, abs=0.05)
    assert 25 < land.canopy_height.max() < 40 and 0.3 < land.canopy_bulk_density.max() < 0.5


def test_worcester_cell_by_cell(shared):
    folder = shared / "landscapes" / "worcester"
    forty, thirteen = read(folder)[0], read(folder, fuel_set=13)[0]
    for file, layer in (
        ("LC22_F40_230", forty.fuel),
        ("LC22_F13_230", thirteen.fuel),
        ("LC20_SlpP_220", forty.slope * 100),
    ):
        with rasterio.open(folder / f"{file}.tif") as source:
            np.testing.assert_allclose(layer, source.read(1, masked=True).filled(0), atol=1e-4)
    assert (forty.elevation.min(), forty.elevation.max()) == (201, 1101)
    assert forty.elevation[forty.cell_at(-72.6410, 44.4019)] > 1000  # the top of Mount Hunger


@pytest.mark.parametrize("count", [5, 7, 8, 10])
def test_lcp_with_any_optional_bands(tmp_path, count):
    bands = list(landfire().values())[: 8 if count >= 8 else 5]
    bands += [bands[4]] * (count - len(bands))
    land, notes = read(write_lcp(tmp_path / "a.LCP", bands))
    assert_is_truth(land, TRUTH if count >= 8 else FIRST_FIVE)
    assert (land.canopy_height is None) == ("no crown fire" in notes) == (count < 8)
    assert land.transform == PLACE and land.cell_at(-116.9999, 44.9999) == (0, 0)


@pytest.mark.parametrize(
    ("layer", "flag", "stored"),
    [
        ("elevation", 1, TRUTH["elevation"] * FEET),
        ("slope", 1, TRUTH["slope"] * 100),
        ("aspect", 1, (450 - TRUTH["aspect"]) % 360),
        ("canopy_height", 1, TRUTH["canopy_height"]),
        ("canopy_height", 4, TRUTH["canopy_height"] * FEET * 10),
        ("canopy_base_height", 2, TRUTH["canopy_base_height"] * FEET),
        ("canopy_bulk_density", 4, TRUTH["canopy_bulk_density"] * POUNDS * 1000),
    ],
)
def test_lcp_unit_flags(tmp_path, layer, flag, stored):
    bands = landfire(**{layer: stored}).values()
    land, notes = read(write_lcp(tmp_path / "a.lcp", bands, **{layer: flag}))
    assert_is_truth(land)
    assert notes == ""


def test_gdals_lcp_and_its_geotiff_copy(tmp_path):
    stored = landfire(elevation=TRUTH["elevation"] * FEET, slope=TRUTH["slope"] * 100)
    source = write_tif(tmp_path / "source.tif", *stored.values())
    flags = {"ELEVATION_UNIT": "FEET", "SLOPE_UNIT": "PERCENT"}
    rasterio.shutil.copy(source, tmp_path / "a.lcp", driver="LCP", **flags)
    rasterio.shutil.copy(tmp_path / "a.lcp", tmp_path / "b.tif", driver="GTiff")
    for name in ("a.lcp", "b.tif"):
        land, notes = read(tmp_path / name)
        assert_is_truth(land)
        assert (land.transform, notes) == (PLACE, "")


def test_scaled_layers_that_were_resampled(tmp_path):
    bands = [band * (1.001 if "canopy" in name else 1) for name, band in landfire().items()]
    land, notes = read(write_tif(tmp_path / "a.tif", *bands))
    assert_is_truth(land)
    assert notes == ""


def test_lcp_categories(tmp_path):
    aspect, cover = np.resize([1, 7, 13, 19], (24, 32)), np.resize([1, 2, 3, 4, 99, 0], (24, 32))
    bands = landfire(aspect=aspect, canopy_cover=cover).values()
    land, _ = read(write_lcp(tmp_path / "a.lcp", bands, aspect=0, canopy_cover=0))
    assert land.aspect[0, :4].tolist() == [90, 0, 270, 180]
    np.testing.assert_allclose(land.canopy_cover[0, :6], [0.1, 0.3, 0.6, 0.75, 0, 0])


def test_lcp_flags_that_the_values_rule_out(tmp_path):
    flags = dict.fromkeys(list(TRUTH)[5:], 1) | {"aspect": 0, "canopy_cover": 0}
    land, notes = read(write_lcp(tmp_path / "a.lcp", landfire().values(), **flags))
    assert_is_truth(land)
    assert all(f"{layer} is taken as" in notes for layer in flags)


@pytest.mark.parametrize(("flag", "size"), [(0, 30), (1, 30 * FEET), (2, 0.03)])
def test_lcp_without_a_projection(tmp_path, flag, size):
    options = {"crs": None, "place": (size, 0, 0, 0, -size, 0), "latitude": -33, "grid_unit": flag}
    land, notes = read(write_lcp(tmp_path / "a.lcp", landfire().values(), **options))
    assert (land.cell_size, land.latitude, land.crs) == (pytest.approx(30), -33, None)
    assert "no projection" in notes


@pytest.mark.parametrize("count", [4, 5, 8, 9])
@pytest.mark.parametrize("kind", [np.int16, np.float32])
def test_unnamed_bands_are_landfires(tmp_path, count, kind):
    bands = [band.astype(kind) for band in landfire().values()] * 2
    land, notes = read(write_tif(tmp_path / "a.tif", *bands[:count]))
    assert_is_truth(land, list(TRUTH)[:count])
    assert (notes == "") == (count >= 8)


def test_named_bands_in_any_order(tmp_path):
    names = "US_ELEV2020 US_SLPD2020 US_ASP2020 US_240FBFM40 US_240CC US_240CH US_240CBH US_240CBD"
    bands = list(landfire().values())
    land, notes = read(write_tif(tmp_path / "a.tif", *bands[::-1], names=names.split()[::-1]))
    assert_is_truth(land)
    assert notes == ""


def test_two_bands_are_told_apart_by_their_values(tmp_path):
    land, notes = read(write_tif(tmp_path / "a.tif", TRUTH["elevation"], TRUTH["fuel"]))
    assert_is_truth(land, FIRST_FIVE[:4])
    assert "band 2: taken as fuel" in notes


def test_unnamed_bands_in_other_units(tmp_path):
    stored = TRUTH | {"elevation": TRUTH["elevation"] * FEET, "slope": TRUTH["slope"] * 100}
    land, notes = read(write_tif(tmp_path / "a.tif", *stored.values()))
    assert_is_truth(land)
    assert "taken as feet" in notes and "taken as percent" in notes


@pytest.mark.parametrize(
    "names",
    [
        "LC20_Elev_220 LC20_SlpD_220 LC20_Asp_220 LC23_F40_240 LC23_CC_240 LC23_CH_240 "
        "LC23_CBH_240 LC23_CBD_240",
        "us_dem2016 us_slp2016 us_asp2016 us_140fbfm40 us_140cc us_140ch us_140cbh us_140cbd",
        "ELEV2020 SLPD2020 ASP2020 200F40_19 200CC_19 200CH_19 200CBH_19 200CBD_19",
        "dem slp asp fbfm40 cc ch cbh cbd",
        "ash_elev ash_slope ash_aspect ash_fuel ash_canopy ash_height ash_cbh ash_cbd",
        "elevation slope aspect fuels canopy_cover canopy_height canopy_base_height "
        "canopy_bulk_density",
        "Elevation Slope Aspect FuelModel CanopyCover StandHeight CrownBaseHeight BulkDensity",
        " ".join(f"slope_creek_{name}_30m" for name in TRUTH),
        "ft_bragg_dem_10ft slope_deg aspect McKenzie_fuel cover_pct ch_dm cbh_x10 cbd_x100",
        "Elev/LF_Elev SlpD/LF_SlpD Asp/LF_Asp F40/Tif/LF_F40 CC/LF_CC CH/LF_CH LF_CBH LF_CBD",
    ],
)
def test_usual_names(tmp_path, names):
    for name, values in zip(names.split(), landfire().values(), strict=True):
        write_tif(tmp_path / f"{name}.TIF", values)
    (tmp_path / "._dem.tif").write_bytes(b"\0\5\x16\7")
    (tmp_path / "fuel notes.txt").write_text("From the district office.")
    assert_is_truth(read(tmp_path)[0])


def test_a_folder_with_one_landscape_file(tmp_path):
    write_tif(tmp_path / "j4f2.tif", *landfire().values())
    assert_is_truth(read(tmp_path)[0])
    write_lcp(tmp_path / "other.lcp", landfire().values())
    assert "several landscapes" in refusal(tmp_path)


def test_fuel_and_elevation_are_enough(tmp_path):
    land, notes = read(write_folder(tmp_path, dem_hillshade=TRUTH["slope"], roads=np.eye(24, 32)))
    assert_is_truth(land, FIRST_FIVE[:4])
    assert land.canopy_cover is None and land.roads.sum() == 24
    assert "no crown fire" in notes and "left out: dem_hillshade.tif" in notes


@pytest.mark.parametrize(
    ("layer", "name", "stored"),
    [
        ("slope", "slope", TRUTH["slope"] * 100),
        ("slope", "slope", TRUTH["slope"]),
        ("slope", "slope", np.degrees(np.arctan(TRUTH["slope"]))),
        ("aspect", "aspect", (450 - TRUTH["aspect"]) % 360),
        ("aspect", "aspect", np.radians(TRUTH["aspect"])),
        ("canopy_cover", "cc", TRUTH["canopy_cover"]),
        ("canopy_height", "ch", TRUTH["canopy_height"] * 10),
        ("canopy_height", "ch_ft", TRUTH["canopy_height"] * FEET),
        ("canopy_base_height", "cbh", TRUTH["canopy_base_height"]),
        ("canopy_bulk_density", "cbd", TRUTH["canopy_bulk_density"]),
        ("canopy_bulk_density", "cbd", landfire()["canopy_bulk_density"]),
    ],
)
def test_units_of_plain_layers(tmp_path, layer, name, stored):
    land, notes = read(write_folder(tmp_path, **{name: stored}))
    assert_is_truth(land, [layer])
    assert "left out" not in notes


@pytest.mark.parametrize(
    ("name", "options"),
    [("dem_feet", {}), ("dem", {"unit": "ft"}), ("dem", {"crs": f"{UTM}+6360"})],
)
def test_elevation_in_feet(tmp_path, name, options):
    write_tif(tmp_path / f"{name}.tif", TRUTH["elevation"] * FEET, **options)
    write_tif(tmp_path / "fuel.tif", TRUTH["fuel"])
    assert_is_truth(read(tmp_path)[0], FIRST_FIVE[:4])


def test_a_vertical_datums_unit_is_for_elevation_alone(tmp_path):
    bands = landfire(elevation=TRUTH["elevation"] * FEET).values()
    names = [f"fuels_{number}" for number in range(8)]
    land, notes = read(write_tif(tmp_path / "a.tif", *bands, crs=f"{UTM}+6360", names=names))
    assert_is_truth(land)
    assert notes == ""


def test_elevation_too_high_for_metres(tmp_path):
    land, notes = read(write_folder(tmp_path, dem=(TRUTH["elevation"] + 2000) * FEET))
    np.testing.assert_allclose(land.elevation, TRUTH["elevation"] + 2000, atol=0.01)
    assert "taken as feet" in notes
    for mark in (9999, -30_000):
        write_folder(tmp_path, dem=np.where(TRUTH["fuel"] == 98, mark, TRUTH["elevation"]))
        assert f"elevation of {mark}" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("name", "stored"),
    [("slope", 3), ("aspect", 20), ("aspect", 900), ("cc", 3), ("cc", 180), ("cbh", 12)],
)
def test_an_unclear_layer_is_left_out(tmp_path, name, stored):
    land, notes = read(write_folder(tmp_path, **{name: np.full((24, 32), stored)}))
    assert_is_truth(land, ["slope", "aspect"])
    assert land.canopy_cover is None and land.canopy_base_height is None
    assert f"{name}.tif: cannot tell the unit" in notes


def test_a_damaged_optional_layer_is_left_out(tmp_path):
    whole = (write_folder(tmp_path, cc=landfire()["canopy_cover"]) / "cc.tif").read_bytes()
    (tmp_path / "cc.tif").write_bytes(whole[:-500])
    (tmp_path / "cbh.tif").touch()
    land, notes = read(tmp_path)
    assert land.canopy_cover is None
    assert "canopy_cover is left out" in notes and "cbh.tif: the file is empty" in notes


def test_rival_layers(tmp_path):
    write_folder(tmp_path, fuels_old=np.ones((24, 32)), cc_a=np.ones((24, 32)), cc_b=np.eye(24, 32))
    land, notes = read(tmp_path)
    assert_is_truth(land, ["fuel"])
    assert "fuels.tif is used" in notes and "cc_b.tif could each be canopy_cover" in notes
    write_folder(tmp_path, LC22_F40=TRUTH["fuel"], LC23_F40=TRUTH["fuel"])
    assert "LC22_F40.tif and LC23_F40.tif" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("mark", "declared"), [(-9999, None), (32767, None), (0, None), (np.nan, None), (255, 255)]
)
def test_no_data_round_the_edge(tmp_path, mark, declared):
    inside = np.pad(np.ones((20, 28), bool), 2)
    layers = {"fuels": TRUTH["fuel"], "dem": TRUTH["elevation"]}
    layers = {name: np.where(inside, values, mark).astype("f4") for name, values in layers.items()}
    land, _ = read(write_folder(tmp_path, {"nodata": declared}, **layers))
    np.testing.assert_array_equal(land.fuel, TRUTH["fuel"] * inside)
    np.testing.assert_allclose(land.slope[inside], TRUTH["slope"][inside], atol=0.01)
    assert 1300 < land.elevation.min() < land.elevation.max() < 1700


def test_a_tiffs_own_mask_and_scale(tmp_path):
    write_folder(tmp_path, dem=np.round((TRUTH["elevation"] - 1000) * 10).astype(np.int16))
    with rasterio.open(tmp_path / "dem.tif", "r+") as dem:
        dem.scales, dem.offsets = (0.1,), (1000,)
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True),
        rasterio.open(tmp_path / "fuels.tif", "r+") as f,
    ):
        f.write_mask(TRUTH["fuel"] != 102)
    land, _ = read(tmp_path)
    assert_is_truth(land, ["elevation"])
    np.testing.assert_array_equal(land.fuel == 0, TRUTH["fuel"] == 102)


def _regrouped(text):
    *header, values = text.split("\n", 6)
    return "\n".join(header + values.split())


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (str, "utf-8-sig"),
        (str.upper, "utf-16"),
        (lambda text: text.replace("\n", "\r\n\r\n").replace(" ", "\t") + "\x1a", "ascii"),
        (lambda text: text.replace("\n", "\r"), "ascii"),
        (lambda text: text.replace(".", ","), "ascii"),
        (lambda text: text.replace(".", ",").replace(" ", ";"), "ascii"),
        (lambda text: text.replace(" ", ","), "ascii"),
        (lambda text: text.replace("xllcorner 500000", "xllcenter 500015"), "ascii"),
        (lambda text: text.replace("cellsize", "dx 30\ndy"), "ascii"),
        (lambda text: text.replace("NODATA_value -9999\n", ""), "ascii"),
        (
            lambda text: (
                "north: 4982950.4\nsouth: 4982230.4\neast: 500960\nwest: 500000\n"
                "rows: 24\ncols: 32\n" + text.split("\n", 6)[6]
            ),
            "ascii",
        ),
        (_regrouped, "ascii"),
    ],
)
def test_ascii_grids(tmp_path, change, encoding):
    for name, file in (("fuel", "fuel.asc"), ("elevation", "elevation.txt")):
        (tmp_path / file).write_bytes(change(ascii_grid(TRUTH[name])).encode(encoding))
    (tmp_path / "elevation.prj").write_bytes(esri_wkt(UTM).encode(encoding))
    land, _ = read(tmp_path)
    assert_is_truth(land, FIRST_FIVE[:4])
    assert land.transform == pytest.approx(PLACE, abs=1e-6)
    assert land.cell_at(-116.9999, 44.9999) == (0, 0)


@pytest.mark.parametrize(
    "text",
    [
        "EPSG:32611",
        "+proj=utm +zone=11 +datum=WGS84",
        "Projection UTM\nZone 11\nDatum WGS84\nSpheroid WGS84\nUnits METERS\nParameters\n",
    ],
)
def test_world_file_and_kinds_of_prj(tmp_path, text):
    path = write_tif(tmp_path / "a.tif", *landfire().values(), crs=None, transform=None)
    assert "no georeferencing" in refusal(path)
    (tmp_path / "a.tfw").write_text("30\n0\n0\n-30\n500015\n4982935.4\n")
    (tmp_path / "a.PRJ").write_text(text)
    land, notes = read(path)
    assert land.transform == pytest.approx(PLACE, abs=1e-6)
    assert (land.cell_at(-116.9999, 44.9999), notes, len(land.files)) == ((0, 0), "", 3)


def test_aux_xml(tmp_path):
    write_folder(tmp_path, {"crs": None})
    (tmp_path / "fuels.tif.aux.xml").write_text(
        f"<PAMDataset><SRS>{esri_wkt(UTM)}</SRS><PAMRasterBand band='1'>"
        "<NoDataValue>1.02E+02</NoDataValue></PAMRasterBand></PAMDataset>"
    )
    land, _ = read(tmp_path)
    assert land.fuel[land.cell_at(-116.9999, 44.9999)] == 0


def test_a_prj_that_makes_no_sense(tmp_path):
    path = write_lcp(tmp_path / "a.lcp", landfire().values(), latitude=12)
    path.with_suffix(".prj").write_text("PROJCS[")
    land, notes = read(path)
    assert (land.crs, land.latitude) == (None, 12) and "a.prj: cannot be understood" in notes
