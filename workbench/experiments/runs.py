"""Running the reasoner over problems with reference trees, and the figures that result."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from unittest.mock import patch

from tqdm import tqdm

from workbench.evaluation.metrics import Scores
from workbench.evaluation.predictions import Attempt, gold_trees
from workbench.evaluation.runs import prove_each
from workbench.evaluation.significance import Interval, intervals
from workbench.proofs.problem import Problem
from workbench.reasoning.corpus import Corpus
from workbench.reasoning.explanation import Explanation
from workbench.reasoning.reasoner import Reasoner
from workbench.reasoning.settings import Settings

FIGURES = ("Leaves", "Steps", "Intermediates", "Overall")


def attempts(problems: Sequence[Problem], task: int, settings: Settings) -> list[Attempt]:
    done: dict[int, Attempt] = {}
    with tqdm(None, f"Task {task}", len(problems), leave=False, mininterval=1) as progress:

        def keep(position: int, tree: Explanation) -> None:
            done[position] = Attempt(tree.proof, problems[position], tree.facts if task == 3 else None)
            progress.update()

        corpus = Corpus.worldtree() if task == 3 else None
        prove_each(Reasoner(**vars(settings)), dict(enumerate(problems)), task, corpus, keep)
    return [done[position] for position in range(len(problems))]


@cache
def on_dev(task: int, settings: Settings) -> list[Attempt]:
    return attempts(gold_trees("dev", task), task, settings)


@contextmanager
def starter_cases_only() -> Iterator[None]:
    """Hide EntailmentBank, as in a fresh install."""
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, WORKBENCH_DATA=empty):
        yield


def scores_of(run: Sequence[Attempt]) -> list[Scores]:
    return [attempt.scores() for attempt in run]


def figures(scores: Sequence[Scores]) -> list[str]:
    """The cells under FIGURES: F1 / AllCorrect three times, then Overall with its interval."""
    *parts, overall = intervals(scores).values()
    pairs = [f"{f1.mean:.1f} / {whole.mean:.1f}" for f1, whole in zip(parts[::2], parts[1::2], strict=True)]
    return [*pairs, with_interval(overall)]


def change(scores: Sequence[Scores], baseline: Sequence[Scores], figure: str = "overall_all_correct") -> str:
    return with_interval(intervals(scores, baseline)[figure], "+")


def with_interval(figure: Interval, sign: str = "") -> str:
    return f"{figure.mean:{sign}.1f} ({figure.low:{sign}.1f} to {figure.high:{sign}.1f})"
