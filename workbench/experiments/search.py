"""What each part of the search adds to the method that has it."""

from collections.abc import Iterator
from typing import Any

from workbench.experiments.runs import change, on_dev, scores_of
from workbench.experiments.tables import table
from workbench.reasoning.settings import settings_for

TASKS = (1, 2, 3)
VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "`hiscg` without the hierarchical encoder": ("hiscg", {"hierarchical": False}),
    "`hiscg` without abductive steps": ("hiscg", {"abductive_top_p": 0.0}),
    "`full` with one controller": ("full", {"ensemble": False}),
    "`full` without steps of three premises": ("full", {"max_premises": 2}),
    "`full` without the verifier's choice of conclusions": ("full", {"conclusions_checked": 1}),
    "`full` with the verifier's choice among 3 trees": ("full", {"trees_checked": 3}),
}


def report() -> Iterator[str]:
    def cell(task: int, method: str, changes: dict[str, Any]) -> str:
        changed, usual = (scores_of(on_dev(task, settings_for(method, **each))) for each in (changes, {}))
        return change(changed, usual)

    rows = ([name, *(cell(task, *variant) for task in TASKS)] for name, variant in VARIANTS.items())
    yield from table(["change in Overall", *(f"Task {task}" for task in TASKS)], rows)
