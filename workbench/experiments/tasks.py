"""The three tasks, by each method."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from workbench.data import bank
from workbench.evaluation.flags import leaf_texts
from workbench.evaluation.predictions import Attempt, copying_note, gold_trees
from workbench.experiments.runs import FIGURES, attempts, figures, on_dev, scores_of, starter_cases_only
from workbench.experiments.tables import table
from workbench.proofs.words import canonical
from workbench.reasoning.settings import METHODS


def report() -> Iterator[str]:
    runs = {(task, f"`{method}`"): on_dev(task, METHODS[method]) for task in (1, 2, 3) for method in METHODS}
    retrieved, problems = on_dev(3, METHODS["full"]), gold_trees("dev", 2)
    with starter_cases_only():
        runs[2, "`full`, starter cases only"] = attempts(problems, 2, METHODS["full"])
    runs[3, "`full`, raw spelling"] = in_raw_spelling(retrieved)
    yield from table(["task", "method", *FIGURES], ([*name, *figures(scores_of(run))] for name, run in runs.items()))
    for (task, method), run in runs.items():
        yield f"- Task {task}, {method}: {copying_note(run)}"
    yield f"- Task 3, `full`: Recall@25 is {fmean(map(recall, retrieved)):.1%}."


def recall(attempt: Attempt) -> float:
    """The share of the reference tree's leaves that were retrieved."""
    needed = set(map(canonical, leaf_texts(attempt.gold.proof, attempt.gold.facts)))
    return len(needed & set(map(canonical, attempt.facts.values()))) / len(needed)


def in_raw_spelling(run: Sequence[Attempt]) -> list[Attempt]:
    raw, uuids = bank.raw_worldtree(), bank.load_worldtree()
    return [replace(each, own_facts={node: raw[uuids[text]] for node, text in each.facts.items()}) for each in run]
