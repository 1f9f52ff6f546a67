"""The page in a real Chromium, on the real weights."""

import threading
from functools import partial

import pytest
from playwright.sync_api import expect

from workbench.data.download import install
from workbench.reasoning import models
from workbench.ui import page as workbench_page

HYPOTHESIS = "Zoë pays a toll."
FACTS = ["Zoë drives a lorry.", "A lorry is a kind of heavy vehicle.", "Whoever drives a heavy vehicle pays a toll."]


def explain(page, hypothesis, facts):
    page.get_by_label("Hypothesis", exact=True).fill(hypothesis)
    page.get_by_label("Facts, one a line").fill("\n".join(facts))
    page.get_by_role("button", name="Explain").click()


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option).first.click()


def wait_for_tree(page, words):
    expect(page.locator("#node-hypothesis")).to_contain_text(words)
    expect(page.locator("#node-hypothesis")).to_contain_text("validity")


def test_opens_on_an_explained_example_that_fits_the_screen(page):
    wait_for_tree(page, "A shout cannot travel")
    expect(page.locator("#masthead")).to_contain_text("Case base: starter pack (180 cases)")
    for part in ("#tree svg", "#step .conclusion", "#step .patterns", "button.primary"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_main_path_shows_the_trace_in_all_four_views(page, reasoner):
    facts = [*FACTS, "Bicycles have two wheels."]
    expected = reasoner.prove(HYPOTHESIS, facts)
    step = expected.steps[0]
    explain(page, HYPOTHESIS, facts)
    wait_for_tree(page, HYPOTHESIS)
    expect(page.locator("#status")).to_contain_text(expected.verdict.capitalize())
    expect(page.locator("#tree .node")).to_have_count(len(expected.leaves) + len(expected.steps))

    page.locator("#node-hypothesis").click()
    expect(page.locator("#step")).to_contain_text("Not prompted")
    page.get_by_role("button", name="What would the generator conclude?").click()
    expect(page.locator("#step")).to_contain_text("The generator concludes")

    page.locator("#node-int1").press("Enter")
    expect(page.locator("#step .conclusion")).to_contain_text(step.conclusion)
    assert page.locator("#step pre").text_content() == step.prompt
    for panel, cases in (("#kept-cases", step.cases), ("#retrieved-cases", step.retrieved)):
        expect(page.locator(f"{panel} .concludes")).to_have_text([f"⇒ {found.case.conclusion}" for found in cases])
    expect(page.locator(".patterns .number")).to_have_text([f"{share:.0%}" for share in step.patterns.values()])

    points = page.locator("#sentence-map .scatterlayer .point")
    expect(points).to_have_count(len(expected.sentences))
    before = points.last.get_attribute("transform")
    page.get_by_label("Base encoder").check()
    expect(points.last).not_to_have_attribute("transform", before)


def test_an_example_can_be_found_and_opened_by_keyboard(page):
    picker = page.get_by_label("Example", exact=True)
    picker.click()
    picker.press("ControlOrMeta+a")
    picker.press_sequentially("suitcase")
    expect(page.get_by_role("option")).to_have_count(1)
    picker.press("ArrowDown")
    picker.press("Enter")
    wait_for_tree(page, "Mateo must pay")


def test_the_tree_zooms_and_pans(page):
    root = page.locator("#node-hypothesis")
    fitted = root.bounding_box()
    page.locator("#tree").get_by_role("button", name="Zoom in").click()
    zoomed = root.bounding_box()
    assert zoomed["width"] > 1.2 * fitted["width"]
    page.locator("#tree svg").drag_to(page.locator("#tree svg"), target_position={"x": 40, "y": 40})
    assert root.bounding_box()["x"] < zoomed["x"] - 100
    page.get_by_role("button", name="Fit").click()
    assert root.bounding_box() == pytest.approx(fitted, abs=1)


def test_cancel_keeps_the_tree_so_far(page, monkeypatch):
    release, generate = threading.Event(), models.generator().generate
    monkeypatch.setattr(models.generator(), "generate", lambda *args: release.wait(60) and generate(*args))
    explain(page, HYPOTHESIS, FACTS)
    expect(page.locator("#status")).to_contain_text("Building the tree")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#status")).to_contain_text("Cancelled")
    release.set()
    expect(page.locator("#tree .node")).to_have_count(4)
    page.get_by_role("button", name="Explain").click()
    wait_for_tree(page, HYPOTHESIS)


def test_a_tree_that_the_server_forgot_is_not_mistaken_for_another(page, app):
    explain(page, HYPOTHESIS, FACTS)
    wait_for_tree(page, HYPOTHESIS)
    expect(page.locator("#sentence-map .scatterlayer .point")).to_have_count(5)
    app.state_holder.session_data.clear()
    page.locator("#node-hypothesis").click()
    expect(page.get_by_text("The server no longer has this tree")).to_be_visible()
    expect(page.locator("#step")).not_to_contain_text("shout")


def test_bad_input_is_explained_and_kept(page):
    explain(page, "", FACTS)
    expect(page.get_by_role("alert")).to_contain_text("The hypothesis is empty")
    expect(page.get_by_label("Facts, one a line")).to_have_value("\n".join(FACTS))


def test_users_text_stays_text(page):
    markup = "<img src=x> {{name}} ${1+1} &amp; @children"
    explain(page, markup, [f"{markup} is a tag.", "A tag is text."])
    wait_for_tree(page, markup)
    page.locator("#node-hypothesis").click()
    expect(page.locator("#step .conclusion")).to_contain_text(markup)
    expect(page.locator("#explain img")).to_have_count(0)


def test_a_question_becomes_an_editable_hypothesis(page):
    page.get_by_text("Or start from a question").click()
    page.get_by_label("Question", exact=True).fill("Which city does Ana live in?")
    page.get_by_label("Answer", exact=True).fill("Lisbon")
    page.get_by_role("button", name="Turn into the hypothesis").click()
    expect(page.get_by_label("Hypothesis", exact=True)).to_have_value("Ana lives in Lisbon.")


def test_searches_an_uploaded_corpus(page, tmp_path):
    (tmp_path / "facts.txt").write_text("\n".join(FACTS), encoding="utf-16")
    page.get_by_label("Hypothesis", exact=True).fill(HYPOTHESIS)
    choose(page, "Task", "Search a corpus")
    page.get_by_label("My file").check()
    page.locator("input[type=file]").set_input_files(tmp_path / "facts.txt")
    expect(page.locator(".file-preview")).to_contain_text("facts")
    page.get_by_role("button", name="Explain").click()
    wait_for_tree(page, HYPOTHESIS)
    expect(page.locator("#tree")).to_contain_text(FACTS[0])


def test_the_cases_tab_searches_and_plots(page):
    base = models.case_base()
    page.get_by_role("tab", name="Cases").click()
    expect(page.locator("#case-map .scatterlayer .point")).to_have_count(len(base.cases) + 3)
    page.get_by_label("Search the cases").fill("water")
    expect(page.locator("#case-results .concludes")).to_have_count(len(base.search("water")))


def test_the_download_button_brings_dev_questions(
    page, upstream, upstream_checksums, serve_folder, tmp_path, monkeypatch
):
    monkeypatch.setenv("WORKBENCH_DATA", str(tmp_path / "bank"))
    monkeypatch.setattr(workbench_page, "install", partial(install, serve_folder(upstream)[0], upstream_checksums))
    page.get_by_role("button", name="Download EntailmentBank").click()
    expect(page.locator("#masthead")).to_contain_text("EntailmentBank train + starter pack")
    choose(page, "Example", "Dev: What happens to the milk chocolate")
    wait_for_tree(page, "the milk chocolate in the car melts")
