"""The two endpoints that programs may call. docs/hosting.md describes them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr

from workbench.data.limits import check_facts, check_proof, check_sentence
from workbench.errors import WorkbenchError
from workbench.evaluation.metrics import JUDGE_NAME, mean_percentages, score_tree
from workbench.proofs.notation import parse_steps
from workbench.proofs.problem import Problem
from workbench.proofs.step import ROOT
from workbench.reasoning.reasoner import Reasoner


def add_api(page: gr.Blocks) -> None:
    for handler in page.fns.values():
        handler.api_visibility = "private"
    with page:
        gr.api(explain, api_name="explain", concurrency_id="search")  # in turn with the page's searches
        gr.api(score, api_name="score")


def explain(hypothesis: str, facts: list[str], method: str = "full", use_all: bool = False) -> dict[str, Any]:
    """Explain a hypothesis as an entailment tree over the facts. The method is full, hiscg or cbd."""
    # Gradio passes on whatever JSON it is sent.
    with _told_to_the_caller():
        if not isinstance(facts, list):
            raise WorkbenchError("Facts must be a list of sentences.")
        if not isinstance(use_all, bool):
            raise WorkbenchError("use_all must be true or false.")
        reasoner = Reasoner(check_sentence(method, "The method"))
        return reasoner.prove(hypothesis, check_facts(facts), use_all).to_dict()


def score(hypothesis: str, proof: str, reference: str) -> dict[str, Any]:
    """EntailmentBank's seven figures, 0 to 100, for a proof against a reference over the same facts."""
    with _told_to_the_caller():
        gold = Problem("", check_sentence(hypothesis, "The hypothesis"), {}, check_proof(reference, "The reference"))
        if not any(step.id == ROOT for step in parse_steps(reference, hypothesis)):
            raise WorkbenchError("The reference must end with a step like `int1 & sent2 -> hypothesis;`.")
        return mean_percentages([score_tree(check_proof(proof, "The proof"), gold)]) | {"judge": JUDGE_NAME}


@contextmanager
def _told_to_the_caller() -> Iterator[None]:
    try:
        yield
    except WorkbenchError as error:
        raise gr.Error(str(error), print_exception=False) from error
