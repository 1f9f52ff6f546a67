"""Single moves, on the real weights."""

import json
import re

import pytest

from workbench import Session, WorkbenchError
from workbench.evaluation.changes import changes
from workbench.figures.drawing import inline_svg
from workbench.figures.formats import export, render
from workbench.figures.tree import tree_dot, tree_svg
from workbench.proofs.step import ROOT
from workbench.reasoning import automatic, edits, manual, pasted, planner
from workbench.reasoning.trace import Steering

FACTS = ["A wren is a bird.", "Birds lay eggs.", "A nest holds eggs.", "A nest is a shelter.", "Fish swim."]
PROOF = (
    "sent1 & sent2 -> int1: A wren lays eggs.; sent3 & sent4 -> int2: A shelter holds eggs.; int1 & int2 -> hypothesis;"
)


@pytest.fixture
def empty(reasoner):
    return Session(reasoner.start("A shelter holds what a wren lays.", FACTS))


@pytest.fixture
def built(empty):
    """With steps that count as the reasoner's."""
    return Session(pasted.with_proof(empty.tree, PROOF, own=False)[0])


def test_regenerate_redoes_only_what_depends_on_the_edit(built):
    old = built.tree
    assert built.do(edits.edit_fact, "sent1", "A robin is a bird.").stale == {"int1", ROOT}
    assert built.tree.verdict == "unsupported"
    new = built.do(automatic.regenerate)
    assert new.finished
    assert "robin" in new.step_of["int1"].conclusion
    assert new.step_of["int2"] == old.step_of["int2"]
    assert [(change.old.id, change.new.id) for change in changes(old, new)] == [("int1", "int1"), (ROOT, ROOT)]


def test_an_edit_that_is_typed_back_leaves_nothing_stale(built):
    built.do(edits.edit_fact, "sent1", "A robin is a bird.")
    assert built.do(edits.edit_fact, "sent1", FACTS[0]).finished


def test_a_typed_conclusion_is_judged_at_once_and_kept(built):
    tree = built.do(manual.reword, "int1", "A wren lays no eggs.")
    assert tree.stale == {ROOT}
    assert tree.step_of["int1"].validity < 0.5
    built.do(edits.edit_fact, "sent2", "All birds lay eggs.")
    assert built.do(automatic.regenerate).step_of["int1"].conclusion == "A wren lays no eggs."


def test_a_locked_step_on_a_deleted_fact_is_no_proof(built):
    built.do(edits.lock, "int1")
    built.do(edits.delete_fact, "sent2")
    tree = built.do(automatic.explain)
    assert (tree.assumed, tree.verdict) == (["sent2"], "unsupported")
    assert "sent2" not in tree.to_dict()["facts"]
    with pytest.raises(WorkbenchError, match="only assumed"):
        render(tree, "proof")
    built.do(edits.lock, "int1", False)
    assert "sent2" not in built.do(automatic.regenerate).facts


def test_finish_builds_on_the_users_step(empty):
    proposal = manual.draft(empty.tree, ["sent1", "sent2"])
    empty.do(manual.accept, proposal)
    assert "int1" in planner.suggest(empty.tree)[0].premises + planner.suggest(empty.tree)[1].premises
    tree = empty.do(automatic.finish)
    assert tree.finished
    assert tree.proof_steps[0].conclusion == proposal.step.conclusion


def test_single_steps_reach_the_hypothesis(empty):
    for count in range(1, 5):
        if not empty.tree.finished:
            assert len(empty.do(automatic.take_step).steps) == count
    assert empty.tree.finished


def test_finish_supplies_an_assumed_premise_from_the_facts(reasoner):
    session = Session(reasoner.start("A wren lays eggs.", FACTS))
    assert session.do(manual.assume, "sent1", "Birds lay eggs.").verdict == "unsupported"
    assert session.do(automatic.finish).proof == "sent1 & sent2 -> hypothesis;"


