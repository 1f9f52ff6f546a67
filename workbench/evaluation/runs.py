"""Run the reasoner over many problems."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from workbench.data import bank
from workbench.errors import WorkbenchError
from workbench.evaluation.predictions import Prediction, format_of
from workbench.proofs.problem import Problem
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.reasoner import Reasoner


def predict(reasoner: Reasoner, problems: Sequence[Problem], task: int) -> Iterator[Prediction]:
    uuids = bank.load_worldtree() if task == 3 else {}
    for problem in tqdm(problems, "Proving", unit="tree", mininterval=1):
        facts = Corpus.worldtree() if task == 3 else problem.facts
        result = reasoner.prove(problem.hypothesis, facts, use_all=task == 1)
        known = {node: uuids[text] for node, text in result.facts.items() if text in uuids}
        yield Prediction(result.proof, problem.id, result.facts, known)


def write_predictions(reasoner: Reasoner, problems: Sequence[Problem], task: int, out: Path) -> None:
    """`out` is replaced only once every problem is done. Until then the finished rows are in `out`.partial."""
    suffix = format_of(out)
    if task == 3 and suffix == ".tsv":
        raise WorkbenchError("A .tsv file can't say which facts were retrieved. Write Task 3 to a .jsonl file.")
    if out.is_dir():
        raise WorkbenchError(f"{out} is a folder.")
    partial = out.with_name(f"{out.name}.partial")
    out.parent.mkdir(parents=True, exist_ok=True)
    with partial.open("w", encoding="utf-8", buffering=1) as file:
        file.writelines(prediction.as_line(suffix) for prediction in predict(reasoner, problems, task))
    partial.replace(out)
