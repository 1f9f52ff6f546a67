"""The three tasks, by each method."""

from collections.abc import Iterator

from workbench.evaluation.predictions import copying_note
from workbench.experiments.runs import FIGURES, figures, on_dev, scores_of
from workbench.experiments.tables import table
from workbench.reasoning.settings import METHODS


def report() -> Iterator[str]:
    runs = [(task, method) for task in (1, 2, 3) for method in METHODS]
    rows = ([task, f"`{method}`", *figures(scores_of(on_dev(task, METHODS[method])))] for task, method in runs)
    yield from table(["task", "method", *FIGURES], rows)
    for task, method in runs:
        yield f"- Task {task}, `{method}`: {copying_note(on_dev(task, METHODS[method]))}"
