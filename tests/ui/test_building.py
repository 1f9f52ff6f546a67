"""Building, steering and editing a tree in a real Chromium, on the real weights.

No test depends on what the generator writes or on how the verifier judges it, as retraining changes both.
"""

import json
import re

from playwright.sync_api import expect

HYPOTHESIS = "A wren builds nests."
FACTS = ["A wren is a kind of bird.", "Birds lay eggs.", "Animals that lay eggs build nests.", "Fish swim."]
PROOF = "sent1 & sent2 -> int1: A wren lays eggs.; int1 & sent3 -> hypothesis;"


def test_a_tree_is_built_by_hand(page, user):
    user.enter(HYPOTHESIS, FACTS)
    user.press("Build by hand")
    expect(page.locator("#suggestions .case").first).to_contain_text("Birds lay eggs.")
    user.press("Pick Fact 1")
    user.press("Pick Fact 2")
    expect(page.locator("#candidates .row").first).to_contain_text("validity")
    expect(page.locator("#step pre")).to_contain_text(f"{FACTS[0]} [AND] {FACTS[1]}")
    user.type("Or type your own conclusion", "A wren will lay eggs.")
    expect(user.node("int1")).to_contain_text("A wren will lay eggs.")
    expect(user.status).to_contain_text("Still to prove: the hypothesis")

    user.node("int1").click(modifiers=["Shift"])
    user.press("Pick Fact 3")
    user.press("Conclude")
    expect(user.status).to_contain_text("Weakest step")
    user.press("Undo")
    expect(user.node("hypothesis")).to_contain_text("open")
    user.press("Redo")
    expect(user.status).to_contain_text("Weakest step")


def test_the_keyboard_alone_builds_locks_and_replays(page, user):
    user.explain(HYPOTHESIS, FACTS)
    user.select("hypothesis")
    user.keys("Delete", "j", "Delete")
    expect(page.locator("#tree .node")).to_have_count(1)
    user.keys("1", "1")
    expect(user.node("int1")).to_contain_text("yours")
    user.keys("s")
    expect(user.node("hypothesis")).to_contain_text("validity")
    user.keys("l", "Delete", "Control+Enter")
    expect(user.node("int1")).to_contain_text("locked")
    user.keys("]")
    expect(user.status).to_contain_text("Replay: 1 of 2")
    expect(user.node("hypothesis")).to_contain_text("open")
    user.keys("]", "Escape")
    expect(user.status).to_contain_text("Weakest step")


def test_the_keyboard_walks_down_the_tree_and_keeps_its_place(page, user):
    user.enter(HYPOTHESIS, FACTS)
    user.open_tab("Save and export")
    user.type("Proof", PROOF)
    user.select("hypothesis")
    heights = []
    for _ in range(4):
        user.keys("j")
        box = page.locator("#tree .node:focus").bounding_box()
        heights.append(box["y"] + box["height"] / 2)
    assert max(heights[:2]) < min(heights[2:])
    user.select("int1")
    user.keys("l")
    expect(user.node("int1")).to_contain_text("locked")
    expect(user.node("int1")).to_be_focused()
    user.keys("l", "e", "!", "Enter")
    expect(user.node("int1")).to_contain_text("A wren lays eggs.!")


def test_an_edit_goes_stale_and_regenerates(page, user):
    user.explain(HYPOTHESIS, FACTS)
    user.type("Fact 2", "Birds lay bricks.")
    expect(user.status).to_contain_text("2 steps are stale")
    expect(user.node("int1")).to_contain_text("stale")
    user.press("Regenerate")
    expect(user.status).to_contain_text("Weakest step")
    user.press(re.compile(r"\d changes"))
    expect(page.locator("#changes ins").first).to_have_text("bricks.")
    expect(page.locator("#changes del").first).to_have_text("eggs.")

    user.press("Switch off Fact 2")
    user.press("Require Fact 4")
    user.press("Regenerate")
    expect(user.node("sent2")).to_have_count(0)
    expect(user.node("sent4")).to_have_count(1)


