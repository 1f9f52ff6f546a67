"""The page is up before the models are."""

import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

import httpx
import pytest
from playwright.sync_api import expect

from workbench.errors import WorkbenchError
from workbench.reasoning import models
from workbench.ui import warm_up
from workbench.ui.server import launch


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def test_building_the_page_loads_no_model_and_no_slow_library():
    code = """import sys
from workbench.models.checkpoint import Checkpoint
from workbench.ui import server
del Checkpoint.find
server.build(server.WarmUp())
print(*{"sklearn", "transformers", "openai"} & sys.modules.keys())"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_first_start_shows_its_progress_and_then_the_example(browser, port, monkeypatch):
    reached, release = threading.Event(), threading.Event()

    def held(load):
        def wait():
            reached.set()
            release.wait(300)
            return load()

        return wait

    monkeypatch.setattr(models, "verifier", held(models.verifier))
    monkeypatch.setattr(warm_up, "opening_workspace", held(warm_up.opening_workspace))
    with ThreadPoolExecutor(1) as pool, browser.new_page() as page:
        starting = pool.submit(launch, port=port, prevent_thread_lock=True, quiet=True)
        try:
            assert reached.wait(300)
            page.goto(f"http://127.0.0.1:{port}")
            expect(page.locator("#masthead")).to_contain_text("6 of 8: loading the verifier")
            expect(page.locator("#status")).to_contain_text("Opening")
            release.set()
            expect(page.locator("#node-hypothesis")).to_contain_text("validity")
            expect(page.locator("#masthead")).to_contain_text("Case base: starter pack")
        finally:
            release.set()
            starting.result().close()


def test_a_model_that_cannot_be_loaded_stops_the_server_with_its_reason(port, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_CHECKPOINTS", str(tmp_path / "missing"))
    with pytest.raises(WorkbenchError, match="WORKBENCH_CHECKPOINTS names"):
        launch(port=port, prevent_thread_lock=True, quiet=True)
    with pytest.raises(httpx.ConnectError):
        httpx.get(f"http://127.0.0.1:{port}", trust_env=False)


def test_it_starts_uninstalled_as_on_a_space(monkeypatch):
    def find(name, installed=metadata.distribution):
        return installed("no-such-package" if name == "entailment-workbench" else name)

    monkeypatch.setattr(metadata, "distribution", find)
    starting = warm_up.WarmUp()
    starting.run()
    assert starting.opening().tree.finished
