"""Train every part of a controller, for the hierarchical encoder or for the base one."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from tqdm import tqdm

from workbench.data import bank
from workbench.errors import WorkbenchError
from workbench.models.controller.controller import Controller
from workbench.models.controller.reading import Lexicon
from workbench.models.encoder import Encoder
from workbench.proofs.problem import Problem
from workbench.reasoning.corpus import Corpus
from workbench.training.controller import facts, ranker, steps
from workbench.training.controller.problems import Worked
from workbench.training.encoder import BACKBONE, FOLDS, fold_of, held_out_encoders
from workbench.training.job import Job
from workbench.training.loop import save_config


def train_hierarchical(job: Job) -> None:
    job = _for_its_encoder(job)
    _train(job, "controller", held_out_encoders(replace(job, epochs=None)), fact_scorers=4, step_scorers=5)


def train_base(job: Job) -> None:
    job = _for_its_encoder(job)
    _train(job, "controller-base", [Encoder.base(job.backbone or BACKBONE)] * FOLDS, fact_scorers=2, step_scorers=2)


def _for_its_encoder(job: Job) -> Job:
    if job.backbone:
        raise WorkbenchError("A controller has its encoder's backbone. Give --backbone to `workbench train encoder`.")
    if not bank.is_installed():
        raise WorkbenchError(
            "A controller needs EntailmentBank, even with --trees, as it learns retrieval from WorldTree. "
            "Run `workbench data` to download it."
        )
    backbone = job.find("encoder").backbone
    return job if backbone == BACKBONE else replace(job, backbone=backbone)


def _train(job: Job, name: str, encoders: Sequence[Encoder], **ensemble: int) -> None:
    science = job.science_trees(2)
    problems = science + job.other_trees()
    lexicon = Lexicon.count(text for problem in problems for text in problem.sentences().values())
    sizes = {"encoder_width": encoders[0].embed(["width"]).shape[1], **ensemble}
    torch.manual_seed(job.seed)
    controller = Controller(lexicon, **sizes)
    finished = job.work / f"{name}-{job.tag}-epochs{job.epochs}"
    finished.mkdir(parents=True, exist_ok=True)

    def train_part(part: nn.Module, label: str, train: Callable[[Job, str], None]) -> None:
        file = finished / f"{label}.safetensors"
        if not file.exists():
            train(job, f"{name}-{label}")
            save_file(part.state_dict(), file.with_suffix(".partial"))
            file.with_suffix(".partial").replace(file)
        part.load_state_dict(load_file(file))

    pools = _pools(science, encoders, lexicon)
    train_part(controller.ranker, "ranker", partial(ranker.train, controller.ranker, [pool for pool, _, _ in pools]))
    retrieved = [
        pool.best(controller.ranker, encoder, lexicon)
        for pool, encoder, for_scorers in tqdm(pools, "Reading retrieved facts")
        if for_scorers
    ]
    trees = [Worked.of(problem, encoders[fold_of(problem)], lexicon) for problem in tqdm(problems, "Reading trees")]
    for number, scorer in enumerate(controller.steps, 1):
        train_part(scorer, f"steps{number}", partial(steps.train, scorer, trees))
    for number, fact_scorer in enumerate(controller.facts, 1):
        train_part(fact_scorer, f"facts{number}", partial(facts.train, fact_scorer, trees, retrieved))

    folder = job.out / name
    folder.mkdir(exist_ok=True)
    save_file({key: value.half() for key, value in controller.state_dict().items()}, folder / "model.safetensors")
    (folder / "lexicon.json").write_text(json.dumps(lexicon.rarity), encoding="utf-8")
    save_config(folder, {"backbone": asdict(job.backbone or BACKBONE), "seed": job.seed, "sizes": sizes})
    for file in finished.iterdir():
        file.unlink()


def _pools(
    problems: Sequence[Problem], encoders: Sequence[Encoder], lexicon: Lexicon
) -> list[tuple[ranker.Pool, Encoder, bool]]:
    """Each problem's candidates with precedents and without, its encoder, and which of the two the scorers get."""
    pools = []
    worldtree = Corpus.worldtree()
    for fold, encoder in enumerate(encoders):
        held_out = [problem for problem in problems if fold_of(problem) == fold]
        vectors = encoder.embed([problem.hypothesis for problem in held_out])
        for corpus in (worldtree, replace(worldtree, precedents=())):
            index = corpus.index(encoder, lexicon)
            for number, (problem, vector) in enumerate(zip(tqdm(held_out, "Retrieving"), vectors, strict=True)):
                for_scorers = bool(corpus.precedents) == bool(number % 4)
                pools.append((ranker.Pool.of(problem, index, vector), encoder, for_scorers))
    return pools
