"""The page in Chromium: from a click until the browser has drawn the server's reply."""

import shutil
import time
from collections import defaultdict
from importlib.util import find_spec
from typing import Any

import psutil

from workbench.benchmark.commands import server
from workbench.benchmark.timing import Timings
from workbench.data import starter

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
_TIME_AN_ACTION = """async (detail) => {
    const tab = document.getElementById("explain");
    const start = performance.now();
    document.dispatchEvent(new CustomEvent("workbench:act", { detail }));
    do await new Promise(requestAnimationFrame); while (tab.dataset.state !== "idle");
    return (performance.now() - start) / 1000;
}"""
_SETTLE_MILLISECONDS = 500  # a user does not click while the last t-SNE is still being drawn


def can_time_page() -> bool:
    return bool(CHROMIUM and find_spec("playwright"))


def time_page() -> tuple[Timings, float]:
    """The timings, and the gigabytes that the server then holds."""
    from playwright.sync_api import sync_playwright

    from workbench.ui.explain.opening import opening_workspace

    opening_workspace()  # as on every start but the very first, it is then in the cache
    timings: Timings = defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        page, start = browser.new_page(), time.perf_counter()
        with server() as (url, process):
            page.goto(url, wait_until="commit")
            page.wait_for_selector("#explain[data-state=idle] #tree svg")
            timings["start to a usable page"].append(time.perf_counter() - start)
            for number, example in enumerate(starter.examples()[1:13]):
                opening = _act(page, act="open_example", key=example.id)
                if number == 0:
                    timings["start to the first new tree"].append(time.perf_counter() - start)
                else:
                    timings["page: open an example and explain it"].append(opening)
                page.wait_for_timeout(_SETTLE_MILLISECONDS)
                for name, request in (
                    ("click a node", {"act": "select", "node": "hypothesis"}),
                    ("switch a fact off", {"act": "enable_fact", "node": "sent1", "on": False}),
                    ("undo", {"act": "undo"}),
                ):
                    timings[f"page: {name}"].append(_act(page, **request))
                    page.wait_for_timeout(_SETTLE_MILLISECONDS)
            return timings, psutil.Process(process).memory_info().rss / 2**30


def _act(page: Any, **request: object) -> float:
    return page.evaluate(_TIME_AN_ACTION, request)
