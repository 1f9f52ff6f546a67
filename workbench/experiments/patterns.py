"""CBD section 5.3: the ProtoNet beside a plain classifier, trained on the same backbone, steps and schedule."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from scipy.stats import binomtest
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from workbench.experiments.tables import table
from workbench.proofs.step import PATTERNS
from workbench.reasoning import models
from workbench.training import protonet
from workbench.training.encoder import BACKBONE
from workbench.training.job import Job
from workbench.training.loop import add_adapter, fit
from workbench.training.sentences import SentenceModel


def report() -> Iterator[str]:
    premises, labels = zip(*protonet.labelled_steps("dev"), strict=True)
    right = torch.tensor(labels)
    guesses = {
        "ProtoNet": models.protonet().probabilities(models.protonet().embed(premises)).argmax(1),
        "plain classifier": _classified(premises),
        "always the commonest pattern": right.mode().values,
    }
    tests = {name: binomtest(int((guess == right).sum()), len(right)) for name, guess in guesses.items()}
    rows = (
        [name, "{:.1%} ({:.0%} to {:.0%})".format(test.statistic, *test.proportion_ci())]
        for name, test in tests.items()
    )
    yield from table([f"{len(right)} model-labelled dev steps", "accuracy"], rows)


def _classified(unseen: Sequence[Sequence[str]]) -> Tensor:
    with tempfile.TemporaryDirectory() as scratch:
        job, steps = Job(Path(scratch)), protonet.training_steps()
        encoder = SentenceModel(BACKBONE, job)
        add_adapter(encoder.model, protonet.RANK, job)
        head = nn.Linear(encoder.model.config.hidden_size, len(PATTERNS))

        def loss_of(batch: Sequence[protonet.Labelled]) -> Tensor:
            premises, labels = zip(*batch, strict=True)
            return cross_entropy(
                head(encoder.steps(premises)), torch.tensor(labels), label_smoothing=protonet.SMOOTHING
            )

        both = nn.ModuleList([encoder.model, head])
        fit(both, lambda rng: protonet.episodes(steps, rng), loss_of, job=job, name="classifier", **protonet.SCHEDULE)
    with torch.no_grad():
        return head(encoder.steps(unseen)).argmax(1)
