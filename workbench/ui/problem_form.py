"""The left column of the Explain tab: the problem and the settings."""

from functools import cache
from pathlib import Path
from typing import Any

import gradio as gr

from workbench.data import bank, starter
from workbench.data.files import parse_facts, read_facts
from workbench.errors import WorkbenchError
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.reasoner import Facts, Reasoner
from workbench.reasoning.settings import METHODS, RANGES
from workbench.ui.events import QUICK, SLOW, shown_to_the_user
from workbench.ui.examples import Example, example_choices, examples

USE_ALL, CHOOSE, RETRIEVE = 1, 2, 3  # EntailmentBank's tasks
_TASKS = [
    ("Choose among my facts (Task 2)", CHOOSE),
    ("Use all of my facts (Task 1)", USE_ALL),
    ("Search a corpus (Task 3)", RETRIEVE),
]
_METHODS = [("Full", "full"), ("HiSCG", "hiscg"), ("CBD", "cbd")]
_SLIDERS = {
    "fact_threshold": ("Fact threshold", "Facts that score less are dropped."),
    "corpus_fact_threshold": ("Fact threshold in a corpus", "The same, for retrieved facts."),
    "top_p": ("Top-p steps", "The share of possible steps that is tried."),
    "abductive_top_p": ("Top-p abductive steps", "The same, working back from the goal."),
    "beam_size": ("Beam size", "Partial trees kept."),
    "max_depth": ("Depth limit", "Steps from a fact to the hypothesis."),
    "max_premises": ("Premises in a step", "At most."),
}


class ProblemForm:
    def __init__(self, first: Example) -> None:
        self.example = gr.Dropdown(
            example_choices(), value=first.problem.id, label="Example", num_choices_shown=None, elem_id="example"
        )
        self.hypothesis = gr.Textbox(first.problem.hypothesis, label="Hypothesis", lines=2, max_lines=4)
        with gr.Accordion("Or start from a question", open=False):
            self.question = gr.Textbox(first.problem.question, label="Question", lines=2)
            self.answer = gr.Textbox(first.problem.answer, label="Answer")
            to_statement = gr.Button("Turn into the hypothesis", size="sm")
        self.task = gr.Dropdown(_TASKS, value=CHOOSE, label="Task", filterable=False, elem_id="task")
        self.facts = gr.Textbox(first.facts(False), label="Facts, one a line", lines=11, max_lines=11, autoscroll=False)
        with gr.Column(visible=False) as corpus_fields:
            self.corpus = gr.Radio(corpus_choices(), value="starter", label="Corpus")
            self.upload = gr.File(label="A text file, one fact a line", height=110, visible=False)
        with gr.Row():
            self.explain = gr.Button("Explain", variant="primary", scale=2, min_width=100)
            self.cancel = gr.Button("Cancel", interactive=False, min_width=80)
        with gr.Accordion("Settings", open=False):
            self.method = gr.Radio(_METHODS, value="full", label="Method", info="Choosing one resets the rest.")
            self.sliders = {name: _slider(name, *texts) for name, texts in _SLIDERS.items()}

        to_statement.click(_statement, [self.question, self.answer], self.hypothesis, **SLOW)
        self.task.input(_switch_task, [self.task, self.example, self.facts], [self.facts, corpus_fields], **QUICK)
        self.corpus.change(lambda corpus: gr.File(visible=corpus == "upload"), self.corpus, self.upload, **QUICK)
        self.method.change(_method_settings, self.method, list(self.sliders.values()), **QUICK)
        self.example_loaded = self.example.change(
            _load_example,
            [self.example, self.task],
            [self.hypothesis, self.question, self.answer, self.facts],
            **QUICK,
        )

    @property
    def inputs(self) -> set[Any]:
        return {self.hypothesis, self.task, self.facts, self.corpus, self.upload, self.method, *self.sliders.values()}

    def read(self, values: dict[Any, Any]) -> tuple[Reasoner, str, Facts, bool]:
        """The reasoner that the form describes, and the arguments of its `prove`."""
        reasoner = Reasoner(values[self.method], **{name: values[slider] for name, slider in self.sliders.items()})
        if values[self.task] == RETRIEVE:
            facts: Facts = _corpus(values[self.corpus], values[self.upload])
        else:
            facts = parse_facts(values[self.facts] or "")
        return reasoner, (values[self.hypothesis] or "").strip(), facts, values[self.task] == USE_ALL


def corpus_choices() -> list[tuple[str, str]]:
    worldtree = [("WorldTree", "worldtree")] if bank.is_installed() else []
    return [("Starter facts", "starter"), *worldtree, ("My file", "upload")]


def _corpus(choice: str, upload: str | None) -> Corpus:
    if choice != "upload":
        return Corpus.worldtree() if choice == "worldtree" else _starter_corpus()
    if not upload:
        raise WorkbenchError("Upload a file of facts, or choose another corpus.")
    try:
        return Corpus.of(read_facts(Path(upload)))
    except WorkbenchError as error:
        raise WorkbenchError(str(error).replace(upload, Path(upload).name)) from error


@cache
def _starter_corpus() -> Corpus:
    return Corpus.of(starter.corpus())


def _slider(name: str, label: str, info: str) -> gr.Slider:
    least, greatest = RANGES[name]
    step, value = 1 if isinstance(least, int) else 0.001, getattr(METHODS["full"], name)
    return gr.Slider(least, greatest, value, step=step, label=label, info=info, buttons=[])


def _method_settings(method: str) -> list[float]:
    return [getattr(METHODS[method], name) for name in _SLIDERS]


def _statement(question: str, answer: str) -> str:
    with shown_to_the_user():
        return Reasoner().statement(question, answer)


def _load_example(key: str, task: int) -> tuple[str, str, str, str]:
    example = examples()[key]
    return example.problem.hypothesis, example.problem.question, example.problem.answer, example.facts(task == USE_ALL)


def _switch_task(task: int, key: str, facts: str) -> tuple[gr.Textbox, gr.Column]:
    """An example's distractors go for Task 1 and come back after, unless the user has edited the facts."""
    example = examples().get(key)
    if example and facts in (example.facts(True), example.facts(False)):
        facts = example.facts(task == USE_ALL)
    return gr.Textbox(facts, visible=task != RETRIEVE), gr.Column(visible=task == RETRIEVE)