def test_working_backwards_leaves_an_open_goal_until_a_fact_supplies_it(page, user):
    user.enter("A wren lays eggs.", FACTS[:2])
    user.press("Build by hand")
    user.press("Pick Fact 1")
    user.press("Find the missing premise")
    expect(page.locator("#closest")).to_contain_text(FACTS[1])
    user.type("Or type the missing premise", "All birds lay eggs.")
    expect(user.node("int1")).to_contain_text("open, assumed")
    expect(user.status).to_contain_text("Still to prove: Goal 1")
    expect(page.locator(".fact")).to_have_count(2)
    user.press("Find a fact that says this")
    page.locator("#closest .row", has_text="Fact 2").get_by_role("button").click()
    expect(user.status).to_contain_text("Weakest step")
    expect(user.node("sent2")).to_have_count(1)


def test_cases_are_steered_and_taught(page, user):
    user.explain(HYPOTHESIS, FACTS)
    prompt, kept = page.locator("#step pre"), page.locator("#kept-cases .concludes")
    first = prompt.text_content()
    user.press("Conjunction")
    expect(prompt).not_to_have_text(first)
    dropped = kept.first.text_content().removeprefix("⇒ ")
    user.press("Drop", "#kept-cases")
    expect(prompt).not_to_contain_text(dropped)
    page.get_by_label("Cases in the prompt").fill("1")
    user.keys("Enter")
    expect(kept).to_have_count(1)
    page.locator("#retrieved-cases .case").last.scroll_into_view_if_needed()
    user.select("hypothesis")
    assert page.locator("#step .panel").evaluate("panel => panel.scrollTop") == 0
    user.select("int1")

    user.type("Conclusion", "A corrected conclusion about nests.")
    user.press("Save as my case")
    user.explain(HYPOTHESIS, FACTS)
    expect(user.node("int1")).to_contain_text("A corrected conclusion")
    user.open_tab("Save and export")
    assert json.loads(user.download("Export my cases").read_text())["conclusion"].startswith("A corrected")


def test_other_trees_and_which_facts_matter(page, user):
    user.explain(HYPOTHESIS, FACTS)
    edges = "[...document.querySelectorAll('#tree .edge')].map(edge => edge.id).sort()"
    first = page.evaluate(edges)
    user.open_tab("Other trees")
    user.press("Show", "#beam")
    assert page.evaluate(edges) != first
    user.press("Undo")
    user.open_tab("Which facts matter?")
    user.press("Try each fact")
    expect(page.locator("#impact td b")).to_have_text(["Fact 1", "Fact 2", "Fact 3"])
    assert page.evaluate(edges) == first


def test_facts_come_from_a_corpus_and_from_a_file(page, user, tmp_path):
    (tmp_path / "more.csv").write_text("id,fact\n1,Ice floats on water.\n")
    user.press("New")
    page.get_by_text("Find facts in a corpus").click()
    user.type("Search the corpus", "what a barrister is")
    user.press("Add", "#found")
    expect(page.get_by_label("Fact 1", exact=True)).to_have_value("A barrister is a kind of lawyer.")
    user.upload("Add facts from a file", tmp_path / "more.csv")
    expect(page.get_by_label("Fact 2", exact=True)).to_have_value("Ice floats on water.")


def test_a_proof_is_pasted_and_exported_and_a_bad_one_changes_nothing(page, user):
    user.enter(HYPOTHESIS, FACTS)
    user.open_tab("Save and export")
    user.type("Proof", PROOF)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    user.type("Proof", "sent1 & sent9 -> hypothesis;")
    for place in (user.status, page.locator("#echo")):
        expect(place).to_contain_text("There is no fact or step called 'sent9'")
    expect(page.locator("#echo")).to_be_in_viewport()
    assert user.download("EntailmentBank proof").read_text().strip() == PROOF
    assert user.download("PNG").read_bytes().startswith(b"\x89PNG")