def test_a_pinned_case_stays_when_the_pattern_changes(built):
    pinned = built.tree.step_of["int1"].retrieved[-1].case
    other = next(pattern for pattern in ("if_then", "conjunction") if pattern != pinned.pattern)
    step = built.do(manual.steer, "int1", Steering(other, 2, (pinned,))).step_of["int1"]
    assert sorted(found.case.pattern for found in step.cases) == sorted([other, pinned.pattern])
    assert pinned.conclusion in step.prompt


def test_an_own_case_is_retrieved_for_its_owner_alone(built):
    untaught = built.tree
    built.do(manual.reword, "int1", "Wrens are egg layers.")
    taught = built.do(edits.teach, "int1")
    for tree, expected in ((taught, True), (untaught, False)):
        assert ("Wrens are egg layers." in manual.draft(tree, ["sent2", "sent1"]).step.prompt) == expected


@pytest.mark.parametrize(
    ("move", "arguments", "message"),
    [
        (manual.conclude, (["int1", "sent5"], "int1"), "cycle"),
        (manual.conclude, (["sent1", "sent9"], "int1"), "no fact or step called 'sent9'"),
        (manual.conclude, (["sent1", "sent2"], "int2"), "not an open goal"),
        (manual.draft, ([ROOT, "sent1"],), "can't be a premise"),
        (manual.draft, (["sent1", "sent1"],), "different premises"),
        (pasted.paste, ("int2 & sent1 -> int1: a; int1 & sent2 -> int2: b;",), "cycle"),
        (pasted.paste, ("int2 & sent1 -> hypothesis;",), "no fact or step called 'int2'"),
        (pasted.paste, ("sent1 and sent2 give the hypothesis",), "A step looks like"),
    ],
)
def test_an_impossible_move_is_explained_and_changes_nothing(built, move, arguments, message):
    before = built.do(edits.delete_step, "int1")
    with pytest.raises(WorkbenchError, match=message):
        built.do(move, *arguments)
    assert built.tree is before


@pytest.mark.parametrize("format_name", ["json", "jsonl", "proof"])
def test_an_exported_tree_can_be_pasted_back(built, empty, format_name):
    assert empty.do(pasted.paste, export(built.tree, format_name).decode()).proof == PROOF


@pytest.mark.parametrize(
    "text", [PROOF.replace("; ", "\n"), PROOF.replace("; ", "\r\n"), ";".join(reversed(PROOF.split(";")))]
)
def test_a_proof_may_have_a_step_a_line_or_start_from_the_top(empty, text):
    assert empty.do(pasted.paste, text).proof == PROOF


def test_a_step_whose_premise_has_changed_is_not_taught(built):
    built.do(edits.edit_fact, "sent1", "A robin is a bird.")
    with pytest.raises(WorkbenchError, match="Regenerate"):
        built.do(edits.teach, "int1")


@pytest.mark.parametrize("format_name", ["svg", "dot"])
def test_a_picture_carries_its_verdict(built, format_name):
    assert f"Verdict: {built.tree.verdict}" in render(built.tree, format_name)
    assert "not a proof" in render(built.do(edits.delete_step, "int1"), format_name)


def test_a_broad_tree_is_drawn_with_narrower_boxes(reasoner):
    facts = [f"Fact number {number} is long enough to fill a line or two." for number in range(4)]
    tree = pasted.paste(reasoner.start("It is so.", facts), PROOF)
    fitted, plain = (int(re.search(r"\d+", svg)[0]) for svg in (tree_svg(tree), inline_svg(tree_dot(tree))))
    assert fitted < 0.85 * plain


def test_pictures_and_json_are_what_they_say(built):
    assert export(built.tree, "pdf").startswith(b"%PDF")
    assert export(built.tree, "png").startswith(b"\x89PNG")
    assert json.loads(export(built.tree, "json"))["weakest_step"] == built.tree.weakest_step.id
