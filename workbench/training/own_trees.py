"""A user's own training trees, one JSON object a line."""

from pathlib import Path
from typing import Any

from workbench.data.bank import with_slots
from workbench.data.files import read_json_lines
from workbench.data.limits import MAX_QUESTION_CHARACTERS, check_facts, check_sentence
from workbench.errors import WorkbenchError
from workbench.models.controller.controller import SHORTLIST
from workbench.proofs.notation import parse_context, parse_steps
from workbench.proofs.problem import Problem
from workbench.proofs.step import is_fact, number_facts


def read_trees(path: Path) -> list[Problem]:
    """Every row is checked here, so that training does not fail half way."""
    trees = []
    for number, row in enumerate(read_json_lines(path), 1):
        try:
            trees.append(_tree(with_slots(row), f"own-{number}"))
        except WorkbenchError as error:
            raise WorkbenchError(f"{path.name}, row {number}: {error}") from error
    if not trees:
        raise WorkbenchError(f"{path.name} holds no trees.")
    return trees


def _tree(row: dict[str, Any], name: str) -> Problem:
    for field in ("hypothesis", "proof"):
        if not isinstance(row.get(field), str) or not row[field].strip():
            raise WorkbenchError(f"`{field}` is missing, or is not text.")
    question, answer = (
        check_sentence(str(row[field]), f"The {field}", MAX_QUESTION_CHARACTERS) if row.get(field) else ""
        for field in ("question", "answer")
    )
    tree = Problem(
        name, check_sentence(row["hypothesis"], "The hypothesis"), _facts(row), row["proof"], question, answer
    )
    _check_proof(tree)
    return tree


def _facts(row: dict[str, Any]) -> dict[str, str]:
    if isinstance(row.get("facts"), list):
        facts = number_facts(row["facts"])
    elif isinstance(row.get("context"), str):
        facts = parse_context(row["context"])
    else:
        raise WorkbenchError("It needs `facts`, a list of sentences, or `context`, like `sent1: ... sent2: ...`.")
    if len(facts) > SHORTLIST:
        raise WorkbenchError(f"It has {len(facts):,} facts; the limit for a training tree is {SHORTLIST}.")
    check_facts(facts.values())
    return facts


def _check_proof(tree: Problem) -> None:
    """The official parser skips what it can't read, which would quietly teach half a step."""
    for segment in filter(str.strip, tree.proof.split(";")):
        if not any(step.conclusion for step in parse_steps(segment, tree.hypothesis)):
            raise WorkbenchError(
                f"Can't read the step {segment.strip()[:60]!r}. Write `sent1 & sent2 -> int1: text;` or "
                "`int1 & sent3 -> hypothesis;`, with no `;` or `:` in the text."
            )
    known = set(tree.facts)
    for step in parse_steps(tree.proof, tree.hypothesis):
        if unknown := [premise for premise in step.premises if premise not in known]:
            lack = "which is not among the facts" if is_fact(unknown[0]) else "which no earlier step concludes"
            raise WorkbenchError(f"The proof uses {unknown[0]!r}, {lack}.")
        if step.id in known:
            raise WorkbenchError(f"The proof defines {step.id} twice.")
        check_sentence(step.conclusion, f"The conclusion {step.id}")
        known.add(step.id)
    tree.reference()
