"""The Cases tab: search the case base, and see it by pattern."""

import gradio as gr
import plotly.graph_objects as go

from workbench.figures.case_map import MOST_POINTS, case_map
from workbench.figures.labels import PATTERN_NAMES
from workbench.proofs.step import PATTERNS
from workbench.reasoning import models
from workbench.ui import panels
from workbench.ui.events import QUICK

MOST_LISTED = 50


def cases_tab(tab: gr.Tab) -> None:
    with gr.Row():
        with gr.Column(min_width=320):
            query = gr.Textbox(label="Search the cases", placeholder="Words that a case must contain", max_lines=1)
            choices = [(name, pattern) for pattern, name in PATTERN_NAMES.items()]
            patterns = gr.CheckboxGroup(choices, value=list(PATTERNS), label="Patterns")
            results = gr.HTML(elem_id="case-results", js_on_load=None)
        with gr.Column(min_width=320):
            plot = gr.Plot(show_label=False, elem_id="case-map")
            gr.Markdown(
                "The ProtoNet's embeddings of the cases, on the plane through its three prototypes (stars). A new step "
                f"gets the pattern of the nearest star. At most {MOST_POINTS:,} evenly sampled cases are drawn."
            )
    gr.on([tab.select, query.change, patterns.change], _search, [query, patterns], [results, plot], **QUICK)


def _search(query: str, patterns: list[str]) -> tuple[str, go.Figure]:
    base = models.case_base()
    rows = base.search(query or "", patterns)
    listed = rows[:MOST_LISTED]
    figure = case_map(base, models.protonet().prototypes, listed if query else ())
    return panels.render("case_results", base=base, rows=listed, total=len(rows)), figure
