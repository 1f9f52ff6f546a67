"""Run the reasoner over many problems, losing no finished tree when the run is stopped."""

import hashlib
import json
import sys
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path
from threading import Event, Lock
from typing import Any

from filelock import FileLock, Timeout
from tqdm import tqdm

from workbench.data import bank
from workbench.errors import WorkbenchError
from workbench.evaluation.predictions import Prediction, format_of
from workbench.models import runtime
from workbench.models.checkpoint import MODELS, Checkpoint
from workbench.models.language.configuration import read_configuration
from workbench.paths import cache_dir
from workbench.proofs.problem import Problem
from workbench.reasoning import models
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.reasoner import Reasoner


def concurrency() -> int:
    """How many problems to work on at once. Only a generator on another machine gains from more than one."""
    return getattr(models.generator(), "concurrency", 1)


def fingerprints() -> dict[str, str]:
    return {name: _fingerprint(Checkpoint.find(name)) for name in MODELS}


@cache
def _fingerprint(checkpoint: Checkpoint) -> str:
    """Read once, as the weights are."""
    return checkpoint.fingerprint


def recipe(reasoner: Reasoner) -> dict[str, Any]:
    """All that decides a tree, besides its problem. A run goes on only while this stays the same."""
    weights = fingerprints() | {"arithmetic": f"{runtime.precision()} on {runtime.choose_device().type}"}
    if chosen := read_configuration():
        weights["generator"] = f"{models.generator().description}, up to {chosen.max_tokens} tokens"
    return {"settings": asdict(reasoner.settings), "weights": weights, "case_base": models.case_base().name}


def prove_each(
    reasoner: Reasoner,
    problems: Mapping[int, Problem],
    task: int,
    corpus: Corpus | None,
    keep: Callable[[int, Explanation], None],
) -> None:
    """Hand each tree to `keep` as it is finished. After a failure none is begun, and those under way are kept."""
    stopped, keeping = Event(), Lock()

    def prove(position: int) -> None:
        if stopped.is_set():
            return
        problem = problems[position]
        try:
            result = reasoner.prove(problem.hypothesis, corpus or problem.facts, use_all=task == 1)
            with keeping:
                keep(position, result)
        except BaseException:
            stopped.set()
            raise

    if concurrency() == 1:
        for position in problems:
            prove(position)
        return
    with ThreadPoolExecutor(concurrency()) as pool:
        try:
            list(pool.map(prove, problems))
        finally:
            stopped.set()


def write_predictions(reasoner: Reasoner, problems: Sequence[Problem], task: int, out: Path) -> None:
    """`out` is replaced only once every problem is done. Until then the finished trees are in a journal beside it."""
    suffix = format_of(out)
    if task == 3 and suffix == ".tsv":
        raise WorkbenchError("A .tsv file can't say which facts were retrieved. Write Task 3 to a .jsonl file.")
    if out.is_dir():
        raise WorkbenchError(f"{out} is a folder.")
    out.parent.mkdir(parents=True, exist_ok=True)
    made_by = recipe(reasoner)
    # The name ties a journal to its run, so another run neither reads it nor overwrites it.
    asked = [(problem.id, problem.hypothesis, dict(problem.facts)) for problem in problems]
    journal = out.with_name(f"{out.name}.{_digest([task, made_by, asked])}.partial")
    try:
        with FileLock(cache_dir() / "locks" / f"{_digest(str(out.resolve()))}.lock", timeout=0):
            rows = _complete(journal, reasoner, problems, task)
            whole = journal.with_suffix(".whole")
            whole.write_text("".join(row.as_line(suffix) for row in rows), encoding="utf-8")
            whole.replace(out)
            journal.unlink()
    except Timeout as error:
        raise WorkbenchError(f"Another run is writing {out}. Wait for it, or choose another file.") from error
    print(f"Made with {json.dumps(made_by)}", file=sys.stderr)


def _complete(journal: Path, reasoner: Reasoner, problems: Sequence[Problem], task: int) -> list[Prediction]:
    corpus, uuids = (Corpus.worldtree(), bank.load_worldtree()) if task == 3 else (None, {})
    done = _read_journal(journal)
    left = {position: problem for position, problem in enumerate(problems) if position not in done}
    label = "Resuming" if done else "Proving"
    with (
        journal.open("a", encoding="utf-8", buffering=1) as file,
        tqdm(None, label, len(problems), initial=len(done), unit="tree", mininterval=1) as progress,
    ):

        def keep(position: int, result: Explanation) -> None:
            known = {node: uuids[text] for node, text in result.facts.items() if text in uuids}
            done[position] = Prediction(result.proof, problems[position].id, dict(result.facts), known)
            # The line break comes first, to end any line that a kill cut short.
            file.write(f"\n{json.dumps([position, asdict(done[position])])}\n")
            progress.update()

        try:
            prove_each(reasoner, left, task, corpus, keep)
        except WorkbenchError as error:
            saved = f"{len(done)} of {len(problems)} trees are saved; the same command goes on from there."
            raise WorkbenchError(f"{error} {saved}") from error
    return [done[position] for position in range(len(problems))]


def _read_journal(journal: Path) -> dict[int, Prediction]:
    done = {}
    for line in journal.read_bytes().splitlines() if journal.exists() else ():
        with suppress(ValueError):
            position, fields = json.loads(line)
            done[position] = Prediction(**fields)
    return done


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]
