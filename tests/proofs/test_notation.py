import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench import WorkbenchError
from workbench.proofs.notation import parse_context, parse_steps, write_proof
from workbench.proofs.step import Step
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
