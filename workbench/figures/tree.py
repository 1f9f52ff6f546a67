"""The tree as Graphviz source and as SVG."""

import textwrap

import graphviz

from workbench.figures.drawing import inline_svg, label_of
from workbench.figures.labels import KIND_COLOURS, node_name, step_caption
from workbench.proofs.step import ROOT
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.trace import verdict_of

LINE_WIDTH = 30
_STYLES = {
    "used fact": {"style": "filled", "fillcolor": "#e7f3ff"},
    "intermediate": {"style": "filled,rounded", "fillcolor": "#f3eeff", "penwidth": "1.5"},
    "hypothesis": {"style": "filled,rounded", "fillcolor": "#fff1e6", "peripheries": "2"},
}


def tree_dot(explanation: Explanation) -> str:
    graph = graphviz.Digraph(
        graph_attr={"rankdir": "BT", "bgcolor": "transparent", "nodesep": "0.2", "ranksep": "0.35", "pad": "0.1"},
        node_attr={"shape": "box", "fontname": "Helvetica", "fontsize": "13", "margin": "0.1,0.07"},
        edge_attr={"color": "#8a929e", "arrowsize": "0.7", "penwidth": "1.3"},
    )
    captions = {node: node_name(node) for node in (*explanation.leaves, ROOT)}
    captions |= {step.id: step_caption(step) for step in explanation.steps}
    sentences = explanation.sentences
    for node, caption in captions.items():
        kind = explanation.kind_of(node)
        width = 2 * LINE_WIDTH if node == ROOT else LINE_WIDTH
        label = label_of([caption, *textwrap.wrap(sentences[node], width, break_on_hyphens=False)])
        graph.node(node, label, id=f"node-{node}", color=KIND_COLOURS[kind], **_STYLES[kind])
    for step in explanation.steps:
        holds = step.validity is None or verdict_of(step.validity) == "supported"
        for premise in step.premises:
            graph.edge(premise, step.id, id=f"edge-{premise}-{step.id}", style="solid" if holds else "dashed")
    if not any(step.id == ROOT for step in explanation.steps):
        # Keeps the hypothesis on top while the tree grows towards it.
        used = {premise for step in explanation.steps for premise in step.premises}
        for node in (node for node in captions if node not in used and node != ROOT):
            graph.edge(node, ROOT, style="invis")
    return graph.source


def tree_svg(explanation: Explanation) -> str:
    return inline_svg(tree_dot(explanation))
