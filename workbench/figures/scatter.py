"""What the two scatter plots share: a look that suits light and dark pages, and safe hover text."""

import html
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go

INK = "#7d8590"  # readable on white and on black


def blank_figure(height: int) -> go.Figure:
    hidden = {"visible": False}
    return go.Figure(
        layout={
            "template": "none",
            "height": height,
            "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "font": {"color": INK, "size": 12},
            "xaxis": hidden,
            "yaxis": hidden,
            "legend": {"orientation": "h", "y": 0, "yanchor": "top", "x": 0.5, "xanchor": "center"},
            "hoverlabel": {"align": "left", "bgcolor": "#1f2937", "font": {"color": "white"}},
            "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": INK, "activecolor": INK},
            "hovermode": "closest",
        }
    )


def add_points(figure: go.Figure, points: Sequence[Sequence[float]], **options: Any) -> None:
    # Plain lists: Gradio's plotly.js is older than this plotly's array encoding.
    figure.add_scatter(x=[point[0] for point in points], y=[point[1] for point in points], **options)


def hover_text(sentences: Iterable[str]) -> str:
    lines = (line for sentence in sentences for line in textwrap.wrap(sentence, 60))
    return "<br>".join(html.escape(line, quote=False) for line in lines)
