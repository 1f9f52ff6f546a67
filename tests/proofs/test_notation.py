import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench import WorkbenchError
from workbench.evaluation.metrics import score_tree
from workbench.proofs.notation import parse_context, parse_steps, write_proof
from workbench.proofs.problem import Problem
from workbench.proofs.step import Step
from workbench.proofs.tree import Tree
from workbench.proofs.words import words

TRICKY = st.lists(st.sampled_from([";", ":", "&", " -> ", "-", ">", "\n", " ", "sent1", "é", "word"])).map("".join)


def test_reads_a_proof():
    steps = parse_steps("$proof$ = sent1 & sent2 -> int1: ice is cold; int1 & sent3 -> hypothesis; ", "H")
    assert steps == [Step("int1", ("sent1", "sent2"), "ice is cold"), Step("hypothesis", ("int1", "sent3"), "H")]


def test_skips_malformed_segments_and_empties_text_with_a_second_colon():
    steps = parse_steps("no arrow; sent1 -> a -> int1: x; sent1 -> int2: ratio 1:2", "H")
    assert steps == [Step("int2", ("sent1",), "")]


@given(TRICKY)
def test_no_conclusion_breaks_the_notation(text):
    steps = [Step("int1", ("sent1", "sent2"), text), Step("hypothesis", ("int1",), "H")]
    proof = write_proof(steps)
    first, last = parse_steps(proof, "H")
    assert (first.premises, words(first.conclusion), last) == (steps[0].premises, words(text), steps[1])
    assert (proof.count("->"), proof.count("&"), proof.count("\n")) == (2, 1, 0)


def test_context_keeps_its_own_ids():
    assert parse_context("sent3: a: b sent1: c") == {"sent3": "a: b", "sent1": "c"}


@pytest.mark.parametrize("context", ["", "no labels", "stray sent1: a", "sent1: a sent1: b"])
def test_refuses_a_malformed_context(context):
    with pytest.raises(WorkbenchError, match="context"):
        parse_context(context)


NODES = st.sampled_from(["sent1", "sent2", "sent", "int1", "int2", "hypothesis", "", "é"])
SEGMENTS = st.builds("{} -> {}{}".format, st.lists(NODES, max_size=3).map(" & ".join), NODES, st.just(": a") | TRICKY)
PROOFS = st.lists(SEGMENTS | TRICKY | st.text(), max_size=4).map("; ".join)


@settings(max_examples=300)
@given(PROOFS)
def test_any_proof_gives_steps_a_score_and_a_tree_or_a_clear_error(proof):
    steps = parse_steps(proof, "H")
    assert len(steps) <= proof.count("->")
    assert all(step.premises and not set(";:") & set(step.conclusion) for step in steps)
    gold = Problem("", "H", {"sent1": "a", "sent2": "b"}, "sent1 & sent2 -> hypothesis;")
    assert all(0 <= figure <= 1 for figure in vars(score_tree(proof, gold)).values())
    try:
        assert Tree(tuple(steps)).steps[-1].conclusion == "H"
    except WorkbenchError as error:
        assert str(error).endswith(".")


@settings(max_examples=300)
@given(st.lists(st.sampled_from([" sent1:", " sent2: ", "sent3:", "sent"]) | TRICKY | st.text()).map("".join))
def test_any_context_keeps_all_its_text_or_gives_a_clear_error(context):
    try:
        facts = parse_context(context)
    except WorkbenchError as error:
        assert str(error).startswith("A context")
    else:
        rewritten = " ".join(f"{label}:{text}" for label, text in facts.items())
        assert "".join(rewritten.split()) == "".join(context.split())
