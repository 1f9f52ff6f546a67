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
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    page = context.new_page()
    faults = []
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.url.startswith((url, "data:", "blob:")) or faults.append(request.url))
    page.goto(url)
    expect(page.locator("#sentence-map .point").first).to_be_visible()
    yield page
    context.close()
    assert faults == []


class Visitor:
    """What a user does on the Explain tab. Each call returns once the server has answered."""

    def __init__(self, page):
        self.page = page
        self.wait()

    def wait(self):
        self.page.wait_for_selector("#explain[data-state=idle]", state="attached")

    def press(self, name, within="#explain"):
        self.page.locator(within).get_by_role("button", name=name, exact=True).first.click()
        self.wait()

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait()

    def type(self, label, text):
        field = self.page.get_by_role("textbox", name=label, exact=True)
        field.fill(text)
        field.press("Enter")
        self.wait()

    def enter(self, hypothesis, facts):
        self.press("New")
        self.page.get_by_label("Hypothesis", exact=True).fill(hypothesis)
        self.page.get_by_label("Add facts", exact=True).fill("\n".join(facts))

    def explain(self, hypothesis, facts):
        self.enter(hypothesis, facts)
        self.press("Explain")

    def select(self, node):
        self.page.locator(f"#node-{node}").press("Enter")
        self.wait()

    def open_tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def download(self, name):
        with self.page.expect_download() as download:
            self.press(name)
        return download.value.path()

    def upload(self, name, file):
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_role("button", name=name).click()
        chooser.value.set_files(file)

    @property
    def status(self):
        return self.page.locator("#status .banner")

    def node(self, node):
        return self.page.locator(f"#node-{node}")


@pytest.fixture
def visit():
    return Visitor


@pytest.fixture
def user(page):
    return Visitor(page)
