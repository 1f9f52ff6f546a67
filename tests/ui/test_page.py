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


def choose(page, label, option):
    page.get_by_label(label, exact=True).click()
    page.get_by_role("option", name=option).first.click()


def wait_for_tree(page, words):
    expect(page.locator("#node-hypothesis")).to_contain_text(words)
    expect(page.locator("#node-hypothesis")).to_contain_text("validity")


def test_opens_on_an_explained_example_that_fits_the_screen(page):
    wait_for_tree(page, "A shout cannot travel")
    expect(page.locator("#masthead")).to_contain_text("Case base: starter pack (180 cases)")
    for part in ("#tree svg", "#step .conclusion", "#step .patterns", "button.main"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_main_path_shows_the_trace_in_all_four_views(page, user, reasoner):
    facts = [*FACTS, "Bicycles have two wheels."]
    expected = reasoner.prove(HYPOTHESIS, facts)
    step = expected.steps[0]
    user.explain(HYPOTHESIS, facts)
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
    expect(page.locator("#example").get_by_role("option")).to_have_count(1)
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


def test_cancel_keeps_the_tree_so_far(page, user, monkeypatch):
    release, generate = threading.Event(), models.generator().generate
    monkeypatch.setattr(models.generator(), "generate", lambda *args: release.wait(60) and generate(*args))
    user.enter(HYPOTHESIS, FACTS)
    page.get_by_role("button", name="Explain", exact=True).click()
    expect(user.status).to_contain_text("Building the tree")
    user.press("Cancel")
    expect(user.status).to_contain_text("Cancelled")
    release.set()
    user.press("Finish")
    wait_for_tree(page, HYPOTHESIS)


def test_bad_input_is_explained_and_kept(page, user):
    user.explain("", FACTS)
    expect(user.status).to_contain_text("The hypothesis is empty")
    user.type("Hypothesis", HYPOTHESIS)
    user.type("Fact 2", "word " * 200)
    user.press("Explain")
    expect(user.status).to_contain_text("Fact 2 has 999 characters")
    expect(page.get_by_label("Fact 2", exact=True)).to_have_value("word " * 200)
    expect(page.locator("#tree .node")).to_have_count(1)


def test_searches_an_uploaded_corpus(page, user, tmp_path):
    (tmp_path / "facts.txt").write_text("\n".join(FACTS), encoding="utf-16")
    page.get_by_label("Task").select_option("3")
    user.type("Hypothesis", HYPOTHESIS)
    page.get_by_text("Find facts in a corpus").click()
    user.upload("Upload my corpus", tmp_path / "facts.txt")
    expect(page.get_by_label("My corpus")).to_be_checked()
    user.press("Explain")
    wait_for_tree(page, HYPOTHESIS)
    expect(page.locator("#tree")).to_contain_text(FACTS[0])
    expect(page.locator(".fact")).to_have_count(len(FACTS))


def test_users_text_stays_text(page, user):
    markup = '<img src=x> </textarea>" {{name}} ${1+1} &amp; @children'
    user.explain(markup, [f"{markup} is a tag.", "A tag is text."])
    wait_for_tree(page, "<img src=x>")
    expect(page.get_by_label("Fact 1", exact=True)).to_have_value(f"{markup} is a tag.")
    page.locator("#node-hypothesis").click()
    expect(page.locator("#step .conclusion")).to_contain_text(markup)
    expect(page.locator("#explain .desk img, #tree img")).to_have_count(0)


def test_a_question_becomes_an_editable_hypothesis(page):
    page.get_by_text("Start from a question").click()
    page.get_by_label("Question", exact=True).fill("Which city does Ana live in?")
    page.get_by_label("Answer", exact=True).fill("Lisbon")
    page.get_by_role("button", name="Turn into the hypothesis").click()
    expect(page.get_by_label("Hypothesis", exact=True)).to_have_value("Ana lives in Lisbon.")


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


def test_a_public_host_offers_no_download_and_refuses_one(page, monkeypatch):
    installed = []
    monkeypatch.setattr(workbench_page, "install", lambda: installed.append(True))
    button = page.get_by_role("button", name="Download EntailmentBank")
    expect(button).to_be_visible()
    monkeypatch.setenv("SPACE_ID", "owner/workbench")
    button.click()
    expect(page.get_by_text("Only this app's owner can install")).to_be_visible()
    page.reload()
    expect(page.locator("#sentence-map .point").first).to_be_visible()
    expect(button).to_be_hidden()
    assert installed == []
