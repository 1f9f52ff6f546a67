"""CBD's tables 5 and 6 and figure 4: Task 1 by the `cbd` method, with its cases chosen in other ways."""

from collections.abc import Iterator
from typing import Any

from workbench.experiments.runs import FIGURES, change, figures, on_dev, scores_of
from workbench.experiments.tables import table
from workbench.reasoning.settings import METHODS, settings_for

VARIANTS: dict[str, dict[str, Any]] = {
    "ProtoNet + entropy, 3 cases": {},
    "without entropy": {"case_ranking": "similarity"},
    "without curriculum": {"case_order": "shuffled"},
    "without ProtoNet (dense + entropy)": {"case_retrieval": "dense"},
    "ProtoNet + cross-encoder": {"case_ranking": "cross-encoder"},
    "dense + cross-encoder": {"case_retrieval": "dense", "case_ranking": "cross-encoder"},
} | {f"cases kept: {count}": {"cases_kept": count} for count in (0, 1, 2, 5, 7, 10)}


def report() -> Iterator[str]:
    def row(name: str) -> list[str]:
        scores = scores_of(on_dev(1, settings_for("cbd", **VARIANTS[name])))
        return [name, *figures(scores)[2:], change(scores, scores_of(on_dev(1, METHODS["cbd"])))]

    yield from table(["cases", *FIGURES[2:], "change in Overall"], map(row, VARIANTS))
