import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "landscapes").is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.fixture
def page():
    """A page in a real browser. It fails the test on a script error or a request to the network."""
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("needs chromium on PATH")
    sync_playwright = pytest.importorskip("playwright.sync_api").sync_playwright

    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        opened = browser.new_page(viewport={"width": 1280, "height": 900}, offline=True)
        opened.on("pageerror", lambda error: faults.append(str(error)))
        opened.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        yield opened
        browser.close()
    assert not faults
