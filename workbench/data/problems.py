"""A user's own problems, one JSON object a line."""

from pathlib import Path
from typing import Any

from workbench.data.bank import with_slots
from workbench.data.files import read_json_lines
from workbench.data.limits import check_facts, check_leaf_count, check_sentence
from workbench.errors import WorkbenchError
from workbench.proofs.notation import parse_context
from workbench.proofs.problem import Problem


def read_problems(path: Path, task: int) -> list[Problem]:
    """Every row is checked here, so that a long run does not fail half way."""
    problems = []
    for number, row in enumerate(read_json_lines(path), 1):
        try:
            problems.append(_problem(with_slots(row), task))
        except WorkbenchError as error:
            raise WorkbenchError(f"{path.name}, row {number}: {error}") from error
    if not problems:
        raise WorkbenchError(f"{path.name} holds no problems.")
    return problems


def _problem(row: dict[str, Any], task: int) -> Problem:
    for name in ("id", "hypothesis") if task == 3 else ("id", "hypothesis", "context"):
        if row.get(name) is None:
            raise WorkbenchError(f"`{name}` is missing.")
    facts = {}
    if task != 3:
        if not isinstance(row["context"], str):
            raise WorkbenchError("`context` must be text, like `sent1: first fact sent2: second fact`.")
        facts = parse_context(row["context"])
        check_facts(facts.values())
    if task == 1:
        check_leaf_count(len(facts))
    return Problem(str(row["id"]), check_sentence(row["hypothesis"], "The hypothesis"), facts)
