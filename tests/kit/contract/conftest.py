import pytest

from backburn.kit.contract import lock
from tests.kit.contract.projects import WORLDS, copy


@pytest.fixture(scope="package")
def locked(tmp_path_factory):
    folder = copy(WORLDS, tmp_path_factory.mktemp("locked") / "project")
    for name in ("maze", "cart"):
        lock(f"{folder}/{name}.py:make", folder / f"{name}.lock", seconds=600)
    return folder


@pytest.fixture
def project(locked, tmp_path):
    """A clone of the locked project, in another place."""
    return copy(locked, tmp_path / "some where" / "clone")
