from dataclasses import astuple, replace
from importlib import resources

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backburn.kit.errors import InputError
from backburn.wildfire.files.fuels import read_fuel_models
from backburn.wildfire.land.fuels import standard_model, standard_models
from backburn.wildfire.land.landscape import Landscape
from tests.wildfire.land.maps import landfire, read, refusal, write_lcp

# Each file below gives the standard model SH9 the number 21.
EXPECTED = replace(standard_model("SH9"), number=21, code="MINE")
ENGLISH = "21 MINE 4.5 2.45 0 1.55 7 dynamic 750 1800 1500 4.4 40 8000 8000 Tall wet brush\n"
METRIC = "21 MINE 10.088 5.492 0 3.475 15.692 dynamic 24.61 59.06 49.21 134.1 40 18608 18608\n"
FARSITE_NAMES = (
    "FMNum FMCode 1H 10H 100H LiveH LiveW FMType 1HSAV LiveHSAV LiveWSAV Depth XtMoist DHt LHt\n"
)
SI_TABLE = (
    "Fuel model,Code,Type,1-h load (kg/m²),10-h load (kg/m²),100-h load (kg/m²),"
    "Live herb load (kg/m²),Live woody load (kg/m²),1-h SAV (1/m),Herb SAV (1/m),"
    "Woody SAV (1/m),Fuel bed depth (m),Moisture of extinction (%),Heat content (MJ/kg),Notes\n"
    "21,MINE,Dynamic,1.0088,0.5492,,0.3475,1.5692,2461,5906,4921,1.341,40,18.608,by the creek\n"
)


def parsed(tmp_path, name, text, encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_fuel_models(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.fmd", ENGLISH),
        ("a.FMD", "English\r\n\r\n" + ENGLISH.replace(" ", "\t").strip()),
        ("a.txt", "ENGLISH\n" + ENGLISH + "# checked in May\n"),
        ("a.fmd", "District fuels 2024\n" + FARSITE_NAMES + ENGLISH * 2),
        ("a.fmd", "METRIC\n" + METRIC),
        ("a.fmd", "\ufeffmetric\n" + METRIC.replace(".", ",").replace("18608", "18608000")),
        ("a.fmd", "METRIC,,,\n" + METRIC.replace(" ", ",")),
        ("a.csv", (FARSITE_NAMES + ENGLISH[:-16] + "\n").replace(" ", ",")),
        ("a.csv", ("METRIC\n" + FARSITE_NAMES + METRIC).replace(" ", ";").replace(".", ",")),
        ("a.csv", SI_TABLE),
        ("a.csv", "Our fuels\n\n" + SI_TABLE.upper().replace(",", ";").replace(".", ",")),
    ],
)
def test_the_same_model_however_it_is_saved(tmp_path, name, text):
    models = parsed(tmp_path, name, text)
    assert list(models) == [21]
    found, expected = astuple(models[21]), astuple(EXPECTED)
    assert found[:3] == expected[:3] and models[21].live_heat_btu_per_lb is None
    assert found[3:-1] == pytest.approx(expected[3:-1], rel=3e-4)


def test_the_standard_table_reads_as_a_custom_one(tmp_path):
    text = resources.files("backburn.wildfire.land").joinpath("fuel_models.csv").read_text()
    assert parsed(tmp_path, "a.csv", text, "utf-16") == standard_models()


def test_the_older_fmd_layout(tmp_path):
    model = parsed(tmp_path, "a.fmd", "19 2.0 1.5 3.0 0 1.0 2000 0 1400 0.6 25 8000 9000\n")[19]
    assert (model.code, model.dynamic, model.load_100h_tons_per_acre) == ("FM19", False, 3)
    assert (model.sav_woody_per_ft, model.dead_extinction_moisture) == (1400, 0.25)
    assert (model.heat_btu_per_lb, model.live_heat_btu_per_lb) == (8000, 9000)
    assert model.sav_herb_per_ft > 0  # the equations divide by it


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.fmd", "", "empty"),
        ("a.fmd", "ENGLISH\n", "no fuel models"),
        ("a.fmd", ENGLISH + ENGLISH[:30], "line 2: has 8 of the 15 fields"),
        ("a.fmd", ENGLISH + ENGLISH.replace("4.4", "3"), "line 2: fuel model 21 is defined twice"),
        ("a.fmd", ENGLISH.replace("4.4", "deep"), "depth_ft is 'deep'"),
        ("a.fmd", ENGLISH.replace("4.4", "0"), "depth_ft is 0"),
        ("a.fmd", ENGLISH.replace("2.45", "-2"), "load_10h_tons_per_acre is -2"),
        ("a.fmd", ENGLISH.replace("4.5 2.45", "0 0"), "no dead fuel"),
        ("a.fmd", ENGLISH.replace("dynamic", "wet"), "type is 'wet'"),
        ("a.fmd", ENGLISH.replace("21", "98"), "does not burn"),
        ("a.fmd", ENGLISH.replace("21", "2.5"), "not a whole number"),
        ("a.fmd", METRIC, "check its unit"),
        ("a.fmd", "METRIC\n" + ENGLISH, "check its unit"),
        ("a.csv", SI_TABLE.replace("depth (m)", "depth"), "'Fuel bed depth' has no unit"),
        ("a.csv", SI_TABLE.replace("Live woody load", "Bushes"), "no column for load_woody"),
        ("a.csv", SI_TABLE.replace("Notes", "Depth (cm)"), "are both depth_ft"),
        ("a.csv", SI_TABLE.replace("1.341", "NA"), "depth .m.': has no value"),
        ("a.csv", SI_TABLE.replace("0.3475", "#REF!"), "herb load .*: has no value"),
        ("a.csv", SI_TABLE.replace("2461", "fine"), "line 2, column '1-h SAV"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        parsed(tmp_path, name, text)


def test_a_landscape_takes_its_models_from_a_file(tmp_path):
    path = write_lcp(tmp_path / "canyon.lcp", landfire(fuel=np.full((24, 32), 21)).values())
    assert "code 21" in refusal(path)
    file = tmp_path / "canyon.fmd"
    file.write_text(ENGLISH)
    (named, silence), (found, note) = read(path, fuel_models=file), read(path)
    built = Landscape(fuel=[[21]], elevation=0, cell_size=30, fuel_models=str(file))
    for land in (named, found, built, named.crop(0, 0, 4, 4).coarsen(2)):
        assert land.fuel_models == {21: EXPECTED} and land.files.count(file) == 1
    assert silence == "" and "taken from canyon.fmd" in note


@pytest.mark.slow
@pytest.mark.parametrize(("name", "text"), [("a.fmd", ENGLISH), ("a.csv", SI_TABLE)])
@settings(max_examples=80)
@given(st.data())
def test_mangled_files_give_sound_models_or_one_line(tmp_path_factory, name, text, data):
    patches = st.text(' \n,;."-0179e\0x', max_size=4) | st.sampled_from(["nan", "1e999", "METRIC"])
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        text = text[:at] + data.draw(patches) + text[at + data.draw(st.integers(0, 5)) :]
    try:
        models = parsed(tmp_path_factory.getbasetemp(), name, text)
    except InputError as error:
        assert name in str(error) and "\n" not in str(error)
    else:
        assert all(0 < m.depth_ft < 100 and 0 < m.sav_1h_per_ft < 1e5 for m in models.values())
