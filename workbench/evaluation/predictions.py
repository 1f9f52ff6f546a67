"""Prediction files in upstream's two formats, and their scores."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path
from typing import Any

from workbench.data import bank
from workbench.data.files import read_json_lines, read_text, split_lines
from workbench.errors import WorkbenchError
from workbench.evaluation.metrics import Scores, score_tree
from workbench.proofs.notation import PROOF_PREFIX, parse_steps
from workbench.proofs.problem import Problem
from workbench.proofs.step import ROOT
from workbench.proofs.words import glues_premises, repeats_a_premise


@dataclass(frozen=True)
class Prediction:
    proof: str
    id: str | None = None  # a TSV row has only its position
    facts: Mapping[str, str] | None = None  # what its ids refer to, where the file says
    uuids: Mapping[str, str] = field(default_factory=dict)  # by fact id, for facts from WorldTree

    def as_line(self, suffix: str) -> str:
        if suffix == ".tsv":
            return f"{PROOF_PREFIX}{self.proof}\n"
        provenance = {
            node: {"uuid": self.uuids.get(node, ""), "original_text": text} for node, text in (self.facts or {}).items()
        }
        return json.dumps({"id": self.id, "slots": {"proof": self.proof}, "worldtree_provenance": provenance}) + "\n"


def format_of(path: Path) -> str:
    if path.suffix.lower() not in {".tsv", ".jsonl"}:
        raise WorkbenchError(f"A predictions file must end in .tsv or .jsonl, and {path} does not.")
    return path.suffix.lower()


def read_predictions(path: Path, expected_rows: int) -> list[Prediction]:
    if format_of(path) == ".jsonl":
        return [_from_json(row, f"{path}, row {number}") for number, row in enumerate(read_json_lines(path), 1)]
    lines = [line.strip().strip('"') for line in split_lines(read_text(path).removesuffix("\n"))]
    if not any("->" in line or "$proof$" in line for line in lines):
        raise WorkbenchError(
            f"{path} holds no proofs. Each line should look like `{PROOF_PREFIX}sent1 & sent2 -> ...`."
        )
    # A blank line is an empty proof only where the file would be short without it.
    return [Prediction(line) for line in lines if line or len(lines) == expected_rows]


@dataclass(frozen=True)
class Attempt:
    """A predicted proof beside the problem that it is for."""

    proof: str
    gold: Problem
    own_facts: Mapping[str, str] | None  # in Task 3, what the proof's ids refer to

    def scores(self) -> Scores:
        return score_tree(self.proof, self.gold, self.own_facts)

    def intermediates(self) -> Iterator[tuple[str, list[str]]]:
        """Each conclusion below the root, with the text of its premises."""
        steps = parse_steps(self.proof, self.gold.hypothesis)
        texts = {**(self.own_facts or self.gold.facts), **{step.id: step.conclusion for step in steps}}
        for step in steps:
            if step.id != ROOT:
                yield step.conclusion, [texts.get(node, "NULL") for node in step.premises]


def read_attempts(path: Path, task: int, split: str) -> list[Attempt]:
    gold = bank.load_split(split, 1 if task == 3 else task)
    predictions = read_predictions(path, len(gold))
    if len(predictions) != len(gold):
        raise WorkbenchError(f"{path} has {len(predictions)} predictions, but the {split} split has {len(gold)}.")
    predictions = _in_split_order(predictions, [problem.id for problem in gold], path)
    if task != 3:
        return [Attempt(ours.proof, problem, None) for ours, problem in zip(predictions, gold, strict=True)]
    return [
        Attempt(ours.proof, problem, upstream.facts if ours.facts is None else ours.facts)
        for ours, problem, upstream in zip(predictions, gold, bank.load_split(split, 3), strict=True)
    ]


def copying_note(attempts: Sequence[Attempt]) -> str:
    """How often intermediates merely copy, which is the easy way past the judge."""
    steps = [step for attempt in attempts for step in attempt.intermediates()]
    repeated, glued = (sum(starmap(test, steps)) / max(len(steps), 1) for test in (repeats_a_premise, glues_premises))
    return f"Of {len(steps)} intermediates, {repeated:.1%} repeat a premise and {glued:.1%} keep every premise word."


def _in_split_order(predictions: Sequence[Prediction], ids: Sequence[str], path: Path) -> list[Prediction]:
    """Rows with ids may come in any order. Those that share an id keep theirs."""
    left = list(predictions)
    ordered = []
    for wanted in ids:
        row = next((at for at, prediction in enumerate(left) if prediction.id in (wanted, None)), None)
        if row is None:
            raise WorkbenchError(f"{path} has no prediction for {wanted}. Is it for another split?")
        ordered.append(left.pop(row))
    return ordered


def _from_json(row: dict[str, Any], where: str) -> Prediction:
    try:
        proof, provenance = row["slots"]["proof"], row.get("worldtree_provenance")
        facts = None if provenance is None else {node: entry["original_text"] for node, entry in provenance.items()}
    except (KeyError, TypeError, AttributeError) as error:
        raise WorkbenchError(f"{where}: expected `slots.proof`, and `original_text` for each provenance.") from error
    if not isinstance(proof, str):
        raise WorkbenchError(f"{where}: `slots.proof` must be text.")
    return Prediction(proof, None if row.get("id") is None else str(row["id"]), facts)
