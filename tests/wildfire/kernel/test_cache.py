"""The cache on disk, tried on a toy entry, which compiles in a moment."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest

from backburn.wildfire.kernel import compiler


def add_up(table, start, stop):
    table[0, 0] = start + stop


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    compiler._cache_folder.cache_clear()
    yield tmp_path / "home"
    compiler._cache_folder.cache_clear()


@pytest.fixture
def compiles(caplog):
    """Runs a new entry, as a new process would, and says whether it had to compile."""

    def run():
        caplog.clear()
        table = np.zeros((1, 1), np.int64)
        compiler.Entry(add_up).run(table, 2, 3)
        assert table[0, 0] == 5
        return "compiling" in caplog.text

    return run


def test_it_says_that_it_compiles_and_does_so_once(compiles):
    assert [compiles(), compiles()] == [True, False]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_off_file_costs_only_time(compiles, home, suffix, kept):
    compiles()
    (file,) = home.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    assert compiles()
    compiles()
    assert not compiles()


def test_a_home_that_cannot_be_written_falls_back_to_the_temporary_folder(compiles, home):
    home.touch()  # a file in the folder's place stops even the superuser
    assert [compiles(), compiles()] == [True, False]


def test_it_runs_with_nowhere_to_write(compiles, home):
    home.touch()
    Path(tempfile.gettempdir()).touch()
    assert [compiles(), compiles()] == [True, True]


@pytest.fixture
def package(tmp_path, monkeypatch):
    copied = shutil.copytree(Path(compiler.__file__).parents[1], tmp_path / "wildfire")
    monkeypatch.setattr(compiler, "__file__", str(copied / "kernel" / "compiler.py"))
    return copied


def folder():
    return compiler._cache_folder(compiler._hash_sources(*compiler._NEVER_COMPILED))


@pytest.mark.parametrize(
    "source", ["physics/rothermel.py", "land/units.py", "fleet/deeper/new.py", "new_layer/new.py"]
)
def test_an_edit_changes_the_folder_only_for_a_later_import(package, compiles, source):
    before = folder()
    compiles()
    (package / source).parent.mkdir(exist_ok=True)
    with open(package / source, "a") as file:
        file.write("EDITED = True\n")
    assert folder() != before
    compiler._cache_folder.cache_clear()
    assert not compiles()


def test_a_layer_that_is_not_in_the_key_can_hold_no_compiled_code(package):
    before = folder()
    (package / "view" / "new.py").write_text("EDITED = True\n")
    assert folder() == before

    def rule():
        pass

    rule.__module__ = "backburn.wildfire.view.new"
    for mark in (compiler.compiled, compiler.Entry):
        with pytest.raises(TypeError, match="would miss an edit"):
            mark(rule)
