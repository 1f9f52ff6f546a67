"""Nothing is lost or crossed: reloads, restarts, two tabs, full storage and several visitors."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from workbench.reasoning import models
from workbench.reasoning.session import Session

APP = Path(__file__).parents[2] / "app.py"
HYPOTHESIS = "A wren lays eggs."
FACTS = ["A wren is a kind of bird.", "Birds lay eggs."]


def test_work_survives_a_reload_and_another_example(page, user):
    user.explain(HYPOTHESIS, FACTS)
    user.press("Lock")
    page.reload()
    expect(user.node("hypothesis")).to_contain_text(HYPOTHESIS)
    expect(user.node("hypothesis")).to_contain_text("locked")

    page.get_by_label("Example", exact=True).click()
    page.get_by_role("option", name="milk chocolate").click()
    expect(user.node("hypothesis")).to_contain_text("milk chocolate")
    user.wait()  # the tree is stored when its search ends
    page.reload()
    expect(user.node("hypothesis")).to_contain_text("milk chocolate")
    user.press("My work")
    user.press("Open", "#stored-work")
    expect(user.node("hypothesis")).to_contain_text("locked")


def stored_titles(page):
    records = page.evaluate("Object.entries(localStorage).filter(([key]) => key.includes(':workspace:'))")
    return sorted(json.loads(record)["title"] for _, record in records)


def test_undo_returns_to_another_problem_without_writing_over_this_one(page, user):
    for hypothesis in ("First.", "Second."):
        user.press("New")
        user.type("Hypothesis", hypothesis)
    user.press("My work")
    user.press("Open", "#stored-work")
    user.type("Hypothesis", "First, edited.")
    for button, shown, stored in [
        ("Undo", "First.", "First."),
        ("Undo", "Second.", "First."),
        ("Redo", "First.", "First."),
        ("Redo", "First, edited.", "First, edited."),
    ]:
        user.press(button)
        expect(user.node("hypothesis")).to_contain_text(shown)
        assert stored_titles(page) == [stored, "Second."]
    expect(page.locator("#trouble")).to_be_hidden()


def test_own_cases_follow_the_user_across_tabs_and_a_removed_one_stays_removed(page, user, visit):
    other_page = page.context.new_page()
    other_page.goto(page.url)
    other = visit(other_page)
    other.press("New")
    other.type("Hypothesis", "Another problem.")
    user.explain(HYPOTHESIS, FACTS)
    user.press("Save as my case")

    other.open_tab("Save and export")
    other.press("Undo")
    expect(other_page.locator("#files .concludes")).to_contain_text(HYPOTHESIS)
    other.press("Remove")
    other.press("My work")
    other.press("Open", "#stored-work")
    expect(other.node("hypothesis")).to_contain_text(HYPOTHESIS)
    expect(other_page.locator("#files .concludes")).to_have_count(0)
    page.reload()
    user.wait()
    user.open_tab("Save and export")
    expect(page.locator("#files")).to_contain_text("none yet")


@contextmanager
def serving(port):
    """`python app.py` in a process of its own, which is killed at the end."""
    environment = os.environ | {"GRADIO_SERVER_PORT": str(port), "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen([sys.executable, APP], env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Running on" in line for line in server.stdout)
            yield
        finally:
            server.kill()


def test_work_survives_a_restart_of_the_server(browser, visit):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with browser.new_page() as page:
        with serving(port):
            page.goto(f"http://127.0.0.1:{port}")
            user = visit(page)
            user.explain(HYPOTHESIS, FACTS)
        user.press("Lock")
        expect(page.locator("#trouble")).to_contain_text("The server did not answer")
        with serving(port):
            page.reload()
            expect(user.node("hypothesis")).to_contain_text(HYPOTHESIS)
            user.press("Lock")
            expect(user.node("hypothesis")).to_contain_text("locked")


def test_an_open_page_carries_on_when_the_server_has_forgotten_it(user, app):
    user.explain(HYPOTHESIS, FACTS)
    app.state_holder.session_data.clear()
    user.press("Lock")
    expect(user.node("hypothesis")).to_contain_text("locked")
    expect(user.node("hypothesis")).to_contain_text(HYPOTHESIS)


def test_two_tabs_keep_both_versions(page, user, visit):
    user.explain(HYPOTHESIS, FACTS)
    other_page = page.context.new_page()
    other_page.goto(page.url)
    other = visit(other_page)
    other.type("Hypothesis", "The second tab's hypothesis.")
    user.type("Hypothesis", "The first tab's hypothesis.")
    expect(page.locator("#trouble")).to_contain_text("Both versions are kept")
    for tab, text in ((page, "The first tab's hypothesis."), (other_page, "The second tab's hypothesis.")):
        tab.reload()
        expect(tab.get_by_label("Hypothesis", exact=True)).to_have_value(text)


def test_a_failed_save_is_shown_and_the_file_still_holds_everything(page, user, tmp_path):
    page.evaluate("""() => {
        for (let size = 2 ** 22, n = 0; size >= 1; n++) {
            try { localStorage.setItem(`filler${n}`, "x".repeat(size)); } catch { size >>= 1; }
        }
    }""")
    user.explain(HYPOTHESIS, FACTS)
    expect(page.locator("#trouble")).to_contain_text("Not saved")
    user.open_tab("Save and export")
    page.get_by_label("Notes").fill("Check the second fact.")
    saved = user.download("Save the workspace as a file")
    assert Session.open(saved).workspace.notes == "Check the second fact."

    user.press("New")
    (tmp_path / "other.json").write_text("{}")
    user.upload("Open a workspace file", tmp_path / "other.json")
    expect(page.get_by_text("This is not a workspace")).to_be_visible()
    user.upload("Open a workspace file", saved)
    expect(user.node("hypothesis")).to_contain_text(HYPOTHESIS)


def test_leaving_a_problem_that_was_not_saved_is_pointed_out(page, user):
    page.evaluate("""() => {
        const store = Storage.prototype.setItem;
        Storage.prototype.setItem = function (key, value) {
            if (value.includes("Too large")) throw new DOMException("", "QuotaExceededError");
            store.call(this, key, value);
        };
    }""")
    user.type("Hypothesis", "Too large to store.")
    user.press("New")
    expect(page.locator("#trouble")).to_contain_text("was not saved")
    user.press("Undo")
    expect(user.node("hypothesis")).to_contain_text("Too large to store.")


def test_a_stored_workspace_that_cannot_be_read_is_left_alone(page, user):
    user.explain(HYPOTHESIS, FACTS)
    key = page.evaluate("sessionStorage.getItem('workbench:open')")
    page.evaluate("key => localStorage[key] = localStorage[key].replace('\"version\":1', '\"version\":99')", key)
    page.reload()
    expect(user.status).to_contain_text("format version 99")
    user.explain("Ice melts.", ["Ice is frozen water."])
    assert HYPOTHESIS in page.evaluate("key => localStorage[key]", key)


def test_eight_visitors_are_served_apart_and_a_click_does_not_wait_for_a_search(browser, app, visit, monkeypatch):
    pages = [browser.new_page() for _ in range(8)]
    for page in pages:
        page.goto(app.local_url)
    users = [visit(page) for page in pages]
    release, validity = threading.Event(), models.verifier().validity
    monkeypatch.setattr(models.verifier(), "validity", lambda steps: release.wait(120) and validity(steps))
    for number, user in enumerate(users[1:]):
        user.enter(f"Visitor{number} lays eggs.", [f"Visitor{number} is a bird.", FACTS[1]])
        user.page.get_by_role("button", name="Explain", exact=True).click()
    users[0].select("hypothesis")
    expect(pages[0].locator("#step h2")).to_contain_text("Last step")
    release.set()
    for number, user in enumerate(users[1:]):
        expect(user.node("hypothesis")).to_contain_text("validity")
        expect(user.node("sent1")).to_contain_text(f"Visitor{number} is a bird.")
    assert "Visitor" not in pages[0].content()
    for page in pages:
        page.close()
