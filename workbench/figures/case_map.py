"""The case base by pattern, with the prototypes (CBD figure 5)."""

from collections.abc import Sequence

import plotly.graph_objects as go
import torch
from torch import Tensor

from workbench.cases.base import CaseBase
from workbench.figures.labels import PATTERN_NAMES
from workbench.figures.scatter import add_points, blank_figure, hover_text

MOST_POINTS = 1500  # more only slows the page
_MARKERS = {
    "substitution": ("circle", "#1c7ed6"),
    "conjunction": ("square", "#e8a200"),
    "if_then": ("diamond", "#12a594"),
}


def onto_prototype_plane(embeddings: Tensor, prototypes: Tensor) -> list[list[float]]:
    """Three prototypes span a plane, and projecting onto it keeps which of them is nearest."""
    axes = torch.linalg.qr((prototypes[1:] - prototypes[0]).T).Q
    return ((embeddings - prototypes.mean(0)) @ axes).round(decimals=3).tolist()


def case_map(base: CaseBase, prototypes: Tensor, listed: Sequence[int] = ()) -> go.Figure:
    """An even sample of the cases, with those in `listed` ringed."""
    points = onto_prototype_plane(base.embeddings, prototypes)
    shown = sorted({*range(0, len(points), 1 + len(points) // MOST_POINTS), *listed})
    figure = blank_figure(height=560)
    for pattern, (symbol, colour) in _MARKERS.items():
        rows = [row for row in shown if base.cases[row].pattern == pattern]
        add_points(
            figure,
            [points[row] for row in rows],
            name=PATTERN_NAMES[pattern],
            mode="markers",
            marker={"symbol": symbol, "color": colour, "size": 6, "opacity": 0.55},
            hovertext=[hover_text([*base.cases[row].premises, f"⇒ {base.cases[row].conclusion}"]) for row in rows],
            hoverinfo="text",
        )
    ring = {"symbol": "circle-open", "size": 13, "color": "#e03131", "line": {"width": 2}}
    add_points(
        figure, [points[row] for row in listed], name="Search result", mode="markers", marker=ring, hoverinfo="skip"
    )
    stars = {"symbol": "star", "size": 24, "color": [colour for _, colour in _MARKERS.values()]}
    add_points(
        figure,
        onto_prototype_plane(prototypes, prototypes),
        name="Prototype",
        mode="markers",
        marker=stars | {"line": {"color": "#1f2937", "width": 2}},
        hovertext=[f"{name} prototype" for name in PATTERN_NAMES.values()],
        hoverinfo="text",
    )
    return figure.update_yaxes(scaleanchor="x")
