"""The Explain tab: a problem on the left, its tree in the middle, the selected step on the right."""

import hashlib
from collections.abc import Callable, Iterator
from typing import Any

import gradio as gr
import plotly.graph_objects as go

from workbench.errors import WorkbenchError
from workbench.figures.sentence_map import sentence_map
from workbench.proofs.step import ROOT
from workbench.reasoning import models
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.reasoner import Reasoner
from workbench.reasoning.writer import conclude_last_step
from workbench.ui import panels
from workbench.ui.events import QUICK, TQDM_PROGRESS
from workbench.ui.examples import examples
from workbench.ui.problem_form import ProblemForm

Updates = dict[Any, Any]
Trigger = Callable[..., Any]
_ENCODERS = [("Hierarchical encoder", "hierarchical"), ("Base encoder", "base")]
_FORGOTTEN = panels.notice("The server no longer has this tree. Press Explain to make it again.", "problem")
_TRIGGER_ON_BUTTON = "element.addEventListener('click', e => e.target.closest('button') && trigger('submit'));"


class ExplainTab:
    def __init__(self, page: gr.Blocks) -> None:
        first = next(iter(examples().values()))
        opening = Reasoner().prove(first.problem.hypothesis, first.problem.facts)
        self.explanation = gr.State(opening)
        self.selected = gr.State(None)
        self.shown = gr.Textbox(_key(opening), visible=False)  # the browser's own record of which tree it has
        with gr.Row(elem_id="explain"):
            with gr.Column(scale=5, min_width=280, elem_id="problem"):
                self.form = ProblemForm(first)
            with gr.Column(scale=10, min_width=340):
                self.status = gr.HTML(panels.status(opening), elem_id="status", js_on_load=None)
                script = (panels.PAGE_ASSETS / "tree.js").read_text(encoding="utf-8")
                self.tree = gr.HTML(panels.tree(opening), elem_id="tree", js_on_load=script)
                with gr.Tabs():
                    with gr.Tab("Sentence map (t-SNE)"):
                        self.encoder = gr.Radio(_ENCODERS, value="hierarchical", label="Encoder", container=False)
                        self.map = gr.Plot(show_label=False, elem_id="sentence-map")
                    with gr.Tab("Fact scores"):
                        self.facts = gr.HTML(panels.facts(opening), elem_id="fact-scores", js_on_load=None)
            with gr.Column(scale=7, min_width=300):
                self.step = gr.HTML(panels.step(opening), elem_id="step", js_on_load=_TRIGGER_ON_BUTTON)
        self._wire(page)

    def _wire(self, page: gr.Blocks) -> None:
        form = self.form
        current = [self.explanation, self.shown]
        views = [*current, self.selected, self.status, self.tree, self.step, self.facts, form.cancel]
        # One search at a time, as each already uses every core. Other events have queues of their own.
        triggers: list[Trigger] = [form.explain.click, form.example_loaded.success]
        options = QUICK | {"concurrency_id": "search", "show_progress": "minimal", "show_progress_on": self.status}
        runs = [on(self._explain, form.inputs, views, **options) for on in triggers]
        cancelled = form.cancel.click(None, cancels=runs, api_visibility="private")
        cancelled.then(self._cancelled, self.explanation, [self.status, form.cancel], **QUICK)
        clicked = self.tree.click(self._select, current, [self.selected, self.step], **QUICK)
        self.step.submit(self._try_last_step, current, self.step, **QUICK)
        # The map is drawn after the run, so it never holds up the tree.
        triggers = [page.load, self.encoder.change, clicked.success, *(run.then for run in runs)]
        for on in triggers:
            on(self._draw_map, [*current, self.selected, self.encoder], self.map, **QUICK)

    def _explain(self, values: Updates, _: gr.Progress = TQDM_PROGRESS) -> Iterator[Updates]:
        yield {self.status: panels.notice("Reading the facts…"), self.form.cancel: gr.Button(interactive=True)}
        try:
            reasoner, hypothesis, facts, use_all = self.form.read(values)
            for explanation in reasoner.stream(hypothesis, facts, use_all):
                yield {
                    self.explanation: explanation,
                    self.shown: _key(explanation),
                    self.selected: None,
                    self.status: panels.status(explanation),
                    self.tree: panels.tree(explanation),
                    self.step: panels.step(explanation),
                    self.facts: panels.facts(explanation),
                    self.form.cancel: gr.Button(interactive=not explanation.finished),
                }
        except WorkbenchError as error:
            message = panels.notice(f"{error} The tree below is from the last run.", "problem")
            yield {self.status: message, self.form.cancel: gr.Button(interactive=False)}

    def _cancelled(self, explanation: Explanation) -> tuple[str, gr.Button]:
        shown = "the last finished tree" if explanation.finished else "the tree as far as it got"
        return panels.notice(f"Cancelled. Below is {shown}.", "stopped"), gr.Button(interactive=False)

    def _select(self, explanation: Explanation, shown: str, click: gr.EventData) -> tuple[str, str]:
        node = str(click.node)
        return node, panels.step(explanation, node) if shown == _key(explanation) else _FORGOTTEN

    def _try_last_step(self, explanation: Explanation, shown: str) -> str:
        if shown != _key(explanation):
            return _FORGOTTEN
        return panels.step(explanation, ROOT, trial=conclude_last_step(explanation))

    def _draw_map(self, explanation: Explanation, shown: str, selected: str | None, encoder: str) -> go.Figure | None:
        if shown != _key(explanation):
            return None
        step = panels.step_for(explanation, selected)
        return sentence_map(explanation, models.encoder(encoder == "hierarchical"), step.id if step else None)


def _key(explanation: Explanation) -> str:
    """After a restart Gradio silently puts the opening example back, under a page that shows another tree."""
    return hashlib.sha256(repr((explanation.hypothesis, explanation.facts, explanation.settings)).encode()).hexdigest()
