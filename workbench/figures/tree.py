"""The tree as Graphviz source and as SVG."""

import re
import textwrap
from functools import lru_cache

import graphviz

from workbench.figures.drawing import inline_svg, label_of
from workbench.figures.labels import KIND_COLOURS, caption
from workbench.proofs.step import ROOT
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.trace import TracedStep, verdict_of

LINE_WIDTHS = (30, 21, 15)  # characters; a broad tree gets narrower boxes
_FRAME = (600, 455)  # the page's canvas on a small laptop, in pixels
_READABLE_SCALE = 0.85
_STYLES = {
    "used fact": {"style": "filled", "fillcolor": "#e7f3ff"},
    "intermediate": {"style": "filled,rounded", "fillcolor": "#f3eeff", "penwidth": "1.5"},
    "hypothesis": {"style": "filled,rounded", "fillcolor": "#fff1e6", "peripheries": "2"},
    "assumption": {"style": "filled,dashed", "fillcolor": "#fffbe6", "penwidth": "1.5"},
}
_UNPROVED = {"style": "filled,rounded,dashed"}
_STALE = _UNPROVED | {"fillcolor": "#eceef1", "color": "#6b7280", "fontcolor": "#535c68"}
_FAILING_EDGES = {"doubtful": "#b36b00", "unsupported": "#e03131"}


def tree_dot(explanation: Explanation, line_width: int = LINE_WIDTHS[0], /, **graph_attributes: str) -> str:
    layout = {"rankdir": "BT", "bgcolor": "transparent", "nodesep": "0.2", "ranksep": "0.35", "pad": "0.1"}
    graph = graphviz.Digraph(
        graph_attr=layout | graph_attributes,
        node_attr={"shape": "box", "fontname": "Helvetica", "fontsize": "13", "margin": "0.1,0.07"},
        edge_attr={"color": "#8a929e", "arrowsize": "0.7", "penwidth": "1.3"},
    )
    nodes = list(dict.fromkeys([*explanation.leaves, *explanation.goals, ROOT, *explanation.step_of]))
    for node in nodes:
        text, longest = explanation.sentences[node], LINE_WIDTHS[0]
        # However narrow the box, a word is broken only if the widest would break it.
        width = 2 * longest if node == ROOT else min(longest, max([line_width, *map(len, text.split())]))
        lines = textwrap.wrap(text, width, break_on_hyphens=False)
        graph.node(node, label_of([caption(explanation, node), *lines]), id=f"node-{node}", **_look(explanation, node))
    for step in explanation.steps:
        for premise in step.premises:
            graph.edge(premise, step.id, id=f"edge-{premise}-{step.id}", **_edge_look(explanation, step))
    # Keeps the hypothesis on top while the tree grows towards it.
    for node in nodes:
        if node not in explanation.used and node != ROOT:
            graph.edge(node, ROOT, style="invis")
    return graph.source


def tree_svg(explanation: Explanation) -> str:
    """For the page: with the widest boxes that can be read when the whole tree is in view."""
    layouts = []
    for width in LINE_WIDTHS:
        layouts.append(_laid_out(tree_dot(explanation, width)))
        if _fitted_scale(layouts[-1]) >= _READABLE_SCALE:
            break
    return max(layouts, key=_fitted_scale)


def _fitted_scale(svg: str) -> float:
    size = re.findall(r'"([0-9]+)pt"', svg.partition(">")[0])
    return min(frame / int(side) for frame, side in zip(_FRAME, size, strict=True))


@lru_cache(maxsize=64)
def _laid_out(source: str) -> str:
    return inline_svg(source)


def _look(explanation: Explanation, node: str) -> dict[str, str]:
    kind = explanation.kind_of(node)
    look = {"color": KIND_COLOURS[kind], **_STYLES[kind]}
    if node in explanation.stale:
        return look | _STALE
    return look | _UNPROVED if node == ROOT and explanation.verdict != "supported" else look


def _edge_look(explanation: Explanation, step: TracedStep) -> dict[str, str]:
    if step.id in explanation.stale:
        return {"style": "dotted"}
    colour = None if step.validity is None else _FAILING_EDGES.get(verdict_of(step.validity))
    return {"style": "dashed", "color": colour} if colour else {"style": "solid"}
