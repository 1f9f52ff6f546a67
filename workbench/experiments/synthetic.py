"""HiSCG's ablation of synthetic data: an encoder and a generator trained briefly with it, and a pair without."""

import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from workbench.evaluation.metrics import Scores
from workbench.experiments.runs import change, figures, on_dev, scores_of
from workbench.experiments.tables import table
from workbench.paths import cache_dir
from workbench.reasoning.settings import METHODS
from workbench.training import encoder, generator
from workbench.training.job import Job

TASKS = (1, 2, 3)
# Each model's trainer, and its batches in each stage. A full training of each pair would take hours.
TRAINING = {"encoder": (encoder.train, 120), "generator": (generator.train, 30)}


def report() -> Iterator[str]:
    # A process keeps the models that it has loaded, so each pair gets its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        with_it, without = pool.map(_train_and_score, [True, False])
    rows = (
        [task, figures(ours)[-1], figures(ablated)[-1], change(ablated, ours)]
        for task, ours, ablated in zip(TASKS, with_it, without, strict=True)
    )
    yield from table(["task", "Overall with synthetic steps", "without", "change"], rows)


def _train_and_score(synthetic: bool) -> list[list[Scores]]:
    out = cache_dir() / "experiments" / ("synthetic" if synthetic else "no-synthetic")
    for name, (train, batches) in TRAINING.items():
        if not (out / name / "config.json").exists():
            train(Job(out, epochs=1, synthetic=synthetic, batches=batches))
    os.environ["WORKBENCH_CHECKPOINTS"] = str(out)
    return [scores_of(on_dev(task, METHODS["hiscg"])) for task in TASKS]
