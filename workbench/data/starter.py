"""The model-written material in assets/, which needs no download."""

from collections.abc import Sequence
from pathlib import Path

from workbench.data.files import read_facts, read_json_lines
from workbench.paths import ASSETS
from workbench.proofs.problem import Problem
from workbench.proofs.step import number_facts

Contrast = tuple[Sequence[str], str, list[tuple[int, str]]]


def examples() -> list[Problem]:
    """The page's examples. No model is trained on them."""
    return _problems(ASSETS / "starter" / "examples.jsonl")


def training_problems() -> list[Problem]:
    return [problem for file in _training_files("trees") for problem in _problems(file)]


def everyday_problems() -> list[Problem]:
    """Trees from outside science that no model is trained or tuned on."""
    return _problems(ASSETS / "evaluation" / "everyday_trees.jsonl")


def labelled_steps() -> list[tuple[tuple[str, ...], str, str]]:
    """The premises, conclusion and pattern of each starter case."""
    return _steps(ASSETS / "starter" / "cases.jsonl")


def training_steps() -> list[tuple[tuple[str, ...], str, str]]:
    return _steps(ASSETS / "training" / "steps.jsonl")


def training_statements() -> list[Problem]:
    rows = read_json_lines(ASSETS / "training" / "statements.jsonl")
    return [Problem("", row["statement"], {}, "", row["question"], row["answer"]) for row in rows]


def contrasts(folder: str) -> list[Contrast]:
    """Sound steps, each with replacements that break it. The index past the last premise is the conclusion's."""
    rows = (row for file in _training_files(folder) for row in read_json_lines(file))
    return [(row["premises"], row["conclusion"], [(index, text) for _, index, text in row["breaks"]]) for row in rows]


def corpus() -> list[str]:
    return read_facts(ASSETS / "starter" / "corpus.txt")


def _training_files(folder: str) -> list[Path]:
    return sorted((ASSETS / "training" / folder).glob("*.jsonl"))


def _steps(path: Path) -> list[tuple[tuple[str, ...], str, str]]:
    return [(tuple(row["premises"]), row["conclusion"], row["pattern"]) for row in read_json_lines(path)]


def _problems(path: Path) -> list[Problem]:
    rows = ({"question": "", "answer": ""} | row for row in read_json_lines(path))
    return [
        Problem(row["id"], row["hypothesis"], number_facts(row["facts"]), row["proof"], row["question"], row["answer"])
        for row in rows
    ]
