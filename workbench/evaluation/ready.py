"""Runs that open without waiting: our own, which ship, and EntailmentWriter's, which come with the dataset."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from workbench.data import bank
from workbench.errors import WorkbenchError
from workbench.evaluation import sources
from workbench.evaluation.record import Row, Run, Source
from workbench.paths import ASSETS, data_dir
from workbench.proofs.problem import Problem

SHIPPED = ASSETS / "runs"
SNAPSHOTS = (("dev", 2), ("dev", 1), ("dev", 3), ("starter", 2))
_SYSTEMS = {"T5_11B": "EntailmentWriter T5-11B", "T5_large": "EntailmentWriter T5-large"}


@dataclass(frozen=True)
class Offer:
    id: str  # changes with the file, so that tags stay with the trees that they are about
    name: str
    task: int
    source: str
    read: Callable[[], Run]

    def load(self) -> Run:
        return self.read().model_copy(update={"id": self.id, "name": self.name})


def offers() -> list[Offer]:
    splits, found = sources.installed_splits(), []
    for kind, task in SNAPSHOTS:
        if (file := snapshot_file(SHIPPED, kind, task)).is_file() and kind in ("starter", *splits):
            found.append(_offer(file, "Workbench (full)", task, kind, partial(shipped, kind, task)))
    for task, folder in ((2, "task2"), (1, "task1"), (3, "task3_v2")):
        for system, name in _SYSTEMS.items():
            published = data_dir() / "data/processed_data/predictions/emnlp_2021" / folder / system
            for split in splits:
                for file in published.glob(f"{split}.*.tsv"):
                    read = partial(sources.imported, file, task, Source.model_validate({"kind": split}), name)
                    found.append(_offer(file, name, task, split, read))
    return found


def shipped(kind: str, task: int) -> Run:
    if (kind, task) not in SNAPSHOTS:
        raise WorkbenchError(f"No run on {kind} is shipped, only on dev. Make one with `workbench predict`.")
    return unpack(snapshot_file(SHIPPED, kind, task).read_text(encoding="utf-8"))


def snapshot_file(folder: Path, kind: str, task: int) -> Path:
    return folder / f"{kind}-task{task}.json"


def pack(run: Run) -> str:
    """The run without the dataset's sentences: a fact is its id, and a word from the problem is its place there."""
    content = run.model_dump(exclude_none=True)
    if run.source.kind in sources.SPLITS:
        problems = sources.problems_of(run.source, run.task)
        uuids = bank.load_worldtree() if run.task == 3 else {}
        content["rows"] = [_pack(row, problem, uuids) for row, problem in zip(content["rows"], problems, strict=True)]
        content["problems"] = _digest(problems)
    return json.dumps(content, separators=(",", ":")).replace('{"proof"', '\n{"proof"') + "\n"


def unpack(text: str) -> Run:
    content = json.loads(text)
    if "problems" in content:
        problems = sources.problems_of(Source(**content["source"]), content["task"])
        if content["problems"] != _digest(problems):
            raise WorkbenchError("The stored run is for another version of the dataset. Run `workbench data` again.")
        texts = {uuid: text for text, uuid in bank.load_worldtree().items()} if content["task"] == 3 else {}
        content["rows"] = [_unpack(row, problem, texts) for row, problem in zip(content["rows"], problems, strict=True)]
    return Run.model_validate(content)


def _offer(file: Path, name: str, task: int, kind: str, read: Callable[[], Run]) -> Offer:
    source = sources.describe(Source.model_validate({"kind": kind}))
    return Offer(sources.run_id([task, file.read_text(encoding="utf-8")]), name, task, source, read)


def _pack(row: dict[str, Any], problem: Problem, uuids: Mapping[str, str]) -> dict[str, Any]:
    place = {word: at for at, word in enumerate(_vocabulary(row.get("facts", problem.facts), problem))}
    # Steps end in `;`, which would otherwise hide their last word.
    packed = {"proof": [[place.get(word, word) for word in step.split(" ")] for step in row["proof"].split(";")]}
    if "facts" in row:
        return row | packed | {"facts": {node: uuids[text] for node, text in row["facts"].items()}}
    return row | packed


def _unpack(row: dict[str, Any], problem: Problem, texts: Mapping[str, str]) -> Row:
    facts = {node: texts[uuid] for node, uuid in row["facts"].items()} if "facts" in row else None
    words = _vocabulary(facts or problem.facts, problem)
    proof = ";".join(" ".join(word if isinstance(word, str) else words[word] for word in step) for step in row["proof"])
    return Row.model_validate(row | {"proof": proof, "facts": facts})


def _vocabulary(facts: Mapping[str, str], problem: Problem) -> list[str]:
    return sorted(set(" ".join([problem.hypothesis, *facts.values()]).split()))


def _digest(problems: list[Problem]) -> str:
    return sources.run_id([(problem.hypothesis, problem.facts) for problem in problems]).removeprefix("run-")
