"""A running app, and a real Chromium to drive it."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from workbench.ui.server import launch

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def app():
    app = launch(prevent_thread_lock=True, quiet=True)
    yield app
    app.close()


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])


@pytest.fixture
def page(browser, app):
    url = app.local_url
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    faults = []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith((url, "data:", "blob:")) or faults.append(request.url))
    page.goto(url)
    expect(page.locator("#sentence-map .point").first).to_be_visible()
    yield page
    page.close()
    assert faults == []
