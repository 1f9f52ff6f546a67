"""Prediction files in upstream's two formats, and their scores."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path
from statistics import fmean
from typing import Any

from workbench.data import bank
from workbench.data.files import read_json_lines, read_text, split_lines
from workbench.errors import WorkbenchError
from workbench.evaluation.metrics import Judge, Marking, Scores, token_judge
from workbench.proofs.notation import PROOF_PREFIX, parse_steps
from workbench.proofs.problem import Problem
from workbench.proofs.step import ROOT, Step, is_fact
from workbench.proofs.words import glues_premises, repeats_a_premise, token_f1

_PLAINLY_THIS_TASK = 0.6  # a Leaves F1 that no other task's file reaches
_CLEAR_GAP = 0.1  # EntailmentWriter's files cohere about 0.55 under their own task, and under 0.4 under another
_FEWEST_TO_TELL = 20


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
    lines = [line.strip().strip('"') for line in _proof_column(split_lines(read_text(path).removesuffix("\n")), path)]
    if not any(map(_is_proof, lines)):
        raise WorkbenchError(
            f"{path} holds no proofs. Each line should look like `{PROOF_PREFIX}sent1 & sent2 -> ...`."
        )
    # A blank line is an empty proof only where the file would be short without it.
    return [Prediction(line) for line in lines if line or len(lines) == expected_rows]


def _is_proof(text: str) -> bool:
    return "->" in text or "$proof$" in text


def _proof_column(lines: list[str], path: Path) -> list[str]:
    """Without the ids or scores beside them, which would be read as part of a step. A stray tab makes no column."""
    if not all("\t" in line for line in lines if _is_proof(line)):
        return lines
    rows = [line.split("\t") for line in lines]
    columns = {at for row in rows for at, cell in enumerate(row) if _is_proof(cell)}
    if len(columns) > 1:
        raise WorkbenchError(f"{path} has proofs in {len(columns)} columns. Keep only the predicted ones.")
    at = min(columns, default=0)
    return [row[at] if at < len(row) else row[0] for row in rows]


@dataclass(frozen=True)
class Attempt:
    """A predicted proof beside the problem that it is for."""

    proof: str
    gold: Problem
    own_facts: Mapping[str, str] | None  # in Task 3, what the proof's ids refer to

    @property
    def facts(self) -> Mapping[str, str]:
        return self.gold.facts if self.own_facts is None else self.own_facts

    def marking(self, judge: Judge = token_judge) -> Marking:
        return Marking(self.proof, self.gold, self.own_facts, judge)

    def scores(self, judge: Judge = token_judge) -> Scores:
        return self.marking(judge).scores()

    def worked_steps(self) -> Iterator[tuple[Step, list[str | None]]]:
        """Each step with the text of its premises, or None for one that nothing before it defines."""
        texts = dict(self.facts)
        for step in parse_steps(self.proof, self.gold.hypothesis):
            yield step, [texts.get(node) for node in step.premises]
            if not is_fact(step.id):
                texts[step.id] = step.conclusion

    def intermediates(self) -> Iterator[tuple[str, list[str]]]:
        """Each conclusion below the root, with the text of its premises."""
        for step, premises in self.worked_steps():
            if step.id != ROOT:
                yield step.conclusion, ["NULL" if text is None else text for text in premises]


def gold_trees(split: str, task: int) -> list[Problem]:
    return bank.load_split(split, 1 if task == 3 else task)


def read_attempts(path: Path, task: int, split: str) -> list[Attempt]:
    predictions = read_in_order(path, gold_trees(split, task), f"the {split} split")
    attempts = _attempts(predictions, task, split)
    if other := _likelier_task(predictions, attempts, task, split):
        reason = f"it cites Task {other}'s facts"
        raise WorkbenchError(f"{path} looks like predictions for Task {other}, not Task {task}: {reason}.")
    return attempts


def read_in_order(path: Path, problems: Sequence[Problem], name: str) -> list[Prediction]:
    """One prediction for each problem. Rows with ids may come in any order; those that share an id keep theirs."""
    predictions = read_predictions(path, len(problems))
    if len(predictions) != len(problems):
        odd = [row.proof for row in predictions if "->" not in row.proof and len(predictions) > len(problems)]
        hint = f" Remove any title or header, such as {odd[0][:40]!r}." if odd else ""
        raise WorkbenchError(f"{path} has {len(predictions)} predictions, but {name} has {len(problems)}.{hint}")
    rows: dict[str | None, deque[Prediction]] = defaultdict(deque)
    for prediction in predictions:
        rows[prediction.id].append(prediction)
    ordered = []
    for problem in problems:
        if not (left := rows[problem.id] or rows[None]):
            raise WorkbenchError(f"{path} has no prediction for {problem.id}. Is it for another split?")
        ordered.append(left.popleft())
    return ordered


def copying_note(attempts: Sequence[Attempt]) -> str:
    """How often intermediates merely copy, which is the easy way past the judge."""
    steps = [step for attempt in attempts for step in attempt.intermediates()]
    repeated, glued = (sum(starmap(test, steps)) / max(len(steps), 1) for test in (repeats_a_premise, glues_premises))
    return f"Of {len(steps)} intermediates, {repeated:.1%} repeat a premise and {glued:.1%} keep every premise word."


def _attempts(predictions: Sequence[Prediction], task: int, split: str) -> list[Attempt]:
    pairs = list(zip(predictions, gold_trees(split, task), strict=True))
    if task != 3:
        return [Attempt(ours.proof, problem, None) for ours, problem in pairs]
    return [
        Attempt(ours.proof, problem, upstream.facts if ours.facts is None else ours.facts)
        for (ours, problem), upstream in zip(pairs, bank.load_split(split, 3), strict=True)
    ]


def _likelier_task(predictions: Sequence[Prediction], attempts: Sequence[Attempt], task: int, split: str) -> int | None:
    """The tasks share their ids and length, so only the facts that a file cites can tell them apart."""
    if len(attempts) < _FEWEST_TO_TELL:
        return None
    with suppress(WorkbenchError):  # a copy of the dataset may hold one task only
        if task == 3 and [row.facts for row in predictions] == [gold.facts for gold in gold_trees(split, 2)]:
            return 2
        if fmean(attempt.marking().leaves_f1 for attempt in attempts) >= _PLAINLY_THIS_TASK:
            return None
        readings = {other: _attempts(predictions, other, split) for other in (1, 2, 3)}
        coherence = {other: _coherence(reading) for other, reading in readings.items()}
        best = max(coherence, key=coherence.__getitem__)
        leaves = [attempt.marking().leaves_f1 for attempt in readings[best]]
        # Any low ids overlap Task 1's, so there most trees must have the very leaves.
        beats_chance = leaves.count(1) > len(leaves) / 2 if best == 1 else fmean(leaves) > 0.25
        if beats_chance and coherence[best] > coherence[task] + _CLEAR_GAP:
            return best
    return None


def _coherence(attempts: Sequence[Attempt]) -> float:
    """How far conclusions share the words of the facts that they cite."""
    steps = (step for attempt in attempts for step in attempt.intermediates())
    return fmean([token_f1(conclusion, " ".join(premises)) for conclusion, premises in steps] or [0])


def _from_json(row: dict[str, Any], where: str) -> Prediction:
    try:
        proof, provenance = row["slots"]["proof"], row.get("worldtree_provenance")
        facts = None if provenance is None else {node: entry["original_text"] for node, entry in provenance.items()}
    except (KeyError, TypeError, AttributeError) as error:
        raise WorkbenchError(f"{where}: expected `slots.proof`, and `original_text` for each provenance.") from error
    if not isinstance(proof, str):
        raise WorkbenchError(f"{where}: `slots.proof` must be text.")
    if not all(isinstance(text, str) for text in (facts or {}).values()):
        raise WorkbenchError(f"{where}: each `original_text` must be text.")
    return Prediction(proof, None if row.get("id") is None else str(row["id"]), facts)
