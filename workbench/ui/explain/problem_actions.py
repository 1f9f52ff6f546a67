"""What a visitor can do to the hypothesis, the facts and the settings."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from workbench.data.files import parse_facts
from workbench.errors import WorkbenchError
from workbench.reasoning import automatic, edits, manual
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.reasoner import Reasoner
from workbench.reasoning.settings import CHOICES, RANGES, settings_for
from workbench.reasoning.workspace import Workspace
from workbench.ui.examples import examples
from workbench.ui.explain.actions import action
from workbench.ui.explain.desk import Desk, View


def one_line(text: str) -> str:
    return " ".join(text.split())


def task_of(workspace: Workspace) -> int:
    return 3 if workspace.retrieves else 1 if workspace.tree.use_all else 2


@action
def new_problem(desk: Desk) -> None:
    desk.open(_like(desk.workspace, "", {}))


@action
def open_example(desk: Desk, key: str, number: int) -> Iterator[None]:
    if key not in examples():
        raise WorkbenchError("There is no such example.")
    problem = (example := examples()[key]).problem
    opened = _like(desk.workspace, problem.hypothesis, example.facts(task_of(desk.workspace)))
    desk.open(replace(opened, example=key, question=problem.question, answer=problem.answer))
    yield from explain(desk, number)


@action
def explain(desk: Desk, number: int) -> Iterator[None]:
    own = [step for step in desk.tree.steps if step.own and step.id not in edits.clear_steps(desk.tree).step_of]
    yield from desk.grow(automatic.explain(desk.tree, desk.corpus if desk.workspace.retrieves else None), number)
    if own:
        desk.reply["note"] = "The new search replaced your own steps. Undo brings them back; a lock keeps a step."


@action
def edit_hypothesis(desk: Desk, text: str) -> None:
    before = desk.tree.hypothesis
    desk.do(edits.edit_hypothesis, one_line(text), select=desk.view.selected)
    if desk.tree.hypothesis != before:
        desk.session.workspace = replace(desk.workspace, reference=None)


@action
def edit_question(desk: Desk, field: Literal["question", "answer"], text: str) -> None:
    desk.change(**{field: one_line(text)})


@action
def state_question(desk: Desk) -> None:
    edit_hypothesis(desk, Reasoner().statement(desk.workspace.question, desk.workspace.answer))


@action
def add_facts(desk: Desk, text: str) -> None:
    if text.strip():
        desk.do(edits.add_facts, parse_facts(text), select=desk.view.selected)


@action
def add_found(desk: Desk, text: str) -> None:
    desk.do(edits.add_facts, [text], select=desk.view.selected)


@action
def edit_fact(desk: Desk, node: str, text: str) -> None:
    desk.do(edits.edit_fact, node, one_line(text), select=desk.view.selected)


@action
def enable_fact(desk: Desk, node: str, on: bool) -> None:
    desk.do(edits.enable_fact, node, on, select=desk.view.selected)


@action
def require_fact(desk: Desk, node: str, on: bool) -> None:
    desk.do(edits.require_fact, node, on, select=desk.view.selected)


@action
def delete_fact(desk: Desk, node: str) -> None:
    desk.do(edits.delete_fact, node, select=desk.view.selected)


@action
def search_corpus(desk: Desk, text: str) -> Iterator[None]:
    yield  # the first search of a corpus has to index it
    desk.found = (text, manual.closest_facts(one_line(text), desk.corpus))


@action
def choose_corpus(desk: Desk, key: Literal["starter", "worldtree", "upload"]) -> None:
    desk.change(corpus=key)
    desk.found = ("", {})


@action
def choose_task(desk: Desk, text: Literal["1", "2", "3"]) -> None:
    """An example's facts are swapped for those of the new task, unless the user has worked on it."""
    task, tree = int(text), desk.tree
    example = examples().get(desk.workspace.example or "")
    given = {node: fact for node, fact in tree.facts.items() if node not in tree.retrieval}
    worked_on = tree.off or tree.required or any(step.kept for step in tree.steps)
    if example and given == example.facts(task_of(desk.workspace)) and not worked_on:
        tree = _like(desk.workspace, tree.hypothesis, example.facts(task)).tree
    desk.change(tree=replace(tree, use_all=task == 1), retrieves=task == 3)
    desk.view = View()


@action
def choose_method(desk: Desk, key: str) -> None:
    desk.do(edits.configure, settings_for(key), select=desk.view.selected)


@action
def set_setting(desk: Desk, key: str, text: float) -> None:
    if key not in RANGES:
        raise WorkbenchError("There is no such setting.")
    changed: dict = {key: int(text) if isinstance(RANGES[key][0], int) and text.is_integer() else text}
    desk.do(edits.configure, replace(desk.tree.settings, **changed), select=desk.view.selected)


@action
def set_switch(desk: Desk, key: str, text: str) -> None:
    if key not in CHOICES:
        raise WorkbenchError("There is no such setting.")
    changed: dict = {key: text}
    desk.do(edits.configure, replace(desk.tree.settings, **changed), select=desk.view.selected)


@action
def choose_encoder(desk: Desk, key: Literal["both", "hierarchical", "base"]) -> None:
    settings = replace(desk.tree.settings, hierarchical=key != "base", ensemble=key == "both")
    desk.do(edits.configure, settings, select=desk.view.selected)


def _like(workspace: Workspace, hypothesis: str, facts: dict[str, str]) -> Workspace:
    """Another problem, with the same task, settings and own cases."""
    old = workspace.tree
    tree = Explanation(hypothesis, facts, old.settings, old.use_all, own_cases=old.own_cases)
    return Workspace(tree, corpus=workspace.corpus, retrieves=workspace.retrieves)
