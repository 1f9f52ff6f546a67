"""A t-SNE of one query's sentences (HiSCG figure 4)."""

from collections.abc import Sequence
from functools import lru_cache

import plotly.graph_objects as go
from sklearn.manifold import TSNE

from workbench.figures.labels import KIND_COLOURS, goal_name
from workbench.figures.scatter import INK, add_points, blank_figure, hover_text
from workbench.models.encoder import Encoder
from workbench.reasoning.explanation import Explanation

Point = tuple[float, float]
_MARKERS = {
    "distractor": ("x-thin-open", 8),
    "used fact": ("square", 11),
    "intermediate": ("circle", 13),
    "assumption": ("diamond-open", 13),
    "hypothesis": ("star", 19),
}


@lru_cache(maxsize=64)
def project(sentences: tuple[str, ...], encoder: Encoder) -> list[Point]:
    if (count := len(sentences)) < 2:
        return [(0.0, 0.0)] * count
    tsne = TSNE(
        perplexity=min(max((count - 1) / 3, 1), 30),
        # The default rate suits thousands of points, and scatters a handful at random.
        learning_rate=max(count / 6, 2),
        early_exaggeration=4,
        init="random",  # PCA fails when all the sentences are alike
        method="exact" if count <= 80 else "barnes_hut",
        max_iter=500,
        random_state=0,
    )
    return [(x, y) for x, y in tsne.fit_transform(encoder.embed(sentences).numpy()).tolist()]


def sentence_map(explanation: Explanation, encoder: Encoder, selected: str | None = None) -> go.Figure:
    """The hypothesis, facts and intermediates as `encoder` places them. The edges into `selected` stand out."""
    sentences = {node: text for node, text in explanation.sentences.items() if text}
    place = dict(zip(sentences, project(tuple(sentences.values()), encoder), strict=True))
    figure = blank_figure(height=340)
    for name, chosen, line in (
        ("tree edge", False, {"color": INK, "width": 1}),
        ("selected step", True, {"color": "#e8a200", "width": 3.5}),
    ):
        steps = [step for step in explanation.steps if (step.id == selected) == chosen]
        _add_edges(figure, [(place[node], place[step.id]) for step in steps for node in step.premises], name, line)
    for kind, (symbol, size) in _MARKERS.items():
        nodes = [node for node in sentences if explanation.kind_of(node) == kind]
        add_points(
            figure,
            [place[node] for node in nodes],
            name=kind,
            mode="markers" if kind == "distractor" else "markers+text",
            marker={"symbol": symbol, "size": size, "color": KIND_COLOURS[kind]},
            text=[goal_name(explanation, node) for node in nodes],
            textposition="top center",
            cliponaxis=False,
            hovertext=[hover_text([goal_name(explanation, node), sentences[node]]) for node in nodes],
            hoverinfo="text",
        )
    return figure


def _add_edges(figure: go.Figure, edges: Sequence[tuple[Point, Point]], name: str, line: dict[str, object]) -> None:
    x, y = ([value for start, end in edges for value in (start[axis], end[axis], None)] for axis in (0, 1))
    figure.add_scatter(x=x, y=y, name=name, mode="lines", line=line, hoverinfo="skip")
