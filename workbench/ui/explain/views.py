"""A desk as the tab's panels."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from workbench.data.language import language_note
from workbench.errors import WorkbenchError
from workbench.evaluation.changes import changes
from workbench.figures.labels import goal_name
from workbench.figures.tree import tree_svg
from workbench.proofs.step import is_fact
from workbench.proofs.words import word_changes
from workbench.reasoning import automatic, planner
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.settings import CHOICES, METHODS, RANGES
from workbench.reasoning.trace import TracedStep
from workbench.ui import panels
from workbench.ui.explain.desk import Desk
from workbench.ui.explain.file_actions import scores_against
from workbench.ui.explain.problem_actions import task_of

PANELS = ("problem", "question", "found", "settings", "status", "tree", "step", "changes", "beam", "impact", "files")


def step_for(tree: Explanation, node: str) -> TracedStep | None:
    """The step that concludes `node`, or that uses it if it is a fact."""
    if is_fact(node):
        return next((step for step in tree.steps if node in step.premises), None)
    return tree.step_of.get(node)


def wants_suggestions(desk: Desk) -> bool:
    view, tree = desk.view, desk.tree
    idle = not (view.picked or desk.growing) and view.replayed is None and view.suggestions is None
    return idle and desk.selected in tree.open_goals and bool(tree.hypothesis and tree.enabled)


def add_suggestions(desk: Desk) -> None:
    try:
        desk.view.suggestions = planner.suggest(desk.tree)
    except WorkbenchError:
        desk.view.suggestions = []  # Step and Finish give the reason


def render_panels(desk: Desk, *, searching: bool = False, error: str = "") -> dict[str, str]:
    tree, workspace = desk.shown, desk.workspace
    before, reference = workspace.before, workspace.reference
    values: dict[str, Any] = {
        "desk": desk,
        "tree": tree,
        "view": desk.view,
        "workspace": workspace,
        "name": partial(goal_name, tree),
        "selected": desk.selected,
        "step": step_for(tree, desk.selected),
        "searching": searching,
        "error": error,
        "note": desk.reply.get("note") or _language_note((tree.hypothesis, *tree.facts.values())),
        "task": task_of(workspace),
        "svg": tree_svg(tree if tree.hypothesis else replace(tree, hypothesis="Type a hypothesis to begin.")),
        "changes": changes(before, desk.tree) if before else [],
        "word_changes": word_changes,
        "shown_outline": automatic.shown_outline(tree),
        "scores": scores_against(reference, desk.tree) if reference else None,
        "methods": METHODS,
        "ranges": RANGES,
        "choices": CHOICES,
    }
    return {panel: panels.render(f"explain/{panel}", **values) for panel in PANELS}


@lru_cache(maxsize=64)
def _language_note(sentences: Sequence[str]) -> str | None:
    return language_note([sentence for sentence in sentences if sentence])
