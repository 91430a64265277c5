"""Files that are cut off, wrong, too large or mangled."""

import struct
import tracemalloc
import warnings

import numpy as np
import pytest
import rasterio
from hypothesis import given, settings
from hypothesis import strategies as st

from backburn.kit.errors import InputError, InputWarning
from backburn.wildfire.land.fuels import UNBURNABLE, standard_models
from backburn.wildfire.land.landscape import Landscape
from tests.wildfire.land.maps import (
    PLACE,
    TRUTH,
    UTM,
    ascii_grid,
    landfire,
    read,
    refusal,
    write_folder,
    write_lcp,
    write_tif,
)


@pytest.mark.parametrize("name", ["a.lcp", "a.tif", "a.asc"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "is not a FARSITE"),
        (b"PK\3\4...", "unpack"),
        (b'<VRTDataset rasterXSize="1" rasterYSize="1"></VRTDataset>', "is not a FARSITE"),
    ],
)
def test_wrong_files(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    assert cause in refusal(tmp_path / name)


def test_what_is_missing_is_named(tmp_path):
    assert "no such file" in refusal(tmp_path / "a.lcp")
    assert "no fuel layer" in refusal(tmp_path)
    assert "no elevation layer" in refusal(write_folder(tmp_path, dem=None))
    assert "one band" in refusal(tmp_path / "fuels.tif")
    assert "no data in any cell" in refusal(write_folder(tmp_path, fuels=np.zeros((24, 32))))
    assert "picture" in refusal(write_tif(tmp_path / "b.tif", *np.ones((3, 4, 4), np.uint8)))


def test_an_unknown_code_is_named(tmp_path):
    bands = landfire(fuel=np.where(TRUTH["fuel"] == 183, 57, 1)).values()
    assert "code 57 (57 is at row 10, column 8)" in refusal(write_lcp(tmp_path / "a.lcp", bands))


@pytest.mark.parametrize("kept", [0.001, 0.02, 0.3, 0.7, 0.999])
def test_cut_off_files(tmp_path, kept, capfd):
    bands = landfire().values()
    for path in (write_lcp(tmp_path / "a.lcp", bands), write_tif(tmp_path / "a.tif", *bands)):
        whole = path.read_bytes()
        path.write_bytes(whole[: int(len(whole) * kept)])
        assert "cut off" in refusal(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:-40], "cut off"),
        (lambda text: text + "1\n", "more values"),
        (lambda text: text.replace("165", "1b5", 1), "'1b5' at row 0, column 8"),
        (lambda text: text.replace("cellsize 30.0\n", ""), "no cellsize"),
        (lambda text: text.replace("cellsize 30.0", "cellsize 0"), "cellsize of 0"),
        (lambda text: text.replace("nrows 24", "nrows -24"), "nrows is -24"),
        (lambda text: text.replace("nrows 24", "nrows many"), "line 2: nrows is 'many'"),
    ],
)
def test_bad_ascii_grids(tmp_path, change, cause):
    write_folder(tmp_path, fuels=None)
    (tmp_path / "fuel.asc").write_text(change(ascii_grid(TRUTH["fuel"])))
    assert cause in refusal(tmp_path)


def huge_tif(path):
    """Ten billion cells, of which only the first few are stored."""
    profile = {"width": 100_000, "height": 100_000, "count": 8, "dtype": "int16", "crs": UTM}
    layout = {"tiled": True, "blockxsize": 512, "blockysize": 512, "sparse_ok": True}
    place = rasterio.Affine(1, 0, PLACE[2], 0, -1, PLACE[5])
    with rasterio.open(path, "w", transform=place, **profile, **layout) as raster:
        raster.write(np.array(list(landfire().values())), window=((0, 24), (0, 32)))
    return path


def test_the_limit_is_applied_before_allocating(tmp_path):
    lcp = write_lcp(tmp_path / "a.lcp", landfire().values())
    data = bytearray(lcp.read_bytes())
    struct.pack_into("<2i", data, 4164, 90_000, 90_000)
    lcp.write_bytes(data)
    folder = write_folder(tmp_path / "layers", fuels=None)
    (folder / "fuel.asc").write_text(ascii_grid(TRUTH["fuel"]).replace(" 24\n", " 9000000\n"))
    paths = (lcp, folder, huge_tif(tmp_path / "a.tif"))
    tracemalloc.start()
    messages = [refusal(path) for path in paths]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert all("limit of 64,000,000" in message for message in messages)
    assert peak < 10 * 2**20


def test_a_crop_of_a_file_past_the_limit(tmp_path):
    land, _ = read(huge_tif(tmp_path / "a.tif"), crop=(0, 0, 24, 32))
    np.testing.assert_array_equal(land.fuel, TRUTH["fuel"])


def test_gdal_opens_nothing_beside_the_file(tmp_path):
    # GDAL takes a .msk in any format, including those that fetch their cells from elsewhere.
    path = write_tif(tmp_path / "a.tif", *landfire().values())
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False), rasterio.open(path, "r+") as raster:
        raster.write_mask(TRUTH["fuel"] == 98)
    with rasterio.open(path) as raster:
        assert not raster.read_masks(1).all()
    assert read(path)[0].fuel.all()


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """For each kind: what to read, the file to mangle, and the stretch that steers the reader."""
    root = tmp_path_factory.mktemp("samples")
    lcp = write_lcp(root / "a.lcp", landfire().values())
    tif = write_tif(root / "b.tif", *landfire().values(), compress="deflate")
    folder = write_folder(root / "layers", dem=None)
    (folder / "dem.asc").write_text(ascii_grid(TRUTH["elevation"]))
    return {
        "lcp": (lcp, lcp, 4164, 80),
        "prj": (lcp, root / "a.prj", 0, 400),
        "tif": (tif, tif, 0, 700),
        "layer": (folder, folder / "fuels.tif", 0, 400),
        "asc": (folder, folder / "dem.asc", 0, 130),
    }


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["lcp", "prj", "tif", "layer", "asc"])
@settings(max_examples=50)
@given(st.lists(st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=3)), max_size=4))
def test_mangled_files_give_a_sound_landscape_or_one_line(samples, kind, edits):
    path, file, start, length = samples[kind]
    whole = file.read_bytes()
    mangled = bytearray(whole)
    for share, patch in edits:
        at = start + int(share * length)
        mangled[at : at + len(patch)] = patch
    file.write_bytes(mangled)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.simplefilter("ignore", InputWarning)
            land = Landscape.read(path)
    except InputError as error:
        assert path.name in str(error) and "\n" not in str(error)
    else:
        assert set(land.fuel.flat) <= {*standard_models(), *UNBURNABLE}
        assert np.isfinite([land.elevation, land.slope, land.aspect]).all()
    finally:
        file.write_bytes(whole)
