"""Readers of the two out-of-domain sets, which are for evaluation only."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from workbench.data.files import read_json_lines, read_text, split_lines
from workbench.errors import WorkbenchError
from workbench.proofs.words import token_f1
from workbench.training.verifier.negatives import Example


@dataclass(frozen=True)
class Chain:
    facts: tuple[str, str]
    hypothesis: str
    valid: bool


def eobqa_questions(path: Path) -> list[list[Chain]]:
    """The chains of each question that has a valid one."""
    questions = defaultdict(list)
    try:
        for row in csv.DictReader(split_lines(read_text(path)), delimiter="\t", quoting=csv.QUOTE_NONE):
            questions[row["QID"]].append(Chain((row["Fact1"], row["Fact2"]), row["DF"], row["Turk"] == "yes"))
    except KeyError as error:
        raise WorkbenchError(f"{path.name} is not eOBQA: it has no column {error}.") from error
    return [chains for chains in questions.values() if any(chain.valid for chain in chains)]


def qasc_steps(path: Path, distractors: int) -> Iterator[Example]:
    """A step's distractors are the facts of other questions that are most like its conclusion in words."""
    try:
        steps = [Example.of([row["fact1"], row["fact2"]], row["combinedfact"]) for row in read_json_lines(path)]
    except (KeyError, TypeError) as error:
        raise WorkbenchError(f"{path.name} is not QASC: each row needs fact1, fact2 and combinedfact.") from error
    facts = sorted({fact for step in steps for fact in step.premises})
    for step in steps:
        related = [other for other in steps if set(other.premises) & set(step.premises)]
        barred = {fact for other in related for fact in other.premises}
        others = [fact for fact in facts if fact not in barred]
        alike = sorted(others, key=lambda fact: -token_f1(fact, step.conclusion))
        yield Example(step.premises, step.conclusion, tuple(alike[:distractors]))
