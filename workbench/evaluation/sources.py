"""The problems of a run, and runs made from files of predictions."""

import hashlib
import json
import random
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from workbench.data import bank, starter
from workbench.data.files import read_json_lines
from workbench.data.problems import read_problems
from workbench.errors import WorkbenchError
from workbench.evaluation.predictions import Attempt, gold_trees, read_attempts, read_in_order
from workbench.evaluation.record import MAX_TREES, Run, Source, validated
from workbench.paths import data_dir
from workbench.proofs.notation import parse_context, parse_steps
from workbench.proofs.problem import Problem
from workbench.proofs.step import ROOT, Step, is_fact

SPLITS = ("dev", "test", "train")


def installed_splits() -> list[str]:
    return [split for split in SPLITS if bank.is_installed() and (data_dir() / bank.split_file(split, 1)).is_file()]


def choose(kind: str, task: int, file: Path | None = None, sample: int | None = None) -> Source:
    """A split, the starter examples or a file. A sample of one size is always the same, so that runs can be paired."""
    if kind in SPLITS:
        return Source.model_validate({"kind": kind, "sample": _sample(len(_split(kind, task)), sample)})
    if kind == "starter":
        problems = [_only_leaves(problem) if task == 1 else problem for problem in starter.examples()]
    elif file is None:
        raise WorkbenchError("Choose a file of problems.")
    else:
        problems = _with_gold_trees(file, task)
    problems = [problems[at] for at in _sample(len(problems), sample) or range(len(problems))]
    if len(problems) > MAX_TREES:
        raise WorkbenchError(f"There are {len(problems):,} problems; the limit for a run on the page is {MAX_TREES:,}.")
    fields = {"kind": kind, "name": file.name if file and kind == "file" else "", "problems": map(asdict, problems)}
    return validated(Source, fields, "the problems")


def problems_of(source: Source, task: int) -> list[Problem]:
    """Each problem with its gold tree, if it has one. In Task 3 its facts are that tree's."""
    if source.kind not in SPLITS:
        return [_checked(Problem(**problem.model_dump())) for problem in source.problems]
    problems = _split(source.kind, task)
    if max(source.sample or [0]) >= len(problems):
        raise WorkbenchError(f"This run names a problem that the {source.kind} split does not have.")
    return problems if source.sample is None else [problems[at] for at in source.sample]


def describe(source: Source) -> str:
    if source.kind in SPLITS:
        return source.kind if source.sample is None else f"{source.kind} sample"
    return "starter examples" if source.kind == "starter" else source.name


def imported(path: Path, task: int, source: Source, name: str) -> Run:
    if source.kind in SPLITS:
        attempts = read_attempts(path, task, source.kind)
    else:
        problems = problems_of(source, task)
        attempts = [
            Attempt(row.proof, problem, (problem.facts if row.facts is None else row.facts) if task == 3 else None)
            for row, problem in zip(read_in_order(path, problems, "the set of problems"), problems, strict=True)
        ]
    rows = [{"proof": attempt.proof, "facts": attempt.own_facts} for attempt in attempts]
    fields = {"task": task, "source": source.model_dump(), "rows": rows}
    # The same predictions get the same id, and so find their tags again.
    return validated(Run, {"id": run_id(fields), "name": name, **fields}, path.name)


def run_id(content: Any) -> str:
    return f"run-{hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]}"


def _split(split: str, task: int) -> list[Problem]:
    if split not in installed_splits():
        raise WorkbenchError(f"This needs EntailmentBank's {split} split. Download it, or run `workbench data`.")
    return _cached_split(data_dir(), split, task)


@lru_cache(maxsize=9)
def _cached_split(_: Path, split: str, task: int) -> list[Problem]:
    return gold_trees(split, task)


def _sample(count: int, size: int | None) -> list[int] | None:
    return sorted(random.Random(0).sample(range(count), size)) if size and size < count else None


def _only_leaves(problem: Problem) -> Problem:
    leaves = problem.reference().leaves
    return replace(problem, facts={node: text for node, text in problem.facts.items() if node in leaves})


def _with_gold_trees(path: Path, task: int) -> list[Problem]:
    problems = []
    rows = map(bank.with_slots, read_json_lines(path))
    for number, (problem, row) in enumerate(zip(read_problems(path, task), rows, strict=True), 1):
        try:
            proof = row.get("proof") or ""
            if not isinstance(proof, str):
                raise WorkbenchError("`proof` must be text.")
            facts = parse_context(str(row.get("context"))) if proof and task == 3 else problem.facts
            problems.append(
                _checked(replace(problem, facts=facts, proof=proof, question=str(row.get("question") or "")))
            )
        except WorkbenchError as error:
            raise WorkbenchError(f"{path}, row {number}: {error}") from error
    return problems


def _checked(problem: Problem) -> Problem:
    if problem.proof and not _is_grounded(parse_steps(problem.proof, problem.hypothesis), problem):
        raise WorkbenchError(f"The gold proof of {problem.id} must reach the hypothesis from the facts of its context.")
    return problem


def _is_grounded(steps: Sequence[Step], problem: Problem) -> bool:
    known = set(problem.facts)
    for step in steps:
        if not known.issuperset(step.premises) or step.id in known or is_fact(step.id):
            return False
        known.add(step.id)
    return ROOT in known
