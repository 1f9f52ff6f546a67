from dataclasses import replace
from xml.etree import ElementTree

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from workbench.data import starter
from workbench.figures.case_map import case_map, onto_prototype_plane
from workbench.figures.scatter import hover_text
from workbench.figures.sentence_map import project, sentence_map
from workbench.figures.tree import tree_svg
from workbench.reasoning import models

PIECES = ["<a>", "</b>", "&amp;", "&", '"', "'", "\\", "\\n", "\\N", "->", ";", "{", "|", "é", "東", " ", "word"]


def drawn_text(svg, node):
    group = ElementTree.fromstring(svg).find(f".//*[@id='node-{node}']")
    return [element.text for element in group.iter("{http://www.w3.org/2000/svg}text")]


@given(text=st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_is_drawn_as_itself(explanation, text):
    _, *lines = drawn_text(tree_svg(replace(explanation, hypothesis=text)), "hypothesis")
    assert "".join("".join(lines).split()) == text.replace(" ", "")


def test_the_tree_shows_sentences_wrapped_and_no_ids(explanation):
    svg = tree_svg(explanation)
    for leaf in explanation.leaves:
        _, *lines = drawn_text(svg, leaf)
        assert " ".join(lines) == explanation.facts[leaf]
        assert max(map(len, lines)) <= 30
    assert "sent" not in "".join(ElementTree.fromstring(svg).itertext())


@pytest.mark.parametrize("count", [2, 3, 200])
def test_t_sne_places_few_points_or_many(count):
    points = torch.tensor(project(tuple(starter.corpus()[:count]), models.encoder(True)))
    assert points.isfinite().all()
    assert len(points.unique(dim=0)) == count


def test_the_sentence_map_has_every_sentence_and_edge(explanation):
    traces = {trace.name: trace for trace in sentence_map(explanation, models.encoder(True), "int1").data}
    assert len(traces["used fact"].x) == len(explanation.leaves)
    assert len(traces["distractor"].x) == len(explanation.facts) - len(explanation.leaves)
    assert len(traces["intermediate"].x) == len(explanation.steps) - 1
    edges = [traces[name].x.count(None) for name in ("selected step", "tree edge")]
    assert edges == [len(explanation.steps[0].premises), sum(len(step.premises) for step in explanation.steps[1:])]


def test_hover_text_is_not_markup():
    assert hover_text(["<b>a</b> & b"]) == "&lt;b&gt;a&lt;/b&gt; &amp; b"


def test_the_case_map_keeps_each_case_nearest_its_own_prototype():
    base, protonet = models.case_base(), models.protonet()
    cases, stars = (
        torch.tensor(onto_prototype_plane(v, protonet.prototypes)) for v in (base.embeddings, protonet.prototypes)
    )
    assert torch.equal(torch.cdist(cases, stars).argmin(1), protonet.probabilities(base.embeddings).argmax(1))
    assert sum(len(trace.x) for trace in case_map(base, protonet.prototypes).data) == len(base.cases) + 3
