"""EntailmentBank and the WorldTree corpus, read from a folder in upstream's layout."""

import csv
import json
import re
from pathlib import Path
from typing import Any

from workbench.data.files import read_json_lines, read_text
from workbench.errors import WorkbenchError
from workbench.paths import ASSETS, data_dir
from workbench.proofs.notation import parse_context
from workbench.proofs.problem import Problem

WORLDTREE = (
    "data/public_dataset/entailment_trees_emnlp2021_data_v2/supporting_data/worldtree_corpus_sentences_extended.json"
)
_SLOT = re.compile(r"(?:^| ; )\$(\w+)\$ = ")


def split_file(split: str, task: int) -> str:
    if split == "train":
        return f"data/processed_data/angles/task_{task}/train.jsonl"
    return f"data/processed_data/slots/task_{task}-slots/{split}.jsonl"


def is_installed() -> bool:
    return all((data_dir() / name).is_file() for name in _needed())


def check_installed() -> None:
    for name in _needed():
        _find(name)


def _needed() -> list[str]:
    return [WORLDTREE, *(split_file(split, task) for split in ("train", "dev") for task in (1, 2))]


def load_split(split: str, task: int) -> list[Problem]:
    """Task 3 has no reference trees of its own, and no train file: it is scored against Task 1's."""
    if (split, task) == ("train", 3):
        return [Problem(problem.id, problem.hypothesis, {}) for problem in load_split(split, 1)]
    path = _find(split_file(split, task))
    try:
        return [_problem(with_slots(row)) for row in read_json_lines(path)]
    except KeyError as error:
        raise WorkbenchError(f"{path} is damaged: a row lacks {error}. Run `workbench data` again.") from error


def with_slots(row: dict[str, Any]) -> dict[str, Any]:
    """A row with its fields by name. Train rows pack theirs into `$name$ = value` strings."""
    for packed in (row.get("input"), row.get("output")):
        if isinstance(packed, str):
            parts = _SLOT.split(packed)
            row = dict(zip(parts[1::2], parts[2::2], strict=True)) | row
    return row


def load_worldtree() -> dict[str, str]:
    """Each distinct fact with its uuid, spelled as the reference trees spell it: lower case, ` /` for `;`."""
    uuids: dict[str, str] = {}
    for uuid, text in raw_worldtree().items():
        if text != "DUMMY":
            uuids.setdefault(" ".join(text.lower().replace(";", " /").split()), uuid)
    return uuids


def raw_worldtree() -> dict[str, str]:
    """The facts by uuid, as the corpus spells them."""
    path = _find(WORLDTREE)
    try:
        return json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise WorkbenchError(f"{path} is damaged. Run `workbench data` again.") from error


def pattern_labels(split: str) -> dict[tuple[str, int], str]:
    """The model-labelled pattern of some steps, by tree id and position in the proof."""
    files = (ASSETS / "pattern_labels.tsv", ASSETS / "training" / "more_pattern_labels.tsv")
    rows = (row for file in files for row in csv.DictReader(read_text(file).splitlines(), delimiter="\t"))
    return {(row["id"], int(row["position"])): row["pattern"] for row in rows if row["split"] == split}


def _problem(row: dict[str, Any]) -> Problem:
    facts = parse_context(row["context"])
    return Problem(row["id"], row["hypothesis"], facts, row["proof"], row["question"], row["answer"])


def _find(name: str) -> Path:
    path = data_dir() / name
    if not path.is_file():
        raise WorkbenchError(f"This needs EntailmentBank, and {path} is missing. Run `workbench data` to download it.")
    return path
