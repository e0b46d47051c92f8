import shutil

import pytest

CHROMIUM_FLAGS = (
    "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
)


@pytest.fixture
def page():
    """An empty page of an offline browser, 1280 pixels wide."""
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=[f"--{f}" for f in CHROMIUM_FLAGS.split()])
        yield browser.new_page(offline=True)
