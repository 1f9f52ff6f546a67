"""Whatever a sentence holds reaches the tree, the plot and every export, and breaks no proof."""

import html
import json
from xml.etree import ElementTree

import pygraphviz
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.figures.formats import export
from workbench.figures.sentence_map import sentence_map
from workbench.proofs.notation import parse_context, parse_steps
from workbench.reasoning import edits, models, pasted
from workbench.reasoning.workspace import Workspace

PIECES = ["Zoë", "東京", "<b>", "a;b", "c:d", "R&D", "x->y", "->", '"hi"', "C:\\new"]
ODD = " ".join(PIECES)
FACTS = [f"{ODD} is a kind of sign.", "A sign is a kind of notice.", "Notices are red."]


@pytest.fixture(scope="module")
def tree(reasoner):
    """With the odd text in a fact, in a conclusion and in the hypothesis."""
    found = reasoner.prove(f"{ODD} is red.", FACTS, use_all=True)
    conclusion = f"{ODD} is a notice."
    typed = pasted.paste(found, "sent1 & sent2 -> int1: a notice; int1 & sent3 -> hypothesis;")
    return edits.edit_conclusion(typed, "int1", conclusion)


def picture_text(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


READERS = {
    "text": bytes.decode,
    "json": lambda content: " ".join(
        [*json.loads(content)["facts"].values(), *(step["conclusion"] for step in json.loads(content)["steps"])]
    ),
    "svg": picture_text,
    "dot": lambda content: picture_text(pygraphviz.AGraph(content.decode()).draw(format="svg", prog="dot")),
}


@pytest.mark.parametrize("name", READERS)
def test_an_export_has_all_three_sentences(tree, name):
    words = READERS[name](export(tree, name)).split()
    assert {piece: words.count(piece) for piece in PIECES} == dict.fromkeys(PIECES, 3)


def test_the_proof_notation_keeps_its_shape_and_the_words(tree):
    row = json.loads(export(tree, "jsonl"))
    assert (row["hypothesis"], parse_context(row["context"])) == (tree.hypothesis, tree.facts)
    assert export(tree, "proof").decode().strip() == row["proof"]
    first, last = parse_steps(row["proof"], tree.hypothesis)
    assert (first.premises, last.premises) == (("sent1", "sent2"), ("int1", "sent3"))
    assert first.conclusion == 'Zoë 東京 <b> a；b c：d R＆D x→y → "hi" C：\\new is a notice.'


def test_a_workspace_keeps_them(tree):
    assert Workspace.from_json(Workspace(tree).to_json()).tree.sentences == tree.sentences


def test_the_plot_has_them_as_text(tree):
    hovers = [text for trace in sentence_map(tree, models.encoder(True)).data for text in trace.hovertext or ()]
    assert not any("<b>" in text for text in hovers)
    assert sum(ODD in html.unescape(text.replace("<br>", " ")) for text in hovers) == 3


def test_a_generated_tree_keeps_its_shape(reasoner):
    found = reasoner.prove(f"{ODD} is red.", FACTS, use_all=True)
    read = parse_steps(found.proof, found.hypothesis)
    assert [(step.id, step.premises) for step in read] == [(step.id, step.premises) for step in found.steps]


NODES = st.sampled_from(["sent1", "sent2", "sent3", "sent9", "int1", "int2", "hypothesis", "", "Zoë"])
STEPS = st.builds(
    "{} {} {}{}".format,
    st.lists(NODES, max_size=3).map(" & ".join),
    st.sampled_from(["->", "->", "=>", "-> ->"]),
    NODES,
    st.sampled_from(["", ":", ": a notice", f": {ODD}", ": \x00"]),
)


@settings(max_examples=300)
@given(st.lists(STEPS, max_size=3).map("; ".join) | st.text() | st.text().map("{".__add__))
def test_any_pasted_proof_gives_a_tree_or_a_one_line_error(tree, text):
    try:
        result = pasted.paste(tree, text)
    except WorkbenchError as error:
        assert "\n" not in str(error)
    else:
        assert ElementTree.fromstring(export(result, "svg")).find(".//*[@id='node-hypothesis']") is not None
