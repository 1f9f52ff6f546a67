"""The Explain tab: a problem on the left, its tree in the middle, the selected step on the right."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gradio as gr
import plotly.graph_objects as go

from workbench.data.files import read_facts, read_text
from workbench.data.limits import check_facts
from workbench.reasoning import models
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.workspace import Workspace
from workbench.ui import panels
from workbench.ui.events import QUICK, SLOW, TQDM_PROGRESS, shown_to_the_user
from workbench.ui.examples import corpus_choices, example_choices
from workbench.ui.explain import views
from workbench.ui.explain.actions import SEARCHES
from workbench.ui.explain.desk import Desk
from workbench.ui.explain.exchange import exchange

Updates = dict[Any, Any]
VISITORS_AT_ONCE = 8
_ENCODERS = [("Hierarchical encoder", "hierarchical"), ("Base encoder", "base")]
_EVERY_EVENT: dict[str, Any] = QUICK | {"trigger_mode": "multiple"}


class ExplainTab:
    def __init__(self, opening: Callable[[], Workspace]) -> None:
        self._opening = opening
        # The browser's first request fills the panels, with its stored work or else the opening example.
        html = {"status": panels.notice("Opening… The very first start takes longer, as it prepares the models.")}
        self._desk = gr.State(Desk())
        self._panels: dict[str, Any] = {}

        def panel(name: str, script: str | None = None) -> None:
            self._panels[name] = gr.HTML(html.get(name, ""), elem_id=name, js_on_load=script)

        with gr.Row(elem_id="explain"):
            with gr.Column(scale=6, min_width=290, elem_id="left"):
                setup = f"const SEARCHES = new Set({json.dumps(sorted(SEARCHES))});"
                script = "\n".join([setup, *map(_script, ("storage", "bridge", "keys"))])
                self._bridge = gr.HTML("{}", html_template=panels.render("explain/bridge"), js_on_load=script)
                self.example = gr.Dropdown(
                    example_choices(),
                    value=None,
                    label="Example",
                    container=False,
                    num_choices_shown=None,
                    elem_id="example",
                )
                panel("problem")
                with gr.Accordion("Start from a question", open=False):
                    panel("question")
                with gr.Accordion("Find facts in a corpus or a file", open=False):
                    self.corpus = gr.Radio(corpus_choices(), value="starter", label="Corpus", container=False)
                    panel("found")
                    with gr.Row():
                        self._upload(_facts_file, "Add facts from a file")
                        self._upload(_corpus_file, "Upload my corpus")
                with gr.Accordion("Settings", open=False):
                    panel("settings")
            with gr.Column(scale=11, min_width=340):
                panel("status")
                panel("tree", _script("tree"))
                with gr.Tabs(elem_id="more"):
                    with gr.Tab("t-SNE"):
                        self._encoder = gr.Radio(_ENCODERS, value="hierarchical", label="Encoder", container=False)
                        self._map = gr.Plot(show_label=False, elem_id="sentence-map")
                    for name, title in (
                        ("changes", "Changes"),
                        ("beam", "Other trees"),
                        ("impact", "Which facts matter?"),
                    ):
                        with gr.Tab(title):
                            panel(name)
                    with gr.Tab("Save and export"):
                        self._upload(_workspace_file, "Open a workspace file")
                        panel("files")
            with gr.Column(scale=7, min_width=300):
                panel("step")
        self._wire()

    def _upload(self, read: Callable[[Desk, Path], None], label: str) -> None:
        """A file is read at once, and applied in its turn among the visitor's other actions."""

        def receive(desk: Desk, file: str) -> None:
            with shown_to_the_user():
                read(desk, Path(file))

        button = gr.UploadButton(label, size="sm", min_width=100)
        button.upload(receive, [self._desk, button], **SLOW).success(None, js=_ask("take_upload"), **QUICK)

    def _wire(self) -> None:
        outputs = [self._bridge, self.example, self.corpus, *self._panels.values()]
        # One search at a time, as each already uses every core. A click never waits behind one.
        searching: dict[str, Any] = {
            "concurrency_id": "search",
            "show_progress": "minimal",
            "show_progress_on": self._bridge,
        }
        lanes = [
            self._bridge.click(self._click, self._desk, outputs, concurrency_limit=VISITORS_AT_ONCE, **_EVERY_EVENT),
            self._bridge.submit(self._search, self._desk, outputs, **_EVERY_EVENT | searching),
        ]
        for lane in lanes:
            lane.failure(None, js="() => document.dispatchEvent(new Event('workbench:lost'))", **QUICK)
        self.example.change(None, self.example, js=_ask("open_example"), **QUICK)
        self.corpus.change(None, self.corpus, js=_ask("choose_corpus"), **QUICK)
        # The bridge asks for the map once it is idle, so that it never holds up the tree.
        triggers = [self._bridge.expand, self._encoder.change]
        gr.on(
            triggers,
            self._draw_map,
            [self._desk, self._encoder],
            self._map,
            concurrency_limit=VISITORS_AT_ONCE,
            **QUICK,
        )

    def _click(self, desk: Desk, event: gr.EventData) -> Iterator[Updates]:
        yield from self._serve(desk, event, may_search=False)

    def _search(self, desk: Desk, event: gr.EventData, _: gr.Progress = TQDM_PROGRESS) -> Iterator[Updates]:
        yield from self._serve(desk, event, may_search=True)

    def _serve(self, desk: Desk, event: gr.EventData, may_search: bool) -> Iterator[Updates]:
        request = event._data if isinstance(event._data, dict) else {}
        if request.get("act") in ("open_example", "choose_corpus"):
            desk.panels.clear()  # the visitor has changed one of the components
        for reply, html in exchange(desk, request, self._opening(), may_search):
            values = {self._panels[name]: text for name, text in html.items()}
            if reply.get("done"):
                known = reply["example"] in {key for _, key in example_choices()}
                reply["example"] = reply["example"] if known else None
                reply["corpus"] = reply["corpus"] if reply["corpus"] in {key for _, key in corpus_choices()} else None
                values |= {self.example: reply["example"], self.corpus: reply["corpus"]}
            changed = {part: value for part, value in values.items() if desk.panels.get(part._id, ()) != value}
            desk.panels |= {part._id: value for part, value in changed.items()}
            yield changed | {self._bridge: json.dumps(reply)}
        # Gradio sends a generator's last value again when it ends, by when a later action may have replied.
        yield gr.skip()

    def _draw_map(self, desk: Desk, encoder: str) -> go.Figure:
        from workbench.figures.sentence_map import sentence_map  # scikit-learn is slow to import

        tree = desk.shown if desk.sent else self._opening().tree
        step = views.step_for(tree, desk.selected) if desk.sent else next(iter(tree.steps), None)
        with shown_to_the_user():
            return sentence_map(tree, models.encoder(encoder == "hierarchical"), step.id if step else None)


def _script(name: str) -> str:
    return (panels.PAGE_ASSETS / "explain" / f"{name}.js").read_text(encoding="utf-8")


def _ask(act: str) -> str:
    event = f"new CustomEvent('workbench:act', {{detail: {{act: '{act}', key}}}})"
    return f"(key) => {{ document.dispatchEvent({event}); }}"


def _facts_file(desk: Desk, file: Path) -> None:
    desk.inbox = check_facts(read_facts(file))


def _corpus_file(desk: Desk, file: Path) -> None:
    desk.uploaded_corpus = Corpus.of(read_facts(file))


def _workspace_file(desk: Desk, file: Path) -> None:
    desk.inbox = Workspace.from_json(read_text(file))
